//! The messages between the server and a shell's hooks. docs/shell-protocol.md specifies them.

use std::path::PathBuf;

use base64::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::ScriptCall;
use crate::platform::Env;

/// A note's name becomes a file's, so it must be short and unable to hold a path.
const MAX_NOTE_NAME_BYTES: usize = 32;
/// The name of a note that has come in pieces.
const PIECES: &str = "-";
/// In a draft, stands where the cursor was in a line that was set aside.
const CURSOR: char = '\x1f';
/// In front of a draft, says that it replaces the line.
const REPLACE: char = '\x1e';

/// From the server to the hooks.
pub enum Instruction<'a> {
    /// Run the AI's command.
    Run(&'a str),
    /// Keep this script for the calls that name it.
    LoadScript(&'a ScriptCall),
    /// Put this on the command line, without running it.
    Insert(&'a Draft),
    /// At the command's end, drop the input that it has left unread.
    DiscardUnreadInput,
    /// Whether the command was given input after its last Ctrl+C, and so had survived it.
    SurvivedInterrupt(bool),
    FenceSeen,
}

/// From the hooks to the server, in a mark.
#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// The user's prompt hooks have run, and the prompt itself follows.
    PromptStarts,
    /// The shell reads a command. With an `editor`, the hooks have a key of their own there.
    Ready {
        editor: bool,
    },
    /// `draft` is the person's half-typed line.
    AiStarted {
        draft: Option<Note>,
    },
    PersonStarted {
        command: Note,
    },
    /// A part of the running command failed.
    Warning {
        text: Note,
    },
    Ended {
        code: i32,
        state: Option<Note>,
    },
    StateChanged {
        state: Note,
    },
    Asking {
        hidden: bool,
    },
    Answered,
    /// In band: the hooks have been loaded.
    Hello {
        shell: String,
        user: String,
        host: String,
    },
    /// In band: the hooks now read the rest of what the server has to type.
    Receiving,
    /// In band: a part of the next note, or of a file.
    Piece(Vec<u8>),
    /// In band: the pieces so far are a file.
    File {
        size: usize,
    },
    /// In band: who reads the terminal.
    Reading(Reader),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    Nothing,
    Line {
        hidden: bool,
    },
    /// The echo is off, and it cannot be seen whether a program reads.
    MaybeHidden,
    Unknown,
}

/// Names a text that is too long or too free in form for a mark. The transport fetches it.
#[derive(Clone, Debug, PartialEq)]
pub struct Note(String);

impl Report {
    /// Anything malformed is no report.
    pub fn parse(kind: &str, fields: &str) -> Option<Self> {
        if let ("N", Some(text)) = (kind, fields.strip_prefix("t;")) {
            return Some(Self::Piece(text.into()));
        }
        let fields: Vec<&str> = fields.split_terminator(';').collect();
        Some(match (kind, fields.as_slice()) {
            ("A", []) => Self::PromptStarts,
            ("B", [editor @ ("k" | "e")]) => Self::Ready { editor: *editor == "k" },
            ("C", ["a"]) => Self::AiStarted { draft: None },
            ("C", ["a", note]) => Self::AiStarted { draft: Some(Note::parse(note)?) },
            ("C", ["p", note]) => Self::PersonStarted { command: Note::parse(note)? },
            ("W", [note]) => Self::Warning { text: Note::parse(note)? },
            ("D", [code]) => Self::Ended { code: exit_code(code)?, state: None },
            ("D", [code, note]) => Self::Ended { code: exit_code(code)?, state: Some(Note::parse(note)?) },
            ("M", [note]) => Self::StateChanged { state: Note::parse(note)? },
            ("I", [echo @ ("h" | "v")]) => Self::Asking { hidden: *echo == "h" },
            ("I", ["x"]) => Self::Answered,
            ("H", [shell, user, host @ ..]) => {
                Self::Hello { shell: (*shell).into(), user: (*user).into(), host: host.concat() }
            }
            ("N", ["b", encoded]) => Self::Piece(BASE64_STANDARD.decode(encoded).ok()?),
            ("R", []) => Self::Receiving,
            ("F", [size]) => Self::File { size: size.parse().ok()? },
            ("P", ["n"]) => Self::Reading(Reader::Nothing),
            ("P", [echo @ ("h" | "v")]) => Self::Reading(Reader::Line { hidden: *echo == "h" }),
            ("P", ["s"]) => Self::Reading(Reader::MaybeHidden),
            ("P", ["u"]) => Self::Reading(Reader::Unknown),
            _ => return None,
        })
    }
}

impl Note {
    fn parse(name: &str) -> Option<Self> {
        let is_valid =
            (1..=MAX_NOTE_NAME_BYTES).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        (is_valid || name == PIECES).then(|| Self(name.to_owned()))
    }

    pub fn of_pieces() -> Self {
        Self(PIECES.into())
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

/// Windows reports a crash as an unsigned status.
fn exit_code(text: &str) -> Option<i32> {
    text.parse().ok().or_else(|| text.parse().ok().map(u32::cast_signed))
}

/// What a note says of where the shell stands.
#[derive(Clone, Debug, PartialEq)]
pub struct StateChange {
    pub cwd: PathBuf,
    /// `None` leaves the environment as it was.
    pub env: Option<Env>,
}

impl StateChange {
    /// The directory, then any variables, each after a NUL. cmd cannot print a NUL, and uses lines.
    pub fn parse(text: &str) -> Option<Self> {
        let separator = if text.contains('\0') { "\0" } else { "\r\n" };
        let (cwd, variables) = text.split_once(separator).map_or((text, None), |(cwd, rest)| (cwd, Some(rest)));
        let env = variables.map(|variables| {
            let pairs = variables.split(separator).filter_map(|pair| pair.split_once('='));
            pairs.filter(|(name, _)| !name.is_empty()).map(|(name, value)| (name.into(), value.into())).collect()
        });
        (!cwd.is_empty()).then(|| Self { cwd: cwd.into(), env })
    }
}

/// Text on its way to the command line, in the form in which the hooks read it.
#[derive(Debug, Default, PartialEq)]
pub struct Draft(String);

impl Draft {
    /// Adds a line that was taken off the command line. The hooks' own has a sign where the cursor was.
    pub fn set_aside(&mut self, line: &str) {
        if !line.is_empty() {
            self.0 = self.plain_text() + line;
        }
    }

    /// Inserts text at the cursor, or replaces the whole line. It keeps its tabs and line ends, and no other control.
    pub fn offer(&mut self, text: &str, replace: bool) {
        let text = text.replace("\r\n", "\n").replace(|key: char| key.is_control() && !"\n\t".contains(key), "");
        match self.0.find(CURSOR) {
            _ if replace => self.0 = format!("{REPLACE}{text}"),
            Some(cursor) => self.0.insert_str(cursor, &text),
            None => self.0 += &text,
        }
    }

    /// This draft after `earlier`, which the hooks have yet to take.
    pub fn after(&self, earlier: &str) -> Self {
        let mut joined = Self(earlier.to_owned());
        joined.offer(&self.plain_text(), self.replaces_line());
        joined
    }

    /// The columns that it takes on the screen up to the cursor.
    pub fn width_before_cursor(&self) -> usize {
        self.0.split(CURSOR).next().unwrap_or_default().width()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn replaces_line(&self) -> bool {
        self.0.starts_with(REPLACE)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn plain_text(&self) -> String {
        self.0.replace([CURSOR, REPLACE], "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_report_is_read() {
        let note = || Note("n1".into());
        for (kind, fields, report) in [
            ("A", "", Report::PromptStarts),
            ("B", "k", Report::Ready { editor: true }),
            ("C", "a", Report::AiStarted { draft: None }),
            ("C", "a;n1", Report::AiStarted { draft: Some(note()) }),
            ("C", "p;n1", Report::PersonStarted { command: note() }),
            ("W", "n1", Report::Warning { text: note() }),
            ("D", "3221225477;n1", Report::Ended { code: -1073741819, state: Some(note()) }),
            ("M", "n1", Report::StateChanged { state: note() }),
            ("I", "h", Report::Asking { hidden: true }),
            ("I", "x", Report::Answered),
        ] {
            assert_eq!(Report::parse(kind, fields), Some(report));
        }
    }

    #[test]
    fn a_malformed_report_or_a_path_for_a_note_is_none() {
        for fields in ["", "x", "0;../x", "0;a;b", "0;C:x"] {
            assert_eq!(Report::parse("D", fields), None, "{fields}");
        }
    }

    #[test]
    fn a_note_with_only_a_directory_leaves_the_environment() {
        assert_eq!(StateChange::parse("/a b").unwrap().env, None);
        assert_eq!(StateChange::parse("/a\0").unwrap().env, Some(Env::new()));
        assert_eq!(StateChange::parse("C:\\\r\nA=b=c\r\n").unwrap().env, Some([("A".into(), "b=c".into())].into()));
    }

    #[test]
    fn a_paste_goes_to_the_cursor_of_a_line_that_was_set_aside() {
        let mut draft = Draft::default();
        draft.set_aside("ab\x1fc");
        draft.offer("\t1\r\n\x1b2", false);
        assert_eq!(draft.as_str(), "ab\t1\n2\x1fc");
        draft.offer("new", true);
        assert_eq!((draft.plain_text().as_str(), draft.replaces_line()), ("new", true));
    }
}
