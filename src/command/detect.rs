//! Whether a silent command waits for input: known where the system shows it, guessed from the screen elsewhere.

use std::time::{Duration, Instant};

use super::prompts::{Shape, asks_for_secret, asks_for_text};
use crate::{
    platform::{Echo, Probe, Reading},
    shell::Question,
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
/// The silence before a guess: two looks, between which the processor must have been idle.
const GUESS_AFTER: Duration = Duration::from_millis(160);
/// `Read-Host` reports itself before it prints its prompt, which on a busy machine can take this long.
const PROMPTLESS_AFTER: Duration = Duration::from_millis(500);
/// Most pauses end before this, and a question that is missed costs the call's whole limit.
const DOUBTFUL_GUESS_AFTER: Duration = Duration::from_secs(5);
/// A tree that uses under this share of a core is idle.
const IDLE_CPU_SHARE: f64 = 0.1;
/// Processor time is counted in ticks of up to this length, so an idle tree may be charged one.
const CPU_TICK: Duration = Duration::from_millis(16);
/// A shorter sample of processor time shows nothing, and a longer one hides work that has just begun.
const CPU_SAMPLE: (Duration, Duration) = (Duration::from_millis(60), Duration::from_millis(1600));

/// One look at the process and the screen.
pub struct Observation {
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
    asking: Option<Question>,
    cpu: Option<(Instant, Duration)>,
    /// The row and text of the prompt that is showing, and of the last that was answered.
    prompt: Option<(u64, String)>,
    answered: Option<(u64, String)>,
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
            prompt: None,
            answered: None,
        }
    }

    pub fn note_activity(&mut self, now: Instant) {
        let answered = self.answered.take();
        *self = Self { epoch: self.epoch + 1, looking: self.looking, asking: self.asking, answered, ..Self::new(now) };
    }

    /// The `Read-Host` that waits, if one does.
    pub fn question(&self) -> Option<Question> {
        self.asking
    }

    /// A line was entered. `Read-Host` says so too, but may be slow to.
    pub fn note_answer(&mut self) {
        self.asking = None;
        self.answered = self.prompt.take().or(self.answered.take());
    }

    pub fn note_asking(&mut self, asking: Option<Question>, now: Instant) {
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

    /// Whether the look still holds: nothing has happened since it began.
    pub fn end_look(&mut self) -> bool {
        self.looking.take() == Some(self.epoch)
    }

    /// `expected`: the output has matched a call's pattern.
    pub fn judge(&mut self, Observation { probe, view }: Observation, expected: bool, now: Instant) {
        self.looked_at = Some(now);
        let idle = self.is_idle(probe.cpu, now);
        let silence = now - self.active_at;
        let shape = weighed_shape(&view, probe);
        let is_certain = matches!(probe.reading, Reading::Yes | Reading::No);
        let reading = match probe.reading {
            Reading::Yes => true,
            Reading::No => false,
            // The mark comes ahead of the prompt, if there is to be one.
            _ if self.asking.is_some() => {
                (idle && silence >= PROMPTLESS_AFTER) || self.seen_reading || !view.before_cursor.is_empty()
            }
            _ => probe.echo == Echo::Hidden && shape == Shape::Prompt && !view.before_cursor.is_empty(),
        };
        let asks_again =
            self.answered.as_ref().is_some_and(|(row, prompt)| *row != view.row && *prompt == view.before_cursor);
        let guess = match shape {
            Shape::Prompt => expected || asks_again || (idle && silence >= GUESS_AFTER),
            Shape::Doubtful => idle && (asks_again || silence >= DOUBTFUL_GUESS_AFTER),
            Shape::Output => false,
        };
        self.waiting = if reading && self.seen_reading {
            Waiting::Known
        } else if !is_certain && !reading && (guess || self.waiting == Waiting::Guessed) {
            // A guess stands until something happens, so that the state does not flicker.
            Waiting::Guessed
        } else {
            Waiting::No
        };
        self.seen_reading = reading;
        self.hidden = self.waiting != Waiting::No && hides_input(self.asking, probe.echo, &view);
        if self.waiting != Waiting::No && view.screen.is_none() && !view.before_cursor.is_empty() {
            self.prompt = Some((view.row, view.before_cursor));
        }
    }

    fn is_idle(&mut self, cpu: Option<Duration>, now: Instant) -> bool {
        let Some(cpu) = cpu else { return true };
        let (since, before) = *self.cpu.get_or_insert((now, cpu));
        let span = now - since;
        let idle = cpu.saturating_sub(before) <= span.mul_f64(IDLE_CPU_SHARE).max(CPU_TICK);
        if !idle || span > CPU_SAMPLE.1 {
            self.cpu = Some((now, cpu));
        }
        idle && span >= CPU_SAMPLE.0
    }
}

/// The screen's shape, made stronger or weaker by what the system hints at.
fn weighed_shape(view: &View, probe: Probe) -> Shape {
    match (probe.reading, Shape::of(view)) {
        (Reading::Unlikely, Shape::Prompt) => Shape::Doubtful,
        (Reading::Unlikely, shape) => shape,
        (Reading::Likely, _) => Shape::Prompt,
        _ if probe.echo == Echo::Hidden => Shape::Prompt,
        (_, shape) => shape,
    }
}

/// Whether what is typed now is a password.
pub fn hides_input(question: Option<Question>, echo: Echo, view: &View) -> bool {
    match (question, echo) {
        (Some(question), _) => question.hidden,
        (None, Echo::Hidden) => true,
        (None, Echo::On) => false,
        (None, Echo::Keys) => view.screen.is_none() && asks_for_text(&view.before_cursor),
        // Line editors and relays turn the echo off for all input, so only the words tell.
        (None, Echo::Raw | Echo::Unknown) => view.screen.is_none() && asks_for_secret(&view.before_cursor),
    }
}
