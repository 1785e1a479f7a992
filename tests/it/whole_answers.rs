//! What a command shows reaches the AI whole: long content, separators, a menu's choice and last words.

use serde_json::json;

use crate::harness::*;

#[test]
fn a_long_file_comes_from_its_start_and_its_pages_join_up() {
    let mut t = Terminal::new();
    let source: String = (0..900).map(|n| format!("def step_{n}(value): return check(value, error={n})\n")).collect();
    t.file("big.py", format!("\n{source}"));
    for (tool, field) in [("execute_command", "output"), ("run_command", "stdout")] {
        let first = t.call(tool, json!({ "command": "Get-Content big.py" }));
        assert!(first["next_offset"].as_u64() > Some(100), "{first}");
        let rest = json!({ "command_id": first["command_id"], "offset": first["next_offset"] });
        let rest = t.call("get_command_output", rest);
        let pages = [&first[field], &rest["output"]].map(|page| page.as_str().unwrap().trim().replace('\r', ""));
        assert_eq!(pages.join("\n"), source.trim_end());
    }
    assert_has(&expect!(t.run("Get-Content big.py -Tail 800"), "next_offset": null)["output"], "step_899");
}

#[test]
fn keys_can_hold_text() {
    let mut t = Terminal::new();
    t.run("(Read-Host Name).ToUpper()");
    let keys = json!({ "keys": ["text:enter here", "x", "enter"] });
    expect!(t.call("send_keys", keys), "output": "ENTER HEREX", "exit_code": 0);
}

#[cfg(unix)]
#[test]
fn values_that_a_nul_parts_stay_apart() {
    let mut t = Terminal::with_shell("bash");
    expect!(t.run(r"printf '%s\0' 'one two' a b"), "output": "one two\na\nb");
}

#[cfg(unix)]
#[test]
fn a_menu_names_its_choice_and_a_crash_its_cause() {
    let mut t = Terminal::with_shell("bash");
    t.file(
        "menu.py",
        "import curses\nscreen, at = curses.initscr(), 0\ncurses.noecho(), curses.cbreak(), screen.keypad(True)\n\
         while True:\n  for n, name in enumerate(['Keep', 'Erase']): screen.addstr(n, 0, name, curses.A_REVERSE * (n == at))\n  \
         if screen.getch() == 10: raise ValueError('it broke')\n  at = 1 - at\n",
    );
    expect!(t.run("python3 menu.py"), "screen": "Keep\nErase", "highlighted": "Keep");
    expect!(t.call("send_keys", json!({ "keys": ["down"] })), "highlighted": "Erase");
    let crashed = expect!(t.call("send_keys", json!({ "keys": ["enter"] })), "exit_code": 1);
    assert_has(&crashed["output"], "ValueError: it broke");
}

#[cfg(unix)]
#[test]
fn an_interrupt_gives_the_commands_last_words_once() {
    let mut t = Terminal::with_shell("bash");
    let server = "sh -c 'trap \"echo served 12; exit 0\" INT; echo up; while :; do sleep 0.1; done'";
    expect!(t.run_with(server, json!({ "expect": "up" })), "output": "up");
    assert_has(&t.call("send_interrupt", json!({}))["output"], "served 12");
    expect!(t.call("poll", json!({})), "output": "");
}
