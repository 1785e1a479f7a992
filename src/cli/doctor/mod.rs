//! `doctor`: tries each part for real, with a scratch history.

mod recorder;
mod redactor;
#[cfg(test)]
mod replay;
pub mod report;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};

use crate::{
    actors::{Hub, Session},
    command::{Call, CommandResult, Request, State, Wait},
    config::Config,
    id::SessionName,
    platform,
    server::start_hub,
    shell::Shell,
    store::{HistoryQuery, RunDir, Store},
    web,
};

const PATIENCE: Duration = Duration::from_secs(20);
const HOOKS_ADVICE: &str = "set shell.load_profile to false, or on Windows try the other shell.backend";

#[derive(Default)]
struct Checklist {
    failures: usize,
}

impl Checklist {
    /// Prints the outcome, and returns whether it passed.
    fn check(&mut self, name: &str, outcome: Result<String>, advice: &str) -> bool {
        match &outcome {
            Ok(detail) => println!("ok    {name:11} {detail}"),
            Err(fault) => println!("FAIL  {name:11} {fault:#}\n      {:11} to mend it: {advice}", ""),
        }
        self.failures += usize::from(outcome.is_err());
        outcome.is_ok()
    }
}

pub async fn run(config: Result<Config>) -> Result<()> {
    let mut checklist = Checklist::default();
    let settings = config.as_ref().map_err(|fault| anyhow!("{fault:#}")).and_then(settings);
    let sound = checklist.check("settings", settings, "correct that value, or remove it for the default");
    if let Some(config) = config.ok().filter(|_| sound) {
        try_parts(config, &mut checklist).await?;
    }
    ensure!(checklist.failures == 0, "{} of the checks failed", checklist.failures);
    Ok(())
}

fn settings(config: &Config) -> Result<String> {
    let places = format!("home is {}, shells start in {}", config.home.display(), config.start_directory()?.display());
    Ok([places].iter().chain(&config.warnings).cloned().collect::<Vec<_>>().join("; "))
}

async fn try_parts(config: Config, checklist: &mut Checklist) -> Result<()> {
    let advice = "make the home folder and the file writable, or name another in database.path; \
                  a damaged file is set aside by the next command";
    checklist.check("database", database(&config), advice);
    let running = super::running::describe(&config).await.map(|lines| lines.join(&format!("\n{:18}", "")));
    checklist.check("serve", running, "run `pwsh-terminal stop`");
    let port =
        web::bind(&config.settings.server).and_then(|listener| Ok(format!("{} is free", listener.local_addr()?)));
    checklist.check("port", port, "let this program listen on loopback");

    let console = platform::describe_console(config.settings.shell.backend);
    let shell = Shell::choose(config.settings.shell.program.as_deref());
    let shell = shell.map(|shell| format!("{} in {console}", shell.program.display()));
    if checklist.check("shell", shell, "install it, or name another with --shell or shell.program") {
        let scratch = platform::private_dir()?;
        let mut config = Config { home: scratch.path().into(), ..config };
        config.settings.database.path = None;
        (config.settings.shell.max_sessions, config.settings.shell.timeout) = (2, PATIENCE);
        let (hub, guard) = start_hub(Arc::new(config))?;
        let tried = try_shell(&hub, checklist).await;
        guard.stop().await;
        tried?;
    }
    Ok(())
}

fn database(config: &Config) -> Result<String> {
    let path = config.database_path();
    RunDir::claim(&config.home).with_context(|| format!("{} cannot be written", config.home.display()))?;
    Store::read_only(&path, &config.home)?.history(&HistoryQuery::parse(None, None, None, false, 1)?)?;
    if path.exists() {
        std::fs::File::options()
            .append(true)
            .open(&path)
            .with_context(|| format!("{} cannot be written", path.display()))?;
    }
    Ok(path.display().to_string())
}

async fn try_shell(hub: &Hub, checklist: &mut Checklist) -> Result<()> {
    let main = hub.session(SessionName::main()).await?;
    let started = main.call(Call::Start).await.map(|_| "the shell reports its prompt".into());
    if checklist.check("hooks", started.map_err(Into::into), HOOKS_ADVICE) {
        checklist.check("command", echo(&main).await, HOOKS_ADVICE);
        checklist.check("exit codes", exit_codes(&main).await, HOOKS_ADVICE);
        checklist.check("Ctrl+C", interrupt(&main).await, HOOKS_ADVICE);
        let second = async { echo(&hub.session_or_new(SessionName::background(1)).await?).await };
        checklist.check(
            "sessions",
            second.await.map(|_| "a second one runs beside the first".into()),
            "free some memory",
        );
    }
    Ok(())
}

async fn execute(session: &Session, command: &str, limit: Duration) -> Result<CommandResult> {
    Ok(session.call(Call::Execute(Request::new(command), Wait::up_to(limit))).await?)
}

async fn echo(session: &Session) -> Result<String> {
    let result = execute(session, "echo héllo", PATIENCE).await?;
    ensure!(result.output == "héllo" && result.exit_code == Some(0), "`echo héllo` gave {}", serde_json::json!(result));
    Ok(result.notice.unwrap_or_else(|| "its output came back exactly".into()))
}

async fn exit_codes(session: &Session) -> Result<String> {
    let failing = if platform::IS_WINDOWS && !session.shell.is_posix() { "cmd /c exit 7" } else { "sh -c 'exit 7'" };
    for (command, code) in [(failing, 7), ("echo fine", 0)] {
        let given = execute(session, command, PATIENCE).await?.exit_code;
        ensure!(given == Some(code), "`{command}` gave {given:?}, not {code}");
    }
    Ok("a program's own, and never a stale one".into())
}

async fn interrupt(session: &Session) -> Result<String> {
    let endless = if session.shell.name() == "cmd" { "ping -n 60 localhost" } else { "sleep 60" };
    execute(session, endless, Duration::from_millis(500)).await?;
    ensure!(session.call(Call::Interrupt).await?.state == State::Exited, "`{endless}` went on");
    Ok("it ends a command".into())
}
