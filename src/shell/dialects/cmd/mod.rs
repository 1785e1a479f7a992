//! The Windows command prompt. It has no hooks, so a batch file before and after the command prints the marks.

#[cfg(test)]
mod tests;

use std::{borrow::Cow, fs, io, path::Path};

use anyhow::ensure;

use super::{Dialect, Hooks, PAGERS, Pause, ScriptCall, Startup, script_stem};
use crate::platform::{self, Launch};

const HOOKS: &str = include_str!("hooks.cmd");
const HEADING: &str = include_str!("heading.cmd");
/// Home and Ctrl+End empty the line. The three files run from it, since `call` would expand their paths again.
const WAKE: &str = "\x1b[H\x1b[1;5F%__pt% begin & %__pt_run% & %__pt% end\r";
/// Marks the end of a command whose waking line was dropped.
const END: &str = "%__pt% end\r";
/// cmd cannot sleep, so it counts its looks for the server's answer to a fence. This many take a few seconds.
const MAX_FENCE_CHECKS: u32 = 5000;

pub struct Cmd;

impl Cmd {
    /// Paths reach `line` through variables, because cmd does not read quotes as other programs write them.
    fn prepare(launch: &mut Launch, hooks: &Hooks, line: &str) -> io::Result<()> {
        // The old console holds a mark until it next paints, and showing the cursor makes it paint.
        let mark_end = if hooks.startup.fenced { "{esc}\\{esc}[?25h" } else { "{esc}\\" };
        let script = HOOKS
            .replace("{ready_mark}", &format!("$E]133;B;{{nonce}};e{}", mark_end.replace("{esc}", "$E")))
            .replace("{mark_end}", mark_end)
            .replace("{max_fence_checks}", &MAX_FENCE_CHECKS.to_string())
            .replace("{nonce}", hooks.nonce)
            .replace("{fenced}", &hooks.startup.fenced.to_string())
            .replace("{esc}", "\x1b");
        fs::write(hooks.dir.join("hooks.cmd"), batch(&script))?;
        platform::set_variable(&mut launch.env, "__pt_dir", hooks.dir);
        for (name, file) in [("__pt", "hooks.cmd"), ("__pt_run", "request.cmd")] {
            platform::set_variable(&mut launch.env, name, format!("\"{}\"", hooks.dir.join(file).display()));
        }
        let no_profile = (!hooks.startup.load_profile).then_some("/d");
        launch.args.extend(no_profile.into_iter().chain(["/e:on", "/v:off"]).chain(line.split(' ')).map(Into::into));
        Ok(())
    }
}

impl Dialect for Cmd {
    fn name(&self) -> &'static str {
        "cmd"
    }

    fn guide(&self) -> &'static str {
        "cmd.exe (each command runs as a batch file: write %% for %, as in `for %%i`; `start` before a GUI program; \
         and `call` before a .cmd or .bat such as npm when more lines follow)"
    }

    fn interactive(&self, launch: &mut Launch, hooks: &Hooks) -> io::Result<()> {
        fs::write(hooks.dir.join("heading"), batch(HEADING))?;
        PAGERS.iter().for_each(|name| platform::set_variable(&mut launch.env, name, "cat"));
        Self::prepare(launch, hooks, "/k %__pt% start & %__pt% end")
    }

    fn one_shot(&self, launch: &mut Launch, dir: &Path, command: &str) -> io::Result<()> {
        fs::write(dir.join("request.cmd"), batch(&format!("@echo off\n{command}")))?;
        let hooks = Hooks { dir, nonce: "", startup: Startup::default() };
        Self::prepare(launch, &hooks, "/c %__pt% start & %__pt_run% & %__pt% quit")
    }

    fn request<'a>(&self, command: &'a str) -> Cow<'a, str> {
        batch(command).into()
    }

    fn wake(&self, _editor: bool) -> &'static str {
        WAKE
    }

    fn queues_keys(&self) -> bool {
        true
    }

    fn reports_typing(&self, _editor: bool) -> bool {
        false
    }

    fn release(&self, Pause { line, interrupted, prompted }: Pause) -> Option<&'static str> {
        // "Terminate batch job (Y/N)? " has this shape in other languages too. A second Ctrl+C is a yes to it, and
        // to no other question.
        let question = line.trim_end().strip_suffix('?').unwrap_or_default().trim_end();
        if interrupted && matches!(question.as_bytes(), [.., b'(', _, b'/', _, b')']) {
            return Some("\x03");
        }
        // A syntax error has dropped the rest of the line that woke the shell.
        (prompted && line.contains(":\\") && line.ends_with('>')).then_some(END)
    }

    fn script(&self, name: &str, content: &str, args: &[String]) -> anyhow::Result<ScriptCall> {
        let is_text = |arg: &String| !arg.contains(['"', '\r', '\n']);
        ensure!(args.iter().all(is_text), "args: cmd cannot pass a quote or a line break as text");
        let args: String = args.iter().map(|arg| format!(" \"{}\"", arg.replace('%', "%%"))).collect();
        let command = format!("\"%__pt_dir%\\{}.cmd\"{args}", script_stem(name));
        Ok(ScriptCall { command, name: name.to_owned(), extension: "cmd", content: batch(content) })
    }
}

/// cmd misreads labels in a file without CR LF.
fn batch(text: &str) -> String {
    text.lines().flat_map(|line| [line, "\r\n"]).collect()
}
