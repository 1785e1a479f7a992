//! The races between the server and the hooks, with the hooks' part played here.

use std::{fs::File, path::PathBuf};

use super::*;
use crate::shell::dialects::Posix;

struct Stage {
    tracker: Tracker,
    folder: PathBuf,
    id: CommandId,
}

impl Stage {
    fn with_a_request() -> Self {
        Self::with_a_request_for(Shell { program: "bash".into(), dialect: &Posix::Bash })
    }

    fn with_a_request_for(shell: Shell) -> Self {
        let (tracker, launch) = Tracker::open(&shell, WorkingState::default(), Startup::default()).unwrap();
        let mut stage = Self { tracker, folder: launch.scratch.unwrap(), id: CommandId::random() };
        assert!(!stage.claim(), "there is no request yet");
        stage.mark("B", "k");
        stage.tracker.submit(stage.id.clone(), "true", None).unwrap();
        stage.tracker.take_outbox();
        stage
    }

    fn claim(&self) -> bool {
        File::create_new(self.folder.join("claim")).is_ok()
    }

    fn mark(&mut self, kind: &str, fields: &str) -> Vec<ShellEvent> {
        self.tracker.read(Mark::Sequence {
            kind: kind.into(),
            nonce: self.tracker.nonce().into(),
            fields: fields.into(),
        });
        self.tracker.take_outbox().events
    }

    fn withdraw(&mut self) -> Vec<ShellEvent> {
        self.tracker.withdraw();
        self.tracker.take_outbox().events
    }
}

#[test]
#[cfg(unix)]
fn a_slow_pwsh_is_woken_with_an_escape_sequence_only_after_the_persons_keys() {
    use crate::shell::dialects::{EDITOR_KEY, PowerShell};

    let mut stage = Stage::with_a_request_for(Shell { program: "pwsh".into(), dialect: &PowerShell::Core });
    stage.tracker.wake_again();
    assert_eq!(stage.tracker.take_outbox().keys, "\u{fdd0}");
    stage.tracker.note_keys(Author::Person, b"\x12");
    stage.tracker.wake_again();
    assert_eq!(stage.tracker.take_outbox().keys, EDITOR_KEY);
}

#[test]
fn a_withdrawn_request_cannot_be_claimed() {
    let mut stage = Stage::with_a_request();
    assert!(matches!(stage.withdraw()[..], [ShellEvent::Withdrawn(_)]));
    assert!(!stage.claim());
}

#[test]
fn a_claimed_request_cannot_be_withdrawn_and_its_late_start_counts() {
    let mut stage = Stage::with_a_request();
    assert!(stage.claim());
    assert!(matches!(stage.withdraw()[..], [ShellEvent::Taken(_)]));
    assert!(matches!(&stage.mark("C", "a")[..], [ShellEvent::AiStarted(id)] if *id == stage.id));
}

#[test]
fn a_request_claimed_after_the_persons_quick_command_still_starts() {
    let mut stage = Stage::with_a_request();
    assert!(stage.claim());
    assert!(matches!(stage.mark("C", "p;n")[..], [ShellEvent::Taken(_), ShellEvent::PersonStarted(..)]));
    stage.mark("D", "0");
    stage.mark("B", "k");
    assert!(matches!(stage.mark("C", "a")[..], [ShellEvent::AiStarted(_)]));
}

#[test]
fn a_prompt_ends_a_command_only_after_ctrl_c() {
    let mut stage = Stage::with_a_request();
    stage.mark("C", "a");
    assert!(stage.mark("B", "k").is_empty());
    stage.tracker.note_interrupt();
    assert!(matches!(stage.mark("B", "k")[..], [ShellEvent::Ended(Some(130)), ShellEvent::Ready]));
}

#[test]
fn text_in_the_place_of_an_inner_prompt_casts_doubt_only_if_it_is_taller() {
    let mut inner = InnerLevel::new(&Posix::Sh, "nonce".into(), Some(7));
    let mut doubts_after = |text: &str| {
        inner.read(Report::Ready { editor: false }, false, &mut Outbox::default());
        inner.note_text(&Text::own(text), false);
        inner.may_be_gone
    };
    assert!(doubts_after("~/app\r\n$ "));
    assert!(!doubts_after("~/app/src\r\n$ "));
    assert!(!doubts_after("$ "));
    assert!(doubts_after("$ Connection closed.\r\nNext: "));
}
