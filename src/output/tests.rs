//! Kept output against real files.

use std::fs::{self, File};
use std::time::{Duration, Instant, SystemTime};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::{Regex, RegexBuilder};
use tempfile::TempDir;

use super::page::PAGE_BYTES;
use super::stored_output::BLOCK_BYTES;
use super::*;

fn outputs() -> (TempDir, OutputStore) {
    let folder = tempfile::tempdir().unwrap();
    let outputs = OutputStore::new(folder.path().join("temporary"), folder.path().join("permanent"));
    (folder, outputs)
}

/// Writes in pieces of `piece` bytes, with limits small enough for a test to reach.
fn keep(
    outputs: &OutputStore,
    text: &str,
    piece: usize,
    segment_bytes: u64,
    end_bytes: u64,
) -> (StoredOutput, Written) {
    let mut writer = outputs.writer("a1");
    (writer.segment_bytes, writer.end_bytes) = (segment_bytes, end_bytes);
    let mut rest = text;
    while !rest.is_empty() {
        let (now, later) = rest.split_at(rest.ceil_char_boundary(piece));
        writer.push(now);
        rest = later;
    }
    let written = writer.finish(true);
    (outputs.open("a1").unwrap(), written)
}

fn pattern(text: &str) -> Regex {
    RegexBuilder::new(text).multi_line(true).build().unwrap()
}

fn rows(count: usize) -> String {
    (0..count).map(|number| format!("row {number}\n")).collect()
}

fn text(text: &str) -> StoredOutput {
    StoredOutput::from_text(text.into())
}

#[test]
fn a_file_that_was_opened_ahead_stays_only_with_output() {
    for output in ["", "text\n"] {
        let (_folder, outputs) = outputs();
        let mut writer = outputs.writer("a1");
        writer.open_ahead();
        writer.push(output);
        assert_eq!(writer.finish(false).fault, None);
        assert_eq!(outputs.open("a1").map(|kept| whole(&kept)), (!output.is_empty()).then(|| output.to_owned()));
    }
}

#[test]
#[cfg(unix)]
fn a_file_that_is_deleted_before_any_output_is_made_again() {
    let (_folder, outputs) = outputs();
    let mut writer = outputs.writer("a1");
    writer.open_ahead();
    fs::remove_dir_all(outputs.folders()[0]).unwrap();
    writer.push("text\n");
    writer.finish(true);
    assert_eq!(whole(&outputs.open("a1").unwrap()), "text\n");
}

fn every_page(read: impl Fn(u64) -> anyhow::Result<Page>) -> String {
    let (mut pages, mut next) = (Vec::new(), Some(0));
    while let Some(offset) = next {
        let page = read(offset).unwrap();
        assert!(page.output.len() <= PAGE_BYTES && page.next_offset.is_none_or(|next| next > offset));
        next = page.next_offset;
        pages.push(page.output);
    }
    pages.join("\n")
}

/// Pauses after every block.
fn find(output: &StoredOutput, pattern: &Regex, from: Position, context: usize) -> Result<Found, Position> {
    match output.find(pattern, from, context, Instant::now()).unwrap() {
        Progress::Found(found) => Ok(found),
        Progress::AtEnd(next) => Err(next),
        Progress::Paused(next) => find(output, pattern, next, context),
    }
}

fn whole(kept: &StoredOutput) -> String {
    let mut all = String::new();
    kept.each_batch(|batch| all.push_str(batch)).unwrap();
    all
}

/// Applies a unified diff as `patch` would.
fn patched(old: &[String], diff: &str) -> Vec<String> {
    let (mut new, mut used) = (Vec::new(), 0);
    for row in diff.split('\n').filter(|row| *row != "[no difference]") {
        let (sign, line) = row.split_at(1);
        if sign == "@" {
            let numbers: Vec<usize> = line.split(['-', ',', ' ']).filter_map(|word| word.parse().ok()).collect();
            let start = numbers[0] - usize::from(numbers[1] > 0);
            new.extend_from_slice(&old[used..start]);
            used = start;
        }
        if sign == "-" || sign == " " {
            assert_eq!(old[used], line);
            used += 1;
        }
        if sign == "+" || sign == " " {
            new.push(line.to_owned());
        }
    }
    [&new, &old[used..]].concat()
}

