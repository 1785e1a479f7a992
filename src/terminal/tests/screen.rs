use proptest::collection::vec;
use proptest::prelude::*;

use super::properties::{self, SMALL, frames, output, plain_output, show, texts};
use super::{RECORDED, recording, recordings, seeded};
use crate::terminal::{Frame, Replay, Screen, Size, Text};

pub fn showing(text: &str) -> Screen {
    let mut screen = Screen::new(SMALL, 100);
    show(&mut screen, text.as_bytes());
    screen
}

pub fn snapshot(screen: &mut Screen, replay: Replay) -> String {
    String::from_utf8(screen.snapshot(replay)).unwrap()
}

fn reply(screen: &mut Screen, query: &str) -> String {
    let [Frame::Query(query)] = &frames(query.as_bytes(), 99)[..] else { panic!("one query") };
    String::from_utf8(screen.answer(query)).unwrap()
}

#[test]
fn recordings_end_on_the_screen_that_another_emulator_shows() {
    let paths = recordings().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let screens: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "screen")).collect();
    assert!(screens.len() > 10);
    for path in screens {
        let mut screen = Screen::new(RECORDED, 100);
        show(&mut screen, &std::fs::read(path.with_extension("bin")).unwrap());
        assert_eq!(screen.text(), std::fs::read_to_string(&path).unwrap().trim_end(), "{path:?}");
    }
}

#[test]
fn half_of_an_erased_wide_character_takes_no_neighbour_with_it() {
    for edit in ["\x1b[1J", "\x1b[1K", "\x1b[X"] {
        assert_eq!(showing(&format!("本語\r{edit}ab")).text(), "ab語", "{edit:?}");
    }
}

#[test]
fn a_cell_full_of_combining_marks_leaves_room_in_the_next() {
    let text = format!("a{}b\u{301}", "\u{301}".repeat(30));
    assert_eq!(showing(&text).text(), text);
}

#[test]
fn a_back_tab_reaches_the_margin_unless_the_cursor_waits_to_wrap() {
    assert_eq!(reply(&mut showing("\x1b[3g01234\x1b[Z"), "\x1b[6n"), "\x1b[1;1R");
    assert_eq!(reply(&mut showing("0123456789\x1b[Z"), "\x1b[6n"), "\x1b[1;10R");
}

#[test]
fn a_tab_that_joins_in_the_middle_of_vim_gets_both_screens() {
    let bytes = recording("vim");
    let (editing, leaving) = bytes.split_at(memchr::memmem::find(&bytes, b":q!").unwrap());
    let (mut screen, mut tab) = (Screen::new(RECORDED, 100), Screen::new(RECORDED, 100));
    show(&mut screen, editing);
    show(&mut tab, &screen.snapshot(Replay::All));
    assert!(tab.text().starts_with("hello\n~\n") && tab.view().screen.is_some() && tab.view().application_cursor);
    show(&mut tab, leaving);
    assert_eq!(tab.text(), "before\nafter");
}

#[test]
fn top_is_a_full_screen_program_and_a_clear_is_not() {
    let (bytes, mut screen) = (recording("top"), Screen::new(RECORDED, 100));
    show(&mut screen, &bytes[..500]);
    assert!(screen.view().screen.is_some());
    assert!(showing("a\r\n\x1b[H\x1b[2Jb").view().screen.is_none());
    assert!(showing("a\r\n\x1b[Ha\r\n\x1b[Ha\r\nb").view().screen.is_none());
}

#[test]
fn a_choice_stands_out_by_reverse_video_or_background() {
    let highlighted = |bytes: &str| {
        let mut screen = Screen::new(RECORDED, 0);
        show(&mut screen, b"\x1b[42m old \x1b[m\r\n");
        screen.anchor("C;x");
        show(&mut screen, bytes.as_bytes());
        screen.view().highlighted
    };
    assert_eq!(highlighted("\x1b[32mKeep\x1b[m\r\nErase"), None);
    assert_eq!(highlighted("No\r\n\x1b[7m 日本 it all \x1b[m").unwrap(), "日本 it all");
    assert_eq!(highlighted("\x1b[7mone\r\ntwo\r\nthree\x1b[m\r\nx").unwrap(), "one\ntwo\nthree");
    let dialog =
        "\x1b[?1049h\x1b[44m\x1b[2J\x1b[47m\x1b[5;9HChoose one\x1b[6;9HKeep\x1b[7;9H\x1b[41mErase\x1b[47m\x1b[8;9H<Ok>";
    assert_eq!(highlighted(dialog).unwrap(), "Erase");
}

