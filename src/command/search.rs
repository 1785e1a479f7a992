//! The search of a command's output for one call's pattern.
//!
//! A pattern can take seconds for a megabyte, so the work is cut into jobs, which run off the session's thread.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use regex::Regex;

use super::{Take, Watch, capture::LINES_MISSING};
use crate::{
    caller::ClientId,
    output::{Found, Position, Progress, StoredOutput},
};

/// A job stops at its next block after this long, so one whose call has been answered soon ends.
const JOB_TIME: Duration = Duration::from_millis(50);
/// After the call's own time is up: enough for any usual pattern to read the last output, on a busy machine too.
const OVERTIME: Duration = Duration::from_millis(250);

pub struct Search {
    pub client: ClientId,
    pattern: Regex,
    pub take: Take,
    deadline: Instant,
    from: Position,
    pub found: Option<Found>,
    /// There is output that no job has been given, or that a job did not get to.
    pub is_behind: bool,
    has_job: bool,
}

pub struct SearchJob {
    pattern: Regex,
    from: Position,
    context: usize,
    output: Arc<StoredOutput>,
}

impl Search {
    pub fn new(Watch { pattern, take, deadline, .. }: Watch, client: ClientId, from: Position) -> Self {
        Self { client, pattern, take, deadline, from, found: None, is_behind: true, has_job: false }
    }

    pub fn needs_job(&self) -> bool {
        self.found.is_none() && self.is_behind && !self.has_job
    }

    /// Its outcome belongs to [`Search::advance`].
    pub fn job(&mut self, output: Arc<StoredOutput>) -> SearchJob {
        (self.is_behind, self.has_job) = (false, true);
        let context = if let Take::Match(context) = self.take { context } else { 0 };
        SearchJob { pattern: self.pattern.clone(), from: self.from, context, output }
    }

    pub fn advance(&mut self, progress: Progress) {
        self.has_job = false;
        match progress {
            Progress::Found(found) => self.found = Some(found),
            Progress::AtEnd(next) => self.from = self.from.max(next),
            Progress::Paused(next) => (self.from, self.is_behind) = (next, true),
        }
    }

    /// Searches the rest of `output`, for the call's answer. The error says why not all of it was searched.
    pub async fn finish(&mut self, output: StoredOutput) -> Result<(), String> {
        let (output, deadline) = (Arc::new(output), self.deadline.max(Instant::now() + OVERTIME));
        // A job that is still running has older output, so this does not wait for it.
        (self.is_behind, self.has_job) = (true, false);
        while self.needs_job() {
            let progress = tokio::time::timeout_at(deadline.into(), self.job(output.clone()).run()).await;
            let progress =
                progress.map_err(|_| "The pattern is slow, and not all of the output was searched in time.")?;
            self.advance(progress.map_err(|fault| format!("The output could not be searched: {fault:#}."))?);
        }
        if output.is_incomplete { Err(LINES_MISSING.into()) } else { Ok(()) }
    }
}

impl SearchJob {
    /// The thread is its own, since a session that closes would wait for one from its pool.
    pub async fn run(self) -> anyhow::Result<Progress> {
        let (sender, outcome) = tokio::sync::oneshot::channel();
        std::thread::Builder::new().name("search".into()).spawn(move || drop(sender.send(self.run_here())))?;
        outcome.await?
    }

    pub fn run_here(self) -> anyhow::Result<Progress> {
        self.output.find(&self.pattern, self.from, self.context, Instant::now() + JOB_TIME)
    }
}
