//! Every case, on each dialect that this system has.

use std::sync::Arc;

use super::{CASES, PATIENCE, Target};
use crate::{
    actors::{SessionOptions, Variables},
    command::{Call, Request, Wait},
    config::Config,
};

#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the integration tests use the rest")]
#[path = "../../tests/it/harness/sshd.rs"]
mod sshd;

async fn conforms(shell: &str) {
    conforms_after(shell, None).await;
}

/// With a `login`, the cases run in the shell that it opens.
async fn conforms_after(shell: &str, login: Option<&str>) {
    let home = tempfile::tempdir().unwrap();
    let mut config = Config::load(&home).unwrap();
    config.settings.shell.program = Some(shell.into());
    config.settings.shell.cwd = Some(home.path().into());
    let (hub, guard) = crate::server::start_hub(Arc::new(config)).unwrap();
    let variables = Variables::Added([("HOME".into(), home.path().into())].into());
    let session = hub.open(SessionOptions { variables: Some(variables), ..SessionOptions::default() }).await.unwrap();
    let target = match login {
        None => Target::new(session),
        Some(login) => {
            session.call(Call::Execute(Request::new(login), Wait::up_to(PATIENCE))).await.unwrap();
            Target::inside(session).await.unwrap()
        }
    };
    for case in CASES {
        case.run(&target).await.unwrap_or_else(|fault| panic!("{}: {fault:#}", case.name));
    }
    guard.stop().await;
}

#[actix::test]
async fn pwsh_conforms() {
    conforms("pwsh").await;
}

#[cfg(unix)]
#[actix::test]
async fn bash_conforms() {
    conforms("bash").await;
}

#[cfg(unix)]
#[actix::test]
async fn zsh_conforms() {
    conforms("zsh").await;
}

#[cfg(unix)]
#[actix::test]
async fn sh_conforms() {
    conforms("sh").await;
}

#[cfg(target_os = "linux")]
#[actix::test]
async fn posix_shells_conform_over_ssh() {
    let sshd = sshd::Sshd::start();
    for (own, far) in [("pwsh", "bash --norc"), ("bash", "zsh -f"), ("zsh", "dash"), ("sh", "busybox ash")] {
        println!("{far} from {own}");
        conforms_after(own, Some(&sshd.login_by_key(far, sshd.port))).await;
    }
}

#[cfg(target_os = "linux")]
#[actix::test]
async fn pwsh_conforms_over_ssh() {
    let sshd = sshd::Sshd::start_as_this_user();
    conforms_after(
        "bash",
        Some(&sshd.login_by_key(&format!("env PATH={} pwsh -NoLogo", std::env::var("PATH").unwrap()), sshd.port)),
    )
    .await;
}
