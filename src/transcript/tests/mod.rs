//! Tests of the transcript.

mod recordings;

use proptest::collection::vec;
use proptest::prelude::*;

use super::{Lines, Transcript, properties};
use crate::terminal::tests::{RECORDED, properties as streams, seeded};
use properties::transcribe;
use streams::{SMALL, output, plain_output, texts};

fn lines(bytes: &str) -> Lines {
    properties::any_split_gives_the_same_lines(bytes.as_bytes(), 1);
    transcribe(Transcript::new(SMALL, 1), texts(bytes.as_bytes(), usize::MAX))
}

fn feed(transcript: &mut Transcript, bytes: &str) -> String {
    texts(bytes.as_bytes(), usize::MAX).iter().map(|text| transcript.feed(text).text).collect()
}

#[test]
fn text_comes_out_as_it_was_printed() {
    for text in ["a\tb\t\t\tc\n", "spaces  \n\n  more\n", "012345678日本語 e\u{301} 🎉\n", "0123456789\nend\n"] {
        assert_eq!(lines(&text.replace('\n', "\r\n")).text, text);
    }
    assert_eq!(lines("\r\n \r\npartial").text, "partial\n");
    assert_eq!(lines("raw\nmode\n\n\n").text, "raw\nmode\n");
}

#[test]
fn only_the_last_frame_of_a_redraw_is_kept() {
    for (bytes, text) in [
        ("\r10%\r100%\r\ndone", "100%\ndone\n"),
        ("working\rok     ", "ok\n"),
        ("working\r\x1b[Kok", "ok\n"),
        ("ab\x08 \x08", "a\n"),
        ("a1\r\nb1\r\n\x1b[2Aa2\r\nb2\r\n", "a2\nb2\n"),
        ("\x1b7one\x1b8two", "two\n"),
        ("日本\x1b[2Gx", " x本\n"),
        ("one\x1b[2;1Htwo", "two\n"),
        ("\ra wide frame 1\ra wide frame 2\r\nend", "a wide frame 2\nend\n"),
        ("a wide frame 1\r\x1b[Kok\r\nend", "ok\nend\n"),
        ("a wide frame 1\r\x1b[2K\x1b[A\x1b[2Kok", "ok\n"),
        ("0123456789 \rab", "0123456789ab\n"),
    ] {
        assert_eq!(lines(bytes).text, text, "{bytes:?}");
    }
}

#[test]
fn a_status_row_below_a_scroll_region_stays_out() {
    let rows: String = (1..6).map(|n| format!("{n}\r\n\x1b7\x1b[4;1H{n}0%\x1b8")).collect();
    assert_eq!(lines(&format!("\x1b7\x1b[1;3r\x1b8{rows}\x1b7\x1b[r\x1b8\x1b[J")).text, "1\n2\n3\n4\n5\n");
}

#[test]
fn a_clear_loses_nothing_but_frames_that_are_repainted() {
    let cleared = |frames: &[&str]| lines(&frames.join("\r\n\x1b[H\x1b[2J\x1b[3J")).text;
    assert_eq!(cleared(&["one", "two", "three", ""]), "one\ntwo\nthree\n");
    assert_eq!(cleared(&["start", "load 1", "load 22", "load 3"]), "start\nload 3\n");
}

#[test]
fn values_that_a_nul_parts_get_a_line_each() {
    assert_eq!(lines("one\0two words, wrapped\0\0a\0b\0\r\nend\0").text, "one\ntwo words, wrapped\na\nb\nend\n");
    let many = transcribe(Transcript::new(RECORDED, 0), texts("./file\0".repeat(30_000).as_bytes(), 4096));
    assert!(many.text == "./file\n".repeat(30_000));
}

#[test]
fn utf16_printed_as_bytes_reads_as_words() {
    assert_eq!(lines("\u{fffd}h\0i\0\r\0\r\n\0a\0 \0b\0\r\0\r\n\0").text, "\u{fffd}hi\na b\n");
}

#[test]
fn a_crash_on_the_alternate_screen_keeps_its_message() {
    let ended = |bytes: &str, failed| {
        let mut transcript = Transcript::new(SMALL, 0);
        feed(&mut transcript, &format!("a\r\n\x1b[?1049hold\x1b[H\x1b[2J{bytes}")) + &transcript.finish(failed).text
    };
    let trace = "1\r\n2\r\n3\r\n4\r\nError: it broke\r\n";
    assert_eq!(ended(trace, false), "a\n1\n2\n3\n4\nError: it broke\n");
    assert_eq!(ended("fatal\r\n\x1b[4;1H\x1b[?1049l", true), "a\nfatal\n");
    assert_eq!(ended("bye\r\n\x1b[?1049l", false), "a\n");
    assert_eq!(ended("menu\x1b[4;1H\r\n\x1b[?1049l", true), "a\n");
}

