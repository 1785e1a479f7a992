//! Features of a line's layout, which hold in any language.

use super::Features;
use crate::filter::line::Line;

/// Near the end of every error record of Windows PowerShell.
const CATEGORY: &str = "+ CategoryInfo ";
/// A wrapped message, its location and its source take fewer lines.
const MAX_RECORD_LINES: usize = 12;

impl Features {
    pub(super) fn read_layout(&mut self, text: &str) {
        let starts = |text: &str, prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
        let past_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let numbered = past_number.len() < text.len() && (past_number == ")" || past_number.starts_with(") "));
        let titled = text.starts_with("__") && text.ends_with("__") && text.contains(char::is_alphabetic);
        self.test_failed |= numbered || (titled && text.contains("_ ")) || starts(text, &["not ok", "●", "[-] "]);
        self.passed |= text.starts_with("[+] ") && !self.error;
        if !text.is_ascii() {
            self.test_failed |= text.contains(['✖', '✕', '✗', '✘', '❌', '⨯']) || text.starts_with('×');
            self.passed |= text.starts_with(['✓', '✔', '√']);
            self.error |= ["шибка:", "エラー:", "错误：", "错误:"].iter().any(|label| text.contains(label));
        }
        self.error |= is_error_record(text);
        self.location = has_location(text.as_bytes());
        self.stack_frame = starts(text, &["at ", "File \"", "from "]);
        self.snippet = past_number.trim_ascii_start().starts_with('|') || starts(text, &["+ ", "^", "~", "--> "]);
    }
}

/// The line past what a logger puts before each: `[12:00:01] [info] `. Pester's `[-] ` stays.
pub fn without_tags(mut line: &str) -> &str {
    while let Some((tag, rest)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']'))
        && let Some(rest) = rest.strip_prefix(' ').filter(|_| tag.len() > 1)
    {
        line = rest;
    }
    line
}

/// Windows PowerShell's record starts with `name : message`, which is known for an error only by what follows.
pub fn mark_error_records(lines: &[Line], features: &mut [Features]) {
    for end in 0..lines.len() {
        let is_start = |&index: &usize| features[index].indent == 0 && lines[index].text.contains(" : ");
        if features[end].error
            && lines[end].text.trim_ascii_start().starts_with(CATEGORY)
            && let Some(start) = (end.saturating_sub(MAX_RECORD_LINES)..end).rfind(is_start)
        {
            features[start].error = true;
            features[start + 1..end].iter_mut().for_each(|features| features.snippet = true);
        }
    }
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
        || text.starts_with(CATEGORY)
}

/// `main.c:12`, `Program.cs(12,5)`, `"job.py", line 12` or `Cart.cs:line 12`.
fn has_location(text: &[u8]) -> bool {
    memchr::memchr_iter(b'.', text).any(|dot| {
        let extension = text[dot + 1..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let rest = &text[dot + 1 + extension..];
        let numbered = |link: &&str| matches!(rest.strip_prefix(link.as_bytes()), Some([b'0'..=b'9', ..]));
        extension > 0
            && text[dot + 1].is_ascii_alphabetic()
            && [":", "(", " (", "\", line ", ", line ", " line ", ":line "].iter().any(numbered)
    })
}

/// Whether this is the row of dashes under a table's column names.
pub fn underlines_columns(line: &str) -> bool {
    line.bytes().all(|byte| b"-+|: ".contains(&byte))
        && line.split([' ', '+', '|']).filter(|dashes| dashes.contains("--")).nth(1).is_some()
}
