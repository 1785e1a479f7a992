//! Features of a line's words.

use super::{Features, mix};

enum Word {
    Error,
    Crash,
    Fail,
    Refusal,
    Problem,
    Comparison,
    Warning,
    Progress,
    Other,
}

fn classify(word: &[u8]) -> Word {
    let mut buffer = [0; 12];
    let Some(lower) = buffer.get_mut(..word.len()) else { return Word::Other };
    lower.iter_mut().zip(word).for_each(|(to, from)| *to = from.to_ascii_lowercase());
    match &*lower {
        b"error" | b"errors" | b"err" | b"fatal" | b"exception" | b"critical" | b"aborted" | b"aborting"
        | b"crashed" | b"uncaught" | b"unhandled" | b"throw" => Word::Error,
        b"fehler" | b"erreur" | b"errore" => Word::Error,
        b"panic" | b"panicked" | b"traceback" | b"segmentation" => Word::Crash,
        b"fail" | b"failed" | b"failure" | b"failures" | b"failing" | b"fails" => Word::Fail,
        b"cannot" | b"unable" | b"denied" | b"refused" | b"killed" => Word::Refusal,
        b"undefined" | b"missing" | b"invalid" | b"timeout" | b"unexpected" | b"not" | b"unknown" | b"unresolved"
        | b"violation" | b"exceeded" | b"couldn" | b"mismatch" => Word::Problem,
        b"expected" | b"expect" | b"actual" | b"got" | b"want" | b"received" | b"assert" | b"assertion"
        | b"asserting" | b"reason" => Word::Comparison,
        b"warning" | b"warnings" | b"warn" | b"deprecated" | b"deprecation" => Word::Warning,
        b"ok" | b"pass" | b"passed" | b"passing" | b"skip" | b"skipped" | b"compiling" | b"downloading"
        | b"downloaded" | b"installing" | b"installed" | b"building" | b"fetching" | b"checking" | b"running"
        | b"loading" | b"info" | b"debug" | b"success" | b"successfully" | b"done" => Word::Progress,
        _ => Word::Other,
    }
}

impl Features {
    pub(super) fn read_words(&mut self, text: &[u8]) {
        let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        let (mut at, mut count, mut wording_left) = (0, 0_usize, 0);
        while let Some(skipped) = text[at..].iter().position(in_word) {
            let (before, rest) = text.split_at(at + skipped);
            let (word, after) = rest.split_at(rest.iter().position(|byte| !in_word(byte)).unwrap_or(rest.len()));
            at = before.len() + word.len();
            if word.iter().any(u8::is_ascii_digit) {
                continue;
            }
            let quiet = !(self.error || self.mentions_failure);
            if !is_in_path(before, after) {
                self.read_word(before, word, after, count);
            }
            if quiet && (self.error || self.mentions_failure) {
                wording_left = 2;
            }
            if wording_left > 0 {
                self.wording = mix(self.wording, word);
                wording_left -= 1;
            }
            self.template = mix(self.template, word);
            count += 1;
        }
        self.wording = mix(self.wording, &count.to_le_bytes());
    }

    fn read_word(&mut self, before: &[u8], word: &[u8], after: &[u8], index: usize) {
        let capitals = || word.iter().all(u8::is_ascii_uppercase);
        match classify(word) {
            kind @ (Word::Error | Word::Crash | Word::Fail) => {
                match count_beside(before, after, capitals() || is_label(after)) {
                    Some(count) => {
                        (self.counts, self.mentions_failure) = (true, self.mentions_failure || count == Count::Some)
                    }
                    None => {
                        self.mentions_failure = true;
                        self.exception |= matches!(kind, Word::Crash);
                        self.test_failed |= matches!(kind, Word::Fail) && capitals();
                        self.error |= self.exception || capitals() || index == 0 || is_label(after);
                    }
                }
            }
            Word::Refusal => (self.mentions_failure, self.problem_word) = (true, true),
            Word::Problem => {
                self.problem_word = true;
                self.mentions_failure |= after.starts_with(b" found");
            }
            Word::Comparison => self.comparison = true,
            Word::Warning => self.warning = true,
            Word::Progress => {
                self.progress |= index < 2 || capitals() || after.is_empty();
                self.passed |= word == b"PASSED" || (word == b"ok" && before.ends_with(b".. "));
                self.passed |= index == 0 && matches!(word, b"ok" | b"PASS" | b"SKIP");
            }
            Word::Other if word.ends_with(b"Error") || word.ends_with(b"Exception") => {
                if matches!(after, [] | [b':', ..] | [b' ', b':' | b'[' | b'(', ..]) {
                    (self.error, self.exception) = (true, true);
                }
            }
            Word::Other => {
                self.warning |= word.ends_with(b"Warning");
                self.mentions_failure |= word == b"such" && (before.ends_with(b"No ") || before.ends_with(b"no "));
            }
        }
    }
}

/// Whether the word between these is part of a path, file name or option, as in `-Wno-error` and `error.c`.
fn is_in_path(before: &[u8], after: &[u8]) -> bool {
    matches!(before, [.., b'/' | b'\\' | b'-'])
        || matches!(after, [b'/' | b'\\', ..])
        || matches!(after, [b'.' | b'-', next, ..] if next.is_ascii_alphabetic())
}

#[derive(PartialEq)]
enum Count {
    Zero,
    Some,
}

/// The count in `no errors`, `3 failed` or `Failures: 0`. `10:42:07 ERROR` and `worker 0 failed:` have none.
fn count_beside(before: &[u8], after: &[u8], is_label: bool) -> Option<Count> {
    let previous = before.strip_suffix(b" ").and_then(|text| text.rsplit(|byte| b" \t([".contains(byte)).next());
    let next = match after {
        [b':' | b'=', rest @ ..] => rest.trim_ascii_start().split(|byte| b",;)".contains(byte)).next(),
        _ => None,
    };
    let count = |word: &[u8]| match word {
        [b'0'] | [b'0', b' ', ..] | b"no" | b"No" | b"without" => Some(Count::Zero),
        [_, ..] if word.iter().all(u8::is_ascii_digit) => Some(Count::Some),
        _ => None,
    };
    next.and_then(count).or_else(|| previous.filter(|_| !is_label).and_then(count))
}

/// Whether a word that this follows labels a message: `error:`, `[error]`, `error[E0308]`, `error CS0103:`.
fn is_label(after: &[u8]) -> bool {
    let [b' ', rest @ ..] = after else { return matches!(after, [b':' | b'[' | b']' | b'!', ..]) };
    let code = rest.iter().take_while(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()).count();
    code > 3 && rest[0].is_ascii_uppercase() && rest.get(code) == Some(&b':')
}
