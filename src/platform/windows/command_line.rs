//! Joins arguments into the one string that a Windows program gets, by the C runtime's rules.
//!
//! portable-pty does the same for itself. cmd has other rules, so it is given only words that need no quotes.

use std::ffi::OsString;
use std::iter::repeat_n;

/// The command line after the program's name.
pub fn join(args: &[OsString]) -> String {
    args.iter().map(|arg| quote(&arg.to_string_lossy())).collect::<Vec<_>>().join(" ")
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