#[test]
fn every_reading_masks_a_secret_that_wraps_or_has_half_scrolled_off() {
    let secrets = crate::secrets::Secrets::on(Vec::new());
    let mut screen = Screen::new(SMALL, 100).masking(&secrets);
    show(&mut screen, b"token=qzj");
    let cursor = screen.cursor();
    show(&mut screen, b"-9931-\x1b[7mqzj\x1b[m-9931 a\r\nb");
    assert_eq!(screen.text(), "token=[secret:token]\n\n a\nb");
    assert_eq!(screen.view().highlighted.unwrap_or_default(), "");
    assert_eq!(screen.since(Some(cursor)).0, "[secret:token] a\nb");
    assert_eq!(screen.scrollback(9), "token=[secret:token] a\nb");
    show(&mut screen, b"\r\nc");
    assert_eq!(screen.text(), "[secret:token]\n a\nb\nc");
    let mut guest = showing(str::from_utf8(&screen.masked_snapshot(Replay::All, 50)).unwrap());
    assert_eq!(guest.scrollback(9), "token=[secret:token]    a\nb\nc");
    assert!(snapshot(&mut screen, Replay::All).contains("9931"));
}

#[test]
fn queries_are_answered_even_during_a_synchronised_update() {
    let mut screen = showing("\x1b[?2026h\r\n日a");
    assert_eq!(reply(&mut screen, "\x1b[6n"), "\x1b[2;4R");
    assert_eq!(reply(&mut screen, "\x1b[?2026$p"), "\x1b[?2026;1$y");
    assert_eq!(reply(&mut screen, "\x1b[?77$p"), "\x1b[?77;0$y");
    assert_eq!(reply(&mut screen, "\x1b[18t"), "\x1b[8;4;10t");
    assert_eq!(reply(&mut screen, "\x1b]4;196;?\x07"), "\x1b]4;196;rgb:ffff/0000/0000\x07");
}

#[test]
fn scrolled_off_lines_keep_their_colours_wraps_and_anchors() {
    let mut screen = showing("");
    assert_eq!(screen.anchor("C;x"), "\x1b]7770;C;x\x1b\\");
    show(&mut screen, "\x1b[1;31mred\x1b[m\r\n012345678日本\r\n\n\n\n\n".as_bytes());
    let expected = "\x1bc\x1b[0;1;31mred\x1b[0m\x1b]7770;C;x\x1b\\\r\n012345678日本\r\n";
    assert!(snapshot(&mut screen, Replay::All).starts_with(expected));
    assert_eq!(screen.scrollback(9), "red\n012345678日本");
}

#[test]
fn a_short_replay_leaves_the_cursor_on_its_row() {
    let mut screen = showing("1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n>");
    for (replay, text) in [
        (Replay::Prompt, ">"),
        (Replay::Last { lines: 5, max_bytes: 99 }, "3\n4\n5\n6\n>"),
        (Replay::Last { lines: 5, max_bytes: 6 }, "6\n>"),
    ] {
        let mut tab = showing(&snapshot(&mut screen, replay));
        assert_eq!((tab.scrollback(99).trim_start(), tab.cursor_row()), (text, 3));
    }
}

#[test]
fn a_prompt_after_output_with_no_line_end_keeps_its_own_row_through_a_resize() {
    let mut screen = showing(&format!("out{:10}\r\x1b[K> ", ""));
    screen.resize(Size { cols: 40, rows: 4 });
    assert_eq!(screen.text(), "out\n>");
}

