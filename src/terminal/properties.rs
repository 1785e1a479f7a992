//! What must hold for any bytes. The tests and the fuzz targets both check it.

use bytes::Bytes;

use crate::terminal::{Frame, Framer, Replay, Screen, Size, Text};

pub const NONCE: &str = "abc123def456";
/// Small, so that short inputs wrap and scroll.
pub const SMALL: Size = Size { cols: 10, rows: 4 };

/// Parted by `|`.
const PLAIN_PIECES: &str = "a|bc|word |0123456789| |\r\n|\r\n|line\r\n|\r\r\n|\r|\n|\t|é|日|本語|\u{301}|\x1b[m|\x1b[0m|\x1b[31m|\
    \x1b[1;44m|\x1b[39m|\x1b[7m|\x1b[38;5;196m|\x1b[48;2;1;2;3m|\x1b[38:2::255:0:0m|\x1b[K|\x1b[1K|\x1b[2K";
const OTHER_PIECES: &str = "\0|\x08|\x1b[A|\x1b[2B|\x1b[3C|\x1b[D|\x1b[H|\x1b[2;9H|\x1b[99;99H|\x1b[4G|\x1b[2d|\x1b[F|\x1b[J|\
    \x1b[1J|\x1b[2J|\x1b[3J|\x1b[2@|\x1b[P|\x1b[3X|\x1b[L|\x1b[M|\x1b[2S|\x1b[T|\x1b[5b|\x1bM|\x1bE|\x1b7|\x1b8|\x1bc|\
    \x1b[2;3r|\x1b[1;3r|\x1b[r|\x1b[?1049h|\x1b[?1049l|\x1b[?6h|\x1b[?6l|\x1b[?7l|\x1b[?7h|\x1b[4h|\x1b[4l|\x1b[20h|\
    \x1b[?25l|\x1b[?1;2004h|\x1b[?1002h|\x1b[?2026h|\x1b(0|\x1b)0|\x0e|\x0f|\x1b(B|\x1bH|\x1b[3g|\x1b[!p|\x1b[5 q|\x1b[6n|\
    \x1b]8;;http://a\x07|\x1b]8;;\x07|\x1b]0;title\x07|\x1b]133;D;abc123def456;1\x1b\\|\x1b]133;|abc123def456|\x1b]|\x1bP|\x1b[|\x1b|\x1b\\|\u{9b}";

/// Terminal output spelled by `choices`, one piece for each, since random bytes seldom make a sequence.
pub fn output(choices: &[u8]) -> Vec<u8> {
    let plain = PLAIN_PIECES.split('|');
    spell(choices, &plain.clone().chain(plain).chain(OTHER_PIECES.split('|')).collect::<Vec<_>>())
}

#[cfg(test)]
pub fn plain_output(choices: &[u8]) -> Vec<u8> {
    spell(choices, &PLAIN_PIECES.split('|').collect::<Vec<_>>())
}

fn spell(choices: &[u8], pieces: &[&str]) -> Vec<u8> {
    choices.iter().flat_map(|&choice| pieces[usize::from(choice) % pieces.len()].bytes()).collect()
}

/// The frames of `bytes`, read `step` at a time.
pub fn frames(bytes: &[u8], step: usize) -> Vec<Frame> {
    let mut framer = Framer::new(NONCE);
    bytes.chunks(step).flat_map(|read| framer.feed(Bytes::copy_from_slice(read))).collect()
}

pub fn texts(bytes: &[u8], step: usize) -> Vec<Text> {
    let text = |frame| if let Frame::Text(text) = frame { Some(text) } else { None };
    frames(bytes, step).into_iter().filter_map(text).collect()
}

/// The text, with every other frame spelled out in it.
pub fn describe(frames: &[Frame]) -> String {
    let describe = |frame: &Frame| match frame {
        Frame::Text(text) => String::from_utf8(text.bytes.to_vec()).expect("text is UTF-8"),
        Frame::Query(_) => "<query>".into(),
        Frame::Mark(crate::terminal::Mark::Sequence { kind, fields, .. }) => format!("<{kind};{fields}>"),
        Frame::Mark(crate::terminal::Mark::Fence { .. }) => "<Fence>".into(),
    };
    frames.iter().map(describe).collect()
}

pub fn any_split_gives_the_same_frames(bytes: &[u8], step: usize) {
    assert_eq!(describe(&frames(bytes, step)), describe(&frames(bytes, usize::MAX)));
    for text in texts(bytes, step) {
        let again = describe(&frames(&text.bytes, usize::MAX));
        // A run of combining marks may have been broken by something that was dropped.
        let ascii = |text: &[u8]| text.iter().copied().filter(u8::is_ascii).collect::<Vec<_>>();
        assert_eq!(ascii(again.as_bytes()), ascii(&text.bytes), "text holds nothing more to take out");
    }
}

pub fn show(screen: &mut Screen, bytes: &[u8]) {
    texts(bytes, usize::MAX).iter().for_each(|text| screen.feed(text));
}

/// All that a person or a program can see of the screen, but for where lines wrap.
fn appearance(screen: &mut Screen) -> String {
    let mut seen = screen.text();
    for frame in frames(b"\x1b[6n\x1b[?6$p\x1b[?7$p\x1b[?25$p\x1b[?1002$p\x1b[?1049$p\x1b[4$p\x1b[20$p", usize::MAX) {
        if let Frame::Query(query) = frame {
            seen += &String::from_utf8_lossy(&screen.answer(&query));
        }
    }
    let view = screen.view();
    format!("{seen} {} {} {:?}", view.application_cursor, view.bracketed_paste, view.before_cursor)
}

pub fn a_snapshot_plus_the_rest_equals_the_whole(first: &[u8], rest: &[u8]) {
    let (mut whole, mut late) = (Screen::new(SMALL, 20), Screen::new(SMALL, 20));
    show(&mut whole, first);
    show(&mut late, rest);
    show(&mut late, &whole.snapshot(Replay::All));
    assert_eq!(appearance(&mut late), appearance(&mut whole));
    for screen in [&mut whole, &mut late] {
        // A snapshot does not hold the character that a repeat would repeat.
        show(screen, &[b"x", rest].concat());
    }
    assert_eq!(appearance(&mut late), appearance(&mut whole));
}

pub fn any_screen_can_be_resized_read_and_tidied(bytes: &[u8], size: Size) {
    let mut screen = Screen::new(SMALL, 20);
    show(&mut screen, bytes);
    screen.anchor("P");
    screen.resize(size);
    show(&mut screen, bytes);
    screen.resize(SMALL);
    let cursor = screen.cursor();
    assert_eq!(screen.since(Some(cursor)), (String::new(), cursor));
    assert!(screen.scrollback(3).lines().count() <= 3);
    let mut tab = Screen::new(SMALL, 20);
    show(&mut tab, &screen.snapshot(Replay::Prompt));
    assert_eq!(tab.cursor_row(), screen.cursor_row());
    if let Some(undo) = screen.mode_reset() {
        screen.feed(&undo);
    }
    assert!(screen.mode_reset().is_none() && screen.view().screen.is_none());
}
