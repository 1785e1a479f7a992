//! What the owner is shown of each kind of action, and whether it needs their approval.

use std::fs;

use crate::{
    actors::{Role, Session},
    approvals::{Decision, Dialect, Kind, Mode, OwnFiles, Subject, Submission, Verdict},
    command::Call,
    id::SessionName,
    shell::{Shell, WorkingState},
    tools::{
        Result,
        pipeline::{Action, CallContext, FileChange, RunDetails},
    },
};

/// These move, leave or stop a program, and choose nothing in it.
const HARMLESS_KEYS: &[&str] =
    &["ctrl+c", "escape", "q", "up", "down", "left", "right", "pageup", "pagedown", "home", "end"];

/// A shell that the session's running command has opened, such as by ssh.
#[derive(Clone)]
pub struct InnerShell {
    /// Such as `bash`.
    pub shell: String,
    pub host: String,
    pub state: WorkingState,
    /// The person opened it and has not let the AI use it yet. This asks whatever the mode.
    pub needs_consent: bool,
}

/// `None` if the call may run unasked.
pub async fn review(action: &Action, call: &CallContext) -> Result<Option<(Subject, Verdict)>> {
    let needs_consent = call.inner_shell().is_some_and(|inner| inner.needs_consent);
    let can_object = call.hub.approvals.settings().can_object();
    if !(needs_consent || can_object) {
        return Ok(None);
    }
    let (subject, submission) = describe(action, call).await?;
    let mut verdict = if can_object { judge(action, submission, call).await } else { Verdict::default() };
    if needs_consent {
        verdict
            .merge(Verdict::ask("", "you opened this shell, and allowing this lets the AI work in it until it ends"));
    }
    Ok((verdict.decision != Decision::Allow).then_some((subject, verdict)))
}

pub async fn is_unchanged(shown: &Subject, action: &Action, call: &CallContext) -> Result<bool> {
    let (now, _) = describe(action, call).await?;
    Ok(Subject { diff: shown.diff.clone(), ..now } == *shown)
}

/// Also gives any text in the action that a shell may run.
async fn describe(action: &Action, call: &CallContext) -> Result<(Subject, Option<Submission>)> {
    let subject = |kind, text: String| Subject { kind, text, session: call.slot.session.clone(), ..Subject::default() };
    let (mut subject, submission) = match action {
        Action::Run { session, shell, text, details } => {
            let state = state_for(session.as_ref(), details, call).await?;
            let shell_name = call.inner_shell().map_or(shell.name(), |inner| &inner.shell);
            let shown = Subject {
                cwd: Some(state.cwd.to_string_lossy().into_owned()),
                shell: Some(if details.names_shell {
                    shell.program.to_string_lossy().into_owned()
                } else {
                    shell_name.into()
                }),
                fingerprint: state.definitions.as_deref().unwrap_or_default().into(),
                ..subject(Kind::Command, with_arguments(text, &details.script_arguments))
            };
            (shown, Dialect::named(shell_name).map(|dialect| Submission { text: text.clone(), dialect, state }))
        }
        Action::Type { session, text, spelled } => {
            let session = call.hub.session(session.clone()).await?;
            let (row, state) = (session.describe().await?, session.place().await?);
            let fingerprint = format!("{:?} {:?} {}", row.pid, row.last_command, row.busy);
            let shown = Subject { cwd: Some(row.cwd), fingerprint, ..subject(Kind::Input, text.clone()) };
            // The program may be any shell, so the rules are looked for in the plainest grammar.
            (
                shown,
                Some(Submission {
                    text: spelled.as_ref().unwrap_or(text).replace('\r', "\n").into(),
                    dialect: Dialect::Bash,
                    state: WorkingState { definitions: None, ..state },
                }),
            )
        }
        Action::WriteFile { path, change } => {
            let mut shown = subject(Kind::File, path.to_string_lossy().into_owned());
            if call.inner_shell().is_none() {
                let version = fs::metadata(path)
                    .ok()
                    .filter(|_| !matches!(change, FileChange::Append(_)))
                    .map(|file| (file.len(), file.modified().ok()));
                shown.fingerprint = format!("{version:?} {:?}", dunce::canonicalize(path).ok());
            }
            (shown, None)
        }
        Action::ReadInside { path } => (subject(Kind::Other, format!("Read the file {}", path.display())), None),
        Action::OpenSession { shell, cwd, variables } => {
            let program = shell.iter().map(|shell: &Shell| shell.program.to_string_lossy().into_owned());
            let lines: Vec<String> = program
                .chain(variables.iter().map(|(name, value)| format!("{name}={}", serde_json::json!(value))))
                .collect();
            (
                Subject { cwd: Some(cwd.to_string_lossy().into_owned()), ..subject(Kind::Session, lines.join("\n")) },
                None,
            )
        }
        Action::Share { role: Some(Role::View) } => {
            (subject(Kind::Share, "A link with which a guest can watch this session".into()), None)
        }
        Action::Share { role: Some(_) } => {
            (subject(Kind::Share, "A link with which a guest can run anything as you".into()), None)
        }
        _ => (subject(Kind::Other, String::new()), None),
    };
    subject.host = call.inner_shell().map(|inner| inner.host.clone());
    Ok((subject, submission))
}

