//! What the two consoles have in common, and which of them really runs.

use std::ffi::OsString;
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::OwnedHandle;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::LibraryLoader::{GetModuleFileNameW, GetModuleHandleW};

use super::wide;
use crate::platform::{Backend, Launch};

const NOT_BUILT_IN: &str = "this build lacks the `winpty` console: set `shell.backend: system`, or use a release build";
/// Where conpty.dll looks, from its own folder.
const HOST_PLACES: [&str; 2] =
    ["OpenConsole.exe", if cfg!(target_arch = "aarch64") { r"arm64\OpenConsole.exe" } else { r"x64\OpenConsole.exe" }];
/// The longest path that Windows knows, in UTF-16 units.
const MAX_PATH_UNITS: usize = 32 * 1024;

/// A console with a shell in it, in parts that go to different threads. Any of them may block.
pub struct Console {
    pub pid: u32,
    pub process: OwnedHandle,
    /// Ends after the shell has, once `resize` and `input` have been dropped.
    pub output: Box<dyn Iterator<Item = Bytes> + Send>,
    pub input: Input,
    /// Owns the console: dropping it closes that, and waits for `output` to be drained.
    pub resize: Resize,
}

pub type Input = Box<dyn FnMut(&[u8]) -> io::Result<()> + Send>;
pub type Resize = Box<dyn Fn(u16, u16) -> io::Result<()> + Send>;

impl Console {
    pub fn open(backend: Backend, program: &Path, launch: &Launch, cols: u16, rows: u16) -> io::Result<Self> {
        #[cfg(feature = "winpty")]
        if backend == Backend::Winpty {
            super::winpty::keep_own_console();
        }
        // SAFETY: a plain call. It clears "ignore Ctrl+C", which we may have inherited and would pass on.
        unsafe { SetConsoleCtrlHandler(None, 0) };
        match backend {
            Backend::System => super::system::open(program, launch, cols, rows),
            #[cfg(feature = "winpty")]
            Backend::Winpty => super::winpty::open(program, launch, cols, rows),
            #[cfg(not(feature = "winpty"))]
            Backend::Winpty => Err(io::Error::new(io::ErrorKind::Unsupported, NOT_BUILT_IN)),
        }
    }
}

pub fn describe_console(backend: Backend) -> String {
    match (backend, shipped_host()) {
        (Backend::Winpty, _) if !cfg!(feature = "winpty") => NOT_BUILT_IN.to_owned(),
        (Backend::Winpty, Some(host)) => format!("winpty: Microsoft's current ConPTY, {}", host.display()),
        (Backend::Winpty, None) => {
            "winpty: the console of Windows, as no OpenConsole.exe is beside conpty.dll".to_owned()
        }
        (Backend::System, Some(host)) => {
            format!("system: {}, which portable-pty prefers when it is there", host.display())
        }
        (Backend::System, None) => "system: the console of Windows".to_owned(),
    }
}

/// Only the ConPTY that we ship is known to be new enough to pass everything on in order.
pub fn paints_frames(backend: Backend) -> bool {
    backend == Backend::System || shipped_host().is_none()
}

/// The console host that conpty.dll starts. Without it, the library silently takes the system's.
fn shipped_host() -> Option<PathBuf> {
    let library = loaded_library().or_else(|| Some(std::env::current_exe().ok()?.with_file_name("conpty.dll")))?;
    let mut hosts = HOST_PLACES.iter().map(|place| library.with_file_name(place));
    hosts.find(|host| library.is_file() && host.is_file())
}

fn loaded_library() -> Option<PathBuf> {
    let mut path = vec![0; MAX_PATH_UNITS];
    // SAFETY: the name is terminated, and the size is that of the buffer.
    let length = unsafe {
        let module = Some(GetModuleHandleW(wide("conpty.dll").as_ptr())).filter(|module| !module.is_null())?;
        GetModuleFileNameW(module, path.as_mut_ptr(), path.len() as u32)
    };
    Some(OsString::from_wide(&path[..length as usize]).into())
}
