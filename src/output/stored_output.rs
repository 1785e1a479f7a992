//! A command's output, addressed by byte as if it were whole, though its middle may be gone.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use anyhow::Result;

/// How much is read at once: small enough to stay in the processor's cache.
pub const BLOCK_BYTES: u64 = 256 << 10;

/// A byte of the whole output, and the number of the line that it is in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offset {
    pub byte: u64,
    pub line: u64,
}

#[derive(Debug, Default)]
pub struct TextPiece {
    pub text: String,
    pub next: Option<u64>,
    pub has_gap: bool,
}

enum Content {
    File(File),
    Memory(String),
}

struct Part {
    span: Range<u64>,
    source: Content,
}

/// Reading moves the files' cursors, so one thread reads at a time.
pub struct StoredOutput {
    /// In order. A hole between two is output that was dropped.
    parts: Vec<Part>,
    /// The offsets whose line is known without counting: the start, and that of each segment.
    pub(super) line_index: Vec<Offset>,
    /// Where the text that may still change begins.
    pub(super) final_bytes: u64,
    /// Some of it has been deleted, or could not be written. Only [`StoredOutput::with_pending`] can tell.
    pub is_incomplete: bool,
}

impl StoredOutput {
    pub fn from_text(text: String) -> StoredOutput {
        let final_bytes = text.len() as u64;
        StoredOutput {
            parts: vec![Part { span: 0..final_bytes, source: Content::Memory(text) }],
            line_index: vec![Offset::default()],
            final_bytes,
            is_incomplete: false,
        }
    }

    pub(super) fn from_segments(mut segments: Vec<(Offset, File)>) -> io::Result<StoredOutput> {
        segments.sort_unstable_by_key(|(start, _)| start.byte);
        let mut output =
            StoredOutput { parts: Vec::new(), line_index: Vec::new(), final_bytes: 0, is_incomplete: false };
        for (start, file) in segments {
            output.final_bytes = start.byte + file.metadata()?.len();
            output.line_index.push(start);
            output.parts.push(Part { span: start.byte..output.final_bytes, source: Content::File(file) });
        }
        Ok(output)
    }

    /// Adds the lines of a running command that are not on disk yet. They follow `earlier_bytes` that should be.
    pub fn with_pending(mut self, earlier_bytes: u64, mut text: String) -> StoredOutput {
        let start = self.end();
        self.is_incomplete = start < earlier_bytes;
        // What the disk has may end within a line, and joining the two would make one that was never printed.
        if self.is_incomplete && start > 0 && !text.is_empty() {
            text.insert(0, '\n');
        }
        self.parts.push(Part { span: start..start + text.len() as u64, source: Content::Memory(text) });
        self
    }

    /// All of it, in batches of whole lines where they fit. One line says what was dropped.
    pub fn each_batch(&self, mut take: impl FnMut(&str)) -> Result<()> {
        let mut position = Offset::default();
        let mut in_line = false;
        while let Some(range) = self.contiguous_from(position.byte) {
            if range.start > position.byte {
                let resumed = self.indexed_offset(range.start);
                take(&format!("{}{}\n", if in_line { "\n" } else { "" }, gap_note(position.line..resumed.line)));
                position = resumed;
            }
            let (span, mut text) = self.text(position.byte..position.byte + BLOCK_BYTES)?;
            if span.is_empty() {
                position.byte = range.end;
                continue;
            }
            text.truncate(text.rfind('\n').map_or(text.len(), |at| at + 1));
            take(&text);
            in_line = !text.ends_with('\n');
            position =
                Offset { byte: span.start + text.len() as u64, line: position.line + count_lines(text.as_bytes()) };
        }
        if in_line {
            take("\n");
        }
        Ok(())
    }

