//! Decides whether the foreground job waits for someone to type.

use std::ffi::CString;
use std::fs;
use std::os::fd::RawFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::time::{Duration, Instant};

use libc::pid_t;

use super::process::{Process, descendants, numbered_entries, read};
use super::waits::{Thread, epolled, inspect};
use crate::platform::unix::spawn::ProcessTree;
use crate::platform::unix::terminal::Terminal;
use crate::platform::unix::{poll, watch};
use crate::platform::{Echo, Reading};

const DEV_TTY: u64 = libc::makedev(5, 0);
const DEV_PTMX: u64 = libc::makedev(5, 2);
/// /proc counts processor time in hundredths of a second, whatever the kernel's own clock.
const TICK: Duration = Duration::from_millis(10);
/// An older sample of processor time says nothing about now.
const SAMPLE_LIFE: Duration = Duration::from_millis(500);
/// The kernel's own limit.
const PROTOCOL_NAME_BYTES: usize = 32;

#[derive(Default)]
pub struct Observer {
    /// The processor time of the processes beside the listener, at the last look.
    sample: Option<(Instant, u64)>,
}

impl Observer {
    pub fn reading(&mut self, tree: &ProcessTree, terminal: &Terminal) -> Reading {
        // Input first: a thread that is blocked after the input has gone has dealt with it.
        if has_unread(&terminal.slave) {
            return Reading::No;
        }
        let Ok(device) = terminal.slave.metadata().map(|slave| slave.rdev()) else { return Reading::Unknown };
        let foreground = terminal.foreground_group();
        let job: Vec<Member> = descendants(tree.reaper)
            .into_iter()
            .filter(|process| Some(process.group) == foreground)
            .map(|process| Member::inspect(process, device))
            .collect();
        let Some(listener) = job.iter().find(|member| member.listens) else {
            let is_unseen = job.iter().any(|member| member.hidden) || is_read_elsewhere(&job, tree, terminal);
            return if is_unseen { Reading::Unknown } else { Reading::No };
        };
        let pid = listener.process.pid;
        if listener.relays || (terminal.is_transparent() && has_far_end(pid)) {
            return Reading::Unknown;
        }
        // pwsh's background jobs share its group, and must not hide its own questions.
        let only_listens = pid != tree.root && self.is_busy(&job, &[pid, tree.root]);
        // Unread output may be a query, whose answer is all that the program waits for.
        // Input again: a reader also blocks while the kernel fetches the next part of a long paste.
        let unread = has_unread(&terminal.master) || has_unread(&terminal.slave);
        if only_listens || unread { Reading::No } else { Reading::Yes }
    }

    pub fn cpu(&mut self, tree: &ProcessTree) -> Duration {
        TICK * descendants(tree.reaper).iter().map(|process| process.ticks).sum::<u64>() as u32
    }

    /// Whether the job is working now, or any process but the `excused` has worked since the last look.
    fn is_busy(&mut self, job: &[Member], excused: &[pid_t]) -> bool {
        let others = job.iter().map(|member| &member.process).filter(|process| !excused.contains(&process.pid));
        let ticks = others.map(|process| process.ticks).sum();
        let earlier = self.sample.replace((Instant::now(), ticks));
        job.iter().any(|member| member.running)
            || earlier.is_some_and(|(taken, before)| taken.elapsed() < SAMPLE_LIFE && ticks > before)
    }
}

/// A process of the foreground job, by what any of its threads does.
struct Member {
    process: Process,
    running: bool,
    hidden: bool,
    listens: bool,
    /// Waits at once for the terminal and for the network or another terminal.
    relays: bool,
}

