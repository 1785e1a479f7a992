//! Runs two sessions side by side: one waits for a file that the other makes.

use pwsh_terminal::{Config, Server};

#[actix::main]
async fn main() -> anyhow::Result<()> {
    let home = tempfile::tempdir()?;
    let server = Server::start(Config::load(&home)?)?;
    let (tests, build) = (server.session("tests").await?, server.session("build").await?);

    let built = home.path().join("built").display().to_string().replace('\'', "''");
    let wait =
        format!("while (-not (Test-Path '{built}')) {{ Start-Sleep -Milliseconds 50 }}; $env:PWSH_TERMINAL_SESSION");
    let make = format!("$null = New-Item '{built}'; $env:PWSH_TERMINAL_SESSION");
    let (waited, made) = tokio::try_join!(tests.execute(&wait), build.execute(&make))?;
    println!("{} made the file that {} waited for", made.output, waited.output);
    assert_eq!((made.output.as_str(), waited.output.as_str()), ("build", "tests"));

    server.stop().await;
    Ok(())
}
