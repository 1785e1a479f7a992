//! One command's output: all of it on its way to the disk, and what each client has not yet been given.

use std::{collections::HashMap, sync::Arc, time::Instant};

use super::{CallId, CommandResult, Search, SearchJob, Started, Take, Watch};
use crate::{
    caller::{Client, ClientId},
    filter::{Reducer, Rules},
    output::{OutputStore, Position, Progress, StoredOutput, Writer, Written},
    per_client::PerClient,
    store::Author,
    terminal::{Size, Text},
    transcript::{Lines, Transcript},
};

/// For an answer that was read from the disk, if that lacks some of the output.
pub(super) const LINES_MISSING: &str =
    "Some of the output has been deleted or could not be written to the disk, so this answer may miss lines.";
/// How much is read back from disk at once.
const READ_BYTES: u64 = 256 << 10;

/// How far one client has read and searched the output.
#[derive(Clone, Copy, Default)]
struct Cursor {
    /// Just after `wait_for`'s last match.
    search_from: Position,
    /// What it has been given, unless the command is its own.
    bytes: u64,
    lines: u64,
}

pub struct Capture {
    pub started: Started,
    pub began: Instant,
    owner: Option<ClientId>,
    rules: Arc<Rules>,
    outputs: OutputStore,
    /// Present until the command ends.
    transcript: Option<Transcript>,
    writer: Writer,
    /// Works as the output comes, for the client whose command it is. Any other reads the output back from disk.
    reducer: Option<Reducer>,
    lines: u64,
    bytes: u64,
    /// Where the text that is new to that client begins.
    fresh_from: u64,
    cursors: PerClient<Cursor>,
    /// The prompt that the AI answered, and that line with its echo.
    answered: Option<(String, String)>,
    given_tail: String,
    /// Why not all of it is on disk.
    fault: Option<String>,
    watches: HashMap<CallId, Search>,
}

impl Capture {
    pub fn new(started: Started, transcript: Transcript, rules: Arc<Rules>, outputs: OutputStore) -> Self {
        let mut writer = outputs.writer(started.id.as_str());
        writer.open_ahead();
        Self {
            transcript: Some(transcript),
            writer,
            owner: (started.source == Author::Ai).then(|| started.request.client.clone()),
            started,
            began: Instant::now(),
            rules,
            outputs,
            reducer: None,
            lines: 0,
            bytes: 0,
            fresh_from: 0,
            cursors: PerClient::default(),
            answered: None,
            given_tail: String::new(),
            fault: None,
            watches: HashMap::new(),
        }
    }

    pub fn feed(&mut self, text: &Text) {
        if let Some(transcript) = &mut self.transcript {
            let lines = transcript.feed(text);
            self.push(lines);
        }
    }

    pub fn resize(&mut self, size: Size, cursor_row: u16) {
        if let Some(transcript) = &mut self.transcript {
            transcript.resize(size, cursor_row);
        }
    }

    /// The AI typed this, so its echo is neither output nor a match for `expect`.
    pub fn note_input(&mut self, input: &str) {
        self.flush();
        let Some(transcript) = &mut self.transcript else { return };
        transcript.expect_echo(input);
        let (tail, pending) = (transcript.tail(), transcript.pending());
        if tail == self.given_tail && self.bytes == self.fresh_from {
            // The blank lines before it are held back with it.
            let prompt = if tail.is_empty() { tail } else { blank_lines(&pending).to_owned() + &tail };
            self.fresh_from += prompt.trim_end().len() as u64;
            self.answered = Some((prompt.trim_end().to_owned(), prompt + input));
        }
    }

    /// The output of a script, or of a command that did not succeed, outlasts the server.
    pub fn end(&mut self, exit_code: Option<i32>) -> Option<Written> {
        let lines = self.transcript.take()?.finish(exit_code != Some(0));
        self.push(lines);
        let written = self.writer.finish(exit_code != Some(0) || self.started.request.script.is_some());
        self.fault.clone_from(&written.fault);
        Some(written)
    }

    /// Puts in the finished lines since the last result, and the unfinished one.
    pub fn give(&mut self, client: &Client, result: &mut CommandResult) {
        self.flush();
        let tail = self.transcript.as_ref().map(Transcript::tail).unwrap_or_default();
        result.tail = Some(tail.clone()).filter(|tail| !tail.trim().is_empty());
        let is_own = self.is_own(&client.id);
        let reducer = if is_own {
            (self.fresh_from, self.given_tail) = (self.bytes, tail);
            self.reducer.take()
        } else {
            let kept = self.kept_with(String::new());
            if kept.is_incomplete {
                result.add_notice(LINES_MISSING);
            }
            let unread = self.read_back(&kept, &client.id);
            unread.inspect_err(|fault| result.add_notice(&format!("Its output could not be read: {fault:#}"))).ok()
        };
        if let Some(reducer) = reducer {
            let reduced = reducer.within_json(client.limits().text_room()).finish(result.exit_code);
            result.next_offset = reduced.next_offset;
            (result.output, result.omitted_lines) =
                (reduced.text, Some(reduced.omitted_lines).filter(|lines| *lines > 0));
        }
        self.fault.take_if(|_| is_own).into_iter().for_each(|fault| result.add_notice(&fault));
    }

