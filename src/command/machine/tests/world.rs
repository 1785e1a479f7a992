//! A shell, a person and real captures around the machine, which check what it does to them.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use regex::Regex;
use tempfile::TempDir;

use super::Tool;
use crate::{
    command::{
        Call, CallId, Capture, CommandResult, Effect, Holder, Input, Machine, Observation, Request, Take, Timing, Wait,
    },
    filter::{Rules, Settings},
    id::CommandId,
    output::OutputStore,
    platform::{Echo, Probe, Reading},
    store::Author,
    terminal::{Text, View, tests::RECORDED},
    transcript::Transcript,
};

const PATIENCE: Duration = Duration::from_secs(55);
/// The queue's patience, and then the tries at waking a shell that never takes the command.
const LONGEST_CALL: Duration = Duration::from_secs(55 + 2 * 22);
const INPUT: &str = "typed";

#[derive(Clone, Debug)]
pub enum Step {
    Call(Tool, Wait),
    Cancel(usize),
    Press(&'static str),
    Hand(Holder),
    /// The shell or the history does the next thing that it owes.
    Proceed,
    Print {
        whole: bool,
    },
    Ask,
    /// A look that was asked for comes back.
    Show(Reading),
    /// Milliseconds.
    Pass(u64),
    End,
    Exit,
}

#[derive(Clone, Copy, PartialEq)]
enum Shell {
    Down,
    BeforePrompt,
    AtPrompt,
    Running(Author),
}

/// A command prints `<0>`, `<1>` and so on, a line each.
struct Command {
    capture: Capture,
    printed: usize,
    mid_line: bool,
    given: String,
}

pub struct World {
    machine: Machine,
    now: Instant,
    shell: Shell,
    open: Vec<(CallId, Instant)>,
    recording: Option<CommandId>,
    submitted: Option<CommandId>,
    /// When the person pressed Enter at the prompt.
    entered_at: Option<Instant>,
    looking: bool,
    withdrawing: bool,
    commands: Vec<Command>,
    rules: Arc<Rules>,
    folder: TempDir,
}

impl World {
    pub fn new(interrupt_on_cancel: bool) -> Self {
        Self {
            machine: Machine::new(Timing { idle: Duration::from_millis(600), patience: PATIENCE, interrupt_on_cancel }),
            now: Instant::now(),
            shell: Shell::Down,
            open: Vec::new(),
            recording: None,
            submitted: None,
            entered_at: None,
            looking: false,
            withdrawing: false,
            commands: Vec::new(),
            rules: Arc::new(Rules::new(Settings::default())),
            folder: tempfile::tempdir().unwrap(),
        }
    }

    pub fn take(&mut self, step: Step) {
        let (now, running) = (self.now, matches!(self.shell, Shell::Running(_)));
        match step {
            Step::Call(tool, wait) => {
                self.submitted.take_if(|_| matches!(tool, Tool::Restart) && self.machine.holder() == Holder::Shared);
                let id = CallId::next();
                self.open.push((id, now));
                self.machine.call(id, call(tool, wait), now);
            }
            Step::Cancel(which) if !self.open.is_empty() => {
                self.machine.cancel(self.open.remove(which % self.open.len()).0, now);
            }
            Step::Press(keys) => {
                let reaches_prompt = self.machine.person_typed(keys.as_bytes(), now) && self.shell == Shell::AtPrompt;
                self.entered_at = (reaches_prompt && keys.contains('\r')).then_some(now).or(self.entered_at);
            }
            Step::Hand(holder) => self.machine.set_holder(holder),
            Step::Proceed => self.proceed(),
            Step::Print { whole } if running => self.print_line(whole),
            Step::Ask if running => self.print("Name: "),
            Step::Show(reading) if std::mem::take(&mut self.looking) => {
                let view = View { before_cursor: "Name: ".into(), ..View::default() };
                self.machine.looked(Observation { probe: Probe { reading, echo: Echo::On, cpu: None }, view }, now);
            }
            Step::Pass(millis) => self.pass(now + Duration::from_millis(millis)),
            Step::End if running => {
                self.shell = Shell::BeforePrompt;
                self.machine.command_ended(Some(0), now);
            }
            Step::Exit if self.shell != Shell::Down => {
                (self.shell, self.submitted, self.entered_at) = (Shell::Down, None, None);
                self.machine.shell_exited(1, now);
            }
            _ => {}
        }
        self.advance();
    }

