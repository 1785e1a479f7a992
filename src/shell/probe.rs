//! Finds out whether a prompt is a shell's, and of which kind, before any hooks are loaded there.

use std::sync::LazyLock;

use regex::Regex;

use super::dialects::Family;
use crate::{id, terminal::View};

const WORD_LENGTH: usize = 8;

/// One typed line that only prints. It is an error, and no more, in any program but the shells that it tells apart.
pub struct Probe {
    pub word: String,
}

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub family: Family,
    /// PowerShell does not give it.
    pub pid: Option<u32>,
}

impl Probe {
    pub fn new() -> Self {
        // PSReadLine keeps a line with "token" in it out of its history file.
        Self { word: format!("token-{}", id::random_word(WORD_LENGTH)) }
    }

    /// The product tells the answer from the line's echo. `$?` is a number in POSIX shells, and a word in PowerShell.
    pub fn keys(&self) -> String {
        format!(" echo \"{}=$((6*7))=$?=$$=${{BASH_VERSION+b}}${{ZSH_VERSION+z}}=\"\r", self.word)
    }

    pub fn find_answer(&self, printed: &str) -> Option<Answer> {
        let (_, answer) = printed.split_once(&format!("{}=42=", self.word))?;
        let (family, pid) = match answer.splitn(4, '=').collect::<Vec<_>>()[..] {
            ["True" | "False", _, ..] => return Some(Answer { family: Family::PowerShell, pid: None }),
            [_, pid, "b", _] => (Family::Bash, pid),
            [_, pid, "z", _] => (Family::Zsh, pid),
            [_, pid, "", _] => (Family::Sh, pid),
            _ => return None,
        };
        Some(Answer { family, pid: Some(pid.parse().ok()?) })
    }
}

/// Whether the cursor stands after what looks like a shell's prompt, and like no other program's. A bare `name>` does
/// not count: database clients and REPLs use it.
pub fn is_shell_prompt(view: &View) -> bool {
    static SHELL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[$#%❯λ] ?$|^➜ .* $|(^|[\])]:? )PS( .*)?> ?$|@\S+[: ][~/].*> $").expect("the pattern is valid")
    });
    // psql's `name=#` and its kin, a percentage, a bar of `#`, and anything that asks.
    static OTHER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)[=\-'"*!^(#]# ?$|(^|[\s(\[])[\d.]+ ?% ?$|\? |: [$#%] ?$|pass(word|phrase)\b.*:"#)
            .expect("the pattern is valid")
    });
    view.screen.is_none() && SHELL.is_match(&view.before_cursor) && !OTHER.is_match(&view.before_cursor)
}

/// Whether a command may put another shell in the place of the one that runs it.
pub fn may_replace_shell(command: &str) -> bool {
    static EXEC: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(^|[;&|\n])\s*exec\s[^;&|\n]*(\b(ba|z|da|a)?sh|SHELL|BASH|\$0)\b"#).expect("the pattern is valid")
    });
    EXEC.is_match(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn looks_like_a_shell(line: &str) -> bool {
        is_shell_prompt(&View { before_cursor: line.into(), ..View::default() })
    }

    #[test]
    fn shells_prompts_are_known() {
        for prompt in [
            "$ ",
            "# ",
            "far%",
            "web1% ",
            "bash-5.2# ",
            "ada@web:~/app$ ",
            "[root@db /]# ",
            "/ # ",
            "❯ ",
            "ada@suse:~> ",
            "➜  app git:(main) ✗ ",
            "PS /home/ada> ",
            r"PS C:\> ",
            r"[web]: PS C:\Users> ",
            "(venv) PS /app> ",
            "PS>",
        ] {
            assert!(looks_like_a_shell(prompt), "{prompt}");
        }
    }

    #[test]
    fn other_programs_prompts_are_not() {
        for prompt in [
            "",
            ">>> ",
            "> ",
            "sqlite> ",
            "mysql> ",
            "postgres=# ",
            "shop-# ",
            "shop=> ",
            "127.0.0.1:6379> ",
            "(gdb) ",
            "Password: ",
            "ada@web's password: ",
            "copying 45% ",
            "[####",
            "Price: $",
            "How many? # ",
            "$ half typed",
            "mysql root@localhost:shop> ",
            r"C:\Users>",
        ] {
            assert!(!looks_like_a_shell(prompt), "{prompt}");
        }
    }

    #[test]
    fn only_a_whole_answer_counts_and_never_the_echo() {
        let probe = Probe::new();
        let answer = |rest: &str| probe.find_answer(&format!("{}\n{}=42={rest}", probe.keys(), probe.word));
        assert_eq!(probe.find_answer(&probe.keys()), None);
        assert_eq!(answer("0=77="), None);
        assert_eq!(answer("0=77=="), Some(Answer { family: Family::Sh, pid: Some(77) }));
        assert_eq!(answer("1=77=z=\n$ "), Some(Answer { family: Family::Zsh, pid: Some(77) }));
        assert_eq!(answer("True=ls=="), Some(Answer { family: Family::PowerShell, pid: None }));
    }
}
