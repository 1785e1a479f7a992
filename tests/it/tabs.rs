//! The socket: the same terminal in every tab, complete, and closed to strangers.

use std::net::TcpListener;

use serde_json::json;
use tungstenite::Message;

use crate::harness::*;

#[test]
fn every_tab_sees_everything_and_can_type() {
    let mut t = Terminal::new();
    t.run("1");
    let (mut first, mut second) = (t.tab(), t.tab());
    assert_lacks(&t.run("1..3000 | % { \"row $_ .\" }")["output"], "row 1500 .");
    first.sees("row 1500 .");
    second.sees("row 1500 .");
    expect!(t.call("get_terminal_status", json!({})), "tabs": 2);

    first.press("$shared = 'from-' + 'a-tab'; $shared\r");
    second.sees("from-a-tab");
    t.call("poll", json!({}));
    expect!(t.run("$shared; [Console]::CursorLeft"), "output": "from-a-tab\n0");
    t.call("restart_session", json!({}));
    t.run("'new-' + 'shell'");
    second.sees("new-shell");
    assert!(memchr::memmem::find(&second.received, b"\x1b[6n").is_none(), "a query reached a tab");

    t.call("close_session", json!({}));
    assert_eq!(first.closes(), Some(4002));
}

#[test]
fn a_new_tab_is_redrawn_in_colour_as_far_back_as_the_owner_says() {
    let red = regex::bytes::Regex::new(r"\x1b\[[0-9;]*(31|91|38;5;9)mred-line").unwrap();
    for (replay_lines, sees_it) in [(-1, true), (20, false), (0, false)] {
        let mut t = Terminal::new();
        t.config["server"]["replay_lines"] = replay_lines.into();
        t.run("Write-Host ('re' + 'd-line') -ForegroundColor Red; 1..200");
        let mut tab = t.tab();
        tab.hears("status", |_| true);
        assert_eq!(red.is_match(&tab.received), sees_it, "replay_lines {replay_lines}");
    }
}

#[test]
fn a_tab_resizes_the_shell_but_not_below_the_floor() {
    let mut t = Terminal::new();
    t.run("1");
    let mut tab = t.tab();
    for (asked, given) in [(133, 133), (40, 100)] {
        tab.tell(json!({ "type": "resize", "cols": asked, "rows": 30 }));
        tab.hears("size", |size| size["cols"] == given && size["rows"] == 30);
        eventually("the shell has the new width", || {
            t.run("[Console]::WindowWidth")["output"] == given.to_string().as_str()
        });
    }
}

#[test]
fn a_paused_tab_catches_up_by_a_snapshot() {
    let mut t = Terminal::new();
    t.run("1");
    let mut tab = t.tab();
    tab.tell(json!({ "type": "pause" }));
    t.run("'while-' + 'paused'");
    tab.tell(json!({ "type": "resume" }));
    tab.sees("while-paused");
}

#[test]
fn text_is_offered_on_the_command_line_without_running() {
    let mut t = Terminal::new();
    t.run("1");
    let mut tab = t.tab();
    tab.tell(json!({ "type": "offer", "text": "$null = New-Item ran\r\n'two' + '-lines'" }));
    tab.sees("-lines");
    assert!(!t.dir.join("ran").exists());
    tab.press("\r");
    tab.sees("two-lines");
    assert!(t.dir.join("ran").exists());
}

#[test]
fn strangers_are_refused() {
    let url = Terminal::new().url();
    let mut t = Terminal::new();
    t.config["server"]["public_url"] = "https://terminal.example.org".into();
    let own = t.url();
    let with_token = |token: &str| format!("{}={token}", own.split_once('=').unwrap().0);
    for token in ["", url.split_once('=').unwrap().1] {
        assert_eq!(Tab::open(&with_token(token), "main", &[]).err(), Some(401));
    }
    for header in [
        ("Origin", "https://other.example"),
        ("Origin", "null"),
        ("Origin", "http://localhost:1"),
        ("Host", "other.example"),
    ] {
        assert_eq!(Tab::open(&own, "main", &[header]).err(), Some(403), "{header:?}");
    }
    assert_eq!(Tab::open(&own, "nobody", &[]).err(), Some(404));
    expect!(t.call("list_sessions", json!({})), "sessions": []);
    assert!(
        Tab::open(&own, "main", &[("Host", "terminal.example.org"), ("Origin", "https://terminal.example.org")])
            .is_ok()
    );
}

#[test]
fn the_token_lasts_and_a_taken_port_is_no_obstacle() {
    let (mut t, taken) = (Terminal::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let token = t.url().split_once('#').unwrap().1.to_owned();
    t.stop();
    let port = taken.local_addr().unwrap().port();
    t.config["server"]["port"] = port.into();
    let url = t.url();
    assert!(url.ends_with(&token) && !url.contains(&format!(":{port}/")), "{url}");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&t.home.join("token").metadata().unwrap()) & 0o077, 0);
}

