//! How the protocol's messages travel. Marks always come through the terminal; a transport carries all else.

mod in_band;
mod side_files;

use std::io;

pub use self::{
    in_band::{MAX_IN_BAND_BYTES, TypedLines},
    side_files::{REQUEST_FILE, SideFiles},
};
use super::{
    dialects::Dialect,
    protocol::{Instruction, Note},
};

pub trait Transport: Send {
    /// Gives the keys that must be typed for the hooks to act on it. `editor`: the prompt has a line editor.
    fn send(&mut self, instruction: Instruction, editor: bool) -> io::Result<String>;

    /// Whether the hooks have yet to take the last command.
    fn is_request_open(&self) -> bool;

    /// Takes the last command back. If this says that it did, the hooks can never run it.
    fn withdraw(&mut self) -> bool;

    /// A part of the next note has come in a mark.
    fn add_piece(&mut self, _piece: &[u8]) {}

    /// Empty if the hooks could not write it.
    fn take_note(&mut self, note: &Note) -> Vec<u8>;

    /// Another kind of shell has taken the place of the first.
    fn set_dialect(&mut self, _dialect: &'static dyn Dialect) {}
}
