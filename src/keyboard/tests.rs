//! The person, the AI, the shell and the clock, in any order, around a model of the terminal.

use std::time::{Duration, Instant};

use proptest::{collection::vec, prelude::*, sample::select};

use super::*;
use crate::terminal::tests::seeded;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Program {
    Busy,
    Reads,
    ReadsPassword,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    /// The next key of the person's line, the last of which is Enter.
    Key,
    AiSubmits,
    /// The shell does the next thing that it owes.
    Proceed {
        changes_directory: bool,
    },
    Program(Program),
    AiAnswers,
    /// A look that was asked for comes back.
    Look,
    Pass(u64),
}

const KEYS_PER_LINE: usize = 3;

/// Each line is one letter, repeated. So a place that has some of a line's letters must have all, and in order.
struct World {
    keyboard: Keyboard,
    now: Instant,
    situation: Situation,
    program: Program,
    is_look_due: bool,
    keys_typed: usize,
    last_key_at: Instant,
    passwords: Vec<char>,
    command_line: String,
    /// With the directory in which each ran.
    ran: Vec<(String, PathBuf)>,
    /// What programs were given, and whether at a hidden prompt.
    given: Vec<(char, bool)>,
}

impl World {
    fn new() -> Self {
        let now = Instant::now();
        let mut world = Self {
            keyboard: Keyboard::new(now),
            now,
            situation: Situation { focus: Focus::Prompt, ..Situation::default() },
            program: Program::Busy,
            is_look_due: false,
            keys_typed: 0,
            last_key_at: now,
            passwords: Vec::new(),
            command_line: String::new(),
            ran: Vec::new(),
            given: Vec::new(),
        };
        world.advance();
        world
    }

    fn runs(&self) -> bool {
        matches!(self.situation.focus, Focus::AisCommand(_))
    }

    fn take(&mut self, step: Step) {
        let is_mid_line = !self.keys_typed.is_multiple_of(KEYS_PER_LINE + 1);
        match step {
            Step::Key => self.press_next_key(),
            Step::AiSubmits if self.situation.focus == Focus::Prompt => self.situation.focus = Focus::BeforeAi,
            Step::Proceed { changes_directory } => self.proceed(changes_directory),
            Step::Program(program) if self.runs() => self.set_program(program),
            Step::AiAnswers if self.runs() => {
                self.keyboard.note_ai_input();
                self.set_program(Program::Busy);
            }
            Step::Look => self.look(),
            // A longer pause would end the line.
            Step::Pass(millis) if !is_mid_line || self.now + ms(millis) < self.last_key_at + LINE_PAUSE => {
                self.look();
                self.now += ms(millis);
            }
            _ => {}
        }
        self.advance();
    }

    fn press_next_key(&mut self) {
        let (line, position) = (self.keys_typed / (KEYS_PER_LINE + 1), self.keys_typed % (KEYS_PER_LINE + 1));
        let letter = char::from_u32('Ā' as u32 + line as u32).unwrap();
        if position == 0 && self.program == Program::ReadsPassword {
            self.passwords.push(letter);
        }
        (self.keys_typed, self.last_key_at) = (self.keys_typed + 1, self.now);
        self.press(&if position == KEYS_PER_LINE { '\r' } else { letter }.to_string());
    }

    fn press(&mut self, keys: &str) {
        self.keyboard.press(Bytes::from(keys.to_owned()), self.now);
        self.advance();
    }

    fn proceed(&mut self, changes_directory: bool) {
        self.set_program(Program::Busy);
        if changes_directory && self.runs() {
            self.situation.cwd.push("deeper");
        }
        self.situation.focus = match self.situation.focus {
            Focus::BeforeAi => Focus::AisCommand(CommandId::random()),
            Focus::AisCommand(_) => Focus::AfterAi,
            _ => Focus::Prompt,
        };
    }

    fn set_program(&mut self, program: Program) {
        self.program = program;
        (self.situation.asks, self.situation.hidden) = (program != Program::Busy, program == Program::ReadsPassword);
    }

    fn look(&mut self) {
        if std::mem::take(&mut self.is_look_due) {
            let reading = if self.program == Program::Busy { Reading::No } else { Reading::Yes };
            let hidden = (self.program == Program::ReadsPassword).then_some(HiddenPrompt::Silent);
            self.keyboard.looked(Reader { reading, hidden, raw: false, by_lines: true, full_screen: false }, self.now);
            self.advance();
        }
    }

