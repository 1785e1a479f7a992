//! The transport for a shell anywhere: typed lines one way, and pieces of notes in marks the other.
//!
//! It has no folder, so nothing that such a shell prints can make the server touch a file.

use std::io;

use super::Transport;
use crate::shell::{
    dialects::InBand,
    protocol::{Instruction, Note},
};

/// The largest file that travels in band. Encoded, it fits the terminal's queue of input.
pub const MAX_IN_BAND_BYTES: usize = 4 << 20;

pub struct TypedLines {
    dialect: &'static dyn InBand,
    nonce: String,
    /// The pieces since the last note was taken.
    note: Vec<u8>,
}

impl TypedLines {
    pub fn new(dialect: &'static dyn InBand, nonce: &str) -> Self {
        Self { dialect, nonce: nonce.to_owned(), note: Vec::new() }
    }
}

impl Transport for TypedLines {
    fn send(&mut self, instruction: Instruction, editor: bool) -> io::Result<String> {
        Ok(match instruction {
            Instruction::Run(command) => self.dialect.request(command, &self.nonce, editor),
            Instruction::Insert(draft) => self.dialect.keys_for_editor(&draft.plain_text(), draft.replaces_line()),
            Instruction::FenceSeen => "#!\r".into(),
            // A script travels in its command, and the hooks always discard unread input.
            Instruction::LoadScript(_) | Instruction::DiscardUnreadInput | Instruction::SurvivedInterrupt(_) => {
                String::new()
            }
        })
    }

    fn is_request_open(&self) -> bool {
        false
    }

    /// What has been typed cannot be taken back.
    fn withdraw(&mut self) -> bool {
        false
    }

    fn add_piece(&mut self, piece: &[u8]) {
        self.note.extend(piece.iter().take(MAX_IN_BAND_BYTES - self.note.len()));
    }

    fn take_note(&mut self, _: &Note) -> Vec<u8> {
        std::mem::take(&mut self.note)
    }
}
