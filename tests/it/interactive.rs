//! PowerShell's own prompts, and the ways to wait.

use serde_json::json;

use crate::harness::*;

const SECRET: &str = "hunter2-QZ";

#[test]
fn read_host_is_answered_and_its_secrets_are_kept_nowhere() {
    let mut t = Terminal::new();
    assert_asks(t.run("'before'; $name = Read-Host Who; \"hello $name\""), "before", "Who: ");
    assert_ends(t.answer("Zoë"), "hello Zoë", 0);

    assert_asks(t.run("Read-Host"), "", "");
    assert_ends(t.answer("same"), "same", 0);

    assert_asks(t.run("(Read-Host Long).Length"), "", "Long: ");
    assert_ends(t.answer(&"word ".repeat(70)), "350", 0);

    assert_asks(t.run("(Read-Host Keys).ToUpper()"), "", "Keys: ");
    assert_ends(t.press(&["o", "space", "k", "enter"]), "O K", 0);

    let can_mask = t.run("$PSVersionTable.PSVersion.Major -ge 7")["output"] == "True";
    for switch in ["-AsSecureString"].into_iter().chain(can_mask.then_some("-MaskInput")) {
        // A failed command's output is the kind that stays on disk.
        assert_asks_secret(t.run(&format!("(Read-Host Pin {switch}).Length; {}", exiting(4))), "", "Pin: ");
        assert_ends(t.answer(SECRET), "10", 4);
    }
    assert_lacks(&t.call("read_terminal", json!({ "mode": "scrollback" }))["output"], SECRET);
    assert!(!t.has_stored(SECRET));
    t.stop();
    assert!(!t.has_stored(SECRET));
}

#[test]
fn the_hosts_own_questions_are_answered() {
    let mut t = Terminal::new();
    let file = t.file("old.txt", "");
    for (choice, stays) in [("n", true), ("y", false)] {
        let asked = expect!(t.run("Remove-Item old.txt -Confirm"), "state": "AWAITING_INPUT");
        assert_has(&asked["output"], "Are you sure you want to perform this action?");
        assert_has(&asked["tail"], "[?] Help (default is \"Y\"):");
        assert_ends(t.answer(choice), "", 0);
        assert_eq!(file.exists(), stays);
    }

    let missing = "function greet { param([Parameter(Mandatory)] $Name) \"hi $Name\" }; greet";
    let request = "cmdlet greet at command pipeline position 1\nSupply values for the following parameters:";
    assert_asks(t.run(missing), request, "Name: ");
    assert_ends(t.answer("ada"), "hi ada", 0);

    assert_asks(t.run("pause"), "", "Press Enter to continue...: ");
    assert_ends(t.press(&["enter"]), "", 0);

    // 5.1 asks for credentials in a window.
    if t.run("$PSEdition")["output"] == "Core" {
        let asked = t.run("$c = Get-Credential; $c.UserName; $c.Password.Length");
        assert_asks(asked, "PowerShell credential request\nEnter your credentials.", "User: ");
        assert_asks_secret(t.answer("ada"), "", "Password for user ada: ");
        assert_ends(t.answer(SECRET), "ada\n10", 0);
    }
}

#[test]
fn a_wait_ends_on_its_pattern_on_silence_or_at_its_limit() {
    let mut t = Terminal::new();
    let command = format!("'one'; {}; 'two'; {}; 'three'", Terminal::gate("a"), Terminal::gate("b"));
    expect!(t.run_with(&command, json!({ "expect": "^one$" })), "status": "running", "output": "one", "matched": true);
    expect!(t.call("poll", json!({ "idle_ms": 700 })), "state": "IDLE", "output": "", "matched": null);
    expect!(t.call("poll", json!({ "expect": "one", "max_s": 0.3 })), "state": "IDLE", "matched": false);
    t.open_gate("a");
    expect!(t.call("poll", json!({ "expect": "tw.", "idle_ms": 1 })), "output": "two", "matched": true);
    // Silence does not end a plain poll, so this one is still there when the gate opens.
    let poll = t.begin("poll", json!({}));
    t.call("poll", json!({ "idle_ms": 900 }));
    t.open_gate("b");
    assert_ends(t.finish(poll), "three", 0);
    assert_ends(t.poll(), "", 0);

    expect!(t.run_with("Start-Sleep 100", json!({ "interactive": true })), "state": "IDLE");
    expect!(t.poll(), "state": "IDLE");
    expect!(t.call("send_interrupt", json!({})), "status": "interrupt_sent");
    expect!(t.call("poll", json!({ "expect": "never" })), "exit_code": 130, "matched": false);

    let ticking = json!({ "interactive": true, "idle_ms": 20_000, "max_s": 1 });
    let result = t.run_with("while ($true) { 'tick'; Start-Sleep -Milliseconds 50 }", ticking);
    expect!(result, "status": "running", "exit_code": null);
}

#[test]
fn expect_sees_neither_the_answered_prompt_nor_the_echo() {
    let mut t = Terminal::new();
    let command = format!("while ($line = Read-Host calc) {{ {}; $line }}", Terminal::gate("go"));
    expect!(t.run_with(&command, json!({ "expect": "calc: $" })), "tail": "calc: ", "matched": true);
    let early = t.call("send_input", json!({ "text": "ping", "expect": "calc|ping", "max_s": 0.5 }));
    expect!(early, "output": "", "matched": false);
    t.open_gate("go");
    assert_asks(expect!(t.call("poll", json!({ "expect": "calc: $" })), "matched": true), "ping", "calc: ");
    expect!(t.call("send_input", json!({ "text": "pong", "expect": "^pong$" })), "output": "pong", "matched": true);
}

