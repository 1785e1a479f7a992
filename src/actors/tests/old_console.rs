//! A real terminal behind the stand-in for the console of Windows 10.

use std::{
    io,
    sync::{
        Arc, Mutex, Weak,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use bytes::Bytes;

use crate::{
    actors::Console,
    platform::{Backend, Echo, Launch, Probe, Pty, PtyEvent, Sink},
    terminal::{Size, old_conpty::OldConpty},
};

/// The real one paints about 60 times a second.
const FRAME_INTERVAL: Duration = Duration::from_millis(16);

pub struct OldConsole {
    pub seed: u64,
}

struct Parts {
    pty: Box<dyn Pty>,
    console: OldConpty,
}

struct PaintedPty(Arc<Mutex<Parts>>);

impl Console for OldConsole {
    fn open(&self, launch: Launch, size: Size, mut sink: Sink) -> io::Result<Box<dyn Pty>> {
        let (sender, events) = mpsc::sync_channel(1);
        let pty = Backend::System.open(launch, size, Box::new(move |event| drop(sender.send(event))))?;
        let mut console = OldConpty::new(self.seed, size);
        sink(PtyEvent::Output(console.start().into()));
        let parts = Arc::new(Mutex::new(Parts { pty, console }));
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
            let Parts { pty, console } = &mut *parts.lock().unwrap();
            let painted = match &event {
                Ok(PtyEvent::Output(bytes)) => console.feed(bytes),
                Ok(PtyEvent::Exited(_)) | Err(RecvTimeoutError::Timeout) => {
                    frame_at = Instant::now() + FRAME_INTERVAL;
                    console.frame()
                }
                Err(RecvTimeoutError::Disconnected) => return None,
            };
            pty.reply(std::mem::take(&mut console.answers).into());
            painted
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
        let Parts { pty, console } = &mut *self.0.lock().unwrap();
        pty.write(console.input(&bytes).into())
    }

    fn interrupt(&mut self) {
        self.0.lock().unwrap().pty.interrupt();
    }

    fn resize(&mut self, cols: u16, rows: u16) {
        let Parts { pty, console } = &mut *self.0.lock().unwrap();
        console.resize(Size { cols, rows });
        pty.resize(cols, rows);
    }

    /// Windows shows neither who reads nor the console's modes.
    fn probe(&mut self, _portable: bool) -> Probe {
        Probe { echo: Echo::Unknown, ..self.0.lock().unwrap().pty.probe(true) }
    }

    fn processes(&self) -> Vec<u32> {
        self.0.lock().unwrap().pty.processes()
    }
}
