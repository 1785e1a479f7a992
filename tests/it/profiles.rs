//! bash, zsh and sh as people really set them up.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::harness::*;

fn with_profile(shell: &str, profile: &str) -> Terminal {
    let mut t = Terminal::with_shell(shell);
    t.config["shell"]["load_profile"] = true.into();
    let file = t.user.join(format!(".{shell}rc"));
    fs::write(&file, profile).unwrap();
    if shell == "sh" {
        t.env.push(("ENV", file.display().to_string()));
    }
    t
}

#[track_caller]
fn assert_works(t: &mut Terminal) {
    expect!(t.run("echo one"), "output": "one", "exit_code": 0);
    expect!(t.run("sh -c 'echo two; exit 3'"), "output": "two", "exit_code": 3);
}

#[test]
fn a_profiles_question_is_shown_and_can_be_answered() {
    for shell in ["bash", "zsh", "sh"] {
        let mut t = with_profile(shell, "printf 'Update? '; read reply; printf 'Sure? '; read sure\n");
        let refusal = t.refused("execute_command", json!({ "command": "touch ran" }));
        assert_has(&refusal["error"], "Update?");
        assert_has(&refusal["error"], "shell.load_profile");
        assert_has(
            &expect!(t.call("send_input", json!({ "text": "a" })), "state": "AWAITING_INPUT")["notice"],
            "Sure?",
        );
        expect!(t.call("send_input", json!({ "text": "b" })), "state": "EXITED");
        expect!(t.run("echo $reply$sure"), "output": "ab");
        assert!(!t.dir.join("ran").exists());
    }
}

#[test]
fn a_profiles_question_can_be_interrupted() {
    for shell in ["bash", "zsh"] {
        let mut t = with_profile(shell, "printf 'Update? '; read reply\n");
        t.refused("execute_command", json!({ "command": "true" }));
        t.call("send_interrupt", json!({}));
        assert_works(&mut t);
    }
}

#[test]
fn a_shell_whose_hooks_never_answer_is_an_error_that_points_to_doctor() {
    let mut t = Terminal::new();
    let fake = t.file("bash", "#!/bin/sh\necho stuck here\nexec sleep 300\n");
    fs::set_permissions(&fake, fs::Permissions::from_mode(0o755)).unwrap();
    t.config["shell"] = json!({ "program": fake, "timeout": 600 });
    let refusal = t.refused("execute_command", json!({ "command": "true", "timeout": 3 }));
    for part in ["hooks", "not run", "doctor", "stuck here"] {
        assert_has(&refusal["error"], part);
    }
}

#[test]
fn the_hooks_hold_under_profiles_that_own_the_prompt() {
    for (shell, profile) in [
        ("bash", "readonly PROMPT_COMMAND=true"),
        ("bash", "unset PROMPT_COMMAND; readonly PROMPT_COMMAND=true HISTFILE=/dev/null HISTCONTROL=ignoredups"),
        ("bash", "draw() { PS1='new$ '; }; PROMPT_COMMAND+=(draw); set -eu; alias printf=false"),
        ("zsh", "edit() { zle .recursive-edit; zle .reset-prompt; zle .accept-line; }; zle -N zle-line-init edit"),
        ("zsh", "autoload add-zle-hook-widget; f() { :; }; add-zle-hook-widget line-init f; setopt rc_quotes no_unset"),
    ] {
        let mut t = with_profile(shell, profile);
        assert_works(&mut t);
        expect!(t.run("echo 'a'\"''\"'b'"), "output": "a''b");
        t.run_with("echo begun; sleep 100", json!({ "expect": "begun" }));
        expect!(t.call("send_interrupt", json!({})), "exit_code": 130);
        t.run(&format!(". ~/.{shell}rc"));
        assert_works(&mut t);
    }
}

