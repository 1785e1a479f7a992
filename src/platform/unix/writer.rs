//! Types into a terminal without blocking: at once if it has room, else from a thread that ends with the backlog.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use bytes::Bytes;

use super::spawn::ReaperSocket;
use super::terminal::Terminal;
use super::{FOREVER, poll, watch};
use crate::platform::input::{CTRL_C, InputQueue};
use crate::platform::{lock, spawn_thread};

/// What a terminal's input buffer holds.
const WRITE_BYTES: usize = 4096;

#[derive(Clone)]
pub struct Writer {
    terminal: Arc<Terminal>,
    reaper: Arc<ReaperSocket>,
    backlog: Arc<Mutex<PendingInput>>,
}

#[derive(Default)]
struct PendingInput {
    queue: InputQueue,
    has_thread: bool,
}

impl Writer {
    pub fn new(terminal: Arc<Terminal>, reaper: Arc<ReaperSocket>) -> Self {
        Self { terminal, reaper, backlog: Arc::default() }
    }

    pub fn write(&self, bytes: Bytes) -> io::Result<()> {
        let mut backlog = lock(&self.backlog);
        backlog.queue.push(bytes)?;
        if !self.feed(&mut backlog.queue) && !backlog.has_thread {
            let writer = self.clone();
            spawn_thread("input", move || writer.work_off_backlog())?;
            backlog.has_thread = true;
        }
        Ok(())
    }

    pub fn interrupt(&self) {
        lock(&self.backlog).queue.clear();
        self.terminal.discard_input();
        if let Err(error) = self.write(CTRL_C) {
            tracing::warn!("cannot send Ctrl+C: {error}");
        }
    }

    pub fn has_backlog(&self) -> bool {
        lock(&self.backlog).queue.front().is_some()
    }

    /// Makes one write, so that the caller is never held up. Returns whether the queue is now empty.
    fn feed(&self, queue: &mut InputQueue) -> bool {
        if let Some(bytes) = queue.front() {
            match (&self.terminal.master).write(&bytes[..bytes.len().min(WRITE_BYTES)]) {
                Ok(count) => queue.advance(count),
                Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
                // The terminal has hung up, and the exit is on its way.
                Err(_) => queue.clear(),
            }
        }
        queue.front().is_none()
    }

    fn work_off_backlog(&self) {
        let mut watched = [watch(&*self.reaper, libc::POLLIN), watch(&self.terminal.master, libc::POLLOUT)];
        loop {
            poll(&mut watched, FOREVER);
            let mut backlog = lock(&self.backlog);
            if watched[0].revents != 0 || watched[1].revents & libc::POLLHUP != 0 {
                backlog.queue.clear();
            }
            if self.feed(&mut backlog.queue) {
                backlog.has_thread = false;
                return;
            }
        }
    }
}