    /// Whether the command is this client's. The first client that asks about a person's command becomes its owner.
    fn is_own(&mut self, client: &ClientId) -> bool {
        self.owner.get_or_insert_with(|| client.clone()) == client
    }

    /// What is new to a client whose command this is not.
    fn read_back(&mut self, kept: &StoredOutput, client: &ClientId) -> anyhow::Result<Reducer> {
        let cursor = self.cursors.get(client);
        let mut reducer = Reducer::new(self.rules.clone(), &self.started.request.command, None, cursor.lines);
        let mut next = Some(cursor.bytes);
        while let Some(from) = next {
            let piece = kept.text_from(from, READ_BYTES)?;
            reducer.push(&Lines { text: piece.text, red: Vec::new() });
            next = piece.next;
        }
        (cursor.bytes, cursor.lines) = (self.bytes, self.lines);
        Ok(reducer)
    }

    /// All of it so far.
    pub fn kept(&mut self) -> StoredOutput {
        let pending = self.transcript.as_ref().map(Transcript::pending).unwrap_or_default();
        self.kept_with(pending)
    }

    pub fn watch(&mut self, watch: Watch, client: &ClientId) {
        let from = match watch.take {
            Take::Output if self.is_own(client) => Position(self.fresh_from),
            Take::Output => Position(self.cursors.get(client).bytes),
            _ => self.cursors.get(client).search_from,
        };
        self.watches.insert(watch.call, Search::new(watch, client.clone(), from));
    }

    /// A job for each search that has new output to read, and no job yet.
    pub fn search_jobs(&mut self) -> Vec<(CallId, SearchJob)> {
        let due: Vec<CallId> =
            self.watches.iter().filter(|(_, search)| search.needs_job()).map(|(call, _)| *call).collect();
        let job = |call| {
            let output = Arc::new(self.searchable());
            Some((call, self.watches.get_mut(&call)?.job(output)))
        };
        due.into_iter().filter_map(job).collect()
    }

    /// Takes a job's outcome. True if the call's pattern has matched.
    pub fn advance_search(&mut self, call: CallId, progress: Progress) -> bool {
        let Some(search) = self.watches.get_mut(&call) else { return false };
        search.advance(progress);
        search.found.is_some()
    }

    pub fn unwatch(&mut self, call: CallId) -> Option<Search> {
        self.watches.remove(&call)
    }

    /// `wait_for`'s next search begins after this one's match.
    pub fn note_match(&mut self, search: &Search) {
        if let (Take::Match(_), Some(found)) = (search.take, &search.found) {
            let cursor = self.cursors.get(&search.client);
            cursor.search_from = cursor.search_from.max(found.next);
        }
    }

    /// All of it so far, less the echo of the AI's input.
    pub fn searchable(&mut self) -> StoredOutput {
        let mut pending = self.transcript.as_ref().map(Transcript::pending).unwrap_or_default();
        // The echo can be cut only once its line has ended.
        if let (Some((prompt, echo)), Some(transcript)) = (&self.answered, &self.transcript)
            && echo.starts_with(pending.trim_end())
            && pending[blank_lines(&pending).len()..] == transcript.tail()
        {
            pending.clone_from(prompt);
        }
        self.kept_with(pending)
    }

    fn kept_with(&mut self, pending: String) -> StoredOutput {
        self.writer.flush();
        self.outputs
            .open(self.started.id.as_str())
            .unwrap_or_else(|| StoredOutput::from_text(String::new()))
            .with_pending(self.bytes, pending)
    }

    fn flush(&mut self) {
        if let Some(transcript) = &mut self.transcript {
            let lines = transcript.flush();
            self.push(lines);
        }
    }

    fn push(&mut self, lines: Lines) {
        // Even with no finished line, the unfinished one may have changed.
        self.watches.values_mut().for_each(|search| search.is_behind = true);
        self.writer.push(&lines.text);
        self.reduce(lines);
    }

    fn reduce(&mut self, mut lines: Lines) {
        if lines.text.is_empty() {
            return;
        }
        let mut first_line = self.lines;
        self.bytes += lines.text.len() as u64;
        self.lines += memchr::memchr_iter(b'\n', lines.text.as_bytes()).count() as u64;
        // The prompt was given as `tail`, so the line that it became is no news.
        if let Some((prompt, _)) = self.answered.take()
            && let Some((rest, _)) = lines.text.strip_prefix(&prompt).and_then(|rest| rest.split_once('\n'))
            && rest.trim().is_empty()
        {
            let length = prompt.len() + rest.len() + 1;
            first_line += lines.text.drain(..length).filter(|c| *c == '\n').count() as u64;
            lines.red = lines.red.iter().filter_map(|offset| offset.checked_sub(length)).collect();
        }
        let request = &self.started.request;
        self.reducer
            .get_or_insert_with(|| {
                Reducer::new(self.rules.clone(), &request.command, request.max_output_bytes, first_line)
            })
            .push(&lines);
    }
}

/// The blank lines that `text` starts with.
fn blank_lines(text: &str) -> &str {
    let blank = &text[..text.len() - text.trim_start().len()];
    &blank[..blank.rfind('\n').map_or(0, |end| end + 1)]
}
