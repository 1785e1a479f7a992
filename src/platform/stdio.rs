//! Our own standard input and output.

use tokio::io::{AsyncRead, AsyncWrite};

type Streams = (Box<dyn AsyncRead + Send + Unpin>, Box<dyn AsyncWrite + Send + Unpin>);

/// Tokio's own hand each read and write to another thread, which costs a short command a tenth of its time.
pub fn standard_streams() -> Streams {
    #[cfg(unix)]
    if let Some(streams) = unix::polled_streams() {
        return streams;
    }
    (Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()))
}

/// Whether a program, and not a person or nothing, is at our standard input.
#[cfg(unix)]
pub fn stdin_is_pipe() -> bool {
    unix::as_pipe(std::io::stdin()).is_some()
}

#[cfg(windows)]
pub fn stdin_is_pipe() -> bool {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_PIPE, GetFileType};
    // SAFETY: the call only inspects the handle, and takes an invalid one.
    unsafe { GetFileType(std::io::stdin().as_raw_handle()) == FILE_TYPE_PIPE }
}

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::io;
    use std::os::{fd::AsFd, unix::fs::FileTypeExt};

    use tokio::net::unix::pipe::{Receiver, Sender};

    use crate::platform::unix::set_nonblocking;

    /// Node hands its children a socket where others hand a pipe.
    pub fn as_pipe(stream: impl AsFd) -> Option<File> {
        let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
        let kind = file.metadata().ok()?.file_type();
        (kind.is_fifo() || kind.is_socket()).then_some(file)
    }

    pub fn polled_streams() -> Option<super::Streams> {
        let (input, output) = (as_pipe(io::stdin())?, as_pipe(io::stdout())?);
        let (input, output) = (Receiver::from_file_unchecked(input).ok()?, Sender::from_file_unchecked(output).ok()?);
        set_nonblocking(&input).and(set_nonblocking(&output)).ok()?;
        Some((Box::new(input), Box::new(output)))
    }
}