    /// Exact text from the byte `from` on, and where to go on. A note stands for what was dropped.
    pub fn text_from(&self, from: u64, most_bytes: u64) -> Result<TextPiece> {
        let Some(range) = self.contiguous_from(from) else { return Ok(TextPiece::default()) };
        let (span, mut text) = self.text(range.start.max(from)..range.start.max(from) + most_bytes)?;
        let has_gap = range.start > from;
        if has_gap {
            let known = self.indexed_offset(from);
            let lines =
                known.line + count_lines(&self.bytes(known.byte..from)?.1)..self.indexed_offset(range.start).line;
            let in_line = self.bytes(from.saturating_sub(1)..from)?.1 != b"\n";
            text.insert_str(0, &format!("{}{}\n", if in_line { "\n" } else { "" }, gap_note(lines)));
        }
        // The output may end in half a character, if the disk was full.
        let next = if span.is_empty() { range.end } else { span.end };
        Ok(TextPiece { text, next: (next < self.end()).then_some(next), has_gap })
    }

    pub(super) fn holds(&self, text: &str) -> io::Result<bool> {
        let (finder, mut at) = (memchr::memmem::Finder::new(text), 0);
        while let Some(range) = self.contiguous_from(at) {
            at = at.max(range.start);
            // Blocks overlap by the text's length, so that it is found across their edges.
            if finder.find(&self.bytes(at..at + BLOCK_BYTES + text.len() as u64)?.1).is_some() {
                return Ok(true);
            }
            at = range.end.min(at + BLOCK_BYTES);
        }
        Ok(false)
    }

    pub(super) fn end(&self) -> u64 {
        self.parts.last().map_or(0, |part| part.span.end)
    }

    /// The unbroken bytes around `byte`, or else the next such.
    pub(super) fn contiguous_from(&self, byte: u64) -> Option<Range<u64>> {
        let mut ranges = self.parts.chunk_by(|part, next| part.span.end == next.span.start);
        ranges.find_map(|parts| {
            let range = parts.first()?.span.start..parts.last()?.span.end;
            (byte < range.end && !range.is_empty()).then_some(range)
        })
    }

    /// The last indexed offset at or before `byte`.
    pub(super) fn indexed_offset(&self, byte: u64) -> Offset {
        self.line_index.iter().rfind(|known| known.byte <= byte).copied().unwrap_or_default()
    }

    /// The first unbroken bytes within `span`, and where they start.
    pub(super) fn bytes(&self, span: Range<u64>) -> io::Result<(u64, Vec<u8>)> {
        let range = self.contiguous_from(span.start).unwrap_or_default();
        let span = span.start.max(range.start)..span.end.min(range.end);
        let mut bytes = vec![0; span.end.saturating_sub(span.start) as usize];
        for part in &self.parts {
            let shared = span.start.max(part.span.start)..span.end.min(part.span.end);
            if shared.is_empty() {
                continue;
            }
            let into = &mut bytes[(shared.start - span.start) as usize..(shared.end - span.start) as usize];
            let from = shared.start - part.span.start;
            match &part.source {
                Content::Memory(text) => into.copy_from_slice(&text.as_bytes()[from as usize..][..into.len()]),
                Content::File(file) => {
                    let mut file = file;
                    file.seek(SeekFrom::Start(from))?;
                    file.read_exact(into)?;
                }
            }
        }
        Ok((span.start, bytes))
    }

    /// Like `bytes`, less the characters that the span cuts through.
    pub(super) fn text(&self, span: Range<u64>) -> io::Result<(Range<u64>, String)> {
        let (start, mut bytes) = self.bytes(span)?;
        let cut = bytes.iter().take_while(|&&byte| byte & 0xc0 == 0x80).count();
        bytes.drain(..cut);
        let text = String::from_utf8(bytes).or_else(|error| match error.utf8_error().error_len() {
            None => Ok(String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into_owned()),
            Some(_) => Err(io::Error::other("the kept output is damaged")),
        })?;
        let start = start + cut as u64;
        Ok((start..start + text.len() as u64, text))
    }
}

pub fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// Stands in for the lines that the writer dropped.
pub fn gap_note(lines: Range<u64>) -> String {
    let what = match lines.is_empty() {
        true => format!("the middle of line {} was", lines.start),
        false => format!("lines {} to {} were", lines.start, lines.end - 1),
    };
    format!("[... {what} not kept: only the first and last 32 MiB of a command's output are]")
}
