//! Programs whose arguments are a small language, which a list of options cannot describe.

use serde::Deserialize;

use super::{
    Objection, Reading,
    arguments::{Arguments, Entry},
    sed,
};
use crate::approvals::syntax::{Value, Word};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Awk,
    CmdSet,
    Date,
    Find,
    GitConfig,
    Lsof,
    Never,
    /// For a batch file on Windows, whose arguments cmd reads again.
    Plain,
    Printf,
    Read,
    Sed,
    Stat,
    Tar,
    Test,
}

const FIND_RUNNERS: &[&str] = &["-exec", "-execdir", "-ok", "-okdir"];

impl Check {
    pub fn run(self, entry: &Entry, words: &[Word]) -> Reading {
        let sorted = || entry.sort(words);
        match self {
            Self::Awk => awk(&sorted()?),
            Self::CmdSet => each(words, |word| word.literal().is_some_and(|text| !text.contains(['=', '/']))),
            // Any other operand sets the clock.
            Self::Date => each(sorted()?.operands, |word| word.known_start().starts_with('+')),
            Self::Find => find(entry, words),
            Self::GitConfig if sorted()?.has("--get-regexp") => Ok(()),
            // A name alone is read. A word without a dot is a subcommand, such as `edit`.
            Self::GitConfig => each(sorted()?.operands, |word| word.known_start().contains('.')),
            Self::Lsof => lsof(entry, words),
            Self::Never => Err(Objection::Unlisted),
            Self::Plain => sorted().and_then(|_| {
                each(words, |word| {
                    word.literal().is_some_and(|text| !text.contains(['&', '|', '<', '>', '^', '%', '"']))
                })
            }),
            Self::Printf => printf(words),
            Self::Read => each(sorted()?.operands, |word| {
                word.literal()
                    .is_some_and(|name| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'))
            }),
            Self::Sed => sed_scripts(&sorted()?),
            // zsh's own `stat` assigns with these.
            Self::Stat => each(words, |word| !matches!(word.literal(), Some("-A" | "-H"))),
            Self::Tar => tar(entry, words),
            Self::Test => test(words),
        }
    }
}

fn each<'a>(words: impl IntoIterator<Item = &'a Word>, is_harmless: impl Fn(&Word) -> bool) -> Reading {
    words.into_iter().find(|word| !is_harmless(word)).map_or(Ok(()), |word| Err(Objection::to(word)))
}

/// awk acts only through `system`, `getline`, gawk's `@`, and a redirection after `print`.
fn awk(arguments: &Arguments) -> Reading {
    let is_harmless = |program: &str| {
        let after_print = program.split_once("print").map_or("", |(_, rest)| rest);
        !["system", "getline", "@", "ARGV", "SYMTAB", "\\\n"].iter().any(|word| program.contains(word))
            && !after_print.replace("||", "").replace(">=", "").contains(['>', '|'])
    };
    each(arguments.operands.iter().copied().take(1), |word| word.literal().is_some_and(is_harmless))?;
    each(arguments.operands.iter().copied(), |word| !word.known_start().starts_with("/inet"))
}

fn sed_scripts(arguments: &Arguments) -> Reading {
    // BSD's sed takes the first operand for the script if it stands before `-e`; it then fails on a file's name.
    let mut scripts: Vec<&Word> = arguments.values_of(&["-e", "--expression"]).collect();
    if scripts.is_empty() {
        scripts.extend(arguments.operands.first());
    }
    each(scripts, |word| word.literal().is_some_and(sed::only_prints))
}

/// The commands that `find` runs, and its other words.
pub fn split_find(words: &[Word]) -> (Vec<&[Word]>, Vec<&Word>) {
    let (mut commands, mut own, mut rest) = (Vec::new(), Vec::new(), words);
    while let Some((word, after)) = rest.split_first() {
        rest = after;
        let is_end = |at: &usize| {
            after[*at].literal() == Some(";")
                || (after[*at].literal() == Some("+") && *at > 0 && after[at - 1].literal() == Some("{}"))
        };
        match (0..after.len()).find(is_end).filter(|_| word.literal().is_some_and(|text| FIND_RUNNERS.contains(&text)))
        {
            Some(end) => {
                commands.push(&after[..end]);
                rest = &after[end + 1..];
            }
            None => own.push(word),
        }
    }
    (commands, own)
}

