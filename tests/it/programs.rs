//! Real programs, turn by turn.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

#[track_caller]
fn screen_of(result: Value) -> Vec<String> {
    let result = expect!(result, "state": "AWAITING_INPUT", "tail": null);
    result["screen"].as_str().unwrap_or_else(|| panic!("no screen: {result}")).lines().map(Into::into).collect()
}

#[test]
fn python_outlives_ctrl_c_and_then_gives_its_own_code() {
    let mut t = Terminal::new();
    t.env.push(("PYTHON_BASIC_REPL", "1".into()));
    assert_asks(t.run("python3 -q -i"), "", ">>> ");
    assert_asks(t.answer("21 * 2"), "42", ">>> ");
    assert_asks(t.answer("def f(x):"), "", "... ");
    assert_asks(t.answer("    return x + 1"), "", "... ");
    assert_asks(t.answer(""), "", ">>> ");
    assert_asks(t.answer("import time; time.sleep(0.5); f(1)"), "2", ">>> ");
    assert_asks_secret(t.answer("import getpass; len(getpass.getpass('Word '))"), "", "Word ");
    assert_asks(t.answer("hunter2-QZ"), "10", ">>> ");

    let sleeping = json!({ "text": "print('zz'); time.sleep(100)", "expect": "zz" });
    expect!(t.call("send_input", sleeping), "output": "zz", "matched": true);
    let interrupted = expect!(t.call("send_interrupt", json!({})), "exit_code": null);
    assert_has(&interrupted["output"], "KeyboardInterrupt");
    assert_ends(t.answer("exit()"), "", 0);

    // Ctrl+C makes PowerShell skip the statements that follow, which is no success.
    for (command, code) in [("$x = 1; python3 -q", 3), ("python3 -q; 'skipped'", 130), ("python3 -q; true", 130)] {
        assert_asks(t.run(command), "", ">>> ");
        assert_asks(t.press(&["ctrl+c"]), "KeyboardInterrupt", ">>> ");
        assert_ends(t.answer("exit(3)"), "", code);
    }
    assert_asks(t.run("python3 -c 'import sys\ntry: input()\nexcept KeyboardInterrupt: sys.exit(0)'"), "", "");
    expect!(t.press(&["ctrl+c"]), "exit_code": 130);
    assert!(!t.has_stored("hunter2-QZ"));
}

#[test]
fn node_sqlite_and_cat_give_only_their_answers() {
    let mut t = Terminal::new();
    assert_has(&expect!(t.run("node"), "tail": "> ")["output"], "Welcome to Node.js");
    assert_asks(t.answer("21 * 2"), "42", "> ");
    assert_asks(t.answer("void setTimeout(() => console.log('\\nla' + 'te'), 1500)"), "undefined", "> ");
    assert_has(&expect!(t.call("poll", json!({ "expect": "late" })), "matched": true)["output"], "late");
    assert_ends(t.press(&["ctrl+d"]), "", 0);

    assert_has(&expect!(t.run("sqlite3"), "tail": "sqlite> ")["output"], "SQLite version");
    assert_asks(t.answer("select"), "", "   ...> ");
    assert_asks(t.answer("6 * 7;"), "42", "sqlite> ");
    assert_ends(t.answer(".quit"), "", 0);

    assert_asks(t.run("cat"), "", "");
    assert_asks(expect!(t.call("send_input", json!({ "text": "hi", "expect": "hi" })), "matched": true), "hi", "");
    assert_ends(t.press(&["ctrl+d"]), "", 0);
}

#[test]
fn a_nested_shell_is_one_command() {
    let mut t = Terminal::new();
    assert_asks(t.run("$env:PS1 = '$ '; bash --norc"), "", "$ ");
    assert_asks(t.answer("echo one; sleep 0.5; echo two"), "one\ntwo", "$ ");
    assert_asks(t.answer("echo a\necho b"), "a\nb", "$ ");
    assert_asks_secret(t.answer("read -sp 'Key: ' key; echo; echo ${#key}"), "", "Key: ");
    assert_asks(t.answer("abc"), "3", "$ ");
    assert_ends(t.answer("exit 4"), "exit", 4);

    let prompt = format!("PS {}> ", t.dir.display());
    assert_asks(t.run("pwsh -NoLogo -NoProfile"), "", &prompt);
    assert_asks(t.answer("Start-Sleep -Milliseconds 500; 21 * 2"), "42", &prompt);
    assert_asks(t.answer("Read-Host Name"), "", "Name: ");
    assert_asks(t.answer("ada"), "ada", &prompt);
    assert_ends(t.answer("exit 3"), "", 3);
}

