//! The references in docs/ follow the code. `UPDATE_DOCS=1 cargo test --test it docs::` rewrites them.

use std::{env, fmt::Write, fs, path::Path};

use serde_json::{Value, json};

use crate::harness::*;

const MARKER: &str = "<!-- tests/it/docs.rs writes the rest of this page. -->\n";

/// Gives the part before the marker, which is written by hand.
fn keep_in_step(page: &str, generated: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page);
    let text = fs::read_to_string(&path).unwrap();
    let (written, current) = text.split_once(MARKER).unwrap();
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, [written, MARKER, generated].concat()).unwrap();
    } else {
        assert!(current == generated, "docs/{page} is out of date: UPDATE_DOCS=1 cargo test --test it docs::");
    }
    written.to_owned()
}

fn tools(set: &str) -> Vec<Value> {
    let mut t = Terminal::new();
    t.config["claude"]["tools"] = set.into();
    let request = t.request("tools/list", json!({}));
    let mut tools: Vec<Value> = serde_json::from_value(t.reply(request)["result"]["tools"].take()).unwrap();
    // The reference is the same on every system.
    let (about, _) = text(&tools[0]["description"]).split_once(" It runs ").unwrap();
    tools[0]["description"] = format!("{about} It runs SHELL on OS: write commands in that dialect.").into();
    tools
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Such as `` `scripts` (each with `name`, `content`) ``.
fn fields(schema: &Value) -> String {
    let field = |(name, schema): (_, &Value)| match fields(&schema["items"]) {
        inner if inner.is_empty() => format!("`{name}`"),
        inner => format!("`{name}` (each with {inner})"),
    };
    properties(schema).map(field).collect::<Vec<_>>().join(", ")
}

fn describe(tool: &Value, command_result: &Value) -> String {
    let input = &tool["inputSchema"];
    let mut section = format!("\n### {}\n\n{}\n\n", text(&tool["name"]), text(&tool["description"]));
    section += "| Argument | Type | Meaning |\n| --- | --- | --- |\n";
    for (name, schema) in properties(input) {
        let choices = schema["enum"].as_array().into_iter().flatten().map(|choice| format!("`{}`", text(choice)));
        let kind = choices.reduce(|all, choice| format!("{all}, {choice}")).unwrap_or(text(&schema["type"]).into());
        let required = input["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let note = if required { " (required)" } else { "" };
        writeln!(section, "| `{name}`{note} | {kind} | {} |", text(&schema["description"])).unwrap();
    }
    match &tool["outputSchema"] {
        output if output == command_result => section + "\nReturns a [command result](#command-results).\n",
        output => format!("{section}\nReturns {}.\n", fields(output)),
    }
}

#[test]
fn the_tool_reference_is_what_a_client_is_given() {
    let mut page =
        "\n| `claude.tools` | Tools | Bytes of the list, as compact JSON | Without output schemas |\n".to_owned();
    page += "| --- | --- | --- | --- |\n";
    for set in ["all", "core"] {
        let mut tools = tools(set);
        let whole = json!(tools).to_string().len();
        tools.iter_mut().for_each(|tool| drop(tool.as_object_mut().unwrap().remove("outputSchema")));
        writeln!(page, "| `{set}` | {} | {whole} | {} |", tools.len(), json!(tools).to_string().len()).unwrap();
    }
    let tools = tools("all");
    let command_result = &tools[0]["outputSchema"];
    page.extend(tools.iter().map(|tool| describe(tool, command_result)));

    let written = keep_in_step("tools.md", &page).into();
    properties(command_result).for_each(|(name, _)| assert_has(&written, &format!("`{name}`")));
}

/// A unit test holds config.yaml to the code's keys and defaults.
#[test]
fn the_settings_reference_is_the_shipped_file() {
    let mut page = "\n| Key | Default | Meaning |\n| --- | --- | --- |\n".to_owned();
    let (mut path, mut comment) = (Vec::new(), Vec::new());
    for line in include_str!("../../config.yaml").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(words) = line.trim().strip_prefix("# ") {
            comment.push(words);
            continue;
        }
        let (key, value) = line.split_once(':').unwrap();
        path.truncate((key.len() - key.trim().len()) / 2);
        path.push(key.trim());
        assert!(value.is_empty() || !comment.is_empty(), "`{key}` has no comment");
        if !comment.is_empty() {
            let default = if value.is_empty() { "unset".to_owned() } else { format!("`{}`", value.trim()) };
            writeln!(page, "| `{}` | {default} | {} |", path.join("."), comment.join(" ")).unwrap();
            comment.clear();
        }
    }
    keep_in_step("settings.md", &page);
}

#[test]
fn the_command_line_reference_has_every_flag_and_variable() {
    let (t, page) = (Terminal::new(), include_str!("../../docs/cli.md").into());
    let help = [&["--help"][..], &["install", "--help"], &["history", "--help"]].map(|args| t.prints(args)).concat();
    let names = regex::Regex::new(r"--[a-z-]+|PWSH_TERMINAL_\w+").unwrap();
    names.find_iter(&help).for_each(|name| assert_has(&page, name.as_str()));
}
