//! What one line says about failure, by its words, colour and shape.

/// A line says what it is near its start; this bounds the cost of a long one.
const MAX_READ_BYTES: usize = 1000;

/// One of these is in every line worth saving from the middle of a flood, unless that line is red or the owner's.
#[rustfmt::skip]
pub const ALARM_LITERALS: &[&str] = &[
    "rror", "ERR", "fail", "Fail", "FAIL", "xcept", "XCEPT", "atal", "FATAL", "anic", "PANIC", "CRITI", "raceback",
    "egmenta", "bort", "not ok", "denied", "refused", "annot ", "nable to", "ot found", "o such", "Line |", "+ Categ",
    "✖", "✕", "✗", "✘", "❌", "●",
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Signs {
    /// Announces an error: `error: …`, `FATAL`, `KeyError`, a PowerShell error record.
    pub alarm: bool,
    /// Marks a test or step as failed: `FAIL`, `✖`, `not ok`, `1) name`.
    pub verdict: bool,
    /// Speaks of a failure in passing: `could not open: permission denied`, `3 errors`.
    pub complaint: bool,
    /// Has a word that explanations use: `undefined`, `missing`, `not`.
    pub trouble: bool,
    /// Compares: `expected`, `actual`, `assert`.
    pub comparison: bool,
    pub exception: bool,
    pub warning: bool,
    /// Reports progress: `Compiling`, `[info]`.
    pub routine: bool,
    /// A test that passed, whatever its name says.
    pub passed: bool,
    /// Names a file and line.
    pub place: bool,
    pub frame: bool,
    /// Quotes or underlines source.
    pub snippet: bool,
    pub red: bool,
    /// Matches one of the owner's `error_patterns`.
    pub owners: bool,
    pub blank: bool,
    pub indent: usize,
    /// Equal for lines that differ only in numbers.
    pub shape: u64,
    /// Equal for errors of one wording, though the names in them differ.
    pub family: u64,
}

enum Word {
    Error,
    Crash,
    Fail,
    Refusal,
    Trouble,
    Comparison,
    Warning,
    Routine,
    Other,
}

fn classify(word: &[u8]) -> Word {
    let mut buffer = [0; 12];
    let Some(lower) = buffer.get_mut(..word.len()) else { return Word::Other };
    lower.iter_mut().zip(word).for_each(|(to, from)| *to = from.to_ascii_lowercase());
    match &*lower {
        b"error" | b"errors" | b"err" | b"fatal" | b"exception" | b"critical" | b"aborted" | b"aborting"
        | b"crashed" | b"uncaught" | b"unhandled" | b"throw" => Word::Error,
        b"panic" | b"panicked" | b"traceback" | b"segmentation" => Word::Crash,
        b"fail" | b"failed" | b"failure" | b"failures" | b"failing" | b"fails" => Word::Fail,
        b"cannot" | b"unable" | b"denied" | b"refused" | b"killed" => Word::Refusal,
        b"undefined" | b"missing" | b"invalid" | b"timeout" | b"unexpected" | b"not" | b"unknown" | b"unresolved"
        | b"violation" | b"exceeded" | b"couldn" | b"mismatch" => Word::Trouble,
        b"expected" | b"expect" | b"actual" | b"got" | b"want" | b"received" | b"assert" | b"assertion"
        | b"asserting" | b"reason" => Word::Comparison,
        b"warning" | b"warnings" | b"warn" | b"deprecated" | b"deprecation" => Word::Warning,
        b"ok" | b"pass" | b"passed" | b"passing" | b"skip" | b"skipped" | b"compiling" | b"downloading"
        | b"downloaded" | b"installing" | b"installed" | b"building" | b"fetching" | b"checking" | b"running"
        | b"loading" | b"info" | b"debug" | b"success" | b"successfully" | b"done" => Word::Routine,
        _ => Word::Other,
    }
}

impl Signs {
    pub fn read(line: &str, red: bool) -> Signs {
        let line = &line[..line.floor_char_boundary(MAX_READ_BYTES)];
        let text = line.trim_ascii();
        let indent = line.len() - line.trim_ascii_start().len();
        let mut signs = Signs { blank: text.is_empty(), indent, ..Signs::default() };
        signs.read_words(text.as_bytes());
        signs.read_layout(text);
        // A diff's removed lines are red too.
        signs.red = red && !text.starts_with('-');
        if signs.passed {
            return Signs { passed: true, routine: true, indent, shape: signs.shape, ..Signs::default() };
        }
        signs.alarm |= signs.verdict;
        signs.shape = mix(signs.shape, &[signs.alarm.into(), signs.complaint.into(), signs.red.into()]);
        signs
    }

    fn read_words(&mut self, text: &[u8]) {
        let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        let (mut at, mut count, mut wording_left) = (0, 0_usize, 0);
        while let Some(skipped) = text[at..].iter().position(in_word) {
            let (before, rest) = text.split_at(at + skipped);
            let (word, after) = rest.split_at(rest.iter().position(|byte| !in_word(byte)).unwrap_or(rest.len()));
            at = before.len() + word.len();
            if word.iter().any(u8::is_ascii_digit) {
                continue;
            }
            let quiet = !(self.alarm || self.complaint);
            if !is_in_path(before, after) {
                self.read_word(before, word, after, count);
            }
            if quiet && (self.alarm || self.complaint) {
                wording_left = 2;
            }
            if wording_left > 0 {
                self.family = mix(self.family, word);
                wording_left -= 1;
            }
            self.shape = mix(self.shape, word);
            count += 1;
        }
        self.family = mix(self.family, &count.to_le_bytes());
    }

    fn read_word(&mut self, before: &[u8], word: &[u8], after: &[u8], index: usize) {
        let capitals = || word.iter().all(u8::is_ascii_uppercase);
        match classify(word) {
            kind @ (Word::Error | Word::Crash | Word::Fail) => {
                match count_beside(before, after, capitals() || is_label(after)) {
                    Some(Count::Zero) => {}
                    Some(Count::Some) => self.complaint = true,
                    None => {
                        self.complaint = true;
                        self.exception |= matches!(kind, Word::Crash);
                        self.verdict |= matches!(kind, Word::Fail) && capitals();
                        self.alarm |= self.exception || capitals() || index == 0 || is_label(after);
                    }
                }
            }
            Word::Refusal => (self.complaint, self.trouble) = (true, true),
            Word::Trouble => {
                self.trouble = true;
                self.complaint |= after.starts_with(b" found");
            }
            Word::Comparison => self.comparison = true,
            Word::Warning => self.warning = true,
            Word::Routine => {
                self.routine |= index < 2 || capitals() || after.is_empty();
                self.passed |= word == b"PASSED" || (word == b"ok" && before.ends_with(b".. "));
                self.passed |= index == 0 && matches!(word, b"ok" | b"PASS" | b"SKIP");
            }
            Word::Other if word.ends_with(b"Error") || word.ends_with(b"Exception") => {
                if matches!(after, [] | [b':', ..] | [b' ', b':' | b'[' | b'(', ..]) {
                    (self.alarm, self.exception) = (true, true);
                }
            }
            Word::Other => {
                self.warning |= word.ends_with(b"Warning");
                self.complaint |= word == b"such" && (before.ends_with(b"No ") || before.ends_with(b"no "));
            }
        }
    }

    fn read_layout(&mut self, text: &str) {
        let starts = |text: &str, prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
        let past_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let numbered = past_number.len() < text.len() && (past_number == ")" || past_number.starts_with(") "));
        let titled = text.starts_with("__") && text.ends_with("__") && text.contains(char::is_alphabetic);
        self.verdict |= numbered || (titled && text.contains("_ ")) || starts(text, &["not ok", "●", "[-] "]);
        self.passed |= text.starts_with("[+] ") && !self.alarm;
        if !text.is_ascii() {
            self.verdict |= text.contains(['✖', '✕', '✗', '✘', '❌', '⨯']) || text.starts_with('×');
            self.passed |= text.starts_with(['✓', '✔', '√']);
        }
        self.alarm |= is_error_record(text);
        self.place = has_place(text.as_bytes());
        let untagged = text.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(text, |(_, rest)| rest);
        self.frame = starts(untagged.trim_ascii_start(), &["at ", "File \"", "from "]);
        self.snippet = past_number.trim_ascii_start().starts_with('|') || starts(text, &["+ ", "^", "~", "--> "]);
    }
}

/// Whether the word between these is part of a path, file name or option, as in `-Wno-error` and `error.c`.
fn is_in_path(before: &[u8], after: &[u8]) -> bool {
    matches!(before, [.., b'/' | b'\\' | b'-'])
        || matches!(after, [b'/' | b'\\', ..])
        || matches!(after, [b'.' | b'-', next, ..] if next.is_ascii_alphabetic())
}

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

/// PowerShell leaves these parts of an error record untranslated: `Get-Item: …`, `Line |`, `+ CategoryInfo`.
fn is_error_record(text: &str) -> bool {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphabetic() && c != '-').unwrap_or(text.len()));
    let verb = name.split_once('-').filter(|(_, noun)| noun.starts_with(char::is_uppercase)).map(|(verb, _)| verb);
    let common = |verb| {
        ["Get", "New", "Remove", "Copy", "Move", "Invoke", "Import", "Start", "Stop", "Write"].contains(&verb)
            || ["Set-Content", "Set-Location"].contains(&name)
    };
    (verb.is_some_and(common) && (rest.starts_with(": ") || rest.starts_with(" : ")))
        || text == "Line |"
        || text.starts_with("+ CategoryInfo ")
}

/// `main.c:12`, `Program.cs(12,5)`, `"job.py", line 12` or `Cart.cs:line 12`.
fn has_place(text: &[u8]) -> bool {
    memchr::memchr_iter(b'.', text).any(|dot| {
        let extension = text[dot + 1..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let rest = &text[dot + 1 + extension..];
        let numbered = |link: &&str| matches!(rest.strip_prefix(link.as_bytes()), Some([b'0'..=b'9', ..]));
        extension > 0
            && text[dot + 1].is_ascii_alphabetic()
            && [":", "(", " (", "\", line ", ", line ", " line ", ":line "].iter().any(numbered)
    })
}

/// FNV-1a. A collision only makes a line look less new.
fn mix(hash: u64, bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(hash ^ 0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Whether this is the row of dashes under a table's column names.
pub fn underlines_columns(line: &str) -> bool {
    line.bytes().all(|byte| b"-+|: ".contains(&byte))
        && line.split([' ', '+', '|']).filter(|dashes| dashes.contains("--")).nth(1).is_some()
}
