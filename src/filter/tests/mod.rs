//! Tests of the filter. Output takes the real way in, through the framer and the transcript.

mod errors;
mod limits;
mod paging;
mod runners;

use std::path::Path;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;

use super::properties::{Call, output, the_answer_is_bounded_and_true};
use super::{Reduced, Reducer, Rules, Settings};
use crate::terminal::Size;
use crate::terminal::{properties::texts, tests::seeded};
use crate::transcript::Transcript;

/// What a real tool printed; see record.py beside it.
fn fixture(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/filter");
    std::fs::read_to_string(folder.join(name).with_extension("bin")).unwrap()
}

/// A copy of `pattern` for each number, which `§` stands for.
fn numbered(numbers: std::ops::Range<usize>, pattern: &str) -> String {
    numbers.map(|n| pattern.replace('§', &n.to_string()) + "\n").collect()
}

struct Command {
    text: &'static str,
    settings: Settings,
    explicit_bytes: Option<usize>,
    failed: bool,
}

fn failing(text: &'static str) -> Command {
    Command { text, settings: Settings::default(), explicit_bytes: None, failed: true }
}

fn succeeding(text: &'static str) -> Command {
    Command { failed: false, ..failing(text) }
}

impl Command {
    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    fn within(self, bytes: usize) -> Self {
        Self { explicit_bytes: Some(bytes), ..self }
    }

    fn prints(&self, printed: &str) -> Reduced {
        let mut reducer = Reducer::new(Arc::new(Rules::new(self.settings.clone())), self.text, self.explicit_bytes, 0);
        let mut transcript = Transcript::new(Size { cols: 160, rows: 48 }, 0);
        for text in texts(printed.replace('\n', "\r\n").as_bytes(), 1 << 16) {
            reducer.push(&transcript.feed(&text));
        }
        reducer.push(&transcript.finish(false));
        reducer.finish(Some(self.failed.into()))
    }
}

impl Reduced {
    #[track_caller]
    fn has(&self, wanted: &[&str]) -> &Self {
        wanted.iter().for_each(|text| assert!(self.text.contains(text), "no {text:?} in:\n{}", self.text));
        self
    }

    #[track_caller]
    fn lacks(&self, unwanted: &str) -> &Self {
        assert!(!self.text.contains(unwanted), "{unwanted:?} in:\n{}", self.text);
        self
    }

    #[track_caller]
    fn fits(&self, bytes: usize) -> &Self {
        assert!(self.text.len() <= bytes, "{} bytes:\n{}", self.text.len(), self.text);
        self
    }
}

fn calls() -> impl Strategy<Value = Call> {
    let budgets = prop_oneof![0..400usize, 400..2000usize, 400..9000usize];
    (budgets, any::<[bool; 2]>()).prop_map(|(budget, [explicit, failed])| Call { budget, explicit, failed })
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn any_answer_is_bounded_and_true(choices in vec(any::<u8>(), 0..200), call in calls(), step in 1..300usize) {
        the_answer_is_bounded_and_true(&output(&choices, 8000), call, step);
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn any_answer_to_a_flood_is_bounded_and_true(
        choices in vec(prop_oneof![0..24u8, any::<u8>(), 253..=255u8], 15..30),
        call in calls(),
        step in 500..90_000usize,
    ) {
        the_answer_is_bounded_and_true(&output(&choices, 300_000), call, step);
    }
}
