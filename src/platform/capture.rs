//! Asks a program one short question.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::{Launch, PipeEvent, run_piped};

/// More output than this is a program that has run away.
const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// The standard output of a program that exits in time, whatever its code. Anything that it started is ended.
pub fn capture_output(launch: Launch, timeout: Duration) -> Option<Vec<u8>> {
    let (sender, events) = mpsc::sync_channel(1);
    let _tree = run_piped(launch, Box::new(move |event| drop(sender.send(event)))).ok()?;
    let (deadline, mut output) = (Instant::now() + timeout, Vec::new());
    while output.len() < MAX_OUTPUT_BYTES {
        match events.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()? {
            PipeEvent::Stdout(bytes) => output.extend(bytes),
            PipeEvent::Stderr(_) => {}
            PipeEvent::Exited(_) => return Some(output),
        }
    }
    None
}
