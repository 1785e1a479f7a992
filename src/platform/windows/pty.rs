//! A shell in a ConPTY. Every call into a console may block, so each kind has a thread: output, input, and the end.

use std::io;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::console::{Console, Input, Resize};
use super::job::{Job, ProcessTree, exit_code};
use super::observer::Observer;
use crate::platform::input::{CTRL_C, InputQueue};
use crate::platform::{Backend, Echo, Launch, Probe, Pty, PtyEvent, Reading, Sink, lock, spawn_thread};

/// A paste goes in pieces of this size, so that Ctrl+C never waits behind much of it.
const WRITE_BYTES: usize = 4096;
const ESC: u8 = 0x1b;
/// A tree that uses more than this share of a core is working.
const BUSY_CPU_SHARE: f64 = 0.5;

pub fn open_pty(launch: Launch, cols: u16, rows: u16, backend: Backend, sink: Sink) -> io::Result<Box<dyn Pty>> {
    let program = launch.locate()?;
    let Console { pid, process, resize, output, input } =
        Console::open(backend, &program, &launch, cols, rows).map_err(|error| launch.failed(error))?;
    // Neither crate can start a process suspended, so this comes first, while the shell is still loading.
    let job = Job::around(&process, &program).map_err(|error| launch.failed(error))?;
    let shared =
        Arc::new(Shared { requests: Mutex::default(), changed: Condvar::new(), resize: Mutex::new(Some(resize)) });
    let pty = WindowsPty {
        pid,
        observer: None,
        cpu_sample: None,
        shared: Arc::clone(&shared),
        tree: ProcessTree { job: Arc::clone(&job), scratch: launch.scratch },
    };

    let (exited, exit) = mpsc::channel();
    let (reader, writer) = (Arc::clone(&shared), Arc::clone(&shared));
    spawn_thread("output", move || reader.pass_on(output, &exit, sink))?;
    spawn_thread("input", move || writer.carry_out_requests(input))?;
    spawn_thread("exit", move || {
        let _ = exited.send(exit_code(&process));
        // The last output comes when the console closes, which waits for every program that is attached to it.
        job.terminate();
        shared.request(|requests| requests.exited = true);
        let console = lock(&shared.resize).take();
        drop(console);
    })?;
    Ok(Box::new(pty))
}

struct Shared {
    requests: Mutex<Requests>,
    changed: Condvar,
    resize: Mutex<Option<Resize>>,
}

#[derive(Default)]
struct Requests {
    input: InputQueue,
    /// Columns and rows. Only the latest counts.
    size: Option<(u16, u16)>,
    exited: bool,
    dropped: bool,
}

impl Shared {
    fn request<T>(&self, change: impl FnOnce(&mut Requests) -> T) -> T {
        let outcome = change(&mut lock(&self.requests));
        self.changed.notify_one();
        outcome
    }

    /// Reads to the end even when nobody listens: a console with unread output never closes.
    fn pass_on(&self, output: impl Iterator<Item = Bytes>, exit: &Receiver<i32>, mut sink: Sink) {
        let mut deliver = |event| {
            if !lock(&self.requests).dropped {
                sink(event);
            }
        };
        output.for_each(|bytes| deliver(PtyEvent::Output(bytes)));
        if let Ok(code) = exit.recv() {
            deliver(PtyEvent::Exited(code));
        }
    }

    fn carry_out_requests(&self, mut input: Input) {
        let over = |requests: &Requests| requests.exited || requests.dropped;
        let idle =
            |requests: &mut Requests| !over(requests) && requests.size.is_none() && requests.input.front().is_none();
        loop {
            let mut requests =
                self.changed.wait_while(lock(&self.requests), idle).unwrap_or_else(PoisonError::into_inner);
            if over(&requests) {
                return;
            }
            let (size, piece) = (requests.size.take(), take_piece(&mut requests.input));
            drop(requests);
            if let Some((cols, rows)) = size
                && let Some(Err(error)) = lock(&self.resize).as_ref().map(|resize| resize(cols, rows))
            {
                tracing::warn!("cannot resize the console: {error}");
            }
            if let Some(Err(error)) = piece.map(|piece| input(&piece)) {
                tracing::warn!("cannot type into the console: {error}");
            }
        }
    }
}

/// The next write. It stops short of an escape sequence that it might cut, which the console would take for keys.
fn take_piece(queue: &mut InputQueue) -> Option<Bytes> {
    let bytes = queue.front()?;
    let length = match bytes.get(..WRITE_BYTES) {
        Some(piece) => piece.iter().rposition(|&byte| byte == ESC).filter(|&start| start > 0).unwrap_or(WRITE_BYTES),
        None => bytes.len(),
    };
    let piece = bytes.slice(..length);
    queue.advance(length);
    Some(piece)
}

struct WindowsPty {
    pid: u32,
    shared: Arc<Shared>,
    tree: ProcessTree,
    /// Started at the first probe, which most commands never need.
    observer: Option<io::Result<Observer>>,
    /// The tree's processor time at the last probe.
    cpu_sample: Option<(Instant, Duration)>,
}

impl WindowsPty {
    fn observe(&mut self) -> Option<(Reading, Echo)> {
        let start = || Observer::start().inspect_err(|error| tracing::warn!("cannot observe the console: {error}"));
        Some(self.observer.get_or_insert_with(start).as_mut().ok()?.observe(self.pid))
    }

    /// Whether the tree has worked since the last probe.
    fn is_busy(&mut self, cpu: Duration) -> bool {
        let earlier = self.cpu_sample.replace((Instant::now(), cpu));
        earlier.is_some_and(|(taken, before)| cpu.saturating_sub(before) > taken.elapsed().mul_f64(BUSY_CPU_SHARE))
    }
}

impl Pty for WindowsPty {
    fn pid(&self) -> u32 {
        self.pid
    }

    fn notice(&self) -> Option<String> {
        self.tree.job.notice()
    }

    fn write(&mut self, bytes: Bytes) -> io::Result<()> {
        self.shared.request(|requests| requests.input.push(bytes))
    }

    fn interrupt(&mut self) {
        self.shared.request(|requests| {
            requests.input.clear();
            // An empty queue has room.
            let _ = requests.input.push(CTRL_C);
        });
    }

    fn resize(&mut self, cols: u16, rows: u16) {
        self.shared.request(|requests| requests.size = Some((cols, rows)));
    }

    fn probe(&mut self, portable: bool) -> Probe {
        let (reading, echo) = self.observe().unwrap_or((Reading::Unknown, Echo::Unknown));
        let cpu = self.tree.job.cpu();
        let has_backlog = lock(&self.shared.requests).input.front().is_some();
        let reading = match reading {
            _ if portable => Reading::Unknown,
            // A program may listen for keys while it works.
            Reading::Yes if has_backlog || self.is_busy(cpu.unwrap_or_default()) => Reading::No,
            seen => seen,
        };
        Probe { reading, echo, cpu }
    }

    fn processes(&self) -> Vec<u32> {
        self.tree.job.processes()
    }
}

impl Drop for WindowsPty {
    fn drop(&mut self) {
        self.shared.request(|requests| requests.dropped = true);
    }
}
