//! Our own SQL functions.

use diesel::prelude::*;
use diesel::sql_types::{Nullable, Text};
use serde_json::Value;

use super::schema::AnyText;
use super::{run_dir, search_index};

diesel::define_sql_function! {
    /// SQLite's own `upper` knows only ASCII.
    fn upper_case(text: Text) -> Text
}
diesel::define_sql_function! {
    /// The strings in a JSON value, one a line, without its keys and escapes.
    fn json_strings(json: Nullable<Text>) -> Text
}
diesel::define_sql_function! {
    /// See [`search_index::terms`].
    fn search_terms(text: Text, labels: Text) -> Text
}
diesel::define_sql_function! {
    /// See [`run_dir::is_gone`].
    fn server_is_gone(run_dir: Nullable<Text>, own_run_dir: Text) -> Bool
}

pub fn register(db: &mut SqliteConnection) -> QueryResult<()> {
    upper_case_utils::register_impl(db, |text: AnyText| String::from(text).to_uppercase())?;
    json_strings_utils::register_impl(db, |json: Option<String>| {
        let mut strings = String::new();
        add_strings(&json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default(), &mut strings);
        strings
    })?;
    server_is_gone_utils::register_nondeterministic_impl(db, |run_dir: Option<String>, own: String| {
        run_dir::is_gone(run_dir.as_deref(), &own)
    })?;
    search_terms_utils::register_impl(db, |text: AnyText, labels: AnyText| {
        search_index::terms(&String::from(text), &String::from(labels))
    })
}

fn add_strings(value: &Value, strings: &mut String) {
    match value {
        Value::String(text) => strings.extend([text, "\n"]),
        Value::Array(items) => items.iter().for_each(|item| add_strings(item, strings)),
        Value::Object(fields) => fields.values().for_each(|field| add_strings(field, strings)),
        _ => {}
    }
}