    fn advance(&mut self) {
        for effect in self.keyboard.advance(self.situation.clone(), self.now) {
            match effect {
                KeyEffect::Look => self.is_look_due = true,
                KeyEffect::Offer { text, .. } => self.command_line += &text,
                KeyEffect::Type(keys) if keys == "\x03" => {}
                KeyEffect::Type(keys) => {
                    assert_ne!(self.situation.focus, Focus::BeforeAi);
                    assert!(!self.runs(), "{keys:?} went to the AI's command");
                    str::from_utf8(&keys).unwrap().chars().for_each(|key| self.edit(key));
                }
                KeyEffect::TypeIntoCommand(keys) => {
                    assert_ne!(self.situation.focus, Focus::Prompt);
                    let is_hidden = self.program == Program::ReadsPassword;
                    self.given.extend(str::from_utf8(&keys).unwrap().chars().map(|key| (key, is_hidden)));
                }
            }
        }
    }

    fn edit(&mut self, key: char) {
        match key {
            '\r' => self.ran.push((std::mem::take(&mut self.command_line), self.situation.cwd.clone())),
            _ => self.command_line.push(key),
        }
    }

    fn start_ais_command(&mut self, program: Program) {
        [Step::AiSubmits, Step::Proceed { changes_directory: false }, Step::Program(program)]
            .into_iter()
            .for_each(|step| self.take(step));
    }

    fn return_to_prompt(&mut self, changes_directory: bool) {
        (0..3).for_each(|_| self.take(Step::Proceed { changes_directory }));
    }

    fn type_and_look(&mut self, keys: &str) {
        self.press(keys);
        self.look();
    }

    fn given_text(&self) -> String {
        self.given.iter().map(|(key, _)| key).collect()
    }
}

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        10 => Just(Step::Key),
        3 => Just(Step::AiSubmits),
        4 => prop::bool::weighted(0.2).prop_map(|changes_directory| Step::Proceed { changes_directory }),
        4 => select(vec![Program::Busy, Program::Reads, Program::ReadsPassword]).prop_map(Step::Program),
        1 => Just(Step::AiAnswers),
        8 => Just(Step::Look),
        4 => select(vec![5, 100, 400, 1100, 2500]).prop_map(Step::Pass),
    ]
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn no_part_of_a_line_runs_alone_and_no_password_is_shown(steps in vec(step(), 1..120)) {
        let mut world = World::new();
        for step in steps {
            world.take(step);
            let shown = serde_json::to_string(&world.keyboard.status(world.now)).unwrap();
            prop_assert!(!shown.contains(&world.passwords[..]), "the page shows {}", shown);
        }
        while !world.keys_typed.is_multiple_of(KEYS_PER_LINE + 1) {
            world.take(Step::Key);
        }
        world.return_to_prompt(false);

        let at_prompt: String = world.ran.iter().map(|(line, _)| line.as_str()).chain([&*world.command_line]).collect();
        for letter in at_prompt.chars().filter(|key| *key != '\n') {
            prop_assert!(!world.passwords.contains(&letter), "a password reached the command line");
            prop_assert!(!world.given_text().contains(letter), "a line went to two places");
            let whole = letter.to_string().repeat(KEYS_PER_LINE);
            let mut places = world.ran.iter().map(|(line, _)| line).chain([&world.command_line]);
            prop_assert!(places.any(|line| line.contains(&whole)), "a part of a line is alone in {:?}", world.ran);
        }
        prop_assert!(world.given.iter().all(|(key, is_hidden)| *is_hidden || !world.passwords.contains(key)));
    }
}

#[test]
fn a_line_entered_during_the_ais_command_runs_after_it_unless_the_directory_has_changed() {
    for changes_directory in [false, true] {
        let mut world = World::new();
        world.press("rm ");
        world.start_ais_command(Program::Reads);
        world.type_and_look("x\r");
        assert_eq!(world.keyboard.status(world.now), Some(KeysStatus::Queued { draft: "…x".into() }));
        world.return_to_prompt(changes_directory);
        let ran = world.ran.pop().map(|(line, _)| line);
        let expected = if changes_directory { (None, "rm x") } else { (Some("rm x"), "") };
        assert_eq!((ran.as_deref(), &*world.command_line), expected);
    }
}

