//! Whether a silent command waits for input: known where the system shows it, guessed from the screen elsewhere.

use std::time::{Duration, Instant};

use crate::{
    platform::{Echo, Probe, Reading},
    terminal::View,
};

/// Longer than a spinner's frame, since some programs listen for keys while they work.
const FIRST_LOOK: Duration = Duration::from_millis(90);
/// A second look rules out a read that is about to be served, such as one for the cursor's position.
const SECOND_LOOK: Duration = Duration::from_millis(15);
/// No event says that a thread has blocked, so a silent command is looked at this often while a call waits.
const WATCHED_INTERVAL: Duration = Duration::from_millis(80);
/// With no call waiting, only the page's status line depends on it.
const UNWATCHED_INTERVALS: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(5));
/// The silence before a guess.
const GUESS_AFTER: Duration = Duration::from_millis(400);
/// A tree that uses under this share of a core is idle.
const IDLE_CPU_SHARE: f64 = 0.1;
const SECRET_WORDS: [&str; 8] =
    ["password", "passphrase", "passcode", "passwort", "kennwort", "mot de passe", "contraseña", "пароль"];

/// One look at the process and the screen.
pub struct Sight {
    pub probe: Probe,
    pub view: View,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Waiting {
    #[default]
    No,
    Guessed,
    Known,
}

pub struct Detector {
    pub waiting: Waiting,
    pub hidden: bool,
    /// The last output or input.
    pub active_at: Instant,
    /// Counts activity, so that a look which began before the latest is dropped.
    epoch: u64,
    looking: Option<u64>,
    looked_at: Option<Instant>,
    seen_reading: bool,
    /// `Read-Host` said that it waits, with hidden input or not.
    asking: Option<bool>,
    cpu: Option<(Instant, Duration)>,
}

impl Detector {
    pub fn new(now: Instant) -> Self {
        Self {
            waiting: Waiting::No,
            hidden: false,
            active_at: now,
            epoch: 0,
            looking: None,
            looked_at: None,
            seen_reading: false,
            asking: None,
            cpu: None,
        }
    }

    pub fn note_activity(&mut self, now: Instant) {
        *self = Self { epoch: self.epoch + 1, looking: self.looking, asking: self.asking, ..Self::new(now) };
    }

    pub fn note_asking(&mut self, asking: Option<bool>, now: Instant) {
        self.asking = asking;
        self.note_activity(now);
    }

    /// A program can stop waiting without a word, so a new call asks afresh.
    pub fn doubt(&mut self) {
        if self.waiting == Waiting::Known {
            self.waiting = Waiting::No;
        }
    }

    /// `eager`: an expected prompt has shown, so there is no need to sit out a spinner.
    pub fn next_look(&self, watched: bool, eager: bool) -> Option<Instant> {
        if self.looking.is_some() || (self.waiting == Waiting::Known && !watched) {
            return None;
        }
        let Some(looked_at) = self.looked_at else {
            return Some(self.active_at + if eager { SECOND_LOOK } else { FIRST_LOOK });
        };
        let pause = if self.waiting == Waiting::No && (self.seen_reading || eager) {
            SECOND_LOOK
        } else if watched {
            WATCHED_INTERVAL
        } else {
            ((looked_at - self.active_at) / 4).clamp(UNWATCHED_INTERVALS.0, UNWATCHED_INTERVALS.1)
        };
        Some(looked_at + pause)
    }

    pub fn begin_look(&mut self) {
        self.looking = Some(self.epoch);
    }

    pub fn judge(&mut self, Sight { probe, view }: Sight, now: Instant) {
        if self.looking.take() != Some(self.epoch) {
            return;
        }
        self.looked_at = Some(now);
        let unechoed_line = matches!(probe.echo, Echo::Hidden) && is_prompt(&view.before_cursor);
        let reading = match probe.reading {
            Reading::Yes => true,
            Reading::No => false,
            Reading::Unknown => self.asking.is_some() || unechoed_line,
        };
        let resting = self.is_resting(probe.cpu, now) && now - self.active_at >= GUESS_AFTER;
        self.waiting = if reading && self.seen_reading {
            Waiting::Known
        } else if matches!(probe.reading, Reading::Unknown)
            && resting
            && (view.full_screen || is_prompt(&view.before_cursor))
        {
            Waiting::Guessed
        } else {
            Waiting::No
        };
        self.seen_reading = reading;
        self.hidden = self.waiting != Waiting::No
            && match (self.asking, probe.echo) {
                (Some(hidden), _) => hidden,
                (None, Echo::Hidden) => true,
                (None, Echo::On) => false,
                // Line editors and relays turn the echo off for all input, so only the words tell.
                (None, Echo::Raw | Echo::Unknown) => !view.full_screen && asks_for_secret(&view.before_cursor),
            };
    }

    /// Measured over at least `GUESS_AFTER`, since CPU time comes in coarse ticks.
    fn is_resting(&mut self, cpu: Option<Duration>, now: Instant) -> bool {
        let Some(cpu) = cpu else { return true };
        let (since, before) = *self.cpu.get_or_insert((now, cpu));
        let span = now - since;
        let resting = cpu.saturating_sub(before) <= span.max(GUESS_AFTER).mul_f64(IDLE_CPU_SHARE);
        if !resting || span > 4 * GUESS_AFTER {
            self.cpu = Some((now, cpu));
        }
        resting && (span >= GUESS_AFTER / 2 || self.waiting == Waiting::Guessed)
    }
}

/// Whether a cursor left after this text looks like a question and not like progress.
fn is_prompt(text: &str) -> bool {
    let words = text.trim_end();
    let spaced = words.len() < text.len();
    let Some(last) = words.chars().next_back() else { return false };
    let lower = words.to_lowercase();
    matches!(last, ':' | '?' | '>' | '：' | '？' | '›' | '❯' | '»')
        || (spaced && matches!(last, '$' | '#' | ')' | ']'))
        || (spaced && last == '%' && !words[..words.len() - 1].ends_with(|digit: char| digit.is_ascii_digit()))
        || ["press ", "y/n", "--more--", "-- more"].iter().any(|hint| lower.contains(hint))
}

fn asks_for_secret(text: &str) -> bool {
    let label = text.trim_end_matches(['*', ' ']).to_lowercase();
    label.ends_with(':') && SECRET_WORDS.iter().any(|word| label.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn questions_look_like_prompts_and_progress_does_not() {
        for text in [
            ">>> ",
            "sqlite> ",
            "Name: ",
            "me@host:~$ ",
            "Continue? [y/N] ",
            "package name: (shop) ",
            "Press any key . . . ",
        ] {
            assert!(is_prompt(text), "{text}");
        }
        for text in ["", "Building...", "copying 45% ", "[####    ]", "step 3 of 9"] {
            assert!(!is_prompt(text), "{text}");
        }
    }

    #[test]
    fn only_a_label_that_asks_for_a_secret_counts_as_one() {
        assert!(asks_for_secret("Password for user ada: ***"));
        assert!(!asks_for_secret(">>> password = input()"));
    }
}
