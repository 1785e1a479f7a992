//! The keys that cmd is sent, for what Wine's cmd cannot be made to do.

use super::*;
use crate::{
    id::CommandId,
    shell::{Conduit, Shell, ShellEvent, Startup, WorkingState},
    terminal::Mark,
};

const PROMPT: Mark = Mark::Ready { editor: false };

fn submitted() -> Conduit {
    let shell = Shell { program: "cmd".into(), dialect: &Cmd };
    let (mut conduit, _) = Conduit::open(&shell, WorkingState::default(), Startup::default()).unwrap();
    conduit.read(PROMPT);
    conduit.submit(CommandId::random(), "echo", None).unwrap();
    assert_eq!(conduit.take_keys(), WAKE);
    conduit
}

fn running() -> Conduit {
    let mut conduit = submitted();
    conduit.read(Mark::AiStarted { draft: None });
    conduit
}

fn pause(conduit: &mut Conduit, line: &str, has_child: bool) -> String {
    conduit.note_pause(line, || has_child);
    conduit.take_keys()
}

#[test]
fn a_slow_shell_is_not_woken_twice() {
    let mut conduit = submitted();
    conduit.nudge();
    assert_eq!(conduit.take_keys(), "");
}

#[test]
fn the_question_after_ctrl_c_gets_one_more_in_any_language() {
    for question in ["^CTerminate batch job (Y/N)? ", "Terminer le programme de commandes (O/N)\u{a0}? "] {
        for end in [PROMPT, Mark::Ended { code: 0, note: None }] {
            let mut conduit = running();
            assert_eq!(pause(&mut conduit, question, false), "");
            conduit.note_interrupt();
            assert_eq!(pause(&mut conduit, question, false), "\x03");
            assert_eq!(pause(&mut conduit, question, false), "");
            assert!(matches!(conduit.read(end)[0], ShellEvent::Ended(Some(130))));
        }
    }
}

#[test]
fn only_the_shells_own_prompt_ends_a_command_that_printed_no_end() {
    let mut conduit = running();
    assert_eq!(pause(&mut conduit, r"C:\remote>", false), "");
    assert!(conduit.read(PROMPT).is_empty());
    assert_eq!(pause(&mut conduit, "Name: ", false), "");
    assert_eq!(pause(&mut conduit, r"C:\nested>", true), "");
    assert_eq!(pause(&mut conduit, r"(venv) C:\work>", false), END);
    assert!(matches!(conduit.read(Mark::Ended { code: 255, note: None })[..], [ShellEvent::Ended(Some(255))]));
}
