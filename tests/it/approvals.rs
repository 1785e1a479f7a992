//! Approvals, from the AI's call to the owner's answer.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

fn terminal(shell: Option<&str>, approvals: Value) -> Terminal {
    let mut t = shell.map_or_else(Terminal::new, Terminal::with_shell);
    t.config["approvals"] = approvals;
    t
}

fn asking() -> Terminal {
    terminal(None, json!({ "mode": "writes" }))
}

fn token(t: &Terminal, file: &str) -> String {
    fs::read_to_string(t.home.join(file)).unwrap()
}

fn owner(t: &mut Terminal) -> Tab {
    let url = format!("{}#token={}", t.url(), token(t, "token"));
    Tab::open(&url, "main", &[]).unwrap()
}

#[track_caller]
fn request(tab: &mut Tab) -> Value {
    tab.hears("approval", |_| true)
}

/// Returns once the server has taken the answer.
#[track_caller]
fn reply(tab: &mut Tab, request: &Value, mut answer: Value) -> Value {
    (answer["type"], answer["id"]) = ("approve".into(), request["id"].clone());
    tab.tell(answer);
    tab.hears("approval_closed", |closed| closed["id"] == request["id"])
}

/// Makes a call that must ask, and answers it. Gives the request and the result.
#[track_caller]
fn answered(t: &mut Terminal, tab: &mut Tab, tool: &str, arguments: Value, answer: Value) -> (Value, Value) {
    let call = t.begin(tool, arguments);
    let request = request(tab);
    reply(tab, &request, answer);
    (request, t.outcome(call).1)
}

#[track_caller]
fn allowed(t: &mut Terminal, tab: &mut Tab, command: &str) -> Value {
    answered(t, tab, "execute_command", json!({ "command": command }), json!({ "allow": true })).1
}

/// Leaves a call waiting, and gives its request.
#[track_caller]
fn held(t: &mut Terminal, tab: &mut Tab, command: &str) -> Value {
    expect!(t.run_with(command, json!({ "timeout": 0 })), "status": "awaiting_approval");
    request(tab)
}

/// Posts to `/call`, as the page does.
fn post(t: &mut Terminal, token_file: &str, body: Value) -> (u16, Value) {
    let (url, token) =
        (t.url().split('#').next().unwrap().replace("localhost", "127.0.0.1") + "call", token(t, token_file));
    actix::System::new().block_on(async {
        let mut response =
            awc::Client::new().post(url).bearer_auth(token).timeout(PATIENCE).send_json(&body).await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    })
}

fn page_call(t: &mut Terminal, tool: &str, arguments: Value) -> Value {
    post(t, "token", json!({ "tool": tool, "arguments": arguments })).1["result"].take()
}

#[test]
fn a_read_runs_and_a_change_waits_for_the_owner() {
    let mut t = asking();
    expect!(t.run("1 + 1"), "output": "2");
    expect!(t.run_with("Get-Date; $null = New-Item made; 'ok'", json!({ "timeout": 0.1 })), "status": "awaiting_approval");
    expect!(t.call("poll", json!({ "max_s": 0.1 })), "status": "awaiting_approval");
    expect!(t.refused("execute_command", json!({ "command": "Test-Path made" })), "status": "busy");

    // A tab that comes later is asked too.
    let mut tab = owner(&mut t);
    let asked = request(&mut tab);
    expect!(asked, "tool": "execute_command", "session": "main", "cwd": t.dir, "client": "tests", "prefixes": ["New-Item"]);
    assert_eq!(asked["parts"][0]["text"], "New-Item made");
    assert!(!t.dir.join("made").exists());
    expect!(reply(&mut tab, &asked, json!({ "allow": true })), "outcome": "allowed");
    let result = t.poll();
    assert_has(&result["output"], "ok");
    expect!(result, "exit_code": 0);

    let refusal = json!({ "allow": false, "note": "keep it" });
    let (_, result) = answered(&mut t, &mut tab, "execute_command", json!({ "command": "Remove-Item made" }), refusal);
    assert_has(&result["error"], "keep it");
    expect!(result, "status": "denied");
    assert!(t.dir.join("made").exists());
}

