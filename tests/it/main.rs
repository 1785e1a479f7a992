//! The real program, from outside: real shells, real SQLite, real sockets.
//!
//! `PWSH_TERMINAL_TEST_SHELL` (default `pwsh`) and `PWSH_TERMINAL_TEST_BACKEND` choose the PowerShell and the console.

#[macro_use]
mod harness;

#[cfg(unix)]
mod activity;
mod approvals;
#[cfg(unix)]
mod attach;
mod cli;
mod clients;
mod compatibility;
#[cfg(target_os = "linux")]
mod detection;
mod docs;
mod execute;
mod faults;
mod files;
mod first_command;
mod history;
#[cfg(target_os = "linux")]
mod inside;
mod interactive;
mod joining;
mod keeping;
#[cfg(unix)]
mod keyboard;
#[cfg(unix)]
mod limits;
mod objects;
#[cfg(unix)]
mod order;
mod powershell_failures;
#[cfg(unix)]
mod powershell_inside;
#[cfg(unix)]
mod profiles;
#[cfg(target_os = "linux")]
mod programs;
mod protocol;
#[cfg(unix)]
mod report;
mod scripts;
mod secrets;
mod sessions;
mod settings;
mod sharing;
mod shells;
mod spares;
mod tabs;
mod whole_answers;
#[cfg(windows)]
mod windows;