#[test]
fn npm_init_is_answered_to_its_end() {
    let mut t = Terminal::new();
    t.env.push(("NPM_CONFIG_UPDATE_NOTIFIER", "false".into()));
    expect!(t.run("npm init"), "state": "AWAITING_INPUT", "tail": "package name: (work) ");
    assert_asks(t.answer("shop"), "", "version: (1.0.0) ");
    assert_asks(t.answer("2.0.0"), "", "description: ");
    // The questions that follow differ between versions.
    let last = (0..12).map(|_| t.answer("")).find(|result| result["tail"] == "Is this OK? (yes) ").unwrap();
    assert_has(&last["output"], "\"name\": \"shop\",\n  \"version\": \"2.0.0\"");
    assert_ends(t.answer("yes"), "", 0);
    assert!(t.dir.join("package.json").exists());
}

#[test]
fn git_commit_opens_vim_which_is_driven_by_keys() {
    let mut t = Terminal::new();
    t.env.push(("GIT_EDITOR", "vim -u NONE -N -n".into()));
    let commit = "git init -q; git -c user.name=a -c user.email=a@example.org commit -q --allow-empty";
    assert!(screen_of(t.run(commit))[1].starts_with("# Please enter the commit message"));
    let typed = t.call("send_input", json!({ "text": "iFrst", "enter": false, "expect": "-- INSERT --" }));
    assert_eq!(screen_of(expect!(typed, "matched": true))[0], "Frst");
    assert_eq!(screen_of(t.press(&["home", "right", "i", "escape"]))[0], "First");
    assert_ends(t.answer(":wq"), "", 0);
    assert_ends(t.run("git log --format=%s"), "First", 0);
}

#[test]
fn less_and_top_come_back_as_screens() {
    let mut t = Terminal::new();
    t.env.push(("LESS", String::new()));
    let opened = expect!(t.run("1..200 > lines; '1'; less lines; 'after'"), "output": "1");
    assert_eq!(screen_of(opened)[0], "1");
    // less knows these keys only in the form that its keypad mode asks for.
    assert_eq!(screen_of(t.press(&["down", "down", "down", "up"]))[0], "3");
    assert_eq!(screen_of(t.press(&["pagedown"]))[0], "50");
    assert_eq!(screen_of(t.press(&["end"])).last().unwrap(), "(END)");
    assert_ends(t.press(&["q"]), "after", 0);

    let opened = expect!(t.run("'before'; top -d 100 -p $PID"), "output": "before");
    assert!(screen_of(opened)[1].starts_with("Tasks:"));
    assert!(screen_of(t.press(&["h"]))[0].starts_with("Help for Interactive Commands"));
    assert!(screen_of(t.press(&["escape"]))[1].starts_with("Tasks:"));
    expect!(t.press(&["q"]), "exit_code": 0, "screen": null);
}

#[test]
fn ssh_asks_about_the_host_key_and_for_a_password() {
    let (mut t, server) = (Terminal::new(), Sshd::start());
    let asked = expect!(t.run(&server.login), "state": "AWAITING_INPUT", "hidden_input": null);
    assert_has(&asked["output"], "The authenticity of host");
    assert_has(&asked["tail"], "Are you sure you want to continue connecting");
    let prompt = "guest@127.0.0.1's password: ";
    assert_has(&expect!(t.answer("yes"), "tail": prompt, "hidden_input": true)["output"], "Permanently added");
    assert_asks_secret(t.answer("wrong"), "Permission denied, please try again.", prompt);
    expect!(t.answer(&server.password), "state": "AWAITING_INPUT", "tail": "far> ", "hidden_input": null);
    // ssh listens for keys all the while, so that proves nothing about the far side.
    assert_asks(t.answer("echo one; sleep 1; echo two"), "one\ntwo", "far> ");
    assert_ends(t.answer("exit 7"), "Connection to 127.0.0.1 closed.", 7);
    assert!(fs::read_to_string(t.dir.join("hosts")).unwrap().contains("ssh-ed25519"));
    t.stop();
    assert!(!t.has_stored(&server.password));
}
