//! The bounded queue of input that a terminal has not taken yet.

use std::collections::VecDeque;
use std::io;

use bytes::{Buf, Bytes};

/// Room for the largest paste, 8 MiB, and whatever is typed around it.
const MAX_QUEUED_BYTES: usize = 9 * 1024 * 1024;

pub const CTRL_C: Bytes = Bytes::from_static(b"\x03");

#[derive(Default)]
pub struct InputQueue {
    writes: VecDeque<Bytes>,
    cost: usize,
}

impl InputQueue {
    /// Counted for each write, so that a flood of single keys is bounded in memory too.
    const OVERHEAD: usize = size_of::<Bytes>();

    pub fn push(&mut self, bytes: Bytes) -> io::Result<()> {
        let cost = self.cost + bytes.len() + Self::OVERHEAD;
        if cost > MAX_QUEUED_BYTES {
            let message = format!("over {} MiB of input would be waiting for the program", MAX_QUEUED_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::QuotaExceeded, message));
        }
        if !bytes.is_empty() {
            self.cost = cost;
            self.writes.push_back(bytes);
        }
        Ok(())
    }

    /// What is left of the oldest write.
    pub fn front(&self) -> Option<&Bytes> {
        self.writes.front()
    }

    /// Removes the first `count` bytes of the oldest write.
    pub fn advance(&mut self, count: usize) {
        let Some(front) = self.writes.front_mut() else { return };
        front.advance(count);
        self.cost -= count;
        if front.is_empty() {
            self.writes.pop_front();
            self.cost -= Self::OVERHEAD;
        }
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_past_the_bound_is_refused_whole_until_there_is_room() {
        let paste = Bytes::from(vec![b'x'; 8 << 20]);
        let mut queue = InputQueue::default();
        queue.push(paste.clone()).unwrap();
        assert!(queue.push(paste.clone()).unwrap_err().to_string().contains("9 MiB"));
        queue.advance(paste.len() - 1);
        queue.push(paste.clone()).unwrap();
        assert_eq!(queue.front().unwrap().len(), 1);
        queue.advance(1);
        assert_eq!(queue.front().unwrap().len(), paste.len());
    }
}
