//! Keeps placeholders out of what a call runs, types or writes, and secrets out of its result.
//!
//! Output, screens and files are masked where they are read, before anything cuts or searches them. Masking the result
//! catches the rest: errors, paths, news, and what was stored while masking was off.

use std::borrow::Cow;

use rmcp::model::JsonObject;
use serde_json::Value;

use super::Action;
use crate::secrets::Secrets;

/// The arguments, of any tool, whose text is run, typed or written.
const EFFECTIVE_ARGUMENTS: [&str; 9] = ["command", "args", "env", "text", "keys", "path", "content", "old", "new"];
/// These links hold one of the server's own tokens, which the AI is meant to pass on to the person.
const LINK_FIELDS: [&str; 2] = ["url", "web_url"];

pub fn refuse_placeholders(arguments: &JsonObject, secrets: &Secrets) -> anyhow::Result<()> {
    let given = EFFECTIVE_ARGUMENTS.iter().filter(|_| secrets.is_on()).filter_map(|name| arguments.get(*name));
    given.map(text_of).try_for_each(|text| secrets.refuse_placeholder(&text))
}

/// Items are joined, since keys can spell a placeholder a character at a time.
fn text_of(argument: &Value) -> String {
    match argument {
        Value::String(text) => text.strip_prefix("text:").unwrap_or(text).to_owned(),
        Value::Array(items) => items.iter().map(text_of).collect(),
        Value::Object(fields) => fields.values().map(text_of).collect(),
        _ => String::new(),
    }
}

/// A saved script's text is known only from its action.
pub fn check_action(action: &Action, secrets: &Secrets) -> anyhow::Result<()> {
    if let Action::Run { text, .. } = action {
        secrets.refuse_placeholder(text)?;
    }
    Ok(())
}

/// Learns the secrets that a call spells out, which its command may print, and gives its arguments as they may be stored.
pub fn mask_arguments<'a>(arguments: &'a JsonObject, secrets: &Secrets) -> Cow<'a, JsonObject> {
    if !secrets.is_on() {
        return Cow::Borrowed(arguments);
    }
    let variables = arguments.get("env").and_then(Value::as_object).into_iter().flatten();
    secrets.learn_environment(&variables.map(|(name, value)| (name.into(), text_of(value).into())).collect());
    secrets.learn_command(&arguments.get("command").map(text_of).unwrap_or_default());
    let mut masked = arguments.clone();
    masked.values_mut().for_each(|argument| secrets.mask_json(argument));
    Cow::Owned(masked)
}

pub fn mask_result(result: &mut Value, secrets: &Secrets) {
    let fields = result.as_object_mut().into_iter().flatten();
    fields.filter(|(name, _)| !LINK_FIELDS.contains(&name.as_str())).for_each(|(_, field)| secrets.mask_json(field));
}
