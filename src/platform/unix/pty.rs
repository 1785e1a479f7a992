//! A shell in a Unix pseudo-terminal.

use std::io;
use std::sync::Arc;

use bytes::Bytes;

use super::hints;
use super::kernel::Observer;
use super::limits::ensure_free_descriptors;
use super::reader::read_until_exit;
use super::spawn::{Output, ProcessTree, spawn};
use super::terminal::Terminal;
use super::writer::Writer;
use crate::platform::{Backend, Launch, Probe, Pty, PtyEvent, Reading, Sink};

pub fn describe_console(_backend: Backend) -> String {
    "the system's pseudo-terminal".to_owned()
}

/// A Unix terminal passes bytes on in order.
pub fn paints_frames(_backend: Backend) -> bool {
    false
}

pub fn open_pty(launch: Launch, cols: u16, rows: u16, _backend: Backend, mut sink: Sink) -> io::Result<Box<dyn Pty>> {
    ensure_free_descriptors().map_err(|error| launch.failed(error))?;
    let terminal = Arc::new(Terminal::open(cols, rows)?);
    let source = Arc::clone(&terminal);
    let tree = spawn(&launch, Output::Terminal(&terminal), move |reaper| {
        if let Some(code) = read_until_exit(&[&source.master], reaper, |_, bytes| sink(PtyEvent::Output(bytes))) {
            sink(PtyEvent::Exited(code));
        }
    })?;
    let writer = Writer::new(Arc::clone(&terminal), Arc::clone(&tree.socket));
    Ok(Box::new(UnixPty { tree, terminal, writer, observer: Observer::default(), replied_last: false }))
}

struct UnixPty {
    tree: ProcessTree,
    terminal: Arc<Terminal>,
    writer: Writer,
    observer: Observer,
    replied_last: bool,
}

impl Pty for UnixPty {
    fn pid(&self) -> u32 {
        self.tree.root as u32
    }

    fn write(&mut self, bytes: Bytes) -> io::Result<()> {
        self.replied_last = false;
        self.writer.write(bytes)
    }

    fn reply(&mut self, bytes: Bytes) {
        if !(std::mem::replace(&mut self.replied_last, true) && self.writer.has_backlog()) {
            let _ = self.writer.write(bytes);
        }
    }

    fn interrupt(&mut self) {
        self.writer.interrupt();
    }

    fn forewarn(&mut self) -> bool {
        let shell = self.tree.root;
        // SAFETY: the call only sends a signal.
        self.terminal.signalled_group() == Some(shell)
            && self.processes().len() > 1
            && unsafe { libc::kill(shell, libc::SIGINT) } == 0
    }

    fn resume_output(&mut self) {
        self.terminal.resume_output();
    }

    fn resize(&mut self, cols: u16, rows: u16) {
        self.terminal.resize(cols, rows);
    }

    fn probe(&mut self, portable: bool) -> Probe {
        let reading = if portable {
            hints::reading(&self.tree, &self.terminal)
        } else if self.writer.has_backlog() {
            Reading::No
        } else {
            self.observer.reading(&self.tree, &self.terminal)
        };
        let cpu = (!matches!(reading, Reading::Yes | Reading::No)).then(|| self.observer.cpu(&self.tree));
        Probe { reading, echo: self.terminal.echo(), cpu }
    }

    fn processes(&self) -> Vec<u32> {
        self.tree.pids().into_iter().map(|pid| pid as u32).collect()
    }
}
