//! What a session sends its tabs.

use std::sync::Arc;

use bytes::Bytes;
use serde::Serialize;

use crate::actors::status::{CommandNote, ListedSession, Status};
use crate::secrets::Secrets;

/// Added to each delivery's size, so that the window also bounds the number of tiny ones.
const DELIVERY_OVERHEAD_BYTES: usize = 128;

/// What a tab's token allows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Owner,
    Control,
    View,
}

impl Role {
    /// A guest with control could print any secret, and needs the terminal's own bytes to type.
    pub(super) fn is_masked(self, secrets: &Secrets) -> bool {
        self == Role::View && secrets.is_on()
    }
}

#[derive(Clone)]
pub enum Delivery {
    Terminal(Bytes),
    Json(Arc<str>),
    Close(CloseCause),
}

impl Delivery {
    /// The bytes that it takes of a tab's window.
    pub fn cost(&self) -> usize {
        DELIVERY_OVERHEAD_BYTES
            + match self {
                Self::Terminal(bytes) => bytes.len(),
                Self::Json(json) => json.len(),
                Self::Close(_) => 0,
            }
    }
}

/// The numbers are WebSocket close codes.
#[derive(Clone, Copy)]
pub enum CloseCause {
    ServerStopping = 1001,
    Revoked = 4001,
    SessionClosed = 4002,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ToTab<'a> {
    /// A snapshot follows.
    Size {
        cols: u16,
        rows: u16,
    },
    Status(&'a Status),
    Commands {
        commands: Vec<CommandNote>,
    },
    Sessions {
        sessions: &'a [ListedSession],
    },
    Error {
        message: &'a str,
    },
}

impl From<ToTab<'_>> for Delivery {
    fn from(message: ToTab) -> Self {
        Self::Json(serde_json::to_string(&message).unwrap_or_default().into())
    }
}
