//! Arguments as models and clients really write them.

use rmcp::model::JsonObject;
use serde_json::{Number, Value};

/// Gemini CLI adds the first to every tool, and models add the others from habit.
const IGNORED: [&str; 4] = ["wait_for_previous", "description", "explanation", "reason"];

/// Gives each argument the type in `properties`, its tool's schema, where that is plainly what it means.
/// All else is left for the parser to refuse.
pub fn normalise(arguments: &mut JsonObject, properties: &Value) {
    arguments.retain(|name, value| !value.is_null() && (properties[name].is_object() || !IGNORED.contains(&&**name)));
    for (name, value) in arguments {
        let meant = match (properties[name]["type"].as_str(), &*value) {
            (Some("boolean"), Value::String(text)) => text.trim().to_lowercase().parse().ok().map(Value::Bool),
            (Some("integer" | "number"), Value::String(text)) => text.trim().parse().ok().as_ref().map(whole_if_exact),
            (Some("integer"), Value::Number(number)) => Some(whole_if_exact(number)),
            _ => None,
        };
        if let Some(meant) = meant {
            *value = meant;
        }
    }
}

fn whole_if_exact(number: &Number) -> Value {
    /// Past this, a float no longer holds every integer.
    const MAX_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match number.as_f64() {
        Some(float) if float.fract() == 0.0 && float.abs() < MAX_EXACT => (float as i64).into(),
        _ => number.clone().into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_is_plainly_meant_is_changed() {
        for (kind, given, expected) in [
            ("integer", json!(" 5 "), json!(5)),
            ("integer", json!("5.0"), json!(5)),
            ("integer", json!(4e3), json!(4000)),
            ("integer", json!(5.5), json!(5.5)),
            ("integer", json!(u64::MAX), json!(u64::MAX)),
            ("number", json!("0.5"), json!(0.5)),
            ("number", json!("NaN"), json!("NaN")),
            ("number", json!("5s"), json!("5s")),
            ("boolean", json!("False"), json!(false)),
            ("boolean", json!("yes"), json!("yes")),
            ("string", json!("5"), json!("5")),
        ] {
            let mut arguments = json!({ "a": given, "b": null, "reason": "why", "unknown": "1" });
            normalise(arguments.as_object_mut().unwrap(), &json!({ "a": { "type": kind } }));
            assert_eq!(arguments, json!({ "a": expected, "unknown": "1" }));
        }
    }
}
