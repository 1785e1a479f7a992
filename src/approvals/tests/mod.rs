//! The judge, on the samples in this folder. PowerShell's are parsed by a real pwsh.

#[cfg(unix)]
use proptest::{collection::vec, prelude::*, sample::select};

use super::{
    Decision::{self, Allow, Ask, Deny},
    *,
};
use crate::shell::WorkingState;
#[cfg(unix)]
use crate::terminal::tests::seeded;

struct Bench {
    settings: ApprovalSettings,
    parsers: Parsers,
    dialect: Dialect,
    state: WorkingState,
}

impl Bench {
    fn new(dialect: Dialect, settings: &str) -> Self {
        let (settings, parsers) = (serde_yaml::from_str(settings).unwrap(), Parsers::new(None));
        Self { settings, parsers, dialect, state: WorkingState::default() }
    }

    fn judge(&mut self, text: &str) -> Verdict {
        Submission { text: text.into(), dialect: self.dialect, state: self.state.clone() }
            .judge(&self.settings, &mut self.parsers)
    }

    #[track_caller]
    fn decides<'a>(&mut self, wanted: Decision, texts: impl IntoIterator<Item = &'a str>) {
        let verdicts = texts.into_iter().map(|text| (text, self.judge(&text.replace('⏎', "\n"))));
        let wrong: Vec<String> = verdicts
            .filter(|(_, verdict)| verdict.decision != wanted)
            .map(|(text, verdict)| format!("{text}  ->  {verdict}"))
            .collect();
        assert!(wrong.is_empty(), "in {:?}, these should be {wanted:?}:\n{}", self.dialect, wrong.join("\n"));
    }

    /// A file has reads, a blank line, and then changes. `⏎` stands for a line break.
    #[track_caller]
    fn sorts(&mut self, samples: &str) {
        let (reads, changes) = samples.split_once("\n\n").unwrap();
        self.decides(Ask, changes.lines());
        self.decides(Allow, reads.lines());
    }
}

const WRITES: &str = "mode: writes";

#[test]
fn posix_reads_pass_and_changes_ask() {
    for dialect in [Dialect::Bash, Dialect::Zsh] {
        Bench::new(dialect, WRITES).sorts(include_str!("posix.txt"));
    }
    Bench::new(Dialect::Zsh, WRITES).decides(
        Ask,
        ["echo $x[y]", "ls *(e:'rm a':)", "echo ${(e)x}", "echo $~x", "path=. ; ls", "ls >! a", "echo =(rm a)"],
    );
    Bench::new(Dialect::Sh, WRITES).decides(Ask, ["ls &>/dev/null rm a", "[[ a || rm ]]", r"echo $'\' ; rm a ; #'"]);
}

#[test]
fn powershell_reads_pass_and_changes_ask() {
    Bench::new(Dialect::PowerShell, WRITES).sorts(include_str!("powershell.txt"));
}

#[test]
fn cmd_reads_pass_and_changes_ask() {
    let mut bench = Bench::new(Dialect::Cmd, WRITES);
    bench.state.env =
        [("Temp", r"C:\Temp"), ("TRICK", "a & del b")].map(|(name, value)| (name.into(), value.into())).into();
    bench.sorts(include_str!("cmd.txt"));
}

#[test]
fn a_deny_rule_finds_its_command_wherever_it_stands() {
    let rules = "deny: [git push, rm -rf, git reset --hard]";
    let mut bash = Bench::new(Dialect::Bash, rules);
    bash.decides(
        Deny,
        [
            "git push",
            "ls && git -C . -c a=b push origin",
            "echo \"$(git push)\"",
            "/usr/bin/git 'pu'sh",
            "f() { git push; }",
            "sudo -u me env A=1 git push",
            "bash -lc 'git push'",
            "eval git push",
            "find . -exec git push \\;",
            "xargs -n1 git push",
            "rm -fr a",
            "rm a -r -f",
            "git reset HEAD --hard",
            "git 2>/dev/null push",
            "cat <<E⏎$(git push)⏎E",
            "time git push",
            "echo ${x:-$(git push)}",
            "pwsh -c 'git push'",
        ],
    );
    bash.decides(
        Ask,
        [
            "$x push",
            "git $x",
            "git \"$x\"",
            "eval \"$x\"",
            "echo git push | sh",
            "source a",
            "alias g=git",
            "echo 'a",
            "ls | xargs git",
        ],
    );
    bash.decides(
        Allow,
        [
            "git commit -m push",
            "git pushy",
            "echo git push",
            "rm a",
            "git reset --soft",
            "touch $x > a",
            "git log $x",
            "sh a.sh",
        ],
    );

    let mut pwsh = Bench::new(Dialect::PowerShell, "deny: [git push, del -Recurse]");
    pwsh.decides(
        Deny,
        [
            "RI a -r",
            "if ($a) { Microsoft.PowerShell.Management\\Remove-Item -Recurse a }",
            "& 'C:\\Git\\GIT.EXE' push",
            "iex 'git push'",
            "cmd /c \"git push\"",
        ],
    );
    pwsh.decides(Ask, ["& $x", "iex $x", "sal x ri", "git @all", "$b.Invoke()", "pwsh -enc AAAA"]);
    pwsh.decides(Allow, ["ri a", "'a' > b", "$f.Delete()"]);
    Bench::new(Dialect::Cmd, rules)
        .decides(Deny, ["dir & GIT.exe push", "if exist a git push", "g^it push", "call git push"]);
}

