//! Starts a program under a reaper, and holds the server's end of the socket to it.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, mpsc};
use std::time::Duration;

use libc::pid_t;
use serde::Deserialize;

use super::kernel::Descendants;
use super::reaper::{PROCESS_NAME, Report, Request, SUBCOMMAND};
use super::terminal::Terminal;
use crate::platform::{Launch, helper, lock, spawn_thread};

/// A reaper needs a quarter of a second, unless the machine is crowded. One that takes longer goes on by itself.
const TIME_TO_END_TREES: Duration = Duration::from_secs(5);

/// The socket to each reaper that has yet to exit.
static REAPERS: Mutex<Vec<Arc<ReaperSocket>>> = Mutex::new(Vec::new());
static REAPER_EXITED: Condvar = Condvar::new();

/// Where a program's output goes.
pub enum Output<'a> {
    /// Also its input and its controlling terminal.
    Terminal(&'a Terminal),
    Pipes {
        stdout: OwnedFd,
        stderr: OwnedFd,
    },
}

/// A program and all its descendants. Dropping it ends them.
pub struct ProcessTree {
    pub(super) root: pid_t,
    pub(super) reaper: pid_t,
    pub(super) socket: Arc<ReaperSocket>,
}

impl ProcessTree {
    pub(super) fn pids(&self) -> Vec<pid_t> {
        Descendants::under(self.reaper, self.root).list()
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.socket.close();
    }
}

/// Becomes readable when the program has exited or its `ProcessTree` has been dropped.
pub struct ReaperSocket {
    stream: UnixStream,
    closed: AtomicBool,
}

impl ReaperSocket {
    /// Call once it is readable. Gives nothing if the tree was dropped.
    pub fn exit_code(&self) -> Option<i32> {
        match self.receive() {
            _ if self.closed.load(Ordering::SeqCst) => None,
            Ok(Report::Exited(code)) => Some(code),
            // A reaper that was killed reports nothing, and takes the program along.
            _ => Some(128 + libc::SIGKILL),
        }
    }

    fn receive(&self) -> io::Result<Report> {
        // Unbuffered, so that a later report stays in the socket, where `poll` sees it.
        Report::deserialize(&mut serde_json::Deserializer::from_reader(&self.stream))
            .map_err(|error| io::Error::other(format!("its reaper process did not answer: {error}")))
    }

    /// The reaper reads end-of-file, as it would at our death, and our own threads wake up.
    fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
        // It fails only if the reaper has gone already.
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}

impl AsFd for ReaperSocket {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.stream.as_fd()
    }
}

/// Starts `launch` as a session leader. `read_output` runs on a new thread, which afterwards waits for the reaper.
pub fn spawn(
    launch: &Launch,
    output: Output,
    read_output: impl FnOnce(&ReaperSocket) + Send + 'static,
) -> io::Result<ProcessTree> {
    let program = launch.locate()?;
    // The thread comes first, so that a failure to start it leaves no process behind.
    let (sender, receiver) = mpsc::channel::<(Child, Arc<ReaperSocket>, bool)>();
    let attend = move || {
        let Ok((mut reaper, socket, has_started)) = receiver.recv() else { return };
        if has_started {
            read_output(&socket);
        } else {
            drop(read_output);
            socket.close();
        }
        let _ = reaper.wait();
        lock(&REAPERS).retain(|other| !Arc::ptr_eq(other, &socket));
        REAPER_EXITED.notify_all();
    };
    let start = || {
        spawn_thread("output", attend)?;
        let request = request(launch, program, matches!(output, Output::Terminal(_)));
        let (reaper, stream) = start_reaper(output)?;
        let socket = Arc::new(ReaperSocket { stream, closed: AtomicBool::new(false) });
        lock(&REAPERS).push(Arc::clone(&socket));
        let (root, reaper_pid) = (start_program(&socket, &request), reaper.id() as pid_t);
        sender.send((reaper, Arc::clone(&socket), root.is_ok())).map_err(io::Error::other)?;
        Ok(ProcessTree { root: root?, reaper: reaper_pid, socket })
    };
    start().map_err(|error| launch.failed(error))
}

/// Ends every tree of this process, and waits a while for that.
pub fn end_all_trees() {
    drop(REAPER_EXITED.wait_timeout_while(lock(&REAPERS), TIME_TO_END_TREES, |reapers| {
        // Each time, since a tree may have been starting.
        reapers.iter().for_each(|socket| socket.close());
        !reapers.is_empty()
    }));
}

fn request(launch: &Launch, program: PathBuf, has_terminal: bool) -> Request {
    let Launch { args, cwd, env, scratch, .. } = launch.clone();
    let (env, scratch) = (env.into_iter().collect(), scratch.map(Into::into));
    Request { program: program.into(), args, env, cwd: cwd.into(), scratch, has_terminal }
}

fn start_reaper(output: Output) -> io::Result<(Child, UnixStream)> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut command = Command::new(helper::executable()?);
    command.arg0(OsStr::from_bytes(PROCESS_NAME.to_bytes())).arg(SUBCOMMAND).stdin(OwnedFd::from(theirs));
    match output {
        Output::Terminal(terminal) => command.stdout(terminal.slave.try_clone()?).stderr(terminal.master.try_clone()?),
        Output::Pipes { stdout, stderr } => command.stdout(stdout).stderr(stderr),
    };
    Ok((command.spawn()?, ours))
}

fn start_program(socket: &ReaperSocket, request: &Request) -> io::Result<pid_t> {
    (&socket.stream).write_all(&serde_json::to_vec(request)?)?;
    match socket.receive()? {
        Report::Started(pid) => Ok(pid),
        Report::Failed(cause) => Err(io::Error::other(cause)),
        Report::Exited(_) => Err(io::Error::other("its reaper process reported an exit before the start")),
    }
}
