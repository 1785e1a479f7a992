//! Starts a program under a keeper, and holds the server's ends of the keeper's pipes.

use std::ffi::{CString, OsStr};
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use std::{fs, iter, ptr};

use libc::{c_char, pid_t};

use super::check;
use super::keeper::{self, Plan};
use crate::platform::Launch;

/// Descriptors are handed out lowest first, so this covers any that other threads open while we fork.
const DESCRIPTOR_MARGIN: RawFd = 256;

/// A program and all its descendants. Dropping it ends them.
pub struct ProcessTree {
    pub(super) root: pid_t,
    pub(super) keeper: pid_t,
    /// Never written to. It closes on drop and on our death alike, and the keeper sees that.
    _lifeline: PipeWriter,
}

/// The side of a tree that its threads wait on. Dropping it blocks until the keeper is gone.
pub struct Watch {
    /// Becomes readable when the `ProcessTree` is dropped.
    pub dropped: Arc<PipeReader>,
    /// Becomes readable when the program has exited.
    pub report: PipeReader,
    keeper: pid_t,
}

impl Watch {
    /// Call once `report` is readable. A keeper that was killed says nothing, and takes the program along.
    pub fn exit_code(&self) -> i32 {
        read_number(&self.report).unwrap_or(128 + libc::SIGKILL)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // SAFETY: the keeper is our child, and nothing else waits for it.
        let wait = || check(unsafe { libc::waitpid(self.keeper, ptr::null_mut(), 0) });
        while wait().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {}
    }
}

/// Starts `launch` as a session leader on `stdio`. With a `master`, `stdio` becomes its controlling terminal.
/// `attend` runs on a new thread, which afterwards reaps the keeper.
pub fn spawn(
    launch: &Launch,
    stdio: [BorrowedFd; 3],
    master: Option<BorrowedFd>,
    attend: impl FnOnce(&Watch) + Send + 'static,
) -> io::Result<(ProcessTree, Arc<PipeReader>)> {
    let program = launch.locate()?;
    let (tree, watch) =
        fork_keeper(launch, program.as_os_str(), stdio, master).map_err(|error| launch.failed(error))?;
    let dropped = Arc::clone(&watch.dropped);
    // The thread comes first, so that a failure to start it drops the tree before the watch waits for it.
    let (hand_over, handed) = std::sync::mpsc::channel::<Watch>();
    let started = crate::platform::spawn_thread("output", move || handed.recv().map_or((), |watch| attend(&watch)));
    if let Err(error) = started {
        drop(tree);
        return Err(error);
    }
    hand_over.send(watch).map_err(io::Error::other)?;
    Ok((tree, dropped))
}

fn fork_keeper(
    launch: &Launch,
    program: &OsStr,
    stdio: [BorrowedFd; 3],
    master: Option<BorrowedFd>,
) -> io::Result<(ProcessTree, Watch)> {
    let args = c_strings(iter::once(program).chain(launch.args.iter().map(AsRef::as_ref)))?;
    let env = c_strings(launch.env.iter().map(|(name, value)| [&**name, &**value].join(OsStr::new("="))))?;
    let cwd = c_string(&launch.cwd)?;
    let scratch = launch.scratch.as_ref().map(c_string).transpose()?;
    let (dropped, lifeline) = io::pipe()?;
    let (report, reporter) = io::pipe()?;
    let (failure, failure_writer) = io::pipe()?;
    let plan = Plan {
        args: &pointers(&args),
        env: &pointers(&env),
        cwd: &cwd,
        scratch: scratch.as_deref(),
        stdio: stdio.map(|file| file.as_raw_fd()),
        master: master.map(|file| file.as_raw_fd()),
        lifeline: dropped.as_raw_fd(),
        report: reporter.as_raw_fd(),
        failure: failure_writer.as_raw_fd(),
        descriptor_limit: highest_descriptor()? + DESCRIPTOR_MARGIN,
    };
    let keeper = keeper::start(&plan)?;
    drop((reporter, failure_writer));
    let watch = Watch { dropped: Arc::new(dropped), report, keeper };
    // Declared after the watch, so that an early return drops it first.
    let mut tree = ProcessTree { root: 0, keeper, _lifeline: lifeline };
    if let Ok(errno) = read_number(&failure) {
        return Err(io::Error::from_raw_os_error(errno));
    }
    tree.root = read_number(&watch.report)?;
    Ok((tree, watch))
}

fn read_number(mut pipe: &PipeReader) -> io::Result<i32> {
    let mut bytes = [0; size_of::<i32>()];
    pipe.read_exact(&mut bytes)?;
    Ok(i32::from_ne_bytes(bytes))
}

fn highest_descriptor() -> io::Result<RawFd> {
    let open = fs::read_dir(super::kernel::OPEN_DESCRIPTORS)?.flatten();
    Ok(open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).max().unwrap_or(0))
}

fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(text.as_ref().as_bytes())?)
}

fn c_strings(texts: impl Iterator<Item = impl AsRef<OsStr>>) -> io::Result<Vec<CString>> {
    texts.map(c_string).collect()
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}
