//! `stop`: ends the home's `serve`, and with it every process that its sessions started.

use std::{
    env,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use super::announcement::Announcement;
use crate::platform;

/// Time to end its shells and write its history, before it is killed.
const PATIENCE: Duration = Duration::from_secs(10);
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// It reads no settings, so that it works when they are broken.
pub fn run(home: &Path) -> Result<()> {
    let Some(Announcement { pid, .. }) = Announcement::find(home) else {
        println!("No `serve` is running for {}.", home.display());
        return Ok(());
    };
    // In a container that shares the home, the same number is another process.
    ensure!(is_this_program(pid), "`serve` runs as process {pid} of another machine or container; stop it there");
    ensure!(end(pid, false) || end(pid, true), "`serve` (process {pid}) could not be ended");
    println!("Stopped `serve` (process {pid}) and its sessions.");
    Ok(())
}

fn is_this_program(pid: u32) -> bool {
    let own = env::current_exe().ok().and_then(|exe| Some(exe.file_name()?.to_string_lossy().into_owned()));
    // Linux cuts a long name short.
    platform::process_name(pid)
        .is_some_and(|name| name.starts_with(env!("CARGO_PKG_NAME")) || own.is_some_and(|own| own.starts_with(&name)))
}

/// Says whether it ended in time.
fn end(pid: u32, force: bool) -> bool {
    platform::end_process(pid, force);
    let began = Instant::now();
    while platform::process_name(pid).is_some() {
        if began.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(CHECK_INTERVAL);
    }
    true
}
