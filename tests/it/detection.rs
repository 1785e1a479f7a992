//! Whether a program is seen to wait: as Linux knows it, and as it is guessed elsewhere.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::json;

use crate::harness::*;

/// A name, a command, and the answers that it asks for before it ends.
type Scenario<'a> = (&'a str, &'a str, &'a [&'a str]);

const ASKING: &[Scenario] = &[
    ("Read-Host", "Read-Host Who", &["ada"]),
    ("Read-Host with no prompt", "Read-Host", &["ada"]),
    ("Read-Host, masked", "$x = Read-Host Pin -MaskInput", &["1"]),
    ("Read-Host, secure", "$x = Read-Host Pin -AsSecureString", &["1"]),
    ("-Confirm", "New-Item made -Confirm", &["n"]),
    ("Get-Credential", "$x = Get-Credential", &["ada", "1"]),
    ("a mandatory parameter", "& { param([Parameter(Mandatory)] $Name) }", &["ada"]),
    ("ReadKey", "'Press any key'; $x = [Console]::ReadKey()", &[""]),
    ("python", "python3 -q -i", &["if 1:", "  pass", "", "exit()"]),
    ("getpass", "python3 -c 'import getpass; getpass.getpass()'", &["1"]),
    ("a question on its own line", "python3 -c 'print(\"Which colour?\"); input()'", &["teal"]),
    ("node", "node", &["1", ".exit"]),
    ("bash", "$env:PS1 = '➜ '; bash --norc", &["sleep 0.7", "exit"]),
    ("pwsh", "pwsh -NoLogo -NoProfile", &["exit"]),
    ("sqlite3", "sqlite3", &["select", "1;", ".quit"]),
    ("rm -i", "$x = New-Item old; rm -i old", &["y"]),
    ("vim", "vim -u NONE", &[":q"]),
    ("less", "1..99 > lines; less -+F lines", &["q"]),
    ("top", "top -d 100", &["q"]),
    ("a prompt of bare words", "python3 -c 'input(\"Your name \")'", &["ada"]),
    ("a read with no prompt", "head -n 1", &["ada"]),
    ("a read after a statement", "python3 -c 'print(\"Ready.\"); input()'", &["go"]),
];

const NOT_ASKING: &[Scenario] = &[
    ("a silent pause", "Start-Sleep 1", &[]),
    ("a pause after a heading", "'Results:'; sleep 1", &[]),
    ("a pause after dots", "sh -c 'printf \"Building... \"; sleep 1'", &[]),
    ("a pause after a percentage", "sh -c 'printf \"45%% \"; sleep 1'", &[]),
    ("a pause after naming its work", "Write-Host -NoNewline 'Compiling: '; sleep 1", &[]),
    ("a progress bar", "Write-Progress Copying -PercentComplete 5; sleep 1", &[]),
    ("a read from a pipe", "sh -c 'sleep 1 | cat'", &[]),
    ("a server", "node -e 'console.log(\"Press Ctrl+C to quit\"); setTimeout(() => {}, 1000)'", &[]),
    ("a pause after a label", "Write-Host -NoNewline 'Status: '; sleep 1.5", &[]),
    ("a pause after a question", "sh -c 'printf \"Step 1? \"; sleep 1.5'", &[]),
];

const PORTABLE_MISSES: [&str; 4] =
    ["a read with no prompt", "a read after a statement", "a pause after a label", "a pause after a question"];

/// Whether it was reported as waiting exactly when it was, and then ended.
fn is_judged_rightly(t: &mut Terminal, (_, command, answers): Scenario, max_s: u32) -> bool {
    let mut result = t.run_with(command, json!({ "max_s": max_s }));
    let mut right = true;
    for answer in answers {
        right &= result["state"] == "AWAITING_INPUT";
        result = t.call("send_input", json!({ "text": answer, "max_s": max_s }));
    }
    right &= result["state"] == "EXITED";
    expect!(t.call("poll", json!({ "expect": "no such text" })), "state": "EXITED");
    right
}

fn misjudged(portable: bool) -> Vec<&'static str> {
    let (mut t, server) = (Terminal::new(), Sshd::start());
    t.config["interactive"] = json!({ "portable_detection": portable });
    t.env.push(("PYTHON_BASIC_REPL", "1".into()));
    let ssh = ("ssh", &*server.login, &["yes", &server.password, "sleep 1", "exit"][..]);
    assert!(is_judged_rightly(&mut t, ssh, 30));
    // A prompt that is missed costs the whole limit.
    let limit = |name| if portable && PORTABLE_MISSES.contains(&name) { 2 } else { 30 };
    let scenarios = ASKING.iter().chain(NOT_ASKING);
    let wrong = scenarios.filter(|scenario| !is_judged_rightly(&mut t, **scenario, limit(scenario.0)));
    let wrong: Vec<&str> = wrong.map(|scenario| scenario.0).collect();
    let total = 1 + ASKING.len() + NOT_ASKING.len();
    println!("portable {portable}: {} of {total} right; wrong: {wrong:?}", total - wrong.len());
    wrong
}

#[test]
fn linux_knows_in_every_scenario() {
    assert_eq!(misjudged(false), [""; 0]);
}

#[test]
fn the_portable_guess_is_wrong_only_where_the_screen_misleads() {
    let wrong = misjudged(true);
    assert!(wrong.iter().all(|name| PORTABLE_MISSES.contains(name)), "{wrong:?}");
}

#[test]
#[ignore = "a measurement"]
fn how_soon_a_waiting_program_is_reported() {
    const TURNS: usize = 50;
    for portable in [false, true] {
        let mut t = Terminal::new();
        t.config["interactive"] = json!({ "portable_detection": portable });
        // Each prompt holds the time at which it was printed.
        for (name, command) in [
            ("python", "python3 -c 'import time\nwhile input(f\"{time.time() * 1000:.0f}: \"): pass'"),
            ("Read-Host", "while (Read-Host ([DateTimeOffset]::Now.ToUnixTimeMilliseconds())) {}"),
        ] {
            t.run(command);
            let turn = |_| {
                let asked: u128 = t.answer("more")["tail"].as_str().unwrap().trim_end_matches(": ").parse().unwrap();
                SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() - asked
            };
            let mut delays: Vec<u128> = (0..TURNS).map(turn).collect();
            delays.sort_unstable();
            println!("portable {portable}, {name}: median {} ms, most {} ms", delays[TURNS / 2], delays[TURNS - 1]);
            assert_ends(t.answer(""), "", 0);
        }
    }
}
