//! Puts our entry into the text of a JSON settings file, and leaves all else as it was written.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};

use super::{Client, Host, NAME, arguments};

/// JSON with comments and trailing commas. The parser's other liberties would pass files that no client reads.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn with_entry(text: &str, host: &Host, client: Client, exe: &str, flags: &[String]) -> Result<String> {
    let root = CstRootNode::parse(text, &SYNTAX)?;
    let settings = root.object_value_or_create().context("it does not hold a JSON object")?;
    let entry = object(&object(&settings, client.servers_key())?, NAME)?;
    if client.names_transport() {
        add_if_missing(&entry, "type", "stdio");
    }
    match entry.get("command") {
        Some(command) if command.value().and_then(|value| value.to_serde_value()) == Some(exe.into()) => {}
        Some(command) => command.set_value(exe.into()),
        None => drop(entry.append("command", exe.into())),
    }
    let args = CstInputValue::Array(arguments(flags).into_iter().map(Into::into).collect());
    match entry.get("args") {
        // Arguments that are there already are the user's own.
        Some(_) if flags.is_empty() => {}
        Some(earlier) => earlier.set_value(args),
        None => drop(entry.append("args", args)),
    }
    match client {
        // Otherwise pi's model could reach the tools only from scripts.
        Client::Pi => add_if_missing(&entry, "exposure", "direct"),
        Client::Gemini if host.os != "windows" => pass_on_to_gemini(&object(&entry, "env")?, host),
        _ => {}
    }
    Ok(root.to_string())
}

/// Gemini CLI withholds every variable with `AUTH` in its name, unless the entry asks for it.
fn pass_on_to_gemini(env: &CstObject, host: &Host) {
    add_if_missing(env, "SSH_AUTH_SOCK", "${SSH_AUTH_SOCK:-}");
    // An unset variable would arrive empty. ssh takes that for unset, and X11 does not.
    if host.variable("XAUTHORITY").is_some() {
        add_if_missing(env, "XAUTHORITY", "${XAUTHORITY:-}");
    }
}

fn add_if_missing(object: &CstObject, name: &str, value: &str) {
    if object.get(name).is_none() {
        object.append(name, value.into());
    }
}

/// The object under `name`, made if it is missing or null. Of two with that name, clients read the last.
fn object(parent: &CstObject, name: &str) -> Result<CstObject> {
    let property = parent.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(name));
    let property = property.unwrap_or_else(|| parent.append(name, CstInputValue::Null));
    if property.value().is_some_and(|value| value.as_null_keyword().is_some()) {
        return Ok(property.object_value_or_set());
    }
    property.object_value().with_context(|| format!("its `{name}` is not a JSON object"))
}
