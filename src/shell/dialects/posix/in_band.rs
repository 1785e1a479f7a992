//! bash, zsh and sh through the terminal alone.

use std::{fmt::Write, fs, io, path::Path};

use base64::prelude::*;

use super::{COMMON, Posix, assignments, flag, is_blank, quote, slashed, with_plain_line_ends};
use crate::shell::dialects::{
    Dialect, Hooks, UNIX_PAGERS,
    in_band::{InBand, InBandSettings, MAX_TYPED_LINE_BYTES, heading},
};

const IN_BAND: &str = include_str!("in_band.sh");

impl Posix {
    /// The key that arrives as a line feed whether or not the line editor still has the terminal. zsh's swaps the two.
    fn line_end(&self) -> char {
        if let Self::Zsh = self { '\r' } else { '\n' }
    }

    /// Lines of `#` and a printf format, each with its line end.
    fn typed_lines(&self, text: &str) -> Vec<String> {
        encode(text).into_iter().map(|line| format!("#{line}{}", self.line_end())).collect()
    }

    /// The keys that load the side files' hooks into the shell that has replaced the session's own.
    pub fn reloader(&self, hooks: &Hooks, program: &Path, probe_word: &str) -> io::Result<String> {
        let file = hooks.dir.join("reload");
        let tidy = format!("__pt_forget_lines {probe_word}\n__pt_install\n");
        fs::write(&file, self.common_hooks(hooks, program) + self.own_hooks() + &tidy)?;
        Ok(format!(" : {probe_word}; . {}\r", quote(&slashed(&file))))
    }
}

impl InBand for Posix {
    fn dialect(&self) -> &'static dyn Dialect {
        match self {
            Self::Bash => &Self::Bash,
            Self::Zsh => &Self::Zsh,
            Self::Sh => &Self::Sh,
        }
    }

    fn loader(&self, InBandSettings { nonce, fenced, probe_word, pid }: &InBandSettings) -> String {
        let settings = assignments(&[
            ("nonce", nonce),
            ("fenced", flag(*fenced)),
            ("pagers", &UNIX_PAGERS.join(" ")),
            ("shell", self.name()),
            ("probe_word", probe_word),
        ]);
        let hooks = [&settings, COMMON, IN_BAND, self.own_hooks(), "__pt_start\n"].concat();
        let code = hooks.lines().map(str::trim_start).filter(|line| !line.starts_with('#'));
        let lines = self.typed_lines(&code.flat_map(|line| [line, "\n"]).collect::<String>()).concat();
        let (pid, end) = (pid.unwrap_or_default(), self.line_end());
        let read = r##"while IFS= read -r l && [ "$l" != '#.' ]; do printf "%b" "${l#?}"; done"##;
        format!(" : {probe_word}; [ $$ = {pid} ] && eval \"$({read})\"{end}{lines}#.{end}")
    }

    fn request(&self, text: &str, nonce: &str, editor: bool) -> String {
        let text = with_plain_line_ends(text);
        let request =
            assignments(&[("command", &text), ("heading", &heading(&text)), ("is_blank", flag(is_blank(&text)))]);
        let (lines, end) = (self.typed_lines(&request), self.line_end());
        format!("{}{}#.{}.{nonce}{end}", self.wake(editor), lines.concat(), lines.len())
    }

    /// As a bracketed paste. Ctrl+E and Ctrl+U empty the line.
    fn keys_for_editor(&self, text: &str, replace: bool) -> String {
        format!("{}\x1b[200~{text}\x1b[201~", if replace { "\x05\x15" } else { "" })
    }

    fn script(&self, content: &str, args: &[String]) -> String {
        let args: String = args.iter().map(|arg| format!(" {}", quote(arg))).collect();
        format!("(set --{args}; eval {})", quote(content))
    }

    fn read_file(&self, path: &str, max_bytes: usize) -> String {
        format!("__pt_read_file {} {max_bytes}", quote(path))
    }

    fn write_file(&self, path: &str, bytes: &[u8], append: bool) -> String {
        let mode = if append { "append" } else { "replace" };
        format!("__pt_write_file {} {mode} {}", quote(path), quote(&BASE64_STANDARD.encode(bytes)))
    }
}

/// Pieces for printf's `%b`. No shell gives a meaning to what is left unescaped, even one that knows no comments.
fn encode(text: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    for byte in text.bytes() {
        if lines.last().is_some_and(|line| line.len() >= MAX_TYPED_LINE_BYTES) {
            lines.push(String::new());
        }
        let Some(line) = lines.last_mut() else { break };
        match byte.is_ascii_alphanumeric() || b" _-+/=:,".contains(&byte) {
            true => line.push(byte.into()),
            false => _ = write!(line, "\\0{byte:03o}"),
        }
    }
    lines
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;
    use crate::terminal::tests::seeded;

    proptest! {
        #![proptest_config(seeded(24))]

        #[test]
        fn any_text_comes_out_of_a_real_shell_as_it_went_in(text in "([^\0]|['\\\\%.#\n0-9]){0,600}") {
            let lines = encode(&format!("printf %s {}", quote(&text)));
            prop_assert!(lines.iter().all(|line| line.len() < 1000 && !line.starts_with('.')));
            for shell in ["sh", "bash", "zsh"] {
                let run = Command::new(shell).args(["-c", r#"eval "$(printf %b "$@")""#, shell]).args(&lines).output();
                prop_assert_eq!(&run.unwrap().stdout, text.as_bytes(), "{}", shell);
            }
        }
    }
}
