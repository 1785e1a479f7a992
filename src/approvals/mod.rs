//! Approvals: which of the AI's calls must wait for the owner, and the requests that wait.
//!
//! `syntax` turns text into steps, `readers` knows which only read, and `judge` holds them to the rules and the mode.
//! The stage that uses all this is `tools::pipeline::approval`.

mod actor;
mod definitions;
mod handle;
mod judge;
mod nested;
mod own_files;
mod parsers;
mod readers;
mod request;
mod rule;
mod saved;
mod settings;
mod syntax;
#[cfg(test)]
mod tests;
mod verdict;

pub use self::{
    actor::{Answer, Overview},
    handle::{Approvals, Ticket},
    judge::Submission,
    own_files::OwnFiles,
    parsers::Parsers,
    readers::reader_names,
    request::{HeldCall, Kind, Request, Subject},
    saved::Saved,
    settings::{ApprovalSettings, Mode},
    syntax::Dialect,
    verdict::{Decision, Verdict},
};
