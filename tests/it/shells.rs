//! One suite of scenarios, over every dialect that this system has.

use serde_json::json;

use crate::harness::*;

/// The same things, as each shell says them.
struct Phrases {
    set: &'static str,
    /// Prints `42 me a!b`.
    show: &'static str,
    /// Prints `it's`, a blank line and a tabbed `$x`, and fails with 3.
    block: &'static str,
    status: &'static str,
    unfinished: &'static [&'static str],
    /// None of these may disturb the commands after it.
    changes: &'static [&'static str],
    ask: &'static str,
}

const POWERSHELL: Phrases = Phrases {
    set: "$x = 41; cd d",
    show: "\"$($x + 1) $env:WHO a!b\"",
    block: if cfg!(windows) { "@'\nit's\n\n\t$x\n'@\ncmd /c exit 3" } else { "@'\nit's\n\n\t$x\n'@\nsh -c 'exit 3'" },
    status: "$LASTEXITCODE",
    unfinished: &["echo 'open", "if (1) {"],
    changes: &["function prompt { '> ' }", "Set-StrictMode -Version Latest"],
    ask: "$name = Read-Host Name; \"hi $name\"",
};

#[cfg(unix)]
const POSIX: Phrases = Phrases {
    set: "x=41; cd d",
    show: "echo $((x + 1)) $WHO \"a!b\"",
    block: "cat <<'EOF'\nit's\n\n\t$x\nEOF\n(exit 3)",
    status: "echo $?",
    unfinished: &["echo 'open", "if true; then", "cat <<EOF\nno end", "echo )"],
    changes: &[
        "PS1='new> '; unset PROMPT_COMMAND PS0 precmd_functions preexec_functions",
        "set -u",
        "set -C",
        "set -e",
        "false && true",
        "set +e; set -o vi",
        "unalias -a; IFS=:",
        "PATH=/nowhere",
        "sleep() { /bin/sleep \"$@\"; }; unset IFS",
    ],
    ask: "printf 'Name: '; read name; echo hi $name",
};

fn scenarios(shell: Option<&str>, say: &Phrases) {
    let mut t = Terminal::new();
    t.file("d/keep", "");
    expect!(t.call("open_session", json!({ "shell": shell, "env": { "WHO": "me" } })), "session": "main", "busy": false);
    expect!(t.run(say.set), "output": "", "exit_code": 0, "cwd": t.dir.join("d"));
    expect!(t.run(say.show), "output": "42 me a!b");
    assert_eq!(
        expect!(t.run(say.block), "exit_code": 3)["output"].as_str().unwrap().replace("        ", "\t"),
        "it's\n\n\t$x"
    );
    expect!(t.run(say.status), "output": "3");
    expect!(t.run("# a comment"), "output": "", "exit_code": 0);
    expect!(t.run("cd .\r\necho crlf\r\n"), "output": "crlf");
    expect!(t.run("echo 'é 日本'"), "output": "é 日本");
    expect!(t.run(&format!("# {}\necho long", "x".repeat(200_000))), "output": "long");
    for rest in say.unfinished {
        assert_ne!(
            expect!(t.run(&format!("echo x > ran\n{rest}")), "status": "completed", "success": false)["output"],
            ""
        );
    }
    assert!(!t.dir.join("d/ran").exists());

    let mut tab = t.tab();
    tab.press("echo half");
    tab.sees("half");
    expect!(t.run("echo mine"), "output": "mine");
    tab.hears("commands", |message| {
        message["commands"][0]["command"] == "echo mine" && message["commands"][0]["running"] == false
    });
    tab.shows_prompt_with("half");
    tab.press("-way\r");
    tab.hears("commands", |message| {
        message["commands"][0]["source"] == "person" && message["commands"][0]["running"] == false
    });
    expect!(t.run("echo again"), "person_commands": [{ "command": "echo half-way", "exit_code": 0 }]);

    for change in say.changes {
        expect!(t.run(change), "status": "completed");
        expect!(t.run("echo fine"), "output": "fine", "exit_code": 0, "notice": null);
    }
    expect!(t.run(say.ask), "state": "AWAITING_INPUT", "tail": "Name: ");
    expect!(t.call("send_input", json!({ "text": "Ada" })), "output": "hi Ada", "exit_code": 0);
    t.run_with("echo begun; sleep 100; echo never", json!({ "expect": "begun" }));
    expect!(t.call("send_interrupt", json!({})), "state": "EXITED", "exit_code": 130);
    expect!(t.run("exit 7"), "exit_code": 7);
    expect!(t.run("echo back"), "output": "back", "cwd": t.dir.join("d"));

    let one_shot = t.call("run_command", json!({ "command": say.block, "shell": shell }));
    assert_eq!(expect!(one_shot, "exit_code": 3)["stdout"].as_str().unwrap().replace('\r', ""), "it's\n\n\t$x\n");
}

