//! JSON schemas, cut down: a client puts the whole tool list into the model's context.

use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

/// The only result field that is given when it is null.
const NULLABLE: &str = "exit_code";

pub fn input<T: JsonSchema>() -> JsonObject {
    generate::<T>(|schema| {
        drop_null(schema);
        schema.remove("default");
        if let Some(Value::String(text)) = schema.get_mut("description") {
            *text = text.replace('\n', " ");
        }
    })
}

/// Nothing is required, since clients check an error's fields against it too.
pub fn output<T: JsonSchema>() -> JsonObject {
    generate::<T>(|schema| {
        schema.remove("description");
        schema.remove("required");
        let properties = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
        for (name, property) in properties {
            match name.as_str() {
                // Some clients take no list of types.
                NULLABLE => *property = json!({ "anyOf": [{ "type": "integer" }, { "type": "null" }] }),
                _ => property.try_into().into_iter().for_each(drop_null),
            }
        }
    })
}

fn generate<T: JsonSchema>(trim: fn(&mut Schema)) -> JsonObject {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let trim = RecursiveTransform(move |schema: &mut Schema| {
        trim(schema);
        for keyword in ["title", "format", "minimum", "maximum", "additionalProperties"] {
            schema.remove(keyword);
        }
    });
    std::mem::take(settings.with_transform(trim).into_generator().into_root_schema_for::<T>().ensure_object())
}

fn drop_null(schema: &mut Schema) {
    if let Some(kind) = schema.get_mut("type").filter(|kind| kind[1] == "null") {
        *kind = kind[0].take();
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
}