impl Member {
    fn inspect(process: Process, device: u64) -> Self {
        let pid = process.pid;
        let (mut running, mut hidden, mut listens, mut relays) = (process.waits_for_disk, false, false, false);
        for &thread in &process.threads {
            match inspect(pid, thread) {
                Thread::Running => running = running || !is_housekeeping(pid, thread),
                Thread::Hidden => hidden = true,
                Thread::Blocked(descriptors) => {
                    let awaited = open_files(pid, descriptors);
                    if awaited.iter().any(|file| [device, DEV_TTY].map(Open::Device).contains(file)) {
                        listens = true;
                        relays |= awaited.iter().any(|file| file.leads_elsewhere(pid));
                    }
                }
            }
        }
        Self { process, running, hidden, listens, relays }
    }
}

#[derive(PartialEq)]
enum Open {
    Device(u64),
    Socket(RawFd),
    /// An epoll, an eventfd or the like.
    Anonymous(RawFd),
    Other,
}

impl Open {
    fn of(pid: pid_t, descriptor: RawFd) -> Self {
        match fs::metadata(format!("/proc/{pid}/fd/{descriptor}")) {
            Ok(file) if file.file_type().is_char_device() => Self::Device(file.rdev()),
            Ok(file) if file.file_type().is_socket() => Self::Socket(descriptor),
            Ok(file) if !file.file_type().is_fifo() && file.size() == 0 => Self::Anonymous(descriptor),
            _ => Self::Other,
        }
    }

    /// Local sockets do not count: event loops wake themselves through them.
    fn leads_elsewhere(&self, pid: pid_t) -> bool {
        let Self::Socket(descriptor) = self else { return *self == Self::Device(DEV_PTMX) };
        let path = CString::new(format!("/proc/{pid}/fd/{descriptor}")).unwrap_or_default();
        let mut protocol = [0u8; PROTOCOL_NAME_BYTES];
        // SAFETY: both strings are terminated, and the size is that of the buffer.
        unsafe {
            libc::getxattr(
                path.as_ptr(),
                c"system.sockprotoname".as_ptr(),
                protocol.as_mut_ptr().cast(),
                protocol.len(),
            )
        };
        ["TCP", "MPTCP", "UDP"].iter().any(|name| protocol.starts_with(name.as_bytes()))
    }
}

/// What the descriptors are, with the contents of any epoll among them.
fn open_files(pid: pid_t, descriptors: Vec<RawFd>) -> Vec<Open> {
    let expand = |descriptor| match Open::of(pid, descriptor) {
        Open::Anonymous(epoll) => epolled(pid, epoll).into_iter().map(|inner| Open::of(pid, inner)).collect(),
        file => vec![file],
    };
    descriptors.into_iter().flat_map(expand).collect()
}

/// Unlike FIONREAD, `poll` first waits for bytes that are still on their way through the kernel.
fn has_unread(end: &fs::File) -> bool {
    let mut watched = [watch(end, libc::POLLIN)];
    poll(&mut watched, 0) && watched[0].revents & (libc::POLLIN | libc::POLLHUP) == libc::POLLIN
}

/// Finds the clients that make the terminal raw and then hand it to a server to read, as those of tmux and screen do.
fn is_read_elsewhere(job: &[Member], tree: &ProcessTree, terminal: &Terminal) -> bool {
    // pwsh leaves the terminal raw while it works alone.
    let has_client = terminal.is_transparent() || job.iter().any(|member| member.process.pid != tree.root);
    has_client && terminal.echo() == Echo::Raw && !job.iter().any(|member| member.running)
}

/// Finds the relays that read each side on a thread of its own, as `docker exec -it` does.
fn has_far_end(pid: pid_t) -> bool {
    let mut open = numbered_entries(&format!("/proc/{pid}/fd")).map(|descriptor| Open::of(pid, descriptor));
    open.any(|file| matches!(file, Open::Socket(_) | Open::Device(DEV_PTMX)))
}

/// .NET recompiles hot code in the background for a good while after pwsh has started a program.
fn is_housekeeping(pid: pid_t, thread: pid_t) -> bool {
    read(&format!("/proc/{pid}/task/{thread}/comm")).is_ok_and(|name| name.starts_with(".NET Tiered"))
}
