//! The keys that cmd is sent, for what Wine's cmd cannot be made to do.

use super::*;
use crate::{
    id::CommandId,
    shell::{Shell, ShellEvent, Startup, Tracker, WorkingState},
    terminal::Mark,
};

const PROMPT: (&str, &str) = ("B", "e");

fn read(tracker: &mut Tracker, (kind, fields): (&str, &str)) -> Vec<ShellEvent> {
    tracker.read(Mark::Sequence { kind: kind.into(), nonce: tracker.nonce().into(), fields: fields.into() });
    tracker.take_outbox().events
}

fn submitted() -> Tracker {
    let shell = Shell { program: "cmd".into(), dialect: &Cmd };
    let (mut tracker, _) = Tracker::open(&shell, WorkingState::default(), Startup::default()).unwrap();
    read(&mut tracker, PROMPT);
    tracker.submit(CommandId::random(), "echo", None).unwrap();
    assert_eq!(tracker.take_outbox().keys, WAKE);
    tracker
}

fn running() -> Tracker {
    let mut tracker = submitted();
    read(&mut tracker, ("C", "a"));
    tracker
}

fn pause(tracker: &mut Tracker, line: &str, has_child: bool) -> String {
    tracker.note_pause(line, || has_child);
    tracker.take_outbox().keys
}

#[test]
fn a_slow_shell_is_not_woken_twice() {
    let mut tracker = submitted();
    tracker.wake_again();
    assert_eq!(tracker.take_outbox().keys, "");
}

#[test]
fn the_question_after_ctrl_c_gets_one_more_in_any_language() {
    for question in ["^CTerminate batch job (Y/N)? ", "Terminer le programme de commandes (O/N)\u{a0}? "] {
        for end in [PROMPT, ("D", "0")] {
            let mut tracker = running();
            assert_eq!(pause(&mut tracker, question, false), "");
            tracker.note_interrupt();
            assert_eq!(pause(&mut tracker, question, false), "\x03");
            assert_eq!(pause(&mut tracker, question, false), "");
            assert!(matches!(read(&mut tracker, end)[0], ShellEvent::Ended(Some(130))));
        }
    }
}

#[test]
fn only_the_shells_own_prompt_ends_a_command_that_printed_no_end() {
    let mut tracker = running();
    assert_eq!(pause(&mut tracker, r"C:\remote>", false), "");
    assert!(read(&mut tracker, PROMPT).is_empty());
    assert_eq!(pause(&mut tracker, "Name: ", false), "");
    assert_eq!(pause(&mut tracker, r"C:\nested>", true), "");
    assert_eq!(pause(&mut tracker, r"(venv) C:\work>", false), END);
    assert!(matches!(read(&mut tracker, ("D", "255"))[..], [ShellEvent::Ended(Some(255))]));
}
