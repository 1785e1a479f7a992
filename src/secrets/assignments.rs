//! Finds a secret by what stands before it: a name, as in `password = …`, or a URL's user.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, MatchKind};
use regex::Regex;

use super::{
    detector::Span,
    names::Name,
    values::{self, Form},
};

/// One of these, in small letters, capitalised or in capitals, is in every place worth a closer look.
const KEYWORDS: &str = "pass pwd _pw secret token key auth cred _pat sig= bearer secure :// curl";
/// Longer names are not written by people.
const MAX_NAME_BYTES: usize = 100;
/// Room for the longest tokens. Of a longer value, the start is masked.
const MAX_VALUE_BYTES: usize = 4096;

static KEYWORD: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let spellings = |word: &str| [word.to_owned(), word[..1].to_uppercase() + &word[1..], word.to_uppercase()];
    let literals = KEYWORDS.split(' ').flat_map(spellings);
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(literals).expect("a few literals build")
});

/// What leads from the end of a name to its value.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?x-u)^(?:
            \\?["']\ +value\ *=\ *                                    # <add key="Password" value="…"
          | ["']?\r?\n[\ \t]+value:\ +                                # name: DB_PASSWORD, and value: … below it
          | \ *:\ *&?[A-Za-z]+\??\ +=\ +                              # password: str = …
          | (?:\\?["'])?[\]}]?[\ \t]*(?:=>|:=|\?=|[=!]==?|=|:)[\ \t]*  # password=…, "password": …, ['password'] => …
          | ["'],\ * | \(                                             # define('DB_PASSWORD', '…'), setPassword("…")
          | (?:\ [a-z]+="(?u:[^"\n])*")*> | [\ \t]+                   # <password>…, --password …
        )"#,
    )
});
/// The password in `scheme://user:password@host`, from the `://` on. It may hold an `@` itself.
static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| regex(r#"^://[^\s:/"'<>]*:([^\s/"<>\x00-\x1f]+)@[\w\[]"#));
static URL_TOKEN: LazyLock<Regex> = LazyLock::new(|| regex(r"^://([A-Za-z0-9_\-]+)[:@][^\s/]"));
static SCHEME: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?i-u:bearer:?|basic|token|bot|ssws|apikey) +([A-Za-z0-9_\-.~+/]+=*)"));
static CURL_USER: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^curl(?:\.exe)? (?:[^\n|;]{0,200} )?(?:-u|--user) *["']?[^\s:"']+:([^\s"']+)"#));
static SECURE_STRING: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^(?i-u:securestring(?: +-(?:string|asplaintext|force))*) +(?:'([^'\n]+)'|"([^"\n]+)")"#));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub fn find(text: &str, spans: &mut Vec<Span>) {
    let mut from = 0;
    while let Some(found) = KEYWORD.find(&text.as_bytes()[from..]) {
        let (start, end) = (from + found.start(), from + found.end());
        let keyword = &text[start..end];
        let (span, next) = match keyword.as_bytes()[..3].to_ascii_lowercase().as_slice() {
            b"://" => (in_url(text, start), end),
            b"bea" => (after_scheme(text, start), end),
            b"cur" => (captured(&CURL_USER, text, start, "password"), end),
            b"sec" if keyword.eq_ignore_ascii_case("secure") => {
                (captured(&SECURE_STRING, text, start, "password"), end)
            }
            _ => {
                let name = name_around(text, start);
                (after_name(text, name.clone()), name.end.max(start + 1))
            }
        };
        from = span.as_ref().map_or(next, |span| span.range.end.max(next));
        spans.extend(span);
    }
}

/// The text from `start` on, as far as a value can reach. The bound keeps the work on one endless line linear.
fn ahead(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + MAX_VALUE_BYTES)]
}

/// The group of `pattern` that matches at `start`.
fn group(pattern: &Regex, text: &str, start: usize) -> Option<Range<usize>> {
    let text = ahead(text, start);
    // Finding the groups is the slow part, and most places do not match.
    let found = pattern.is_match(text).then(|| pattern.captures(text))??.iter().skip(1).flatten().next()?;
    Some(start + found.start()..start + found.end())
}

fn captured(pattern: &Regex, text: &str, start: usize, name: &str) -> Option<Span> {
    let range = group(pattern, text, start)?;
    values::is_secret(&text[range.clone()], Name::Password, Form::Literal).then(|| Span::new(range, name))
}

fn in_url(text: &str, start: usize) -> Option<Span> {
    let authority = ahead(text, start + "://".len()).split(['/', ' ', '\n']).next()?;
    if !authority.contains('@') {
        return None;
    }
    // A token may stand in the user's place, alone or before a fixed word.
    let token = group(&URL_TOKEN, text, start).filter(|token| values::is_random(&text[token.clone()]));
    let password = captured(&URL_PASSWORD, text, start, "password");
    match (token, password) {
        (Some(token), Some(password)) => Some(Span::new(token.start..password.range.end, "password")),
        (token, password) => password.or(token.map(|token| Span::new(token, "token"))),
    }
}

