//! What must hold for any bytes. The tests and the fuzz targets both check it.

use crate::terminal::properties::{SMALL, texts};
use crate::terminal::{Size, Text};
use crate::transcript::{Lines, Transcript};

pub fn append(all: &mut Lines, more: Lines) {
    all.red.extend(more.red.iter().map(|offset| offset + all.text.len()));
    all.text += &more.text;
}

pub fn transcribe(mut transcript: Transcript, texts: impl IntoIterator<Item = Text>) -> Lines {
    let mut all = Lines::default();
    texts.into_iter().for_each(|text| append(&mut all, transcript.feed(&text)));
    append(&mut all, transcript.finish(false));
    all
}

pub fn any_split_gives_the_same_lines(bytes: &[u8], step: usize) {
    let drawn = texts(bytes, usize::MAX).into_iter().map(|text| Text { plain: false, ..text });
    let lines = transcribe(Transcript::new(SMALL, 1), drawn);
    assert_eq!(transcribe(Transcript::new(SMALL, 1), texts(bytes, step)), lines);
    assert!(!lines.text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
    assert!(lines.red.iter().all(|&at| at == 0 || lines.text[..at].ends_with('\n')));
    assert!(!lines.text.starts_with('\n') && !lines.text.ends_with("\n\n"));
}

pub fn a_second_flush_gives_nothing(bytes: &[u8], step: usize, painted: bool) {
    let mut transcript = Transcript::new(SMALL, 2);
    if painted {
        transcript = transcript.on_old_conpty();
    }
    for (index, text) in texts(bytes, step).iter().enumerate() {
        transcript.feed(text);
        match index % 7 {
            3 => transcript.resize(Size { cols: 10 + index as u16 % 5, rows: 2 + index as u16 % 4 }, index as u16 % 3),
            5 => transcript.expect_echo("a\nbc"),
            _ => {}
        }
        let pending = transcript.pending();
        assert!(pending.starts_with(transcript.flush().text.trim_end()));
        assert_eq!(transcript.flush(), Lines::default());
        assert!(transcript.tail().len() <= 1000);
    }
    assert!(!transcript.finish(false).text.ends_with("\n\n"));
}
