//! An MCP client and a tab, just enough to use the program as its users do.
#![allow(dead_code, unused_macros, reason = "each platform, and the benchmark, uses a part of it")]

mod cli;
mod client;
#[cfg(target_os = "linux")]
mod sshd;
mod tab;
mod turns;

use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
#[allow(unused_imports)]
pub use self::sshd::Sshd;
#[allow(unused_imports)]
pub use self::{
    cli::Serve,
    client::{Pending, Terminal},
    tab::Tab,
    turns::{assert_asks, assert_asks_secret, assert_ends},
};

/// Only a failing test waits this long, so it can allow for a crowded machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Asserts that a result has these fields, written as in `json!`. A null stands for a missing field too.
macro_rules! expect {
    ($result:expr, $($fields:tt)*) => {{
        let result: serde_json::Value = $result.clone();
        for (name, value) in serde_json::json!({ $($fields)* }).as_object().unwrap() {
            assert_eq!(&result[name], value, "`{name}` of {:.2000}", result.to_string());
        }
        result
    }};
}

#[track_caller]
pub fn assert_has(value: &serde_json::Value, part: &str) {
    assert!(value.as_str().is_some_and(|text| text.contains(part)), "{part:?} is not in {:.2000}", value.to_string());
}

#[track_caller]
pub fn assert_lacks(value: &serde_json::Value, part: &str) {
    let text = value.as_str().unwrap_or_else(|| panic!("{:.2000} is not text", value.to_string()));
    assert!(!text.contains(part), "{part:?} is in {text:.2000}");
}

/// For what sends no event, such as a file's appearing or a process's end.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "it never came to be that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn is_alive(pid: u32) -> bool {
    let (mut system, pid) = (sysinfo::System::new().unwrap(), sysinfo::Pid::from_u32(pid));
    system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[pid]), true);
    system.process(pid).is_some_and(|process| process.status() != sysinfo::ProcessStatus::Zombie)
}

pub fn kill(pid: u32) {
    let (mut system, pid) = (sysinfo::System::new().unwrap(), sysinfo::Pid::from_u32(pid));
    system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[pid]), true);
    system.process(pid).unwrap().kill();
}

/// A PowerShell statement that runs a native program, which exits with `code`.
pub fn exiting(code: i32) -> String {
    if cfg!(windows) { format!("cmd /c exit {code}") } else { format!("sh -c 'exit {code}'") }
}
