//! Fits a result into what its client passes on whole, and says what was left out.
//!
//! Command output is reduced to fit before this, which keeps its errors. This is for all else.

use rmcp::model::JsonObject;
use serde_json::Value;

use crate::{
    client_limits::{ClientLimits, json_length, json_width},
    filter,
};

/// For the marker in a text, or the notice, that tells of the cut.
const NOTE_BYTES: usize = 200;
/// A result has few fields that can be long.
const MAX_CUTS: usize = 8;
const FOR_CLIENT: &str = ", to fit this client's limit";

pub struct Fit {
    room: usize,
    layout: Layout,
}

enum Layout {
    /// `content` is a file's lines from this offset.
    FilePage(u64),
    /// `stdout` is this command's.
    Streams(String),
    /// A page of rows from this offset.
    Rows(u64),
    /// Its last rows are the ones asked for.
    LatestRows,
    Other,
}

impl Fit {
    /// `None` if the client has no known limit, or the call has named a budget of its own.
    pub fn of(limits: ClientLimits, tool: &str, arguments: &JsonObject) -> Option<Self> {
        let room = Some(limits.result_room()).filter(|room| *room < usize::MAX)?;
        let offset = arguments.get("offset").and_then(Value::as_u64).unwrap_or(0);
        let layout = match tool {
            _ if arguments.contains_key("max_output_bytes") => return None,
            "read_file" => Layout::FilePage(offset),
            "list_scripts" | "get_conversation_commands" => Layout::Rows(offset),
            "run_command" => Layout::Streams(arguments.get("command").and_then(Value::as_str).unwrap_or("").into()),
            "get_command_history" => Layout::LatestRows,
            _ => Layout::Other,
        };
        Some(Self { room, layout })
    }

    pub fn apply(&self, result: &mut Value) {
        for _ in 0..MAX_CUTS {
            let excess = size(result).saturating_sub(self.room);
            let fields = result.as_object().into_iter().flatten().filter(|_| excess > 0);
            let mut sizes: Vec<_> = fields.map(|(name, value)| (size(value), name.clone())).collect();
            sizes.sort();
            let Some((longest, name)) = sizes.pop() else { return };
            // Two long fields, such as `stdout` and `stderr`, share the room.
            let share = sizes.last().map_or(0, |(second, _)| (*second).min(self.room * 2 / 5));
            let room = longest.saturating_sub(excess + NOTE_BYTES).max(share.saturating_sub(NOTE_BYTES));
            self.shorten(result, &name, room);
        }
    }

