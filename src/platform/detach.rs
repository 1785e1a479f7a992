//! Starting a process that outlives this one, and ending one that we did not start.

use std::{
    io,
    process::{ChildStdout, Command, Stdio},
};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System};

pub struct Detached {
    pub stdout: ChildStdout,
    /// Our parent holds us in a Job that no process may leave, and may end this one with it.
    pub is_confined: bool,
}

/// Clients end their servers by process group, by descent or by Job, so the process is put outside of each.
pub fn spawn_detached(command: &mut Command) -> io::Result<Detached> {
    let (mut child, is_confined) = spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()))?;
    Ok(Detached { stdout: child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?, is_confined })
}

#[cfg(unix)]
fn spawn(command: &mut Command) -> io::Result<(std::process::Child, bool)> {
    use std::os::unix::process::CommandExt;
    /// Descriptors that a client left open to us are low ones. Holding one could keep the client waiting for its end.
    const INHERITED: std::ops::Range<libc::c_int> = 3..1024;
    // SAFETY: the closure keeps to async-signal-safe calls.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            INHERITED.for_each(|descriptor| _ = libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC));
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => Ok(()),
                _ => libc::_exit(0),
            }
        });
    }
    let mut child = command.spawn()?;
    child.wait()?;
    Ok((child, false))
}

#[cfg(windows)]
fn spawn(command: &mut Command) -> io::Result<(std::process::Child, bool)> {
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::{
        Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation},
        System::{
            Console::{GetStdHandle, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE},
            Threading::{CREATE_BREAKAWAY_FROM_JOB, CREATE_NO_WINDOW},
        },
    };
    // An inherited copy of the client's pipes would keep the client waiting for their end.
    for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
        // SAFETY: the calls take any handle.
        unsafe { SetHandleInformation(GetStdHandle(stream), HANDLE_FLAG_INHERIT, 0) };
    }
    // Not CREATE_NEW_PROCESS_GROUP, whose "ignore Ctrl+C" the shells would inherit.
    match command.creation_flags(CREATE_NO_WINDOW | CREATE_BREAKAWAY_FROM_JOB).spawn() {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            Ok((command.creation_flags(CREATE_NO_WINDOW).spawn()?, true))
        }
        child => Ok((child?, false)),
    }
}

/// The name of the process with this id, unless it has ended.
pub fn process_name(pid: u32) -> Option<String> {
    with_process(pid, |process| process.name().to_string_lossy().into_owned())
}

/// Asks a process to end, or with `force` makes it. Windows has no way to ask.
pub fn end_process(pid: u32, force: bool) {
    with_process(pid, |process| {
        process.kill_with(if force { Signal::Kill } else { Signal::Term }).unwrap_or_else(|| process.kill())
    });
}

fn with_process<T>(pid: u32, act: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid));
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    system.process(pid).filter(|process| process.status() != ProcessStatus::Zombie).map(act)
}
