//! bash, zsh and plain sh.

mod in_band;

use std::{borrow::Cow, ffi::OsStr, fs, io, path::Path};

use super::{Dialect, EDITOR_KEY, Hooks, PAGERS, REQUEST_FILE, ScriptCall};
use crate::platform::{self, Env, Launch};

const COMMON: &str = include_str!("common.sh");
const SIDE_FILES: &str = include_str!("side_files.sh");
const ONE_SHOT_EXIT: &str = include_str!("one_shot_exit.sh");
const WARN_OF_STAGES: &str = "__pt_warn_of_failed_stage \"$@\"\n";

const ON_EXIT_FILE: &str = "on-exit";

/// Variables that each shell sets for itself, so a background session does not take them over.
const SHELLS_OWN_VARIABLES: [&str; 6] = ["_", "PWD", "OLDPWD", "SHLVL", "PS1", "PROMPT_COMMAND"];
/// Ctrl+V: the terminal takes the next key as text.
const LITERAL_NEXT: char = '\x16';

pub enum Posix {
    Bash,
    Zsh,
    Sh,
}

impl Posix {
    fn own_hooks(&self) -> &'static str {
        match self {
            Self::Bash => include_str!("bash.sh"),
            Self::Zsh => include_str!("zsh.zsh"),
            Self::Sh => include_str!("sh.sh"),
        }
    }

    fn start_script(&self) -> &'static str {
        match self {
            Self::Bash => include_str!("start_bash.sh"),
            Self::Zsh => include_str!("start_zsh.zsh"),
            Self::Sh => include_str!("start_sh.sh"),
        }
    }

    /// `script`, made to source the file `on-exit` beside it with the exit codes of its last pipeline.
    /// The addition has no line of its own, so that errors name the right lines. A syntax error on the first line
    /// quotes it, so a script with no pipe goes without.
    fn reporting_stages(&self, script: &str) -> String {
        let stages = match self {
            Self::Bash if script.contains('|') => "PIPESTATUS",
            Self::Zsh if script.contains('|') => "pipestatus",
            _ => return script.to_owned(),
        };
        let report = format!(r#". "${{__pt_file%/*}}/{ON_EXIT_FILE}" "${{{stages}[@]}}""#);
        format!("__pt_file=$0; trap '{{ {report} || :; }} 2>/dev/null' EXIT; {script}")
    }

    /// The settings and functions that all three shells have, for the transport through side files.
    fn common_hooks(&self, hooks: &Hooks, program: &Path) -> String {
        let settings = assignments(&[
            ("dir", &slashed(hooks.dir)),
            ("nonce", hooks.nonce),
            ("fenced", flag(hooks.startup.fenced)),
            ("pagers", &PAGERS.join(" ")),
            ("readers", &if let Self::Sh = self { crate::approvals::reader_names() } else { String::new() }),
            ("shell", &slashed(program)),
        ]);
        [&settings, COMMON, SIDE_FILES].concat()
    }
}

