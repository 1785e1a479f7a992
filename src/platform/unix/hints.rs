//! Signs of whether the foreground job reads the terminal, for systems that do not show what a thread waits for.

use super::kernel::process_name;
use super::spawn::ProcessTree;
use super::terminal::Terminal;
use crate::platform::{Echo, Reading};

pub fn reading(tree: &ProcessTree, terminal: &Terminal) -> Reading {
    let foreground = terminal.foreground_group();
    // SAFETY: a plain system call.
    let is_in_job = |&pid: &libc::pid_t| pid != tree.root && Some(unsafe { libc::getpgid(pid) }) == foreground;
    let names: Vec<String> = tree.pids().into_iter().filter(is_in_job).filter_map(process_name).collect();
    // pwsh leaves the terminal raw whether or not it reads, and a relay such as ssh keeps it raw for the far side.
    let is_raw_for_keys = terminal.echo() == Echo::Raw && !terminal.is_transparent();
    if names.iter().any(|name| name == "sleep") {
        Reading::Unlikely
    } else if is_raw_for_keys && names.iter().any(|name| name != "pwsh") {
        Reading::Likely
    } else {
        Reading::Unknown
    }
}
