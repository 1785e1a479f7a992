//! Counts of what repeats, in bounded memory.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::{BitOr, Range};

use super::features::Features;
use super::line::MAX_REPEAT_BYTES;
use super::window::Chunk;

/// About 150 KB a table. Past it, the rarest keys are forgotten.
const MAX_KEYS: usize = 4096;
/// More runs of a repeated line than an answer has room to mention.
const MAX_RUNS: usize = 64;
/// Log lines are shorter, and `FeatureCache` stays under 200 KB.
const MAX_RECENT_BYTES: usize = 512;
/// Errors of one wording, with different names in them, lose novelty this many times slower than those of one template.
const WORDING_TOLERANCE: f32 = 8.0;

#[derive(Default)]
pub struct Counts(HashMap<u64, u64, BuildHasherDefault<Hashed>>);

/// For keys that are hashes already.
#[derive(Default)]
struct Hashed(u64);

impl Hasher for Hashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.try_into().map_or(0, u64::from_ne_bytes);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl Counts {
    /// Counts one more, and gives the total.
    pub fn add(&mut self, key: u64) -> u64 {
        if self.0.len() >= MAX_KEYS {
            let mut counts: Vec<u64> = self.0.values().copied().collect();
            let median = *counts.select_nth_unstable(MAX_KEYS / 2).1;
            self.0.retain(|_, count| *count > median);
        }
        let count = self.0.entry(key).or_default();
        *count += 1;
        *count
    }

    pub fn get(&self, key: u64) -> u64 {
        self.0.get(&key).copied().unwrap_or(0)
    }
}

/// How much new information a line has, as the nth of its template and of its wording: 1 for the first of both.
pub fn novelty(nth_of_template: u64, nth_of_wording: u64) -> f32 {
    let nth = (nth_of_template as f32).max(nth_of_wording as f32 / WORDING_TOLERANCE);
    1.0 / (nth * nth)
}

/// The last line of each length, with its features. In a flood most lines are one of these with other numbers.
#[derive(Default)]
pub struct FeatureCache(Vec<Option<(String, bool, Features)>>);

impl FeatureCache {
    pub fn features(&mut self, line: &str, red: bool, read: impl FnOnce() -> Features) -> Features {
        self.0.resize(MAX_RECENT_BYTES, None);
        match self.0.get_mut(line.len()) {
            Some(Some((known, was_red, features))) if *was_red == red && are_alike(known, line, features.counts) => {
                *features
            }
            Some(slot) => slot.insert((line.to_owned(), red, read())).2,
            None => read(),
        }
    }
}

/// Whether lines of one length differ only in digits, hexadecimal too. With `counts`, `0 failed` is not like `1 failed`.
fn are_alike(one: &str, other: &str, counts: bool) -> bool {
    let (one, other) = (one.as_bytes(), other.as_bytes());
    // With no branch, these compile to vector instructions.
    let digit = |byte: u8| (byte.wrapping_sub(b'0') < 10) | (byte.wrapping_sub(b'a') < 6);
    let unlike = |(&a, &b): (&u8, &u8)| u8::from((a != b) & !(digit(a) & digit(b)));
    let zero_changed = |((&a, &b), &before): ((&u8, &u8), &u8)| u8::from(((a == b'0') != (b == b'0')) & !digit(before));
    let pairs = |from: usize| one[from..].iter().zip(&other[from..]);
    let same_zeros =
        || (one[0] == b'0') == (other[0] == b'0') && pairs(1).zip(one).map(zero_changed).fold(0, BitOr::bitor) == 0;
    pairs(0).map(unlike).fold(0, BitOr::bitor) == 0 && (!counts || same_zeros())
}

/// The runs of one line that reach the end of a chunk, and so may be far longer than what is kept of them.
#[derive(Default)]
pub struct RepeatRuns {
    ended: Vec<Range<u64>>,
    latest: Range<u64>,
    /// The line of `latest`, with its `\n`.
    line: String,
}

impl RepeatRuns {
    pub fn read(&mut self, chunk: &Chunk) {
        let body = chunk.body();
        if !self.line.is_empty() && body.starts_with(&self.line) {
            let width = self.line.len();
            // Text that equals itself one line on is all one line: a single comparison covers `yes`.
            if body.as_bytes()[width..] == body.as_bytes()[..body.len() - width] {
                self.latest.end += (body.len() / width) as u64;
                return;
            }
            self.latest.end += body.split_inclusive('\n').take_while(|line| *line == self.line).count() as u64;
        }
        if self.latest.end - self.latest.start > 1 && self.ended.len() < MAX_RUNS {
            self.ended.push(self.latest.clone());
        }
        let backwards = || body.split_inclusive('\n').rev();
        self.line = backwards().next().filter(|line| line.len() <= MAX_REPEAT_BYTES).unwrap_or_default().to_owned();
        let end = chunk.number + memchr::memchr_iter(b'\n', body.as_bytes()).count() as u64;
        self.latest = end - backwards().take_while(|line| *line == self.line).count() as u64..end;
    }

    /// The end of the known run that holds this line.
    pub fn end_of(&self, number: u64) -> Option<u64> {
        self.ended.iter().chain([&self.latest]).find(|run| run.contains(&number)).map(|run| run.end)
    }
}
