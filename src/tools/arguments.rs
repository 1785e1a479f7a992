//! Reads a tool's arguments, and the kinds that several tools share.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use regex::{Regex, RegexBuilder};
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::config::{MAX_WAIT_SECONDS, wait_of};

const MAX_TEXT_BYTES: usize = 8 << 20;
const MAX_PATTERN_BYTES: usize = 10_000;
/// A page holds about this many short lines.
const MAX_CONTEXT_LINES: usize = 1000;

/// The error names the argument. A null is taken as left out, which is how some clients leave one out.
pub fn parse<T: DeserializeOwned>(mut given: JsonObject) -> Result<T> {
    given.retain(|_, value| !value.is_null());
    serde_path_to_error::deserialize(Value::Object(given)).map_err(|fault| {
        let cause = fault.inner().to_string().replacen("field", "argument", 1);
        match fault.path().iter().next() {
            Some(_) if !cause.starts_with("unknown argument") => anyhow!("`{}`: {cause:.600}", fault.path()),
            _ => anyhow!("{cause:.600}"),
        }
    })
}

/// Declares a tool's arguments, with `session` and then the three that say how long to wait.
macro_rules! waiting_arguments {
    ($(#[$about:meta])* $name:ident { $($fields:tt)* }) => {
        $(#[$about])*
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($fields)*
            #[serde(default)]
            session: crate::id::SessionName,
            /// Also return after this much silence
            idle_ms: Option<super::arguments::Millis>,
            /// Wait at most this many seconds
            max_s: Option<super::arguments::Seconds>,
            /// Return when new output matches this regex
            expect: Option<super::arguments::Pattern>,
        }

        impl $name {
            fn wait(&self, call: &super::CallContext, default_limit: std::time::Duration) -> crate::command::Wait {
                crate::command::Wait {
                    limit: call.time_left(self.max_s.map_or(default_limit, |seconds| seconds.0)),
                    idle: self.idle_ms.map(|millis| millis.0),
                    expect: self.expect.clone().map(|pattern| pattern.0),
                }
            }
        }
    };
}
pub(super) use waiting_arguments;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = anyhow::Error;

    fn try_from(seconds: f64) -> Result<Self> {
        wait_of(seconds).map(Self).ok_or_else(|| anyhow!("must be from 0 to {MAX_WAIT_SECONDS} seconds, not {seconds}"))
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Millis(pub Duration);

impl TryFrom<f64> for Millis {
    type Error = anyhow::Error;

    fn try_from(millis: f64) -> Result<Self> {
        Seconds::try_from(millis / 1000.0).map(|seconds| Self(seconds.0))
    }
}

/// `^` and `$` match at each line's ends.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", description = "")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = anyhow::Error;

    fn try_from(pattern: String) -> Result<Self> {
        ensure!(pattern.len() <= MAX_PATTERN_BYTES, "is over the limit of {MAX_PATTERN_BYTES} bytes");
        Ok(Self(RegexBuilder::new(&pattern).multi_line(true).build()?))
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "usize")]
pub struct ContextLines(pub usize);

impl TryFrom<usize> for ContextLines {
    type Error = anyhow::Error;

    fn try_from(lines: usize) -> Result<Self> {
        ensure!(lines <= MAX_CONTEXT_LINES, "is over the limit of {MAX_CONTEXT_LINES} lines");
        Ok(Self(lines))
    }
}

/// For a script, a file or input.
pub fn check_size(argument: &str, text: &str) -> Result<()> {
    ensure!(text.len() <= MAX_TEXT_BYTES, "`{argument}` is {} bytes, over the limit of 8 MiB", text.len());
    Ok(())
}
