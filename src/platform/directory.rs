//! The working directory of another process.

use std::path::PathBuf;

/// It follows a rename. `None` where the system does not show it.
#[cfg(target_os = "linux")]
pub fn process_directory(pid: u32) -> Option<PathBuf> {
    std::fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// It follows a rename. `None` where the system does not show it.
#[cfg(not(target_os = "linux"))]
pub fn process_directory(pid: u32) -> Option<PathBuf> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid));
    let wanted = ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
    system.process(pid)?.cwd().map(Into::into)
}
