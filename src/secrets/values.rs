//! Whether the value beside a secret's name is a secret, and not a word, a path, a template or code.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use super::names::Name;

/// A shorter value is a setting, such as `true` or `3600`.
const MIN_BYTES: usize = 6;
/// Few words are longer.
const MAX_WORD_BYTES: usize = 14;
/// Generated keys are longer.
const MIN_RANDOM_BYTES: usize = 16;
/// More kinds of symbol than a template or a line of code has.
const MIN_NOISE_SYMBOLS: usize = 10;

/// How a value was written.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// In the environment, where nothing is code.
    Variable,
    /// As in `NAME=value`.
    Assigned,
    /// In quotes, a URL or an XML element.
    Literal,
    /// As in `name = value` or `name: value`, where it may be code.
    Bare,
}

/// A reference to a variable, a template, a hint to the reader, or what another tool has masked.
static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?ix-u) ^\$(?:env:|global:|script:)?[a-z_][a-z_.]*[0-9]?$ | ^\$[a-z0-9]*_[a-z0-9_]*$ | \$[{(] | \{\{ | \#\{
        | ^%[a-z0-9_]+%$ | ^%\( | ^[\[<{(] | \*\*\* | ^x+$ | xxxxx | \.\.\.$
        | ^(?:your|change|replace|insert|enter|put)[-_\x20] | [-_\x20]here$ | redacted | placeholder",
    )
    .expect("the pattern is valid")
});
static PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:[.~]{0,2}/|[A-Za-z]:[\\/]|\.{0,2}\\|[a-z]+://)").expect("the pattern is valid"));
/// A call, an index or a generic type; or names that are joined as members are.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^[&*!@$:]?[A-Za-z_][\w.:?!>\-]*[(\[<]|^[&*!@$]?(?:[A-Za-z_]{2,}\d{0,3}[A-Za-z_]*(?:\.|::|->|\?\.))+[A-Za-z_]+\d{0,3}[A-Za-z_]*[!?]?$")
        .expect("the pattern is valid")
});
static SECRET_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i-u)pass|secret|token|key|auth|cred|pwd").expect("the pattern is valid"));

pub fn is_secret(value: &str, name: Name, form: Form) -> bool {
    if value.len() < MIN_BYTES || is_word(value) {
        return false;
    }
    if is_noise(value) {
        return true;
    }
    // Base64 can start with a slash too.
    let is_path = PATH.is_match(value) && !(is_random(value) && value.contains(['+', '=']));
    if is_path || (form != Form::Variable && STAND_IN.is_match(value)) {
        return false;
    }
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_words = value.chars().all(|c| c.is_alphabetic() || "_-.:, '*".contains(c)) && !is_random(value);
    let is_name = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') && !is_random(value);
    let is_not_a_value = match form {
        Form::Variable => false,
        Form::Assigned => CODE.is_match(value) && value.contains('.') && !has_digit,
        // The name of a setting or of a stored secret, or a message about one.
        Form::Literal if is_words => {
            (SECRET_WORD.is_match(value) && !value.chars().all(char::is_lowercase))
                || (value.contains(' ') && is_sentence(value))
        }
        Form::Literal => value.contains(' ') && is_sentence(value),
        Form::Bare if is_words => SECRET_WORD.is_match(value) || !value.contains('-') || CODE.is_match(value),
        Form::Bare if value.starts_with("0x") && value.len() <= "0xffffffff".len() => true,
        Form::Bare => CODE.is_match(value) || (is_name && value.contains('_') && SECRET_WORD.is_match(value)),
    };
    !is_not_a_value
        && match name {
            Name::Password => value.contains(char::is_alphanumeric),
            Name::Token if form == Form::Variable => value.contains(char::is_alphabetic),
            Name::Token => {
                is_random(value) || (has_digit && value.contains(char::is_alphabetic) && !value.contains(' '))
            }
            Name::Doubtful => is_random(value),
        }
}

/// Letters that could be said aloud, in the case of a word: `postgres`, `Required`, `ENABLED`.
fn is_word(value: &str) -> bool {
    let rest = || value.chars().skip(1);
    let has_one_case = rest().all(char::is_lowercase) || value.chars().all(char::is_uppercase);
    let mut consonants = value.split(|c: char| !c.is_ascii() || "aeiouyAEIOUY".contains(c));
    value.len() <= MAX_WORD_BYTES
        && value.starts_with(char::is_alphabetic)
        && has_one_case
        && consonants.all(|run| run.len() < 5)
}

/// Characters drawn from the whole keyboard, which would otherwise pass for a template or a sentence.
fn is_noise(value: &str) -> bool {
    let symbols: BTreeSet<u8> = value.bytes().filter(u8::is_ascii_punctuation).collect();
    let words = value.as_bytes().chunk_by(|a, b| a.is_ascii_lowercase() && b.is_ascii_lowercase());
    symbols.len() >= MIN_NOISE_SYMBOLS && words.count() * 10 >= value.len() * 8
}

fn is_sentence(value: &str) -> bool {
    value.starts_with(|c: char| c.is_uppercase() || c == ' ') || value.ends_with(['.', ':', ' ', '?'])
}

/// Whether it switches between digits, small letters and capitals more often than names and words do.
pub fn is_random(value: &str) -> bool {
    let is_switch = |pair: &&[u8]| {
        let (a, b) = (pair[0], pair[1]);
        (a.is_ascii_digit() && b.is_ascii_alphabetic())
            || (a.is_ascii_alphabetic() && b.is_ascii_digit())
            || (a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let switches = value.as_bytes().windows(2).filter(is_switch).count();
    value.len() >= MIN_RANDOM_BYTES && !value.contains(' ') && switches * 5 >= value.len()
}
