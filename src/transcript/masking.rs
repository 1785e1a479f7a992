//! Masks the secrets in a transcript's lines, and keeps track of which lines are red.

use std::collections::VecDeque;

use memchr::memchr_iter;

use super::Lines;
use crate::secrets::{Secrets, StreamMasker};

#[derive(Default)]
pub struct LineMasker {
    /// `None` if masking is off.
    pub stream: Option<StreamMasker>,
    /// The numbers of the red lines that the stream holds. Masking moves offsets, but keeps every line end.
    red_lines: VecDeque<usize>,
    lines_in: usize,
    lines_out: usize,
}

impl LineMasker {
    pub fn new(secrets: &Secrets) -> Self {
        Self { stream: secrets.is_on().then(|| StreamMasker::new(secrets.clone())), ..Self::default() }
    }

    /// Returns the lines that are ready, or with `flush` all that are held.
    pub fn push(&mut self, lines: Lines, flush: bool) -> Lines {
        let Some(stream) = &mut self.stream else { return lines };
        let mut counted = 0;
        for &start in &lines.red {
            self.lines_in += count_lines(&lines.text[counted..start]);
            self.red_lines.push_back(self.lines_in);
            counted = start;
        }
        self.lines_in += count_lines(&lines.text[counted..]);

        let mut text = stream.push(lines.text);
        if flush {
            text += &stream.flush();
        }
        let starts = [0].into_iter().chain(memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
        let mut red = Vec::new();
        for (start, number) in starts.take_while(|start| *start < text.len()).zip(self.lines_out..) {
            if self.red_lines.is_empty() {
                break;
            }
            red.extend(self.red_lines.pop_front_if(|red| *red <= number).map(|_| start));
        }
        self.lines_out += count_lines(&text);
        Lines { text, red }
    }
}

fn count_lines(text: &str) -> usize {
    memchr_iter(b'\n', text.as_bytes()).count()
}
