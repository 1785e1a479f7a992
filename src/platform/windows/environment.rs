//! The environment of a new shell, rebuilt from the user's and the machine's settings.

use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, io, ptr};

use windows_sys::Win32::System::Environment::{CreateEnvironmentBlock, DestroyEnvironmentBlock};

use super::host::own_token;
use super::{check, until_nul};
use crate::platform::Env;

/// Without `.EXE` here, PowerShell opens programs as documents: in a new window, with their output lost.
const DEFAULT_PATHEXT: &str = ".COM;.EXE;.BAT;.CMD;.VBS;.VBE;.JS;.JSE;.WSF;.WSH;.MSC";

pub fn fresh_environment() -> Env {
    static FIRST: OnceLock<Env> = OnceLock::new();
    let settings = read_settings().unwrap_or_else(|error| {
        tracing::warn!("cannot read the user's environment settings: {error}");
        Env::new()
    });
    merge(&env::vars_os().collect(), FIRST.get_or_init(|| settings.clone()), settings)
}

/// Lays over the current `settings` what the client chose: all in `ours` that differs from the `first` settings seen.
pub fn merge(ours: &Env, first: &Env, settings: Env) -> Env {
    let same = |a: &PathBuf, b: &PathBuf| folded(a) == folded(b);
    let (first_path, set_path) = (folders(first, "PATH"), folders(&settings, "PATH"));
    let mut path = folders(ours, "PATH");
    path.retain(|folder| !first_path.iter().chain(&set_path).any(|known| same(known, folder)));
    path.extend(set_path);

    let mut env = settings;
    for (name, value) in ours {
        // Names such as `=C:` are cmd's notes on our own process.
        let is_private = name.as_encoded_bytes().starts_with(b"=");
        let is_broken = name.eq_ignore_ascii_case("PATHEXT") && !folded(value).contains(".exe");
        if !is_private && !is_broken && variable(first, name) != Some(value) {
            set_variable(&mut env, name, value);
        }
    }
    set_folders(&mut env, "Path", &path);

    let windows = PathBuf::from(variable(&env, "SystemRoot").unwrap_or(OsStr::new(r"C:\Windows")));
    let cmd = windows.join(r"System32\cmd.exe");
    let required =
        [("SystemRoot", &*windows), ("windir", &windows), ("ComSpec", &cmd), ("PATHEXT", DEFAULT_PATHEXT.as_ref())];
    for (name, value) in required {
        if variable(&env, name).is_none_or(OsStr::is_empty) {
            set_variable(&mut env, name, value);
        }
    }
    env
}

pub fn set_variable(env: &mut Env, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) {
    env.retain(|known, _| !known.eq_ignore_ascii_case(&name));
    env.insert(name.as_ref().to_owned(), value.as_ref().to_owned());
}

pub fn variable(env: &Env, name: impl AsRef<OsStr>) -> Option<&OsStr> {
    env.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name)).map(|(_, value)| &**value)
}

/// Takes PowerShell 7's folders out of `PSModulePath`: 5.1 would find their modules first, and fail to load them.
pub fn drop_core_modules(env: &mut Env) {
    let is_core =
        |folder: &Path| folded(folder).ends_with(r"\powershell\modules") || folder.with_file_name("pwsh.dll").is_file();
    let mut modules = folders(env, "PSModulePath");
    modules.retain(|folder| !is_core(folder));
    set_folders(env, "PSModulePath", &modules);
}

/// The entries of a list such as `PATH`.
pub fn folders(env: &Env, name: &str) -> Vec<PathBuf> {
    env::split_paths(variable(env, name).unwrap_or_default()).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

fn set_folders(env: &mut Env, name: &str, folders: &[PathBuf]) {
    match env::join_paths(folders) {
        Ok(list) if !list.is_empty() => set_variable(env, name, list),
        _ => env.retain(|known, _| !known.eq_ignore_ascii_case(name)),
    }
}

/// A path in the form in which it is compared.
pub fn folded(path: impl AsRef<OsStr>) -> String {
    path.as_ref().to_string_lossy().to_lowercase().replace('/', r"\").trim_end_matches('\\').to_owned()
}

/// The block that `CreateProcessW` takes: sorted without regard to case, and ended by an empty entry.
pub fn block(env: &Env) -> Vec<u16> {
    let mut entries: Vec<_> = env.iter().collect();
    entries.sort_by_key(|(name, _)| name.to_ascii_uppercase());
    let mut block = Vec::new();
    for (name, value) in entries {
        block.extend(name.encode_wide().chain([u16::from(b'=')]).chain(value.encode_wide()).chain([0]));
    }
    block.extend([0, 0]);
    block
}

/// What a program would get if the user logged on now.
fn read_settings() -> io::Result<Env> {
    let token = own_token()?;
    let mut settings = Env::new();
    let mut block = ptr::null_mut();
    // SAFETY: the block is a run of terminated entries up to an empty one, and lives until it is destroyed.
    unsafe {
        check(CreateEnvironmentBlock(&mut block, token.as_raw_handle(), 0))?;
        let mut next = block.cast::<u16>().cast_const();
        while let entry @ [_, ..] = until_nul(next) {
            if let Some(equals @ 1..) = entry.iter().position(|&unit| unit == u16::from(b'=')) {
                settings.insert(OsString::from_wide(&entry[..equals]), OsString::from_wide(&entry[equals + 1..]));
            }
            next = next.add(entry.len() + 1);
        }
        DestroyEnvironmentBlock(block);
    }
    Ok(settings)
}
