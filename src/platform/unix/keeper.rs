//! The keeper: the program's parent, which outlives the server just long enough to end the tree.
//!
//! It is a fork that does not exec, since as a library we have no binary of our own, and `sh` can neither start a
//! session nor pass an environment on unchanged. Other threads may have held locks at the fork, so everything here
//! and in `Family` keeps to system calls and the stack: no allocation, no lock, no panic.

use std::ffi::CStr;
use std::os::fd::RawFd;
use std::time::{Duration, Instant};
use std::{io, mem, ptr};

use libc::{c_char, c_int, pid_t, sigset_t};

use super::check;
use super::kernel::{self, Family};

/// Time for programs to remove their own temporary files before they are killed.
const GRACE: Duration = Duration::from_millis(200);
/// A process that cannot be killed within this time is stuck in the kernel, and is left to init.
const PATIENCE: Duration = Duration::from_secs(10);
/// The longest wait between two looks at a dying tree: only the keeper's own children announce their end.
const TICK: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 10_000_000 };
/// One more than the highest signal number on any supported system.
const SIGNAL_LIMIT: c_int = 65;

// The keeper's only descriptors.
const LIFELINE: RawFd = 0;
const REPORT: RawFd = 1;
const MASTER: RawFd = 2;

/// All that is needed after the fork, prepared before it. No descriptor is below 3: Rust keeps those three open.
pub struct Plan<'a> {
    /// The program's path and then its arguments. Like `env`, it ends with a null pointer.
    pub args: &'a [*const c_char],
    pub env: &'a [*const c_char],
    pub cwd: &'a CStr,
    pub scratch: Option<&'a CStr>,
    pub stdio: [RawFd; 3],
    pub master: Option<RawFd>,
    /// Its end-of-file ends the tree.
    pub lifeline: RawFd,
    /// Gets the program's pid, and later its exit code.
    pub report: RawFd,
    /// Gets the error number if the program cannot be started.
    pub failure: RawFd,
    pub descriptor_limit: RawFd,
}

/// Forks the keeper, which forks the program. Returns the keeper's pid.
pub fn start(plan: &Plan) -> io::Result<pid_t> {
    // SAFETY: the child keeps to async-signal-safe calls and never returns. With every signal blocked, none of the
    // server's handlers can run in it, and nothing short of SIGKILL ends it early.
    unsafe {
        let mut previous = mem::zeroed();
        libc::pthread_sigmask(libc::SIG_SETMASK, &all_signals(), &mut previous);
        let forked = check(libc::fork());
        if let Ok(0) = forked {
            keep(plan);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &previous, ptr::null_mut());
        forked
    }
}

fn keep(plan: &Plan) -> ! {
    extern "C" fn wake(_signal: c_int) {}

    // SAFETY: plain system calls, in a process with one thread that owns all its descriptors.
    let program = unsafe {
        // Out of reach of whatever signals the server's process group.
        libc::setsid();
        kernel::adopt_orphans();
        libc::signal(libc::SIGCHLD, wake as *const () as libc::sighandler_t);
        let program = match check(libc::fork()) {
            Ok(0) => fail(plan, become_program(plan)),
            Ok(pid) => pid,
            Err(error) => fail(plan, Err(error)),
        };
        libc::dup2(plan.lifeline, LIFELINE);
        libc::dup2(plan.report, REPORT);
        // Holding the master puts off the hang-up, so the tree is still whole when it is counted.
        libc::dup2(plan.master.unwrap_or(plan.lifeline), MASTER);
        for descriptor in MASTER + 1..plan.descriptor_limit {
            libc::close(descriptor);
        }
        program
    };
    send(REPORT, program);

    let mut scratch = [0; libc::PATH_MAX as usize];
    if let Some(path) = plan.scratch.map(CStr::to_bytes_with_nul)
        && let Some(room) = scratch.get_mut(..path.len())
    {
        room.copy_from_slice(path);
    }
    // SAFETY: from here on nothing on the heap is used, `plan` included.
    unsafe { kernel::release_heap() };

    reap(program);
    while !pause(Some(LIFELINE), None) {
        reap(program);
    }
    end_tree(program);
    remove_and_exit(CStr::from_bytes_until_nul(&scratch).unwrap_or_default())
}

