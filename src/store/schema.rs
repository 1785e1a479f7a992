//! The columns that queries use. In the older tables nearly all are nullable, since a moved-in row may hold anything.

use diesel::deserialize::{self, FromSql, FromSqlRow};
use diesel::sql_types::Text;
use diesel::sqlite::{Sqlite, SqliteValue};

/// Text that a moved-in row may hold. Read as a `String`, one bad byte would fail a whole listing.
#[derive(FromSqlRow)]
pub struct AnyText(String);

impl FromSql<Text, Sqlite> for AnyText {
    fn from_sql(mut value: SqliteValue<'_, '_, '_>) -> deserialize::Result<Self> {
        Ok(AnyText(value.read_text().to_owned()))
    }
}

impl From<AnyText> for String {
    fn from(text: AnyText) -> String {
        text.0
    }
}

diesel::table! {
    commands (id) {
        id -> BigInt,
        conversation_id -> Nullable<BigInt>,
        sequence_num -> Nullable<BigInt>,
        command_text -> Nullable<Text>,
        exit_code -> Nullable<BigInt>,
        success -> Nullable<Bool>,
        status -> Nullable<Text>,
        line_count -> Nullable<BigInt>,
        output_text -> Nullable<Text>,
        executed_at -> Nullable<Double>,
        command_id -> Nullable<Text>,
        source -> Nullable<Text>,
        session -> Nullable<Text>,
        cwd -> Nullable<Text>,
        duration_ms -> Nullable<BigInt>,
        run_dir -> Nullable<Text>,
        host -> Nullable<Text>,
    }
}

diesel::table! {
    calls (id) {
        id -> BigInt,
        at -> Double,
        serial -> BigInt,
        client -> Text,
        tool -> Text,
        session -> Nullable<Text>,
        state -> Text,
        command_id -> Nullable<Text>,
        duration_ms -> Nullable<BigInt>,
        run_dir -> Nullable<Text>,
        summary -> Text,
        arguments -> Text,
        script -> Nullable<Text>,
        diff -> Nullable<Text>,
        result -> Nullable<Text>,
    }
}

diesel::table! {
    search_progress (name) {
        name -> Text,
        indexed_to -> BigInt,
    }
}

diesel::table! {
    commands_search (rowid) {
        rowid -> BigInt,
    }
}

diesel::table! {
    calls_search (rowid) {
        rowid -> BigInt,
    }
}

diesel::allow_tables_to_appear_in_same_query!(commands, commands_search, calls, calls_search);

diesel::table! {
    conversations (id) {
        id -> BigInt,
        label -> Nullable<Text>,
        status -> Nullable<Text>,
        started_at -> Nullable<Double>,
        ended_at -> Nullable<Double>,
        run_dir -> Nullable<Text>,
    }
}

diesel::table! {
    scripts (name) {
        name -> Nullable<Text>,
        content -> Nullable<Text>,
        created_at -> Nullable<Double>,
        updated_at -> Nullable<Double>,
        times_used -> Nullable<BigInt>,
        last_used_at -> Nullable<Double>,
    }
}

diesel::table! {
    moved_in (last_command) {
        last_command -> BigInt,
        inherited_days -> Nullable<BigInt>,
    }
}
