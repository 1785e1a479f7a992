//! Which of a call's arguments the record keeps.

use rmcp::model::JsonObject;
use serde_json::Value;

use super::size;
use crate::{store, terminal::Key};

/// The arguments that say where and how text is typed or written. Any other may hold the text, under a wrong name.
const NOT_TEXT: [&str; 10] =
    ["session", "path", "name", "append", "all", "inside", "enter", "idle_ms", "max_s", "expect"];
/// The arguments that a listing shows, of which a call has at most one that matters.
const SUMMARISED: [&str; 10] =
    ["command", "path", "name", "text", "keys", "pattern", "query", "label", "grep", "command_id"];
/// A shorter text would be found in most errors by chance, so it is not looked for.
const MIN_QUOTED_CHARS: usize = 3;
/// How many of the texts that were left out are looked for in an error. No tool has as many arguments.
const MAX_WITHHELD_TEXTS: usize = 100;
/// An error may quote only the start of an argument, so only this much of each is looked for.
const MAX_QUOTED_CHARS: usize = 40;

pub fn sends_input(tool: &str) -> bool {
    matches!(tool, "send_input" | "send_keys")
}

pub fn writes_text(tool: &str) -> bool {
    matches!(tool, "write_file" | "edit_file" | "save_script")
}

/// The arguments with only the length of each text, and the start of the texts that were left out.
pub fn without_text(given: &JsonObject, reason: &str) -> (JsonObject, Vec<String>) {
    let mut withheld = Vec::new();
    let mut length_only = |value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_string().into(), std::borrow::Cow::from);
        if withheld.len() < MAX_WITHHELD_TEXTS && text.chars().nth(MIN_QUOTED_CHARS - 1).is_some() {
            withheld.push(text.chars().take(MAX_QUOTED_CHARS).collect());
        }
        let count = text.chars().count();
        Value::from(format!("[{count} character{}, {reason}]", if count == 1 { "" } else { "s" }))
    };
    let kept = given.iter().map(|(name, value)| {
        let value = match value {
            _ if NOT_TEXT.contains(&name.as_str()) || value.is_null() || *value == "" => value.clone(),
            Value::Array(keys) if name == "keys" => {
                keys.iter().map(|key| if is_named_key(key) { key.clone() } else { length_only(key) }).collect()
            }
            _ => length_only(value),
        };
        (name.clone(), value)
    });
    (size::bounded_object(&kept.collect()), withheld)
}

/// Ends an error where it begins to quote a text that was left out.
pub fn cut_at_withheld_text(error: &mut String, withheld: &[String]) {
    if let Some(start) = withheld.iter().filter_map(|text| error.find(text)).min() {
        error.replace_range(start.., "[... the rest quotes text that is not kept]");
    }
}

/// Such as `enter` or `ctrl+c`. These are always kept, since they are no part of a password.
fn is_named_key(key: &Value) -> bool {
    key.as_str().is_some_and(|name| typed_by(name).is_none() && Key::parse(name).is_ok())
}

fn typed_by(key: &str) -> Option<&str> {
    key.strip_prefix("text:").or((key.chars().count() == 1).then_some(key))
}

/// The text that a call types, as a program that echoes would show it.
pub fn typed_text(given: &JsonObject) -> String {
    let keys = given.get("keys").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let keys = keys.map(|key| typed_by(key).unwrap_or(if key.eq_ignore_ascii_case("space") { " " } else { "\n" }));
    given.get("text").and_then(Value::as_str).into_iter().chain(keys).collect()
}

pub fn summary(arguments: &JsonObject) -> String {
    match SUMMARISED.iter().find_map(|name| arguments.get(*name).filter(|value| !value.is_null())) {
        Some(Value::String(text)) => store::summary(text),
        Some(Value::Array(keys)) => {
            store::summary(&keys.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "))
        }
        _ => String::new(),
    }
}
