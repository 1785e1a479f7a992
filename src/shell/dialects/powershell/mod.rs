//! PowerShell 7 and Windows PowerShell 5.1.

mod in_band;
mod spare;

use std::{ffi::OsString, fs, io, path::Path};

pub use self::spare::SpareFiles;
use super::{Dialect, EDITOR_KEY, Hooks, PAGERS, REQUEST_FILE, ScriptCall};
use crate::platform::{self, Env, Launch};

/// Joins scripts of this folder.
macro_rules! scripts {
    ($($name:literal),+) => { concat!($(include_str!(concat!($name, ".ps1"))),+) };
}

/// How the AI's commands are shown and judged, in a session or a one-shot.
const SHARED: &str = scripts!("module", "warnings", "objects", "ai_settings");
const SESSION: &str = scripts!("console", "hooks", "saved_scripts");
const LOCAL: &str = scripts!("side_files", "early_request");
/// The rest of those three. A local session compiles their functions before it first reads a line, so only a command
/// that waits for the shell's start may run without them.
const SHARED_DEFERRED: &str = scripts!("exit_code", "formatting", "layout", "errors");
const SESSION_DEFERRED: &str = scripts!("editor", "typed_text", "remote_sessions");
const LOCAL_DEFERRED: &str = scripts!("definitions");
const ALIASES: &str = scripts!("aliases");
const ONE_SHOT: &str = scripts!("one_shot");
const ONE_SHOT_MAIN: &str = scripts!("one_shot_main");
const CONSTRAINED: &str = scripts!("constrained");
const CONSTRAINED_ONE_SHOT: &str = scripts!("constrained_one_shot");
const IF_SPARE: &str = scripts!("if_spare");
const BOOTSTRAP: &str = scripts!("bootstrap");

/// Holds the path of the script that `BOOTSTRAP` loads, until that script removes it.
const HOOKS_VARIABLE: &str = "PWSH_TERMINAL_HOOKS";

/// The key that wakes PSReadLine. On Unix, .NET would take an escape sequence that arrives while it asks for the
/// cursor's position for the answer. So there it is a character that Unicode never assigns.
const WAKE_KEY: &str = if platform::IS_WINDOWS { EDITOR_KEY } else { "\u{fdd0}" };
/// PSReadLine's names for `EDITOR_KEY` and `WAKE_KEY`.
const WAKE_KEY_NAMES: &str =
    if platform::IS_WINDOWS { "'Ctrl+Alt+Shift+F12'" } else { "'Ctrl+Alt+Shift+F12', '\u{fdd0}'" };

/// 5.1 reads a file without one as ANSI.
const BOM: &str = "\u{feff}";

pub enum PowerShell {
    Core,
    Windows,
}

impl PowerShell {
    /// Makes `launch` run `script`, or `constrained` where .NET calls are forbidden.
    fn bootstrap(&self, launch: &mut Launch, dir: &Path, script: &str, constrained: &str) -> io::Result<()> {
        if let Self::Windows = self {
            platform::drop_core_modules(&mut launch.env);
        }
        set_directory_variable(&mut launch.env, &launch.cwd);
        let forget = format!("$env:{HOOKS_VARIABLE} = $null");
        fs::write(dir.join("hooks"), format!("{BOM}{forget}\n{script}"))?;
        fs::write(dir.join("hooks-constrained"), format!("{BOM}{forget}\n{constrained}"))?;
        platform::set_variable(&mut launch.env, HOOKS_VARIABLE, dir.join("hooks"));
        launch.args.extend(["-Command".into(), one_line(BOOTSTRAP).into()]);
        Ok(())
    }
}

