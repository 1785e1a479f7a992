//! A command prefix in whole words, and what it matches.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::syntax::{Word, program_name};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Rule {
    name: String,
    arguments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    /// It depends on a word whose value is not known yet.
    Maybe,
    Yes,
}

impl Rule {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// For `allow`: the rule's arguments come first, exactly as written.
    pub fn starts(&self, arguments: &[Word]) -> bool {
        self.arguments.len() <= arguments.len()
            && self.arguments.iter().zip(arguments).all(|(wanted, word)| word.literal() == Some(wanted))
    }

    /// For `ask` and `deny`: options may stand between the rule's words, and its own options anywhere.
    pub fn occurs_in(&self, arguments: &[Word]) -> Match {
        let (options, operands): (Vec<&str>, Vec<&str>) =
            self.arguments.iter().map(String::as_str).partition(|word| is_option(word));
        let options = options.iter().map(|option| has_option(arguments, option));
        options.fold(has_operands(arguments, &operands), Match::min)
    }
}

fn is_option(word: &str) -> bool {
    word.starts_with(['-', '+']) || (word.starts_with('/') && word.len() == 2)
}

fn has_operands(arguments: &[Word], wanted: &[&str]) -> Match {
    // `found[n]` says whether the words so far can be the first n wanted ones, with only options besides.
    let mut found = vec![Match::No; wanted.len() + 1];
    found[0] = Match::Yes;
    let mut follows_option = false;
    for word in arguments {
        let is_option = is_option(word.known_start());
        let can_skip = match word.literal() {
            _ if is_option || follows_option => Match::Yes,
            None if word.may_be_option() => Match::Maybe,
            _ => Match::No,
        };
        for count in (0..wanted.len()).rev() {
            let is_next = match word.literal() {
                Some(text) if text.eq_ignore_ascii_case(wanted[count]) => Match::Yes,
                None if word.may_be(wanted[count]) => Match::Maybe,
                _ => Match::No,
            };
            let reach = if word.may_be_several() { wanted.len() } else { count + 1 };
            let matched = found[count].min(is_next);
            found[count + 1..=reach].iter_mut().for_each(|later| *later = matched.max(*later));
            found[count] = found[count].min(can_skip);
        }
        follows_option = is_option && !word.known_start().contains('=');
    }
    found[wanted.len()]
}

fn has_option(arguments: &[Word], wanted: &str) -> Match {
    let given = || arguments.iter().filter_map(Word::literal).filter(|word| is_option(word));
    let is_abbreviation = |word: &str| {
        let name = word.split(['=', ':']).next().unwrap_or(word).to_lowercase();
        let is_long = wanted.starts_with("--") || wanted.chars().nth(1).is_some_and(char::is_uppercase);
        name == wanted.to_lowercase()
            || (is_long && !name.trim_start_matches('-').is_empty() && wanted.to_lowercase().starts_with(&name))
    };
    // `-rf` is also `-fr` and `-r -f`.
    let has_letter = |letter: char| given().any(|word| !word.starts_with("--") && word.contains(letter));
    if given().any(is_abbreviation) || (!wanted.starts_with("--") && wanted.chars().all(has_letter)) {
        Match::Yes
    } else if arguments.iter().any(|word| word.literal().is_none() && word.may_be_option()) {
        Match::Maybe
    } else {
        Match::No
    }
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut words = text.split_whitespace().map(str::to_owned);
        let name = words.next().filter(|name| !program_name(name).is_empty());
        match name {
            // A rule with these would never match, and a `deny` that does nothing must not pass unnoticed.
            Some(name) if !text.contains(['*', ';', '|', '&', '"', '\'']) => {
                Ok(Self { name, arguments: words.collect() })
            }
            _ => Err(format!(
                "the rule `{text:.80}` must be a command's first words, such as `git push`, with no wildcard, quote or operator"
            )),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)?;
        self.arguments.iter().try_for_each(|word| write!(formatter, " {word}"))
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.to_string()
    }
}
