//! The owner's token, which lasts across restarts.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use crate::{id, platform, store};

/// Anything shorter is what a crash or a full disk left.
const MIN_TOKEN_BYTES: usize = 16;

/// Makes the file if there is none. If it cannot be kept, the token is good for this run only.
pub fn load(home: &Path) -> String {
    let fresh = id::random_token();
    read_or_keep(home, &fresh).unwrap_or_else(|fault| {
        tracing::warn!("the token could not be kept in {}: {fault}", home.display());
        fresh
    })
}

fn read_or_keep(home: &Path, fresh: &str) -> io::Result<String> {
    // Two servers that start together must end up with the same one.
    let _turn = store::lock_home(home);
    let path = home.join("token");
    let bytes = fs::read(&path).unwrap_or_default();
    let kept = encoding_rs::UTF_8.decode(&bytes).0.trim().to_owned();
    if kept.len() >= MIN_TOKEN_BYTES {
        return Ok(kept);
    }
    let _ = fs::remove_file(&path);
    platform::create_private_file(&path)?.write_all(fresh.as_bytes())?;
    Ok(fresh.to_owned())
}
