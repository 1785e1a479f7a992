//! The reaper: a helper process that starts a program, and ends its whole tree once the server lets go or dies.
//!
//! Its standard input is a socket to the server. It reads one [`Request`] there, answers with [`Report`]s, and ends
//! the tree at end-of-file. On macOS an upgraded executable may serve an older server, so both types must stay readable.

use std::ffi::{CStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{mem, ptr};

use libc::{c_int, pid_t, sigset_t};
use serde::{Deserialize, Serialize};

use super::check;
use super::kernel::{self, Descendants};
use crate::platform::limits::name_limit;

pub const SUBCOMMAND: &str = "__reaper";
/// What `ps` shows. It lacks the server's name, so that killing the server by name spares the reaper.
pub const PROCESS_NAME: &CStr = c"process-reaper";

/// Time for programs to remove their own temporary files before they are killed.
const GRACE_PERIOD: Duration = Duration::from_millis(200);
/// A process that cannot be killed within this time is stuck in the kernel, and is left to init.
const KILL_TIMEOUT: Duration = Duration::from_secs(10);
/// The longest wait between two checks of a dying tree: only the reaper's own children announce their end.
const CHECK_INTERVAL: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 10_000_000 };
/// One more than the highest signal number on any supported system.
const SIGNAL_LIMIT: c_int = 65;

/// The program to start.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub program: OsString,
    pub args: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    pub cwd: OsString,
    /// A folder to remove once the tree has ended.
    pub scratch: Option<OsString>,
    /// If set, the reaper's standard output and error are a terminal's slave and master. If not, they are the program's.
    pub has_terminal: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Started(pid_t),
    Failed(String),
    /// A signal gives 128 plus its number.
    Exited(i32),
}

/// The reaper's whole life.
pub fn run() -> io::Result<()> {
    detach();
    close_inherited_descriptors()?;
    let server = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let request = Request::deserialize(&mut serde_json::Deserializer::from_reader(BufReader::new(&server)))?;
    let (program, master) =
        start(&request).map_err(name_limit).inspect_err(|error| report(&server, &Report::Failed(error.to_string())))?;
    report(&server, &Report::Started(program));

    let reaper = Reaper { server, program };
    reaper.reap();
    while !wait_for_child(Some(libc::STDIN_FILENO), None) {
        reaper.reap();
    }
    reaper.end_tree(master);
    request.scratch.map_or(Ok(()), fs::remove_dir_all)
}

/// Leaves the server's process group and blocks every signal, so that only SIGKILL ends the reaper early.
fn detach() {
    extern "C" fn interrupt_wait(_signal: c_int) {}
    // SAFETY: plain system calls, and a handler that does nothing.
    unsafe {
        libc::sigprocmask(libc::SIG_SETMASK, &all_signals(), ptr::null_mut());
        libc::signal(libc::SIGCHLD, interrupt_wait as *const () as libc::sighandler_t);
        libc::setsid();
    }
    kernel::become_reaper();
}