fn lines() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec("[abé界 ]{0,5}", 1..40)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn however_it_is_written_pages_give_it_back(lines in lines(), piece in 1..40usize, segment in 4..60u64, limit in 1..9u64) {
        let (_folder, outputs) = outputs();
        let all = lines.join("\n") + "\n";
        let (kept, written) = keep(&outputs, &all, piece, segment, u64::MAX);
        prop_assert_eq!(written, Written { lines: lines.len() as u64, bytes: all.len() as u64, fault: None });
        prop_assert_eq!(every_page(|offset| kept.page(offset, Some(limit))), lines.join("\n"));
        prop_assert_eq!(whole(&kept), all);
    }

    #[test]
    fn grep_agrees_with_matching_line_by_line(
        lines in lines(),
        wanted in prop::sample::select(&["a", "^b", "é$", "^$", "", r"a\s+b", "[^a]*界", r"\bb\b"][..]),
        limit in 1..9u64,
    ) {
        let (kept, wanted) = (text(&(lines.join("\n") + "\n")), pattern(wanted));
        let hits = lines.iter().enumerate().filter(|(_, line)| wanted.is_match(line));
        let expected: Vec<_> = hits.map(|(number, line)| format!("{number}:{line}")).collect();
        prop_assert_eq!(every_page(|offset| kept.grep(&wanted, 0, offset, Some(limit))), expected.join("\n"));
    }

    #[test]
    fn numbers_stay_true_across_a_dropped_middle(count in 60..200usize, piece in 1..40usize, segment in 4..30u64) {
        let (_folder, outputs) = outputs();
        let (kept, written) = keep(&outputs, &rows(count), piece, segment, 50);
        prop_assert!((100..100 + 9 * segment).contains(&written.bytes));
        prop_assert_eq!(kept.page(count as u64 - 3, Some(1)).unwrap().output, format!("row {}", count - 3));
        let all = every_page(|offset| kept.page(offset, Some(3)));
        prop_assert!(all.starts_with(&rows(7)) && all.contains("not kept"), "{}", all);
        prop_assert!(whole(&kept).contains("not kept"));
        let found = kept.grep(&pattern(&format!("^row {}$", count - 2)), 0, 0, None).unwrap();
        prop_assert!(found.output.starts_with(&format!("{0}:row {0}\n[... lines", count - 2)), "{}", found.output);
        prop_assert_eq!(found.total_lines, count as u64);
    }

    #[test]
    fn a_diff_turns_the_old_into_the_new(old in lines(), new in lines(), shared in lines(), context in 0..4usize) {
        let [old, new] = [old, new].map(|own| [shared.clone(), own].concat());
        let [older, newer] = [&old, &new].map(|lines| text(&(lines.join("\n") + "\n")));
        prop_assert_eq!(patched(&old, &every_page(|offset| newer.diff(&older, context, offset, Some(7)))), new);
    }
}

#[test]
fn long_output_comes_in_full_pages() {
    let all = rows(60_000);
    assert_eq!(every_page(|offset| text(&all).page(offset, None)), all.trim_end());
    let expected = Page { output: "row 52000\nrow 52001".into(), total_lines: 60_000, next_offset: Some(52_002) };
    assert_eq!(text(&all).page(52_000, Some(2)).unwrap(), expected);
    let every_tenth = every_page(|offset| text(&all).grep(&pattern("0$"), 0, offset, None));
    assert_eq!(every_tenth.lines().count(), 6_000);
}

