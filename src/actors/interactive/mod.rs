//! Runs a session's state machine: feeds it calls, keys, shell events and the time, and carries out its effects.

mod effects;
mod hook_output;
mod keys;
mod messages;
mod news;

use std::{
    collections::HashMap,
    path::PathBuf,
    time::{Duration, Instant},
};

use actix::prelude::*;
use chrono::{Local, SecondsFormat};

pub use self::messages::{Calls, Describe, Locate, PersonActed};
use self::{hook_output::HookOutput, news::News};
use super::{
    chain::{Batch, Event, Generation, Origin, PanicGuard, Permit},
    db_writer::DbWriter,
    filter::{Captured, Reply},
    mcp::{Mcp, SessionNews},
    pty_session::PtyControl,
    replay_buffer::Announce,
    session::Session,
    session_config::SessionConfig,
    status::{CommandNote, InsideStatus, RunningCommand, SessionSummary, Status},
};
use crate::{
    caller::Client,
    command::{CallId, Holder, Machine, OwnCommands, Timing},
    keyboard::Keyboard,
    platform,
    shell::{ShellEvent, WorkingState},
};

/// A command that is quicker than this neither flickers in the strip, nor has the news delay its answer.
const LISTING_DELAY: Duration = Duration::from_millis(15);

pub struct Interactive {
    machine: Machine,
    keyboard: Keyboard,
    /// Only a slow start needs it. And a profile may ask for anything, so it gets the keys as in any terminal.
    holds_keys_at_start: bool,
    /// Who has this session, apart from a pause of the AI everywhere.
    holder: Holder,
    is_paused: bool,
    session: Session,
    generation: Generation,
    pid: Option<u32>,
    place: WorkingState,
    origin: Origin,
    /// Outermost first: each but the last has opened the shell in which the next runs.
    running: Vec<RunningCommand>,
    last: Option<CommandNote>,
    created_at: String,
    active_at: Instant,
    replies: HashMap<CallId, (Client, Reply)>,
    own_commands: OwnCommands,
    news: News,
    hook_output: HookOutput,
    published: Option<Status>,
    /// What the page's strip of sessions was told last.
    listed: Option<SessionSummary>,
    listing_planned: bool,
    timer: Option<(Instant, SpawnHandle)>,
    db: Addr<DbWriter>,
    mcp: Addr<Mcp>,
    _panic_guard: PanicGuard,
}

impl Interactive {
    pub fn new(
        session_config: &SessionConfig,
        cwd: PathBuf,
        session: Session,
        db: Addr<DbWriter>,
        mcp: Addr<Mcp>,
    ) -> Self {
        let settings = &session_config.config.settings;
        Self {
            machine: Machine::new(Timing {
                idle: settings.interactive.idle(),
                patience: settings.shell.timeout,
                interrupt_on_cancel: settings.shell.interrupt_on_cancel,
            }),
            keyboard: Keyboard::new(Instant::now()),
            holder: Holder::Shared,
            is_paused: false,
            session,
            generation: Generation::default(),
            pid: None,
            holds_keys_at_start: session_config.shell.starts_slowly() && !settings.shell.load_profile,
            place: WorkingState { cwd, env: session_config.variables.resolve(), definitions: None },
            origin: Origin { size: settings.shell.size(), row: 0 },
            running: Vec::new(),
            last: None,
            created_at: Local::now().to_rfc3339_opts(SecondsFormat::Secs, true),
            active_at: Instant::now(),
            replies: HashMap::new(),
            own_commands: OwnCommands::default(),
            news: News::default(),
            hook_output: HookOutput::default(),
            published: None,
            listed: None,
            listing_planned: false,
            timer: None,
            db,
            mcp,
            _panic_guard: PanicGuard::of_this_thread(),
        }
    }

    fn observe(&mut self, event: Event, permit: &Option<Permit>, now: Instant) {
        if let Event::Seen(observation) = &event {
            self.show_keyboard(observation, now);
        }
        match event {
            Event::Spawned { pid } => self.pid = Some(pid),
            Event::SpawnFailed(reason) => self.machine.spawn_failed(reason),
            Event::SubmitFailed(reason) => self.machine.submit_failed(reason),
            Event::Text(text) if !self.running.is_empty() => {
                self.machine.note_output(text.is_visible(), now);
                self.session.filter.do_send(Captured::Text(text, permit.clone()));
            }
            Event::Text(text) => {
                self.machine.note_activity(now);
                self.hook_output.feed(&text);
            }
            Event::Query(_) => self.machine.note_activity(now),
            Event::Computing => self.machine.note_computing(now),
            Event::Shell(event) => self.observe_shell(event, now),
            Event::Resized(_) => self.session.filter.do_send(Captured::Resized(self.origin)),
            Event::Seen(observation) if self.running.is_empty() => {
                self.machine.looked_before_prompt(observation, self.hook_output.so_far(), now);
            }
            Event::Seen(observation) => {
                self.session.pty.do_send(PtyControl::Paused(observation.view.before_cursor.clone()));
                self.machine.looked(observation, now);
            }
            Event::Located(origin) => self.origin = origin,
            Event::Exited(code) => {
                self.keyboard.note_shell_gone(now);
                self.machine.shell_exited(code, now);
            }
            Event::Probed(_) => {}
        }
    }

