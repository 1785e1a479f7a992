use bytes::Bytes;
use proptest::collection::vec;
use proptest::prelude::*;

use super::properties::{self, NONCE, describe, frames, output, texts};
use super::seeded;
use crate::terminal::{Frame, Framer, Size};

fn framed(bytes: impl AsRef<[u8]>) -> String {
    properties::any_split_gives_the_same_frames(bytes.as_ref(), 1);
    describe(&frames(bytes.as_ref(), usize::MAX))
}

fn fenced(reads: &[&str]) -> Vec<String> {
    let mut framer = Framer::new(NONCE);
    framer.watch_fences();
    reads.iter().map(|read| describe(&framer.feed(read.to_string().into()))).collect()
}

#[test]
fn a_size_out_of_range_names_its_side_and_the_range() {
    assert_eq!(Size::new(9, 24).unwrap_err().to_string(), "`cols` must be from 10 to 500, not 9");
    assert_eq!(Size::new(80, -1).unwrap_err().to_string(), "`rows` must be from 2 to 200, not -1");
}

#[test]
fn a_mark_ends_in_either_terminator() {
    for end in ["\x07", "\x1b\\"] {
        assert_eq!(framed(format!("a\x1b]133;C;{NONCE};p;n2{end}b")), "a<C;p;n2>b");
    }
}

#[test]
fn look_alike_marks_vanish() {
    for body in ["133;D;0", "133;D;abc123def457;0", "633;D;0", "7770;P"] {
        assert_eq!(framed(format!("a\x1b]{body}\x07b")), "ab", "{body}");
    }
}

#[test]
fn an_open_string_cannot_swallow_a_mark() {
    for opening in ["\x1b]0;", "\x1bP", "\x1b_", "\x1b[", "\x1b]52;c;"] {
        for length in [0, 3, 5000] {
            let bytes = format!("{opening}{}\x1b]133;I;{NONCE};x\x1b\\b", "1".repeat(length));
            assert_eq!(framed(bytes), "<I;x>b");
        }
    }
}

#[test]
fn nothing_that_a_tab_would_answer_or_obey_reaches_it() {
    for query in ["[6n", "[?6n", "[c", "[>c", "Z", "[>q", "[?1$p", "[18t", "]11;?\x07", "]4;1;?\x1b\\", "]010;?\x07"] {
        assert_eq!(framed(format!("\x1b{query}")), "<query>", "{query}");
    }
    for other in ["]52;c;aGk=\x07", "P$qm\x1b\\", "[21t", "[8;1;1t", "[?9001h", "[?u", "[?996n", "[?2031h", "[=c"] {
        assert_eq!(framed(format!("\x1b{other}")), "", "{other}");
    }
    assert_eq!(framed("\u{9b}6n\x05"), "6n");
    assert_eq!(framed("\x1b[?9001;25h"), "\x1b[?25h");
}

#[test]
fn invalid_utf8_is_replaced_as_the_standard_library_does() {
    let bytes = b"a\xff\xe6\x97b\xe6\x97\xa5\xf0\x9f\xc3\xa9\x80";
    assert_eq!(framed(bytes), String::from_utf8_lossy(bytes));
}

#[test]
fn counts_and_combining_marks_are_capped() {
    assert_eq!(framed("x\x1b[99999999999b"), "x\x1b[500b");
    assert_eq!(framed(format!("e{}", "\u{301}".repeat(99))), format!("e{}", "\u{301}".repeat(30)));
}

#[test]
fn ordinary_output_is_plain_and_not_copied() {
    let bytes = Bytes::from("\x1b[32mINFO\x1b[0m\x1b[K\tZoë\r\n");
    let [Frame::Text(text)] = &Framer::new(NONCE).feed(bytes.clone())[..] else { panic!("one text") };
    assert!(text.plain && text.bytes.as_ptr() == bytes.as_ptr());
    assert!(!texts(b"a\x1b[Ab", 99)[0].plain);
}

#[test]
fn a_fence_is_found_at_any_split_but_only_when_watched_for() {
    let painted = format!("~a~\r\n~{NONCE}~\r");
    for at in 0..painted.len() {
        assert_eq!(fenced(&[&painted[..at], &painted[at..]]).concat(), "~a~\r\n<Fence>\r");
    }
    assert_eq!(framed(&painted), painted);
}

#[test]
fn a_typed_tilde_shows_at_once() {
    assert_eq!(fenced(&["cd ", "~", "/"]), ["cd ", "~", "/"]);
    assert_eq!(fenced(&["x~", "abc", "123def456~"]), ["x~", "", "<Fence>"]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_split_gives_the_same_frames(bytes in vec(any::<u8>(), 0..200), step in 1..20usize) {
        properties::any_split_gives_the_same_frames(&bytes, step);
        properties::any_split_gives_the_same_frames(&output(&bytes), step);
    }
}