#[test]
fn an_offset_past_the_end_names_the_total_and_no_output_is_an_empty_page() {
    assert!(text("a\nb").page(2, None).unwrap_err().to_string().contains("there are 2 lines"));
    assert_eq!(text("").page(0, None).unwrap(), Page { output: String::new(), total_lines: 0, next_offset: None });
    assert_eq!(text("").grep(&pattern(""), 1, 0, None).unwrap().output, "");
}

#[test]
fn an_endless_line_keeps_both_ends_even_when_its_middle_is_dropped() {
    let (_folder, outputs) = outputs();
    let (kept, _) = keep(&outputs, &format!("first\nstart{}end\nlast\n", "界".repeat(400_000)), 9_999, 20_000, 100_000);
    let page = kept.page(1, Some(1)).unwrap();
    assert!(
        page.output.starts_with("start界") && page.output.ends_with("界end") && page.output.contains(" bytes ...]")
    );
    assert_eq!((page.total_lines, page.next_offset), (3, Some(2)));
    assert!(every_page(|offset| kept.page(offset, None)).ends_with("end\nlast"));
    assert!(kept.grep(&pattern("end$"), 0, 0, None).unwrap().output.contains("界end\n[... the middle of line 1"));
}

#[test]
fn a_match_deep_in_a_long_line_is_shown_and_block_edges_are_not_line_ends() {
    for shift in 0..8 {
        let kept = text(&format!("<{}needle{}>\n", "x".repeat(BLOCK_BYTES as usize - shift), "x".repeat(300_000)));
        let output = kept.grep(&pattern("needle"), 0, 0, None).unwrap().output;
        assert!(output.contains("xneedlex") && output.len() < 2_100);
        assert!(find(&kept, &pattern("needle"), Position::default(), 0).unwrap().output.contains("xneedlex"));
        assert_eq!(kept.grep(&pattern("^x|x$|ee$"), 0, 0, None).unwrap().output, "");
    }
}

#[test]
fn context_is_merged_and_never_stops_paging() {
    let output = text(&rows(10)).grep(&pattern(" [127]$"), 1, 0, None).unwrap().output;
    assert_eq!(output, "0-row 0\n1:row 1\n2:row 2\n3-row 3\n--\n6-row 6\n7:row 7\n8-row 8");
    let kept = text(&rows(30_000));
    let all = every_page(|offset| kept.grep(&pattern("^row [12]0000$"), usize::MAX, offset, None));
    assert!(all.contains("10000:row 10000") && all.contains("20000:row 20000"));
}

#[test]
fn find_follows_a_running_command_and_gives_each_match_once() {
    let (_folder, outputs) = outputs();
    let mut writer = outputs.writer("run");
    let ready = pattern(r"^ready \d");
    let mut look = |finished: &str, pending: &str, from| {
        writer.push(finished);
        writer.flush();
        find(&outputs.open("run").unwrap().with_pending(0, pending.into()), &ready, from, 1)
    };
    let from = look("one\n", "a progress bar", Position::default()).unwrap_err();
    assert!(from > Position::default());
    let found = look("", "ready 1ready 2", from).unwrap();
    assert_eq!(found.output, "one\nready 1ready 2");
    let from = look("ready 1ready 2\nrea", "", found.next).unwrap_err();
    assert_eq!(look("dy 3\nafter\nfar\n", "", from).unwrap().output, "ready 1ready 2\nready 3\nafter");
}

#[test]
fn a_diff_is_unified_and_says_when_there_is_none_or_it_stopped() {
    let diff = |old: &str, new: &str| text(new).diff(&text(old), 1, 0, None).unwrap().output;
    assert_eq!(diff("z\na\nb\nc\nd\n", "z\na\nB2\nc\nd\n"), "@@ -2,3 +2,3 @@\n a\n-b\n+B2\n c");
    assert_eq!(diff("", "a\n"), "@@ -0,0 +1,1 @@\n+a");
    assert_eq!(diff("a\n", "a"), "[no difference]");
    let long = rows(110_000);
    assert!(diff(&long, &format!("{long}more\n")).ends_with("+110000,2 @@\n row 109999\n+more"));
    assert!(diff(&long, &format!("new\n{long}")).starts_with("@@ -1,1 +1,2 @@\n+new\n row 0\n[... only 100000 lines"));
}

