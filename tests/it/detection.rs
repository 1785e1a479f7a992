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
    ("tmux", "tmux -S socket -f /dev/null new sh", &["exit"]),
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

const PORTABLE_MISSES: [&str; 2] = ["a read with no prompt", "a read after a statement"];

/// Real programs that were chosen after the rules, to measure them. A rule written for one of these spoils the figure.
const HELD_OUT: &[Scenario] = &[
    ("git add -p", "git init -q; echo a >g; git add g; echo b >g; git add -p", &["n"]),
    ("git add -i", "git add -i", &["q"]),
    ("git clean -i", "touch junk; git clean -i", &["q"]),
    ("git credential", "printf 'url=x://y\\n\\n' | git credential fill >/dev/null", &["ada", "1"]),
    ("ssh-keygen", "ssh-keygen -q -t ed25519", &["key", "", ""]),
    ("openssl passwd", "openssl passwd", &["1", "1"]),
    ("openssl req", "openssl req -new -newkey ed25519 -nodes -keyout k -out r", &[""; 9]),
    ("gpg", "gpg -q --pinentry-mode loopback -c g; gpgconf --kill all", &["1"]),
    ("keytool", "keytool -genkeypair -keyalg EC -keystore ks -dname CN=a", &["123456", "123456"]),
    ("npm init", "mkdir p; (cd p; npm init)", &[""; 11]),
    ("zip -e", "zip -e z.zip g", &["1", "1"]),
    ("unzip", "unzip -P 1 z.zip", &["n"]),
    ("gzip", "touch g.gz; gzip g", &["n"]),
    ("cp -i", "cp -i g junk", &["n"]),
    ("patch", "printf -- '--- no\\n+++ no\\n@@ -1 +1 @@\\n-a\\n+b\\n' >d; patch <d", &["", "y"]),
    ("mkfs", "truncate -s 4M disk; mkfs.ext4 -q disk; mkfs.ext4 -q disk", &["n"]),
    ("bash's select", "select x in a b; do break; done", &["1"]),
    ("bash's read -s", "read -s x", &["1"]),
    ("find -ok", "find g -ok true ';'", &["n"]),
    ("xargs -p", "echo a | xargs -p true", &["n"]),
    ("gdb", "gdb -q", &["p 1", "quit"]),
    ("pdb", "echo pass >one.py; python3 -m pdb one.py", &["q"]),
    ("perl -d", "perl -de 1", &["q"]),
    ("jshell", "jshell -s --execution local", &["/exit"]),
    ("bc", "bc -q", &["1 + 1", "quit"]),
    ("ed", "ed g", &["q"]),
    ("more", "seq 500 >long; more long", &["q"]),
    ("python's help", "python3 -c 'help()'", &["quit"]),
    ("git clone", "git -c user.name=a -c user.email=a@b commit -qm a; git clone --no-local . copy", &[]),
    ("openssl dhparam", "timeout 2 openssl dhparam 2048", &[]),
    ("openssl speed", "openssl speed -seconds 1 -bytes 16 md5", &[]),
    ("python's http.server", "timeout 2 python3 -m http.server -b 127.0.0.1 0", &[]),
    (
        "unittest",
        "printf 'import time, unittest\\nclass T(unittest.TestCase):\\n def test(s): time.sleep(1)' >u.py; python3 -m unittest -v u",
        &[],
    ),
    (
        "node --test",
        "echo 'require(\"node:test\")(\"a\", (t, done) => setTimeout(done, 1000))' >a.test.js; node --test a.test.js",
        &[],
    ),
    ("make", "printf 'a:\\n\\tsleep 1\\n' >Makefile; make", &[]),
    ("tail -f", "timeout 2 tail -f long", &[]),
    ("dd", "(echo a; sleep 1.2; echo b; sleep 1) | dd status=progress of=/dev/null", &[]),
    ("curl", "mkfifo f; (sleep 1.5; echo a >f) & curl -o out \"file://$PWD/f\"; wait", &[]),
    ("flock", "flock g sh -c 'flock --verbose -w 1 g true'", &[]),
    ("venv", "python3 -m venv v", &[]),
    ("gdb running a program", "gdb -q -batch -ex run --args sleep 1", &[]),
    (
        "a script that waits for a service",
        "printf 'Waiting for the database: '; python3 -c 'import time; time.sleep(1)'",
        &[],
    ),
    ("a script that reports a step", "printf 'Build status: '; python3 -c 'import time; time.sleep(1)'", &[]),
];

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
fn how_often_other_programs_are_judged_rightly() {
    for portable in [false, true] {
        let mut t = Terminal::with_shell("bash");
        t.config["interactive"] = json!({ "portable_detection": portable });
        let is_installed = |name: &str| !["keytool", "jshell", "gdb"].contains(&name) || which::which(name).is_ok();
        let scenarios: Vec<&Scenario> = HELD_OUT.iter().filter(|scenario| is_installed(scenario.0)).collect();
        let wrong = scenarios.iter().filter(|scenario| !is_judged_rightly(&mut t, ***scenario, 8));
        let wrong: Vec<&str> = wrong.map(|scenario| scenario.0).collect();
        println!(
            "portable {portable}: {} of {} right; wrong: {wrong:?}",
            scenarios.len() - wrong.len(),
            scenarios.len()
        );
    }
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
