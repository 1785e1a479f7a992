//! One output stream of a program without a terminal: verbatim, but only its two ends, or its first page, if it is long.

use encoding_rs::Decoder;

use crate::{
    filter,
    secrets::{Secrets, StreamMasker},
    terminal::{Frame, Framer, Text},
};

/// The lines kept at each end.
const END_LINES: usize = 250;
/// Lines can be endless, so each end also stops at this.
const END_BYTES: usize = 100_000;

pub struct Stream {
    decoder: Decoder,
    framer: Framer,
    masker: StreamMasker,
    /// As many bytes as both ends hold, from the start.
    start: String,
    head: String,
    head_is_full: bool,
    tail: String,
    dropped_lines: usize,
    dropped_bytes: usize,
}

impl Stream {
    pub fn new(secrets: &Secrets) -> Self {
        Self {
            decoder: encoding_rs::UTF_8.new_decoder_without_bom_handling(),
            framer: Framer::new(""),
            masker: StreamMasker::new(secrets.clone()),
            start: String::new(),
            head: String::new(),
            head_is_full: false,
            tail: String::new(),
            dropped_lines: 0,
            dropped_bytes: 0,
        }
    }

    /// Also gives the bytes as a terminal would have received them.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Text> {
        let text = self.decode(bytes, false);
        let frames = self.framer.feed(text.replace('\n', "\r\n").into());
        let masked = self.masker.push(text);
        self.keep(&masked);
        frames.into_iter().filter_map(|frame| if let Frame::Text(text) = frame { Some(text) } else { None }).collect()
    }

    /// Like `finish`, but long content that `command` was asked to show comes from its start, with the offset at which
    /// its kept output goes on. Lines of the other stream can make that offset early, and never late.
    pub fn finish_paged(mut self, command: &str, exit_code: Option<i32>) -> (String, Option<u64>) {
        self.flush();
        let ends = memchr::memchr_iter(b'\n', self.start.as_bytes()).take(2 * END_LINES);
        let page = &self.start[..ends.last().map_or(self.start.len(), |end| end + 1)];
        if self.dropped_bytes == 0 || !filter::is_content(command, page.trim_start(), exit_code) {
            return (self.finish(), None);
        }
        // Kept output has no blank lines at its start.
        (page.to_owned(), Some(page.trim_start().matches('\n').count() as u64))
    }

    pub fn finish(mut self) -> String {
        self.flush();
        let Self { head, tail, dropped_lines: lines, dropped_bytes: bytes, .. } = self;
        let row = if head.ends_with('\n') { "" } else { "\n" };
        match (bytes, lines) {
            (0, _) => head + &tail,
            (_, 0) => format!("{head}[... {bytes} bytes left out ...]{tail}"),
            _ => format!("{head}{row}[... {lines} lines left out; see get_command_output ...]\n{tail}"),
        }
    }

    fn flush(&mut self) {
        let rest = self.decode(&[], true);
        let masked = self.masker.push(rest) + &self.masker.flush();
        self.keep(&masked);
        self.decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
    }

    fn decode(&mut self, bytes: &[u8], last: bool) -> String {
        let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = self.decoder.decode_to_string(bytes, &mut text, last);
        text
    }

    fn keep(&mut self, text: &str) {
        self.start.push_str(&text[..text.ceil_char_boundary((2 * END_BYTES).saturating_sub(self.start.len()))]);
        if self.head_is_full {
            self.tail.push_str(text);
        } else {
            self.head.push_str(text);
            let after_lines = memchr::memchr_iter(b'\n', self.head.as_bytes()).nth(END_LINES - 1).map(|at| at + 1);
            let end = self.head.floor_char_boundary(after_lines.unwrap_or(usize::MAX).min(END_BYTES));
            self.tail = self.head.split_off(end);
            self.head_is_full = !self.tail.is_empty();
        }
        let body = self.tail.strip_suffix('\n').unwrap_or(&self.tail);
        let by_lines = memchr::memrchr_iter(b'\n', body.as_bytes()).nth(END_LINES - 1).map_or(0, |at| at + 1);
        let start = self.tail.ceil_char_boundary(by_lines.max(self.tail.len().saturating_sub(END_BYTES)));
        self.dropped_lines += memchr::memchr_iter(b'\n', &self.tail.as_bytes()[..start]).count();
        self.dropped_bytes += start;
        self.tail.drain(..start);
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn through(text: &str, piece: usize) -> String {
        let mut stream = Stream::new(&Secrets::default());
        text.as_bytes().chunks(piece).for_each(|bytes| drop(stream.push(bytes)));
        stream.finish()
    }

    #[test]
    fn an_endless_line_keeps_both_ends() {
        let kept = through(&format!("first{}last", "é".repeat(500_000)), 4097);
        assert!(kept.starts_with("firsté") && kept.ends_with("élast") && kept.len() < 2 * END_BYTES + 100);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(6), ..Default::default() })]

        #[test]
        fn any_split_keeps_500_lines_or_else_250_at_each_end(count in 490..510_usize, piece in 1..3000_usize, ended: bool) {
            let mut lines: Vec<String> = (0..count).map(|number| format!("日本 {number}\r\n")).collect();
            lines[count - 1] = if ended { "end\n" } else { "end" }.into();
            let whole = lines.concat();
            if count > 500 {
                lines.splice(250..count - 250, [format!("[... {} lines left out; see get_command_output ...]\n", count - 500)]);
            }
            prop_assert_eq!(through(&whole, piece), lines.concat());
        }
    }
}