#[test]
fn only_permanent_output_outlives_the_temporary_folder() {
    let (folder, outputs) = outputs();
    for (id, output, permanent) in [("failed", "why\n", true), ("fine", "ok\n", false), ("silent", "", true)] {
        let mut writer = outputs.writer(id);
        writer.push(output);
        assert_eq!(writer.finish(permanent).fault, None);
    }
    fs::remove_dir_all(folder.path().join("temporary")).unwrap();
    assert_eq!(["failed", "fine", "silent"].map(|id| outputs.open(id).is_some()), [true, false, false]);
    assert!(outputs.open("../permanent/failed").is_none());
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(fs::metadata(folder.path().join("permanent/failed.out")).unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_fault_is_remembered_and_lines_are_still_counted() {
    let (folder, outputs) = outputs();
    fs::write(folder.path().join("temporary"), "a file in the way").unwrap();
    let mut writer = outputs.writer("a1");
    writer.push("one\ntwo\n");
    assert!(writer.finish(false).fault.unwrap().contains("could be kept"));
}

#[test]
fn the_quota_removes_the_oldest_but_not_what_still_runs() {
    let (folder, outputs) = outputs();
    let mut quota = Quota::new(outputs.clone());
    quota.limit = 4 * 4096;
    let mut running = outputs.writer("running");
    running.push("quiet\n");
    running.flush();
    let age = |file: &str, seconds| {
        let file = File::options().write(true).open(folder.path().join("temporary").join(file)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    };
    age("running.out", 0);
    for number in 1..=5 {
        let mut writer = outputs.writer(&number.to_string());
        writer.push("text\n");
        let written = writer.finish(false);
        age(&format!("{number}.out"), number);
        quota.add(written.bytes);
    }
    let kept = ["running", "1", "2", "3", "4", "5"].map(|id| outputs.open(id).is_some());
    assert_eq!(kept, [true, false, false, false, true, true]);
}

#[test]
fn a_grep_that_runs_out_of_time_says_so_and_misses_nothing() {
    let kept = text(&rows(100_000));
    let all = every_page(|offset| kept.grep_until(&pattern("0000$"), 0, offset, None, Instant::now()));
    let (notes, hits): (Vec<_>, Vec<_>) = all.lines().partition(|line| line.contains("the pattern is slow"));
    assert_eq!((notes.len(), hits.len()), (3, 9));
}

#[test]
fn exact_text_comes_in_pieces_and_names_a_dropped_middle() {
    let (_folder, outputs) = outputs();
    let (kept, _) = keep(&outputs, &rows(200).replace("row", "界"), 10, 20, 100);
    let (mut all, mut gaps, mut next) = (String::new(), 0, Some(0));
    while let Some(from) = next {
        let piece = kept.text_from(from, 7).unwrap();
        (all, gaps, next) = (all + &piece.text, gaps + usize::from(piece.has_gap), piece.next);
    }
    assert_eq!((all, gaps), (whole(&kept), 1));
}

#[test]
fn forgetting_finds_a_text_across_blocks_and_segments() {
    for before in [3, 99_997, BLOCK_BYTES as usize - 3] {
        let (_folder, outputs) = outputs();
        drop(keep(&outputs, &format!("{}secret\n", "x".repeat(before)), 50_000, 50_000, u64::MAX));
        assert_eq!((outputs.forget("Secret").unwrap(), outputs.forget("secret").unwrap()), (0, 1));
        assert!(outputs.open("a1").is_none());
    }
}
