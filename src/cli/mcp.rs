//! `mcp`: the protocol on standard input and output.

use std::sync::Arc;

use anyhow::Result;
use rmcp::{ServiceExt, service::ServerInitializeError, transport::async_rw::AsyncRwTransport};

use super::{gateway::Gateway, input, logs};
use crate::{config::Config, mcp::Handler, platform, tools::MAX_CALL_BYTES};

/// With bad settings it still speaks, since a client shows a tool's error and hides a server that exits.
pub async fn run(config: Result<Config>) -> Result<()> {
    let config = config.map(Arc::new).map_err(|fault| format!("{fault:#}"));
    config.iter().for_each(|config| logs::start(config));
    let gateway = Arc::new(Gateway::new(config.clone()));
    let outcome = tokio::select! {
        outcome = speak(gateway.clone()) => outcome,
        () = platform::shutdown_signal() => Ok(()),
    };
    gateway.stop().await;
    config.map_err(anyhow::Error::msg).and(outcome)
}

async fn speak(gateway: Arc<Gateway>) -> Result<()> {
    let (input, output) = platform::standard_streams();
    let transport = AsyncRwTransport::new_server(input::requests(input), output).with_max_line_length(MAX_CALL_BYTES);
    match Handler::new(gateway).serve(transport).await {
        Ok(service) => Ok(service.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(fault) => Err(fault.into()),
    }
}
