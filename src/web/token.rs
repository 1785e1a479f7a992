//! The tokens, which last across restarts.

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
    load_file(home, "token")
}

/// The token that is good for `/mcp` alone, and so cannot approve.
pub fn load_for_mcp(home: &Path) -> String {
    load_file(home, "mcp_token")
}

fn load_file(home: &Path, name: &str) -> String {
    let fresh = id::random_token();
    read_or_keep(home, name, &fresh).unwrap_or_else(|fault| {
        tracing::warn!("the token could not be kept in {}: {fault}", home.display());
        fresh
    })
}

fn read_or_keep(home: &Path, name: &str, fresh: &str) -> io::Result<String> {
    // Two servers that start together must end up with the same one.
    let _turn = store::lock_home(home);
    let path = home.join(name);
    let bytes = fs::read(&path).unwrap_or_default();
    let kept = encoding_rs::UTF_8.decode(&bytes).0.trim().to_owned();
    if kept.len() >= MIN_TOKEN_BYTES {
        return Ok(kept);
    }
    let _ = fs::remove_file(&path);
    platform::create_private_file(&path)?.write_all(fresh.as_bytes())?;
    Ok(fresh.to_owned())
}
