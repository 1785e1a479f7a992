//! What the person types for the command line while the AI has the shell.

use bytes::Bytes;

use super::{KeyEffect, input};

/// Enough of the held text for the page's one line.
const PREVIEW_BYTES: usize = 200;

enum Piece {
    /// They go to the line editor as they were pressed, so Backspace also reaches what was typed earlier.
    Keys(Vec<u8>),
    /// Goes on the command line as it is. Its line breaks run nothing.
    Text { text: String, replace: bool },
}

#[derive(Default)]
pub struct Draft {
    pieces: Vec<Piece>,
    bytes: usize,
    /// An Enter among the keys no longer means what the person meant, so it must run nothing.
    must_wait: bool,
}

impl Draft {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Whether it holds a line that will run at the next prompt.
    pub fn is_entered(&self) -> bool {
        let has_enter = |piece: &Piece| matches!(piece, Piece::Keys(keys) if input::has_enter(keys));
        !self.must_wait && self.pieces.iter().any(has_enter)
    }

    pub fn push_keys(&mut self, keys: &[u8]) {
        let keys = input::without_end_of_file(keys);
        self.bytes += keys.len();
        match self.pieces.last_mut() {
            Some(Piece::Keys(held)) => held.extend(keys),
            _ if keys.is_empty() => {}
            _ => self.pieces.push(Piece::Keys(keys.into())),
        }
    }

    pub fn push_text(&mut self, text: String, replace: bool) {
        if replace {
            *self = Self::default();
        }
        self.bytes += text.len() + size_of::<Piece>();
        self.pieces.push(Piece::Text { text, replace });
    }

    pub fn keep_from_running(&mut self) {
        self.must_wait = !self.is_empty();
    }

    pub fn preview(&self, follows_text: bool) -> String {
        let backwards = self.pieces.iter().rev().flat_map(|piece| piece.bytes().iter().rev());
        // One byte more than is shown tells that the start is cut.
        let mut latest: Vec<u8> = backwards.take(PREVIEW_BYTES + 1).copied().collect();
        latest.reverse();
        preview(&latest, follows_text)
    }

    /// Gives it to the command line.
    pub fn release(&mut self) -> Vec<KeyEffect> {
        let Self { pieces, must_wait, .. } = std::mem::take(self);
        // All from the first Enter on, if that must not run.
        let (mut effects, mut unrun) = (Vec::new(), None::<String>);
        for piece in pieces {
            match (piece, &mut unrun) {
                (piece, Some(unrun)) => *unrun += &input::as_text(piece.bytes()),
                (Piece::Text { text, replace }, None) => effects.push(KeyEffect::Offer { text, replace }),
                (Piece::Keys(mut keys), None) => {
                    let enter = keys.iter().position(input::is_enter).filter(|_| must_wait);
                    unrun = enter.map(|enter| input::as_text(&keys.split_off(enter)));
                    effects.extend((!keys.is_empty()).then(|| KeyEffect::Type(Bytes::from(keys))));
                }
            }
        }
        let unrun = unrun.map(|text| text.trim_end_matches('\n').to_owned()).filter(|text| !text.is_empty());
        effects.extend(unrun.map(|text| KeyEffect::Offer { text, replace: false }));
        effects
    }
}

impl Piece {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Keys(keys) => keys,
            Self::Text { text, .. } => text.as_bytes(),
        }
    }
}

/// The end of these keys, as the page shows it. An ellipsis stands for what comes before.
pub fn preview(keys: &[u8], follows_text: bool) -> String {
    let start = keys.len().saturating_sub(PREVIEW_BYTES);
    let text = input::as_text(&keys[start..]);
    let ellipsis = if follows_text || start > 0 { "…" } else { "" };
    // The cut may fall within a character.
    format!("{ellipsis}{}", text.trim_start_matches(char::REPLACEMENT_CHARACTER).trim_end_matches('\n'))
}
