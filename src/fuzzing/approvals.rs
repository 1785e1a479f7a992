//! Any text gets a verdict, and nothing that follows a forbidden command or a file write lets it pass.

use crate::{
    approvals::{ApprovalSettings, Decision, Dialect, Parsers, Submission},
    shell::WorkingState,
};

/// PowerShell is left out, since pwsh itself parses it.
const DIALECTS: [Dialect; 4] = [Dialect::Bash, Dialect::Zsh, Dialect::Sh, Dialect::Cmd];

pub fn check(data: &[u8]) {
    let [dialect, bytes @ ..] = data else { return };
    let (dialect, text) = (DIALECTS[usize::from(*dialect) % DIALECTS.len()], String::from_utf8_lossy(bytes));
    let mut parsers = Parsers::new(None);
    let mut judge = |settings: &str, text: String| {
        let settings: ApprovalSettings = serde_yaml::from_str(settings).expect("the settings are valid");
        Submission { text: text.into(), dialect, state: WorkingState::default() }
            .judge(&settings, &mut parsers)
            .decision
    };
    judge("mode: writes", text.to_string());
    assert_ne!(judge("deny: [git push]", format!("git push origin\n{text}")), Decision::Allow);
    assert_ne!(judge("mode: writes", format!("echo a > b\n{text}")), Decision::Allow);
}
