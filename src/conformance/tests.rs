//! Every case, on each dialect that this system has.

use std::sync::Arc;

use super::{CASES, Target};
use crate::{
    actors::{SessionOptions, Variables},
    config::Config,
};

async fn conforms(shell: &str) {
    let home = tempfile::tempdir().unwrap();
    let mut config = Config::load(&home).unwrap();
    config.settings.shell.program = Some(shell.into());
    config.settings.shell.cwd = Some(home.path().into());
    let (hub, guard) = crate::server::start_hub(Arc::new(config)).unwrap();
    let variables = Variables::Added([("HOME".into(), home.path().into())].into());
    let session = hub.open(SessionOptions { variables: Some(variables), ..SessionOptions::default() }).await.unwrap();
    let target = Target::new(session);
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
