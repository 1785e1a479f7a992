//! The two ends of a pseudo-terminal, and its modes.

use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::{io, mem, ptr};

use super::{check, set_nonblocking};
use crate::platform::Echo;

pub struct Terminal {
    /// Never blocks.
    pub master: File,
    /// Kept open to see and to drop input that no program has read.
    pub slave: File,
}

impl Terminal {
    pub fn open(cols: u16, rows: u16) -> io::Result<Self> {
        let (mut master, mut slave) = (-1, -1);
        // SAFETY: the call fills in two new descriptors, which are then ours; the other arguments are optional.
        let terminal = unsafe {
            check(libc::openpty(&mut master, &mut slave, ptr::null_mut(), ptr::null_mut(), ptr::null_mut()))
                .map_err(|error| io::Error::new(error.kind(), format!("cannot open a terminal: {error}")))?;
            libc::fcntl(master, libc::F_SETFD, libc::FD_CLOEXEC);
            libc::fcntl(slave, libc::F_SETFD, libc::FD_CLOEXEC);
            Self { master: File::from_raw_fd(master), slave: File::from_raw_fd(slave) }
        };
        set_nonblocking(&terminal.master)?;
        terminal.resize(cols, rows);
        let mut modes = terminal.modes()?;
        // Backspace then erases a whole character.
        modes.c_iflag |= libc::IUTF8;
        // SAFETY: the descriptor is open and the modes are complete.
        check(unsafe { libc::tcsetattr(slave, libc::TCSANOW, &modes) })?;
        Ok(terminal)
    }

    pub fn resize(&self, cols: u16, rows: u16) {
        let size = libc::winsize { ws_col: cols, ws_row: rows, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: the request takes a `winsize`.
        unsafe { libc::ioctl(self.master.as_raw_fd(), libc::TIOCSWINSZ, &size) };
    }

    pub fn modes(&self) -> io::Result<libc::termios> {
        // SAFETY: `termios` is plain data, which the call fills.
        unsafe {
            let mut modes = mem::zeroed();
            check(libc::tcgetattr(self.master.as_raw_fd(), &mut modes)).map(|_| modes)
        }
    }

    pub fn echo(&self) -> Echo {
        match self.modes().map(|modes| modes.c_lflag) {
            Ok(flags) if flags & libc::ECHO != 0 => Echo::On,
            Ok(flags) if flags & libc::ICANON != 0 => Echo::Hidden,
            Ok(_) => Echo::Raw,
            Err(_) => Echo::Unknown,
        }
    }

    /// A relay turns off even Ctrl+C and the mapping of newlines, which the terminal at its far end takes over.
    pub fn is_transparent(&self) -> bool {
        self.modes().is_ok_and(|modes| modes.c_lflag & libc::ISIG == 0 && modes.c_oflag & libc::OPOST == 0)
    }

    /// The process group that Ctrl+C interrupts, unless a program takes it as a key.
    pub fn signalled_group(&self) -> Option<libc::pid_t> {
        self.modes().ok().filter(|modes| modes.c_lflag & libc::ISIG != 0)?;
        self.foreground_group()
    }

    pub fn foreground_group(&self) -> Option<libc::pid_t> {
        // SAFETY: the descriptor is open.
        check(unsafe { libc::tcgetpgrp(self.master.as_raw_fd()) }).ok()
    }

    /// Linux starts again only what this same call has stopped.
    pub fn resume_output(&self) {
        for action in [libc::TCOOFF, libc::TCOON] {
            // SAFETY: the descriptor is open.
            unsafe { libc::tcflow(self.slave.as_raw_fd(), action) };
        }
    }

    /// Drops the input that the kernel holds, behind which a Ctrl+C would wait.
    pub fn discard_input(&self) {
        // SAFETY: both descriptors are open.
        unsafe {
            // Linux keeps what the slave has no room for as the master's output.
            if cfg!(target_os = "linux") {
                libc::tcflush(self.master.as_raw_fd(), libc::TCOFLUSH);
            }
            libc::tcflush(self.slave.as_raw_fd(), libc::TCIFLUSH);
        }
    }
}
