//! Decides on a command's text: each step in it meets the rules, and then the mode.

use std::{env, path::Path, sync::Arc};

use super::{
    definitions::Definitions,
    nested::{Nested, text_run_by},
    parsers::Parsers,
    readers::{Objection, POWERSHELL, PROGRAMS, Reading},
    rule::{Match, Rule},
    settings::{ApprovalSettings, Mode},
    syntax::{Command, Dialect, Step, Word, program_name},
    verdict::{Decision, Verdict},
};
use crate::{platform, shell::WorkingState};

/// Aliases, wrappers and nested shells within each other. People write two or three.
const MAX_NESTING: usize = 8;
/// Aliases that each name several others would otherwise multiply without bound.
const MAX_STEPS: usize = 50_000;
/// Only the system can put a program in these, so `/bin/ls` is `ls`.
const SYSTEM_FOLDERS: &[&str] = &["/bin/", "/usr/bin/", "/sbin/", "/usr/sbin/"];
/// As in `npm run build`.
const MAX_PREFIX_ARGUMENTS: usize = 2;

/// Text, and the shell that would run it.
#[derive(Clone)]
pub struct Submission {
    pub text: Arc<str>,
    pub dialect: Dialect,
    /// Without `definitions`, the shell is taken to be new, with no profile.
    pub state: WorkingState,
}

impl Submission {
    pub fn judge(&self, settings: &ApprovalSettings, parsers: &mut Parsers) -> Verdict {
        let definitions = &match &self.state.definitions {
            Some(report) => Definitions::from_report(report, self.dialect),
            None => parsers.default_definitions(self.dialect),
        };
        let mut judge = Judge {
            settings,
            parsers,
            verdict: Verdict::default(),
            expanding: Vec::new(),
            depth: 0,
            steps: 0,
            met_rule: false,
            has_moved: false,
        };
        judge.text(&self.text, ShellView { dialect: self.dialect, state: &self.state, definitions });
        if settings.mode == Mode::All && !judge.met_rule && judge.verdict.decision == Decision::Allow {
            return Verdict::ask("", "no rule allows it");
        }
        judge.verdict
    }
}

#[derive(Clone, Copy)]
struct ShellView<'a> {
    dialect: Dialect,
    state: &'a WorkingState,
    definitions: &'a Definitions,
}

struct Judge<'a> {
    settings: &'a ApprovalSettings,
    parsers: &'a mut Parsers,
    verdict: Verdict,
    /// The aliases being expanded, which the shell does not expand again.
    expanding: Vec<String>,
    depth: usize,
    steps: usize,
    met_rule: bool,
    /// An earlier command changed the directory.
    has_moved: bool,
}

