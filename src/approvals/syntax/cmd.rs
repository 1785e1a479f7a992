//! Lines of cmd. It has no grammar to ask, so only plain commands, pipes and redirections are accepted.

use super::{Command, Step, Value, Word};
use crate::platform::Env;

/// Their arguments hold commands.
const KEYWORDS: &[&str] = &["if", "else", "for", "call", "start", "goto", "doskey"];
/// cmd computes these, so the environment does not list them.
const NUMERIC_VARIABLES: &[&str] = &["ERRORLEVEL", "RANDOM", "DATE", "TIME"];
/// cmd reads a variable's value as part of the line, so these would act.
const SPECIAL: &[char] = &['&', '|', '<', '>', '^', '"', '%', '!', '\n'];

pub fn steps(text: &str, env: &Env, cwd: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    for written in text.lines() {
        let line = expand(written, env, cwd);
        let is_odd = |character: char| matches!(character, '^' | '!') || (character.is_control() && character != '\t');
        if line.as_ref().is_none_or(|line| line.contains(is_odd) || line.matches('"').count() % 2 == 1) {
            steps.push(Step::unknown(written, "what this line does cannot be known before it runs"));
        }
        let line = line.unwrap_or_else(|| written.into()).replace('^', "");
        let merged = line.replace("2>&1", " ").replace("1>&2", " ").replace(">&2", " ");
        // cmd takes `a2>&1` as `a2` and a redirection, so the word would be misread here.
        if line.matches(">&").count()
            != line.matches(" 2>&1").count() + line.matches(" 1>&2").count() + line.matches(" >&2").count()
        {
            steps.push(Step::unknown(written, "this redirection is not understood"));
        }
        split_outside_quotes(&merged, &['&', '|']).into_iter().for_each(|part| command(part.trim(), &mut steps));
    }
    steps
}

/// `None` if a variable's value is unknown, or would be read as syntax.
fn expand(line: &str, env: &Env, cwd: &str) -> Option<String> {
    let pieces: Vec<&str> = line.split('%').collect();
    let value = |name: &str| {
        let set = env.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        match name.to_uppercase().as_str() {
            "" => Some("%".to_owned()),
            _ if set.is_some() => Some(set?.1.to_string_lossy().into_owned()).filter(|value| !value.contains(SPECIAL)),
            "CD" => Some(cwd.to_owned()).filter(|value| !value.contains(SPECIAL)),
            name => NUMERIC_VARIABLES.contains(&name).then(|| "0".into()),
        }
    };
    // Each side of a pipe is expanded a second time, in a cmd of its own.
    if pieces.len().is_multiple_of(2) || (line.contains("%%") && line.contains('|')) {
        return None;
    }
    pieces
        .iter()
        .enumerate()
        .map(|(index, piece)| if index % 2 == 0 { Some((*piece).to_owned()) } else { value(piece) })
        .collect()
}

fn split_outside_quotes<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let mut is_quoted = false;
    let is_separator = |character: char| {
        is_quoted ^= character == '"';
        !is_quoted && separators.contains(&character)
    };
    text.split(is_separator).collect()
}

fn command(source: &str, steps: &mut Vec<Step>) {
    let tokens = |text| split_outside_quotes(text, &[' ', '\t']).into_iter().filter(|token| !token.is_empty());
    let mut sections = split_outside_quotes(source.trim_start_matches(['@', '(', ' ']), &['>']).into_iter();
    let mut written: Vec<&str> = tokens(sections.next().unwrap_or_default()).collect();
    for section in sections.filter(|section| !section.is_empty()) {
        written.pop_if(|last| matches!(*last, "1" | "2"));
        let mut rest = tokens(section);
        if !rest.next().is_some_and(|target| target.eq_ignore_ascii_case("nul")) {
            steps.push(Step::change(source, "it writes to a file"));
        }
        written.extend(rest);
    }
    // A switch needs no space before it, as in `del/q`.
    if let Some((name, switches)) = written.first().and_then(|first| {
        first.find('/').filter(|at| *at > 0 && !first.contains(['"', ':', '.'])).map(|at| first.split_at(at))
    }) {
        written.splice(..1, [name, switches]);
    }
    let word = |token: &&str| {
        // A program reads `\"` as a quote within a word, and so divides its words differently.
        Word::new(token, if token.contains("\\\"") { Value::Any } else { Value::Literal(token.replace('"', "")) })
    };
    let words: Vec<Word> = written.iter().map(word).collect();
    let name = written.first().map(|name| name.to_lowercase()).unwrap_or_default();
    let has_group = source.starts_with(['(', ')']) || source.starts_with("@(");
    if has_group || KEYWORDS.contains(&name.as_str()) || name.contains([',', ';', '=', '(', '<']) {
        steps.push(Step::unknown(source, "what this does cannot be known before it runs"));
        // Any word may start a command, which a `deny` rule should find.
        let starts = (0..words.len()).take(super::MAX_DEPTH);
        steps.extend(starts.filter_map(|start| Command::from_words(source, &words[start..])).map(Step::Run));
    } else {
        steps.extend(Command::from_words(source, &words).map(Step::Run));
    }
}
