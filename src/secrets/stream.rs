//! Masks text that arrives in pieces, as if it had come at once.

use super::{Secrets, detector::Ending, placeholder, replace};

/// How much earlier text is searched again with new text: enough to reach the header of the longest private key.
pub const CONTEXT_BYTES: usize = 8 << 10;
/// How much text is held back, so that a secret's end is seen before its start is released.
const LOOKAHEAD_BYTES: usize = 4 << 10;
/// Text is searched in batches of this size, which keeps the share that is searched twice small.
const BATCH_BYTES: usize = 128 << 10;

#[derive(Clone, Default)]
pub struct StreamMasker {
    secrets: Secrets,
    /// The end of what has been released, unmasked, and then what is held.
    text: String,
    released: usize,
}

impl StreamMasker {
    pub fn new(secrets: Secrets) -> Self {
        Self { secrets, ..Self::default() }
    }

    /// Returns the masked text that is ready, which is often none.
    pub fn push(&mut self, text: String) -> String {
        if !self.secrets.is_on() {
            return text;
        }
        self.text += &text;
        if self.text.len() - self.released < BATCH_BYTES {
            return String::new();
        }
        let latest = self.text.floor_char_boundary(self.text.len() - LOOKAHEAD_BYTES);
        let line_end = self.text[self.released..latest].rfind('\n').map(|at| self.released + at + 1);
        self.release(line_end.unwrap_or(latest), Ending::Unfinished)
    }

    /// Returns all that is held.
    pub fn flush(&mut self) -> String {
        if self.released == self.text.len() { String::new() } else { self.release(self.text.len(), Ending::Complete) }
    }

    /// What is held, and then `unfinished`, masked. Nothing is released.
    pub fn preview(&self, unfinished: &str) -> String {
        let (context, held) = self.text.split_at(self.released);
        self.secrets.mask_after(context, &[held, unfinished].concat(), Ending::Unfinished)
    }

    /// Only `unfinished`, masked. `earlier` comes between what is held and it.
    pub fn preview_end(&self, earlier: &str, unfinished: &str) -> String {
        self.secrets.mask_after(&[&self.text, earlier].concat(), unfinished, Ending::Unfinished)
    }

    fn release(&mut self, end: usize, ending: Ending) -> String {
        let spans = self.secrets.find(&self.text, ending);
        let split =
            spans.iter().map(|span| &span.range).find(|range| range.start > self.released && range.contains(&end));
        let end = split.map_or(end, |range| range.start);
        let masked = replace(&self.text, self.released..end, &spans, placeholder).into_owned();
        let dropped = self.text.floor_char_boundary(end.saturating_sub(CONTEXT_BYTES));
        self.text.drain(..dropped);
        self.released = end - dropped;
        masked
    }
}