#[test]
fn what_a_prompt_hook_prints_reaches_the_ai_once() {
    let hook = "complain() { [ ! -f .envrc ] || echo '.envrc is blocked' >&2; }; PS1='top\n$ '\n";
    for (shell, install) in [("bash", "PROMPT_COMMAND=complain"), ("zsh", "precmd_functions+=(complain)")] {
        let mut t = with_profile(shell, &format!("{hook}{install}"));
        t.file("project/.envrc", "");
        expect!(t.run("cd project"), "output": "", "notice": null);
        expect!(t.run("true"), "output": "", "notice": "Before its prompt, the shell printed:\n.envrc is blocked");
        expect!(t.run("true"), "notice": null);
    }
}

#[test]
fn sourcing_the_profile_leaves_the_history_file_alone() {
    for (shell, profile) in [
        ("zsh", "HISTFILE=~/history SAVEHIST=100 HISTSIZE=100; setopt share_history"),
        ("bash", "HISTFILE=~/history; PROMPT_COMMAND='history -a'"),
    ] {
        let mut t = with_profile(shell, profile);
        fs::write(t.user.join("history"), "echo mine\n").unwrap();
        t.run(&format!("source ~/.{shell}rc"));
        assert_works(&mut t);
        t.run("exit");
        assert_eq!(fs::read_to_string(t.user.join("history")).unwrap(), "echo mine\n", "{shell}");
    }
}

#[test]
fn a_background_command_has_the_sessions_variables_not_the_profiles() {
    for shell in ["bash", "zsh", "sh"] {
        let mut t = with_profile(shell, "export PATH=/usr/bin:$PATH MODE=profile\n");
        t.run("export PATH=/venv/bin:$PATH MODE=\"it's\nmine\"");
        let started = t.run_with("echo \"${PATH%%:*} $MODE\"", json!({ "background": true, "expect": "mine|profile" }));
        expect!(started, "output": "/venv/bin it's\nmine");
    }
}

#[test]
fn set_e_stops_its_own_command_and_never_costs_the_session() {
    for shell in ["bash", "zsh"] {
        let mut t = Terminal::with_shell(shell);
        t.run("kept=yes; fail() { sh -c 'exit 4'; echo never; }");
        for command in ["set -e; sh -c 'exit 4'; echo never", "set -e\nfail\necho never", "set -e; (fail); echo never"]
        {
            expect!(t.run(command), "output": "", "exit_code": 4, "notice": null);
        }
        expect!(t.run("set -euo pipefail; false || echo handled"), "output": "handled", "exit_code": 0);
        expect!(t.run("false; echo $kept"), "output": "yes");
    }
    let mut t = Terminal::with_shell("bash");
    t.run("trap 'echo own trap' ERR");
    expect!(t.run("false; true"), "output": "own trap");
}

#[test]
fn a_variable_too_big_for_any_program_does_not_stop_the_hooks() {
    for shell in ["bash", "zsh", "sh"] {
        let mut t = Terminal::with_shell(shell);
        expect!(t.run("export BIG=$(printf %0200000d 0)"), "exit_code": 0);
        expect!(t.run("cd /; echo ${#BIG}"), "output": "200000", "cwd": "/");
        expect!(t.run("if true; then"), "success": false);
        t.run("unset BIG");
        assert_works(&mut t);
    }
}

#[test]
fn a_command_that_a_slow_hook_holds_up_runs_only_if_the_answer_allows_it() {
    // Before the claim: the line editor is busy in a widget. After it: a preexec hook is slow.
    let mut t = Terminal::with_shell("zsh");
    t.run("hold() { touch held; until [ -e go ]; do sleep 1; done; }; zle -N hold; bindkey '^T' hold");
    let mut tab = t.tab();
    tab.press("\x14");
    eventually("the widget runs", || t.dir.join("held").exists());
    assert_has(&t.refused("execute_command", json!({ "command": "touch ran", "timeout": 1 }))["error"], "not run");
    t.file("go", "");
    t.run("rm go; preexec_functions+=(hold)");
    assert!(!t.dir.join("ran").exists());

    expect!(t.run_with("echo late", json!({ "timeout": 1 })), "status": "running");
    t.file("go", "");
    expect!(t.call("poll", json!({})), "output": "late", "exit_code": 0);
}

