//! What the reaper needs from Linux.

use libc::{c_ulong, pid_t};

use super::process::descendants;
use crate::platform::unix::reaper::PROCESS_NAME;

/// Makes this process the parent of every descendant that loses its own, so that none can leave the tree.
pub fn become_reaper() {
    // SAFETY: plain system calls, and the name is terminated.
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as c_ulong);
        libc::prctl(libc::PR_SET_NAME, PROCESS_NAME.as_ptr());
    }
}

pub fn die_with_parent() {
    // SAFETY: a plain system call.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as c_ulong) };
}

/// A reaper's descendants.
pub struct Descendants {
    reaper: pid_t,
}

impl Descendants {
    /// Called in the reaper.
    pub fn of(program: pid_t) -> Self {
        Self::under(std::process::id() as pid_t, program)
    }

    pub fn under(reaper: pid_t, _program: pid_t) -> Self {
        Self { reaper }
    }

    /// Those that live now, parents first.
    pub fn list(&mut self) -> Vec<pid_t> {
        descendants(self.reaper).iter().map(|process| process.pid).collect()
    }
}