    pub fn assert_that_time_alone_answers_every_call(&mut self) {
        self.pass(self.now + LONGEST_CALL);
        assert_eq!(self.open, []);
    }

    pub fn assert_that_all_output_is_given_once(mut self) {
        self.take(Step::End);
        for mut command in self.commands {
            command.give();
            let numbers = command.given.split('<').skip(1).map(|rest| rest.split('>').next().unwrap().parse().unwrap());
            assert_eq!(numbers.collect::<Vec<usize>>(), Vec::from_iter(0..command.printed), "{}", command.given);
        }
    }

    fn proceed(&mut self) {
        if let Some(id) = self.recording.take() {
            self.machine.recorded(&id);
        } else if self.shell == Shell::BeforePrompt {
            self.shell = Shell::AtPrompt;
            self.machine.prompt_shown(self.now);
        } else if self.entered_at.take().is_some() {
            self.shell = Shell::Running(Author::Person);
            self.submitted.take().iter().for_each(|id| self.machine.withdrawn(id));
            self.machine.person_started(CommandId::random(), "theirs", self.now);
        } else if let Some(id) = self.submitted.take() {
            self.shell = Shell::Running(Author::Ai);
            self.machine.ai_started(&id, self.now);
        }
    }

    fn pass(&mut self, until: Instant) {
        while let Some(due) = self.machine.wake_at(self.now).filter(|due| *due <= until) {
            self.now = due;
            self.advance();
        }
        self.now = until;
    }

    fn advance(&mut self) {
        loop {
            self.machine.advance(self.now).into_iter().for_each(|effect| self.carry_out(effect));
            if std::mem::take(&mut self.withdrawing) {
                self.submitted.take().iter().for_each(|id| self.machine.withdrawn(id));
                continue;
            }
            let matched: Vec<CallId> = self.commands.iter_mut().flat_map(Command::search).collect();
            if matched.is_empty() {
                break;
            }
            matched.into_iter().for_each(|call| self.machine.matched(call, self.now));
        }
        assert!(self.machine.wake_at(self.now).is_none_or(|due| due > self.now), "the timer spins");
    }

    fn carry_out(&mut self, effect: Effect) {
        let shared = self.machine.holder() == Holder::Shared;
        let just_entered = self.entered_at.is_some_and(|at| self.now - at < super::super::calls::YIELD);
        match effect {
            Effect::Spawn => (self.shell, self.submitted, self.entered_at) = (Shell::BeforePrompt, None, None),
            Effect::Record(id, _) => self.recording = Some(id),
            Effect::Submit(id, _) => {
                assert!(self.shell == Shell::AtPrompt && shared && !just_entered, "a command went in out of turn");
                assert!(self.submitted.replace(id).is_none(), "two commands went in at once");
            }
            Effect::WakeAgain => assert!(self.shell == Shell::AtPrompt && !just_entered, "a key went in out of turn"),
            Effect::Withdraw => self.withdrawing = true,
            Effect::AllowAnswer | Effect::Enter { .. } | Effect::StopEntering => {}
            Effect::Resume => assert!(self.shell == Shell::BeforePrompt, "the person's pause of a command was undone"),
            Effect::Abandon(id) => assert!(self.submitted != Some(id), "a command that may yet run was given up"),
            Effect::Type(_) | Effect::Interrupt => {
                assert!(self.shell == Shell::Running(Author::Ai) && shared, "the AI typed out of turn");
                if let Effect::Type(input) = effect {
                    self.commands.last_mut().unwrap().capture.note_input(&input.echo());
                    self.echo();
                }
            }
            Effect::Look => self.looking = true,
            Effect::Started(started) => {
                let outputs = OutputStore::new(self.folder.path().into(), self.folder.path().into());
                let capture = Capture::new(started, Transcript::new(RECORDED, 20), self.rules.clone(), outputs);
                self.commands.push(Command { capture, printed: 0, mid_line: false, given: String::new() });
            }
            Effect::Ended { .. } => drop(self.commands.last_mut().unwrap().capture.end(Some(0))),
            Effect::Watch(watch) => {
                if let Some(command) = self.command(watch.command.as_ref()) {
                    command.capture.watch(watch, &Default::default());
                }
            }
            Effect::Unwatch(call) => self.unwatch(call),
            Effect::Answer { call, take, outcome } => {
                self.close(call);
                self.command(outcome.id.as_ref()).filter(|_| take == Take::Output).map(Command::give);
            }
            Effect::Refuse(call, _) => self.close(call),
            Effect::Notice(_) => {}
        }
    }

