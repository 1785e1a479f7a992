//! Calls that are sent together take effect in the order sent.

use std::{collections::BTreeMap, fs};

use proptest::{collection::vec, prelude::*, strategy::ValueTree, test_runner::TestRunner};
use serde_json::{Value, json};

use crate::harness::*;

/// Sends all the calls before it reads any answer.
fn together(t: &mut Terminal, calls: Vec<(&str, Value)>) -> Vec<Value> {
    let pending: Vec<Pending> = calls.into_iter().map(|(tool, arguments)| t.begin(tool, arguments)).collect();
    pending.into_iter().map(|call| t.outcome(call).1).collect()
}

fn run(command: &str) -> (&'static str, Value) {
    ("execute_command", json!({ "command": command }))
}

/// Something to do to the files `0`, `1` and `2`.
#[derive(Clone, Copy, Debug)]
enum Step {
    Write(u8),
    Append(u8),
    Copy { from: u8, to: u8, slowly: bool },
    Show(u8),
    ShowByScript(u8),
}

impl Step {
    fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            (0..3_u8).prop_map(Self::Write),
            (0..3_u8).prop_map(Self::Append),
            (0..3_u8, 1..3_u8, any::<bool>()).prop_map(|(from, by, slowly)| Self::Copy {
                from,
                to: (from + by) % 3,
                slowly
            }),
            (0..3_u8).prop_map(Self::Show),
            (0..3_u8).prop_map(Self::ShowByScript),
        ]
    }

    fn call(self, text: &str) -> (&'static str, Value) {
        match self {
            Self::Write(file) => ("write_file", json!({ "path": file.to_string(), "content": text })),
            Self::Append(file) => ("write_file", json!({ "path": file.to_string(), "content": text, "append": true })),
            Self::Copy { from, to, slowly } => {
                run(&format!("{}cp {from} {to}", if slowly { "sleep 0.03; " } else { "" }))
            }
            Self::Show(file) => run(&format!("cat {file}")),
            Self::ShowByScript(file) => ("run_script", json!({ "name": "show", "args": [file.to_string()] })),
        }
    }

    /// The model: what the step does when it is sent alone, and what it prints.
    fn apply(self, text: &str, files: &mut BTreeMap<u8, String>) -> Option<String> {
        match self {
            Self::Write(file) => drop(files.insert(file, text.into())),
            Self::Append(file) => *files.get_mut(&file).unwrap() += text,
            Self::Copy { from, to, .. } => drop(files.insert(to, files[&from].clone())),
            Self::Show(file) | Self::ShowByScript(file) => return Some(files[&file].clone()),
        }
        None
    }
}

#[test]
fn commands_and_writes_sent_together_act_as_if_sent_one_by_one() {
    let (mut t, mut runner) = (Terminal::with_shell("bash"), TestRunner::deterministic());
    t.call("save_script", json!({ "name": "show", "content": "cat \"$1\"" }));
    let mut files: BTreeMap<u8, String> = (0..3).map(|file| (file, format!("first{file}"))).collect();
    files.iter().for_each(|(file, text)| drop(t.file(&file.to_string(), text)));
    for round in 0..15 {
        let steps = vec(Step::any(), 2..12).new_tree(&mut runner).unwrap().current();
        let text = |index: usize| format!("<{round}.{index}>");
        let results = together(&mut t, steps.iter().enumerate().map(|(index, step)| step.call(&text(index))).collect());
        for (index, (step, result)) in steps.iter().zip(results).enumerate() {
            assert!(result["error"].is_null(), "{result}");
            if let Some(shown) = step.apply(&text(index), &mut files) {
                assert_eq!(result["output"], shown, "step {index} of {steps:?}");
            }
        }
        for (file, text) in &files {
            assert_eq!(fs::read_to_string(t.dir.join(file.to_string())).unwrap(), *text, "{steps:?}");
        }
    }
}

#[test]
fn a_write_stays_between_the_one_shots_around_it() {
    let mut t = Terminal::with_shell("bash");
    t.file("f", "old");
    let one_shot = |command: &str| ("run_command", json!({ "command": command }));
    let write = ("write_file", json!({ "path": "f", "content": "new" }));
    let results = together(&mut t, vec![one_shot("sleep 0.1; cat f"), write, one_shot("cat f")]);
    assert_eq!([&results[0]["stdout"], &results[2]["stdout"]], ["old", "new"]);
}

#[test]
fn input_waits_and_interrupts_act_on_the_command_sent_before_them() {
    let mut t = Terminal::with_shell("bash");
    t.run("(exit 9)");
    let at_once = |command: &str| ("execute_command", json!({ "command": command, "timeout": 0 }));
    let results = together(&mut t, vec![at_once("read x; echo got-$x"), ("send_input", json!({ "text": "a" }))]);
    expect!(results[1], "command_id": results[0]["command_id"], "output": "got-a");

    let write = ("write_file", json!({ "path": "s", "content": "sleep 0.2; exit 3" }));
    let results = together(&mut t, vec![write, at_once("sh s"), ("poll", json!({}))]);
    expect!(results[2], "command_id": results[1]["command_id"], "exit_code": 3);

    let results = together(&mut t, vec![run("sleep 100"), ("send_interrupt", json!({}))]);
    expect!(results[0], "exit_code": 130);
}

#[test]
fn a_restart_or_close_comes_after_the_commands_sent_before_it() {
    let mut t = Terminal::with_shell("bash");
    for tool in ["restart_session", "close_session"] {
        let results = together(&mut t, vec![run("x=old; echo set"), (tool, json!({})), run("echo x=$x")]);
        expect!(results[0], "output": "set");
        expect!(results[1], "error": null, "notice": null);
        expect!(results[2], "output": "x=");
    }
}

#[test]
fn a_restart_cuts_short_what_it_has_waited_for_in_vain_and_none_of_that_runs_later() {
    let mut t = Terminal::with_shell("bash");
    t.run("true");
    let write = ("write_file", json!({ "path": "written", "content": "" }));
    let results =
        together(&mut t, vec![run("sleep 100"), run("touch ran"), write, ("restart_session", json!({})), run("ls")]);
    expect!(results[0], "exit_code": 130);
    assert_has(&results[1]["error"], "was not run");
    assert_has(&results[2]["error"], "was not run");
    assert_has(&results[3]["notice"], "execute_command, execute_command, write_file");
    expect!(results[4], "output": "", "exit_code": 0);
}

#[test]
fn a_script_runs_as_it_was_saved_when_its_call_was_sent() {
    let mut t = Terminal::with_shell("bash");
    let save = |content: &str| ("save_script", json!({ "name": "s", "content": content }));
    let script = || ("run_script", json!({ "name": "s" }));
    let results = together(&mut t, vec![save("echo one"), run("sleep 0.1"), script(), save("echo two"), script()]);
    assert_eq!([&results[2]["output"], &results[4]["output"]], ["one", "two"]);
}
