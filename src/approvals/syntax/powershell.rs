//! The steps in a PowerShell syntax tree. Every node is looked at, wherever it stands.

use super::{
    Command, Dialect, MAX_DEPTH, Step, Value, Word,
    powershell_parser::{Node, Tree},
    word::ValueBuilder,
};
use crate::approvals::readers::POWERSHELL;

/// Nodes that do nothing beyond what their children do.
const INERT: &[&str] = &[
    "ScriptBlock",
    "NamedBlock",
    "StatementBlock",
    "Pipeline",
    "PipelineChain",
    "CommandExpression",
    "CommandParameter",
    "ConstantExpression",
    "StringConstantExpression",
    "ExpandableStringExpression",
    "ScriptBlockExpression",
    "ParenExpression",
    "SubExpression",
    "ArrayExpression",
    "ArrayLiteral",
    "Hashtable",
    "IndexExpression",
    "ConvertExpression",
    "TernaryExpression",
    "MergingRedirection",
    "IfStatement",
    "ForStatement",
    "WhileStatement",
    "DoWhileStatement",
    "DoUntilStatement",
    "TryStatement",
    "CatchClause",
    "BreakStatement",
    "ContinueStatement",
    "ReturnStatement",
    "ThrowStatement",
    "ParamBlock",
];
/// Properties that hand out a command's code.
const CODE_PROPERTIES: &[&str] = &["scriptblock"];

pub fn steps(tree: &Tree, dialect: Dialect) -> Vec<Step> {
    let walker = Walker { nodes: &tree.nodes, dialect };
    let fault = tree.fault.iter().map(|fault| Step::unknown("", format!("it could not be parsed ({fault})")));
    // The parser keeps this out of the tree.
    let requires = tree.nodes[0].source.to_lowercase().contains("#requires");
    let requires = requires.then(|| Step::change("#requires", "it can load a module"));
    fault.chain(requires).chain((0..tree.nodes.len()).flat_map(|index| walker.steps_of(index))).collect()
}

struct Walker<'a> {
    nodes: &'a [Node<'a>],
    dialect: Dialect,
}

