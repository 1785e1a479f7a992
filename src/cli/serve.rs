//! `serve`: the web terminal, for as long as the person wants it.

use std::{io::Write, sync::Arc};

use anyhow::Result;

use super::{announcement::Announcement, logs};
use crate::{config::Config, id::SessionName, platform, server::start_hub};

pub async fn run(config: Config) -> Result<()> {
    logs::start(&config);
    let (hub, guard) = start_hub(Arc::new(config))?;
    let main = hub.session(SessionName::main()).await?;
    main.wake();
    let site = hub.site().await?;
    let announcement =
        Announcement { address: site.address, pid: std::process::id(), shell_guide: main.shell.guide().into() };
    let published = announcement.publish(&hub.config.home);
    if let Err(fault) = &published {
        tracing::warn!("`mcp` will not join this server: {fault:#}");
    }
    // A service may have no standard output.
    let _ = writeln!(std::io::stdout(), "{}", site.url(&main.name));
    hub.show_once(&main.name);

    platform::shutdown_signal().await;
    drop(published);
    guard.stop().await;
    Ok(())
}
