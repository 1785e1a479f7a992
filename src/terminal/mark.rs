//! The marks that a shell's hooks print: `OSC 133 ; KIND ; NONCE [; FIELD]...`.

/// A note names a side file, so it must be short and unable to hold a path.
const MAX_NOTE_BYTES: usize = 24;

/// A word from the shell's hooks. A note is the name of a side file.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    AiStarted {
        draft: Option<String>,
    },
    PersonStarted {
        note: String,
    },
    Ended {
        code: i32,
        note: Option<String>,
    },
    /// The environment has changed. It may come between a command's end and the prompt.
    Moved {
        note: String,
    },
    /// The first prompt, at which the hooks watch for the AI's command.
    Expecting,
    Ready {
        editor: bool,
    },
    Asking {
        hidden: bool,
    },
    Answered,
    /// Painted text, not an OSC: all that was printed before it has arrived.
    Fence,
}

impl Mark {
    /// Reads what follows `133;`. Anything malformed, or with another nonce, is no mark.
    pub(super) fn parse(body: &str, nonce: &str) -> Option<Mark> {
        let fields: Vec<&str> = body.splitn(5, ';').collect();
        let [kind, given, rest @ ..] = fields.as_slice() else { return None };
        if *given != nonce {
            return None;
        }
        Some(match (*kind, rest) {
            ("C", ["a"]) => Mark::AiStarted { draft: None },
            ("C", ["a", name]) => Mark::AiStarted { draft: Some(note(name)?) },
            ("C", ["p", name]) => Mark::PersonStarted { note: note(name)? },
            ("D", [code]) => Mark::Ended { code: exit_code(code)?, note: None },
            ("D", [code, name]) => Mark::Ended { code: exit_code(code)?, note: Some(note(name)?) },
            ("M", [name]) => Mark::Moved { note: note(name)? },
            ("B", ["w"]) => Mark::Expecting,
            ("B", [editor @ ("k" | "e")]) => Mark::Ready { editor: *editor == "k" },
            ("I", [echo @ ("h" | "v")]) => Mark::Asking { hidden: *echo == "h" },
            ("I", ["x"]) => Mark::Answered,
            _ => return None,
        })
    }
}

fn note(name: &str) -> Option<String> {
    let valid = (1..=MAX_NOTE_BYTES).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
    valid.then(|| name.to_owned())
}

/// Windows reports a crash as an unsigned status.
fn exit_code(text: &str) -> Option<i32> {
    text.parse().ok().or_else(|| text.parse().ok().map(u32::cast_signed))
}
