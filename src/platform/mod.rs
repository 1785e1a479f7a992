//! Everything that differs between operating systems: terminals, process trees and the environment.

mod capture;
mod detach;
mod directory;
mod exit;
mod helper;
mod input;
mod limits;
mod own_terminal;
mod private;
mod pty;
mod stats;
mod stdio;
#[cfg(test)]
mod tests;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use bytes::Bytes;
pub use capture::capture_output;
pub use detach::{end_process, process_name, spawn_detached};
pub use directory::process_directory;
pub use exit::{Coprocess, end_children};
pub use helper::run_helper_if_asked;
pub use input::CTRL_C;
pub use limits::{run_blocking, start_actor_thread};
pub use os::ProcessTree;
pub use os::{
    OS_NAME, create_private_file, default_shells, describe_console, drop_core_modules, find_program, fresh_environment,
    is_system_folder, open_browser, open_pty, paints_frames, run_piped, set_variable, shutdown_signal,
};
pub use own_terminal::{RawMode, read_keys, window_size};
pub use private::private_dir;
pub use pty::{Backend, Echo, Probe, Pty, PtyEvent, Reading, Sink};
pub use stats::{ProcessStats, process_stats};
pub use stdio::{standard_streams, stdin_is_pipe};
#[cfg(unix)]
use unix as os;
#[cfg(windows)]
use windows as os;

pub const IS_WINDOWS: bool = cfg!(windows);

/// The most that one event carries, which keeps each step of the output chain short.
const CHUNK_BYTES: usize = 64 * 1024;

pub type Env = BTreeMap<OsString, OsString>;

/// A program to start.
#[derive(Clone, Debug)]
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub cwd: PathBuf,
    /// The whole environment: nothing of ours is added.
    pub env: Env,
    /// A folder that is removed once the tree has been ended.
    pub scratch: Option<PathBuf>,
}

/// What a program without a terminal does. `Exited` comes once, and last.
#[derive(Debug)]
pub enum PipeEvent {
    Stdout(Bytes),
    Stderr(Bytes),
    Exited(i32),
}

pub type PipeSink = Box<dyn Fn(PipeEvent) + Send + Sync>;

impl Launch {
    /// The program's full path. The system's own error would not say whether it or the directory is missing.
    fn locate(&self) -> io::Result<PathBuf> {
        let missing = |message| io::Error::new(io::ErrorKind::NotFound, message);
        if !self.cwd.is_dir() {
            return Err(missing(format!("the directory `{}` does not exist", self.cwd.display())));
        }
        if self.program.is_file() && self.program.is_absolute() {
            return Ok(self.program.clone());
        }
        find_program(&self.program.to_string_lossy())
            .ok_or_else(|| missing(format!("the program `{}` was not found", self.program.display())))
    }

    fn failed(&self, cause: io::Error) -> io::Error {
        let cause = limits::name_limit(cause);
        let message = format!("cannot start `{}` in `{}`: {cause}", self.program.display(), self.cwd.display());
        io::Error::new(cause.kind(), message)
    }
}

fn spawn_thread(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().name(name.to_owned()).spawn(work).map(drop).map_err(limits::name_limit)
}

/// Locks a mutex whose data stays valid even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
