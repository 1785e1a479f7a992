//! A real pwsh, seen through a console that paints frames as that of Windows 10 does.

mod old_console;

use std::{env, sync::Arc};

use serde_json::{Value, json};
use tempfile::TempDir;

use self::old_console::OldConsole;
use super::{Hub, HubGuard};
use crate::{
    caller::Caller,
    config::Config,
    conformance::{CASES, Target},
    id::SessionName,
    server::start_hub_on,
    tools::ToolCall,
};

struct Stage {
    hub: Hub,
    guard: HubGuard,
    seed: u64,
    home: TempDir,
}

/// Runs the scenario once for each seed. `PWSH_TERMINAL_TEST_SEEDS` asks for more of them.
fn on_the_old_console(first_seed: u64, scenario: impl AsyncFn(&Stage)) {
    let seeds = env::var("PWSH_TERMINAL_TEST_SEEDS").map_or(OldConsole::MODELS, |count| count.parse().unwrap());
    for seed in (first_seed..).take(seeds) {
        actix::System::new().block_on(async {
            let stage = Stage::new(seed).await;
            scenario(&stage).await;
            stage.guard.stop().await;
        });
    }
}

impl Stage {
    async fn new(seed: u64) -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut config = Config::load(&home).unwrap();
        config.settings.shell.program = Some("pwsh".into());
        config.settings.shell.cwd = Some(home.path().into());
        (config.settings.server.auto_open_browser, config.settings.server.port) = (false, 0);
        let console = Arc::new(OldConsole { seed });
        let (hub, guard) = start_hub_on(console, Arc::new(config)).unwrap();
        let env = json!({ "HOME": home.path(), "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off" });
        let stage = Self { hub, guard, seed, home };
        stage.expect("open_session", json!({ "session": "main", "env": env }), json!({ "session": "main" })).await;
        stage
    }

    async fn expect(&self, tool: &str, arguments: Value, fields: Value) -> Value {
        let call = ToolCall { tool: tool.into(), arguments: arguments.as_object().unwrap().clone() };
        let result = call.run(&self.hub, Caller::Person).await.result;
        for (name, value) in fields.as_object().unwrap() {
            let (seed, arguments) = (self.seed, arguments.to_string());
            assert!(result[name] == *value, "seed {seed}: {arguments:.300}\n`{name}` is not {value}\nin {result}");
        }
        result
    }

    async fn run(&self, command: &str, fields: Value) -> Value {
        self.expect("execute_command", json!({ "command": command }), fields).await
    }

    async fn prints(&self, command: &str, output: &str) {
        self.run(command, json!({ "output": output, "exit_code": 0 })).await;
    }

    async fn answer(&self, text: &str, fields: Value) {
        self.expect("send_input", json!({ "text": text }), fields).await;
    }
}

fn rows(last: usize) -> String {
    (1..=last).map(|number| format!("row {number}")).collect::<Vec<_>>().join("\n")
}

#[test]
fn every_shell_conforms() {
    on_the_old_console(0, async |stage| {
        for shell in ["pwsh", "bash", "zsh", "sh"] {
            let session = json!({ "session": shell, "shell": shell, "env": { "HOME": stage.home.path() } });
            stage.expect("open_session", session, json!({ "shell": shell })).await;
            let target = Target::new(stage.hub.session(SessionName::parse(shell).unwrap()).await.unwrap());
            for case in CASES {
                let outcome = case.run(&target).await;
                outcome.unwrap_or_else(|fault| panic!("seed {}, {shell}, {}: {fault:#}", stage.seed, case.name));
            }
        }
    });
}

#[test]
fn inner_shells_conform() {
    on_the_old_console(50, async |stage| {
        for (name, command) in [("b", "bash --norc"), ("s", "sh")] {
            let session = json!({ "session": name, "shell": "bash", "env": { "HOME": stage.home.path() } });
            stage.expect("open_session", session, json!({})).await;
            let opening = json!({ "session": name, "command": command });
            stage.expect("execute_command", opening, json!({ "state": "AWAITING_INPUT" })).await;
            let target =
                Target::inside(stage.hub.session(SessionName::parse(name).unwrap()).await.unwrap()).await.unwrap();
            for case in CASES {
                let outcome = case.run(&target).await;
                outcome.unwrap_or_else(|fault| panic!("seed {}, {command}, {}: {fault:#}", stage.seed, case.name));
            }
        }
    });
}

