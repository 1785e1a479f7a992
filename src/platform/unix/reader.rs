//! Reads a program's output in chunks, up to its exit.

use std::fs::File;
use std::io::{self, Read};
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::spawn::ReaperSocket;
use super::{FOREVER, poll, watch};
use crate::platform::CHUNK_BYTES;

/// More than a terminal or a pipe can hold. What comes after the exit and beyond this is a background child's.
const LAST_OUTPUT_BYTES: usize = 1024 * 1024;
/// This much output without a pause is a flood, in which nobody waits for a single line.
const FLOOD_BYTES: usize = 32 * 1024;
/// How long a chunk of a flood is held open for more. A longer silence ends the flood.
const LINGER: Duration = Duration::from_millis(2);

/// Hands `deliver` each chunk with the index of its source, none of which may block.
/// Returns the exit code after the program's last output, or nothing if the tree was dropped first.
pub fn read_until_exit(sources: &[&File], reaper: &ReaperSocket, mut deliver: impl FnMut(usize, Bytes)) -> Option<i32> {
    let mut watched = vec![watch(reaper, libc::POLLIN)];
    watched.extend(sources.iter().map(|source| watch(source, libc::POLLIN)));
    let mut chunk = Chunk { buffer: vec![0; CHUNK_BYTES], filled: 0 };
    let mut unpaused_bytes = 0;
    loop {
        let waiting_since = Instant::now();
        poll(&mut watched, FOREVER);
        if waiting_since.elapsed() > LINGER {
            unpaused_bytes = 0;
        }
        let [ended, outputs @ ..] = &mut watched[..] else { return None };
        if ended.revents != 0 {
            break;
        }
        for (index, output) in outputs.iter_mut().enumerate().filter(|(_, output)| output.revents != 0) {
            let linger = if unpaused_bytes < FLOOD_BYTES { Duration::ZERO } else { LINGER };
            if chunk.gather(sources[index], linger) == Stream::Closed {
                // `poll` skips a negative descriptor.
                output.fd = -1;
            }
            if let Some(bytes) = chunk.take() {
                unpaused_bytes = (unpaused_bytes + bytes.len()).min(FLOOD_BYTES);
                deliver(index, bytes);
            }
        }
    }
    let code = reaper.exit_code()?;
    for (index, source) in sources.iter().enumerate() {
        for _ in 0..LAST_OUTPUT_BYTES / CHUNK_BYTES {
            let state = chunk.gather(source, Duration::ZERO);
            if let Some(bytes) = chunk.take() {
                deliver(index, bytes);
            }
            if state != Stream::HasMore {
                break;
            }
        }
    }
    Some(code)
}

#[derive(PartialEq)]
enum Stream {
    HasMore,
    Empty,
    Closed,
}

struct Chunk {
    buffer: Vec<u8>,
    filled: usize,
}

impl Chunk {
    /// Reads what is at hand, and what comes within `linger`. One read of a terminal gives 4 KB at most.
    fn gather(&mut self, mut source: &File, linger: Duration) -> Stream {
        let deadline = Instant::now() + linger;
        while self.filled < self.buffer.len() {
            match source.read(&mut self.buffer[self.filled..]) {
                Ok(count @ 1..) => self.filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    let left_ms = deadline.saturating_duration_since(Instant::now()).as_millis() as libc::c_int;
                    if left_ms == 0 || !poll(&mut [watch(source, libc::POLLIN)], left_ms) {
                        return Stream::Empty;
                    }
                }
                Ok(0) | Err(_) => return Stream::Closed,
            }
        }
        Stream::HasMore
    }

    /// A copy of the exact size, so that a key's echo does not pin the whole buffer.
    fn take(&mut self) -> Option<Bytes> {
        let filled = std::mem::take(&mut self.filled);
        (filled > 0).then(|| Bytes::copy_from_slice(&self.buffer[..filled]))
    }
}
