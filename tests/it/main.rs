//! The real program, from outside: real shells, real SQLite, real sockets.
//!
//! `PWSH_TERMINAL_TEST_SHELL` (default `pwsh`) and `PWSH_TERMINAL_TEST_BACKEND` choose the PowerShell and the console.

#[macro_use]
mod harness;

mod cli;
mod compatibility;
mod docs;
mod execute;
mod faults;
mod history;
mod joining;
mod protocol;
mod scripts;
mod sessions;
mod settings;
mod shells;
mod tabs;
#[cfg(windows)]
mod windows;
