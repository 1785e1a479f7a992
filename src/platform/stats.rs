//! Processor and memory use of processes.

use schemars::JsonSchema;
use serde::Serialize;
use sysinfo::{MINIMUM_CPU_UPDATE_INTERVAL, Pid, ProcessRefreshKind, ProcessesToUpdate, System};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ProcessStats {
    pub pid: u32,
    pub name: String,
    pub cpu_percent: f32,
    pub memory_bytes: u64,
}

/// Those of `pids` that still live, in order. Blocks between the two samples that a processor share needs.
pub fn process_stats(pids: &[u32]) -> Vec<ProcessStats> {
    if pids.is_empty() {
        return Vec::new();
    }
    let pids: Vec<Pid> = pids.iter().copied().map(Pid::from_u32).collect();
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_cpu().with_memory();
    let Ok(mut system) = System::new() else { return Vec::new() };
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, wanted);
    std::thread::sleep(MINIMUM_CPU_UPDATE_INTERVAL);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, wanted);
    pids.iter()
        .filter_map(|pid| system.process(*pid))
        .map(|process| ProcessStats {
            pid: process.pid().as_u32(),
            name: process.name().to_string_lossy().into_owned(),
            cpu_percent: process.cpu_usage(),
            memory_bytes: process.memory(),
        })
        .collect()
}
