//! The files, browser and shutdown events of a Windows host.

use std::fs::File;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::{io, ptr};

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, GENERIC_READ, GENERIC_WRITE, INVALID_HANDLE_VALUE, LocalFree, WAIT_TIMEOUT,
};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, SECURITY_ATTRIBUTES, SECURITY_MAX_SID_SIZE, TOKEN_DUPLICATE, TOKEN_QUERY, TOKEN_USER,
    TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{
    CREATE_NEW, CreateFileW, FILE_ATTRIBUTE_NORMAL, FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE,
};
use windows_sys::Win32::System::Com::{
    COINIT_APARTMENTTHREADED, COINIT_DISABLE_OLE1DDE, CoInitializeEx, CoUninitialize,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, OpenProcess, OpenProcessToken, PROCESS_SYNCHRONIZE, WaitForSingleObject,
};
use windows_sys::Win32::UI::Shell::ShellExecuteW;
use windows_sys::Win32::UI::WindowsAndMessaging::SW_SHOWNORMAL;

use super::{check, until_nul, wide};
use crate::platform::spawn_thread;

pub const OS_NAME: &str = "Windows";

pub fn create_private_file(path: &Path) -> io::Result<File> {
    // A protected list, so nothing is inherited from the folder, with all access for this user alone.
    let rule = wide(format!("D:P(A;;FA;;;{})", user_sid()?));
    let mut security = SECURITY_ATTRIBUTES { nLength: size_of::<SECURITY_ATTRIBUTES>() as u32, ..Default::default() };
    let (access, sharing) = (GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE);
    let path = wide(path);
    // SAFETY: the strings are terminated, the descriptor is freed after its use, and a new handle is ours.
    unsafe {
        let descriptor = &mut security.lpSecurityDescriptor;
        check(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            rule.as_ptr(),
            SDDL_REVISION_1,
            descriptor,
            ptr::null_mut(),
        ))?;
        let file =
            CreateFileW(path.as_ptr(), access, sharing, &security, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, ptr::null_mut());
        let created = check((file != INVALID_HANDLE_VALUE).into()).map(|()| File::from_raw_handle(file));
        LocalFree(security.lpSecurityDescriptor);
        created
    }
}

pub(super) fn own_token() -> io::Result<OwnedHandle> {
    let mut token = ptr::null_mut();
    // SAFETY: on success the handle is ours.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY | TOKEN_DUPLICATE, &mut token))?;
        Ok(OwnedHandle::from_raw_handle(token))
    }
}

fn user_sid() -> io::Result<String> {
    #[repr(C)]
    struct User(TOKEN_USER, [u8; SECURITY_MAX_SID_SIZE as usize]);
    let token = own_token()?;
    let mut user = User(TOKEN_USER::default(), [0; _]);
    let (mut length, mut text) = (0, ptr::null_mut());
    // SAFETY: `user` has room for the record and the id that it points to; the text is freed after its use.
    unsafe {
        let room = size_of::<User>() as u32;
        check(GetTokenInformation(token.as_raw_handle(), TokenUser, (&raw mut user).cast(), room, &mut length))?;
        check(ConvertSidToStringSidW(user.0.User.Sid, &mut text))?;
        let sid = String::from_utf16_lossy(until_nul(text));
        LocalFree(text.cast());
        Ok(sid)
    }
}

/// The temporary folder is in the user's profile, and passes on its privacy.
pub fn private_dir_builder<'a>() -> tempfile::Builder<'a, 'a> {
    tempfile::Builder::new()
}

pub fn memory_folders() -> Vec<PathBuf> {
    Vec::new()
}

/// Windows limits handles and threads only by memory.
pub fn reached_limit(_error: &io::Error) -> Option<String> {
    None
}

pub fn pid_namespace() -> u64 {
    0
}

pub fn is_alive(pid: u32) -> bool {
    // SAFETY: on success the handle is ours.
    unsafe {
        let process = OpenProcess(PROCESS_SYNCHRONIZE, 0, pid);
        if process.is_null() {
            return io::Error::last_os_error().raw_os_error() == Some(ERROR_ACCESS_DENIED as i32);
        }
        let process = OwnedHandle::from_raw_handle(process);
        WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT
    }
}

/// Hands `url` to the default browser, on a thread of its own because the shell may take its time.
pub fn open_browser(url: &str) -> io::Result<()> {
    /// `ShellExecuteW` reports an error as a number up to this.
    const LAST_ERROR: usize = 32;
    let (verb, url) = (wide("open"), wide(url));
    // SAFETY: the strings are terminated, and the other arguments are optional.
    spawn_thread("browser", move || unsafe {
        CoInitializeEx(ptr::null(), (COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE) as u32);
        let outcome =
            ShellExecuteW(ptr::null_mut(), verb.as_ptr(), url.as_ptr(), ptr::null(), ptr::null(), SW_SHOWNORMAL);
        if outcome.addr() <= LAST_ERROR {
            tracing::warn!("cannot open the browser: {}", io::Error::last_os_error());
        }
        CoUninitialize();
    })
}

/// Resolves on Ctrl+C, Ctrl+Break or the closing of our console.
pub async fn shutdown_signal() {
    let (Ok(mut interrupt), Ok(mut pause), Ok(mut close)) = (ctrl_c(), ctrl_break(), ctrl_close()) else {
        // The events then keep their default action, which also ends the server.
        return std::future::pending().await;
    };
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = pause.recv() => {}
        _ = close.recv() => {}
    }
}
