//! Runs commands in one persistent PowerShell, with no MCP client.

use pwsh_terminal::{Config, Server};

#[actix::main]
async fn main() -> anyhow::Result<()> {
    let home = tempfile::tempdir()?;
    let server = Server::start(Config::load(&home)?)?;
    let shell = server.session("main").await?;

    for command in ["$answer = 6 * 7", "\"The answer is $answer\"", "Get-Item ./no-such-file"] {
        let result = shell.execute(command).await?;
        println!("> {command}\n{}\n(exit code {:?})", result.output, result.exit_code);
    }
    assert_eq!(shell.execute("$answer").await?.output, "42");

    server.stop().await;
    Ok(())
}