    fn shorten(&self, result: &mut Value, field: &str, room: usize) {
        let first_line = match (&self.layout, field, result[field].as_str()) {
            (Layout::FilePage(offset), "content", _) => Some(*offset),
            (Layout::Streams(command), "stdout", Some(text)) => {
                let exit_code = result["exit_code"].as_i64().map(|code| code as i32);
                filter::is_content(command, text.trim_start(), exit_code).then_some(0)
            }
            _ => None,
        };
        match &mut result[field] {
            Value::String(text) => match first_line.zip(text[..fitting(text.chars(), room)].rfind('\n')) {
                Some((first_line, last_line_end)) => {
                    text.truncate(last_line_end + 1);
                    // A command's kept output has no blank lines at its start.
                    let counted = if field == "stdout" { text.trim_start() } else { text };
                    result["next_offset"] = (first_line + counted.matches('\n').count() as u64).into();
                }
                None => *text = without_middle(text, room, FOR_CLIENT),
            },
            Value::Array(rows) => {
                let (total, keeps_last) = (rows.len(), matches!(self.layout, Layout::LatestRows));
                keep_rows(rows, room, keeps_last);
                let (kept, which) = (rows.len(), if keeps_last { "last" } else { "first" });
                let note = format!("Only the {which} {kept} of {total} rows of `{field}` fit this client's limit.");
                let earlier = result["notice"].as_str().unwrap_or_default();
                result["notice"] = format!("{earlier}\n{note}").trim_start().into();
                if let Layout::Rows(offset) = self.layout
                    && kept < total
                {
                    result["next_offset"] = (offset + kept as u64).into();
                }
            }
            _ => {}
        }
    }
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// How many bytes of these characters fit into `room` as JSON.
fn fitting(characters: impl Iterator<Item = char>, room: usize) -> usize {
    let mut used = 0;
    let fits = |character: &char| {
        used += json_width(*character);
        used <= room
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}

/// The ends of `text` that fit into `room` as JSON, cut between lines where it has any. The marker gives `reason`.
pub fn without_middle(text: &str, room: usize, reason: &str) -> String {
    if json_length(text) <= room {
        return text.to_owned();
    }
    let head = &text[..fitting(text.chars(), room / 2)];
    let head = head.rfind('\n').map_or(head, |end| &head[..=end]);
    let rest = &text[head.len()..];
    let tail = &rest[rest.len() - fitting(rest.chars().rev(), room - json_length(head))..];
    let tail = tail.trim_end().find('\n').map_or(tail, |end| &tail[end..]);
    format!("{head}[... {} bytes left out{reason} ...]{tail}", rest.len() - tail.len())
}

/// A row that alone is too long keeps the ends of its texts.
fn keep_rows(rows: &mut Vec<Value>, room: usize, keeps_last: bool) {
    let texts = rows.iter_mut().filter(|row| size(row) > room).filter_map(Value::as_object_mut).flatten();
    for (_, value) in texts {
        if let Some(text) = value.as_str().filter(|text| json_length(text) > room / 3) {
            *value = without_middle(text, room / 3, FOR_CLIENT).into();
        }
    }
    let mut used = 0;
    let fits = |row: &&Value| {
        used += size(row) + 1;
        used <= room
    };
    if keeps_last {
        let kept = rows.iter().rev().take_while(fits).count();
        rows.drain(..rows.len() - kept);
    } else {
        rows.truncate(rows.iter().take_while(fits).count());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::terminal::tests::seeded;

    fn fitted(tool: &str, arguments: Value, mut result: Value) -> Value {
        Fit::of(ClientLimits::of("Visual Studio Code"), tool, arguments.as_object().unwrap())
            .unwrap()
            .apply(&mut result);
        assert!(size(&result) <= 8192, "{} bytes", size(&result));
        result
    }

    proptest! {
        #![proptest_config(seeded(60))]

        #[test]
        fn two_streams_fit_and_keep_their_ends(piece in "[a\"\\\\\n\u{1}é🎉]{1,40}", out in 0..3000_usize, err in 0..3000_usize) {
            let [stdout, stderr] = [out, err].map(|count| format!("first\n{}\nlast", piece.repeat(count)));
            prop_assert_eq!(json_length(&stdout) + 2, size(&json!(stdout)));
            let result = fitted("run_command", json!({ "command": "make" }), json!({ "stdout": stdout, "stderr": stderr }));
            for text in ["stdout", "stderr"].map(|field| result[field].as_str().unwrap()) {
                prop_assert!(text.starts_with("first\n") && text.ends_with("\nlast"), "{text}");
            }
        }

        #[test]
        fn a_files_page_goes_on_where_it_was_cut(line in "[a\"\\\\é]{0,80}\n", count in 9000..9100_usize) {
            let result = fitted("read_file", json!({ "offset": 7 }), json!({ "content": line.repeat(count) }));
            prop_assert_eq!(&result["content"], &json!(line.repeat(result["next_offset"].as_u64().unwrap() as usize - 7)));
        }
    }

    #[test]
    fn a_page_of_rows_goes_on_where_it_was_cut() {
        let page = json!({ "scripts": vec![json!({ "name": "x".repeat(99) }); 200], "next_offset": 207 });
        let result = fitted("list_scripts", json!({ "offset": 7 }), page);
        assert_eq!(result["next_offset"], 7 + result["scripts"].as_array().unwrap().len());
    }

    #[test]
    fn history_keeps_its_latest_rows_and_a_huge_row_its_ends() {
        let rows: Vec<Value> = (0..500).map(|number| json!({ "command_text": format!("command {number}") })).collect();
        let result = fitted("get_command_history", json!({}), json!({ "commands": rows }));
        assert_eq!(result["commands"].as_array().unwrap().last(), rows.last());
        assert!(result["notice"].as_str().unwrap().contains("of 500 rows"));
        let result = fitted("list_scripts", json!({}), json!({ "scripts": [{ "content": "x".repeat(90_000) }] }));
        assert!(result["scripts"][0]["content"].as_str().unwrap().contains("left out"));
    }
}
