//! Checks on single values. They fail inside the parser, so that the error has the key and the line.

use std::{fmt, net::IpAddr, time::Duration};

use serde::{
    Deserializer,
    de::{Error, Unexpected, Visitor},
};

/// Reads any scalar as text. Holds what is expected, for the error, and the function that parses the text.
struct Scalar<F>(String, F);

impl<T, F: FnOnce(&str) -> Option<T>> Visitor<'_> for Scalar<F> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        (self.1)(text.trim()).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self.0.as_str()))
    }
}

/// `read` is given the text in lower case.
pub fn scalar<'de, D: Deserializer<'de>, T>(
    from: D,
    expected: impl Into<String>,
    read: impl FnOnce(&str) -> Option<T>,
) -> Result<T, D::Error> {
    from.deserialize_str(Scalar(expected.into(), |text: &str| read(&text.to_lowercase())))
}

pub const PATH: &str = "a path, in single quotes or none, since `\\` starts an escape in double ones";

/// Refuses "C:\new\temp", which YAML reads with a line feed and a tab in it.
pub fn path<'de, D: Deserializer<'de>, T: From<String>>(from: D) -> Result<Option<T>, D::Error> {
    let read =
        |text: &str| (!text.contains(char::is_control)).then(|| (!is_unset(text)).then(|| text.to_owned().into()));
    from.deserialize_str(Scalar(PATH.into(), read))
}

fn is_unset(text: &str) -> bool {
    matches!(text, "" | "null")
}

/// A key of powershell-terminal-mcp that has no effect here.
pub fn accepted<'de, D: Deserializer<'de>>(from: D) -> Result<(), D::Error> {
    scalar(from, "a single value", |_| Some(()))
}

pub fn days<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u32>, D::Error> {
    scalar(from, "a whole number of days", |text| if is_unset(text) { Some(None) } else { text.parse().ok().map(Some) })
}

pub fn within<'de, D: Deserializer<'de>, T: TryFrom<i64>, const MIN: i64, const MAX: i64>(
    from: D,
) -> Result<T, D::Error> {
    scalar(from, format!("a whole number from {MIN} to {MAX}"), |text| {
        text.parse().ok().filter(|number| (MIN..=MAX).contains(number))?.try_into().ok()
    })
}

/// A day: no client waits longer, and no sum of times overflows.
pub const MAX_WAIT_SECONDS: f64 = 86_400.0;

pub fn wait_of(seconds: f64) -> Option<Duration> {
    (0.0..=MAX_WAIT_SECONDS).contains(&seconds).then(|| Duration::from_secs_f64(seconds))
}

pub fn seconds<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
    scalar(from, "seconds, from 0 to 86400", |text| text.parse().ok().and_then(wait_of))
}

pub fn minutes<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
    scalar(from, "minutes, from 0 up", |text| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * 60.0).ok())
}

/// YAML 1.1's words too, which powershell-terminal-mcp read.
pub fn flag<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
    scalar(from, "true or false", |text| match text {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    })
}

pub fn loopback<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    scalar(from, "localhost or a loopback address (to reach it from elsewhere, see server.public_url)", |text| {
        (text == "localhost" || text.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())).then(|| text.into())
    })
}

/// A scheme and host, as a browser sends them in `Origin`.
pub fn origin<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    scalar(from, "an address with no path, such as https://terminal.example.org", |text| {
        if is_unset(text) {
            return Some(None);
        }
        let text = text.trim_end_matches('/');
        let host = text.strip_prefix("https://").or(text.strip_prefix("http://"))?;
        (!host.contains(['/', '#', '?', '@', ' '])).then(|| Some(text.into()))
    })
}
