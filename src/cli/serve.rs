//! `serve`: the web terminal, for as long as the person wants it, or as long as clients use it.

use std::{
    io::Write,
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures_util::{FutureExt, future::maybe_done};

use super::{announcement::Announcement, logs, presence};
use crate::{actors::Hub, config::Config, id::SessionName, platform, server::start_hub};

/// Nobody notices an idle server that ends this much late.
const IDLE_CHECK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(clap::Args, Default)]
pub struct Serve {
    /// As `mcp` starts it: with no session yet, and ending after server.keep_minutes unused
    #[arg(long, hide = true)]
    until_idle: bool,
}

impl Serve {
    pub async fn run(self, config: Config) -> Result<()> {
        logs::start(&config);
        // The first poll sets the handlers, which must be there before anyone is told of this server.
        let mut signal = pin!(maybe_done(platform::shutdown_signal()));
        signal.as_mut().now_or_never();
        let (hub, guard) = start_hub(Arc::new(config))?;
        if !self.until_idle {
            hub.session(SessionName::main()).await?.wake();
        }
        let site = hub.site().await?;
        let published = match Announcement::new(&hub.config, site.address, self.until_idle)?.publish(&hub.config.home) {
            Err(fault) if self.until_idle => return Err(fault),
            published => published.inspect_err(|fault| tracing::warn!("`mcp` will not join this server: {fault:#}")),
        };
        // A service may have no standard output.
        let _ = writeln!(std::io::stdout(), "{}", site.url(&SessionName::main()));
        if !self.until_idle {
            hub.show_once(&SessionName::main());
        }

        tokio::select! {
            () = signal => {}
            () = idle_for(&hub, hub.config.settings.server.keep_minutes), if self.until_idle => {}
        }
        drop(published);
        guard.stop().await;
        Ok(())
    }
}

async fn idle_for(hub: &Hub, time: Duration) {
    let mut used_at = Instant::now();
    loop {
        tokio::time::sleep(IDLE_CHECK_INTERVAL).await;
        // A client over HTTP holds no lock, so its calls count as its presence.
        used_at = used_at.max(hub.last_call_at().await.unwrap_or(used_at));
        if presence::clients(&hub.config.home).is_some() || has_tab_or_command(hub).await {
            used_at = Instant::now();
        } else if used_at.elapsed() >= time {
            return tracing::info!("stopping, since nobody has used this server for server.keep_minutes");
        }
    }
}

async fn has_tab_or_command(hub: &Hub) -> bool {
    for session in hub.sessions().await.unwrap_or_default() {
        if session.describe().await.is_ok_and(|row| row.busy) || hub.tabs(session.name).await.is_ok_and(|tabs| tabs > 0)
        {
            return true;
        }
    }
    false
}
