//! Looks through escape sequences, so that a change of colour inside a secret does not hide it.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use regex::Regex;

/// A control sequence, an OSC, or a short escape.
static SEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0B]|[=>78c])")
        .expect("the pattern is valid")
});

pub struct Stripped<'a> {
    pub text: Cow<'a, str>,
    /// After each sequence: the offset in `text`, and that in the original.
    offsets: Vec<(usize, usize)>,
}

/// Colours and erasures vanish. Other sequences may move the cursor, and so end a line.
pub fn strip(original: &str) -> Stripped<'_> {
    if !original.contains('\x1b') {
        return Stripped { text: original.into(), offsets: Vec::new() };
    }
    let (mut text, mut offsets, mut copied) = (String::with_capacity(original.len()), Vec::new(), 0);
    for found in SEQUENCE.find_iter(original) {
        text += &original[copied..found.start()];
        let sequence = found.as_str();
        if sequence.starts_with("\x1b]") {
            // A title or a link's address can hold a secret of its own, so it stays as text.
            text += sequence;
        } else if sequence.starts_with("\x1b[") && !sequence.ends_with(['m', 'K']) {
            text.push('\n');
        }
        copied = found.end();
        offsets.push((text.len(), copied));
    }
    Stripped { text: (text + &original[copied..]).into(), offsets }
}

impl Stripped<'_> {
    /// The same text in the original, without the sequences just before and after it.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let of_byte = |at: usize| match self.offsets.partition_point(|(stripped, _)| *stripped <= at).checked_sub(1) {
            Some(index) => self.offsets[index].1 + at - self.offsets[index].0,
            None => at,
        };
        of_byte(range.start)..of_byte(range.end - 1) + 1
    }
}

/// The changes of colour in `text`.
pub fn sequences(text: &str) -> impl Iterator<Item = &str> {
    SEQUENCE.find_iter(text).map(|found| found.as_str()).filter(|sequence| !sequence.starts_with("\x1b]"))
}