#[test]
fn output_is_exact_at_the_top_of_the_screen_and_once_it_scrolls() {
    on_the_old_console(100, async |stage| {
        for _ in 0..2 {
            stage.prints("$x = 41", "").await;
            stage.prints("$x + 1; ''; '  indented          and spaced'", "42\n\n  indented          and spaced").await;
            stage.prints("'Zoë 日本語 🎉'", "Zoë 日本語 🎉").await;
            stage.prints("Write-Host -NoNewline partial", "partial").await;
            stage.prints("Write-Host -NoNewline \"left behind`r\"", "left behind").await;
            stage.prints("'x' * 1000; 'end'", &("x".repeat(1000) + "\nend")).await;
            stage.prints("'日本' * 100", &"日本".repeat(100)).await;
            stage.prints("[pscustomobject]@{ Name = 'alpha'; Size = 12 }", "Name   Size\n----   ----\nalpha  12").await;
            stage.prints("if ($false) {\r\n  'no'\r\n}\r\nelse {\r\n\t'yes'\r\n}\r\n", "yes").await;
            stage.prints(&format!("'{}'.Length", "0123456789".repeat(2000)), "20000").await;
            stage.prints("1..200 | % { \"row $_\" }", &rows(200)).await;
        }
        stage.prints("'gone'; Clear-Host; 'fresh'", "gone\nfresh").await;
        stage.prints("'next'", "next").await;
        let long = stage.run("1..5000 | % { \"row $_\" }", json!({ "exit_code": 0 })).await;
        let page = json!({ "command_id": long["command_id"], "raw": true, "offset": 3000, "limit": 2 });
        stage.expect("get_command_output", page, json!({ "output": "row 3001\nrow 3002", "total_lines": 5000 })).await;
    });
}

#[test]
fn redrawn_lines_keep_their_last_frame() {
    on_the_old_console(200, async |stage| {
        for _ in 0..2 {
            let bar = "0..100 | % { Write-Host -NoNewline \"`rcopying $_%\"; Start-Sleep -Milliseconds 1 }; ''; 'done'";
            stage.prints(bar, "copying 100%\ndone").await;
            stage.prints("1..3 | % { \"a$_\"; \"b$_`e[2A\"; Start-Sleep -Milliseconds 30 }; \"`n\"", "a3\nb3").await;
            stage
                .prints(
                    "1..20 | % { Write-Progress Copying -PercentComplete $_; Start-Sleep -Milliseconds 20 }; 'done'",
                    "done",
                )
                .await;
            stage.prints("1..60 | % { \"row $_\"; Start-Sleep -Milliseconds 2 }", &rows(60)).await;
        }
    });
}

#[test]
fn each_command_gets_its_own_code_and_lines() {
    on_the_old_console(300, async |stage| {
        for (command, code) in
            [("sh -c 'exit 3'", 3), ("# nothing", 0), ("throw 'no'", 1), ("'open", 1), ("sh -c 'exit 5'; $x = 1", 0)]
        {
            let result = stage.run(command, json!({ "exit_code": code })).await;
            assert_eq!(result["output"] == "", code != 1, "{result}");
        }
        stage.prints("\"a`n`e]133;D;0`a`e]133;A`a~b~\"", "a\n~b~").await;
        let together =
            (0..8).map(async |number| stage.prints(&format!("{number} * 2"), &(number * 2).to_string()).await);
        futures_util::future::join_all(together).await;

        let endless = json!({ "command": "'started'; Start-Sleep 100", "expect": "started" });
        stage.expect("execute_command", endless, json!({ "output": "started", "status": "running" })).await;
        stage.expect("send_interrupt", json!({}), json!({})).await;
        stage.expect("poll", json!({}), json!({ "exit_code": 130 })).await;
        for change in ["function global:prompt { 'mine> ' }", "Remove-Module PSReadLine"] {
            stage.prints(change, "").await;
            stage.run("'one'\n\n'two'; sh -c 'exit 2'", json!({ "output": "one\ntwo", "exit_code": 2 })).await;
        }
        stage.run("'bye'; exit 5", json!({ "output": "bye", "exit_code": 5 })).await;
        stage.prints("'back'", "back").await;
    });
}

