//! Commands that take shell text as an argument, such as `bash -c` and `Invoke-Expression`.

use super::syntax::{Dialect, Word};

pub enum Nested {
    Text(Dialect, String),
    /// The text is computed, encoded, or read from standard input.
    Unknown,
}

/// `name` is a program's or a cmdlet's, in lower case. `None` if it runs no text, or only a script file.
pub fn text_run_by(name: &str, arguments: &[Word], outer: Dialect) -> Option<Nested> {
    let is_option = |word: &&Word| word.known_start().starts_with(['-', '/']);
    let position = |wanted: &dyn Fn(&str) -> bool| {
        arguments.iter().position(|word| word.literal().is_some_and(|text| wanted(&text.to_lowercase())))
    };
    let (dialect, words) = match (name, Dialect::named(name)) {
        ("eval", _) if outer.is_posix() => (outer, arguments),
        ("invoke-expression", _) => (outer, &arguments[arguments.iter().take_while(is_option).count()..]),
        ("watch", _) => {
            (Dialect::Sh, &arguments[position(&|text| text.starts_with(char::is_alphabetic)).unwrap_or(0)..])
        }
        (_, None) => return None,
        (_, Some(_)) if position(&|text| text == "--version") == Some(0) => return None,
        (_, Some(Dialect::Cmd)) => {
            (Dialect::Cmd, position(&|text| matches!(text, "/c" | "/k")).map_or(&[][..], |at| &arguments[at + 1..]))
        }
        (_, Some(dialect)) if dialect.is_powershell() => {
            let option = |full: &'static str| position(&|text| text.len() > 1 && full.starts_with(text));
            match option("-command") {
                Some(at) => (dialect, &arguments[at + 1..]),
                None if option("-file").is_some() || position(&|text| text.ends_with(".ps1")) == Some(0) => {
                    return None;
                }
                None => (dialect, &[][..]),
            }
        }
        (_, Some(dialect)) => {
            match position(&|text| text.starts_with('-') && !text.starts_with("--") && text.contains('c')) {
                Some(at) => {
                    (dialect, arguments.get(at + 1..at + 2).filter(|text| !text[0].may_be_option()).unwrap_or_default())
                }
                None if arguments.first().is_some_and(|file| !file.may_be_option()) => return None,
                None => (dialect, &[][..]),
            }
        }
    };
    let text = words
        .iter()
        .map(Word::literal)
        .collect::<Option<Vec<_>>>()
        .filter(|words| !words.is_empty() && words != &["-"]);
    Some(text.map_or(Nested::Unknown, |words| Nested::Text(dialect, words.join(" "))))
}
