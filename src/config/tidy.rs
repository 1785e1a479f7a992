//! Makes a file as people save it read like a clean one. It works on lines, so that errors keep their line numbers.

use anyhow::{Result, ensure};

pub fn tidy(bytes: &[u8]) -> Result<String> {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    let mut lines: Vec<String> = text.split(['\n', '\r']).map(tidy_line).collect();
    // From the end, so that a section whose keys are all empty is empty too.
    let mut below = String::new();
    for (index, line) in lines.iter_mut().enumerate().rev() {
        let content = without_comment(line);
        ensure!(
            !content.contains([char::REPLACEMENT_CHARACTER, '\0']),
            "line {} is not UTF-8; save the file as UTF-8",
            index + 1
        );
        let opens_block = indent(&below) > indent(line) || below.trim_start().starts_with('-');
        match key_and_value(content).map(|(_, value)| value.trim().to_lowercase()).as_deref() {
            // A key without a value has its default.
            Some("null" | "~") => line.clear(),
            Some("") if !opens_block => line.clear(),
            _ if content.is_empty() => {}
            _ => below.clone_from(line),
        }
    }
    Ok(lines.join("\n"))
}

/// YAML indents with plain spaces only, but editors put tabs there, and web pages other spaces.
fn tidy_line(line: &str) -> String {
    let text = line.trim();
    let margin = line.chars().take_while(|character| character.is_whitespace());
    let margin = " ".repeat(margin.map(|space| if space == '\t' { 2 } else { 1 }).sum());
    match key_and_value(text) {
        Some((key, value)) => format!("{margin}{}: {}", key.trim_end().to_ascii_lowercase(), bare(value.trim_start())),
        None => margin + text,
    }
}

/// A number in quotes is that number.
fn bare(value: &str) -> &str {
    let inner = without_comment(value).strip_prefix(['"', '\'']).and_then(|rest| rest.strip_suffix(['"', '\'']));
    inner.filter(|inner| inner.parse::<u64>().is_ok()).unwrap_or(value)
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    // One letter is a drive, in a path on a line of its own.
    let is_key = |key: &str| key.len() > 1 && key.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    line.split_once(':').filter(|(key, rest)| is_key(key.trim()) && !rest.starts_with("//"))
}

fn without_comment(line: &str) -> &str {
    if line.starts_with('#') { "" } else { line.split(" #").next().unwrap_or_default().trim_end() }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