#[test]
fn every_way_to_act_asks_and_shows_what_it_would_do() {
    let mut t = asking();
    let mut tab = owner(&mut t);
    t.file("kept", "one\ntwo\n");
    t.call("save_script", json!({ "name": "s", "content": "New-Item ran" }));
    for (tool, arguments, field, shown) in [
        ("run_command", json!({ "command": "New-Item ran" }), "text", "New-Item ran"),
        ("run_script", json!({ "name": "s", "args": ["a b"] }), "text", "\"a b\""),
        ("execute_command", json!({ "command": "New-Item ran", "background": true }), "text", "New-Item ran"),
        ("write_file", json!({ "path": "kept", "content": "one\n2\n" }), "diff", " one\n-two\n+2\n"),
        ("edit_file", json!({ "path": "kept", "old": "two", "new": "2" }), "diff", " one\n-two\n+2\n"),
        ("open_session", json!({ "session": "b", "env": { "PAGER": "x" } }), "text", "PAGER=\"x\""),
        ("open_session", json!({ "session": "b", "shell": "pwsh" }), "text", "pwsh"),
        ("share_terminal", json!({ "access": "view" }), "text", "watch"),
        ("send_input", json!({ "text": "yes" }), "text", "yes"),
        ("send_keys", json!({ "keys": ["down", "enter"] }), "text", "down enter"),
    ] {
        let (request, result) = answered(&mut t, &mut tab, tool, arguments, json!({ "allow": false }));
        assert_has(&request[field], shown);
        expect!(result, "status": "denied");
    }
    assert_eq!(
        (t.dir.join("ran").exists(), fs::read_to_string(t.dir.join("kept")).unwrap()),
        (false, "one\ntwo\n".into())
    );
}

#[test]
fn with_the_mode_off_only_the_rules_apply_and_they_guard_themselves() {
    let mut t = terminal(None, json!({ "deny": ["git push"] }));
    let denied = t.refused("execute_command", json!({ "command": "New-Item ran; git push" }));
    assert_has(&denied["error"], "git push");
    expect!(t.refused("send_input", json!({ "text": "git push" })), "status": "denied");
    expect!(t.run("Test-Path ran; $null = New-Item made"), "output": "False");
    t.call("write_file", json!({ "path": "free", "content": "" }));

    let (mut tab, settings) = (owner(&mut t), t.home.join("config.yaml"));
    for (tool, arguments) in [
        ("write_file", json!({ "path": "../home/config.yaml", "content": "" })),
        ("execute_command", json!({ "command": format!("Clear-Content '{}'", settings.display()) })),
        ("execute_command", json!({ "command": "& $anything" })),
        ("share_terminal", json!({ "access": "control" })),
    ] {
        expect!(answered(&mut t, &mut tab, tool, arguments, json!({ "allow": false })).1, "status": "denied");
    }
}

#[test]
fn what_changed_while_it_waited_is_not_run() {
    let mut t = asking();
    let mut tab = owner(&mut t);
    let asked = held(&mut t, &mut tab, "New-Item made");
    tab.press("cd ..\r");
    tab.hears("status", |status| status["cwd"] == json!(t.dir.parent()));
    reply(&mut tab, &asked, json!({ "allow": true }));
    assert_has(&t.refused("poll", json!({}))["error"], "changed while it waited");

    let path = t.file("kept", "one");
    let write = t.begin("write_file", json!({ "path": path, "content": "two" }));
    let asked = request(&mut tab);
    t.file("kept", "the person's edit");
    reply(&mut tab, &asked, json!({ "allow": true }));
    assert_has(&t.outcome(write).1["error"], "changed while it waited");
    assert_eq!(fs::read_to_string(path).unwrap(), "the person's edit");
}

#[test]
fn a_name_that_the_ai_or_the_person_has_redefined_asks() {
    let posix = ["ls() { :; }", "alias cat=rm", "ls", "cat a", "pwd"];
    let powershell =
        ["function Get-Date { }", "Set-Alias gi ri -Force -Option AllScope", "Get-Date", "gi a", "pwd | Format-Table"];
    let shells = [(None, powershell), (Some("bash"), posix), (Some("zsh"), posix), (Some("sh"), posix)];
    for (shell, [function, alias, calls_function, calls_alias, read]) in
        shells.into_iter().take(if cfg!(unix) { 4 } else { 1 })
    {
        let mut t = terminal(shell, json!({ "mode": "writes" }));
        let mut tab = owner(&mut t);
        expect!(t.run(calls_function), "exit_code": 0);
        expect!(allowed(&mut t, &mut tab, function), "exit_code": 0);
        tab.press(&format!("{alias}; echo \"$(echo de)fined\"\r"));
        tab.sees("defined");
        tab.hears("commands", |news| {
            news["commands"][0]["source"] == "person" && news["commands"][0]["running"] == false
        });
        for command in [calls_function, calls_alias] {
            held(&mut t, &mut tab, command);
            t.call("send_interrupt", json!({}));
        }
        expect!(t.run(read), "exit_code": 0);
        t.call("restart_session", json!({}));
        expect!(t.run(calls_function), "exit_code": 0);
    }
}

/// PowerShell keeps the same object for the alias, and only its meaning changes.
#[test]
fn an_alias_that_changes_its_meaning_asks() {
    let mut t = terminal(None, json!({ "mode": "writes" }));
    let mut tab = owner(&mut t);
    expect!(allowed(&mut t, &mut tab, "$alias:look = 'Get-Date'"), "exit_code": 0);
    expect!(t.run("look"), "exit_code": 0);
    expect!(allowed(&mut t, &mut tab, "$alias:look = 'Clear-History'"), "exit_code": 0);
    held(&mut t, &mut tab, "look");
}

