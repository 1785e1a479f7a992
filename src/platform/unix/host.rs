//! The environment, programs, files and signals of a Unix host.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

use tokio::signal::unix::{SignalKind, signal};

use super::login::search_path;
use crate::platform::{Env, spawn_thread};

pub(super) const IS_MACOS: bool = cfg!(target_os = "macos");
pub const OS_NAME: &str = if IS_MACOS { "macOS" } else { "Linux" };

/// Where installers put shells. Not all of them add theirs to the PATH.
const USUAL_FOLDERS: &[&str] = &[
    "/usr/local/bin",
    "/opt/homebrew/bin",
    "/usr/bin",
    "/bin",
    "/snap/bin",
    "/opt/microsoft/powershell/7",
    "/usr/local/microsoft/powershell/7",
    "/home/linuxbrew/.linuxbrew/bin",
];
const USUAL_HOME_FOLDERS: &[&str] = &[".local/bin", ".dotnet/tools"];

pub fn fresh_environment() -> Env {
    let mut env: Env = env::vars_os().collect();
    env.extend(search_path().map(|path| ("PATH".into(), path.into())));
    super::locale::ensure_utf8(&mut env);
    env
}

pub fn set_variable(env: &mut Env, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) {
    env.insert(name.as_ref().to_owned(), value.as_ref().to_owned());
}

/// Only Windows has a second PowerShell to keep apart.
pub fn drop_core_modules(_env: &mut Env) {}

/// Finds a name on the PATH and then in the usual places, or checks a path.
pub fn find_program(name: &str) -> Option<PathBuf> {
    which::which_in(name, search_path(), env::current_dir().unwrap_or_default()).ok().or_else(|| {
        let home = env::home_dir();
        let personal = home.iter().flat_map(|home| USUAL_HOME_FOLDERS.iter().map(|folder| home.join(folder)));
        let folders = env::join_paths(USUAL_FOLDERS.iter().map(PathBuf::from).chain(personal)).ok()?;
        which::which_in_global(name, Some(folders)).ok()?.next()
    })
}

pub fn default_shells() -> Vec<String> {
    let login_shell = env::var("SHELL").ok().filter(|shell| !shell.is_empty());
    [Some("pwsh"), login_shell.as_deref(), Some("bash"), Some("sh")].into_iter().flatten().map(String::from).collect()
}

/// Whether a client left us in `path` by accident: nobody means to work there.
pub fn is_system_folder(path: &Path) -> bool {
    const SYSTEM: &[&str] =
        &["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/share", "/snap", "/System", "/Applications"];
    path == Path::new("/") || SYSTEM.iter().any(|folder| path.starts_with(folder))
}

pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create_new(true).mode(0o600).open(path)
}

pub fn private_dir_builder<'a>() -> tempfile::Builder<'a, 'a> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(0o700));
    builder
}

pub fn memory_folders() -> Vec<PathBuf> {
    let runtime = env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|path| path.is_absolute());
    runtime.into_iter().chain([PathBuf::from("/dev/shm")]).collect()
}

/// Tells apart containers that share a temporary folder but cannot see each other's processes.
pub fn pid_namespace() -> u64 {
    fs::metadata("/proc/self/ns/pid").map_or(0, |namespace| namespace.ino())
}

pub fn is_alive(pid: u32) -> bool {
    // SAFETY: signal 0 only asks.
    let asked = super::check(unsafe { libc::kill(pid as libc::pid_t, 0) });
    !asked.is_err_and(|error| error.raw_os_error() == Some(libc::ESRCH))
}

/// Opens `url` with the command in `BROWSER`, where `%s` may stand for it, or else with the desktop's opener.
pub fn open_browser(url: &str) -> io::Result<()> {
    let chosen = env::var("BROWSER").unwrap_or_default();
    let mut words = if Path::new(&chosen).is_file() {
        vec![chosen]
    } else {
        shell_words::split(&chosen).map_err(|error| io::Error::other(format!("cannot read BROWSER: {error}")))?
    };
    if words.is_empty() {
        words.push(if IS_MACOS { "open" } else { "xdg-open" }.to_owned());
    }
    let program = words.remove(0);
    if !words.iter().any(|word| word.contains("%s")) {
        words.push("%s".to_owned());
    }
    let mut browser = Command::new(&program)
        .args(words.iter().map(|word| word.replace("%s", url)))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .map_err(|error| io::Error::new(error.kind(), format!("cannot start `{program}`: {error}")))?;
    spawn_thread("browser", move || drop(browser.wait()))
}

/// Resolves on SIGTERM, SIGINT or SIGHUP.
pub async fn shutdown_signal() {
    // A file past the size limit should fail its write, as on a full disk, and not end the server.
    let _caught = signal(SignalKind::from_raw(libc::SIGXFSZ));
    async fn received(kind: SignalKind) {
        match signal(kind) {
            Ok(mut signals) => drop(signals.recv().await),
            // The signal then keeps its default action, which also ends the server.
            Err(_) => std::future::pending().await,
        }
    }
    tokio::select! {
        () = received(SignalKind::terminate()) => {}
        () = received(SignalKind::interrupt()) => {}
        () = received(SignalKind::hangup()) => {}
    }
}
