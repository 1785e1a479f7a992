//! `mcp`: the protocol on standard input and output.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use futures_util::FutureExt;
use rmcp::{ServiceExt, service::ServerInitializeError, transport::async_rw::AsyncRwTransport};
use tokio::sync::oneshot;

use super::{gateway::Gateway, input, logs};
use crate::{config::Config, mcp::Handler, platform, tools::MAX_CALL_BYTES};

/// Once the input has closed: time for the answers that a script which pipes its calls in still waits for.
const TIME_TO_FINISH: Duration = Duration::from_secs(1);

/// With bad settings it still speaks, since a client shows a tool's error and hides a server that exits.
pub async fn run(config: Result<Config>, flags: Vec<String>) -> Result<()> {
    let config = config.map(Arc::new).map_err(|fault| format!("{fault:#}"));
    config.iter().for_each(|config| logs::start(config));
    let gateway = Arc::new(Gateway::new(config.clone(), flags));
    let (input_open, input_closed) = oneshot::channel();
    let outcome = tokio::select! {
        outcome = speak(gateway.clone(), input_open) => outcome,
        () = input_closed.then(|_| tokio::time::sleep(TIME_TO_FINISH)) => Ok(()),
        () = platform::shutdown_signal() => Ok(()),
    };
    gateway.stop().await;
    config.map_err(anyhow::Error::msg).and(outcome)
}

async fn speak(gateway: Arc<Gateway>, input_open: oneshot::Sender<()>) -> Result<()> {
    let (input, output) = platform::standard_streams();
    let transport =
        AsyncRwTransport::new_server(input::requests(input, input_open), output).with_max_line_length(MAX_CALL_BYTES);
    match Handler::new(gateway).serve(transport).await {
        Ok(service) => Ok(service.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(fault) => Err(fault.into()),
    }
}