#[test]
fn with_a_draft_set_aside_a_question_is_answered_only_once_it_has_shown_for_a_second() {
    for (shown_for, given) in [(900, ""), (1100, "y\r")] {
        let mut world = World::new();
        world.press("half");
        world.take(Step::Pass(2500));
        world.start_ais_command(Program::Reads);
        world.take(Step::Pass(shown_for));
        world.type_and_look("y\r");
        assert_eq!(world.given_text(), given);
    }
}

#[test]
fn a_line_goes_to_the_ais_command_only_if_its_read_lasts() {
    for lasts in [false, true] {
        let mut world = World::new();
        world.start_ais_command(Program::Reads);
        world.situation.asks = false;
        world.advance();
        world.type_and_look("l");
        if lasts {
            world.take(Step::Pass(100));
            world.look();
        } else {
            world.return_to_prompt(false);
        }
        world.type_and_look("s");
        let expected = if lasts { ("ls", "") } else { ("", "ls") };
        assert_eq!((&*world.given_text(), &*world.command_line), expected);
    }
}

#[test]
fn a_password_that_begins_just_after_its_prompt_gave_up_goes_nowhere() {
    for (late_by, ran) in [(1900, 0), (2100, 1)] {
        let mut world = World::new();
        world.start_ais_command(Program::ReadsPassword);
        world.return_to_prompt(false);
        world.take(Step::Pass(late_by));
        world.press("word\r");
        assert_eq!(world.ran.len(), ran);
    }
}

#[test]
fn the_line_after_an_answered_password_is_an_ordinary_one() {
    let mut world = World::new();
    world.start_ais_command(Program::ReadsPassword);
    world.type_and_look("word\r");
    world.return_to_prompt(false);
    world.press("ls\r");
    assert_eq!((world.given_text(), &*world.ran[0].0), ("word\r".into(), "ls"));
}

#[test]
fn ctrl_c_keeps_an_entered_line_from_running() {
    let mut world = World::new();
    world.start_ais_command(Program::Busy);
    world.type_and_look("deploy\r");
    world.press("\x03");
    world.return_to_prompt(false);
    assert_eq!((world.ran.len(), &*world.command_line), (0, "deploy"));
}

#[test]
fn a_paste_is_given_only_as_far_as_the_persons_command_reads() {
    let mut world = World::new();
    world.situation.focus = Focus::PersonsCommand(CommandId::random());
    world.set_program(Program::Reads);
    world.advance();
    world.type_and_look("one\rtwo\tx\rthree\r");
    assert_eq!(world.given_text(), "", "a read that has only just begun may be the prompt's");
    world.take(Step::Pass(100));
    world.look();
    world.return_to_prompt(false);
    assert_eq!((world.given_text(), world.ran.len(), &*world.command_line), ("one\r".into(), 0, "two\tx\nthree"));
}

#[test]
fn a_paste_runs_once_the_ais_command_has_ended_however_late_the_prompt() {
    for (has_ended, ran, unrun) in [(true, 2, ""), (false, 0, "one\ntwo")] {
        let mut world = World::new();
        world.start_ais_command(Program::Busy);
        if has_ended {
            world.take(Step::Proceed { changes_directory: false });
        }
        world.take(Step::Pass(1));
        world.type_and_look("one\rtwo\r");
        world.return_to_prompt(false);
        assert_eq!((world.ran.len(), &*world.command_line), (ran, unrun));
    }
}

#[test]
fn a_line_that_has_run_is_no_longer_set_aside() {
    let mut world = World::new();
    world.press("rm ");
    for shown in ["…x", "x"] {
        world.start_ais_command(Program::Busy);
        world.type_and_look("x\r");
        assert_eq!(world.keyboard.status(world.now), Some(KeysStatus::Queued { draft: shown.into() }));
        world.return_to_prompt(false);
    }
}

#[test]
fn a_long_draft_shows_its_end_after_an_ellipsis() {
    let mut world = World::new();
    world.start_ais_command(Program::Busy);
    world.type_and_look(&"日".repeat(100));
    let draft = format!("…{}", "日".repeat(66));
    assert_eq!(world.keyboard.status(world.now), Some(KeysStatus::Draft { draft }));
}
