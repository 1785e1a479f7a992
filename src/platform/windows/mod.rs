//! Windows: two consoles, Job Objects and a rebuilt environment.

mod command_line;
mod console;
mod environment;
mod host;
mod job;
mod observer;
mod piped;
mod programs;
mod pty;
mod system;
#[cfg(test)]
mod tests;
#[cfg(feature = "winpty")]
mod winpty;

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;

pub use console::{describe_console, paints_frames};
pub use environment::{drop_core_modules, fresh_environment, set_variable};
pub use host::*;
pub use job::ProcessTree;
pub use observer::{SUBCOMMAND as HELPER_SUBCOMMAND, run as run_helper};
pub use piped::run_piped;
pub use programs::{default_shells, find_program, is_system_folder};
pub use pty::open_pty;

/// Turns a call's FALSE into its error.
fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Terminated UTF-16.
fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// # Safety
/// `text` is terminated, and outlives the result.
unsafe fn until_nul<'a>(text: *const u16) -> &'a [u16] {
    // SAFETY: as the caller promises.
    unsafe { std::slice::from_raw_parts(text, (0..).take_while(|&index| *text.add(index) != 0).count()) }
}
