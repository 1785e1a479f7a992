//! Helper processes: this executable run again, with a hidden subcommand.
//!
//! The executable may be a test, an example or a user's program that links the library, whose `main` knows nothing of
//! helpers. So the subcommand is looked for before `main`, by a constructor that the system's loader calls.

use std::path::PathBuf;
use std::{env, io, process};

use super::os;

#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static BEFORE_MAIN: extern "C" fn() = run_helper_if_asked;

/// Does a helper's work and exits, if this process was started as one.
///
/// `main` calls this too, because musl does not give a constructor the arguments.
pub extern "C" fn run_helper_if_asked() {
    if env::args_os().nth(1).is_some_and(|argument| argument == os::HELPER_SUBCOMMAND) {
        process::exit(if os::run_helper().is_ok() { 0 } else { 1 });
    }
}

/// The file to run for a helper: the reaper on Unix, the console's observer on Windows.
pub(super) fn executable() -> io::Result<PathBuf> {
    // Linux's link leads to the running file even after an upgrade has replaced or removed it.
    let executable = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe()? };
    if !executable.exists() {
        let message = format!("`{}` is gone, as after an upgrade; restart pwsh-terminal", executable.display());
        return Err(io::Error::new(io::ErrorKind::NotFound, message));
    }
    Ok(executable)
}
