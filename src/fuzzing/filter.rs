//! The answer is within its budget and true to the output, however that was batched.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::filter::properties::{Call, output, the_answer_is_bounded_and_true};

/// A run's time goes with its text. This many pieces hold several test runs, and the repeats hundreds of lines.
const MAX_PIECES: usize = 200;
const MAX_REPEATED_BYTES: usize = 4000;
/// Twice this makes text leave the filter's window.
const FILLER_BYTES: usize = 300_000;
/// A flood takes as long as hundreds of other runs.
const RUNS_PER_FLOOD: u64 = 512;

pub fn check(data: &[u8]) {
    let [budget, step, kind, bytes @ ..] = data else { return };
    let choices = &bytes[..bytes.len().min(MAX_PIECES)];
    let text = match kind & 4 {
        0 => output(choices, MAX_REPEATED_BYTES / choices.len().max(1)),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    // By a hash, since the fuzzer would learn a byte that asks for a flood, and then ask for little else.
    let (text, step) = match BuildHasherDefault::<DefaultHasher>::new().hash_one(data) % RUNS_PER_FLOOD {
        0 => (flood(&text), usize::from(*step) * 400 + 100),
        _ => (text, usize::from(*step) + 1),
    };
    let call = Call { budget: usize::from(*budget).pow(2) / 8, explicit: kind & 1 == 0, failed: kind & 2 == 0 };
    the_answer_is_bounded_and_true(&text, call, step);
}

/// `text` at the start, middle and end, with copies of its second half between.
fn flood(text: &str) -> String {
    let half = &text[text.floor_char_boundary(text.len() / 2)..];
    [text; 3].join(&half.repeat(FILLER_BYTES / half.len().max(1)))
}
