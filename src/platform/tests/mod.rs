//! The platform, tried on real processes.

mod everywhere;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::sync::mpsc::{Receiver, channel, sync_channel};
use std::time::{Duration, Instant};

use regex::Regex;

use super::*;

/// Only reached when a test fails. pwsh is slow to start under Wine on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn launch(program: &str, args: &[&str]) -> Launch {
    let mut env = fresh_environment();
    set_variable(&mut env, "TERM", "xterm-256color");
    let args = args.iter().map(OsString::from).collect();
    Launch { program: program.into(), args, cwd: std::env::temp_dir(), env, scratch: None }
}

fn pwsh(script: &str) -> Launch {
    launch("pwsh", &["-NoLogo", "-NoProfile", "-Command", script])
}

fn backends() -> Vec<Backend> {
    Backend::AVAILABLE.into()
}

/// For what announces itself by no event, such as the end of a process that is not our child.
#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A terminal whose queries are answered, and whose output is read only as far as a test asks.
struct Session {
    pty: Box<dyn Pty>,
    events: Receiver<PtyEvent>,
    /// The output after the last match.
    unseen: Vec<u8>,
}

impl Session {
    #[cfg(unix)]
    fn open(launch: Launch) -> Self {
        Self::open_on(Backend::default(), launch)
    }

    fn open_on(backend: Backend, launch: Launch) -> Self {
        let (sender, events) = sync_channel(4);
        let pty = open_pty(launch, 100, 30, backend, Box::new(move |event| drop(sender.send(event)))).unwrap();
        Self { pty, events, unseen: Vec::new() }
    }

    fn send(&mut self, text: &str) {
        self.pty.write(Bytes::copy_from_slice(text.as_bytes())).unwrap();
    }

    /// Takes in one event, and gives the exit code if that was it.
    fn take(&mut self, event: PtyEvent) -> Option<i32> {
        let bytes = match event {
            PtyEvent::Output(bytes) => bytes,
            PtyEvent::Exited(code) => return Some(code),
        };
        for (query, answer) in [("\x1b[6n", "\x1b[1;1R"), ("\x1b[c", "\x1b[?62;22c")] {
            String::from_utf8_lossy(&bytes).matches(query).for_each(|_| self.send(answer));
        }
        self.unseen.extend(bytes);
        None
    }

    #[track_caller]
    fn step(&mut self) -> Option<i32> {
        match self.events.recv_timeout(PATIENCE) {
            Ok(event) => self.take(event),
            Err(error) => panic!("{error}, after {:?}", self.text()),
        }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.unseen).into_owned()
    }

    /// Waits for `pattern`, and gives its last group.
    #[track_caller]
    fn expect(&mut self, pattern: &str) -> String {
        let regex = Regex::new(pattern).unwrap();
        loop {
            let text = self.text();
            if let Some(found) = regex.captures(&text) {
                self.unseen = text.as_bytes()[found.get_match().end()..].to_vec();
                return found[found.len() - 1].to_owned();
            }
            assert_eq!(self.step(), None, "exited before {pattern:?}, after {text:?}");
        }
    }

    /// Waits for a process id, printed as `pid=123;`.
    #[track_caller]
    fn expect_pid(&mut self) -> u32 {
        self.expect(r"pid=(\d+);").parse().unwrap()
    }

    #[track_caller]
    fn exit_code(&mut self) -> i32 {
        loop {
            if let Some(code) = self.step() {
                return code;
            }
        }
    }
}

struct Finished {
    tree: ProcessTree,
    stdout: String,
    stderr: String,
    code: i32,
}

fn run(launch: Launch) -> Finished {
    let (sender, events) = channel();
    let tree = run_piped(launch, Box::new(move |event| drop(sender.send(event)))).unwrap();
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    loop {
        match events.recv_timeout(PATIENCE).unwrap() {
            PipeEvent::Stdout(bytes) => stdout.extend(bytes),
            PipeEvent::Stderr(bytes) => stderr.extend(bytes),
            PipeEvent::Exited(code) => {
                let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
                return Finished { tree, stdout, stderr, code };
            }
        }
    }
}
