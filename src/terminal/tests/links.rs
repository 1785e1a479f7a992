use super::properties::{SMALL, show};
use super::screen::{showing, snapshot};
use crate::terminal::link::CLOSE;
use crate::terminal::{Replay, Screen, Size};

const OPEN: &str = "\x1b]8;;http://a/;b\x1b\\";

#[test]
fn a_link_outlasts_scrolling_and_resizing() {
    let mut screen = showing("a \x1b]8;id=1;http://a/;b\x07link\x1b]8;;\x07 b");
    let expected = format!("\x1bca {OPEN}link{CLOSE} b\r\n");
    assert!(snapshot(&mut screen, Replay::All).starts_with(&expected));
    screen.resize(Size { cols: 20, rows: 3 });
    show(&mut screen, b"\r\n\n\n\n\n");
    assert!(snapshot(&mut screen, Replay::All).starts_with(&expected));
    assert_eq!(screen.scrollback(9), "a link b");
}

#[test]
fn a_link_that_wraps_is_on_each_row_and_changes_no_text() {
    let mut screen = showing(&format!("{OPEN}012345678日本{CLOSE}"));
    assert!(snapshot(&mut screen, Replay::All).contains(&format!("{OPEN}012345678{CLOSE}{OPEN}日本{CLOSE}")));
    assert_eq!(screen.scrollback(9), "012345678日本");
}

#[test]
fn a_link_left_open_is_open_in_a_new_tab_until_it_is_tidied() {
    for bytes in [format!("{OPEN}a\x1b[m"), format!("\x1b7{OPEN}\x1b8"), format!("\x1b[?1049h{OPEN}\x1b[?1049l")] {
        let mut screen = showing(&bytes);
        assert!(snapshot(&mut screen, Replay::All).ends_with(OPEN), "{bytes:?}");
        assert_eq!(screen.mode_reset().unwrap().bytes, CLOSE);
    }
}

#[test]
fn a_flood_inside_a_link_keeps_it() {
    let mut screen = Screen::new(SMALL, 100);
    show(&mut screen, OPEN.as_bytes());
    (0..100).for_each(|_| show(&mut screen, "x\r\n".repeat(100).as_bytes()));
    let snapshot = snapshot(&mut screen, Replay::All);
    assert_eq!(snapshot.matches(&format!("{OPEN}x")).count(), snapshot.matches('x').count());
}

#[test]
fn addresses_are_bounded_on_the_screen_and_in_a_snapshot() {
    let (mut screen, long) = (Screen::new(Size { cols: 100, rows: 20 }, 0), "a".repeat(2000));
    (0..1500).for_each(|cell| show(&mut screen, format!("\x1b]8;;{long}{cell}\x07x").as_bytes()));
    let emulator = screen.current();
    let links = (0..20).flat_map(|row| emulator.cells(row)).filter_map(|cell| cell.hyperlink());
    assert!((1..=1 << 20).contains(&links.map(|link| link.uri().len()).sum::<usize>()));
    assert!(screen.snapshot(Replay::All).len() < 100_000);
    assert_eq!(screen.text().matches('x').count(), 1500);
}
