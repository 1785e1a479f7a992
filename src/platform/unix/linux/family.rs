//! What the keeper needs from Linux. All of it runs after a fork, so nothing here allocates.

use std::ffi::CStr;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;

use libc::{c_int, c_ulong, pid_t};

/// Holds the pids of some 500 children. The rest are found once those have died.
const CHILDREN_BYTES: usize = 4096;
/// Holds the first few hundred mappings, and the heap comes early among them.
const MAPS_BYTES: usize = 64 * 1024;
/// Smaller anonymous mappings may be a library's variables. Thread stacks and malloc's arenas are larger.
const MIN_RELEASED_BYTES: usize = 256 * 1024;
/// Bounds the keeper's stack. Deeper processes come within reach as their ancestors die.
const MAX_DEPTH: usize = 16;

/// Makes this process the parent of every descendant that loses its own, so that none can leave the tree.
pub fn adopt_orphans() {
    // SAFETY: plain system calls. Under its own name the keeper is spared when the server is killed by name.
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as c_ulong);
        libc::prctl(libc::PR_SET_NAME, c"tree-keeper".as_ptr());
    }
}

pub fn die_with_parent() {
    // SAFETY: a plain system call.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as c_ulong) };
}

/// Gives up the fork's share of the server's memory, of which it would otherwise come to hold a whole copy.
///
/// # Safety
/// The heap reads as zeroes afterwards. Only this thread's stack and its thread-local variables stay.
pub unsafe fn release_heap() {
    let mut room = [0; MAPS_BYTES];
    // SAFETY: the call only gives an address.
    let in_use = [room.as_ptr().addr(), unsafe { libc::__errno_location() }.addr()];
    for line in read(c"/proc/self/maps", &mut room).split_inclusive('\n').filter(|line| line.ends_with('\n')) {
        let mut fields = line.split_ascii_whitespace();
        let (Some(range), Some("rw-p"), None | Some("[heap]")) = (fields.next(), fields.next(), fields.nth(3)) else {
            continue;
        };
        let mut addresses = range.split('-').map(|address| usize::from_str_radix(address, 16));
        if let (Some(Ok(start)), Some(Ok(end))) = (addresses.next(), addresses.next())
            && end - start >= MIN_RELEASED_BYTES
            && !in_use.iter().any(|address| (start..end).contains(address))
        {
            // SAFETY: the caller has done with this memory.
            unsafe { libc::madvise(start as *mut libc::c_void, end - start, libc::MADV_DONTNEED) };
        }
    }
}

/// The keeper's descendants.
pub struct Family {
    keeper: pid_t,
}

impl Family {
    pub fn of(_program: pid_t) -> Self {
        Self { keeper: std::process::id() as pid_t }
    }

    /// Signals the descendants, parents first, and returns whether any could be reached. The children of a
    /// process's later threads are missed, but they fall to the keeper when it dies.
    pub fn signal(&mut self, signal: c_int) -> bool {
        signal_children(self.keeper, signal, MAX_DEPTH)
    }
}

fn signal_children(parent: pid_t, signal: c_int, depth: usize) -> bool {
    let mut path = [0; 64];
    let _ = write!(&mut path[..], "/proc/{parent}/task/{parent}/children");
    let mut room = [0; CHILDREN_BYTES];
    let listed = read(CStr::from_bytes_until_nul(&path).unwrap_or_default(), &mut room);
    let mut reached = false;
    // A space follows each pid, so one that was cut short is told apart.
    for child in listed.split_inclusive(' ').filter_map(|word| word.strip_suffix(' ')?.parse().ok()) {
        // SAFETY: a plain system call.
        reached |= unsafe { libc::kill(child, signal) } == 0;
        reached |= depth > 0 && signal_children(child, signal, depth - 1);
    }
    reached
}

/// As much of a file as fits in `room`.
fn read<'a>(path: &CStr, room: &'a mut [u8]) -> &'a str {
    // SAFETY: the path is terminated, and a new descriptor is ours.
    let mut file = match unsafe { libc::open(path.as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC) } {
        -1 => return "",
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    let mut filled = 0;
    while let Ok(count @ 1..) = file.read(&mut room[filled..]) {
        filled += count;
    }
    room[..filled].utf8_chunks().next().map_or("", |chunk| chunk.valid())
}
