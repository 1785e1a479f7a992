//! Where Windows keeps its shells, and which folders are the system's.

use std::fs;
use std::path::{self, Path, PathBuf};

use super::environment::{folded, folders, fresh_environment, variable};
use crate::platform::Env;

/// Where installers put pwsh, Windows PowerShell, cmd and Git Bash: a variable, and a folder below it.
const USUAL_FOLDERS: &[(&str, &str)] = &[
    ("ProgramFiles", r"PowerShell\7"),
    ("ProgramFiles(x86)", r"PowerShell\7"),
    ("LOCALAPPDATA", r"Microsoft\WindowsApps"),
    ("LOCALAPPDATA", r"Microsoft\powershell"),
    ("USERPROFILE", r"scoop\shims"),
    ("USERPROFILE", r".dotnet\tools"),
    ("ProgramFiles", r"PowerShell\7-preview"),
    ("SystemRoot", r"System32\WindowsPowerShell\v1.0"),
    ("SystemRoot", "System32"),
    ("ProgramFiles", r"Git\bin"),
    ("ProgramFiles(x86)", r"Git\bin"),
    ("LOCALAPPDATA", r"Programs\Git\bin"),
];

/// Where Windows and desktop apps are installed, and so where a client may start us.
const SYSTEM_FOLDERS: &[(&str, &str)] = &[
    ("SystemRoot", ""),
    ("ProgramFiles", ""),
    ("ProgramFiles(x86)", ""),
    ("LOCALAPPDATA", "Programs"),
    ("LOCALAPPDATA", "AnthropicClaude"),
];

pub fn default_shells() -> Vec<String> {
    ["pwsh", "powershell", "cmd"].map(String::from).into()
}

/// Finds a name on the fresh PATH and then in the usual places, or checks a path. `.exe` may be left out.
pub fn find_program(name: &str) -> Option<PathBuf> {
    find_in(&fresh_environment(), name)
}

pub fn find_in(env: &Env, name: &str) -> Option<PathBuf> {
    let file = if folded(name).ends_with(".exe") { name.to_owned() } else { format!("{name}.exe") };
    if name.contains(['\\', '/']) {
        return path::absolute(file).ok().filter(|path| is_program(path));
    }
    let path = folders(env, "PATH");
    // Git puts its `cmd` folder on the PATH, and keeps bash in `bin` beside that.
    let git = path.iter().filter(|folder| folded(folder).ends_with(r"\cmd")).map(|folder| folder.with_file_name("bin"));
    let searched = path.iter().cloned().chain(git).chain(below(env, USUAL_FOLDERS));
    searched
        .filter(|folder| folder.has_root())
        .filter_map(|folder| path::absolute(folder.join(&file)).ok())
        .find(|program| is_program(program) && !is_wsl_launcher(program))
}

/// Does not follow links, because a Store app's alias cannot be opened.
fn is_program(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|file| !file.is_dir())
}

fn is_wsl_launcher(program: &Path) -> bool {
    [r"\system32\bash.exe", r"\windowsapps\bash.exe"].iter().any(|launcher| folded(program).ends_with(launcher))
}

/// Whether a client left us in `path` by accident: nobody means to work there.
pub fn is_system_folder(path: &Path) -> bool {
    let path = PathBuf::from(folded(dunce::simplified(path)) + r"\");
    let is_below = |folder: PathBuf| path.starts_with(folded(folder));
    let env = fresh_environment();
    let is_system_drive = variable(&env, "SystemDrive").is_some_and(|drive| folded(drive) == folded(&path));
    is_system_drive || below(&env, SYSTEM_FOLDERS).any(is_below)
}

fn below(env: &Env, places: &[(&str, &str)]) -> impl Iterator<Item = PathBuf> {
    places.iter().filter_map(|(root, folder)| Some(Path::new(variable(env, root)?).join(folder)))
}