fn find(entry: &Entry, words: &[Word]) -> Reading {
    let (commands, own) = split_find(words);
    // A word that turns out to be `;` would end the command early, and make the rest find's own.
    each(commands.iter().copied().flatten(), |word| {
        word.literal().is_some() || !(word.may_be(";") || word.may_be("+"))
    })?;
    // `-name -exec` starts no command, so what looks like its arguments may be find's own.
    each(commands.iter().copied().flatten(), |word| !entry.except.iter().any(|option| word.may_be(option)))?;
    let mut is_value = false;
    for word in own {
        let is_one_value = is_value && word.literal().is_none() && !word.may_be_several();
        if !is_one_value && entry.except.iter().any(|option| word.may_be(option)) {
            return Err(Objection::to(word));
        }
        is_value = !is_value && word.literal().is_some_and(|text| entry.values.iter().any(|option| option == text));
    }
    Ok(())
}

/// `-i` may have a port attached, as in `-ti:3000`.
fn lsof(entry: &Entry, words: &[Word]) -> Reading {
    let without_port = |word: &Word| match word.literal().and_then(|text| text.split_once(':')) {
        Some((options, port)) if port.parse::<u16>().is_ok() => Word::new(&word.source, Value::Literal(options.into())),
        _ => word.clone(),
    };
    entry.sort(&words.iter().map(without_port).collect::<Vec<_>>()).map(drop)
}

/// `-v` and `%n` assign, and zsh evaluates the argument of a numeric format as arithmetic.
fn printf(words: &[Word]) -> Reading {
    let Some((first, values)) = words.split_first() else { return Ok(()) };
    let format = first.literal().filter(|format| !format.starts_with('-')).ok_or_else(|| Objection::to(first))?;
    let format = format.replace("%%", "");
    let kinds: Vec<char> = format
        .split('%')
        .skip(1)
        .filter_map(|rest| rest.chars().find(|letter| letter.is_alphabetic() || *letter == '*'))
        .collect();
    match kinds.iter().all(|kind| matches!(kind, 's' | 'b' | 'q' | 'c')) {
        true => Ok(()),
        false if kinds.iter().any(|kind| !"sbqcdiouxXfeg".contains(*kind)) => Err(Objection::to(first)),
        false => each(values, |word| word.literal().is_some_and(|text| text.parse::<f64>().is_ok())),
    }
}

/// Only listing. A first word without a dash is options too, and an archive with a colon is on another host.
fn tar(entry: &Entry, words: &[Word]) -> Reading {
    let mut words = words.to_vec();
    // With `f` last, `tzf` means what `-tzf` does.
    let is_bare = |text: &&str| !text.starts_with('-') && text.find('f').is_some_and(|at| at + 1 == text.len());
    if let Some(options) = words.first().and_then(Word::literal).filter(is_bare) {
        words[0].value = Value::Literal(format!("-{options}"));
    }
    let arguments = entry.sort(&words)?;
    each(words.first(), |word| {
        word.known_start().starts_with('-') && (arguments.has("-t") || arguments.has("--list"))
    })?;
    each(arguments.values_of(&["-f"]), |word| word.literal().is_some_and(|name| !name.contains(':')))
}

/// `-v NAME[…]` evaluates the subscript, which can run a command.
fn test(words: &[Word]) -> Reading {
    each(words, |word| word.value != Value::Any && !word.may_be_several())?;
    let is_risky = |pair: &&[Word]| pair[0].may_be("-v") && pair[1].literal().is_none_or(|name| name.contains('['));
    words.windows(2).find(is_risky).map_or(Ok(()), |pair| Err(Objection::to(&pair[1])))
}