fn with_arguments(script: &str, arguments: &[String]) -> String {
    match arguments {
        [] => script.into(),
        _ => format!("{script}\n\n# Run with the arguments {}", serde_json::json!(arguments)),
    }
}

async fn state_for(session: Option<&SessionName>, details: &RunDetails, call: &CallContext) -> Result<WorkingState> {
    let hub = &call.hub;
    if let Some(inner) = call.inner_shell() {
        return Ok(inner.state.clone());
    }
    let session = match session {
        // A background command does not open the session that it names, but only a shell can show what a profile defines.
        Some(name) if details.in_new_shell && !hub.config.settings.shell.load_profile => hub.find(name).await?,
        Some(name) => Some(hub.session_or_new(name.clone()).await?),
        None => None,
    };
    match session {
        Some(session) => present_state(&session).await,
        None => {
            let cwd = details.cwd.clone().map_or_else(|| hub.config.start_directory(), Ok)?;
            Ok(WorkingState { cwd, env: hub.variables().resolve(), definitions: None })
        }
    }
}

async fn present_state(session: &Session) -> Result<WorkingState> {
    if !session.describe().await?.busy {
        // If the shell does not start, running the command says why.
        let _ = session.call(Call::Start).await;
    }
    Ok(session.place().await?)
}

async fn judge(action: &Action, submission: Option<Submission>, call: &CallContext) -> Verdict {
    let (approvals, own_files) = (&call.hub.approvals, OwnFiles::of(&call.hub.config));
    let asks_if = |asks: bool, reason: &str| if asks { Verdict::ask("", reason) } else { Verdict::default() };
    let has_mode = approvals.settings().mode != Mode::Off;
    let mut verdict =
        submission.as_ref().map_or_else(Verdict::default, |text| own_files.judge_text(&text.text, &text.state.cwd));
    match (action, submission) {
        (Action::Run { shell, details, .. }, Some(submission)) => {
            let in_new_shell = Submission {
                state: WorkingState { definitions: None, ..submission.state.clone() },
                ..submission.clone()
            };
            let has_profile = call.hub.config.settings.shell.load_profile
                && call.slot.session.is_some()
                && submission.dialect != Dialect::Cmd;
            let is_unreported = has_profile && call.inner_shell().is_none() && submission.state.definitions.is_none();
            verdict.merge(asks_if(is_unreported, "the shell has not yet told which commands its profile defines"));
            verdict.merge(approvals.judge(submission).await);
            if details.in_new_shell {
                verdict.merge(approvals.judge(in_new_shell).await);
            }
            verdict.merge(asks_if(
                has_mode && details.names_shell && !is_default(shell, call),
                "it names a program to use as the shell",
            ));
        }
        (Action::Run { .. }, None) => verdict.merge(Verdict::ask("", "commands of this shell cannot be judged")),
        (Action::Type { text, spelled, .. }, Some(submission)) => {
            let as_command = approvals.judge(submission).await;
            if as_command.breaks_rule {
                verdict.merge(as_command);
            }
            let is_harmless = spelled.is_some() && text.split(' ').all(|key| HARMLESS_KEYS.contains(&key));
            verdict.merge(asks_if(has_mode && !is_harmless, "what a program does with its input cannot be known"));
        }
        (Action::WriteFile { path, .. }, _) => {
            verdict.merge(own_files.judge_path(path));
            verdict.merge(asks_if(has_mode, "it writes a file"));
        }
        (Action::OpenSession { shell, variables, .. }, _) => {
            verdict.merge(asks_if(has_mode && shell.is_some(), "it names a program to use as the shell"));
            verdict.merge(asks_if(has_mode && !variables.is_empty(), "a variable can change what later commands do"));
        }
        (Action::Share { role: Some(Role::View) }, _) => {
            verdict.merge(asks_if(has_mode, "whoever has the link sees all that this session shows"))
        }
        (Action::Share { role: Some(_) }, _) => {
            verdict.merge(Verdict::ask("", "no rule applies to what is typed through the link"))
        }
        _ => {}
    }
    verdict
}

/// Whether it is the default shell, which a one-shot could have had without naming it.
fn is_default(shell: &Shell, call: &CallContext) -> bool {
    call.hub.shell().is_ok_and(|own| own.program == shell.program)
}