impl Judge<'_> {
    fn text(&mut self, text: &str, shell: ShellView) {
        if text
            .split(|letter: char| letter.is_whitespace() || ";|&()".contains(letter))
            .any(|word| shell.definitions.global_aliases.contains(word))
        {
            self.unknown(text, "it uses a global alias");
        }
        for step in self.parsers.steps(text, shell.dialect, shell.state) {
            match step {
                Step::Run(command) => self.command(&command, shell, true),
                Step::Assign { source, name } => self.assignment(&source, &name, shell),
                Step::Change { source, reason } => self.change(&source, &reason, None),
                Step::Unknown { source, reason } => self.unknown(&source, &reason),
            }
        }
    }

    fn change(&mut self, source: &str, reason: &str, prefix: Option<Rule>) {
        if self.settings.mode != Mode::Off {
            self.verdict.add(Decision::Ask, source, reason, prefix);
        }
    }

    /// With the mode off it still asks, since it could be what a rule forbids.
    fn unknown(&mut self, source: &str, reason: &str) {
        if self.settings.can_object() {
            self.verdict.add(Decision::Ask, source, reason, None);
        }
    }

    fn assignment(&mut self, source: &str, name: &str, shell: ShellView) {
        let is_special = match shell.dialect.is_powershell() {
            true => POWERSHELL.is_special_variable(name),
            false => {
                !name.contains(|letter: char| letter.is_ascii_lowercase())
                    || name.starts_with('_')
                    || name.ends_with("_functions")
                    || PROGRAMS.special_variables.contains(name)
                    || shell.state.env.keys().any(|exported| exported == name)
            }
        };
        if is_special && name != "_" {
            self.change(source, "this variable can change what later commands do", None);
        }
    }

    /// A program such as `xargs` starts its command itself, and so not `by_shell`.
    fn command(&mut self, command: &Command, shell: ShellView, by_shell: bool) {
        self.steps += 1;
        match command.name.literal() {
            _ if self.depth >= MAX_NESTING || self.steps > MAX_STEPS => {
                self.unknown("", "it nests commands too deeply")
            }
            None => self.unknown(&command.source, "which command this runs cannot be known before it runs"),
            Some(name) => {
                self.depth += 1;
                self.named_command(name, command, shell, by_shell);
                self.depth -= 1;
            }
        }
    }

    fn named_command(&mut self, written: &str, command: &Command, shell: ShellView, by_shell: bool) {
        let name = if by_shell { resolve(written, shell) } else { written.to_owned() };
        self.restrictions(&name, command, shell);
        if by_shell && self.expand_alias(written, command, shell) {
            return;
        }
        let is_function = by_shell && shell.definitions.functions.contains(&name);
        let is_allowed = self
            .settings
            .allow
            .iter()
            .any(|rule| resolve(rule.name(), shell) == name && rule.starts(&command.arguments));
        let program = program_name(&name);
        let runs_unknown_text = self.inner_commands(&program, command, shell);
        if is_function && (!is_allowed || hides_a_command(&name, shell)) {
            let prefix = self
                .prefix(written, &program, &command.arguments, shell.dialect)
                .filter(|_| !hides_a_command(&name, shell));
            if self.settings.can_object() {
                self.verdict.add(
                    Decision::Ask,
                    &command.source,
                    format!("`{written:.80}` is a function in this session"),
                    prefix,
                );
            }
            return;
        }
        if by_shell && self.may_be_local_file(&name, shell) {
            return self.unknown(&command.source, &format!("`{written:.80}` may be a file in the current directory"));
        }
        self.has_moved |= matches!(
            program.as_str(),
            "cd" | "chdir" | "pushd" | "popd" | "set-location" | "push-location" | "pop-location"
        );
        self.met_rule |= is_allowed;
        let reason = match reading(&name, command, shell.dialect) {
            _ if is_allowed => return,
            Ok(()) if self.settings.mode != Mode::All => return,
            Ok(()) => "no rule allows it".to_owned(),
            Err(_) if runs_unknown_text || PROGRAMS.opaque.contains(&program) => {
                return self.unknown(&command.source, "what this runs cannot be known before it runs");
            }
            Err(Objection::Unlisted) => format!("`{written:.80}` is not known to only read"),
            Err(Objection::Argument(word)) => format!("with `{word:.80}`, `{written:.80}` is not known to only read"),
        };
        self.change(&command.source, &reason, self.prefix(written, &program, &command.arguments, shell.dialect));
    }

    /// The `deny` and `ask` rules.
    fn restrictions(&mut self, name: &str, command: &Command, shell: ShellView) {
        let program = program_name(name);
        for (decision, list, rules) in
            [(Decision::Deny, "deny", &self.settings.deny), (Decision::Ask, "ask", &self.settings.ask)]
        {
            for rule in rules {
                let wanted = program_name(&resolve(rule.name(), shell));
                // PowerShell tries `Get-NAME` for a name that it does not know.
                let is_named = wanted == program
                    || (shell.dialect.is_powershell() && wanted.strip_prefix("get-") == Some(&program));
                match if is_named { rule.occurs_in(&command.arguments) } else { Match::No } {
                    Match::Yes => self.verdict.add_rule(
                        decision,
                        &command.source,
                        format!("the rule `{rule}` in approvals.{list}"),
                    ),
                    Match::Maybe => self.unknown(
                        &command.source,
                        &format!("it may turn out to be `{rule}`, which is in approvals.{list}"),
                    ),
                    Match::No => {}
                }
            }
        }
        if program == env!("CARGO_PKG_NAME") {
            self.unknown(&command.source, "this program can answer requests for approval");
        }
    }

    /// Judges what a POSIX alias stands for. Says whether the name was one.
    fn expand_alias(&mut self, name: &str, command: &Command, shell: ShellView) -> bool {
        let aliases = &shell.definitions.aliases;
        let applies = shell.dialect.is_posix()
            && command.name.source == name
            && !self.expanding.iter().any(|outer| outer == name);
        let Some(value) = aliases.get(name).filter(|_| applies) else { return false };
        // After a value that ends in a blank, the next word is expanded too.
        if value.ends_with([' ', '\t'])
            && command.arguments.first().is_some_and(|next| aliases.contains_key(&next.source))
        {
            self.unknown(&command.source, "it joins two aliases");
        }
        let words = [value.as_str()].into_iter().chain(command.arguments.iter().map(|word| word.source.as_str()));
        self.expanding.push(name.into());
        self.text(&words.collect::<Vec<_>>().join(" "), shell);
        self.expanding.pop();
        true
    }

    /// Judges what the command runs in turn. Says whether it also runs text that cannot be known.
    fn inner_commands(&mut self, program: &str, command: &Command, shell: ShellView) -> bool {
        for words in PROGRAMS.commands_run_by(program, &command.arguments) {
            let Some(inner) = Command::from_words(&command.source, &words) else { continue };
            self.command(&inner, shell, false);
            // `time` is also a keyword, after which aliases and functions apply.
            if program == "time" {
                self.command(&inner, shell, true);
            }
        }
        if program == "read" {
            let names = command
                .arguments
                .iter()
                .filter_map(Word::literal)
                .filter(|name| name.starts_with(|first: char| first.is_alphabetic() || first == '_'));
            names.for_each(|name| self.assignment(&command.source, name, shell));
        }
        match text_run_by(program, &command.arguments, shell.dialect) {
            Some(Nested::Text(_, text)) if matches!(program, "eval" | "invoke-expression") => self.text(&text, shell),
            Some(Nested::Text(dialect, text)) => {
                let definitions = &self.parsers.default_definitions(dialect);
                self.text(&text, ShellView { dialect, definitions, ..shell });
            }
            Some(Nested::Unknown) => return true,
            None => {}
        }
        false
    }

    /// cmd looks in the current directory first, and any shell does where the path has a relative folder.
    fn may_be_local_file(&self, name: &str, shell: ShellView) -> bool {
        const CMD_BUILTINS: &[&str] =
            &["cd", "chdir", "cls", "date", "dir", "echo", "popd", "pushd", "rem", "set", "time", "type", "ver", "vol"];
        let is_cmd = shell.dialect == Dialect::Cmd;
        if name.contains(['/', '\\'])
            || (is_cmd && CMD_BUILTINS.contains(&name))
            || (shell.dialect.is_powershell() && POWERSHELL.lists(name))
        {
            return false;
        }
        let path = search_path(shell.state);
        // On Windows an empty entry means nothing, and elsewhere the current directory.
        let counts = |folder: &std::path::PathBuf| {
            folder.is_relative() && !(platform::IS_WINDOWS && folder.as_os_str().is_empty())
        };
        let mut folders = path.iter().flat_map(env::split_paths).filter(counts).chain(is_cmd.then(|| ".".into()));
        self.settings.mode != Mode::Off
            && folders.any(|folder| self.has_moved || holds_program(&shell.state.cwd.join(folder), name))
    }

    /// The rule that the person may choose to remember: the name, and the words after it that look like subcommands.
    fn prefix(&self, written: &str, program: &str, arguments: &[Word], dialect: Dialect) -> Option<Rule> {
        let is_subcommand = |text: &&str| {
            text.starts_with(|letter: char| letter.is_ascii_lowercase())
                && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_:".contains(letter))
        };
        let is_cmdlet = dialect.is_powershell() && program.contains('-');
        let subcommands = arguments.iter().map_while(|word| word.literal().filter(is_subcommand));
        let words: Vec<&str> =
            [written].into_iter().chain(subcommands.take(if is_cmdlet { 0 } else { MAX_PREFIX_ARGUMENTS })).collect();
        let is_reader = PROGRAMS.names().any(|name| name == program) || POWERSHELL.lists(program);
        let is_too_wide = PROGRAMS.interpreters.contains(program)
            || Dialect::named(program).is_some()
            || (is_reader && self.settings.mode != Mode::All);
        let runs_text = PROGRAMS.is_wrapper(program) || matches!(program, "eval" | "invoke-expression");
        let is_offered = !(runs_text || written.contains(char::is_whitespace) || (words.len() == 1 && is_too_wide));
        Rule::try_from(words.join(" ")).ok().filter(|_| is_offered)
    }
}

