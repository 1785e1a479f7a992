//! macOS: no process can adopt orphans, so a tree is the program's session and the descendants of its members.

use std::time::Duration;

use libc::{c_int, pid_t};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::spawn::ProcessTree;
use super::terminal::Terminal;
use crate::platform::Reading;

pub const OPEN_DESCRIPTORS: &str = "/dev/fd";

/// The most processes that one listing holds: above the system's default limit on most Macs, and 64 KiB of stack.
const MAX_LISTED: usize = 16 * 1024;
/// The most members that are followed at once. When those have died, the next look finds the rest of the session.
const MAX_MEMBERS: usize = 2048;

pub fn adopt_orphans() {}

pub fn die_with_parent() {}

/// Keeps the shared pages: macOS compresses those that nobody touches.
pub unsafe fn release_heap() {}

/// The members of a tree, remembered so that a child is still known after its parent has died.
pub struct Family {
    keeper: pid_t,
    session: pid_t,
    members: [pid_t; MAX_MEMBERS],
    count: usize,
}

impl Family {
    /// Called in the keeper.
    pub fn of(program: pid_t) -> Self {
        Self::under(std::process::id() as pid_t, program)
    }

    fn under(keeper: pid_t, session: pid_t) -> Self {
        Self { keeper, session, members: [0; MAX_MEMBERS], count: 0 }
    }

    /// Signals every member, and returns whether any could be reached.
    pub fn signal(&mut self, signal: c_int) -> bool {
        self.look();
        let known = std::mem::take(&mut self.count);
        for index in 0..known {
            let pid = self.members[index];
            // SAFETY: a plain system call. A pid that has gone is forgotten, long before it can be used again.
            if unsafe { libc::kill(pid, signal) } == 0 {
                self.add(pid);
            }
        }
        self.count > 0
    }

    fn look(&mut self) {
        let mut listed = [0; MAX_LISTED];
        let leader_is_ours = children(self.keeper, &mut listed).contains(&self.session);
        if leader_is_ours {
            self.add(self.session);
        }
        // Once the session has emptied, its number may go to a stranger.
        if leader_is_ours || !super::is_alive(self.session as u32) {
            // SAFETY: the size is that of the buffer.
            let count = unsafe { libc::proc_listallpids(listed.as_mut_ptr().cast(), size_of_val(&listed) as c_int) };
            for &pid in listed.iter().take(count.max(0) as usize) {
                // SAFETY: a plain system call.
                if pid > 0 && unsafe { libc::getsid(pid) } == self.session {
                    self.add(pid);
                }
            }
        }
        let mut next = 0;
        while next < self.count {
            children(self.members[next], &mut listed).iter().for_each(|&child| self.add(child));
            next += 1;
        }
    }

    fn add(&mut self, pid: pid_t) {
        if pid > 0 && self.count < MAX_MEMBERS && !self.members[..self.count].contains(&pid) {
            self.members[self.count] = pid;
            self.count += 1;
        }
    }
}

fn children(parent: pid_t, room: &mut [pid_t]) -> &[pid_t] {
    // SAFETY: the size is that of the buffer. The result counts pids, not bytes.
    let count = unsafe { libc::proc_listchildpids(parent, room.as_mut_ptr().cast(), size_of_val(room) as c_int) };
    room.get(..count.max(0) as usize).unwrap_or_default()
}

pub fn processes(tree: &ProcessTree) -> Vec<pid_t> {
    let mut family = Family::under(tree.keeper, tree.root);
    family.look();
    family.members[..family.count].to_vec()
}

#[derive(Default)]
pub struct Observer {
    system: Option<System>,
}

impl Observer {
    /// Only a debugger may see what a thread is blocked on.
    pub fn reading(&mut self, _tree: &ProcessTree, _terminal: &Terminal) -> Reading {
        Reading::Unknown
    }

    pub fn cpu(&mut self, tree: &ProcessTree) -> Duration {
        self.system = self.system.take().or_else(|| System::new().ok());
        let Some(system) = &mut self.system else { return Duration::ZERO };
        let mut pids: Vec<Pid> = processes(tree).into_iter().map(|pid| Pid::from_u32(pid as u32)).collect();
        // Asking again for those seen before is what makes `System` forget the dead.
        pids.extend(system.processes().keys());
        pids.sort_unstable();
        pids.dedup();
        let wanted = ProcessRefreshKind::nothing().with_cpu();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, wanted);
        Duration::from_millis(system.processes().values().map(|process| process.accumulated_cpu_time()).sum())
    }
}