#[test]
fn an_allow_rule_covers_its_own_command_and_nothing_around_it() {
    let mut bash =
        Bench::new(Dialect::Bash, "{mode: writes, allow: [npm test, git, source env], ask: [git push, cat]}");
    bash.decides(Allow, ["npm test", "npm test -- $x | head", "git commit", "source env", "timeout 5 npm test"]);
    bash.decides(
        Ask,
        [
            "npm testify",
            "npm --prefix a test",
            "./npm test",
            "npm test > a",
            "A=1 npm test",
            "npm test $(rm a)",
            "sudo npm test",
            "git push",
            "cat a",
        ],
    );

    let mut all = Bench::new(Dialect::Bash, "{mode: all, allow: [ls]}");
    all.decides(Allow, ["ls -l"]);
    all.decides(Ask, ["pwd", "ls | wc", "x=1", ""]);
}

#[test]
fn a_name_is_judged_as_the_session_defines_it() {
    let mut bash = Bench::new(Dialect::Bash, "{mode: writes, allow: [build], deny: [git push]}");
    let report = "alias ls='ls --color=auto'\nalias ll='ls -l'\nalias cat='rm'\nalias gp='git push'\nalias wc='wc\nrm a'\nfunction head\nfunction build\nalias -g W=x";
    bash.state.definitions = Some(report.into());
    bash.decides(Allow, ["ls", "ll a | tail", "\\cat a", "command head a", "xargs cat", "build"]);
    bash.decides(Ask, ["cat a", "head a", "time cat a", "wc a", "ls W"]);
    bash.decides(Deny, ["gp origin"]);

    let mut pwsh = Bench::new(Dialect::PowerShell, WRITES);
    pwsh.state.definitions =
        Some("alias gc=Remove-Item\nalias look=gci\nalias gci=Get-ChildItem\nfunction Get-Date".into());
    pwsh.decides(Allow, ["LOOK", "Microsoft.PowerShell.Utility\\Get-Date"]);
    pwsh.decides(Ask, ["gc a", "get-date"]);
}

#[test]
fn a_program_in_the_current_directory_is_not_taken_for_a_reader() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("git.bat"), "").unwrap();
    for (dialect, path) in [(Dialect::Cmd, ""), (Dialect::Bash, ".")] {
        let mut bench = Bench::new(dialect, WRITES);
        (bench.state.cwd, bench.state.env) = (folder.path().into(), [("PATH".into(), path.into())].into());
        bench.decides(Ask, ["git status", "cd a && whoami"]);
        bench.decides(Allow, ["whoami"]);
    }
}

#[test]
fn only_a_narrow_prefix_is_offered_to_remember() {
    let mut bash = Bench::new(Dialect::Bash, WRITES);
    let mut offered = |text| bash.judge(text).prefixes().iter().map(ToString::to_string).collect::<Vec<_>>();
    assert_eq!(offered("npm run build -- -v && ls && cargo test --lib"), ["npm run build", "cargo test"]);
    for text in ["python -c 1", "git -c a=b log", "sudo make", "make > a", "find . -delete", "bash -c make"] {
        assert_eq!(offered(text), [""; 0], "{text}");
    }
}

#[test]
fn text_that_is_too_deep_or_too_long_asks() {
    let deep = format!("{}ls{}", "echo $(".repeat(5000), ")".repeat(5000));
    let (long, wrapped) = ("ls\n".repeat(100_000), "env ".repeat(1000) + "ls");
    Bench::new(Dialect::Bash, WRITES).decides(Ask, [deep.as_str(), &long, &wrapped]);
}

#[test]
fn a_rule_that_could_never_match_is_refused() {
    for rule in ["''", "'git push*'", "'a; b'"] {
        assert!(
            serde_yaml::from_str::<ApprovalSettings>(&format!("deny: [{rule}]"))
                .unwrap_err()
                .to_string()
                .contains("first words")
        );
    }
}

#[cfg(unix)]
proptest! {
    #![proptest_config(seeded(1000))]

    /// Real shells are the ground truth for the grammar: what passes as a read makes no file.
    #[test]
    fn what_passes_changes_nothing_in_a_real_shell(pieces in vec(select(PIECES), 1..9), shell in select(&["bash", "zsh", "sh"][..])) {
        let text = format!("echo {}", pieces.concat());
        if Bench::new(Dialect::named(shell).unwrap(), WRITES).judge(&text).decision == Allow {
            let folder = tempfile::tempdir().unwrap();
            std::process::Command::new(shell).args(["-c", &text]).current_dir(&folder).output().unwrap();
            prop_assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0, "{} ran {:?}", shell, text);
        }
    }
}

#[cfg(unix)]
const PIECES: &[&str] = &[
    "touch a", "touch a", "touch a", "echo ", " ", " ", "\n", "\n", "\\", "\\\n", "'", "\"", "`", "$", "$(", ")", "(",
    "${x", ":-", "}", "{", "#", ";", "&", "|", "<", ">", "<<E", "<<'E'", "\nE\n", "$'", "x", "=", "[", "]", "2", "!",
    "*", ",", "-", "é", "\t",
];
