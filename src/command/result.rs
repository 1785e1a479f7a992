//! What the AI is told about a command.

use schemars::JsonSchema;
use serde::Serialize;

use super::Outcome;
use crate::{
    id::{CommandId, SessionName},
    shell::InnerIdentity,
    terminal::View,
};

/// Enough of a command to recognise it.
const BRIEF_CHARACTERS: usize = 500;

/// What the terminal is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schemars(with = "String")]
#[non_exhaustive]
pub enum State {
    /// No command is running.
    #[default]
    Exited,
    /// A program waits for input.
    AwaitingInput,
    /// A command is running, and has been silent for a while.
    Idle,
    /// A command is running and printing.
    Running,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Completed,
    Running,
    InterruptSent,
}

/// The answer to a command, or to input for it.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CommandResult {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command_id: Option<CommandId>,
    #[schemars(with = "String")]
    pub(crate) status: Status,
    /// Whether the command has ended, waits for input, or goes on.
    pub state: State,
    /// `None` until it ends; 0 exactly when it succeeded.
    pub exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) success: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) warning: Option<String>,
    /// What it printed since the last result, as plain text, reduced if it is long.
    pub output: String,
    /// While it runs: the unfinished last line, usually its prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) screen: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) highlighted: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hidden_input: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) matched: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) omitted_lines: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) next_offset: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub(crate) inside: Option<InnerIdentity>,
    /// What a command in an inner shell has sent for a file tool.
    #[serde(skip)]
    pub(crate) file: Option<bytes::Bytes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) attempts: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) session: Option<SessionName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    pub(crate) person_commands: Vec<PersonCommand>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    pub(crate) finished: Vec<Finished>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) notice: Option<String>,
}

impl From<&Outcome> for CommandResult {
    fn from(outcome: &Outcome) -> Self {
        Self {
            command_id: outcome.id.clone(),
            status: if outcome.state == State::Exited { Status::Completed } else { Status::Running },
            state: outcome.state,
            exit_code: outcome.exit_code,
            success: outcome.exit_code.map(|code| code == 0),
            inside: outcome.inside.clone(),
            file: outcome.file.clone().flatten(),
            warning: outcome.warning.clone(),
            hidden_input: outcome.hidden_input.then_some(true),
            matched: outcome.matched.then_some(true),
            duration_ms: outcome.duration.map(|duration| duration.as_millis() as u64),
            ..Self::default()
        }
    }
}

impl CommandResult {
    /// Takes on the news that an earlier attempt's result carried.
    pub(crate) fn after(mut self, mut earlier: Self) -> Self {
        earlier.person_commands.append(&mut self.person_commands);
        self.notice.iter().for_each(|text| earlier.add_notice(text));
        Self { person_commands: earlier.person_commands, notice: earlier.notice, ..self }
    }

    /// Adds a full-screen program's screen. One that repaints the main screen has its rows in the output too.
    pub(crate) fn add_screen(&mut self, view: View) {
        // A menu may also be drawn among ordinary output.
        if view.screen.is_some() || self.state == State::AwaitingInput {
            self.highlighted = view.highlighted;
        }
        let Some(screen) = view.screen else { return };
        if !view.alternate {
            let mut lines: Vec<&str> = self.output.lines().collect();
            while lines.pop_if(|line| screen.contains(line.trim_end())).is_some() {}
            self.output = lines.join("\n");
        }
        (self.screen, self.tail) = (Some(screen), None);
    }

    pub(crate) fn add_notice(&mut self, text: &str) {
        match &mut self.notice {
            Some(earlier) if earlier.contains(text) => {}
            Some(earlier) => *earlier += &format!("\n{text}"),
            None => self.notice = Some(text.into()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PersonCommand {
    pub command: String,
    pub exit_code: Option<i32>,
}

/// A command of the AI's that ended while no call waited.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finished {
    pub command_id: CommandId,
    pub session: SessionName,
    pub exit_code: Option<i32>,
}

/// A command's text, cut to a length fit for a message or a list.
pub fn brief(command: &str) -> String {
    match command.char_indices().nth(BRIEF_CHARACTERS) {
        Some((end, _)) => format!("{}…", &command[..end]),
        None => command.to_owned(),
    }
}
