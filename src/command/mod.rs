//! A command's life: who runs it, who waits for it, and what they are told. No actors, and the clock is passed in.

mod call;
mod capture;
mod detect;
mod holder;
mod machine;
mod own_commands;
mod prompts;
mod result;
mod search;
mod stream;

pub use self::{
    call::{Call, CallId, Input, Inside, Request, StartSignal, Wait, calls_for_retry},
    capture::Capture,
    detect::{Observation, hides_input},
    holder::Holder,
    machine::{Effect, Machine, Outcome, Started, Take, Timing, Watch},
    own_commands::OwnCommands,
    result::{CommandResult, Finished, PersonCommand, State, Status, brief},
    search::{Search, SearchJob},
    stream::Stream,
};