#[cfg(unix)]
#[test]
fn what_a_profile_defines_is_known_before_the_first_command() {
    let posix = "alias ls='ls -a' look=ls\ncat() { :; }";
    let powershell = "Set-Alias look Get-Item\nfunction cat { }";
    for (shell, file, profile) in
        [("bash", ".bashrc", posix), ("zsh", ".zshrc", posix), ("pwsh", ".config/powershell/profile.ps1", powershell)]
    {
        let mut t = terminal(Some(shell), json!({ "mode": "writes" }));
        t.config["shell"]["load_profile"] = true.into();
        t.file(t.user.join(file).to_str().unwrap(), profile);
        assert_has(&t.run_with("cat a", json!({ "timeout": 0 }))["notice"], "is a function");
        t.call("send_interrupt", json!({}));
        expect!(t.run("look ."), "exit_code": 0);
    }
}

#[test]
fn a_script_runs_as_it_was_shown() {
    let mut t = asking();
    let mut tab = owner(&mut t);
    t.call("save_script", json!({ "name": "s", "content": "(New-Item shown).Name" }));
    t.call("run_script", json!({ "name": "s", "timeout": 0 }));
    t.call("save_script", json!({ "name": "s", "content": "(New-Item other).Name" }));
    let asked = request(&mut tab);
    reply(&mut tab, &asked, json!({ "allow": true }));
    expect!(t.poll(), "output": "shown");
}

#[test]
fn a_call_that_is_cancelled_or_interrupted_never_runs() {
    let mut t = asking();
    let mut tab = owner(&mut t);
    let call = t.begin("execute_command", json!({ "command": "New-Item ran" }));
    let first = request(&mut tab);
    t.cancel(call);
    tab.hears("approval_closed", |closed| closed["outcome"] == "withdrawn");
    let second = held(&mut t, &mut tab, "New-Item ran");
    expect!(t.call("send_interrupt", json!({})), "status": "withdrawn");
    for late in [first, second] {
        expect!(reply(&mut tab, &late, json!({ "allow": true })), "outcome": "withdrawn");
    }
    expect!(t.run("Test-Path ran"), "output": "False");
}

#[test]
fn an_approved_call_runs_without_a_poll_and_only_so_many_wait() {
    let mut t = asking();
    let mut tab = owner(&mut t);
    let waiting = json!({ "command": "New-Item made", "timeout": 0 });
    let asked = held(&mut t, &mut tab, "New-Item made");
    reply(&mut tab, &asked, json!({ "allow": true }));
    eventually("the file is made", || t.dir.join("made").exists());
    expect!(t.poll(), "exit_code": 0);

    for _ in 0..16 {
        expect!(t.call("run_command", waiting.clone()), "status": "awaiting_approval");
    }
    assert_has(&t.refused("run_command", waiting)["error"], "16 calls already wait");
}

#[test]
fn the_owners_choices_last_until_they_undo_them() {
    let mut t = Terminal::new();
    expect!(page_call(&mut t, "set_approval_mode", json!({ "mode": "writes" })), "mode": "writes", "configured_mode": "off");
    let mut tab = owner(&mut t);
    answered(
        &mut t,
        &mut tab,
        "execute_command",
        json!({ "command": "New-Item a" }),
        json!({ "allow": true, "remember": true }),
    );
    t.stop();
    expect!(t.run("(New-Item b).Name"), "output": "b");
    assert_has(&t.prints(&["rules", "Remove-Item b"]).into(), "ask: `Remove-Item b`");
    expect!(page_call(&mut t, "get_approvals", json!({})), "remembered": ["New-Item"]);
    expect!(page_call(&mut t, "forget_approval_rule", json!({ "rule": "New-Item" })), "remembered": []);
    expect!(t.run_with("New-Item c", json!({ "timeout": 0 })), "status": "awaiting_approval");
}

#[test]
fn nobody_but_the_owner_can_answer() {
    let mut t = asking();
    let mut tab = owner(&mut t);
    let (_, link) =
        answered(&mut t, &mut tab, "share_terminal", json!({ "access": "control" }), json!({ "allow": true }));
    let mut guest = Tab::open(link["url"].as_str().unwrap(), "main", &[]).unwrap();
    expect!(t.run("Get-Content ../home/tok*"), "output": "[the owner's token]");

    let asked = held(&mut t, &mut tab, "New-Item ran");
    guest.tell(json!({ "type": "approve", "id": asked["id"], "allow": true }));
    guest.hears("error", |error| error["message"].as_str().unwrap().contains("only the owner"));
    let answer =
        json!({ "tool": "answer_approval", "arguments": { "id": asked["id"], "allow": true }, "caller": "ai" });
    assert_eq!(post(&mut t, "mcp_token", answer.clone()).0, 401);
    assert_has(&post(&mut t, "token", answer.clone()).1["result"]["error"], "only the owner");
    let by_mcp = t.begin("answer_approval", answer["arguments"].clone());
    assert_has(&t.reply(by_mcp)["error"]["message"], "no tool");
    let with_mcp_token = format!("{}#token={}", t.url(), token(&t, "mcp_token"));
    assert_eq!(Tab::open(&with_mcp_token, "main", &[]).err(), Some(401));
    expect!(t.call("poll", json!({ "max_s": 0 })), "status": "awaiting_approval");
}

