//! The limit: pwsh in a terminal whose reader does nothing but look for the prompt.

use std::io::{Read, Write};

use memchr::memmem;
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::harness::Terminal;

const PROMPT: &str = "function prompt { [Console]::Write([char]27 + ']7777;' + [char]7); 'PS> ' }";
const PROMPT_MARK: &[u8] = b"]7777;";
const CURSOR_QUERY: &[u8] = b"\x1b[6n";

pub struct BareShell {
    reader: Box<dyn Read + Send>,
    writer: Box<dyn Write + Send>,
    buffer: Vec<u8>,
    child: Box<dyn Child + Send + Sync>,
    _master: Box<dyn MasterPty + Send>,
}

impl BareShell {
    /// Returns at the first prompt.
    pub fn start(t: &Terminal) -> Self {
        let mut shell = Self::spawn(t);
        shell.await_prompt();
        shell
    }

    /// In the directory and environment that `t`'s shells get.
    pub fn spawn(t: &Terminal) -> Self {
        let pair = native_pty_system().openpty(PtySize { rows: 48, cols: 160, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new("pwsh");
        command.args(["-NoLogo", "-NoProfile", "-NoExit", "-Command", PROMPT]);
        command.cwd(&t.dir);
        command.env("TERM", "xterm-256color");
        t.command(&[])
            .get_envs()
            .for_each(|(name, value)| value.into_iter().for_each(|value| command.env(name, value)));
        Self {
            child: pair.slave.spawn_command(command).unwrap(),
            reader: pair.master.try_clone_reader().unwrap(),
            writer: pair.master.take_writer().unwrap(),
            buffer: vec![0; 1 << 16],
            _master: pair.master,
        }
    }

    pub fn await_prompt(&mut self) {
        self.read_until(PROMPT_MARK);
    }

    /// Types a line, and returns at the next prompt.
    pub fn run(&mut self, line: &str) {
        self.writer.write_all(format!("{line}\r").as_bytes()).unwrap();
        self.await_prompt();
    }

    /// Lets the line editor start, off the clock: it echoes a key only then.
    pub fn settle(&mut self) {
        self.writer.write_all(b"#").unwrap();
        self.read_until(b"#");
        self.writer.write_all(b"\x7f").unwrap();
        self.read_until(b"\x1b[?25h");
    }

    fn read_until(&mut self, mark: &[u8]) {
        let mut kept = 0;
        loop {
            let end = kept + self.reader.read(&mut self.buffer[kept..]).unwrap();
            assert!(end > kept, "the bare shell ended");
            for _ in memmem::find_iter(&self.buffer[kept.saturating_sub(CURSOR_QUERY.len() - 1)..end], CURSOR_QUERY) {
                self.writer.write_all(b"\x1b[1;5R").unwrap();
            }
            if memmem::find(&self.buffer[..end], mark).is_some() {
                return;
            }
            kept = end.min(8);
            self.buffer.copy_within(end - kept..end, 0);
        }
    }
}

impl Drop for BareShell {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
