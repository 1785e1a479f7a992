//! Microsoft's current ConPTY, through winpty-rs.

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{BorrowedHandle, RawHandle};
use std::path::Path;
use std::sync::{Arc, Once};
use std::{io, iter, str};

use bytes::Bytes;
use windows_sys::Win32::System::Console::{AllocConsole, GetConsoleWindow};
use windows_sys::Win32::UI::WindowsAndMessaging::{SW_HIDE, ShowWindow};
use winptyrs::{PTY, PTYArgs, PTYBackend};

use super::command_line::join;
use super::console::Console;
use super::environment::block;
use crate::platform::Launch;

pub fn open(program: &Path, launch: &Launch, cols: u16, rows: u16) -> io::Result<Console> {
    let size = PTYArgs { cols: cols.into(), rows: rows.into(), ..PTYArgs::default() };
    let mut pty = PTY::new_with_backend(&size, PTYBackend::ConPTY).map_err(error)?;
    let (cwd, env) = (dunce::simplified(&launch.cwd), OsString::from_wide(&block(&launch.env)));
    pty.spawn(program.into(), Some(join(&launch.args).into()), Some(cwd.into()), Some(env)).map_err(error)?;

    let pty = Arc::new(pty);
    let (reader, writer) = (Arc::clone(&pty), Arc::clone(&pty));
    let mut unsent = Vec::new();
    Ok(Console {
        pid: pty.get_pid(),
        // SAFETY: what the crate calls a descriptor is the process handle, which `pty` keeps open.
        process: unsafe { BorrowedHandle::borrow_raw(pty.get_fd() as RawHandle) }.try_clone_to_owned()?,
        output: Box::new(iter::from_fn(move || read(&reader))),
        input: Box::new(move |bytes| {
            unsent.extend_from_slice(bytes);
            writer.write(take_whole_characters(&mut unsent).into()).map(drop).map_err(error)
        }),
        resize: Box::new(move |cols, rows| pty.set_size(cols.into(), rows.into()).map_err(error)),
    })
}

/// The crate needs our process to have a console. One that it made would go with its first terminal, from under
/// any that is just opening, and come back as another flash of a window.
pub fn keep_own_console() {
    static TRIED: Once = Once::new();
    // SAFETY: plain calls. The first fails where there is a console, and leaves redirected standard handles alone.
    TRIED.call_once(|| unsafe {
        if AllocConsole() != 0 {
            ShowWindow(GetConsoleWindow(), SW_HIDE);
        }
    });
}

/// The crate stops reading by itself once the shell has ended and the console has gone quiet.
fn read(pty: &PTY) -> Option<Bytes> {
    loop {
        let text = pty.read(true).ok()?;
        if !text.is_empty() {
            return Some(Bytes::copy_from_slice(text.to_string_lossy().as_bytes()));
        }
        if pty.is_eof().unwrap_or(true) {
            return None;
        }
    }
}

/// The crate writes text, not bytes, so the start of a character is left in `bytes` to wait for its end.
fn take_whole_characters(bytes: &mut Vec<u8>) -> String {
    let tail = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    let unfinished = if str::from_utf8(tail).is_err_and(|error| error.error_len().is_none()) { tail.len() } else { 0 };
    let whole = bytes.len() - unfinished;
    String::from_utf8_lossy(bytes.drain(..whole).as_slice()).into_owned()
}

fn error(message: OsString) -> io::Error {
    io::Error::other(message.to_string_lossy().trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_cut_into_pieces_of_any_size_keeps_its_characters() {
        let text = "aß€😀\x1b[A😀€ßa";
        for size in 1..=text.len() {
            let (mut unsent, mut sent) = (Vec::new(), String::new());
            for piece in text.as_bytes().chunks(size) {
                unsent.extend_from_slice(piece);
                sent += &take_whole_characters(&mut unsent);
            }
            assert_eq!(sent, text);
        }
    }
}