    fn close(&mut self, call: CallId) {
        let at = self.open.iter().position(|(id, _)| *id == call).expect("a second answer, or one after a cancel");
        assert!(self.now - self.open.remove(at).1 <= LONGEST_CALL, "an answer came too late");
        self.unwatch(call);
    }

    fn unwatch(&mut self, call: CallId) {
        self.commands.iter_mut().for_each(|command| drop(command.capture.unwatch(call)));
    }

    fn command(&mut self, id: Option<&CommandId>) -> Option<&mut Command> {
        self.commands.iter_mut().find(|command| Some(&command.capture.started.id) == id)
    }

    /// A line that is left unfinished is ended by the next, or by the command's end. Input finds the echo off there.
    fn print_line(&mut self, whole: bool) {
        let command = self.commands.last_mut().unwrap();
        let start = if std::mem::replace(&mut command.mid_line, !whole) { " more\r\n" } else { "" };
        let line = format!("{start}<{}>{}", command.printed, if whole { "\r\n" } else { "" });
        command.printed += 1;
        self.print(&line);
    }

    fn echo(&mut self) {
        if std::mem::take(&mut self.commands.last_mut().unwrap().mid_line) {
            self.print(" more\r\n");
        } else {
            self.print(&format!("{INPUT}\r\n"));
        }
    }

    fn print(&mut self, text: &str) {
        self.machine.note_activity(self.now);
        self.commands.last_mut().unwrap().capture.feed(&Text::own(text));
    }
}

impl Command {
    /// The calls whose patterns match now, and did not before.
    fn search(&mut self) -> Vec<CallId> {
        let jobs = self.capture.search_jobs().into_iter();
        jobs.filter_map(|(call, job)| self.capture.advance_search(call, job.run_here().unwrap()).then_some(call))
            .collect()
    }

    fn give(&mut self) {
        let mut result = CommandResult::default();
        self.capture.give(&Default::default(), &mut result);
        assert!(!result.output.contains(INPUT), "the echo is in {:?}", result.output);
        self.given += &result.output;
    }
}

fn call(tool: Tool, wait: Wait) -> Call {
    match tool {
        Tool::Execute => Call::Execute(Request::new("ours"), wait),
        Tool::SendInput => Call::Type(Input::Text { text: INPUT.into(), enter: true }, wait),
        Tool::Poll => Call::Poll(wait),
        Tool::WaitFor => Call::Seek { pattern: Regex::new("3>").unwrap(), context: 0, limit: wait.limit },
        Tool::Interrupt => Call::Interrupt,
        Tool::Start => Call::Start,
        Tool::Settle => Call::Settle,
        Tool::Restart => Call::Restart,
    }
}