impl Dialect for Posix {
    fn name(&self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Zsh => "zsh",
            Self::Sh => "sh",
        }
    }

    fn guide(&self) -> &'static str {
        match self {
            Self::Sh => "a plain POSIX sh",
            _ => self.name(),
        }
    }

    fn interactive(&self, launch: &mut Launch, hooks: &Hooks) -> io::Result<()> {
        let load_profile = hooks.startup.load_profile;
        let kept = if load_profile && hooks.startup.keep_env { keep_variables(&launch.env) } else { String::new() };
        let file = hooks.dir.join(if let Self::Zsh = self { ".zshrc" } else { "hooks" });
        // zsh and sh find the hooks through a variable, whose own value the start script puts back.
        let own_setting = match self {
            Self::Bash => None,
            Self::Zsh => launch.env.insert("ZDOTDIR".into(), hooks.dir.into()),
            Self::Sh => launch.env.insert("ENV".into(), file.clone().into()),
        };
        match self {
            Self::Bash => launch.args.extend(["--rcfile".into(), slashed(&file).into()]),
            Self::Zsh if !load_profile => launch.args.push("--no-globalrcs".into()),
            Self::Zsh | Self::Sh => {}
        }
        launch.args.push("-i".into());

        let own_setting = slashed(own_setting.unwrap_or_default());
        let settings = assignments(&[("load_profile", flag(load_profile)), ("own_setting", &own_setting)]);
        let common = self.common_hooks(hooks, &launch.program);
        fs::write(hooks.dir.join(ON_EXIT_FILE), [&common, WARN_OF_STAGES].concat())?;
        fs::write(file, [&common, self.own_hooks(), &settings, self.start_script(), &kept, "__pt_install\n"].concat())
    }

    fn one_shot(&self, launch: &mut Launch, dir: &Path, command: &str) -> io::Result<()> {
        let (checked, file, command) = (dir.join("command"), dir.join(REQUEST_FILE), with_plain_line_ends(command));
        fs::write(&checked, &*command)?;
        fs::write(&file, self.reporting_stages(&command))?;
        fs::write(dir.join(ON_EXIT_FILE), [COMMON, ONE_SHOT_EXIT, WARN_OF_STAGES].concat())?;
        // These shells run a file line by line, so parse all of it first.
        let check = if let Self::Bash = self { "-O extglob -n" } else { "-n" };
        let run = format!(r#""$0" {check} "$1" && exec "$0" "$2""#);
        launch.args.extend(
            ["-c".to_owned(), run, slashed(&launch.program), slashed(&checked), slashed(&file)].map(Into::into),
        );
        Ok(())
    }

    /// Assignments for the hooks to source, which spares them the programs that would work these out.
    fn request<'a>(&self, command: &'a str) -> Cow<'a, str> {
        let command = with_plain_line_ends(command);
        let shown = command.replace(|key: char| key.is_control() && !"\n\t".contains(key), "");
        let shown = if shown == command { "" } else { &shown };
        assignments(&[("command", &command), ("shown", shown), ("is_blank", flag(is_blank(&command)))]).into()
    }

    fn wake(&self, editor: bool) -> &'static str {
        // Ctrl+U clears the line.
        if editor { EDITOR_KEY } else { "\x15__pt_run\r" }
    }

    fn keys_for_draft(&self, text: &str) -> String {
        text.chars().flat_map(|key| key.is_control().then_some(LITERAL_NEXT).into_iter().chain([key])).collect()
    }

    fn reports_typing(&self, editor: bool) -> bool {
        editor
    }

    fn script(&self, name: &str, content: &str, args: &[String]) -> anyhow::Result<ScriptCall> {
        let words = std::iter::once(name).chain(args.iter().map(String::as_str));
        let words: String = words.map(|word| format!(" {}", quote(word))).collect();
        let command = format!("run_saved_script{words}");
        Ok(ScriptCall { command, name: name.to_owned(), extension: "sh", content: self.reporting_stages(content) })
    }
}

/// These shells take a CR for part of a word, which nobody means who ends every line with one.
fn with_plain_line_ends(command: &str) -> Cow<'_, str> {
    match command.matches("\r\n").count() == command.matches('\n').count() {
        true => command.replace("\r\n", "\n").into(),
        false => command.into(),
    }
}

/// Whether it has no statement, and so no exit code of its own.
fn is_blank(command: &str) -> bool {
    command.lines().map(str::trim_ascii_start).all(|line| line.is_empty() || line.starts_with('#'))
}

/// Lines that undo what the profile did to these variables, such as putting its own folders first in `PATH`.
fn keep_variables(env: &Env) -> String {
    let is_name = |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let variables = env.iter().filter_map(|(name, value)| name.to_str().zip(value.to_str()));
    let kept = variables.filter(|(name, _)| is_name(name) && !SHELLS_OWN_VARIABLES.contains(name));
    kept.map(|(name, value)| format!("__pt_keep {name} {}\n", quote(value))).collect()
}

fn assignments(values: &[(&str, &str)]) -> String {
    values.iter().map(|(name, value)| format!("__pt_{name}={}\n", quote(value))).collect()
}

fn flag(on: bool) -> &'static str {
    if on { "1" } else { "" }
}

/// Always quotes, since zsh expands words that need none elsewhere, such as `=ls`. It never puts two quotes side by
/// side inside the text, which zsh's `rc_quotes` would read as one.
fn quote(text: &str) -> String {
    let parts = text.split('\'').map(|part| if part.is_empty() { String::new() } else { format!("'{part}'") });
    if text.is_empty() { "\"\"".into() } else { parts.collect::<Vec<_>>().join(r"\'") }
}

/// Git Bash takes Windows paths with forward slashes.
fn slashed(path: impl AsRef<OsStr>) -> String {
    let path = path.as_ref().to_string_lossy();
    if platform::IS_WINDOWS { path.replace('\\', "/") } else { path.into_owned() }
}
