//! What the user's profile and prompt hooks print between commands, as direnv does.

use crate::{
    terminal::{Size, Text},
    transcript::Transcript,
};

/// The end of it is kept, since a question or an error comes last.
const MAX_BYTES: usize = 2000;

#[derive(Default)]
pub struct HookOutput {
    /// Present from the shell's start, or a command's end, until the prompt.
    transcript: Option<Transcript>,
    lines: String,
    /// Many hooks print the same at every prompt.
    last_given: String,
}

impl HookOutput {
    pub fn begin(&mut self, size: Size) {
        (self.transcript, self.lines) = (Some(Transcript::new(size, 0)), String::new());
    }

    pub fn feed(&mut self, text: &Text) {
        if let Some(transcript) = &mut self.transcript {
            self.lines += &transcript.feed(text).text;
            self.lines = end_of(&self.lines).to_owned();
        }
    }

    pub fn so_far(&self) -> String {
        let pending = self.transcript.as_ref().map(Transcript::pending).unwrap_or_default();
        end_of((self.lines.clone() + &pending).trim()).to_owned()
    }

    /// All of it, unless it is nothing new.
    pub fn finish(&mut self) -> Option<String> {
        self.transcript.as_ref()?;
        let text = self.so_far();
        self.discard();
        let is_new = std::mem::replace(&mut self.last_given, text.clone()) != text;
        (is_new && !text.is_empty()).then_some(text)
    }

    pub fn discard(&mut self) {
        (self.transcript, self.lines) = (None, String::new());
    }
}

fn end_of(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_BYTES))..]
}
