//! Names and random ids.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use anyhow::ensure;
use rand::RngExt;
use subtle::ConstantTimeEq;

/// Short, since a model repeats it; long enough for servers that share a history never to collide.
const COMMAND_ID_LENGTH: usize = 10;
const MAX_SESSION_NAME: usize = 64;

/// Lower-case letters and digits from a cryptographic generator: 5 bits a character.
pub fn random_word(length: usize) -> String {
    const ALPHABET: &[u8] = b"abcdefghijkmnpqrstuvwxyz23456789";
    let mut generator = rand::rng();
    (0..length).map(|_| char::from(ALPHABET[generator.random_range(0..ALPHABET.len())])).collect()
}

/// 160 bits.
pub fn random_token() -> String {
    random_word(32)
}

/// Takes the same time wherever they differ.
pub fn same_token(given: &str, known: &str) -> bool {
    given.as_bytes().ct_eq(known.as_bytes()).into()
}

/// A number that this process gives out once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Serial(u64);

impl Serial {
    pub fn next() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

macro_rules! text_id {
    ($name:ident) => {
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, schemars::JsonSchema)]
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

/// The history also holds the ids of powershell-terminal-mcp, so any text may be one.
impl From<&str> for CommandId {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl SessionName {
    pub fn main() -> Self {
        Self("main".into())
    }

    pub fn background(number: u64) -> Self {
        Self(format!("bg-{number}").into())
    }

    pub fn is_main(&self) -> bool {
        self.as_str() == "main"
    }

    /// As a result gives it.
    pub fn unless_main(&self) -> Option<Self> {
        (!self.is_main()).then(|| self.clone())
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

impl Default for SessionName {
    fn default() -> Self {
        Self::main()
    }
}

impl<'de> serde::Deserialize<'de> for SessionName {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(from)?).map_err(serde::de::Error::custom)
    }
}
