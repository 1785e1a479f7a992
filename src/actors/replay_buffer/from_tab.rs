//! The messages that a tab sends.

use bytes::Bytes;
use serde::Deserialize;

use crate::{approvals::Answer, command::Holder};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum FromTab {
    Resize {
        cols: i64,
        rows: i64,
    },
    Control {
        holder: Holder,
        /// Of every session, and of all that the AI could do outside one.
        #[serde(default)]
        all: bool,
    },
    Interrupt,
    /// Text for the command line, not to be run.
    Offer {
        text: String,
        /// In place of the line, not at its cursor.
        #[serde(default)]
        replace: bool,
    },
    /// `WsClient` takes this, so it never reaches a session.
    Approve(Answer),
    Pause,
    Resume,
    /// Asks for a `pong`, to learn that the session still answers.
    Ping,
    #[serde(skip)]
    Keys(Bytes),
    /// Why a frame could not be read.
    #[serde(skip)]
    Unreadable(String),
}

impl FromTab {
    pub fn from_json(text: &[u8]) -> Self {
        // The parser's error quotes the text, which can be megabytes long.
        serde_json::from_slice(text).unwrap_or_else(|fault| Self::Unreadable(format!("{:.300}", fault.to_string())))
    }
}