    fn observe_shell(&mut self, event: ShellEvent, now: Instant) {
        match event {
            ShellEvent::PromptStarts => {
                if let Some(text) = self.hook_output.finish() {
                    self.news.add_notice(format!("Before its prompt, the shell printed:\n{text}"));
                }
            }
            ShellEvent::Ready => {
                self.hook_output.discard();
                self.machine.prompt_shown(now);
                self.session.filter.do_send(Captured::Prompted);
            }
            ShellEvent::Withdrawn(id) => self.machine.withdrawn(&id),
            ShellEvent::Taken(id) => self.machine.taken(&id, now),
            ShellEvent::AiStarted(id) => self.machine.ai_started(&id, now),
            ShellEvent::PersonStarted(id, command) => self.machine.person_started(id, &command, now),
            ShellEvent::PersonContinued(statement) => self.extend_command(&statement),
            ShellEvent::Warning(text) => self.machine.warned(text),
            ShellEvent::Ended(code) => self.machine.command_ended(code, now),
            ShellEvent::StateChanged(change) => self.place.apply(change),
            ShellEvent::Notice(text) => self.news.add_notice(text),
            ShellEvent::Asking(question) => self.machine.asking(question, now),
            ShellEvent::ProbeAnswered => self.machine.probe_answered(now),
            ShellEvent::NotEntered(reason) => self.machine.not_entered(&reason),
            ShellEvent::InnerChanged(state) => self.machine.inner_changed(state),
            ShellEvent::Unconfirmed(id) => self.machine.unconfirmed(&id),
            ShellEvent::InnerCommandLost => self.machine.inner_command_lost(now),
            ShellEvent::File(bytes) => self.machine.file_received(bytes),
            ShellEvent::DraftRefused(_) | ShellEvent::Show(_) => {}
        }
    }

    /// A POSIX shell's hooks report neither a `cd` within a running command nor a rename, but the system shows both.
    /// PowerShell's location is not its process's directory, and Git Bash runs under a launcher.
    fn follow_directory(&mut self) {
        let pid =
            self.pid.filter(|_| self.session.shell.is_posix() && !platform::IS_WINDOWS && self.machine.is_alive());
        let Some(real) = pid.and_then(platform::process_directory).filter(|real| real.is_dir()) else { return };
        // The shell's own name for it may lead through a link, and stays while it is true.
        if self.place.cwd.canonicalize().ok().as_ref() != Some(&real) {
            self.place.cwd = real;
        }
    }

    /// Follows every input to the machine.
    fn advance(&mut self, context: &mut Context<Self>) {
        let now = Instant::now();
        self.advance_keyboard(now);
        for effect in self.machine.advance(now) {
            self.carry_out(effect, context);
        }
        // The machine may have begun to submit a command, after which keys must be held.
        self.advance_keyboard(now);
        self.publish(now, context);
        // A timer that fires early only finds nothing due, which is cheaper than moving it for every chunk.
        let due = self.machine.wake_at(now).into_iter().chain(self.keyboard.wake_at(now)).min();
        if let Some(due) = due.filter(|due| self.timer.is_none_or(|(set, _)| *due < set)) {
            let timer = context.run_later(due.saturating_duration_since(now), |actor, context| {
                actor.timer = None;
                actor.advance(context);
            });
            if let Some((_, later)) = self.timer.replace((due, timer)) {
                context.cancel_future(later);
            }
        }
    }

    fn publish(&mut self, now: Instant, context: &mut Context<Self>) {
        let brief = SessionSummary {
            session: self.session.name.clone(),
            shell: self.session.shell.name(),
            alive: self.machine.is_alive(),
            state: self.machine.state(now),
            hidden_input: self.machine.hidden_input(),
        };
        let inner = self.machine.inner().map(|inner| inner.identity.clone()).filter(|inner| !inner.cwd.is_empty());
        let status = Status {
            brief,
            cwd: self.cwd(),
            holder: self.machine.holder(),
            running: self.running.last().cloned(),
            inside: inner.map(|identity| InsideStatus { cwd: identity.cwd.clone(), identity }),
            keys: self.keyboard.status(now),
            paused: self.is_paused,
        };
        if self.published.as_ref() == Some(&status) {
            return;
        }
        if self.listed.as_ref() != Some(&status.brief) && !std::mem::replace(&mut self.listing_planned, true) {
            context.run_later(LISTING_DELAY, |actor, _| actor.list());
        }
        self.session.replay.do_send(Announce::Status(status.clone()));
        self.published = Some(status);
    }

    fn list(&mut self) {
        self.listing_planned = false;
        if let Some(Status { brief, .. }) = &self.published
            && self.listed.replace(brief.clone()).as_ref() != Some(brief)
        {
            self.mcp.do_send(SessionNews::Changed(self.session.serial, brief.clone()));
        }
    }

    fn cwd(&self) -> String {
        self.place.cwd.to_string_lossy().into_owned()
    }
}

impl Actor for Interactive {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.advance(context);
    }
}

impl Drop for Interactive {
    fn drop(&mut self) {
        self.mcp.do_send(SessionNews::Stopped(self.session.serial));
    }
}

impl Handler<Batch> for Interactive {
    type Result = ();

    fn handle(&mut self, batch: Batch, context: &mut Context<Self>) {
        if batch.generation != self.generation {
            return;
        }
        let now = Instant::now();
        for event in batch.events {
            self.observe(event, &batch.permit, now);
            // A start or an end must reach the filter between the texts around it.
            for effect in self.machine.take_effects() {
                self.carry_out(effect, context);
            }
        }
        self.advance(context);
    }
}
