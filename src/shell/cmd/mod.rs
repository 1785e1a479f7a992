//! The Windows command prompt. It has no hooks, so batch files around the command print the marks.

use std::{fs, io, path::Path};

use anyhow::ensure;

use super::dialect::{Dialect, Hooks, ScriptCall};
use crate::platform::{self, Launch};

pub struct Cmd;

impl Dialect for Cmd {
    fn name(&self) -> &'static str {
        "cmd"
    }

    fn guide(&self) -> &'static str {
        "cmd.exe (each command runs as a batch file, so write %%i in a for loop)"
    }

    fn interactive(&self, launch: &mut Launch, hooks: &Hooks) -> io::Result<()> {
        let script = include_str!("hooks.cmd").replace("{nonce}", hooks.nonce).replace("{esc}", "\x1b");
        let file = hooks.dir.join("hooks.cmd");
        fs::write(&file, batch(&script))?;
        platform::set_variable(&mut launch.env, "__pt_dir", hooks.dir);
        launch.args.extend(["/d".into(), "/k".into(), file.into(), "start".into()]);
        Ok(())
    }

    fn one_shot(&self, launch: &mut Launch, dir: &Path, command: &str) -> io::Result<()> {
        let file = dir.join("request.cmd");
        fs::write(&file, batch(&format!("@echo off\nchcp 65001 >nul\n{command}")))?;
        launch.args.extend(["/d".into(), "/c".into(), file.into()]);
        Ok(())
    }

    fn wake(&self, _editor: bool) -> &'static str {
        "%__pt_run%\r"
    }

    fn reports_typing(&self, _editor: bool) -> bool {
        false
    }

    fn script(&self, _name: &str, content: &str, args: &[String]) -> anyhow::Result<ScriptCall> {
        ensure!(
            !args.iter().any(|arg| arg.contains(['"', '%', '\n'])),
            "args: cmd cannot pass a quote, % or line break as text"
        );
        let args: String = args.iter().map(|arg| format!(" \"{arg}\"")).collect();
        Ok(ScriptCall {
            command: format!("call \"%__pt_dir%\\script.cmd\"{args}"),
            file: "script.cmd",
            content: batch(content),
        })
    }
}

/// cmd misreads labels in a file without CR LF.
fn batch(text: &str) -> String {
    text.lines().flat_map(|line| [line, "\r\n"]).collect()
}