impl Dialect for PowerShell {
    fn name(&self) -> &'static str {
        match self {
            Self::Core => "pwsh",
            Self::Windows => "powershell",
        }
    }

    fn guide(&self) -> &'static str {
        match self {
            Self::Core => "PowerShell 7 (pwsh)",
            Self::Windows => {
                "Windows PowerShell 5.1 (no &&, ||, ?? or ternary; give -Encoding UTF8 when reading and writing files; \
                 run npm.cmd and npx.cmd, since the default policy refuses npm.ps1)"
            }
        }
    }

    fn interactive(&self, launch: &mut Launch, hooks: &Hooks) -> io::Result<()> {
        launch.args.extend(["-NoLogo".into(), "-NoExit".into()]);
        if !hooks.startup.load_profile {
            launch.args.push("-NoProfile".into());
        }
        let keeps_environment = hooks.startup.load_profile && hooks.startup.keep_env;
        if keeps_environment {
            let pair = |(name, value): (&OsString, &OsString)| format!("{}={}\0", name.display(), value.display());
            fs::write(hooks.dir.join("environment"), launch.env.iter().map(pair).collect::<String>())?;
        }
        let (statements, functions) =
            split_off_functions(&[SHARED_DEFERRED, SESSION_DEFERRED, LOCAL_DEFERRED].concat());
        let deferred = hooks.dir.join("hooks-deferred");
        fs::write(&deferred, format!("{BOM}{functions}"))?;
        let settings = format!(
            "$settings = @{{ Folder = {}; Nonce = '{}'; IsFenced = ${}; HasProfile = ${}; KeepsEnvironment = ${}; \
             Pagers = {}; WakeKeys = [string[]] ({WAKE_KEY_NAMES}) }}",
            quote_path(hooks.dir),
            hooks.nonce,
            hooks.startup.fenced,
            hooks.startup.load_profile,
            keeps_environment,
            pagers(),
        );
        let read_deferred = format!("$deferredFunctions = [IO.File]::ReadAllText({})", quote_path(&deferred));
        let start = "Initialize-Transport; Send-EarlyReady";
        let script = ALIASES.to_owned()
            + &private_module(&[&settings, SHARED, SESSION, LOCAL, &statements, &read_deferred, IF_SPARE, start]);
        self.bootstrap(launch, hooks.dir, &script, &format!("& {{\n{settings}\n{CONSTRAINED}\n}}"))
    }

    fn one_shot(&self, launch: &mut Launch, dir: &Path, command: &str) -> io::Result<()> {
        fs::write(dir.join(REQUEST_FILE), command)?;
        launch.args.extend(["-NoLogo", "-NoProfile", "-NonInteractive", "-OutputFormat", "Text"].map(Into::into));
        let settings = format!("$settings = @{{ Folder = {} }}", quote_path(dir));
        let script = private_module(&[&settings, SHARED, SHARED_DEFERRED, ONE_SHOT, IF_SPARE]) + ONE_SHOT_MAIN;
        self.bootstrap(launch, dir, &script, &format!("{command}\n\n{CONSTRAINED_ONE_SHOT}"))
    }

    fn wake(&self, editor: bool) -> &'static str {
        if editor { WAKE_KEY } else { "\r" }
    }

    fn reports_typing(&self, _editor: bool) -> bool {
        true
    }

    fn script(&self, name: &str, content: &str, args: &[String]) -> anyhow::Result<ScriptCall> {
        Ok(ScriptCall {
            command: format!("& (Get-SavedScript {}){}", quote(name), quote_each(args)),
            name: name.to_owned(),
            extension: "ps1",
            content: format!("{BOM}{content}"),
        })
    }
}

/// Programs such as make read `PWD`. PowerShell leaves it stale, but a script that starts PowerShell sets it.
fn set_directory_variable(env: &mut Env, directory: &Path) {
    if !platform::IS_WINDOWS {
        platform::set_variable(env, "PWD", directory);
    }
}

/// A statement that runs `parts` in a module that the session cannot list. New-Module would take several times as long.
fn private_module(parts: &[&str]) -> String {
    format!(". ([psmoduleinfo]::new($true)) {{\n{}\n}}\n", parts.join("\n"))
}

/// A script's other statements, and its functions, made to join the module from whichever scope loads them.
/// It goes by indents: within a top-level statement, a line starts with a space or `}`. So no here-string may be in it.
fn split_off_functions(script: &str) -> (String, String) {
    let (mut others, mut functions, mut is_function) = (String::new(), String::new(), false);
    for line in script.split_inclusive('\n').filter(|line| !line.starts_with('#')) {
        if !line.starts_with([' ', '}', '\r', '\n']) {
            is_function = line.starts_with("function ");
        }
        match line.strip_prefix("function ") {
            Some(definition) => functions.extend(["function script:", definition]),
            None if is_function => functions.push_str(line),
            None => others.push_str(line),
        }
    }
    (others, functions)
}

fn pagers() -> String {
    format!("'{}'", PAGERS.join("', '"))
}

/// For a script whose statements end in `;`.
fn one_line(script: &str) -> String {
    script.lines().map(str::trim).filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join(" ")
}

fn quote_each(args: &[String]) -> String {
    args.iter().map(|arg| format!(" {}", quote(arg))).collect()
}

fn quote_path(path: &Path) -> String {
    quote(&path.to_string_lossy())
}

/// PowerShell takes the typographic single quotes for quotes too.
fn quote(text: &str) -> String {
    let mut quoted = String::from('\'');
    for character in text.chars() {
        if matches!(character, '\'' | '\u{2018}'..='\u{201b}') {
            quoted.push(character);
        }
        quoted.push(character);
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_are_split_from_other_statements() {
        let script = "# Why.\n$a = {\n    1\n}\nfunction One {\n    2\n\n}\n$b = 3\nfunction Two { 4 }\n";
        let (others, functions) = split_off_functions(script);
        assert_eq!(others, "$a = {\n    1\n}\n$b = 3\n");
        assert_eq!(functions, "function script:One {\n    2\n\n}\nfunction script:Two { 4 }\n");
    }

    #[test]
    fn no_deferred_script_has_a_here_string() {
        let deferred = [SHARED_DEFERRED, SESSION_DEFERRED, LOCAL_DEFERRED].concat();
        assert_eq!(deferred.lines().find(|line| line.ends_with("@'") || line.ends_with("@\"")), None);
    }
}
