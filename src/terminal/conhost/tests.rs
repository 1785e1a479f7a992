//! The model shows what the host's source does.

use super::*;

const MARK: &str = "\x1b]133;D\x1b\\";

/// What a host of 20 by 3 cells emits for `writes` and one frame, after its first.
fn emitted(release: Release, writes: &[&str]) -> String {
    let mut host = Conhost::new(release, Size { cols: 20, rows: 3 });
    assert_eq!(host.frame(), b"\x1b[25l\x1b[2J\x1b[H\x1b[?25h");
    let mut output: Vec<u8> = writes.iter().flat_map(|text| host.write(text.as_bytes())).collect();
    output.extend(host.frame());
    String::from_utf8(output).unwrap()
}

#[test]
fn a_mark_is_held_until_a_frame_and_then_overtakes_its_text() {
    assert_eq!(emitted(Release::V22H2, &[MARK]), "");
    assert_eq!(emitted(Release::V22H2, &[MARK, "\x1b[?25h"]), MARK);
    assert_eq!(emitted(Release::V22H2, &["text", MARK]), format!("{MARK}text"));
}

#[test]
fn only_the_last_write_of_a_sequence_is_passed_on() {
    assert_eq!(emitted(Release::V22H2, &["\x1b]42;ddd", "d\x07", "4"]), "d\x074");
}

#[test]
fn a_wrapped_line_is_broken_and_scrolling_loses_no_row() {
    let long = "x".repeat(20);
    assert_eq!(emitted(Release::V22H2, &[&long, "y"]), format!("{long}\r\ny\x1b[K"));
    assert_eq!(emitted(Release::V1809, &[&long, "y"]), format!("{long}\r\ny\x1b[19X"));
    assert_eq!(emitted(Release::V22H2, &["a\r\nb\r\nc\r\nd\r\ne"]), "a\r\nb\r\nc\r\nd\r\ne");
}

#[test]
fn the_alternate_screen_is_painted_over_the_main_one() {
    let painted = emitted(Release::V22H2, &["\x1b[?1049h\x1b[?2004hpager"]);
    assert_eq!(painted, "\x1b[25l\x1b[?2004hpager\x1b[K\r\n\x1b[K\r\n\x1b[K\x1b[1;6H\x1b[?25h");
}
