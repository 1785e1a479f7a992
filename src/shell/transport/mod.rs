//! How the protocol's messages travel. Marks always come through the terminal; a transport carries all else.

mod side_files;

use std::io;

pub use self::side_files::{REQUEST_FILE, SideFiles};
use super::protocol::{Instruction, Note};

pub trait Transport: Send {
    /// Gives the keys that must be typed for the hooks to act on it. `wake` is the dialect's key for that.
    fn send(&mut self, instruction: Instruction, wake: &str) -> io::Result<String>;

    /// Whether the hooks have yet to take the last command.
    fn is_request_open(&self) -> bool;

    /// Takes the last command back. If this says that it did, the hooks can never run it.
    fn withdraw(&mut self) -> bool;

    /// Empty if the hooks could not write it.
    fn take_note(&mut self, note: &Note) -> String;
}
