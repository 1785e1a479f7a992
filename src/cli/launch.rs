//! Starts a `serve` that outlives the client, for `server.keep_minutes`.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::Path,
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result};

use super::announcement::Announcement;
use crate::platform;

/// Held while a `serve` is being started, so that clients that start together get the same one.
const LOCK: &str = "launch.lock";
/// It needs a fraction of a second, or several while a virus scanner looks at it.
const TIME_TO_START: Duration = Duration::from_secs(20);

const CONFINED: &str = "This client lets no process outlive it, so the terminals end with it despite \
                        server.keep_minutes. To keep them, the user can run `pwsh-terminal serve` first.";

/// Gives the home's `serve`, and a notice if it may not last. `flags` are those that this process was given.
pub async fn launch_serve(home: &Path, flags: &[String]) -> Result<(Announcement, Option<String>)> {
    let (home, flags) = (home.to_owned(), flags.to_owned());
    let launched = platform::run_blocking(move || launch(&home, &flags));
    tokio::time::timeout(TIME_TO_START, launched).await.context("it did not start in time")??
}

fn launch(home: &Path, flags: &[String]) -> Result<(Announcement, Option<String>)> {
    fs::create_dir_all(home)?;
    let lock = File::create(home.join(LOCK))?;
    lock.lock()?;
    if let Some(server) = Announcement::find(home) {
        return Ok((server, None));
    }
    let serve =
        platform::spawn_detached(Command::new(std::env::current_exe()?).args(["serve", "--until-idle"]).args(flags))?;
    // It prints its address once it is ready.
    BufReader::new(serve.stdout).read_line(&mut String::new())?;
    let server = Announcement::find(home).context("it ended at once")?;
    Ok((server, serve.is_confined.then(|| CONFINED.into())))
}
