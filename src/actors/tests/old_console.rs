//! A real terminal behind a model of a Windows console that paints frames.

use std::{
    io, mem,
    sync::{
        Arc, Mutex, Weak,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use bytes::Bytes;
use rand::{RngExt, SeedableRng, rngs::SmallRng};

use crate::{
    actors::Console,
    platform::{Backend, Echo, Launch, Probe, Pty, PtyEvent, Sink},
    terminal::{
        Size,
        conhost::{Conhost, Release},
        old_conpty::OldConpty,
    },
};

/// The host sleeps for 8 ms between frames, which Windows' timer may stretch to 16.
const FRAME_INTERVAL_MS: std::ops::RangeInclusive<u64> = 8..=16;

/// Successive seeds take turns at the models, and vary when frames are painted.
pub struct OldConsole {
    pub seed: u64,
}

impl OldConsole {
    pub const MODELS: usize = 3;

    /// The release of Windows 10 that is modelled. None stands for Windows 11.
    pub fn release(&self) -> Option<Release> {
        [Some(Release::V22H2), Some(Release::V1809), None][self.seed as usize % Self::MODELS]
    }
}

enum Model {
    Windows10(Box<Conhost>),
    Windows11(Box<OldConpty>),
}

struct Parts {
    pty: Box<dyn Pty>,
    model: Model,
    random: SmallRng,
}

impl Parts {
    /// The render thread may take its turn between any two writes. Their bounds are lost, so any control character is one.
    fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        let (painted, answers) = match &mut self.model {
            Model::Windows10(host) => {
                let from = self.random.random_range(0..=bytes.len());
                let gap = bytes[from..].iter().position(u8::is_ascii_control).map_or(bytes.len(), |at| from + at);
                let (before, after) = bytes.split_at(gap);
                let mut painted = host.continue_write(before);
                if self.random.random_ratio(1, 4) {
                    painted.extend(host.frame());
                }
                painted.extend(host.continue_write(after));
                (painted, mem::take(&mut host.answers))
            }
            Model::Windows11(console) => (console.feed(bytes), mem::take(&mut console.answers)),
        };
        self.pty.reply(answers.into());
        painted
    }

    fn frame(&mut self) -> Vec<u8> {
        match &mut self.model {
            Model::Windows10(host) => host.frame(),
            Model::Windows11(console) => console.frame(),
        }
    }
}

struct PaintedPty(Arc<Mutex<Parts>>);

impl Console for OldConsole {
    fn open(&self, launch: Launch, size: Size, mut sink: Sink) -> io::Result<Box<dyn Pty>> {
        let (sender, events) = mpsc::sync_channel(1);
        let pty = Backend::System.open(launch, size, Box::new(move |event| drop(sender.send(event))))?;
        let model = match self.release() {
            Some(release) => Model::Windows10(Conhost::new(release, size).into()),
            None => {
                let mut console = OldConpty::new(self.seed, size);
                sink(PtyEvent::Output(console.start().into()));
                Model::Windows11(console.into())
            }
        };
        let parts = Arc::new(Mutex::new(Parts { pty, model, random: SmallRng::seed_from_u64(self.seed) }));
        let painters = Arc::downgrade(&parts);
        std::thread::spawn(move || paint(&painters, &events, sink));
        Ok(Box::new(PaintedPty(parts)))
    }

    fn paints_frames(&self) -> bool {
        true
    }
}

fn paint(parts: &Weak<Mutex<Parts>>, events: &Receiver<PtyEvent>, mut sink: Sink) -> Option<()> {
    let mut frame_at = Instant::now();
    loop {
        let event = events.recv_timeout(frame_at.saturating_duration_since(Instant::now()));
        // The sink may block, so it is called without the lock.
        let painted = {
            let parts = parts.upgrade()?;
            let mut parts = parts.lock().unwrap();
            match &event {
                Ok(PtyEvent::Output(bytes)) => parts.feed(bytes),
                Ok(PtyEvent::Exited(_)) | Err(RecvTimeoutError::Timeout) => {
                    frame_at = Instant::now() + Duration::from_millis(parts.random.random_range(FRAME_INTERVAL_MS));
                    parts.frame()
                }
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        };
        if !painted.is_empty() {
            sink(PtyEvent::Output(painted.into()));
        }
        if let Ok(exit @ PtyEvent::Exited(_)) = event {
            sink(exit);
        }
    }
}

impl Pty for PaintedPty {
    fn pid(&self) -> u32 {
        self.0.lock().unwrap().pty.pid()
    }

    fn write(&mut self, bytes: Bytes) -> io::Result<()> {
        let Parts { pty, model, .. } = &mut *self.0.lock().unwrap();
        match model {
            Model::Windows10(_) => pty.write(bytes),
            Model::Windows11(console) => pty.write(console.input(&bytes).into()),
        }
    }

    fn interrupt(&mut self) {
        self.0.lock().unwrap().pty.interrupt();
    }

    fn resize(&mut self, cols: u16, rows: u16) {
        let Parts { pty, model, .. } = &mut *self.0.lock().unwrap();
        match model {
            Model::Windows10(host) => host.resize(Size { cols, rows }),
            Model::Windows11(console) => console.resize(Size { cols, rows }),
        }
        pty.resize(cols, rows);
    }

    /// The worst case on Windows, in which nothing can attach to the console.
    fn probe(&mut self, _portable: bool) -> Probe {
        Probe { echo: Echo::Unknown, ..self.0.lock().unwrap().pty.probe(true) }
    }

    fn processes(&self) -> Vec<u32> {
        self.0.lock().unwrap().pty.processes()
    }
}
