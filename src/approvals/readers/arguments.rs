//! Sorts a program's words into options and operands, as `getopt` would, against an entry of `programs.yaml`.

use serde::Deserialize;

use super::{Objection, checks::Check};
use crate::approvals::syntax::{Value, Word};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    /// The only options allowed, besides `values`.
    pub only: Option<Vec<String>>,
    /// Options that make it write or run something.
    pub except: Vec<String>,
    /// Harmless options that take a value.
    pub values: Vec<String>,
    pub max_operands: Option<usize>,
    /// Its options may be followed by a subcommand, which has an entry of its own.
    pub subcommands: bool,
    pub check: Option<Check>,
}

#[derive(Default)]
pub struct Arguments<'a> {
    /// Each with its value, if it takes one.
    pub options: Vec<(String, Option<Word>)>,
    pub operands: Vec<&'a Word>,
}

impl Arguments<'_> {
    pub fn values_of<'s>(&'s self, names: &'s [&str]) -> impl Iterator<Item = &'s Word> {
        self.options.iter().filter(|(name, _)| names.contains(&name.as_str())).filter_map(|(_, value)| value.as_ref())
    }

    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|(given, _)| given == name)
    }
}

impl Entry {
    pub fn sort<'a>(&self, mut words: &'a [Word]) -> Result<Arguments<'a>, Objection> {
        let (mut sorted, mut options_ended) = (Arguments::default(), false);
        let is_strict = self.only.is_some() || !self.except.is_empty() || self.max_operands.is_some();
        while let Some(word) = words.first() {
            // Under `except`, an unlisted option may take the `--` as its value. So written options are still checked.
            let is_trusted_end = options_ended && (self.only.is_some() || word.literal().is_none());
            if word.literal() == Some("--") && !options_ended {
                let follows_unlisted =
                    sorted.options.last().is_some_and(|(name, value)| value.is_none() && !name.contains('='));
                options_ended = self.only.is_some() || !follows_unlisted || !sorted.operands.is_empty();
                words = &words[1..];
            } else if is_strict && !is_trusted_end && word.may_be_option() && word.literal() != Some("-") {
                words = self.take_option(words, &mut sorted)?;
            } else {
                let is_too_many = |most| sorted.operands.len() >= most || word.may_be_several();
                if self.max_operands.is_some_and(is_too_many) {
                    return Err(Objection::to(word));
                }
                sorted.operands.push(word);
                words = &words[1..];
            }
        }
        Ok(sorted)
    }

    /// Takes the option that `words` starts with, and gives the rest.
    pub fn take_option<'a>(&self, words: &'a [Word], sorted: &mut Arguments) -> Result<&'a [Word], Objection> {
        let (word, rest) = (&words[0], &words[1..]);
        let text = word.known_start();
        let is_listed = |list: &[String], name: &str| list.iter().any(|listed| listed == name);
        let is_allowed = |name: &str| match &self.only {
            Some(only) => is_listed(only, name),
            None if name.starts_with("--") => !self.except.iter().any(|listed| listed.starts_with(name)),
            None => !is_listed(&self.except, name),
        };
        let mut take_value = |name: &str, attached: Option<&str>| {
            let (value, rest) = match (attached, rest.split_first()) {
                (Some(text), _) if word.literal().is_some() => {
                    (Word::new(&word.source, Value::Literal(text.into())), rest)
                }
                (Some(_), _) => (word.clone(), rest),
                (None, Some((next, rest))) if word.literal().is_some() && self.can_be_value(next) => {
                    (next.clone(), rest)
                }
                (None, next) => return Err(Objection::to(next.map_or(word, |(next, _)| next))),
            };
            sorted.options.push((name.into(), Some(value)));
            Ok(rest)
        };
        if text.starts_with("--") || self.only.as_ref().is_some_and(|only| text.len() > 2 && is_listed(only, text)) {
            let (name, attached) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
            if is_listed(&self.values, name) {
                return take_value(name, attached);
            }
            if !is_allowed(name) || (word.literal().is_none() && attached.is_none()) {
                return Err(Objection::to(word));
            }
            sorted.options.push((text.into(), None));
            return Ok(rest);
        }
        let mut flags = Vec::new();
        for (at, letter) in text.char_indices().skip(1) {
            let name = format!("-{letter}");
            if is_listed(&self.values, &name) {
                let rest = take_value(&name, Some(&text[at + letter.len_utf8()..]).filter(|value| !value.is_empty()));
                sorted.options.splice(..0, flags);
                return rest;
            }
            if !is_allowed(&name) {
                return Err(Objection::to(word));
            }
            flags.push((name, None));
        }
        sorted.options.extend(flags);
        if word.literal().is_some() { Ok(rest) } else { Err(Objection::to(word)) }
    }

    /// Under `except`, an unlisted option before this one may have taken its name as a value. Then the word is an
    /// option after all, so it must be harmless as one too.
    fn can_be_value(&self, word: &Word) -> bool {
        let is_harmless_option = || {
            word.literal().is_some() && self.take_option(std::slice::from_ref(word), &mut Arguments::default()).is_ok()
        };
        !word.may_be_several() && (self.only.is_some() || !word.may_be_option() || is_harmless_option())
    }
}
