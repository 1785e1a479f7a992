//! Shows a session live and in colour, as a browser tab would.

use std::io::{Write, stdout};

use pwsh_terminal::{Config, Server};

#[actix::main]
async fn main() -> anyhow::Result<()> {
    let home = tempfile::tempdir()?;
    let server = Server::start(Config::load(&home)?)?;
    let shell = server.session("main").await?;

    let mut follower = shell.follow();
    let watching = actix::spawn(async move {
        let mut seen = Vec::new();
        while let Some(bytes) = follower.next().await {
            stdout().write_all(&bytes)?;
            seen.extend(bytes);
        }
        anyhow::Ok(String::from_utf8(seen)?)
    });
    shell
        .execute(
            "1..3 | ForEach-Object { Write-Host \"step $_\" -ForegroundColor Green; Start-Sleep -Milliseconds 200 }",
        )
        .await?;

    // The stream ends with its session.
    server.stop().await;
    assert!(watching.await??.contains("step 3"));
    Ok(())
}
