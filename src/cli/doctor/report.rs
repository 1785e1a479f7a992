//! `doctor --report`: the conformance cases on every shell and console here, in a file that is safe to publish.

use std::{
    env,
    fs::File,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sysinfo::System;
use tempfile::TempDir;

use super::{
    recorder::{Recorder, Recording},
    redactor::Redactor,
};
use crate::{
    actors::{Console, Hub, SessionOptions, Variables},
    command::Call,
    config::Config,
    conformance::{CASES, Target},
    platform::{self, Backend, Env, Launch},
    server::start_hub_on,
    shell::Shell,
};

const SHELLS: [&str; 6] = ["pwsh", "powershell", "cmd", "bash", "zsh", "sh"];
/// These would put the user's own text in a prompt, or run their files.
const PERSONAL_VARIABLES: [&str; 7] = ["PS1", "PS2", "PROMPT", "PROMPT_COMMAND", "ENV", "BASH_ENV", "ZDOTDIR"];
/// Windows PowerShell's first start after a boot can take this long.
const VERSION_TIMEOUT: Duration = Duration::from_secs(30);
const POWERSHELL_VERSION: &str = "'{0}, PSReadLine {1}, {2}, policy {3}' -f $PSVersionTable.PSVersion, \
    (Get-Module -ListAvailable PSReadLine | Select-Object -First 1).Version, \
    $ExecutionContext.SessionState.LanguageMode, (Get-ExecutionPolicy)";

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub version: String,
    pub system: String,
    pub runs: Vec<Run>,
}

/// One shell on one console.
#[derive(Serialize, Deserialize)]
pub struct Run {
    pub shell: String,
    pub shell_version: String,
    pub console: String,
    pub paints_frames: bool,
    pub cases: Vec<Outcome>,
    /// One for each start of the shell. It is started again after a case fails.
    pub recordings: Vec<Recording>,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub name: String,
    pub ms: u128,
    pub error: Option<String>,
}

/// Tries the shell that is named, or else all that are installed. The user's settings and profiles are not read.
pub async fn write(path: &Path, only_shell: Option<&str>) -> Result<()> {
    let shells = match only_shell {
        Some(name) => vec![Shell::choose(Some(name))?],
        None => SHELLS.iter().filter_map(|name| Shell::choose(Some(name)).ok()).collect(),
    };
    ensure!(!shells.is_empty(), "no shell was found; install PowerShell 7, or name one with --shell");
    let cannot_write = || format!("{} cannot be written", path.display());
    let mut file = File::create(path).with_context(cannot_write)?;
    let mut runs = Vec::new();
    for shell in &shells {
        for &backend in Backend::AVAILABLE {
            runs.push(try_shell(shell, backend).await?);
        }
    }
    let failures = runs.iter().flat_map(|run| &run.cases).filter(|case| case.error.is_some()).count();
    let report = Report { version: env!("CARGO_PKG_VERSION").into(), system: describe_system(), runs };
    file.write_all(&serde_json::to_vec_pretty(&report)?).with_context(cannot_write)?;
    println!("The report is in {}. Please attach it to an issue, whether or not all passed.", path.display());
    ensure!(failures == 0, "{failures} of the cases failed");
    Ok(())
}

async fn try_shell(shell: &Shell, backend: Backend) -> Result<Run> {
    let (folder, redactor) = (anonymous_folder()?, Redactor::for_this_user(&shell.program)?);
    let cwd = dunce::canonicalize(folder.path())?;
    let mut env = platform::fresh_environment();
    env.retain(|name, _| !PERSONAL_VARIABLES.iter().any(|personal| name.eq_ignore_ascii_case(personal)));
    platform::set_variable(&mut env, "HOME", &cwd);
    let (console, shell_version) = (platform::describe_console(backend), version_of(shell, &cwd, &env));
    println!("{} in {console}", format!("{} {shell_version}", shell.name()).trim_end());

    let home = platform::private_dir()?;
    let mut config = Config::load(&home)?;
    config.settings.server.auto_open_browser = false;
    config.settings.shell.spare_seconds = Default::default();
    let recorder = Arc::new(Recorder::new(backend));
    let (hub, guard) = start_hub_on(recorder.clone(), Arc::new(config))?;
    let mut cases = run_cases(&hub, shell, &cwd, &env).await;
    guard.stop().await;

    cases.iter_mut().flat_map(|case| &mut case.error).for_each(|error| *error = redactor.redact_text(error));
    Ok(Run {
        shell: shell.name().into(),
        shell_version,
        console: redactor.redact_text(&console),
        paints_frames: recorder.paints_frames(),
        cases,
        recordings: recorder.finish(&redactor),
    })
}

async fn run_cases(hub: &Hub, shell: &Shell, cwd: &Path, env: &Env) -> Vec<Outcome> {
    let start = async || -> Result<Target> {
        hub.close(None).await?;
        let (shell, variables) = (Some(shell.clone()), Some(Variables::Exactly(env.clone())));
        let session =
            hub.open(SessionOptions { shell, cwd: Some(cwd.into()), variables, ..Default::default() }).await?;
        session.call(Call::Start).await?;
        Ok(Target::new(session))
    };
    let (mut outcomes, mut running) = (Vec::new(), None);
    for case in CASES {
        let began = Instant::now();
        let target = match running.take() {
            Some(target) => target,
            None => match start().await {
                Ok(target) => target,
                Err(fault) => {
                    outcomes.push(Outcome::announce("the_shell_starts", began, Err(fault)));
                    break;
                }
            },
        };
        let result = case.run(&target).await;
        // A case that fails may leave the shell stuck, which would fail all the later ones.
        running = result.is_ok().then_some(target);
        outcomes.push(Outcome::announce(case.name, began, result));
    }
    outcomes
}

impl Outcome {
    fn announce(name: &str, began: Instant, result: Result<()>) -> Self {
        let error = result.err().map(|fault| format!("{fault:#}"));
        match &error {
            None => println!("ok    {name}"),
            Some(error) => println!("FAIL  {name}: {error}"),
        }
        Self { name: name.into(), ms: began.elapsed().as_millis(), error }
    }
}

/// Prompts show the directory, and the usual temporary folder on Windows has the user's name in its path.
fn anonymous_folder() -> Result<TempDir> {
    let shared = if platform::IS_WINDOWS { env::var_os("PUBLIC").map(PathBuf::from) } else { Some("/tmp".into()) };
    let folder = shared.and_then(|parent| TempDir::with_prefix_in("doctor", parent).ok());
    folder.map_or_else(|| TempDir::with_prefix("doctor"), Ok).context("could not make a temporary folder")
}

fn version_of(shell: &Shell, cwd: &Path, env: &Env) -> String {
    let args: &[&str] = match shell.name() {
        "pwsh" | "powershell" => &["-NoProfile", "-NonInteractive", "-Command", POWERSHELL_VERSION],
        "cmd" => &["/d", "/c", "ver"],
        _ => &["-c", "echo $BASH_VERSION$ZSH_VERSION"],
    };
    let (args, mut env) = (args.iter().map(Into::into).collect(), env.clone());
    if shell.name() == "powershell" {
        platform::drop_core_modules(&mut env);
    }
    let launch = Launch { program: shell.program.clone(), args, cwd: cwd.into(), env, scratch: None };
    String::from_utf8_lossy(&platform::capture_output(launch, VERSION_TIMEOUT).unwrap_or_default()).trim().to_owned()
}

fn describe_system() -> String {
    let (name, kernel) = (System::long_os_version().unwrap_or_default(), System::kernel_version().unwrap_or_default());
    format!("{name}, kernel {kernel}, {}", env::consts::ARCH)
}