#[test]
fn powershell_passes_the_scenarios() {
    scenarios(None, &POWERSHELL);
}

#[cfg(unix)]
mod posix {
    use super::*;

    #[test]
    fn bash_passes_the_scenarios() {
        scenarios(Some("bash"), &POSIX);
    }

    #[test]
    fn zsh_passes_the_scenarios() {
        scenarios(Some("zsh"), &POSIX);
    }

    #[test]
    fn plain_sh_passes_the_scenarios() {
        scenarios(Some("sh"), &POSIX);
    }

    #[test]
    fn a_history_search_or_stopped_output_in_the_tab_does_not_block_the_ai() {
        for shell in ["pwsh", "bash", "zsh"] {
            let mut t = Terminal::with_shell(shell);
            t.run("echo first");
            let mut tab = t.tab();
            for keys in ["\x12fir", "\x13"] {
                tab.press(keys);
                // The answer shows that the keys before it have been taken.
                tab.tell(json!({}));
                tab.hears("error", |_| true);
                expect!(t.run("echo mine"), "output": "mine");
            }
        }
    }

    #[test]
    fn output_that_is_stopped_before_the_prompt_does_not_block_the_ai() {
        for shell in ["bash", "zsh"] {
            let mut t = Terminal::with_shell(shell);
            // The prompt waits for a file, so that Ctrl+S is sure to come first.
            t.run("setopt prompt_subst 2>/dev/null; PS1='$(until [ -e go ]; do sleep 0.01; done)> '");
            let mut tab = t.tab();
            tab.press("\x13");
            tab.tell(json!({}));
            tab.hears("error", |_| true);
            t.call("get_terminal_status", json!({}));
            t.file("go", "");
            expect!(t.run("echo mine"), "output": "mine");
        }
    }

    #[test]
    fn tracing_shows_the_command_and_not_the_hooks() {
        for shell in ["bash", "zsh", "sh"] {
            let mut t = Terminal::with_shell(shell);
            expect!(t.run("set -x"), "output": "", "exit_code": 0);
            let traced = t.run("echo four");
            assert!(traced["output"].as_str().unwrap().ends_with(" echo four\nfour"), "{shell}: {traced}");
            assert_lacks(&traced["output"], "__pt");
            t.run("set +x");
            expect!(t.run("echo five"), "output": "five");
        }
    }

    #[test]
    fn a_command_that_the_shell_abandons_has_failed() {
        for shell in ["bash", "zsh", "sh"] {
            let mut t = Terminal::with_shell(shell);
            for command in ["set -u; echo $nope", "echo $((1/0))", "echo ${nope?}"] {
                t.run("(exit 7)");
                assert_ne!(
                    expect!(t.run(command), "status": "completed", "success": false)["exit_code"],
                    7,
                    "{shell}: {command}"
                );
                expect!(t.run("true"), "exit_code": 0);
            }
        }
    }

    #[test]
    fn jobs_and_redirected_output_leave_the_shell_usable() {
        for shell in ["bash", "zsh"] {
            let mut t = Terminal::with_shell(shell);
            expect!(t.run("sleep 100 &"), "exit_code": 0);
            assert_has(&t.run("jobs")["output"], "sleep 100");
            t.run("exec >log 2>&1");
            expect!(t.run("echo hidden; (exit 4)"), "output": "", "exit_code": 4);
            assert_has(&t.run("exec >/dev/tty 2>&1; grep -ao hidden log")["output"], "hidden");
        }
    }

    #[test]
    fn the_ai_is_not_typed_into_the_persons_unfinished_statement() {
        let mut t = Terminal::with_shell("bash");
        t.run("PS2=more\\>\\ ");
        let mut tab = t.tab();
        tab.press("echo 'open\r");
        tab.sees("open");
        tab.sees("more> ");
        expect!(t.refused("execute_command", json!({ "command": "echo mine" })), "status": "busy");
        tab.press("shut'\r");
        tab.sees("open\r\nshut");
        expect!(t.call("poll", json!({})), "exit_code": 0);
    }
}