#[test]
fn a_failed_stage_of_the_last_pipeline_is_a_warning() {
    for shell in ["bash", "zsh"] {
        let mut t = Terminal::with_shell(shell);
        let warning = "Stage 2 of 3 in the last pipeline failed with exit code 7.";
        expect!(t.run("true | sh -c 'exit 7' | cat"), "exit_code": 0, "warning": warning);
        for command in ["x=1", "yes | head -n 1", "false | cat; true", "false | false"] {
            expect!(t.run(command), "warning": null);
        }
        for (command, code, warning) in
            [("set -eu; cd /\ntrue | sh -c 'exit 7' | cat", 0, json!(warning)), ("false | cat; exit 3", 3, json!(null))]
        {
            t.call("save_script", json!({ "name": "stages", "content": command }));
            expect!(t.call("run_script", json!({ "name": "stages" })), "exit_code": code, "warning": warning, "output": "");
            expect!(t.call("run_command", json!({ "command": command })), "exit_code": code, "warning": warning, "stderr": "");
        }
    }
}

#[test]
fn the_directory_is_true_while_a_command_runs_and_after_a_rename() {
    for shell in ["bash", "zsh", "sh"] {
        let mut t = Terminal::with_shell(shell);
        expect!(t.run("mkdir old; ln -s old link; cd link"), "cwd": t.dir.join("link"));
        expect!(t.run("mkdir app; cd app; read x"), "state": "AWAITING_INPUT", "cwd": t.dir.join("old/app"));
        t.call("send_input", json!({ "text": "" }));
        fs::rename(t.dir.join("old"), t.dir.join("new")).unwrap();
        t.call("write_file", json!({ "path": "note", "content": "x" }));
        assert!(t.dir.join("new/app/note").exists() && !t.dir.join("old").exists());
    }
}

#[test]
fn a_scripts_call_runs_the_script_that_it_names() {
    for shell in ["bash", "zsh", "sh"] {
        let mut t = Terminal::with_shell(shell);
        for name in ["a's *", "b"] {
            t.call("save_script", json!({ "name": name, "content": format!("echo \"{name}\"") }));
            t.call("run_script", json!({ "name": name }));
        }
        expect!(t.run("run_saved_script \"a's *\""), "output": "a's *");
        assert_has(&expect!(t.run("run_saved_script c"), "exit_code": 127)["output"], "not loaded");
    }
}

#[test]
fn a_line_that_the_terminal_would_cut_is_not_sent() {
    let mut t = Terminal::with_shell("sh");
    t.run("read line; echo ${#line}");
    assert_has(&t.call("send_input", json!({ "text": "x".repeat(5000) }))["notice"], "not sent");
    expect!(t.call("send_input", json!({ "text": "x".repeat(1000) })), "output": "1000");
}

#[test]
fn a_poll_on_a_background_command_returns_once_its_output_has_paused() {
    let mut t = Terminal::with_shell("bash");
    // An escape sequence alone is no output.
    let server = "printf '\\033[0m'; until [ -e go ]; do sleep 0.1; done; sleep 1; echo listening; sleep 600";
    let session = t.run_with(server, json!({ "background": true }))["session"].take();
    let poll = t.begin("poll", json!({ "session": session, "max_s": 500 }));
    t.file("go", "");
    expect!(t.finish(poll), "output": "listening", "status": "running");
}

#[test]
fn a_block_pasted_into_bash_is_recorded_whole_with_its_time() {
    let mut t = Terminal::with_shell("bash");
    t.run("true");
    let mut tab = t.tab();
    tab.press("\x1b[200~echo one\necho two\x1b[201~\r");
    tab.hears("commands", |message| {
        message["commands"][0]["source"] == "person" && message["commands"][0]["running"] == false
    });
    expect!(t.run("true"), "person_commands": [{ "command": "echo one\necho two", "exit_code": 0 }]);
    let row = t.call("get_command_history", json!({ "query": "echo one" }))["commands"][0].take();
    assert_ne!(expect!(row, "command_text": "echo one\necho two")["duration_ms"], 0);
}
