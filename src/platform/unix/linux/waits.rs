//! Which descriptors a thread is blocked on, from its current system call.

use std::fs::File;
use std::io;
use std::os::fd::RawFd;
use std::os::unix::fs::FileExt;

use libc::{c_long, pid_t};

use super::process::read;

/// A longer list of descriptors is a server's, and is not read to its end.
const MAX_DESCRIPTORS: usize = 1024;

pub enum Thread {
    Running,
    /// Waits for input on these descriptors; on none, if it sleeps or waits for anything else.
    Blocked(Vec<RawFd>),
    /// It belongs to another user, or the kernel does not tell.
    Hidden,
}

enum Call {
    Read,
    Poll,
    Select,
    Epoll,
}

impl Call {
    fn from_number(number: c_long) -> Option<Self> {
        match number {
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice => Some(Self::Read),
            libc::SYS_ppoll => Some(Self::Poll),
            libc::SYS_pselect6 => Some(Self::Select),
            libc::SYS_epoll_pwait | libc::SYS_epoll_pwait2 => Some(Self::Epoll),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll => Some(Self::Poll),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_select => Some(Self::Select),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => Some(Self::Epoll),
            _ => None,
        }
    }
}

pub fn inspect(pid: pid_t, thread: pid_t) -> Thread {
    let folder = format!("/proc/{pid}/task/{thread}");
    let waits = read(&format!("{folder}/syscall")).and_then(|line| {
        if line.starts_with("running") { Ok(Thread::Running) } else { awaited(pid, &line).map(Thread::Blocked) }
    });
    // A thread that has just ended was running a moment ago.
    waits.unwrap_or_else(|_| if std::path::Path::new(&folder).exists() { Thread::Hidden } else { Thread::Running })
}

/// `line` is the call's number and then its arguments in hexadecimal.
fn awaited(pid: pid_t, line: &str) -> io::Result<Vec<RawFd>> {
    let mut words = line.split_ascii_whitespace();
    let call = words.next().and_then(|number| number.parse().ok()).and_then(Call::from_number);
    let mut arguments = words.map_while(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok());
    let (Some(call), Some(first), Some(second)) = (call, arguments.next(), arguments.next()) else {
        return Ok(Vec::new());
    };
    let capped = |count: u64| (count as u32 as usize).min(MAX_DESCRIPTORS);
    Ok(match call {
        Call::Read => vec![first as RawFd],
        Call::Poll => polled(&memory(pid, first, capped(second) * size_of::<libc::pollfd>())?),
        Call::Select => selected(&memory(pid, second, capped(first).div_ceil(8))?, capped(first)),
        Call::Epoll => epolled(pid, first as RawFd),
    })
}

fn memory(pid: pid_t, address: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    // Both `poll` and `select` also serve as a sleep, with no list.
    if address != 0 && length != 0 {
        File::open(format!("/proc/{pid}/mem"))?.read_exact_at(&mut bytes, address)?;
    }
    Ok(bytes)
}

fn polled(list: &[u8]) -> Vec<RawFd> {
    let wanted = |&[a, b, c, d, low, high, _, _]: &[u8; 8]| {
        let reads = i16::from_ne_bytes([low, high]) & (libc::POLLIN | libc::POLLRDNORM) != 0;
        Some(RawFd::from_ne_bytes([a, b, c, d])).filter(|&descriptor| reads && descriptor >= 0)
    };
    list.as_chunks().0.iter().filter_map(wanted).collect()
}

/// Both supported processors are little-endian, so the set can be read byte by byte.
fn selected(set: &[u8], count: usize) -> Vec<RawFd> {
    (0..count).filter(|bit| set[bit / 8] >> (bit % 8) & 1 == 1).map(|bit| bit as RawFd).collect()
}

/// The descriptors that an epoll watches for input, from lines such as `tfd: 5 events: 19 data: ...`.
pub fn epolled(pid: pid_t, epoll: RawFd) -> Vec<RawFd> {
    let wanted = |line: &str| {
        let mut words = line.strip_prefix("tfd:")?.split_ascii_whitespace();
        let (descriptor, events) = (words.next()?.parse().ok()?, u32::from_str_radix(words.nth(1)?, 16).ok()?);
        (events & libc::EPOLLIN as u32 != 0).then_some(descriptor)
    };
    read(&format!("/proc/{pid}/fdinfo/{epoll}")).unwrap_or_default().lines().filter_map(wanted).collect()
}