/// The name that a PowerShell alias stands for, in lower case where the shell ignores case.
fn resolve(written: &str, shell: ShellView) -> String {
    if shell.dialect.is_posix() {
        return written.into();
    }
    let mut name = written.to_lowercase();
    for _ in 0..MAX_NESTING {
        let Some(target) = shell.definitions.aliases.get(&name) else { return name };
        name = target.to_lowercase();
    }
    // No command has this name.
    format!("alias:{name}")
}

fn reading(name: &str, command: &Command, dialect: Dialect) -> Reading {
    let cmdlet = name
        .strip_prefix("microsoft.powershell.")
        .and_then(|rest| ["core\\", "management\\", "utility\\"].iter().find_map(|module| rest.strip_prefix(module)));
    let cmdlet = cmdlet.unwrap_or(name);
    if dialect.is_powershell() && POWERSHELL.lists(cmdlet) {
        return POWERSHELL.reading(cmdlet, command);
    }
    let is_windows = dialect == Dialect::Cmd || (platform::IS_WINDOWS && dialect.is_powershell());
    let program = match is_windows {
        true => name.strip_suffix(".exe"),
        false => SYSTEM_FOLDERS.iter().find_map(|folder| name.strip_prefix(folder)),
    };
    match program.unwrap_or(name) {
        // An entry's key has a space before a subcommand.
        program if program.contains(' ') => Err(Objection::Unlisted),
        program => PROGRAMS.reading(program, &command.arguments, is_windows),
    }
}

/// A rule for `npm test` means the program, not a function that has taken its name.
fn hides_a_command(name: &str, shell: ShellView) -> bool {
    POWERSHELL.lists(name) || which::which_in(name, search_path(shell.state), &shell.state.cwd).is_ok()
}

fn search_path(state: &WorkingState) -> Option<&std::ffi::OsString> {
    state
        .env
        .iter()
        .find(|(name, _)| *name == "PATH" || (platform::IS_WINDOWS && name.eq_ignore_ascii_case("PATH")))
        .map(|(_, path)| path)
}

fn holds_program(folder: &Path, name: &str) -> bool {
    ["", ".exe", ".com", ".cmd", ".bat", ".ps1", ".vbs", ".js"]
        .iter()
        .any(|extension| folder.join(format!("{name}{extension}")).is_file())
}
