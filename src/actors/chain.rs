//! What travels down a session's chain of actors, and what holds the chain together.

use std::{
    ops::RangeInclusive,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use actix::{Arbiter, ArbiterHandle, Message};
use bytes::Bytes;

use crate::{
    command::Observation,
    platform::Probe,
    shell::ShellEvent,
    terminal::{Query, Size, Text},
};

/// Chunks of output in the chain at once. With none left the reader waits, and the kernel slows the child.
const PERMITS: usize = 4;
/// Output that is slow to draw goes in pieces that take about this long, so that Ctrl+C gets its turn between them.
const PIECE_TIME: Duration = Duration::from_millis(10);
const PIECE_BYTES: RangeInclusive<usize> = 1 << 10..=64 << 10;

/// Counts a session's shells, so that late events of an old one are not taken for the new one's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Generation(u32);

impl Generation {
    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

#[derive(Message)]
#[rtype(result = "()")]
pub struct Batch {
    pub generation: Generation,
    pub events: Vec<Event>,
    pub permit: Option<Permit>,
}

pub enum Event {
    Spawned {
        pid: u32,
    },
    SpawnFailed(String),
    SubmitFailed(String),
    /// A shell that does not respond has used the processor.
    Computing,
    Text(Text),
    Query(Query),
    Shell(ShellEvent),
    Resized(Size),
    /// The `ReplayBuffer` adds the screen to this, and passes it on as `Seen`.
    Probed(Probe),
    Seen(Observation),
    /// Where the cursor stands for the start or the resize that follows.
    Located(Origin),
    Exited(i32),
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub size: Size,
    pub row: u16,
}

/// The reader thread's permits, which bound the output in the chain.
pub struct Permits {
    free: mpsc::Receiver<()>,
    give_back: mpsc::Sender<()>,
    piece_bytes: usize,
}

/// Goes back to the reader when its last copy leaves the chain.
#[derive(Clone)]
pub struct Permit {
    _return: Arc<ReturnOnDrop>,
}

struct ReturnOnDrop(mpsc::Sender<()>);

impl Permits {
    pub fn new() -> Self {
        let (give_back, free) = mpsc::channel();
        (0..PERMITS).for_each(|_| drop(ReturnOnDrop(give_back.clone())));
        Self { free, give_back, piece_bytes: *PIECE_BYTES.end() }
    }

    /// Waits for a permit, and takes what it covers off the front of `bytes`.
    pub fn admit(&mut self, bytes: &mut Bytes) -> (Bytes, Permit) {
        let began = Instant::now();
        // This cannot fail while we hold a sender.
        let _ = self.free.recv();
        let wanted =
            if began.elapsed() > PIECE_TIME { self.piece_bytes / 2 } else { self.piece_bytes + self.piece_bytes / 8 };
        self.piece_bytes = wanted.clamp(*PIECE_BYTES.start(), *PIECE_BYTES.end());
        (
            bytes.split_to(self.piece_bytes.min(bytes.len())),
            Permit { _return: Arc::new(ReturnOnDrop(self.give_back.clone())) },
        )
    }
}

impl Drop for ReturnOnDrop {
    fn drop(&mut self) {
        // The reader may have gone first.
        let _ = self.0.send(());
    }
}

/// Each actor of a session holds one. If any of them panics the whole session stops, so no call waits on half of it.
pub struct PanicGuard(ArbiterHandle);

impl PanicGuard {
    pub fn of_this_thread() -> Self {
        Self(Arbiter::current())
    }
}

impl Drop for PanicGuard {
    fn drop(&mut self) {
        self.0.stop();
    }
}