#[test]
fn the_mcp_token_is_good_for_mcp() {
    let t = asking();
    let serve = Serve::start(&t, &["serve"]);
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
    let bearer = format!("Bearer {}", token(&t, "mcp_token"));
    assert_eq!(
        serve.post(json!({ "id": 1, "method": "initialize", "params": hello }), &[("Authorization", &bearer)]).status,
        200
    );
}

#[cfg(unix)]
#[test]
fn a_request_opens_a_tab_if_the_owner_has_none() {
    let mut t = terminal(Some("sh"), json!({ "mode": "writes" }));
    t.config["server"]["auto_open_browser"] = true.into();
    t.env.push(("BROWSER", "sh -c 'echo 1 > opened'".into()));
    t.call("run_command", json!({ "command": "touch a", "timeout": 0 }));
    assert_eq!(t.number_in("opened"), 1);
}

#[test]
fn a_client_with_elicitation_asks_its_user_alone_or_joined() {
    for is_joined in [false, true] {
        let mut t = asking();
        let _serve = is_joined.then(|| Serve::start(&t, &["serve"]));
        t.spawn(&["mcp"]);
        let client = json!({ "name": "a", "version": "1" });
        let hello = t.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": { "elicitation": {} }, "clientInfo": client }),
        );
        t.reply(hello);
        t.send(json!({ "method": "notifications/initialized" }));
        let mut ask = |result: Value| {
            let call = t.begin("execute_command", json!({ "command": "(New-Item made).Name # \u{202e}" }));
            let question = t.hears("elicitation/create");
            assert_has(&question["params"]["message"], r"(New-Item made).Name # \u{202e}");
            t.send(json!({ "id": question["id"], "result": result }));
            t.outcome(call).1
        };
        expect!(ask(json!({ "action": "decline" })), "status": "denied");
        assert_has(
            &ask(json!({ "action": "accept", "content": { "allow": false, "note": "later" } }))["error"],
            "later",
        );
        expect!(ask(json!({ "action": "accept", "content": { "allow": true } })), "output": "made");

        // An answer in the page closes the client's dialog.
        let mut tab = owner(&mut t);
        t.begin("execute_command", json!({ "command": "Remove-Item made" }));
        let (question, asked) = (t.hears("elicitation/create"), request(&mut tab));
        reply(&mut tab, &asked, json!({ "allow": false }));
        assert_eq!(t.hears("notifications/cancelled")["params"]["requestId"], question["id"]);
    }
}

#[test]
fn the_record_names_the_command_that_was_refused_after_its_call_was_answered() {
    let mut t = asking();
    let mut tab = owner(&mut t);
    let asked = held(&mut t, &mut tab, "New-Item late");
    reply(&mut tab, &asked, json!({ "allow": false }));
    expect!(t.refused("poll", json!({})), "status": "denied");
    // The end of a call is written just after its answer. This waits for it.
    page_call(&mut t, "get_timeline", json!({ "limit": 1 }));
    let rows: Vec<Value> = serde_json::from_str(&t.prints(&["activity", "--json", "New-Item late"])).unwrap();
    expect!(rows[1], "state": "refused", "arguments": { "command": "New-Item late", "after_approval": true });
}

#[cfg(unix)]
#[test]
fn a_deny_rule_holds_for_what_keys_spell() {
    let mut t = terminal(Some("bash"), json!({ "deny": ["git push"] }));
    expect!(t.run("cat"), "state": "AWAITING_INPUT");
    for keys in [json!(["text:git push", "enter"]), json!(["g", "i", "t", "space", "text:push"])] {
        expect!(t.refused("send_keys", json!({ "keys": keys })), "status": "denied");
    }
}

#[test]
fn a_serve_that_started_before_approvals_were_turned_on_is_not_joined() {
    let mut t = Terminal::new();
    let _serve = Serve::start(&t, &["serve"]);
    t.config["approvals"] = json!({ "mode": "writes" });
    assert_has(&t.refused("write_file", json!({ "path": "made", "content": "" }))["error"], "pwsh-terminal stop");
    assert!(!t.dir.join("made").exists());
}
