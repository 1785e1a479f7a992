//! The console that is part of Windows, through portable-pty.

use std::io::{self, Read, Write};
use std::os::windows::io::BorrowedHandle;
use std::path::Path;
use std::sync::Mutex;
use std::{iter, ptr};

use bytes::Bytes;
use portable_pty::{CommandBuilder, PtyPair, PtySize, native_pty_system};
use windows_sys::Win32::System::LibraryLoader::SetDllDirectoryW;

use super::console::Console;
use super::wide;
use crate::platform::{CHUNK_BYTES, Launch, lock};

pub fn open(program: &Path, launch: &Launch, cols: u16, rows: u16) -> io::Result<Console> {
    let mut command = CommandBuilder::new(program);
    command.args(&launch.args);
    command.cwd(dunce::simplified(&launch.cwd));
    command.env_clear();
    launch.env.iter().for_each(|(name, value)| command.env(name, value));

    let PtyPair { master, slave } = open_pair(size(cols, rows))?;
    // Taken first so that on an error they close first: the console waits for whoever might still read or answer.
    let mut reader = master.try_clone_reader().map_err(io::Error::other)?;
    let mut writer = master.take_writer().map_err(io::Error::other)?;
    let child = slave.spawn_command(command).map_err(io::Error::other)?;
    let (Some(pid), Some(process)) = (child.process_id(), child.as_raw_handle()) else {
        return Err(io::Error::other("the shell has no process"));
    };
    let mut buffer = vec![0; CHUNK_BYTES];
    Ok(Console {
        pid,
        // SAFETY: `child` keeps the handle open.
        process: unsafe { BorrowedHandle::borrow_raw(process) }.try_clone_to_owned()?,
        output: Box::new(iter::from_fn(move || match reader.read(&mut buffer) {
            Ok(count @ 1..) => Some(Bytes::copy_from_slice(&buffer[..count])),
            Ok(0) | Err(_) => None,
        })),
        input: Box::new(move |bytes| writer.write_all(bytes)),
        resize: Box::new(move |cols, rows| master.resize(size(cols, rows)).map_err(io::Error::other)),
    })
}

/// portable-pty loads any conpty.dll on the search path. The current directory, which may be a stranger's
/// repository, is left out of that for the moment: children would inherit a lasting change.
fn open_pair(size: PtySize) -> io::Result<PtyPair> {
    static SEARCH_PATH: Mutex<()> = Mutex::new(());
    let _turn = lock(&SEARCH_PATH);
    // SAFETY: the string is terminated.
    unsafe { SetDllDirectoryW(wide("").as_ptr()) };
    let pair = native_pty_system().openpty(size);
    // SAFETY: null restores the default.
    unsafe { SetDllDirectoryW(ptr::null()) };
    pair.map_err(io::Error::other)
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { cols, rows, pixel_width: 0, pixel_height: 0 }
}
