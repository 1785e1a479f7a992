//! A tree's processes and threads, as /proc lists them.

use std::fs::{self, File};
use std::io::{self, Read};

use libc::pid_t;

/// Keeps the listing of a runaway tree short.
const MAX_PROCESSES: usize = 4096;

pub struct Process {
    pub pid: pid_t,
    pub group: pid_t,
    pub threads: Vec<pid_t>,
    pub waits_for_disk: bool,
    /// Processor time in clock ticks, with that of the children that it has waited for.
    pub ticks: u64,
}

/// The living descendants of a process with one thread, parents first.
pub fn descendants(ancestor: pid_t) -> Vec<Process> {
    let mut pids = children(ancestor, ancestor);
    let mut found = Vec::new();
    let mut next = 0;
    while let Some(&pid) = pids.get(next).filter(|_| next < MAX_PROCESSES) {
        next += 1;
        if let Some(process) = Process::read(pid) {
            pids.extend(process.threads.iter().flat_map(|&thread| children(pid, thread)));
            found.push(process);
        }
    }
    found
}

impl Process {
    fn read(pid: pid_t) -> Option<Self> {
        let stat = read(&format!("/proc/{pid}/stat")).ok()?;
        // The name before the last `)` may hold anything. Fields are numbered as in proc_pid_stat(5).
        let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_ascii_whitespace().collect();
        let field = |number: usize| fields.get(number - 3).copied();
        let (state, group, thread_count) = (field(3)?, field(5)?.parse().ok()?, field(20)?);
        let ticks = (14..=17).filter_map(|number| field(number)?.parse::<u64>().ok()).sum();
        let threads = match (state, thread_count) {
            ("Z", "1") => return None,
            (_, "1") => vec![pid],
            _ => numbered_entries(&format!("/proc/{pid}/task")).collect(),
        };
        Some(Self { pid, group, threads, waits_for_disk: state == "D", ticks })
    }
}

pub fn process_name(pid: pid_t) -> Option<String> {
    Some(read(&format!("/proc/{pid}/comm")).ok()?.trim_end().to_owned())
}

fn children(pid: pid_t, thread: pid_t) -> Vec<pid_t> {
    let listed = read(&format!("/proc/{pid}/task/{thread}/children")).unwrap_or_default();
    listed.split_ascii_whitespace().filter_map(|child| child.parse().ok()).collect()
}

pub fn numbered_entries(folder: &str) -> impl Iterator<Item = i32> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// Reads a file of /proc in as few system calls as can be: `fs::read` would first ask for a size that it lacks.
pub fn read(path: &str) -> io::Result<String> {
    /// Enough for all but a long list.
    const USUAL_BYTES: usize = 1024;
    /// An epoll with thousands of sockets is not read to its end.
    const MAX_BYTES: u64 = 64 * 1024;
    let mut bytes = Vec::with_capacity(USUAL_BYTES);
    File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