/// The server's own descriptors close on exec, but those that it inherited need not.
fn close_inherited_descriptors() -> io::Result<()> {
    for descriptor in super::open_descriptors()?.into_iter().filter(|&descriptor| descriptor > libc::STDERR_FILENO) {
        // SAFETY: nothing in this process owns a descriptor yet.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// Starts the program as a session leader. Returns its pid, and the master of its terminal if it has one.
fn start(request: &Request) -> io::Result<(pid_t, Option<OwnedFd>)> {
    let (first, second) = (take_descriptor(io::stdout())?, take_descriptor(io::stderr())?);
    let mut command = Command::new(&request.program);
    command.args(&request.args).env_clear().envs(request.env.iter().cloned()).current_dir(&request.cwd);
    let has_terminal = request.has_terminal;
    let master = if has_terminal {
        command.stdin(first.try_clone()?).stdout(first.try_clone()?).stderr(first);
        Some(second)
    } else {
        command.stdin(Stdio::null()).stdout(first).stderr(second);
        None
    };
    // SAFETY: the function makes only async-signal-safe calls.
    unsafe { command.pre_exec(move || prepare_program(has_terminal)) };
    Ok((command.spawn()?.id() as pid_t, master))
}

/// Moves a standard descriptor out, and leaves `/dev/null` in its place.
fn take_descriptor(stream: impl AsFd) -> io::Result<OwnedFd> {
    let (taken, null) = (stream.as_fd().try_clone_to_owned()?, File::create("/dev/null")?);
    // SAFETY: both descriptors are open.
    check(unsafe { libc::dup2(null.as_raw_fd(), stream.as_fd().as_raw_fd()) })?;
    Ok(taken)
}

/// Runs between fork and exec: gives the program its own session, its terminal and default signal handling.
fn prepare_program(has_terminal: bool) -> io::Result<()> {
    // SAFETY: plain system calls.
    unsafe {
        check(libc::setsid())?;
        kernel::die_with_parent();
        if has_terminal {
            check(libc::ioctl(libc::STDIN_FILENO, libc::TIOCSCTTY as _, 0))?;
        }
        for signal in 1..SIGNAL_LIMIT {
            libc::signal(signal, libc::SIG_DFL);
        }
        check(libc::sigprocmask(libc::SIG_UNBLOCK, &all_signals(), ptr::null_mut())).map(drop)
    }
}

fn report(mut server: &File, report: &Report) {
    // A server that has gone needs no report.
    let _ = server.write_all(&serde_json::to_vec(report).unwrap_or_default());
}

struct Reaper {
    server: File,
    program: pid_t,
}

impl Reaper {
    /// Collects every child that has ended, and reports the program's exit. Returns whether there was any.
    fn reap(&self) -> bool {
        let (mut status, mut reaped) = (0, false);
        // SAFETY: `status` is a valid place to write to.
        while let pid @ 1.. = unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) } {
            reaped = true;
            if pid == self.program {
                let status = ExitStatus::from_raw(status);
                let code = status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default());
                report(&self.server, &Report::Exited(code));
            }
        }
        reaped
    }

    /// `master` was held until now so that the terminal did not hang up, and the tree is still whole when it is listed.
    fn end_tree(&self, master: Option<OwnedFd>) {
        let began = Instant::now();
        let mut descendants = Descendants::of(self.program);
        signal_all(&descendants.list(), libc::SIGTERM);
        // The terminal hangs up, which ends the shells that ignore SIGTERM.
        drop(master);
        while began.elapsed() < KILL_TIMEOUT {
            // Signal 0 only asks who is left.
            let signal = if began.elapsed() < GRACE_PERIOD { 0 } else { libc::SIGKILL };
            let any_left = signal_all(&descendants.list(), signal);
            // A child that died during the listing may have left orphans that the listing missed.
            let any_reaped = self.reap();
            if any_left {
                wait_for_child(None, Some(&CHECK_INTERVAL));
            } else if !any_reaped {
                return;
            }
        }
    }
}

/// Returns whether any of them could be signalled.
fn signal_all(pids: &[pid_t], signal: c_int) -> bool {
    // SAFETY: a plain system call.
    pids.iter().filter(|&&pid| unsafe { libc::kill(pid, signal) } == 0).count() > 0
}

fn all_signals() -> sigset_t {
    // SAFETY: the call fills the set.
    unsafe {
        let mut all = mem::zeroed();
        libc::sigfillset(&mut all);
        all
    }
}

/// Sleeps until a child ends, `socket` is readable or `timeout` has passed. Returns whether it was the socket.
fn wait_for_child(socket: Option<RawFd>, timeout: Option<&libc::timespec>) -> bool {
    let mut mask = all_signals();
    // SAFETY: the sets are initialised, and `socket` is small enough for `select`.
    unsafe {
        libc::sigdelset(&mut mask, libc::SIGCHLD);
        let mut readable = mem::zeroed();
        socket.inspect(|&socket| libc::FD_SET(socket, &mut readable));
        let count = socket.map_or(0, |socket| socket + 1);
        let timeout = timeout.map_or(ptr::null(), ptr::from_ref);
        libc::pselect(count, &mut readable, ptr::null_mut(), ptr::null_mut(), timeout, &mask) > 0
    }
}