/// `Bearer …`, and the other schemes of an `Authorization` header.
fn after_scheme(text: &str, start: usize) -> Option<Span> {
    let range = group(&SCHEME, text, start)?;
    let value = &text[range.clone()];
    let is_base64 = text[start..].starts_with("Basic") && value.len().is_multiple_of(4);
    let kind = if is_base64 { Name::Password } else { Name::Token };
    values::is_secret(value, kind, Form::Literal).then(|| Span::new(range, "token"))
}

fn name_around(text: &str, keyword: usize) -> Range<usize> {
    let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let (before, after) = text.as_bytes().split_at(keyword);
    keyword - before.iter().rev().take(MAX_NAME_BYTES).take_while(in_name).count()
        ..keyword + after.iter().take(MAX_NAME_BYTES).take_while(in_name).count()
}

fn after_name(text: &str, name_range: Range<usize>) -> Option<Span> {
    let (before, name) = (&text[..name_range.start], &text[name_range.clone()]);
    let separator = SEPARATOR.find(ahead(text, name_range.end))?.as_str();
    let start = name_range.end + separator.len();
    let rest = ahead(text, start);
    let (is_option, is_quoted) = (name.starts_with('-'), opening_quote(rest).is_some());
    let (is_tight, is_element) = (separator == "=", separator == ">" || separator.ends_with("\">"));
    let is_assignment = match separator.trim_start_matches(['"', '\'']).trim_end() {
        // As in .netrc. In prose, `password` is followed by anything.
        "" => is_option || is_quoted || matches!(name, "password" | "token" | "Token") || name.contains('_'),
        _ if is_element => before.ends_with('<'),
        "," | "(" => is_quoted,
        comparison if comparison.ends_with("==") || comparison.ends_with("!=") => is_quoted,
        // A test's verdict.
        ":" if name == "PASS" => false,
        // A path such as `/etc/passwd: …` or `auth/token.rs:12`.
        ":" if before.ends_with(['/', '\\']) && !separator.starts_with(['"', '\'']) => false,
        // Not `Token::New`, nor a placeholder.
        _ => is_quoted || !(rest.starts_with(':') || before.ends_with('[')),
    };
    let mut kind = Name::of(name).filter(|_| is_assignment)?;
    if let Some(span) = after_scheme(text, start + opening_quote(rest).map_or(0, str::len)) {
        return Some(span);
    }
    if separator.trim().is_empty() && !is_option && name != "password" {
        kind = Name::Doubtful;
    }
    let margin = before.trim_end_matches("export ").trim_end_matches([' ', '\t']);
    let starts_line = margin.is_empty() || margin.ends_with('\n');
    let (value, form) = match opening_quote(rest) {
        Some(quote) => (quoted(rest, quote), Form::Literal),
        None => {
            // In a `.env` file, a value runs to the end of its line.
            let is_variable = is_tight && !name.contains(|c: char| c.is_ascii_lowercase());
            let takes_symbols = is_variable && starts_line && !rest.starts_with(['$', '`']);
            let value = 0..unquoted_length(rest, takes_symbols, is_tight);
            let form = match (is_element, is_variable) {
                (true, _) => Form::Literal,
                (_, true) => Form::Assigned,
                _ => Form::Bare,
            };
            (value, form)
        }
    };
    let is_prose =
        separator.trim().is_empty() && !is_quoted && !rest[value.clone()].contains(|c: char| c.is_ascii_digit());
    (!is_prose && values::is_secret(&rest[value.clone()], kind, form))
        .then(|| Span::new(start + value.start..start + value.end, name.trim_start_matches(['-', '.'])))
}

fn opening_quote(text: &str) -> Option<&'static str> {
    ["\"", "'", "\\\""].into_iter().find(|quote| text.starts_with(quote))
}

/// What is inside the quotes that `text` starts with. Without a closing quote, the first word.
fn quoted(text: &str, quote: &str) -> Range<usize> {
    let line = text[quote.len()..].split(['\r', '\n']).next().unwrap_or_default();
    let mut ends = line.match_indices(quote).map(|(at, _)| at);
    let end = ends.find(|&at| quote != "\"" || !line[..at].ends_with('\\'));
    quote.len()..quote.len() + end.unwrap_or_else(|| unquoted_length(line, true, false))
}

fn unquoted_length(text: &str, takes_symbols: bool, may_be_in_query: bool) -> usize {
    let ends_value = |c: char| {
        c.is_whitespace() || c.is_control() || (!takes_symbols && (";,\"'`".contains(c) || c == '&' && may_be_in_query))
    };
    let value = text.split(ends_value).next().unwrap_or_default();
    let value = value.split("</").next().unwrap_or_default().split("\\n").next().unwrap_or_default();
    value.trim_end_matches(if takes_symbols { &[';'][..] } else { &[')', '}', ']', '.', ':', '\\', '>'] }).len()
}
