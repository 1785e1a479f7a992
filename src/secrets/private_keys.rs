//! Finds the base64 of private keys in PEM and PuTTY files. Their header lines stay, so a reader knows what is there.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::detector::Span;

/// Only the last line of a key is shorter.
const MIN_LINE_BYTES: usize = 20;
/// Between a header and the base64 there may be a few fields and a blank line.
const MAX_FIELD_LINES: usize = 4;

static MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"PRIVATE KEY(?: BLOCK)? ?----|Private-Lines: [0-9]+").expect("the pattern is valid"));

pub fn find(text: &str, spans: &mut Vec<Span>) {
    let markers: Vec<Range<usize>> = MARKER.find_iter(text).map(|found| found.range()).collect();
    for (index, marker) in markers.iter().enumerate() {
        let previous = index.checked_sub(1).map_or(0, |index| markers[index].end);
        let next = markers.get(index + 1).map_or(text.len(), |next| next.start);
        let lead = text[previous..marker.start].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == ' ');
        let runs = if text[previous + lead.len()..marker.start].trim_start().starts_with("END") {
            // The header may have scrolled off, or been left out by `tail`.
            body(text, lines(text, previous..previous + lead.len()).into_iter().rev(), true)
        } else {
            body(text, lines(text, marker.end..next).into_iter(), false)
        };
        spans.extend(runs.into_iter().map(|run| Span::new(run, "private_key")));
    }
}

/// The lines of `part`. In JSON and in `.env` files they end with a spelled-out `\n`.
fn lines(text: &str, part: Range<usize>) -> Vec<Range<usize>> {
    let mut start = part.start;
    let lines = text[part].split_inclusive('\n').flat_map(|line| line.split_inclusive("\\n"));
    lines
        .map(|line| {
            let content = line.strip_suffix("\\n").map_or(line, |line| line.strip_suffix("\\r").unwrap_or(line));
            start += line.len();
            start - line.len()..start - line.len() + content.len()
        })
        .collect()
}

/// The base64 in `lines`, which lead away from a marker and start with the rest of its own line. A line may also have
/// a prefix, as in a diff or in grep's output, or quotes, as in source code.
fn body(text: &str, lines: impl Iterator<Item = Range<usize>>, backwards: bool) -> Vec<Range<usize>> {
    let (mut runs, mut has_full_line) = (Vec::new(), false);
    for (index, line) in lines.enumerate() {
        let found = base64_runs(text, line.clone());
        let is_short_line = |run: &Range<usize>| {
            let rest = &text[run.end..line.end];
            text[run.clone()].ends_with('=') || (run.len().is_multiple_of(4) && !rest.contains(char::is_alphanumeric))
        };
        let count = runs.len();
        runs.extend(found.iter().filter(|run| run.len() >= MIN_LINE_BYTES).cloned());
        if runs.len() > count {
            has_full_line = true;
            continue;
        }
        let may_be_last_line = if backwards { !has_full_line } else { has_full_line };
        let is_alone = found.len() == 1 || found.last().is_some_and(|run| text[run.clone()].ends_with('='));
        runs.extend(found.last().filter(|run| may_be_last_line && is_alone && is_short_line(run)).cloned());
        if has_full_line || index > MAX_FIELD_LINES {
            break;
        }
    }
    if has_full_line { runs } else { Vec::new() }
}

fn base64_runs(text: &str, line: Range<usize>) -> Vec<Range<usize>> {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let mut start = line.start;
    let runs = text.as_bytes()[line].chunk_by(|a, b| is_base64(a) == is_base64(b)).map(|run| {
        start += run.len();
        (is_base64(&run[0]), start - run.len()..start)
    });
    runs.filter(|(is_base64, _)| *is_base64).map(|(_, run)| run).collect()
}