#[test]
fn wait_for_gives_each_match_once_and_takes_no_output() {
    let mut t = Terminal::new();
    let command = format!("{}; 'a'; 'port 1'; 'b'; 'port 2'; {}", Terminal::gate("up"), Terminal::gate("down"));
    t.run_with(&command, json!({ "timeout": 0 }));
    let first = t.begin("wait_for", json!({ "pattern": r"port \d" }));
    t.open_gate("up");
    expect!(t.finish(first), "matched": true, "output": "port 1");
    expect!(t.call("wait_for", json!({ "pattern": r"port \d", "context": 1 })), "output": "b\nport 2");
    expect!(t.refused("wait_for", json!({ "pattern": r"port \d", "timeout": 0.2 })), "matched": false, "output": "");
    t.open_gate("down");
    expect!(t.refused("wait_for", json!({ "pattern": "never" })), "state": "EXITED", "exit_code": 0);
    assert_ends(t.poll(), "a\nport 1\nb\nport 2", 0);
}

#[test]
fn a_long_wait_reports_progress_and_an_unwatched_end_rides_on_the_next_result() {
    let mut t = Terminal::new();
    let arguments = json!({ "command": format!("{}; {}", Terminal::gate("go"), exiting(3)), "timeout": 1.5 });
    let meta = json!({ "progressToken": "build" });
    let call = t.request("tools/call", json!({ "name": "execute_command", "arguments": arguments, "_meta": meta }));
    let id = expect!(t.finish(call), "status": "running")["command_id"].take();
    assert_eq!(std::mem::take(&mut t.notifications)[0]["params"]["progressToken"], "build");

    t.open_gate("go");
    eventually("the command ends", || t.call("get_terminal_status", json!({}))["state"] == "EXITED");
    // Long enough for another report to be due.
    expect!(t.run("Start-Sleep 2"), "finished": [{ "command_id": id, "session": "main", "exit_code": 3 }]);
    expect!(t.run("1"), "finished": null);
    assert_eq!(json!(t.notifications), json!([]));
}

#[test]
fn readers_keep_their_own_cursors_and_a_resize_reaches_the_shell() {
    let mut t = Terminal::new();
    t.run("'be' + 'fore'");
    let cursor = t.call("read_terminal", json!({ "mode": "since" }))["cursor"].take();
    t.run("'af' + 'ter'");
    for _ in 0..2 {
        let since = t.call("read_terminal", json!({ "mode": "since", "cursor": cursor }));
        assert_has(&since["output"], "\nafter");
        assert_lacks(&since["output"], "before");
    }
    assert_asks(t.run("'x' * 480; $null = Read-Host Go; Read-Host Again"), &"x".repeat(480), "Go: ");
    expect!(t.call("resize_terminal", json!({ "cols": 111, "rows": 33 })), "cols": 111, "rows": 33);
    assert_asks(t.answer("yes"), "", "Again: ");
    assert_ends(t.answer("went"), "went", 0);
    eventually("the shell sees the size", || t.run("\"$($Host.UI.RawUI.WindowSize)\"")["output"] == "111,33");
    t.run("1..300 | % { \"row $_.\" }");
    for (arguments, shown, gone) in
        [(json!({}), "row 280.", "row 260."), (json!({ "lines": 250 }), "row 60.", "row 40.")]
    {
        let read = t.call("read_terminal", arguments);
        assert_has(&read["output"], shown);
        assert_lacks(&read["output"], gone);
    }
}

#[test]
fn bad_input_is_refused_by_name_and_none_of_it_is_typed() {
    let mut t = Terminal::new();
    t.run("1");
    assert_has(&t.refused("send_input", json!({ "text": "New-Item ran" }))["error"], "nothing is running");
    assert_has(&t.refused("send_keys", json!({ "keys": ["x"] }))["error"], "nothing is running");
    assert_asks(t.run("\"[$(Read-Host Who)]\""), "", "Who: ");
    for (tool, arguments, named) in [
        ("send_keys", json!({ "keys": ["a", "hyper+q"] }), "hyper+q"),
        ("send_keys", json!({ "keys": [] }), "`keys`"),
        ("send_input", json!({ "text": "b", "expect": "(open" }), "`expect`"),
        ("send_input", json!({ "text": "c", "max_s": -1 }), "`max_s`"),
        ("send_input", json!({ "text": "d", "session": "nowhere" }), "nowhere"),
        ("wait_for", json!({ "pattern": "[" }), "`pattern`"),
        ("resize_terminal", json!({ "cols": 100_000, "rows": 30 }), "`cols`"),
        ("resize_terminal", json!({ "cols": 100, "rows": 0 }), "`rows`"),
        ("read_terminal", json!({ "mode": "all" }), "`mode`"),
    ] {
        assert_has(&t.refused(tool, arguments)["error"], named);
    }
    // The second line is more than the program reads.
    assert_ends(t.answer("ada\nNew-Item ran"), "[ada]", 0);
    assert_ends(t.run("Test-Path ran"), "False", 0);
}

#[test]
fn a_line_that_equals_an_unechoed_key_is_output() {
    let mut t = Terminal::new();
    expect!(t.run("$null = [Console]::ReadKey($true); '1'; '2'"), "state": "AWAITING_INPUT");
    expect!(t.call("send_keys", json!({ "keys": ["1"] })), "output": "1\n2");
}
