//! Names and random ids.

use std::{fmt, sync::Arc};

use anyhow::ensure;
use rand::RngExt;

/// Short, since a model repeats it; long enough for servers that share a history never to collide.
const COMMAND_ID_LENGTH: usize = 10;
const MAX_SESSION_NAME: usize = 64;

/// Lower-case letters and digits from a cryptographic generator: 5 bits a character.
pub fn random_word(length: usize) -> String {
    const ALPHABET: &[u8] = b"abcdefghijkmnpqrstuvwxyz23456789";
    let mut generator = rand::rng();
    (0..length).map(|_| char::from(ALPHABET[generator.random_range(0..ALPHABET.len())])).collect()
}

macro_rules! text_id {
    ($name:ident) => {
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }
    };
}

text_id!(CommandId);
text_id!(SessionName);

impl CommandId {
    pub fn random() -> Self {
        Self(random_word(COMMAND_ID_LENGTH).into())
    }
}

impl SessionName {
    pub fn main() -> Self {
        Self("main".into())
    }

    pub fn is_main(&self) -> bool {
        self.as_str() == "main"
    }

    pub fn parse(name: &str) -> anyhow::Result<Self> {
        let allowed = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        ensure!(
            allowed && (1..=MAX_SESSION_NAME).contains(&name.len()),
            "the session name `{name:.80}` is not 1 to {MAX_SESSION_NAME} of A-Z, a-z, 0-9, `.`, `_` and `-`"
        );
        Ok(Self(name.into()))
    }
}
