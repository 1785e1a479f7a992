//! What must hold for any output. The tests and the fuzz targets both check it.

use std::sync::Arc;

use crate::filter::{Reduced, Reducer, Rules, Settings};
use crate::transcript::Lines;

const FIRST_LINE: u64 = 7;
/// A smaller answer may end inside a marker.
const MIN_WHOLE_BYTES: usize = 400;

/// Parted by `¦`. `§` stands for a number that keeps changing, and `!` starts a red line.
const PIECES: &str = "\n¦\n¦word ¦§¦é¦日本語¦🎉¦  ¦\t¦same\n¦item §\n¦Compiling part§\n¦error: no §\n¦!broken §\n¦\
    a.c:§:1: warning: unused\n¦    at run (a.js:§:2)\n¦Traceback (most recent call last):\n¦KeyError: 'id'\n¦\
    § failed\n¦Name  Size\n----  ----\n¦[info] ¦1) adds up\n¦OWNER\n¦\
    === test session starts ===\n¦=== FAILURES ===\n¦___ test_§ ___\n¦E   assert 7 == 8\n¦1 failed, 2 passed in 0.1s\n¦\
    running 1 test\n¦failures:\n---- adds stdout ----\n¦test result: FAILED. 0 passed; 1 failed; finished in 0.1s\n¦\
    [-] adds 5ms\n¦Tests completed in 1s\nTests Passed: 2, Failed: 1\n¦  Failed Adds [3 ms]\n¦a.cs(1): error TESTERROR:\n¦\
    Failed!  - Failed: 1, Passed: 2, Skipped: 0, Total: 3\n¦FAIL a.js\n  ● adds\n¦Tests: 1 failed, 1 total\nTime: 1 s\n¦\
    RUN  v3\n⎯ Failed Tests\nFAIL  adds\n¦Tests  1 failed (1)\nDuration  1s\n¦TAP version 13\nnot ok 1 - adds\n¦\
    ℹ tests 1\nℹ fail 1\nℹ duration_ms 5\n¦✖ failing tests:\ntest at a.js:1\n✖ adds (1ms)\n¦=== RUN   TestA\n¦\
    --- FAIL: TestA (0.1s)\n¦    --- FAIL: TestA/b (0.1s)\n¦FAIL\tshop\t0.1s\n";

/// Output spelled by `choices`, one piece for each. The highest choices repeat the piece before, for up to `max_bytes`.
pub fn output(choices: &[u8], max_bytes: usize) -> String {
    let pieces: Vec<&str> = PIECES.split('¦').collect();
    let (mut text, mut piece) = (String::new(), "");
    for &choice in choices {
        let copies = if choice >= 240 { (max_bytes >> (255 - choice)) / piece.len().max(1) } else { 1 };
        if choice < 240 {
            piece = pieces[usize::from(choice) % pieces.len()];
        }
        for _ in 0..copies {
            text += &piece.replace('§', &(text.len() % 997).to_string());
        }
    }
    text
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub budget: usize,
    pub explicit: bool,
    pub failed: bool,
}

/// Pushes `text` in batches of about `step` bytes.
fn reduce(rules: &Arc<Rules>, text: &str, call: Call, step: usize) -> Reduced {
    let mut reducer = Reducer::new(rules.clone(), "./step", call.explicit.then_some(call.budget), FIRST_LINE);
    let mut from = 0;
    while from < text.len() {
        let to = text.ceil_char_boundary(from.saturating_add(step));
        let starts_line = |&at: &usize| from + at == 0 || text.as_bytes()[from + at - 1] == b'\n';
        let red = memchr::memchr_iter(b'!', &text.as_bytes()[from..to]).filter(starts_line).collect();
        reducer.push(&Lines { text: text[from..to].into(), red });
        from = to;
    }
    reducer.finish(Some(call.failed.into()))
}

pub fn the_answer_is_bounded_and_true(text: &str, call: Call, step: usize) {
    // The transcript gives no blank line at either end.
    let whole = text.trim_matches('\n');
    let settings =
        Settings { max_output_bytes: call.budget, error_patterns: vec!["owner".into()], ..Settings::default() };
    let (rules, printed) = (Arc::new(Rules::new(settings)), format!("{whole}\n"));
    let answer = reduce(&rules, &printed, call, usize::MAX);
    assert_eq!(reduce(&rules, &printed, call, step), answer, "batching changes nothing");
    assert!(answer.text.len() <= call.budget.min(whole.len()));
    assert_eq!(answer.text, answer.text.trim_matches('\n'));

    let lines: Vec<&str> = whole.split('\n').collect();
    if whole.len() <= call.budget && (call.explicit || lines.len() <= Settings::default().thresholds.test) {
        assert_eq!((answer.text.as_str(), answer.omitted_lines), (whole, 0), "what fits comes back whole");
    }
    let mimics_markers =
        ["[offset", "[repeated", " like this", " more failed", "[as above"].iter().any(|m| whole.contains(m));
    if answer.text == whole || answer.next_offset.is_some() || call.budget < MIN_WHOLE_BYTES || mimics_markers {
        return;
    }
    let is_headline = |line: &&str| line.ends_with("s)") && line.contains(": ") && !lines.contains(line);
    match answer.text.split('\n').next() {
        Some(first) if is_headline(&first) => {
            let own = |line: &&str| is_headline(line) || line.starts_with("FAILED ") || line.starts_with('[');
            for shown in answer.text.split('\n').filter(|line| !own(line)) {
                assert!(
                    lines.iter().any(|line| shows(shown, line) || shows(shown, line.trim_ascii_end())),
                    "{shown:?}"
                );
            }
        }
        _ => every_line_is_shown_in_order_or_named(&answer, &lines),
    }
}

fn every_line_is_shown_in_order_or_named(answer: &Reduced, lines: &[&str]) {
    let (mut next, mut omitted) = (0, 0);
    for shown in answer.text.split('\n') {
        let between = |start, end| shown.strip_prefix(start).and_then(|rest: &str| rest.strip_suffix(end));
        if let Some(range) = between("[offset ", " hidden]") {
            let index = |number: &str| (number.parse::<u64>().unwrap() - FIRST_LINE) as usize;
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            assert!(index(first) == next && index(last) >= next, "{shown} at line {next}");
            (next, omitted) = (index(last) + 1, omitted + index(last) + 1 - next);
        } else if let Some(count) = between("[repeated ", " more times]") {
            let count: usize = count.parse().unwrap();
            assert!(lines[next..next + count].iter().all(|line| *line == lines[next - 1]), "{shown} at line {next}");
            (next, omitted) = (next + count, omitted + count);
        } else if between("[", " lines like this in all]").is_none() {
            assert!(shows(shown, lines[next]), "{shown:?} at line {next}");
            next += 1;
        }
    }
    assert_eq!((next, answer.omitted_lines), (lines.len(), omitted as u64));
}

/// Whether `shown` is the line, or its two ends around a marker.
fn shows(shown: &str, line: &str) -> bool {
    match shown.split_once(" [offset ").zip(shown.rsplit_once(" cut] ")) {
        Some(((start, _), (_, end))) => line.starts_with(start) && line.ends_with(end),
        None => shown == line,
    }
}
