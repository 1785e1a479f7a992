//! bash, zsh and plain sh.

use std::{borrow::Cow, ffi::OsStr, fs, io, path::Path};

use shell_words::quote;

use super::{Dialect, EDITOR_KEY, Hooks, PAGERS, REQUEST_FILE, ScriptCall};
use crate::platform::{self, Launch};

const COMMON: &str = include_str!("common.sh");

pub enum Posix {
    Bash,
    Zsh,
    Sh,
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
        let file = hooks.dir.join(if let Self::Zsh = self { ".zshrc" } else { "hooks" });
        // zsh and sh find the hooks through a variable, whose own value the hooks put back.
        let mut point = |name: &str, at: &Path| launch.env.insert(name.into(), at.into()).unwrap_or_default();
        let (own, user_env) = match self {
            Self::Bash => (include_str!("bash.sh"), Default::default()),
            Self::Zsh => (include_str!("zsh.zsh"), point("ZDOTDIR", hooks.dir)),
            Self::Sh => (include_str!("sh.sh"), point("ENV", &file)),
        };
        match self {
            Self::Bash => launch.args.extend(["--rcfile".into(), slashed(&file).into()]),
            Self::Zsh if !hooks.startup.load_profile => launch.args.push("--no-globalrcs".into()),
            Self::Zsh | Self::Sh => {}
        }
        launch.args.push("-i".into());

        let flag = |on: bool| if on { "1" } else { "" }.to_owned();
        let given = [
            ("dir", slashed(hooks.dir)),
            ("nonce", hooks.nonce.to_owned()),
            ("fenced", flag(hooks.startup.fenced)),
            ("pagers", PAGERS.join(" ")),
            ("shell", slashed(&launch.program)),
            ("profile", flag(hooks.startup.load_profile)),
            ("user_env", slashed(&user_env)),
        ];
        let given: String = given.iter().map(|(name, value)| format!("__pt_{name}={}\n", quote(value))).collect();
        fs::write(file, format!("{given}{COMMON}{own}"))
    }

    fn one_shot(&self, launch: &mut Launch, dir: &Path, command: &str) -> io::Result<()> {
        let file = dir.join(REQUEST_FILE);
        fs::write(&file, &*self.request(command))?;
        // These shells run a file line by line, so parse all of it first.
        let check = if let Self::Bash = self { "-O extglob -n" } else { "-n" };
        let run = format!(r#""$0" {check} "$1" && exec "$0" "$1""#);
        launch.args.extend(["-c".to_owned(), run, slashed(&launch.program), slashed(&file)].map(Into::into));
        Ok(())
    }

    /// These shells take a CR for part of a word, which nobody means who ends every line with one.
    fn request<'a>(&self, command: &'a str) -> Cow<'a, str> {
        match command.matches("\r\n").count() == command.matches('\n').count() {
            true => command.replace("\r\n", "\n").into(),
            false => command.into(),
        }
    }

    fn wake(&self, editor: bool) -> &'static str {
        // Ctrl+U clears the line.
        if editor { EDITOR_KEY } else { "\x15__pt_run\r" }
    }

    fn reports_typing(&self, editor: bool) -> bool {
        editor
    }

    fn script(&self, name: &str, content: &str, args: &[String]) -> anyhow::Result<ScriptCall> {
        let words = std::iter::once(name).chain(args.iter().map(String::as_str));
        // Always quoted: zsh expands words that need no quotes elsewhere, such as `=ls`.
        let words: String = words.map(|word| format!(" '{}'", word.replace('\'', r"'\''"))).collect();
        Ok(ScriptCall { command: format!("run_saved_script{words}"), file: "script", content: content.to_owned() })
    }
}

/// Git Bash takes Windows paths with forward slashes.
fn slashed(path: impl AsRef<OsStr>) -> String {
    let path = path.as_ref().to_string_lossy();
    if platform::IS_WINDOWS { path.replace('\\', "/") } else { path.into_owned() }
}