#[test]
fn secrets_are_masked_across_reads_colours_and_wraps_and_red_lines_stay_known() {
    let secrets = crate::secrets::Secrets::on(Vec::new());
    secrets.learn_command("PASSWORD=plum-tree-4471");
    let mut transcript = Transcript::new(SMALL, 0).masking(&secrets);
    assert_eq!(feed(&mut transcript, "a\r\nit is plum-tr"), "");
    assert_eq!(transcript.tail(), "it is [secret:PASSWORD]");
    assert_eq!(transcript.pending(), "a\nit is [secret:PASSWORD]");
    let lines = transcribe(transcript, texts(b"\x1b[1mee-4471\r\n\x1b[31mred", 1));
    assert_eq!((lines.text.as_str(), lines.red), ("a\nit is [secret:PASSWORD]\nred\n", vec![26]));
}

#[test]
fn lines_with_red_text_are_noted() {
    let lines = lines("a\r\n\x1b[91mb\r\nc\x1b[m\r\n\x1b[41;38;5;31md\r\n\x1b[38;2;240;40;40me\r\n \x1b[0mf");
    assert_eq!(lines.red, [2, 4, 8]);
}

#[test]
fn an_endless_line_is_given_in_pieces() {
    let mut transcript = Transcript::new(RECORDED, 0);
    let given: String = (0..22).map(|_| feed(&mut transcript, &"x".repeat(50_000))).collect();
    assert!(given.len() > 400_000 && transcript.tail().len() == 1000);
    assert_eq!(given + &transcript.finish(false).text, "x".repeat(1_100_000) + "\n");
}

#[test]
fn a_flush_gives_finished_lines_once() {
    let mut transcript = Transcript::new(SMALL, 0);
    feed(&mut transcript, "a1\r\nb\r\n>>> ");
    assert_eq!((transcript.pending(), transcript.tail()), ("a1\nb\n>>> ".into(), ">>> ".into()));
    assert_eq!(transcript.flush().text, "a1\nb\n");
    assert_eq!(transcript.pending(), ">>> ");
    feed(&mut transcript, "\x1b[Ha2\r\nb\r\n");
    assert_eq!(transcript.finish(false).text, "a2\n>>> \n");
}

#[test]
fn a_line_that_wraps_into_one_already_given_is_given_once() {
    let bytes = "0123456789\x1b[Ja0123456789\x1bM\x1bM\x1bM\x1b[Jline\r\nline\r\n\x1bM\x1bM";
    properties::a_second_flush_gives_nothing(bytes.as_bytes(), 1, true);
}

#[test]
fn a_character_is_not_repeated_across_lines() {
    assert_eq!(lines(&format!("a\x1b[2b{}\x1b[5bb", "\r\n".repeat(12))).text, format!("aaa{}b\n", "\n".repeat(12)));
}

#[test]
fn echo_is_cut_and_output_that_repeats_it_is_not() {
    for (prompt, input, shown, text) in [
        ("", "hi\r", "hi\r\nhi\r\n", "hi\n"),
        ("", "1", "1\r\n2\r\n", "1\n2\n"),
        (">>> ", "if x:\n  y\n", "if x:\r\n...   y\r\n... \r\ny\r\n", ">>>\n...\n... \ny\n"),
        (">>> ", "if x:\n\ty", "if x:\r\n...     y\r\n", ">>>\n...\n"),
        ("Go on? ", "y", "Okay\r\n", "Go on? Okay\n"),
        ("Press Enter ", "", "thanks\r\n", "Press Enter thanks\n"),
        ("Pin: ", "1234", "****\r\n****\r\n", "Pin:\n****\n"),
        ("Pass: ", "pw", "\r\ngot pw\r\n", "Pass: \ngot pw\n"),
    ] {
        let mut transcript = Transcript::new(RECORDED, 0);
        feed(&mut transcript, prompt);
        transcript.expect_echo(input);
        feed(&mut transcript, shown);
        assert_eq!(transcript.finish(false).text, text);
    }
}

#[test]
fn the_echo_of_a_long_paste_is_cut_with_a_look_after_each_line() {
    let mut transcript = Transcript::new(SMALL, 0);
    transcript.expect_echo(&"a\r\n\n".repeat(2 << 20));
    for _ in 0..1000 {
        assert_eq!(feed(&mut transcript, "a\r\n") + &transcript.pending(), "");
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_split_gives_the_same_lines(choices in vec(any::<u8>(), 0..150), step in 1..60usize) {
        properties::any_split_gives_the_same_lines(&output(&choices), step);
        properties::any_split_gives_the_same_lines(&plain_output(&choices), step);
    }

    #[test]
    fn a_second_flush_gives_nothing(choices in vec(any::<u8>(), 0..80), step in 1..30usize, painted: bool) {
        properties::a_second_flush_gives_nothing(&output(&choices), step, painted);
    }
}
