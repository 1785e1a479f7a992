//! A paste into the person's own command. It is given only as the command reads, so that none of it is left to run.

use std::time::{Duration, Instant};

use bytes::{Bytes, BytesMut};

use super::{KeyEffect, Reader, STEADY_READ, input};
use crate::platform::Reading;

/// A program that has read this many lines, one at a time, is given the rest at once.
const SINGLE_LINES: u32 = 10;
/// No event says that a program has begun to read. The pause between looks grows from the first of these to the second.
const LOOK_INTERVALS: (Duration, Duration) = (Duration::from_millis(5), Duration::from_millis(250));

pub struct UnreadPaste {
    keys: BytesMut,
    lines_given: u32,
    /// The person has gone on typing, so they expect the program to have it.
    is_followed: bool,
    reading_since: Option<Instant>,
    interval: Duration,
    pub look_at: Instant,
}

impl UnreadPaste {
    pub fn new(keys: &[u8], now: Instant) -> Self {
        Self {
            keys: keys.into(),
            lines_given: 0,
            is_followed: false,
            reading_since: None,
            interval: LOOK_INTERVALS.0,
            look_at: now,
        }
    }

    pub fn keys(&self) -> &[u8] {
        &self.keys
    }

    /// Later keys stay behind it.
    pub fn push(&mut self, keys: &[u8], now: Instant) {
        self.keys.extend_from_slice(keys);
        (self.is_followed, self.look_at) = (true, now);
    }

    /// Gives the program as much as it is about to read. `asks`: it seems to wait for input.
    pub fn feed(&mut self, reader: Reader, asks: bool, now: Instant) -> Option<KeyEffect> {
        let is_bracketed = input::is_bracketed(&self.keys);
        let reads = match reader.reading {
            Reading::Yes => true,
            Reading::No => reader.full_screen,
            Reading::Likely | Reading::Unlikely | Reading::Unknown => {
                reader.full_screen || reader.raw || asks || is_bracketed || self.is_followed
            }
        };
        self.interval = if reads { LOOK_INTERVALS.0 } else { (self.interval * 2).min(LOOK_INTERVALS.1) };
        self.look_at = now + self.interval;
        self.reading_since = reads.then(|| self.reading_since.unwrap_or(now));
        self.reading_since.take_if(|since| reader.full_screen || now - *since >= STEADY_READ)?;
        if reader.reading == Reading::Yes && !reader.full_screen && !is_bracketed && self.lines_given < SINGLE_LINES {
            self.lines_given += 1;
            return Some(KeyEffect::TypeIntoCommand(self.take(input::first_line_length(&self.keys))));
        }
        Some(KeyEffect::TypeIntoCommand(self.take(self.keys.len())))
    }

    fn take(&mut self, length: usize) -> Bytes {
        self.keys.split_to(length).freeze()
    }
}
