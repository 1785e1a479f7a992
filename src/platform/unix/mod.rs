//! Linux and macOS: a PTY, and a reaper process that ends the tree however the server goes.

mod hints;
mod host;
mod limits;
#[cfg(target_os = "linux")]
mod linux;
mod locale;
mod login;
#[cfg(target_os = "macos")]
mod macos;
mod piped;
mod pty;
mod reader;
mod reaper;
mod spawn;
mod terminal;
mod writer;

use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::{fs, io};

pub use host::*;
use libc::{c_int, c_short, pollfd};
pub use limits::reached_limit;
#[cfg(target_os = "linux")]
use linux as kernel;
#[cfg(target_os = "macos")]
use macos as kernel;
pub use piped::run_piped;
pub use pty::{describe_console, open_pty, paints_frames};
pub use reaper::{SUBCOMMAND as HELPER_SUBCOMMAND, run as run_helper};
pub use spawn::{ProcessTree, end_all_trees};

const FOREVER: c_int = -1;

/// Turns a system call's -1 into its error.
fn check(result: c_int) -> io::Result<c_int> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

pub fn set_nonblocking(file: impl AsFd) -> io::Result<()> {
    // SAFETY: the descriptor is open.
    check(unsafe { libc::fcntl(file.as_fd().as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) }).map(drop)
}

/// This process's descriptors, including the one through which they were listed.
fn open_descriptors() -> io::Result<Vec<RawFd>> {
    let entries = fs::read_dir(kernel::OPEN_DESCRIPTORS)?.flatten();
    Ok(entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect())
}

fn watch(file: impl AsFd, events: c_short) -> pollfd {
    pollfd { fd: file.as_fd().as_raw_fd(), events, revents: 0 }
}

/// Whether any of `watched` became ready in time.
fn poll(watched: &mut [pollfd], timeout_ms: c_int) -> bool {
    loop {
        // SAFETY: the pointer and the length are those of one slice.
        match check(unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as libc::nfds_t, timeout_ms) }) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result.is_ok_and(|ready| ready > 0),
        }
    }
}
