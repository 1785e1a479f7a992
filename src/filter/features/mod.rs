//! What one line says about failure, by its words, colour and layout.

mod layout;
mod words;

use layout::without_tags;
pub use layout::{mark_error_records, underlines_columns};

/// A line says what it is near its start; this bounds the cost of a long one.
const MAX_READ_BYTES: usize = 1000;

/// One of these is in every line worth saving from the middle of a flood, unless that line is red or matches `error_patterns`.
#[rustfmt::skip]
pub const ERROR_LITERALS: &[&str] = &[
    "rror", "ERR", "fail", "Fail", "FAIL", "xcept", "XCEPT", "atal", "FATAL", "anic", "PANIC", "CRITI", "raceback",
    "egmenta", "bort", "not ok", "denied", "refused", "annot ", "nable to", "ot found", "o such", "Line |", "+ Categ",
    "___ ", "[-] ", "Fehler", "rreur", "шибка", "エラー", "错误", "✖", "✕", "✗", "✘", "❌", "●",
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// Announces an error: `error: …`, `FATAL`, `KeyError`, a PowerShell error record.
    pub error: bool,
    /// Marks a test or step as failed: `FAIL`, `✖`, `not ok`, `1) name`.
    pub test_failed: bool,
    /// Speaks of a failure in passing: `could not open: permission denied`, `3 errors`.
    pub mentions_failure: bool,
    /// Has a word that explanations use: `undefined`, `missing`, `not`.
    pub problem_word: bool,
    /// Compares: `expected`, `actual`, `assert`.
    pub comparison: bool,
    pub exception: bool,
    pub warning: bool,
    /// Reports progress: `Compiling`, `[info]`.
    pub progress: bool,
    /// A test that passed, whatever its name says.
    pub passed: bool,
    /// Names a file and line.
    pub location: bool,
    pub stack_frame: bool,
    /// Quotes or underlines source.
    pub snippet: bool,
    /// Counts errors, so that a digit decides what it says: `0 failed`.
    pub counts: bool,
    pub red: bool,
    /// Matches one of the configured `error_patterns`.
    pub matches_pattern: bool,
    pub blank: bool,
    pub indent: usize,
    /// A hash that is equal for lines that differ only in numbers.
    pub template: u64,
    /// A hash that is equal for errors of one wording, though the names in them differ.
    pub wording: u64,
}

impl Features {
    pub fn read(line: &str, red: bool) -> Features {
        let line = &line[..line.floor_char_boundary(MAX_READ_BYTES)];
        let text = line.trim_ascii();
        let untagged = without_tags(line);
        let indent = untagged.len() - untagged.trim_ascii_start().len();
        let mut features = Features { blank: text.is_empty(), indent, ..Features::default() };
        features.read_words(text.as_bytes());
        features.read_layout(untagged.trim_ascii());
        // A diff's removed lines are red too.
        features.red = red && !text.starts_with('-');
        if features.passed {
            return Features {
                passed: true,
                progress: true,
                indent,
                template: features.template,
                ..Features::default()
            };
        }
        features.error |= features.test_failed;
        features.template =
            mix(features.template, &[features.error.into(), features.mentions_failure.into(), features.red.into()]);
        features
    }
}

/// FNV-1a. A collision only makes a line look less new.
fn mix(hash: u64, bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(hash ^ 0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
