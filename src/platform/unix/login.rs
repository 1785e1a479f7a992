//! The `PATH` of the user's login shell, for a server that a desktop app started with the system's bare one.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use super::host::IS_MACOS;
use crate::platform::{Env, Launch, capture_output};

/// All that launchd gives an app on macOS. cron gives some of them.
const BARE_FOLDERS: [&str; 4] = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];
/// Version managers such as nvm load only in an interactive shell, but its profile may fail without a terminal.
const LOGIN_FLAGS: [&[&str]; 2] = [&["-l", "-i", "-c"], &["-l", "-c"]];
/// For each try. A heavy profile takes a second or two, and the first command waits for it.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(4);
/// Means the same in every login shell, fish and pwsh included. NULs set the value apart from what a profile prints.
const PRINT_PATH: &str = r#"/bin/sh -c 'printf "\0%s\0" "$PATH"'"#;

/// The `PATH` for shells and for finding them. The login shell is asked once.
pub fn search_path() -> Option<&'static OsStr> {
    static PATH: OnceLock<Option<OsString>> = OnceLock::new();
    PATH.get_or_init(|| resolve(&env::vars_os().collect(), IS_MACOS)).as_deref()
}

fn resolve(env: &Env, is_macos: bool) -> Option<OsString> {
    let own = env.get(OsStr::new("PATH"));
    let own_folders: Vec<PathBuf> =
        own.iter().flat_map(env::split_paths).filter(|path| path != Path::new("")).collect();
    let (bare, added): (Vec<_>, Vec<_>) =
        own_folders.into_iter().partition(|folder| BARE_FOLDERS.iter().any(|bare| folder == Path::new(bare)));
    // Some macOS apps add a few folders of their own, but none sets TERM.
    let is_from_desktop = added.is_empty() || (is_macos && !env.contains_key(OsStr::new("TERM")));
    let Some(login) = is_from_desktop.then(|| login_path(env)).flatten() else { return own.cloned() };
    let login: Vec<PathBuf> = env::split_paths(&login).collect();
    let missing = |folders: Vec<PathBuf>| folders.into_iter().filter(|folder| !login.contains(folder));
    env::join_paths(missing(added).chain(login.clone()).chain(missing(bare))).ok()
}

fn login_path(env: &Env) -> Option<OsString> {
    let named = env.get(OsStr::new("SHELL")).map(PathBuf::from).filter(|shell| shell.is_absolute());
    // It must exist, or starting it would search for it, which waits for this function.
    let shell = named
        .into_iter()
        .chain([if IS_MACOS { "/bin/zsh" } else { "/bin/sh" }.into()])
        .find(|shell| shell.is_file())?;
    // A profile may only assign to PATH, which exports nothing unless the variable came from outside.
    let mut env = env.clone();
    env.entry("PATH".into()).or_insert_with(|| BARE_FOLDERS.join(":").into());
    let path = LOGIN_FLAGS.iter().find_map(|flags| ask(&shell, flags, &env));
    if path.is_none() {
        tracing::warn!("`{}` did not give its login PATH, so shells get this program's own", shell.display());
    }
    path
}

fn ask(shell: &Path, flags: &[&str], env: &Env) -> Option<OsString> {
    let args = flags.iter().chain([&PRINT_PATH]).map(OsString::from).collect();
    let launch = Launch { program: shell.into(), args, cwd: "/".into(), env: env.clone(), scratch: None };
    let output = capture_output(launch, LOGIN_TIMEOUT)?;
    let fields: Vec<&[u8]> = output.split(|&byte| byte == 0).collect();
    let [.., _, path @ [_, ..], _] = fields[..] else { return None };
    Some(OsStr::from_bytes(path).into())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The `PATH` that a zsh user with these files gets, from these variables.
    fn resolved(files: &[(&str, &str)], variables: &[(&str, &str)], is_macos: bool) -> String {
        let home = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(home.path().join(name), text).unwrap());
        let mut env: Env = variables.iter().map(|(name, value)| (name.into(), value.into())).collect();
        env.extend([("HOME".into(), home.path().into()), ("SHELL".into(), which::which("zsh").unwrap().into())]);
        resolve(&env, is_macos).unwrap().into_string().unwrap()
    }

    const BREW: (&str, &str) = (".zprofile", "echo Welcome; PATH='/opt/home brew:/usr/bin'");
    const NVM: (&str, &str) = (".zshrc", "PATH=/nvm:$PATH; sleep 600 &");

    #[test]
    fn a_desktop_app_gets_the_login_path_after_the_folders_that_it_chose() {
        assert_eq!(resolved(&[BREW, NVM], &[("PATH", "/usr/bin:/bin")], false), "/nvm:/opt/home brew:/usr/bin:/bin");
        assert_eq!(resolved(&[BREW, NVM], &[], false), "/nvm:/opt/home brew:/usr/bin");
        assert_eq!(resolved(&[BREW], &[("PATH", "/usr/bin:/app")], true), "/app:/opt/home brew:/usr/bin");
    }

    #[test]
    fn a_terminals_path_is_left_alone() {
        assert_eq!(resolved(&[BREW], &[("PATH", "/venv:/bin"), ("TERM", "xterm")], true), "/venv:/bin");
        assert_eq!(resolved(&[BREW], &[("PATH", "/venv:/bin")], false), "/venv:/bin");
    }

    #[test]
    fn a_profile_that_fails_or_hangs_costs_only_its_own_folders() {
        for zshrc in ["exec false", "sleep 600", "yes"] {
            assert_eq!(resolved(&[BREW, (".zshrc", zshrc)], &[("PATH", "/usr/bin")], true), "/opt/home brew:/usr/bin");
        }
        assert_eq!(resolved(&[(".zprofile", "exit 1")], &[("PATH", "/bin")], true), "/bin");
    }
}