/// Returns only if the program could not be started.
fn become_program(plan: &Plan) -> io::Result<c_int> {
    // SAFETY: plain system calls; the strings and lists of `plan` are terminated.
    unsafe {
        check(libc::setsid())?;
        kernel::die_with_parent();
        for (target, source) in (0..).zip(plan.stdio) {
            check(libc::dup2(source, target))?;
        }
        if plan.master.is_some() {
            check(libc::ioctl(0, libc::TIOCSCTTY as _, 0))?;
        }
        // Our own descriptors close on exec, but those that the server inherited need not.
        for descriptor in 3..plan.descriptor_limit {
            libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
        }
        check(libc::chdir(plan.cwd.as_ptr()))?;
        for signal in 1..SIGNAL_LIMIT {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, ptr::null_mut());
        check(libc::execve(*plan.args.as_ptr(), plan.args.as_ptr(), plan.env.as_ptr()))
    }
}

fn fail(plan: &Plan, outcome: io::Result<c_int>) -> ! {
    send(plan.failure, outcome.err().and_then(|error| error.raw_os_error()).unwrap_or(libc::EINVAL));
    // SAFETY: leaves without running the server's exit handlers.
    unsafe { libc::_exit(127) }
}

fn send(pipe: RawFd, number: i32) {
    // SAFETY: the pointer and the length are those of `number`. If nobody listens, SIGPIPE stays blocked.
    unsafe { libc::write(pipe, (&raw const number).cast(), size_of::<i32>()) };
}

fn all_signals() -> sigset_t {
    // SAFETY: the call fills the set.
    unsafe {
        let mut all = mem::zeroed();
        libc::sigfillset(&mut all);
        all
    }
}

/// Sleeps until a child ends, `pipe` is readable or `timeout` has passed. Returns whether it was the pipe.
fn pause(pipe: Option<RawFd>, timeout: Option<&libc::timespec>) -> bool {
    let mut mask = all_signals();
    // SAFETY: the sets are initialised, and `pipe` is small enough for `select`.
    unsafe {
        libc::sigdelset(&mut mask, libc::SIGCHLD);
        let mut readable = mem::zeroed();
        pipe.inspect(|&pipe| libc::FD_SET(pipe, &mut readable));
        let count = pipe.map_or(0, |pipe| pipe + 1);
        let timeout = timeout.map_or(ptr::null(), ptr::from_ref);
        libc::pselect(count, &mut readable, ptr::null_mut(), ptr::null_mut(), timeout, &mask) > 0
    }
}

/// Collects every child that has ended, and reports the exit of `program`.
fn reap(program: pid_t) {
    let mut status = 0;
    // SAFETY: `status` is a valid place to write to.
    while let pid @ 1.. = unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) } {
        if pid == program {
            let signalled = libc::WIFSIGNALED(status);
            send(REPORT, if signalled { 128 + libc::WTERMSIG(status) } else { libc::WEXITSTATUS(status) });
        }
    }
}

fn end_tree(program: pid_t) {
    let began = Instant::now();
    let mut family = Family::of(program);
    family.signal(libc::SIGTERM);
    // SAFETY: the descriptor is ours. The terminal hangs up, which ends the shells that ignore SIGTERM.
    unsafe { libc::close(MASTER) };
    loop {
        reap(program);
        let elapsed = began.elapsed();
        // Signal 0 only asks who is left.
        if !family.signal(if elapsed < GRACE { 0 } else { libc::SIGKILL }) || elapsed > PATIENCE {
            return;
        }
        pause(None, Some(&TICK));
    }
}

fn remove_and_exit(scratch: &CStr) -> ! {
    let args = [c"/bin/rm".as_ptr(), c"-rf".as_ptr(), c"--".as_ptr(), scratch.as_ptr(), ptr::null()];
    // SAFETY: the strings and lists are terminated.
    unsafe {
        if !scratch.is_empty() {
            libc::execve(args[0], args.as_ptr(), [ptr::null()].as_ptr());
        }
        libc::_exit(0)
    }
}
