//! Real programs, and the stand-in for the old Windows console.

use super::properties::transcribe;
use super::{feed, texts};
use crate::terminal::old_conpty::OldConpty;
use crate::terminal::tests::{RECORDED, recording};
use crate::terminal::{Size, Text};
use crate::transcript::Transcript;

fn text_of(name: &str) -> String {
    let lines = |step| transcribe(Transcript::new(RECORDED, 0), texts(&recording(name), step));
    assert_eq!(lines(7), lines(usize::MAX));
    lines(7).text
}

fn numbered(prefix: &str, last: usize) -> String {
    (1..=last).map(|n| format!("{prefix}{n}\n")).collect()
}

#[test]
fn progress_leaves_no_trace_in_either_view() {
    assert_eq!(text_of("pwsh-progress-minimal"), "before\ndone\n");
    assert_eq!(text_of("pwsh-progress-scrolling"), numbered("row ", 40));
    assert_eq!(text_of("pwsh-progress-classic"), "before\ndone\n");
    assert_eq!(text_of("pwsh-progress-classic-scrolling"), numbered("", 33));
}

#[test]
fn a_table_keeps_its_columns() {
    assert_eq!(text_of("pwsh-table"), "Name   Size\n----   ----\nalpha    12\n日本語  345\n");
}

#[test]
fn an_error_is_red() {
    let lines = transcribe(Transcript::new(RECORDED, 0), texts(&recording("pwsh-error"), 9));
    assert_eq!((lines.text, lines.red), ("fine\ngo: it broke\nafter\n".into(), vec![5]));
}

#[test]
fn the_echo_that_read_host_redraws_is_cut() {
    let bytes = String::from_utf8(recording("pwsh-read-host")).unwrap();
    let (asking, answering) = bytes.split_at(bytes.find("\x1b[6nZ").unwrap());
    let (mut transcript, input) = (Transcript::new(RECORDED, 0), format!("Zoë {}", "x".repeat(75)));
    assert_eq!(feed(&mut transcript, asking) + &transcript.flush().text, numbered("", 30));
    assert_eq!(transcript.tail(), "Who: ");
    transcript.expect_echo(&input);
    assert_eq!(feed(&mut transcript, answering) + &transcript.finish(false).text, format!("Who:\nhello {input}\n"));
}

#[test]
fn line_editors_give_each_line_once_and_unbroken() {
    let long = format!("'{}'", "long ".repeat(24));
    assert_eq!(text_of("python"), format!(">>> 21 * 2\n42\n>>> len({long})\n120\n>>> \n"));
    assert!(text_of("node").ends_with(&format!("\n> 21 * 2\n42\n> {long}.length\n120\n> \n")));
    assert_eq!(text_of("bash"), format!("$ echo world\nworld\n$ echo {long} | wc -c\n121\n$ \nexit\n"));
}

#[test]
fn the_alternate_screen_is_left_out() {
    assert_eq!([text_of("vim"), text_of("less")], ["before\nafter\n"; 2]);
}

#[test]
fn top_gives_one_frame() {
    let text = text_of("top");
    assert!(text.starts_with("before\ntop - ") && text.ends_with("\nafter\n"), "{text}");
    assert_eq!(text.matches("Tasks:").count(), 1);
}

#[test]
fn a_painting_console_changes_no_line() {
    let gap = " ".repeat(20);
    let text =
        format!("{}{}\n\na{gap}b\n{}\n{}\nend\n", numbered("", 9), "xy".repeat(300), "-".repeat(80), "z".repeat(75));
    let text = text.repeat(3);
    for seed in 0..40 {
        let mut console = OldConpty::new(seed, RECORDED);
        assert!(console.start().starts_with(b"\x1b[6n\x1b[c"));
        assert_eq!(console.input(b"\x1b[1;1R\x1b[?62;22c\x1b[2;1R"), b"\x1b[2;1R");
        console.feed(b"earlier output\r\nPS> command\r\n");
        console.frame();
        let mut painted: Vec<u8> =
            text.replace('\n', "\r\n").as_bytes().chunks(50).flat_map(|read| console.feed(read)).collect();
        painted.extend(console.frame());
        let transcript = Transcript::new(RECORDED, 2).on_old_conpty();
        assert_eq!(transcribe(transcript, texts(&painted, 100)).text, text, "seed {seed}");
    }
}

#[test]
fn a_repaint_after_a_resize_adds_nothing() {
    let (mut console, size) = (OldConpty::new(1, RECORDED), Size { cols: 100, rows: 30 });
    let own = |bytes: Vec<u8>| Text::own(&String::from_utf8(bytes).unwrap());
    console.feed(b"earlier output\r\nPS> command\r\n");
    console.frame();
    let mut transcript = Transcript::new(RECORDED, 2).on_old_conpty();
    transcript.feed(&own([console.feed(b"one\r\n"), console.frame()].concat()));
    assert_eq!(transcript.flush().text, "one\n");
    console.resize(size);
    transcript.resize(size, 3);
    transcript.feed(&own([console.feed(b"two\r\n"), console.frame()].concat()));
    assert_eq!(transcript.finish(false).text, "two\n");
}

#[test]
fn on_a_painting_console_an_osc_overtakes_text() {
    assert!(OldConpty::new(1, RECORDED).feed(b"text\x1b]133;D\x1b\\").starts_with(b"\x1b]133;D\x1b\\"));
}
