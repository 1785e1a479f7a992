//! A shell in a terminal that has no session yet.

use std::sync::{Arc, Mutex, PoisonError, mpsc};

use anyhow::Context;

use super::waiting_state;
use crate::{
    actors::{
        Console, Variables,
        chain::Event,
        pty_session::{ShellProcess, terminal_environment},
    },
    platform::{PtyEvent, Sink},
    shell::{Shell, SpareFiles, Startup, Tracker},
    terminal::{Screen, Size},
};

/// A console and a shell print a few sequences as they start. One that prints more than this is of no use as a spare.
const MAX_HELD_EVENTS: usize = 256;

pub struct SpareSessionShell {
    process: ShellProcess,
    /// Where the terminal's reader thread sends: to `unread`, until a session takes the shell.
    sink: Arc<Mutex<Sink>>,
    unread: mpsc::Receiver<PtyEvent>,
    /// Answers the queries without which a Windows console does not start.
    screen: Screen,
    /// What the session's own screen must be given, to match the console's.
    held: Vec<Event>,
}

impl SpareSessionShell {
    /// `printed` is called when there is something to `read`.
    pub(super) fn start(
        shell: &Shell,
        console: &dyn Console,
        size: Size,
        printed: impl Fn() + Send + 'static,
    ) -> anyhow::Result<(Self, SpareFiles)> {
        let state = waiting_state(terminal_environment(&Variables::Added(Default::default()), "spare"));
        let fenced = console.paints_frames();
        let (tracker, launch) = Tracker::open(shell, state.clone(), Startup { fenced, ..Startup::default() })?;
        let files = SpareFiles::new(launch.scratch.clone().context("the shell has no side files")?, &state)?;

        let (sender, unread) = mpsc::channel();
        let hold: Sink = Box::new(move |event| sender.send(event).into_iter().for_each(|()| printed()));
        let sink = Arc::new(Mutex::new(hold));
        let relayed = sink.clone();
        let relay = Box::new(move |event| relayed.lock().unwrap_or_else(PoisonError::into_inner)(event));
        let process = ShellProcess::new(console.open(launch, size, relay)?, tracker, fenced);
        Ok((Self { process, sink, unread, screen: Screen::new(size, 0), held: Vec::new() }, files))
    }

    /// Takes in what the shell has printed. False if it is of no more use.
    pub(super) fn read(&mut self) -> bool {
        while let Ok(event) = self.unread.try_recv() {
            let PtyEvent::Output(bytes) = event else { return false };
            for event in self.process.read(bytes) {
                match event {
                    Event::Query(query) => self.process.pty.reply(self.screen.answer(&query).into()),
                    Event::Text(text) => {
                        self.screen.feed(&text);
                        self.held.push(Event::Text(text));
                    }
                    other => self.held.push(other),
                }
            }
        }
        self.held.len() <= MAX_HELD_EVENTS
    }

    /// Gives the shell and what it has printed so far. All else goes to `sink`, in order.
    pub fn hand_over(mut self, mut sink: Sink) -> (ShellProcess, Vec<Event>) {
        let relay = self.sink.clone();
        let mut current = relay.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.read() {
            sink(PtyEvent::Exited(1));
        }
        *current = sink;
        (self.process, self.held)
    }
}
