//! The terminal that this program was started in.

use std::io::{self, Read};

pub use os::{RawMode, window_size};

/// Blocks until there are keys. Gives 0 once the terminal has gone.
pub fn read_keys(buffer: &mut [u8]) -> io::Result<usize> {
    const CTRL_Z: u8 = 0x1a;
    match io::stdin().read(buffer)? {
        // On a Windows console, the standard library turns Ctrl+Z into an empty read.
        0 if super::IS_WINDOWS => {
            buffer[0] = CTRL_Z;
            Ok(1)
        }
        read => Ok(read),
    }
}

#[cfg(unix)]
mod os {
    use std::{io, mem};

    use libc::{STDIN_FILENO, STDOUT_FILENO, TCSANOW, termios};

    /// While this lives, keys arrive as bytes, unechoed, and output is not altered.
    pub struct RawMode(termios);

    impl RawMode {
        pub fn enter() -> io::Result<Self> {
            // SAFETY: `termios` is plain data, and the calls only read or fill it.
            unsafe {
                let mut before = mem::zeroed();
                if libc::tcgetattr(STDIN_FILENO, &mut before) == 0 {
                    let mut raw = before;
                    libc::cfmakeraw(&mut raw);
                    if libc::tcsetattr(STDIN_FILENO, TCSANOW, &raw) == 0 {
                        return Ok(Self(before));
                    }
                }
            }
            Err(io::Error::last_os_error())
        }
    }

    impl Drop for RawMode {
        fn drop(&mut self) {
            // SAFETY: the call only reads the settings.
            unsafe { libc::tcsetattr(STDIN_FILENO, TCSANOW, &self.0) };
        }
    }

    /// Columns and rows, if the terminal knows them.
    pub fn window_size() -> Option<(u16, u16)> {
        // SAFETY: `winsize` is plain data, which the call fills or leaves at zero.
        let size = unsafe {
            let mut size: libc::winsize = mem::zeroed();
            libc::ioctl(STDOUT_FILENO, libc::TIOCGWINSZ, &mut size);
            size
        };
        (size.ws_col > 0 && size.ws_row > 0).then_some((size.ws_col, size.ws_row))
    }
}

#[cfg(windows)]
mod os {
    use std::io;

    use windows_sys::Win32::System::Console::{
        CONSOLE_MODE, CONSOLE_SCREEN_BUFFER_INFO, ENABLE_ECHO_INPUT, ENABLE_LINE_INPUT, ENABLE_PROCESSED_INPUT,
        ENABLE_PROCESSED_OUTPUT, ENABLE_VIRTUAL_TERMINAL_INPUT, ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode,
        GetConsoleScreenBufferInfo, GetStdHandle, STD_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetConsoleMode,
    };

    /// While this lives, keys arrive as VT bytes, unechoed, and escape sequences in output take effect.
    pub struct RawMode {
        _input: ChangedMode,
        _output: ChangedMode,
    }

    impl RawMode {
        pub fn enter() -> io::Result<Self> {
            let cooked = ENABLE_ECHO_INPUT | ENABLE_LINE_INPUT | ENABLE_PROCESSED_INPUT;
            let sequences = ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING;
            Ok(Self {
                _input: ChangedMode::new(STD_INPUT_HANDLE, ENABLE_VIRTUAL_TERMINAL_INPUT, cooked)?,
                _output: ChangedMode::new(STD_OUTPUT_HANDLE, sequences, 0)?,
            })
        }
    }

    /// Puts the stream's mode back on drop.
    struct ChangedMode {
        stream: STD_HANDLE,
        before: CONSOLE_MODE,
    }

    impl ChangedMode {
        fn new(stream: STD_HANDLE, on: CONSOLE_MODE, off: CONSOLE_MODE) -> io::Result<Self> {
            let mut before = 0;
            // SAFETY: the calls take any handle, and `before` outlives them.
            let changed = unsafe {
                let handle = GetStdHandle(stream);
                GetConsoleMode(handle, &mut before) != 0 && SetConsoleMode(handle, (before | on) & !off) != 0
            };
            if changed { Ok(Self { stream, before }) } else { Err(io::Error::last_os_error()) }
        }
    }

    impl Drop for ChangedMode {
        fn drop(&mut self) {
            // SAFETY: the call takes any handle.
            unsafe { SetConsoleMode(GetStdHandle(self.stream), self.before) };
        }
    }

    /// Columns and rows of the window, not of its buffer.
    pub fn window_size() -> Option<(u16, u16)> {
        let mut info = CONSOLE_SCREEN_BUFFER_INFO::default();
        // SAFETY: the call takes any handle, and fills `info`.
        let known = unsafe { GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &mut info) } != 0;
        let window = info.srWindow;
        known.then(|| ((window.Right - window.Left + 1) as u16, (window.Bottom - window.Top + 1) as u16))
    }
}
