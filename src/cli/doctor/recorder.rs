//! A console that records the bytes which the real one emits.

use std::{
    io,
    sync::{Mutex, PoisonError, mpsc},
    time::Instant,
};

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::redactor::Redactor;
use crate::{
    actors::Console,
    platform::{Backend, Launch, Pty, PtyEvent, Sink},
    terminal::Size,
};

/// The cases print some 100 KB. A recording ends here if a console runs away.
const MAX_RECORDED_BYTES: usize = 1 << 20;

/// What one shell's console emitted.
#[derive(Serialize, Deserialize)]
pub struct Recording {
    pub cols: u16,
    pub rows: u16,
    /// Each read, as the milliseconds since the start and its bytes, a character from U+0000 to U+00FF for each.
    pub output: Vec<(u128, String)>,
}

type Reads = mpsc::Receiver<(u128, Bytes)>;

pub struct Recorder {
    backend: Backend,
    shells: Mutex<Vec<(Size, Reads)>>,
}

impl Recorder {
    pub fn new(backend: Backend) -> Self {
        Self { backend, shells: Mutex::default() }
    }

    pub fn finish(&self, redactor: &Redactor) -> Vec<Recording> {
        let record = |(Size { cols, rows }, reads): (Size, Reads)| {
            let (times, reads): (Vec<u128>, Vec<Bytes>) = reads.try_iter().unzip();
            // Redacted as one, since a name may span two reads.
            let mut bytes = redactor.redact(reads.concat()).into_iter().map(char::from);
            let texts = reads.iter().map(|read| bytes.by_ref().take(read.len()).collect());
            Recording { cols, rows, output: times.into_iter().zip(texts).collect() }
        };
        self.shells.lock().unwrap_or_else(PoisonError::into_inner).drain(..).map(record).collect()
    }
}

impl Console for Recorder {
    fn open(&self, launch: Launch, size: Size, mut sink: Sink) -> io::Result<Box<dyn Pty>> {
        let ((sender, reads), began, mut total) = (mpsc::channel(), Instant::now(), 0);
        self.shells.lock().unwrap_or_else(PoisonError::into_inner).push((size, reads));
        let record = move |event| {
            if let PtyEvent::Output(bytes) = &event
                && total < MAX_RECORDED_BYTES
            {
                total += bytes.len();
                // Nobody listens once the report is finished.
                let _ = sender.send((began.elapsed().as_millis(), bytes.clone()));
            }
            sink(event);
        };
        self.backend.open(launch, size, Box::new(record))
    }

    fn paints_frames(&self) -> bool {
        self.backend.paints_frames()
    }
}
