//! The command line.

mod activity;
mod announcement;
mod attach;
mod doctor;
mod elsewhere;
mod forget;
mod gateway;
mod history;
mod input;
mod install;
mod launch;
mod logs;
mod mcp;
mod options;
mod presence;
mod rules;
mod running;
mod serve;
mod stop;

use std::{io::Write, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::options::Options;
use crate::platform;

/// One real, persistent PowerShell terminal that an AI and a person share.
///
/// With no command it runs `mcp` when standard input is a pipe, and `serve` otherwise.
#[derive(Parser)]
#[command(name = "pwsh-terminal", version, after_help = options::ENVIRONMENT_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP over standard input and output; joins a running `serve`
    Mcp,
    /// Run the web terminal, with MCP over HTTP at /mcp, and print its address
    Serve(serve::Serve),
    /// End the running `serve`, and all that its sessions started
    Stop,
    /// Show a session of the running `serve` in this terminal; Ctrl+] leaves it running
    Attach {
        /// [default: this directory's own session, or else main]
        session: Option<String>,
    },
    /// Add this program to an MCP client's settings, keeping all else there
    ///
    /// The client then starts it with any of --config, --shell, --port and --no-browser that are given here.
    Install(install::Install),
    /// Test the shell, the port and the database, and say how to mend what fails
    Doctor {
        /// Instead, test every shell and console here (or only --shell), and write a report with no personal data
        #[arg(long, value_name = "FILE")]
        report: Option<std::path::PathBuf>,
    },
    /// List or search past commands
    History(history::Search),
    /// List or search the AI's tool calls, with what it was given
    Activity(activity::Search),
    /// Say whether the approval settings would allow, ask about or deny a command; it is not run
    Rules {
        /// With -, each line of standard input
        #[arg(id = "text", value_name = "COMMAND")]
        command: String,
    },
    /// Print a completion script for a shell
    Completions {
        #[arg(id = "for", value_name = "SHELL")]
        shell: clap_complete::Shell,
    },
}

/// The whole `pwsh-terminal` program.
#[doc(hidden)]
pub fn main() -> ExitCode {
    platform::run_helper_if_asked();
    let Cli { command, options } = Cli::parse();
    let command = command
        .unwrap_or_else(|| if platform::stdin_is_pipe() { Command::Mcp } else { Command::Serve(Default::default()) });
    match run(command, &options) {
        Ok(()) => ExitCode::SUCCESS,
        // A reader such as `head` has seen enough.
        Err(fault)
            if fault
                .downcast_ref::<std::io::Error>()
                .is_some_and(|fault| fault.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(fault) => {
            eprintln!("error: {fault:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, options: &Options) -> Result<()> {
    match command {
        Command::Mcp => in_system(mcp::run(options.config(), options.flags()?)),
        Command::Serve(serve) => in_system(serve.run(options.config()?)),
        Command::Stop => stop::run(&Options::home()?),
        Command::Doctor { report: None } => in_system(doctor::run(options.config())),
        Command::Doctor { report: Some(file) } => in_system(doctor::report::write(&file, options.shell.as_deref())),
        Command::Activity(search) => search.run(&options.config()?),
        Command::History(search) => search.run(&options.config()?),
        Command::Attach { session } => in_system(attach::run(options.config()?, session, options.port)),
        Command::Install(install) => install.run(options),
        Command::Rules { command } => rules::run(&options.config()?, &command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}

fn in_system(work: impl Future<Output = Result<()>>) -> Result<()> {
    let system = actix::System::new();
    let outcome = system.block_on(work);
    // Dropping it would wait for each one-shot run that is still going.
    std::mem::forget(system);
    platform::end_children();
    outcome
}