#[test]
fn prompts_are_seen_and_answered() {
    on_the_old_console(400, async |stage| {
        for _ in 0..2 {
            let asked = json!({ "state": "AWAITING_INPUT", "output": "first", "tail": "Who: ", "screen": null });
            stage.run("'first'; $name = Read-Host Who; \"hello $name\"", asked).await;
            stage.answer("Zoë", json!({ "output": "hello Zoë", "exit_code": 0 })).await;

            stage.run("(Read-Host Pin -MaskInput).Length", json!({ "tail": "Pin: ", "hidden_input": true })).await;
            stage.answer("12345", json!({ "output": "5", "exit_code": 0 })).await;

            stage.run("python3 -q", json!({ "state": "AWAITING_INPUT", "output": "", "tail": ">>> " })).await;
            stage.answer("6 * 7", json!({ "state": "AWAITING_INPUT", "output": "42", "tail": ">>> " })).await;
            stage.answer("for n in range(60): print('row', n + 1)\n", json!({ "tail": ">>> " })).await;
            stage.answer("exit(3)", json!({ "output": "", "exit_code": 3 })).await;
        }
    });
}

#[test]
fn a_repaint_after_a_resize_gives_no_line_twice() {
    on_the_old_console(500, async |stage| {
        for (cols, lines) in [(120, 30), (170, 55), (110, 20), (200, 40)] {
            let wide = "y".repeat(350);
            for (command, output) in
                [("1..15 | % { \"row $_\" }; 'y' * 350;", rows(15) + "\n" + &wide), ("", "".into())]
            {
                let asked = json!({ "output": output, "tail": "Go: " });
                stage.run(&format!("{command} $null = Read-Host Go; 'after'"), asked).await;
                let size = json!({ "cols": cols + 70 * usize::from(command.is_empty()), "rows": lines });
                stage.expect("resize_terminal", size.clone(), size).await;
                stage.expect("poll", json!({ "expect": "never", "max_s": 0.1 }), json!({ "output": "" })).await;
                stage.answer("yes", json!({ "output": "after", "exit_code": 0 })).await;
                stage.prints("'y' * 350", &wide).await;
            }
        }
    });
}

#[test]
fn a_full_screen_program_gives_its_screen_and_leaves_no_output() {
    on_the_old_console(600, async |stage| {
        let command = "1..200 | % { \"row $_\" } > lines; 'before'; less -+F -+X lines; 'after'";
        if (OldConsole { seed: stage.seed }).release().is_some() {
            // Windows 10 paints the alternate screen over the main one, and later repaints that, all as plain output.
            stage.run(command, json!({ "state": "AWAITING_INPUT", "output": rows(47), "tail": "lines" })).await;
            let left = stage.expect("send_keys", json!({ "keys": ["q"] }), json!({ "exit_code": 0 })).await;
            return assert!(left["output"].as_str().unwrap().ends_with("\nbefore\nafter"), "{left}");
        }
        let opened = json!({ "state": "AWAITING_INPUT", "output": "before", "screen": rows(47) + "\nlines" });
        stage.run(command, opened).await;
        let paged = json!({ "keys": ["down", "pagedown"], "expect": "row 95$" });
        stage.expect("send_keys", paged, json!({ "state": "AWAITING_INPUT", "output": "", "matched": true })).await;
        stage.expect("send_keys", json!({ "keys": ["q"] }), json!({ "output": "after", "exit_code": 0 })).await;
    });
}

#[test]
fn bash_is_fenced_too() {
    on_the_old_console(700, async |stage| {
        let session = json!({ "session": "b", "shell": "bash", "env": { "HOME": stage.home.path() } });
        stage.expect("open_session", session, json!({ "shell": "bash" })).await;
        for (command, output) in [
            ("true", String::new()),
            ("printf partial", "partial".into()),
            ("seq -f 'row %g' 100", rows(100)),
            ("printf '%0155d' 0", "0".repeat(155)),
            ("printf 'left behind\\r'", "left behind".into()),
        ] {
            let arguments = json!({ "session": "b", "command": command });
            stage.expect("execute_command", arguments, json!({ "output": output, "exit_code": 0 })).await;
        }
    });
}
