//! Puts our entry into the text of a settings file, and leaves all else as it was written.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};

use super::{Client, NAME, arguments};

const BYTE_ORDER_MARK: &str = "\u{feff}";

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

pub fn with_entry(text: &str, client: Client, exe: &str, flags: &[String]) -> Result<String> {
    let json = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let root = CstRootNode::parse(json, &SYNTAX)?;
    let settings = root.object_value_or_create().context("it does not hold a JSON object")?;
    let entry = object(&object(&settings, client.servers_key())?, NAME)?;
    if let Some(transport) = client.transport()
        && entry.get("type").is_none()
    {
        entry.append("type", transport.into());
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
    Ok(format!("{}{root}", &text[..text.len() - json.len()]))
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
