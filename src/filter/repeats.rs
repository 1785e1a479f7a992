//! Counts of what repeats, in bounded memory.

use std::collections::HashMap;
use std::ops::Range;

use super::line::MAX_REPEAT_BYTES;
use super::window::Stretch;

/// About 150 KB a table. Past it, the rarest keys are forgotten.
const MAX_KEYS: usize = 4096;
/// More floods than an answer has room to tell of.
const MAX_RUNS: usize = 64;

#[derive(Default)]
pub struct Counts(HashMap<u64, u64>);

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

/// The runs of one line that reach the end of a stretch, and so may be far longer than what is kept of them.
#[derive(Default)]
pub struct Runs {
    ended: Vec<Range<u64>>,
    latest: Range<u64>,
    /// The line of `latest`, with its `\n`.
    line: String,
}

impl Runs {
    pub fn read(&mut self, stretch: &Stretch) {
        let body = stretch.body();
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
        let end = stretch.number + memchr::memchr_iter(b'\n', body.as_bytes()).count() as u64;
        self.latest = end - backwards().take_while(|line| *line == self.line).count() as u64..end;
    }

    /// The end of the known run that holds this line.
    pub fn end_of(&self, number: u64) -> Option<u64> {
        self.ended.iter().chain([&self.latest]).find(|run| run.contains(&number)).map(|run| run.end)
    }
}