#[test]
#[cfg(unix)]
fn one_tab_opens_with_the_first_shell() {
    let mut t = Terminal::with_shell("sh");
    t.config["server"]["auto_open_browser"] = true.into();
    t.env.push(("BROWSER", "sh -c 'echo \"$0\" >> opened'".into()));
    let opened = t.dir.join("opened");
    let tabs = || std::fs::read_to_string(&opened).unwrap_or_default().lines().map(String::from).collect::<Vec<_>>();
    let url = t.url();
    t.run("true");
    t.run("true");
    eventually("a tab opens", || !tabs().is_empty());
    t.run_with("true", json!({ "session": "other" }));
    expect!(t.call("open_terminal", json!({ "session": "other" })), "opened": true);
    eventually("a second tab opens", || tabs().len() > 1);
    assert_eq!(tabs(), [url.clone(), url + "&session=other"]);
}

#[test]
fn share_links_are_narrow_and_revocable() {
    let mut t = Terminal::new();
    t.run("'a secret command'");
    let share = |t: &mut Terminal, access| {
        t.call("share_terminal", json!({ "access": access }))["url"].as_str().map(String::from)
    };
    let view = share(&mut t, "view").unwrap();
    assert_eq!(Tab::open(&view, "other", &[]).err(), Some(403));
    let mut viewer = Tab::open(&view, "main", &[]).unwrap();
    expect!(viewer.hears("commands", |_| true)["commands"][0], "command": "");
    viewer.press("New-Item ran\r");
    viewer.tell(json!({ "type": "resize", "cols": 111, "rows": 30 }));
    viewer.tell(json!({ "type": "control", "holder": "person" }));
    viewer.tell(json!({ "type": "nonsense" }));
    viewer.hears("error", |_| true);
    expect!(t.run("Test-Path ran; [Console]::WindowWidth"), "output": "False\n160");

    let control = share(&mut t, "control").unwrap();
    assert_eq!(viewer.closes(), Some(4001));
    assert!(viewer.messages.iter().all(|message| message["type"] != "sessions"));
    assert_eq!(Tab::open(&view, "main", &[]).err(), Some(401));
    let mut guest = Tab::open(&control, "main", &[]).unwrap();
    guest.press("Set-Content ran 1\r");
    t.number_in("ran");
    guest.tell(json!({ "type": "control", "holder": "person" }));
    guest.hears("status", |status| status["holder"] == "person" && status["running"].is_null());
    assert_eq!(share(&mut t, "off"), None);
    t.tab().hears("status", |status| status["holder"] == "shared");
    assert_eq!((guest.closes(), Tab::open(&control, "main", &[]).err()), (Some(4001), Some(401)));
}

#[test]
fn the_65th_tab_is_refused_until_one_leaves() {
    let mut t = Terminal::new();
    let url = t.url();
    let mut tabs: Vec<Tab> = (0..64).map(|_| Tab::open(&url, "main", &[]).unwrap()).collect();
    assert_eq!(Tab::open(&url, "main", &[]).err(), Some(503));
    tabs.pop();
    eventually("there is room again", || Tab::open(&url, "main", &[]).is_ok());
}

#[test]
fn a_tab_that_talks_nonsense_is_told_so() {
    let mut t = Terminal::new();
    let mut tab = t.tab();
    for nonsense in ["{", "[]", r#"{"type":"resize","cols":0,"rows":0}"#, r#"{"type":"resize","cols":65535,"rows":9}"#]
    {
        tab.socket.send(Message::text(nonsense)).unwrap();
        tab.hears("error", |_| true);
    }
    // The server may hang up before all of it is written.
    let _ = tab.socket.send(Message::binary(vec![b'x'; 9 << 20]));
    assert!(matches!(tab.closes(), Some(1009) | None));
    expect!(t.run("'well'"), "output": "well");
}

#[test]
fn control_is_handed_back_once_the_last_tab_has_gone() {
    let mut t = Terminal::new();
    let mut tab = t.tab();
    tab.tell(json!({ "type": "control", "holder": "person" }));
    tab.hears("status", |status| status["holder"] == "person");
    drop(tab);
    eventually("the AI may type again", || {
        let call = t.begin("execute_command", json!({ "command": "1" }));
        !t.outcome(call).0
    });
}

#[test]
fn the_line_that_loads_the_hooks_cannot_be_recalled() {
    let mut t = Terminal::new();
    expect!(t.run("@(Get-History).Count"), "output": "0");
    // The line editor has started by the second command.
    let recalled = t.run("[Microsoft.PowerShell.PSConsoleReadLine]::GetHistoryItems().CommandLine");
    assert_has(&recalled["output"], "GetHistoryItems");
    assert_lacks(&recalled["output"], "LanguageMode");
}
