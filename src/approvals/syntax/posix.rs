//! Statements of bash, zsh and sh, from tree-sitter's bash grammar.
//!
//! That grammar is made for editors, and is lenient where a shell is not. So only listed kinds of node are accepted,
//! and the text between nodes is checked too.

use tree_sitter::{Node, Parser};

use super::{Command, Dialect, MAX_DEPTH, Step, Value, Word};

/// Statements that only arrange other statements.
const CONTAINERS: &[&str] = &[
    "program",
    "list",
    "pipeline",
    "subshell",
    "compound_statement",
    "do_group",
    "if_statement",
    "elif_clause",
    "else_clause",
    "while_statement",
    "for_statement",
    "case_statement",
    "case_item",
    "negated_command",
    "variable_assignments",
];
const PUNCTUATION: &[&str] = &[
    ";", "&", "&&", "||", "|", "|&", "(", ")", "{", "}", "!", ";;", "if", "then", "elif", "else", "fi", "while",
    "until", "for", "in", "do", "done", "case", "esac", "$(", "<(", ">(", "`",
];
/// The grammar takes these for a command's name in places where the shell does not.
const RESERVED: &[&str] = &[
    "{",
    "}",
    "!",
    "if",
    "then",
    "elif",
    "else",
    "fi",
    "while",
    "until",
    "for",
    "do",
    "done",
    "case",
    "esac",
    "coproc",
    "function",
    "select",
    "repeat",
    "foreach",
    "nocorrect",
    "-",
];
const HARMLESS_TARGETS: &[&str] = &["/dev/null", "/dev/stdout", "/dev/stderr"];
/// `[[ ]]` evaluates these operators' operands as arithmetic, which can run commands.
const ARITHMETIC_TESTS: &[&str] = &["-eq", "-ne", "-lt", "-le", "-gt", "-ge"];

pub fn steps(text: &str, dialect: Dialect) -> Vec<Step> {
    // As the shell is given it.
    let all_crlf = text.matches("\r\n").count() == text.matches('\n').count();
    let text = if all_crlf { text.replace("\r\n", "\n") } else { text.to_owned() };
    let mut parser = Parser::new();
    let tree = parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok().and_then(|()| parser.parse(&text, None));
    let Some(tree) = tree else { return vec![Step::unknown("", "it could not be parsed")] };
    let mut walker = Walker { text: &text, dialect, steps: Vec::new(), depth: 0 };
    let root = tree.root_node();
    let outside = [&text[..root.start_byte()], &text[root.end_byte()..]];
    if root.has_error() || !outside.into_iter().all(is_blank) {
        walker.steps.push(Step::unknown("", "it could not be parsed"));
    }
    if text.contains(|character: char| character.is_control() && !matches!(character, '\n' | '\t')) {
        walker.steps.push(Step::unknown("", "it holds a control character"));
    }
    walker.statement(root);
    walker.steps
}

pub(super) struct Walker<'a> {
    pub text: &'a str,
    pub dialect: Dialect,
    pub steps: Vec<Step>,
    pub depth: usize,
}

pub(super) fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn is_blank(gap: &str) -> bool {
    gap.replace("\\\n", "").chars().all(|character| matches!(character, ' ' | '\t' | '\n'))
}

