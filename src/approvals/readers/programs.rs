//! Whether a program only reads with the arguments that it is given, and which commands it runs in turn.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::{
    Objection, Reading,
    arguments::{Arguments, Entry},
    checks::split_find,
};
use crate::approvals::syntax::{Value, Word};

/// As in `docker compose ps`.
const MAX_SUBCOMMANDS: usize = 2;

#[derive(Deserialize)]
pub struct ProgramReaders {
    #[serde(flatten)]
    everywhere: Table,
    windows: Table,
    versions: HashSet<String>,
    wrappers: HashMap<String, Entry>,
    pub opaque: HashSet<String>,
    pub interpreters: HashSet<String>,
    pub special_variables: HashSet<String>,
}

/// Keys are a program's name, and then any subcommands.
#[derive(Deserialize)]
struct Table {
    always: HashSet<String>,
    programs: HashMap<String, Entry>,
}

/// The command that a wrapper such as `xargs` runs.
struct Wrapped {
    words: Vec<Word>,
    /// Whether the wrapper's own part only reads.
    reading: Reading,
}

impl ProgramReaders {
    /// What it runs in turn is not counted: see `commands_run_by`.
    pub fn reading(&self, name: &str, words: &[Word], is_windows: bool) -> Reading {
        if self.versions.contains(name) && matches!(words, [word] if word.literal() == Some("--version")) {
            return Ok(());
        }
        let tables = is_windows.then_some(&self.windows).into_iter().chain([&self.everywhere]);
        let listed = tables.filter_map(|table| table.reading(name, words, 0)).next();
        listed.or_else(|| self.wrapped(name, words).map(|wrapped| wrapped.reading)).unwrap_or(Err(Objection::Unlisted))
    }

    pub fn commands_run_by(&self, name: &str, words: &[Word]) -> Vec<Vec<Word>> {
        if name == "find" {
            return split_find(words).0.into_iter().map(|command| command.iter().map(fill_in_path).collect()).collect();
        }
        let is_lookup = self.everywhere.reading(name, words, 0).is_some();
        self.wrapped(name, words).filter(|_| !is_lookup).map(|wrapped| wrapped.words).into_iter().collect()
    }

    pub fn is_wrapper(&self, name: &str) -> bool {
        self.wrappers.contains_key(name)
    }

    /// The programs and builtins that have an entry.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let Table { always, programs } = &self.everywhere;
        let keys = always.iter().chain(programs.keys()).chain(self.wrappers.keys()).chain(&self.versions);
        keys.filter_map(|key| key.split(' ').next())
    }

    fn wrapped(&self, name: &str, mut words: &[Word]) -> Option<Wrapped> {
        let entry = self.wrappers.get(name)?;
        let (mut own, mut operands) = (Arguments::default(), entry.max_operands.unwrap_or(0));
        let mut reading = if entry.only.is_some() { Ok(()) } else { Err(Objection::Unlisted) };
        while let Some((word, rest)) = words.split_first() {
            words = if word.literal() == Some("--") {
                rest
            } else if word.known_start().starts_with('-') {
                entry.take_option(words, &mut own).unwrap_or_else(|objection| {
                    reading = Err(objection);
                    rest
                })
            } else if word.known_start().contains('=') {
                reading = Err(Objection::to(word));
                rest
            } else if operands > 0 && !word.may_be_several() && !word.may_be_option() {
                operands -= 1;
                rest
            } else {
                break;
            };
        }
        let mut words = words.to_vec();
        if name == "xargs" && !words.is_empty() {
            fill_in_input(&own, &mut words);
        }
        Some(Wrapped { words, reading })
    }
}

/// `find` puts a path for `{}`, and its paths never start with a dash.
fn fill_in_path(word: &Word) -> Word {
    match word.known_start().split_once("{}") {
        Some(("", _)) => {
            Word::new(&word.source, Value::Partial { start: ".".into(), end: String::new(), several: true })
        }
        Some((start, _)) => {
            Word::new(&word.source, Value::Partial { start: start.into(), end: String::new(), several: true })
        }
        None => word.clone(),
    }
}

/// `xargs` puts its input after the words, or in place of the text that `-I` names.
fn fill_in_input(own: &Arguments, words: &mut Vec<Word>) {
    for placeholder in own.values_of(&["-I"]) {
        let holds_it =
            |word: &&mut Word| word.literal().zip(placeholder.literal()).is_none_or(|(text, name)| text.contains(name));
        words.iter_mut().filter(holds_it).for_each(|word| word.value = Value::Any);
    }
    // A later `-n` or `-L` turns `-I` off, so the input may follow in any case.
    words.push(Word::new("the input of xargs", Value::Any));
}

impl Table {
    /// `None` if neither `key` nor its subcommand has an entry.
    fn reading(&self, key: &str, words: &[Word], depth: usize) -> Option<Reading> {
        if self.always.contains(key) {
            return Some(Ok(()));
        }
        let entry = self.programs.get(key);
        let subcommand = |words: &[Word]| {
            let (word, rest) = words.split_first().filter(|_| depth < MAX_SUBCOMMANDS)?;
            self.reading(&format!("{key} {}", word.literal().filter(|text| !text.contains(' '))?), rest, depth + 1)
        };
        let Some(entry) = entry else { return subcommand(words) };
        let mut rest = words;
        while entry.subcommands && !rest.is_empty() {
            if let Some(reading) = subcommand(rest) {
                return Some(reading);
            }
            let after_option =
                rest[0].known_start().starts_with('-').then(|| entry.take_option(rest, &mut Arguments::default()));
            rest = after_option.and_then(Result::ok).unwrap_or_default();
        }
        Some(match entry.check {
            Some(check) => check.run(entry, words),
            None => entry.sort(words).map(drop),
        })
    }
}
