//! Joins arguments into the one string that a Windows program gets: by the C runtime's rules, or by cmd's.

use std::ffi::OsString;
use std::iter::repeat_n;
use std::path::Path;

use crate::platform::Env;

/// Holds a `"` for cmd to expand.
const QUOTE_VARIABLE: &str = "PWSH_TERMINAL_QUOTE";

pub struct Arguments {
    words: Vec<String>,
    /// What follows cmd's `/c` or `/k`. cmd knows no `\"`, and with `/s` it takes all between the outer quotes.
    cmd_text: Option<String>,
}

impl Arguments {
    /// One argument after cmd's `/c` or `/k` is command text, unless it is a file's path. Several are its words.
    pub fn new(program: &Path, args: &[OsString]) -> Self {
        let mut words: Vec<String> = args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect();
        let is_cmd = program.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("cmd"));
        let switch = words.iter().position(|word| ["/c", "/k"].iter().any(|switch| word.eq_ignore_ascii_case(switch)));
        let Some(switch) = switch.filter(|&switch| is_cmd && switch + 1 < words.len()) else {
            return Self { words, cmd_text: None };
        };
        let text = match &words.split_off(switch + 1)[..] {
            [text] if !(Path::new(text).is_absolute() && Path::new(text).is_file()) => text.clone(),
            command => command.iter().map(|word| quote_for_cmd(word)).collect::<Vec<_>>().join(" "),
        };
        words.insert(switch, "/s".to_owned());
        Self { words, cmd_text: Some(text) }
    }

    /// The command line after the program's name.
    pub fn joined(&self) -> String {
        let cmd_text = self.cmd_text.iter().map(|text| format!("\"{text}\""));
        self.words.iter().map(|word| quote(word)).chain(cmd_text).collect::<Vec<_>>().join(" ")
    }

    /// For portable-pty, which quotes every argument by the C runtime's rules: cmd's text is put so that they
    /// change nothing in it.
    pub fn into_list(mut self, env: &mut Env) -> Vec<String> {
        if let Some(text) = self.cmd_text {
            let mut text = text.replace('"', &format!("%{QUOTE_VARIABLE}%"));
            if text.ends_with('\\') {
                // Expands to nothing, and keeps the backslash from being doubled.
                text += &format!("%{QUOTE_VARIABLE}:~1%");
            }
            if text.contains(QUOTE_VARIABLE) {
                super::set_variable(env, QUOTE_VARIABLE, "\"");
            }
            self.words.push(text);
        }
        self.words
    }
}

fn quote(word: &str) -> String {
    if !word.is_empty() && !word.contains([' ', '\t', '\n', '"']) {
        return word.to_owned();
    }
    let mut quoted = String::from('"');
    let mut backslashes = 0;
    for character in word.chars() {
        // Backslashes are special only before a quote.
        if character == '"' {
            quoted.extend(repeat_n('\\', backslashes + 1));
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
        quoted.push(character);
    }
    quoted.extend(repeat_n('\\', backslashes));
    quoted + "\""
}

fn quote_for_cmd(word: &str) -> String {
    if word.is_empty() || word.contains(|character| " \t\"&|<>^(),;=".contains(character)) {
        format!("\"{}\"", word.replace('"', "\"\""))
    } else {
        word.to_owned()
    }
}