impl<'a> Walker<'a> {
    pub fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn between(&self, left: Node, right: Node) -> &'a str {
        self.text.get(left.end_byte()..right.start_byte()).unwrap_or("?")
    }

    pub fn not_understood(&mut self, node: Node) {
        self.steps.push(Step::unknown(self.source(node), "what this does cannot be known before it runs"));
    }

    pub fn statement(&mut self, node: Node) {
        if self.depth >= MAX_DEPTH {
            return self.not_understood(node);
        }
        self.depth += 1;
        match node.kind() {
            kind if CONTAINERS.contains(&kind) => self.statements(node),
            kind if !node.is_named() && PUNCTUATION.contains(&kind) => {}
            "command" | "declaration_command" | "unset_command" | "redirected_statement" => self.command(node),
            "test_command" => self.test(node),
            "variable_assignment" => self.assignment(node, false),
            "variable_name" => self.assign(node, node),
            "comment" => self.comment(node),
            "function_definition" => {
                self.steps.push(Step::unknown(self.source(node), "it defines a function"));
                children(node).into_iter().skip(1).filter(Node::is_named).for_each(|child| self.statement(child));
            }
            _ => drop(self.word(node)),
        }
        self.depth -= 1;
    }

    pub fn statements(&mut self, node: Node) {
        let parts = children(node);
        let is_simple = |part: Node| matches!(part.kind(), "command" | "variable_assignment" | "redirected_statement");
        let is_sound = |pair: &[Node]| {
            let gap = self.between(pair[0], pair[1]);
            let run_together = is_simple(pair[0]) && pair[1].is_named() && gap.replace("\\\n", "").is_empty();
            is_blank(gap) && !run_together
        };
        if !parts.windows(2).all(is_sound) {
            self.not_understood(node);
        }
        parts.into_iter().for_each(|part| self.statement(part));
    }

    fn comment(&mut self, node: Node) {
        let before = self.text[..node.start_byte()].trim_end_matches("\\\n");
        let starts_a_word = before.is_empty() || before.ends_with([' ', '\t', '\n', ';']);
        if !starts_a_word || before.strip_suffix([' ', '\t', ';']).is_some_and(|rest| rest.ends_with('\\')) {
            self.not_understood(node);
        }
    }

    fn command(&mut self, node: Node) {
        let mut words = Vec::new();
        self.command_parts(node, &mut words);
        if words.first().is_some_and(|name| RESERVED.contains(&name.source.as_str())) {
            self.not_understood(node);
        }
        self.steps.extend(Command::from_words(self.source(node), &words).map(Step::Run));
    }

    /// Gathers a command's words, which the grammar also hangs on its redirections.
    fn command_parts(&mut self, node: Node, words: &mut Vec<Word>) {
        let parts = children(node);
        self.check_spacing(node, &parts);
        for (index, part) in parts.into_iter().enumerate() {
            match part.kind() {
                "command" | "declaration_command" | "unset_command" | "command_name" => self.command_parts(part, words),
                "file_redirect" | "herestring_redirect" | "heredoc_redirect" => {
                    let trailing = self.redirection(part);
                    // After a pipeline or a list, they would be taken for a command of their own.
                    if words.is_empty() && !trailing.is_empty() {
                        self.not_understood(node);
                    }
                    words.extend(trailing);
                }
                "variable_assignment" => self.assignment(part, true),
                _ if index == 0 && node.kind() == "redirected_statement" => self.statement(part),
                _ if part.kind() == "variable_name" || (!part.is_named() && part.kind() != "$") => {
                    words.push(Word::new(self.source(part), Value::Literal(self.source(part).into())));
                }
                _ => words.push(self.word(part)),
            }
        }
    }

    /// A command's words stand apart, on one line. Otherwise the shell would divide them differently.
    fn check_spacing(&mut self, node: Node, parts: &[Node]) {
        let is_sound = |pair: &[Node]| {
            let gap = self.between(pair[0], pair[1]).replace("\\\n", "");
            let needs_no_space = !pair[0].is_named()
                || pair[0].kind() == "file_descriptor"
                || self.source(pair[1]).starts_with(['<', '>', '&', '|']);
            gap.chars().all(|character| matches!(character, ' ' | '\t')) && (needs_no_space || !gap.is_empty())
        };
        if !parts.windows(2).all(is_sound) {
            self.not_understood(node);
        }
    }

    /// Gives the words that follow the target, which belong to the command.
    fn redirection(&mut self, node: Node) -> Vec<Word> {
        let mut parts = children(node);
        if node.kind() == "heredoc_redirect" {
            self.here_document(node, &parts);
            return Vec::new();
        }
        self.check_spacing(node, &parts);
        if let Some(descriptor) = parts.first().filter(|part| part.kind() == "file_descriptor") {
            if !self.source(*descriptor).bytes().all(|byte| byte.is_ascii_digit()) {
                self.not_understood(node);
            }
            parts.remove(0);
        }
        let operator = parts.first().map_or("", |part| part.kind());
        let mut words: Vec<Word> = parts.iter().skip(1).map(|part| self.word(*part)).collect();
        if matches!(operator, ">&-" | "<&-") || words.is_empty() {
            return words;
        }
        let target = words.remove(0);
        let is_descriptor = target.literal().is_some_and(|text| text == "-" || text.parse::<u8>().is_ok());
        let is_harmless = match operator {
            "<<<" => true,
            // bash opens a connection for /dev/tcp and /dev/udp.
            "<" => !["/dev/tcp/", "/dev/udp/"].iter().any(|device| {
                let start = target.known_start();
                start.starts_with(device)
                    || (target.literal().is_none() && device.starts_with(start) && !target.source.starts_with('~'))
            }),
            ">&" | "<&" if is_descriptor => true,
            _ => target.literal().is_some_and(|path| HARMLESS_TARGETS.contains(&path)),
        };
        if !is_harmless {
            let reason = if operator == "<" { "it may open a connection" } else { "it writes to a file" };
            self.steps.push(Step::change(self.source(node), reason));
        }
        // sh reads `a &>b c` as two commands.
        if self.dialect == Dialect::Sh && operator.starts_with('&') && !words.is_empty() {
            self.not_understood(node);
        }
        words
    }

    /// Accepts a body that expands nothing, and that ends where the shell would end it.
    fn here_document(&mut self, node: Node, parts: &[Node]) {
        let find = |kind: &str| parts.iter().copied().find(|part| part.kind() == kind);
        let (Some(start), Some(end)) = (find("heredoc_start"), find("heredoc_end")) else {
            return self.not_understood(node);
        };
        let written = self.source(start);
        let unquoted = ['\'', '"'].iter().find_map(|quote| written.strip_prefix(*quote)?.strip_suffix(*quote));
        let delimiter = unquoted.unwrap_or(written);
        let rest = &self.text[start.end_byte()..];
        let body_start = start.end_byte() + rest.find('\n').map_or(rest.len(), |index| index + 1);
        let body = self.text.get(body_start..end.start_byte()).unwrap_or("?");
        let indent = if find("<<-").is_some() { &['\t'][..] } else { &[] };
        let is_sound = delimiter.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
            && (unquoted.is_some() || !body.contains(['$', '`', '\\']))
            && !body.lines().any(|line| line.trim() == delimiter)
            && body.rsplit('\n').next().is_some_and(|last| last.trim_start_matches(indent).is_empty())
            && self.source(end) == delimiter
            && self.text[end.end_byte()..].chars().next().is_none_or(|next| next == '\n');
        if !is_sound {
            self.not_understood(node);
        }
        for part in parts.iter().copied().filter(|part| part.is_named()) {
            match part.kind() {
                "heredoc_start" | "heredoc_end" | "file_descriptor" => {}
                "heredoc_body" => {
                    let substitutions =
                        children(part).into_iter().filter(|inner| inner.kind() == "command_substitution");
                    substitutions.for_each(|inner| self.statement(inner));
                }
                "file_redirect" if self.redirection(part).is_empty() => {}
                "pipeline" | "command" | "list" if part.end_byte() <= body_start => self.statement(part),
                _ => self.not_understood(part),
            }
        }
    }

    fn assignment(&mut self, node: Node, is_exported: bool) {
        let Some(name) = node.child_by_field_name("name").filter(|name| name.kind() == "variable_name") else {
            return self.not_understood(node);
        };
        if let Some(value) = node.child_by_field_name("value") {
            if !matches!(self.between(name, value), "=" | "+=") {
                self.not_understood(node);
            }
            self.word(value);
        }
        let variable = self.source(name);
        let is_locale = variable.starts_with("LC_") || matches!(variable, "LANG" | "TZ" | "NO_COLOR" | "COLUMNS");
        let is_for_read = variable == "IFS" && node.next_sibling().is_some_and(|next| self.source(next) == "read");
        let is_no_pager = matches!(self.source(node), "PAGER=cat" | "GIT_PAGER=cat");
        if !is_exported {
            self.assign(node, name);
        } else if !(is_locale || is_for_read || is_no_pager) {
            self.steps.push(Step::change(self.source(node), "a variable can change what a program does"));
        }
    }

    fn assign(&mut self, node: Node, name: Node) {
        self.steps.push(Step::Assign { source: self.source(node).into(), name: self.source(name).into() });
    }

    /// `[ ]` and `[[ ]]`, as the command `test`.
    fn test(&mut self, node: Node) {
        let is_keyword = self.source(node).starts_with("[[") && self.dialect != Dialect::Sh;
        let (mut pending, mut leaves) = (vec![node], Vec::new());
        while let Some(part) = pending.pop() {
            match part.kind() {
                "test_command" | "unary_expression" | "binary_expression" => {
                    pending.extend(children(part).into_iter().rev())
                }
                _ => leaves.push(part),
            }
        }
        self.check_spacing(node, &leaves);
        let mut words = vec![Word::new("[", Value::Literal("test".into()))];
        for leaf in leaves {
            let source = self.source(leaf);
            match leaf.kind() {
                "[" | "[[" | "]" | "]]" => {}
                "test_operator" | "=" | "==" | "!=" | "!" => {
                    words.push(Word::new(source, Value::Literal(source.into())))
                }
                "&&" | "||" if is_keyword => words.push(Word::new(source, Value::Literal(source.into()))),
                _ => words.push(self.word(leaf)),
            }
        }
        if is_keyword {
            let is_number = |word: &Word| word.literal().is_some_and(|text| text.parse::<i64>().is_ok());
            let is_arithmetic = |three: &[Word]| {
                ARITHMETIC_TESTS.contains(&three[1].source.as_str()) && !(is_number(&three[0]) && is_number(&three[2]))
            };
            if words.windows(3).any(is_arithmetic) {
                self.not_understood(node);
            }
            // `[[ ]]` does not split words.
            for word in words.iter_mut().filter(|word| word.may_be_several()) {
                word.value = Value::Partial { start: String::new(), end: String::new(), several: false };
            }
        }
        self.steps.extend(Command::from_words(self.source(node), &words).map(Step::Run));
    }
}
