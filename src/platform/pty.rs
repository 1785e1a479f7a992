//! What a terminal offers on every platform.

use std::io;
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// Which console runs the shell on Windows. Elsewhere it has no effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// Microsoft's current ConPTY, shipped beside the exe.
    #[cfg_attr(all(windows, feature = "winpty"), default)]
    Winpty,
    /// The console that is part of Windows.
    #[cfg_attr(not(all(windows, feature = "winpty")), default)]
    System,
}

impl Backend {
    /// Those that this build can open.
    pub const AVAILABLE: &[Self] =
        if cfg!(all(windows, feature = "winpty")) { &[Self::System, Self::Winpty] } else { &[Self::System] };
}

#[derive(Debug)]
pub enum PtyEvent {
    Output(Bytes),
    /// The shell's process ended: sent once, after its last output. A signal gives 128 plus its number.
    Exited(i32),
}

/// Called on the reader's thread. By blocking, it slows the shell down.
pub type Sink = Box<dyn FnMut(PtyEvent) + Send>;

/// A shell in a terminal. No method waits for the shell. Dropping it ends the whole tree, detached children too.
pub trait Pty: Send {
    /// The shell's process id.
    fn pid(&self) -> u32;
    /// What the user should know about how this shell was started.
    fn notice(&self) -> Option<String> {
        None
    }
    /// Types `bytes`, in order. Fails, with none of them typed, when too much input is waiting.
    fn write(&mut self, bytes: Bytes) -> io::Result<()>;
    /// Types the answer to a terminal query, unless earlier answers lie unread.
    fn reply(&mut self, bytes: Bytes) {
        let _ = self.write(bytes);
    }
    /// Undoes a Ctrl+S, where that stops a terminal's output.
    fn resume_output(&mut self) {}
    /// Interrupts the shell alone, if Ctrl+C would reach it and its program at the same moment. Returns whether it did.
    fn forewarn(&mut self) -> bool {
        false
    }
    /// Drops the input that is waiting, and presses Ctrl+C.
    fn interrupt(&mut self);
    fn resize(&mut self, cols: u16, rows: u16);
    /// Looks at whether a program waits for input. `portable` leaves out what macOS cannot see.
    fn probe(&mut self, portable: bool) -> Probe;
    /// The shell and its descendants.
    fn processes(&self) -> Vec<u32>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probe {
    pub reading: Reading,
    pub echo: Echo,
    /// The processor time of the whole tree, given when `reading` is neither `Yes` nor `No`.
    pub cpu: Option<Duration>,
}

/// Whether a program waits for input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Reading {
    /// All input has been consumed, and the foreground job is blocked on the terminal.
    Yes,
    /// A program has set the terminal up to read single keys.
    Likely,
    /// There is no way to see, or the reader only relays keys to somewhere else, as ssh does.
    Unknown,
    /// A program seems to be doing something else, such as sleeping.
    Unlikely,
    No,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Echo {
    On,
    /// No echo, line by line: a password.
    Hidden,
    /// No echo, key by key: a line editor, a full-screen program or a relay.
    Raw,
    /// No echo, key by key, with none of the modes that those ask for on Windows: a password, or a single key.
    Keys,
    Unknown,
}
