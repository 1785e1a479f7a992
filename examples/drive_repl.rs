//! Talks to a program turn by turn. Each call returns as soon as the program asks again.

use pwsh_terminal::{Config, Server, State};

const CALCULATOR: &str = "while ($line = Read-Host calc) { Invoke-Expression $line }; 'bye'";

#[actix::main]
async fn main() -> anyhow::Result<()> {
    let home = tempfile::tempdir()?;
    let server = Server::start(Config::load(&home)?)?;
    let shell = server.session("main").await?;

    let mut result = shell.execute(CALCULATOR).await?;
    for line in ["6 * 7", "[math]::Sqrt(81)", ""] {
        assert_eq!(result.state, State::AwaitingInput);
        println!("{}{line}", result.tail.unwrap_or_default());
        result = shell.send_input(line).await?;
        println!("{}", result.output);
    }
    assert_eq!((result.state, result.output.as_str()), (State::Exited, "bye"));

    server.stop().await;
    Ok(())
}
