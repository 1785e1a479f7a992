//! Bounds what one call adds to the record. Whatever is cut leaves a note in its place.

use rmcp::model::JsonObject;
use serde_json::Value;

/// Holds a long source file, and any result at the default settings.
const MAX_TEXT_BYTES: usize = 64 << 10;
/// For all of a call's arguments, and again for its result.
const MAX_VALUE_BYTES: usize = 256 << 10;
/// More than any tool has. These are kept even when long text has used up the room, since they say what the call was.
const MAX_FIELDS: usize = 50;
const SHORT_TEXT_BYTES: usize = 200;
/// Far less than a JSON parser refuses.
const MAX_DEPTH: usize = 16;
/// What any value is counted as, beside its text.
const VALUE_BYTES: usize = 24;

pub fn bounded(value: &Value) -> Value {
    Budget(MAX_VALUE_BYTES).value(value, 0)
}

pub fn bounded_object(fields: &JsonObject) -> JsonObject {
    Budget(MAX_VALUE_BYTES).object(fields, 0)
}

pub fn bounded_text(text: &str) -> String {
    cut(text, MAX_TEXT_BYTES)
}

fn cut(text: &str, most_bytes: usize) -> String {
    match text.split_at(text.floor_char_boundary(most_bytes)) {
        (whole, "") => whole.into(),
        (start, rest) => format!("{start}[... {} more bytes were not kept]", rest.len()),
    }
}

/// The bytes that may still be kept.
struct Budget(usize);

impl Budget {
    fn value(&mut self, value: &Value, depth: usize) -> Value {
        self.0 = self.0.saturating_sub(VALUE_BYTES);
        match value {
            Value::String(text) => self.text(text, self.0.clamp(SHORT_TEXT_BYTES, MAX_TEXT_BYTES)).into(),
            Value::Array(_) | Value::Object(_) if self.0 == 0 || depth == MAX_DEPTH => "[... not kept]".into(),
            Value::Array(items) => {
                let mut kept: Vec<Value> =
                    items.iter().map_while(|item| (self.0 > 0).then(|| self.value(item, depth + 1))).collect();
                if kept.len() < items.len() {
                    kept.push(format!("[... {} more items were not kept]", items.len() - kept.len()).into());
                }
                kept.into()
            }
            Value::Object(fields) => self.object(fields, depth).into(),
            scalar => scalar.clone(),
        }
    }

    fn object(&mut self, fields: &JsonObject, depth: usize) -> JsonObject {
        let first = fields.iter().take(MAX_FIELDS);
        let mut kept: JsonObject =
            first.map(|(name, value)| (self.text(name, SHORT_TEXT_BYTES), self.value(value, depth + 1))).collect();
        if fields.len() > MAX_FIELDS {
            kept.insert("...".into(), format!("[{} more fields were not kept]", fields.len() - MAX_FIELDS).into());
        }
        kept
    }

    fn text(&mut self, text: &str, most_bytes: usize) -> String {
        self.0 = self.0.saturating_sub(text.len().min(most_bytes));
        cut(text, most_bytes)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_usual_value_is_kept_as_it_is() {
        let value = json!({ "output": "é".repeat(20_000), "rows": [{ "a": 1.5, "b": null }], "ok": true });
        assert_eq!(bounded(&value), value);
    }

    #[test]
    fn any_value_is_bounded_and_says_what_was_cut() {
        let long = "é".repeat(1 << 20);
        let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
        let wide: JsonObject = (0..1_000).map(|n| (format!("{n}{:.300}", long), json!(long[..10_000]))).collect();
        for huge in [json!(long), json!(vec![&long[..100]; 50_000]), json!(vec![0; 500_000]), deep, wide.into()] {
            let kept = bounded(&json!({ "huge": huge, "path": "a.txt" }));
            let text = kept.to_string();
            assert!(text.len() < MAX_VALUE_BYTES * 5 / 4 && text.contains("not kept]"), "{} bytes", text.len());
            assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["path"], "a.txt");
        }
    }
}