impl<'a> Walker<'a> {
    fn children(&self, node: &'a Node) -> impl Iterator<Item = &'a Node<'a>> + use<'a> {
        let nodes = self.nodes;
        node.children.iter().map(move |index| &nodes[*index])
    }

    fn child(&self, node: &'a Node, position: usize) -> Option<&'a Node<'a>> {
        self.children(node).nth(position)
    }

    fn steps_of(&self, index: usize) -> Vec<Step> {
        let node = &self.nodes[index];
        let unless =
            |is_harmless: bool, reason: &str| Vec::from_iter((!is_harmless).then(|| Step::change(node.source, reason)));
        match node.kind.as_str() {
            kind if INERT.contains(&kind) => Vec::new(),
            "Command" => self.command(index).into_iter().collect(),
            "AssignmentStatement" | "ForEachStatement" => {
                self.child(node, 0).map_or_else(Vec::new, |target| self.assignment(node, target))
            }
            "Parameter" => self
                .children(node)
                .filter(|part| part.kind == "VariableExpression")
                .take(1)
                .flat_map(|name| self.assignment(node, name))
                .collect(),
            "UnaryExpression" if node.detail.ends_with("PlusPlus") || node.detail.ends_with("MinusMinus") => {
                self.child(node, 0).map_or_else(Vec::new, |target| self.assignment(node, target))
            }
            "UnaryExpression" => Vec::new(),
            "BinaryExpression" => {
                unless(self.is_plain_operation(node), "this operator can run code that is not written here")
            }
            "SwitchStatement" => {
                let is_plain = |part: &Node| {
                    matches!(part.kind.as_str(), "Pipeline" | "StatementBlock") || self.is_written_out(part, 0)
                };
                unless(self.children(node).all(is_plain), "a condition can be code that is not written here")
            }
            "VariableExpression" => {
                let name = node.detail.to_lowercase();
                unless(
                    !name.starts_with("function:") && name != "executioncontext",
                    "it gives code that is not written here",
                )
            }
            "MemberExpression" => {
                let name = self.member_name(node);
                unless(
                    name.is_some_and(|name| !CODE_PROPERTIES.contains(&name.as_str())),
                    "this property is not known to only read",
                )
            }
            "InvokeMemberExpression" => self.method(node).into_iter().collect(),
            "TypeExpression" | "TypeConstraint" => {
                unless(self.is_plain_type(node), "converting to this type can run its code")
            }
            "FileRedirection" => {
                let is_discarded = |target: &Node| {
                    target.source.eq_ignore_ascii_case("$null") || (target.source == "/dev/null" && cfg!(unix))
                };
                unless(self.child(node, 0).is_some_and(is_discarded), "it writes to a file")
            }
            "ExitStatement" => unless(false, "it can end the shell"),
            "FunctionDefinition" => vec![Step::unknown(node.source, "it defines a function")],
            _ => unless(false, "this is not known to only read"),
        }
    }

    fn command(&self, index: usize) -> Option<Step> {
        let node = &self.nodes[index];
        let mut words = Vec::new();
        for element in self.children(node).filter(|element| !element.kind.ends_with("Redirection")) {
            words.push(self.word(element));
            // The value in `-Name:value`.
            if element.kind == "CommandParameter" {
                words.extend(self.child(element, 0).map(|argument| self.word(argument)));
            }
        }
        // What follows `--%` reaches a program unparsed.
        if let Some(stop) = words.iter().position(|word| word.literal() == Some("--%")) {
            words[stop..].iter_mut().for_each(|word| word.value = Value::Any);
        }
        if self.child(node, 0)?.kind == "ScriptBlockExpression" {
            return None;
        }
        // A name is not a glob.
        if let Some(name) = self.child(node, 0).filter(|name| name.kind == "StringConstantExpression") {
            words[0].value = Value::Literal(name.detail.clone());
        }
        let is_piped = self.nodes[node.parent].children.first() != Some(&index);
        Some(Step::Run(Command { is_piped, ..Command::from_words(node.source, &words)? }))
    }

    fn word(&self, node: &'a Node) -> Word {
        let mut value = ValueBuilder::default();
        match node.kind.as_str() {
            // A program gets the text as written, and a cmdlet takes any dash for `-`.
            "CommandParameter" => value.text(&format!("-{}", node.detail)),
            "ConstantExpression" => value.text(node.source),
            // Windows PowerShell passes a quote on unescaped, so a program may see more words.
            "StringConstantExpression" if node.detail.contains('"') && self.dialect == Dialect::WindowsPowerShell => {
                value.wildcard()
            }
            "StringConstantExpression" => {
                let is_glob =
                    |character| cfg!(unix) && node.source == node.detail && matches!(character, '*' | '?' | '[' | ']');
                node.detail.chars().for_each(|character| {
                    if is_glob(character) { value.wildcard() } else { value.character(character) }
                });
            }
            "ExpandableStringExpression"
                if self.dialect == Dialect::WindowsPowerShell || !node.source.starts_with('"') =>
            {
                value.wildcard()
            }
            "ExpandableStringExpression" => {
                value.text(node.source[1..].split(['$', '`', '"']).next().unwrap_or_default());
                value.unknown_text();
            }
            "ArrayLiteral"
                if self.children(node).all(|item| {
                    item.kind.ends_with("ConstantExpression")
                        && !item.detail.contains(['-', '"', '*', '?', '['])
                        && !item.source.starts_with('-')
                }) =>
            {
                value.text(",");
                value.wildcard();
            }
            _ if self.is_written_out(node, 0) => return Word::new(node.source, Value::Block),
            _ => value.unknown_words(),
        }
        Word::new(node.source, value.finish())
    }

    /// Whether any code in this value stands in the text.
    fn is_written_out(&self, node: &'a Node, depth: usize) -> bool {
        match node.kind.as_str() {
            "ScriptBlockExpression"
            | "ConstantExpression"
            | "StringConstantExpression"
            | "ExpandableStringExpression" => true,
            "VariableExpression" => ["$true", "$false", "$null"].contains(&node.source.to_lowercase().as_str()),
            "Hashtable" | "ArrayLiteral" | "ArrayExpression" | "ParenExpression" | "StatementBlock" | "Pipeline"
            | "CommandExpression" => {
                depth < MAX_DEPTH && self.children(node).all(|part| self.is_written_out(part, depth + 1))
            }
            _ => false,
        }
    }

    fn assignment(&self, statement: &Node, target: &'a Node) -> Vec<Step> {
        let targets: Vec<&Node> = match target.kind.as_str() {
            "ArrayLiteral" => self.children(target).collect(),
            "ConvertExpression" => self.children(target).skip(1).collect(),
            _ => vec![target],
        };
        let step = |target: &Node| match (target.kind.as_str(), target.detail.to_lowercase()) {
            ("VariableExpression", name) if name.starts_with("function:") || name.starts_with("alias:") => {
                Step::unknown(statement.source, "it defines a command")
            }
            ("VariableExpression", name) => Step::Assign { source: target.source.into(), name },
            _ => Step::change(statement.source, "setting a property or an item can change what it stands for"),
        };
        targets.into_iter().map(step).collect()
    }

    /// `-as` converts, and `-replace` and `-split` call a script block.
    fn is_plain_operation(&self, node: &'a Node) -> bool {
        self.child(node, 1).is_some_and(|right| match node.detail.as_str() {
            "As" => right.kind == "TypeExpression",
            "Ireplace" | "Creplace" | "Isplit" | "Csplit" => self.is_written_out(right, 0) || self.is_separator(right),
            _ => true,
        })
    }

    /// Such as `[IO.Path]::PathSeparator` or `[Environment]::NewLine`.
    fn is_separator(&self, node: &'a Node) -> bool {
        let has_separators = |owner: &Node| {
            owner.kind == "TypeExpression" && matches!(type_name(owner).as_str(), "io.path" | "environment")
        };
        node.kind == "MemberExpression" && node.detail == "True" && self.child(node, 0).is_some_and(has_separators)
    }

    fn is_plain_type(&self, node: &'a Node) -> bool {
        let parent = &self.nodes[node.parent];
        let only_names_it = match parent.kind.as_str() {
            "BinaryExpression" => matches!(parent.detail.as_str(), "Is" | "IsNot"),
            "CatchClause" => true,
            // The method is judged by itself.
            "InvokeMemberExpression" => parent.detail == "True" && parent.source.starts_with(node.source),
            _ => false,
        };
        let name = type_name(node);
        let has_static_readers = parent.kind == "MemberExpression"
            && parent.detail == "True"
            && POWERSHELL.static_methods.contains_key(&name);
        only_names_it || has_static_readers || POWERSHELL.types.contains(name.trim_end_matches("[]"))
    }

    fn member_name(&self, node: &'a Node) -> Option<String> {
        self.child(node, 1)
            .filter(|name| name.kind == "StringConstantExpression")
            .map(|name| name.detail.to_lowercase())
    }

    fn method(&self, node: &'a Node) -> Option<Step> {
        let (Some(target), Some(name)) = (self.child(node, 0), self.member_name(node)) else {
            return Some(Step::unknown(node.source, "which method this calls cannot be known before it runs"));
        };
        let mut arguments = self.children(node).skip(2);
        let is_reader = match name.as_str() {
            _ if node.detail == "True" => {
                let methods =
                    POWERSHELL.static_methods.get(&type_name(target)).filter(|_| target.kind == "TypeExpression");
                methods.is_some_and(|methods| methods.contains("*") || methods.contains(&name))
                    && (name != "replace" || arguments.skip(2).all(|argument| self.is_written_out(argument, 0)))
            }
            // Given a name, `ForEach` calls that method.
            "foreach" | "where" => arguments.next().is_some_and(|first| first.kind == "ScriptBlockExpression"),
            // A file has a `Replace` too.
            "replace" => self.is_text(target),
            _ => POWERSHELL.methods.contains(&name),
        };
        match is_reader {
            true => None,
            false if POWERSHELL.evaluating_methods.contains(&name) => {
                Some(Step::unknown(node.source, "it can run code that is not written here"))
            }
            false => Some(Step::change(node.source, "this method is not known to only read")),
        }
    }

    fn is_text(&self, node: &'a Node) -> bool {
        match node.kind.as_str() {
            "StringConstantExpression" | "ExpandableStringExpression" => true,
            "VariableExpression" => node.detail.to_lowercase().starts_with("env:"),
            "InvokeMemberExpression" => self
                .member_name(node)
                .is_some_and(|name| matches!(name.as_str(), "tostring" | "trim" | "substring" | "replace" | "tolower")),
            _ => false,
        }
    }
}

fn type_name(node: &Node) -> String {
    let name = node.detail.to_lowercase();
    name.strip_prefix("system.").unwrap_or(&name).to_owned()
}