#[test]
fn a_resize_wraps_afresh_and_loses_nothing() {
    let text = format!("one\n{}\ntwo\n> x", "0123456789".repeat(5));
    let mut screen = showing(&text.replace('\n', "\r\n"));
    let cursor = screen.cursor();
    for (cols, rows) in [(33, 9), (12, 2), (80, 24), (10, 3)] {
        screen.resize(Size { cols, rows });
        assert_eq!((screen.scrollback(99), screen.cursor()), (text.clone(), cursor));
        assert_eq!(screen.view().before_cursor, "> x");
    }
}

#[test]
fn a_reader_gets_what_came_after_its_cursor() {
    let mut screen = showing("old\r\n>");
    let mut cursor = screen.cursor();
    for (bytes, new) in [
        ("ls\r\n1\r\n2\r\n3\r\n4\r\n10%", "ls\n1\n2\n3\n4\n10%"),
        ("\r20%", "20%"),
        ("\x1b[H\x1b[2J\x1b[3Jclean", "clean"),
    ] {
        show(&mut screen, bytes.as_bytes());
        let (text, next) = screen.since(Some(cursor));
        assert_eq!(text, new);
        cursor = next;
    }
}

#[test]
fn tidying_undoes_what_a_program_left_on() {
    assert!(showing("\x1b[?1h\x1b=\x1b[?2004hclean").mode_reset().is_none());
    let mut screen = showing("a\x1b[?1049h\x1b[?1003h\x1b[2;3r\x1b[?6h\x1b[4h\x1b[?7;25l\x1b(0\x1b[41m");
    let undo = screen.mode_reset().unwrap();
    screen.feed(&undo);
    let clean = snapshot(&mut showing("a\x1b7"), Replay::All);
    assert_eq!(snapshot(&mut screen, Replay::All), clean);
}

#[test]
fn the_scrollback_is_bounded_in_rows_and_in_bytes() {
    assert_eq!(showing(&"x\r\n".repeat(500)).scrollback(999).lines().count(), 103);
    let mut screen = Screen::new(Size { cols: 500, rows: 2 }, 100);
    show(&mut screen, "\x1b[38;2;1;2;3ma\x1b[38;2;4;5;6mb".repeat(20_000).as_bytes());
    assert!(screen.snapshot(Replay::All).len() < 300_000);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_snapshot_plus_the_rest_equals_the_whole(first in vec(any::<u8>(), 0..60), rest in vec(any::<u8>(), 0..30)) {
        properties::a_snapshot_plus_the_rest_equals_the_whole(&output(&first), &output(&rest));
    }

    #[test]
    fn a_snapshot_of_a_replayed_snapshot_is_the_same(choices in vec(any::<u8>(), 0..60)) {
        let text = String::from_utf8(plain_output(&choices)).unwrap();
        let first = snapshot(&mut showing(&text), Replay::All);
        let second = snapshot(&mut showing(&first), Replay::All);
        prop_assert_eq!(snapshot(&mut showing(&second), Replay::All), second);
    }

    #[test]
    fn any_screen_can_be_resized_read_and_tidied(choices in vec(any::<u8>(), 0..60), cols in 10..20u16, rows in 2..8u16) {
        properties::any_screen_can_be_resized_read_and_tidied(&output(&choices), Size { cols, rows });
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn skipping_most_of_a_flood_changes_nothing(
        first in vec(any::<u8>(), 0..20),
        mixed in vec(any::<u8>(), 0..40),
        max_lines in prop_oneof![Just(50), Just(5000)],
    ) {
        let unit = [&plain_output(&mixed), "\x1b[32mok\x1b[0m 1\r\n".repeat(9).as_bytes()].concat();
        let (mut lazy, mut eager) = (Screen::new(SMALL, max_lines), Screen::new(SMALL, max_lines));
        for text in texts(&[output(&first), unit.repeat(500)].concat(), 1000) {
            lazy.feed(&text);
            eager.feed(&Text { plain: false, ..text });
        }
        // The same colours may be spelled differently until they have been drawn.
        let [lazy, eager] = [lazy, eager].map(|mut screen| {
            let mut tab = Screen::new(SMALL, max_lines);
            tab.feed(&Text::own(&snapshot(&mut screen, Replay::All)));
            snapshot(&mut tab, Replay::All)
        });
        prop_assert!(lazy == eager);
    }
}
