//! The `secrets` section of `config.yaml`.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer, de::Error};

use super::Secrets;
use crate::{config::flag, platform};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, expecting = "indented `key: value` lines")]
pub struct SecretSettings {
    #[serde(deserialize_with = "flag")]
    mask: bool,
    #[serde(deserialize_with = "patterns")]
    patterns: Vec<Regex>,
}

impl SecretSettings {
    /// They start with the secrets in the user's environment.
    pub fn secrets(&self) -> Secrets {
        if !self.mask {
            return Secrets::default();
        }
        let secrets = Secrets::on(self.patterns.clone());
        secrets.learn_environment(&platform::fresh_environment());
        secrets
    }
}

fn patterns<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Regex>, D::Error> {
    let compile = |pattern: &String| RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
    Vec::<String>::deserialize(from)?.iter().map(|pattern| compile(pattern).map_err(D::Error::custom)).collect()
}
