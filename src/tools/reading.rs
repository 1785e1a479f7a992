//! Looking at a terminal without changing what other calls get.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    CallContext, Kind, Refusal, Result, Slot, Tool,
    arguments::{ContextLines, Pattern, Seconds},
};
use crate::{
    command::{Call, CommandResult, State},
    id::SessionName,
    output::PAGE_BYTES,
};

const SCROLLBACK_LINES: usize = 100;

/// Read the terminal as the user sees it, prompts and their own commands included.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadTerminal {
    /// screen (default); scrollback: the last lines; since: all after a cursor that an earlier read gave
    mode: Option<Mode>,
    lines: Option<usize>,
    cursor: Option<u64>,
    #[serde(default)]
    session: SessionName,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Screen,
    Scrollback,
    Since,
}

#[derive(Serialize, JsonSchema)]
pub struct Seen {
    output: String,
    cursor: u64,
}

impl Tool for ReadTerminal {
    type Output = Seen;

    fn slot(&self) -> Slot {
        Slot::of(Kind::Status, &self.session)
    }

    async fn run(self, call: &CallContext) -> Result<Seen> {
        let Self { mode, lines, cursor, session } = self;
        let mode = mode.or(cursor.map(|_| Mode::Since)).or(lines.map(|_| Mode::Scrollback));
        let session = call.hub.session(session).await?;
        let read = session.read_screen(move |screen| match mode {
            None | Some(Mode::Screen) => (screen.text(), screen.cursor()),
            Some(Mode::Scrollback) => (screen.scrollback(lines.unwrap_or(SCROLLBACK_LINES)), screen.cursor()),
            Some(Mode::Since) => screen.since(cursor),
        });
        let (text, cursor) = read.await?;
        Ok(Seen { output: last_page(text), cursor })
    }
}

fn last_page(text: String) -> String {
    const NOTE_BYTES: usize = 100;
    if text.len() <= PAGE_BYTES {
        return text;
    }
    let rest = &text[text.ceil_char_boundary(text.len() - PAGE_BYTES + NOTE_BYTES)..];
    let rest = rest.split_once('\n').map_or(rest, |(_, lines)| lines);
    format!("[... {} earlier bytes left out: a read gives at most {PAGE_BYTES} ...]\n{rest}", text.len() - rest.len())
}

/// Wait until the current command prints a match, such as a server's "listening", and get only that line. It searches
/// from just after the last match. No match is an error.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WaitFor {
    /// A regex
    pattern: Pattern,
    /// Seconds (30)
    timeout: Option<Seconds>,
    /// Lines around the match (0)
    context: Option<ContextLines>,
    #[serde(default)]
    session: SessionName,
}

#[derive(Serialize, JsonSchema)]
pub struct Awaited {
    matched: bool,
    output: String,
    state: State,
    exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

impl Tool for WaitFor {
    type Output = Awaited;

    fn slot(&self) -> Slot {
        Slot::of(Kind::Wait, &self.session)
    }

    fn time_limit(&self) -> Option<Duration> {
        self.timeout.map(|seconds| seconds.0)
    }

    async fn run(self, call: &CallContext) -> Result<Awaited> {
        let limit = call.time_left(self.time_limit().unwrap_or(call.hub.config.settings.interactive.max_s));
        let seek =
            Call::Seek { pattern: self.pattern.0.clone(), context: self.context.map_or(0, |lines| lines.0), limit };
        let CommandResult { matched, output, state, exit_code, notice, .. } =
            call.send(&call.hub.session(self.session).await?, seek).await?;
        let mut awaited = Awaited { matched: matched == Some(true), output, state, exit_code, notice };
        if awaited.matched {
            return Ok(awaited);
        }
        let why = if state == State::Exited { "nothing is running any more" } else { "the time ran out" };
        let notice = awaited.notice.take().map(|notice| format!(". {notice}")).unwrap_or_default();
        let mut fields = json!(awaited);
        fields["error"] = json!(format!(
            "no line matched `{:.200}`, and {why}; poll shows what it printed{notice}",
            self.pattern.0.as_str()
        ));
        Err(Refusal(fields))
    }
}
