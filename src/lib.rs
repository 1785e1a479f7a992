//! One real, persistent PowerShell terminal that an AI and a person share.
//!
//! The `pwsh-terminal` program is the product. This library drives the same actors from Rust:
//!
//! ```no_run
//! # async fn example() -> Result<(), pwsh_terminal::Error> {
//! use pwsh_terminal::{Config, Server};
//!
//! let server = Server::start(Config::load("terminal-home")?)?;
//! let result = server.session("main").await?.execute("1 + 1").await?;
//! assert_eq!((result.output.as_str(), result.exit_code), ("2", Some(0)));
//! # Ok(())
//! # }
//! ```
//!
//! Imports point one way: `cli` → `web` → `mcp` → `tools` → `actors` → the plain types that the actors wrap.
#![warn(missing_docs)]

mod actors;
mod approvals;
mod atomic_file;
mod caller;
mod cli;
mod client_limits;
mod command;
mod config;
mod conformance;
mod error;
mod files;
mod filter;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
mod id;
mod install;
mod keyboard;
mod mcp;
mod order;
mod output;
mod per_client;
mod platform;
mod project;
mod secrets;
mod server;
mod shell;
mod store;
mod terminal;
mod tools;
mod transcript;
mod web;

#[doc(hidden)]
pub use cli::main;
pub use command::{CommandResult, State};
pub use config::Config;
pub use error::Error;
pub use server::{Follower, Server, Session};
