//! macOS: no process can adopt orphans, so a tree is the program's session and the descendants of its members.

use std::time::Duration;

use libc::{c_int, c_void, pid_t};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::spawn::ProcessTree;
use super::terminal::Terminal;
use crate::platform::Reading;

pub const OPEN_DESCRIPTORS: &str = "/dev/fd";

/// The most processes that one listing holds: above the system's default limit on most Macs.
const MAX_LISTED: usize = 16 * 1024;
/// `proc_name` refuses a buffer of under 32 bytes.
const NAME_BYTES: usize = 64;

pub fn become_reaper() {}

pub fn die_with_parent() {}

/// The members of a tree, remembered so that a child is still known after its parent has died.
pub struct Descendants {
    reaper: pid_t,
    session: pid_t,
    members: Vec<pid_t>,
}

impl Descendants {
    /// Called in the reaper.
    pub fn of(program: pid_t) -> Self {
        Self::under(std::process::id() as pid_t, program)
    }

    pub fn under(reaper: pid_t, program: pid_t) -> Self {
        Self { reaper, session: program, members: Vec::new() }
    }

    /// Those that live now. A pid that has gone is forgotten, long before it can be used again.
    pub fn list(&mut self) -> Vec<pid_t> {
        self.members.retain(|&pid| super::is_alive(pid as u32));
        let leader_is_ours = children(self.reaper).contains(&self.session);
        if leader_is_ours {
            self.add(self.session);
        }
        // Once the session has emptied, its number may go to an unrelated process.
        if leader_is_ours || !super::is_alive(self.session as u32) {
            session_members(self.session).into_iter().for_each(|pid| self.add(pid));
        }
        let mut next = 0;
        while let Some(&parent) = self.members.get(next) {
            children(parent).into_iter().for_each(|child| self.add(child));
            next += 1;
        }
        self.members.clone()
    }

    fn add(&mut self, pid: pid_t) {
        if !self.members.contains(&pid) {
            self.members.push(pid);
        }
    }
}

pub fn process_name(pid: pid_t) -> Option<String> {
    let mut name = [0u8; NAME_BYTES];
    // SAFETY: the size is that of the buffer.
    let length = unsafe { libc::proc_name(pid, name.as_mut_ptr().cast(), NAME_BYTES as u32) };
    (length > 0).then(|| String::from_utf8_lossy(&name[..length as usize]).into_owned())
}

fn children(parent: pid_t) -> Vec<pid_t> {
    // SAFETY: the size is that of the buffer.
    list_pids(|buffer, size| unsafe { libc::proc_listchildpids(parent, buffer, size) })
}

fn session_members(session: pid_t) -> Vec<pid_t> {
    // SAFETY: the size is that of the buffer.
    let mut pids = list_pids(|buffer, size| unsafe { libc::proc_listallpids(buffer, size) });
    // SAFETY: a plain system call.
    pids.retain(|&pid| unsafe { libc::getsid(pid) } == session);
    pids
}

/// `list` fills a buffer whose size is given in bytes, and returns a count of pids.
fn list_pids(list: impl FnOnce(*mut c_void, c_int) -> c_int) -> Vec<pid_t> {
    let mut pids = vec![0; MAX_LISTED];
    let count = list(pids.as_mut_ptr().cast(), size_of_val(&*pids) as c_int);
    pids.truncate(count.max(0) as usize);
    pids.retain(|&pid| pid > 0);
    pids
}

#[derive(Default)]
pub struct Observer {
    system: Option<System>,
}

impl Observer {
    /// Only a debugger may see what a thread is blocked on.
    pub fn reading(&mut self, tree: &ProcessTree, terminal: &Terminal) -> Reading {
        super::hints::reading(tree, terminal)
    }

    pub fn cpu(&mut self, tree: &ProcessTree) -> Duration {
        self.system = self.system.take().or_else(|| System::new().ok());
        let Some(system) = &mut self.system else { return Duration::ZERO };
        let mut pids: Vec<Pid> = tree.pids().into_iter().map(|pid| Pid::from_u32(pid as u32)).collect();
        // Asking again for those seen before is what makes `System` forget the dead.
        pids.extend(system.processes().keys());
        pids.sort_unstable();
        pids.dedup();
        let wanted = ProcessRefreshKind::nothing().with_cpu();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, wanted);
        Duration::from_millis(system.processes().values().map(|process| process.accumulated_cpu_time()).sum())
    }
}
