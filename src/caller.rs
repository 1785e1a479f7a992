//! Who is calling a tool. The transport decides this; nothing in a call's arguments can change it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{client_limits::ClientLimits, id};

/// Long enough for any product's name. It is stored with each of the client's calls.
const MAX_NAME_CHARS: usize = 100;
const ID_LENGTH: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Caller {
    /// The owner, through the page.
    Person,
    Ai(Client),
}

impl Caller {
    pub fn is_ai(&self) -> bool {
        matches!(self, Self::Ai(_))
    }
}

pub type ClientId = Arc<str>;

/// One MCP client's connection. The default stands for the library's user and the page.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Client {
    /// Tells apart two clients of the same name.
    pub id: ClientId,
    /// What the client calls itself, such as `claude-code`.
    pub name: Arc<str>,
}

impl Client {
    pub fn new(id: &str, name: &str) -> Self {
        let [id, name] =
            [id, name].map(|text| format!("{text:.MAX_NAME_CHARS$}").replace(char::is_control, " ").into());
        Self { id, name }
    }

    pub fn limits(&self) -> ClientLimits {
        ClientLimits::of(&self.name)
    }

    pub fn random_id() -> String {
        id::random_word(ID_LENGTH)
    }
}
