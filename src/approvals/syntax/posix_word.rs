//! Words of bash, zsh and sh: quoting, globs and expansions.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::{
    Dialect, MAX_DEPTH, Word,
    posix::{Walker, children},
    word::ValueBuilder,
};

/// Expansions that only give text. Others can assign, or evaluate a variable's value as code.
static PLAIN_EXPANSION: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"([A-Za-z_][A-Za-z0-9_]*(\[([0-9]+|[@*])\])?|[0-9]+|[@*#?$!])";
    let operation = r#"(:?[-+]|[#%/^,])[^$`'"\\(){}\n]*|:[0-9]+(:[0-9]+)?"#;
    Regex::new(&format!(r"^\$([A-Za-z0-9_]+|[@*#?$!-]|\{{#?{name}({operation})?\}})$")).expect("the pattern is valid")
});

impl Walker<'_> {
    /// Also records the steps that expanding it would take.
    pub fn word(&mut self, node: Node) -> Word {
        let mut value = ValueBuilder::default();
        self.piece(node, false, &mut value);
        let source = self.source(node);
        // The grammar gives `{a,b}` in pieces, so look at the whole word.
        let has_bare_brace = node.kind() == "word"
            || children(node).iter().any(|piece| piece.kind() == "word" && self.source(*piece).contains('{'));
        let braced = source.split_once('{').and_then(|(_, rest)| rest.rsplit_once('}'));
        if has_bare_brace && braced.is_some_and(|(inner, _)| inner.contains(',') || inner.contains("..")) {
            let start =
                source.split(|character: char| !(character.is_alphanumeric() || "./_-".contains(character))).next();
            value = ValueBuilder::default();
            value.text(start.unwrap_or_default());
            if source.contains(['$', '`']) { value.unknown_words() } else { value.wildcard() }
        }
        Word::new(source, value.finish())
    }

    fn piece(&mut self, node: Node, is_quoted: bool, value: &mut ValueBuilder) {
        let source = self.source(node);
        let expand = |value: &mut ValueBuilder| if is_quoted { value.unknown_text() } else { value.unknown_words() };
        match node.kind() {
            "word" | "number" | "extglob_pattern" if node.child_count() == 0 => self.bare_text(node, value),
            "raw_string" => value.text(source.trim_matches('\'')),
            // sh knows no `$'…'`, and would end the quote at `\'`.
            "ansi_c_string" if !source.contains("\\'") => value.unknown_text(),
            "string" => self.quoted_text(node, value),
            "concatenation" => {
                let pieces = children(node);
                if pieces.windows(2).any(|pair| pair[0].end_byte() != pair[1].start_byte()) {
                    self.not_understood(node);
                }
                pieces.into_iter().for_each(|piece| self.piece(piece, is_quoted, value));
            }
            "brace_expression" => value.wildcard(),
            "$" if self.is_plain_dollar(node.end_byte()) => value.text("$"),
            "simple_expansion" | "expansion" if self.is_plain_expansion(node) => match source.trim_start() {
                "$HOME" | "${HOME}" => absolute_path(value),
                "$PWD" | "${PWD}" if is_quoted => absolute_path(value),
                "$?" | "$#" | "$$" => {
                    value.text("0");
                    value.unknown_text();
                }
                name if name.contains('@') => value.unknown_words(),
                _ => expand(value),
            },
            "arithmetic_expansion" if is_constant_arithmetic(source) => value.unknown_text(),
            "command_substitution" => {
                // The shell rereads the text between backquotes with its escapes removed, and ends it at any backquote.
                let backquoted = source.trim_start().strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
                let is_reread = |inner: &str| {
                    inner.contains(['`', '#']) || ["\\\\", "\\$", "\\\""].iter().any(|escape| inner.contains(escape))
                };
                if backquoted.is_some_and(is_reread) || source.trim_start().starts_with("$((") {
                    self.not_understood(node);
                }
                self.statements(node);
                if is_quoted && source == "$(pwd)" { absolute_path(value) } else { expand(value) }
            }
            "process_substitution" => {
                self.statements(node);
                absolute_path(value);
            }
            _ => {
                self.not_understood(node);
                value.unknown_words();
                self.find_commands(node);
            }
        }
    }

    /// Within what is not understood, so that a `deny` rule still finds its command.
    fn find_commands(&mut self, node: Node) {
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            for child in children(node) {
                if child.kind() == "command" { self.statement(child) } else { self.find_commands(child) }
            }
            self.depth -= 1;
        }
    }

    fn is_plain_expansion(&self, node: Node) -> bool {
        // zsh evaluates the subscript in `$name[…]` as arithmetic.
        let is_subscripted = self.dialect == Dialect::Zsh && self.text[node.end_byte()..].starts_with('[');
        PLAIN_EXPANSION.is_match(self.source(node).trim_start()) && !is_subscripted
    }

    fn is_plain_dollar(&self, end: usize) -> bool {
        let is_quoted = self.text[..end - 1].matches('"').count() % 2 == 1;
        self.text[end..].chars().next().is_none_or(|next| " \t\n/|).,:;%".contains(next) || (next == '"' && is_quoted))
    }

    fn bare_text(&mut self, node: Node, value: &mut ValueBuilder) {
        let mut characters = self.source(node).char_indices();
        while let Some((index, character)) = characters.next() {
            let starts_word =
                index == 0 && node.prev_sibling().is_none_or(|before| before.end_byte() < node.start_byte());
            match character {
                '\\' => match characters.next() {
                    Some((_, '\n')) | None => self.not_understood(node),
                    Some((_, escaped)) => value.character(escaped),
                },
                '*' | '?' | '[' | ']' => value.wildcard(),
                '~' if starts_word => absolute_path(value),
                '=' if starts_word && self.dialect == Dialect::Zsh && self.source(node).len() > 1 => {
                    absolute_path(value)
                }
                // Globs under zsh's `extended_glob`.
                '^' | '#' if starts_word && self.dialect == Dialect::Zsh => value.wildcard(),
                '$' if self.is_plain_dollar(node.start_byte() + index + 1) => value.text("$"),
                '$' | '`' | '\'' | '"' | '(' | ')' | '<' | '>' | '|' | '&' | ';' | ' ' | '\t' | '\n' => {
                    value.unknown_words();
                    return self.not_understood(node);
                }
                _ => value.character(character),
            }
        }
    }

    fn quoted_text(&mut self, node: Node, value: &mut ValueBuilder) {
        let mut from = node.start_byte() + 1;
        for expansion in children(node).into_iter().filter(|part| part.is_named() && part.kind() != "string_content") {
            // The grammar counts blanks before an expansion as part of it.
            let start = expansion.end_byte() - self.source(expansion).trim_start().len();
            self.quoted_run(node, from, start, value);
            self.piece(expansion, true, value);
            from = expansion.end_byte();
        }
        self.quoted_run(node, from, node.end_byte().saturating_sub(1), value);
    }

    fn quoted_run(&mut self, string: Node, from: usize, to: usize, value: &mut ValueBuilder) {
        let Some(text) = self.text.get(from..to) else { return self.not_understood(string) };
        let mut characters = text.char_indices();
        while let Some((index, character)) = characters.next() {
            match character {
                '\\' => match characters.next() {
                    Some((_, escaped @ ('$' | '`' | '"' | '\\'))) => value.character(escaped),
                    Some((_, '\n')) => {}
                    Some((_, other)) => value.text(&format!("\\{other}")),
                    None => self.not_understood(string),
                },
                '$' if from + index + 1 == to || self.is_plain_dollar(from + index + 1) => value.text("$"),
                '$' if text[index..].starts_with("$\\|") => value.text("$"),
                '$' | '`' | '"' => {
                    value.unknown_text();
                    return self.not_understood(string);
                }
                _ => value.character(character),
            }
        }
    }
}

fn absolute_path(value: &mut ValueBuilder) {
    value.text("/");
    value.unknown_text();
}

/// A name in arithmetic is evaluated in turn, and a subscript in its value can run a command.
fn is_constant_arithmetic(source: &str) -> bool {
    let inner = source.trim_start().strip_prefix("$((").and_then(|rest| rest.strip_suffix("))"));
    inner.is_some_and(|inner| {
        inner.chars().all(|character| character.is_ascii_digit() || " +-*/%()".contains(character))
    })
}
