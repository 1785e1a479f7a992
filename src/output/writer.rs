//! Writes one command's output, keeping its start and its end.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};

use super::output_store::OutputStore;
use super::stored_output::{Offset, count_lines};
use crate::platform::create_private_file;

/// How much of each end of a command's output is kept.
const END_BYTES: u64 = 32 << 20;
/// The unit in which a flood's middle is dropped, and the most that is read to find a line by its number.
const SEGMENT_BYTES: u64 = 2 << 20;
/// Turns a flood's small batches into few system calls.
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Written {
    pub lines: u64,
    /// What is on disk.
    pub bytes: u64,
    /// Why not all of it is.
    pub fault: Option<String>,
}

pub struct Writer {
    outputs: OutputStore,
    id: String,
    pub(super) end_bytes: u64,
    pub(super) segment_bytes: u64,
    /// Just past all that was pushed, written or not.
    end: Offset,
    in_line: bool,
    /// The segment being written, and the byte that it starts at.
    segment: Option<(BufWriter<File>, u64)>,
    /// The starts of the segments that may yet be dropped.
    tail: VecDeque<Offset>,
    bytes_on_disk: u64,
    fault: Option<String>,
}

impl Writer {
    pub(super) fn new(outputs: OutputStore, id: &str) -> Writer {
        outputs.running().insert(id.to_owned());
        Writer {
            outputs,
            id: id.to_owned(),
            end_bytes: END_BYTES,
            segment_bytes: SEGMENT_BYTES,
            end: Offset::default(),
            in_line: false,
            segment: None,
            tail: VecDeque::new(),
            bytes_on_disk: 0,
            fault: None,
        }
    }

    /// Makes the file now, while the command works, so that its answer need not wait for that.
    pub fn open_ahead(&mut self) {
        // A fault matters only if there is output, and the first write then meets it again.
        let _ = self.begin_segment();
    }

    /// After a fault, such as a full disk, lines are only counted.
    pub fn push(&mut self, mut text: &str) {
        while !text.is_empty() {
            let (piece, rest) = text.split_at(self.piece_length(text));
            self.attempt(|writer| writer.write(piece));
            self.end.byte += piece.len() as u64;
            self.end.line += count_lines(piece.as_bytes());
            self.in_line = !piece.ends_with('\n');
            text = rest;
        }
    }

    /// Lets [`OutputStore::open`] see all that was pushed.
    pub fn flush(&mut self) {
        self.attempt(|writer| writer.segment.as_mut().map_or(Ok(()), |(file, _)| file.flush()));
    }

    /// Output that is `permanent` outlives the server.
    pub fn finish(&mut self, permanent: bool) -> Written {
        self.flush();
        if self.segment.take().is_some() && self.end.byte == 0 {
            self.outputs.remove(&self.id);
        }
        if permanent
            && self.end.byte > 0
            && let Err(error) = self.outputs.make_permanent(&self.id)
        {
            self.fault.get_or_insert(format!("the output is kept only until the server exits: {error}"));
        }
        self.outputs.running().remove(&self.id);
        Written { lines: self.end.line + u64::from(self.in_line), bytes: self.bytes_on_disk, fault: self.fault.take() }
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Writer) -> io::Result<()>) {
        if self.fault.is_none()
            && let Err(error) = work(self)
        {
            self.fault = Some(format!("not all of the output could be kept: {error}"));
            self.outputs.mark_cut(&self.id);
            // Unlike a drop, this does not try the buffer again.
            drop(self.segment.take().map(|(file, _)| file.into_parts()));
        }
    }

    /// At most a segment's worth, ending with a line where it can.
    fn piece_length(&self, text: &str) -> usize {
        let most = text.ceil_char_boundary(self.segment_bytes as usize);
        if most == text.len() { most } else { text[..most].rfind('\n').map_or(most, |at| at + 1) }
    }

    fn write(&mut self, piece: &str) -> io::Result<()> {
        // A segment ends with a line, unless the line will not end.
        let full = if self.in_line { 2 * self.segment_bytes } else { self.segment_bytes };
        let is_full = self.segment.as_ref().is_none_or(|(_, start)| self.end.byte - start >= full);
        // A file that was opened ahead may have been deleted since.
        if is_full || (self.end.byte == 0 && !self.outputs.segment(&self.id, self.end)?.exists()) {
            self.begin_segment()?;
        }
        if let Some((file, _)) = &mut self.segment {
            file.write_all(piece.as_bytes())?;
            self.bytes_on_disk += piece.len() as u64;
        }
        Ok(())
    }

    fn begin_segment(&mut self) -> io::Result<()> {
        if let Some((file, _)) = &mut self.segment {
            file.flush()?;
        }
        while self.tail.len() > 1 && self.end.byte - self.tail[1].byte >= self.end_bytes {
            // A segment that Windows will not let go of yet is only kept longer.
            if fs::remove_file(self.outputs.segment(&self.id, self.tail[0])?).is_ok() {
                self.bytes_on_disk -= self.tail[1].byte - self.tail[0].byte;
            }
            self.tail.pop_front();
        }
        let path = self.outputs.segment(&self.id, self.end)?;
        let file = create_private_file(&path).or_else(|_| {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            create_private_file(&path)
        })?;
        self.segment = Some((BufWriter::with_capacity(BUFFER_BYTES, file), self.end.byte));
        if self.end.byte >= self.end_bytes {
            self.tail.push_back(self.end);
        }
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.outputs.running().remove(&self.id);
    }
}
