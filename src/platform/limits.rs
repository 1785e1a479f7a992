//! The system's limits on open files and threads, as refusals that name them.

use std::io;

use actix::Arbiter;
use tokio::sync::oneshot;

use super::{os, spawn_thread};

/// Starts a thread for actors. They only use timers, so its runtime has no I/O driver, which would hold four files open.
pub fn start_actor_thread() -> io::Result<Arbiter> {
    Arbiter::try_with_tokio_rt(|| tokio::runtime::Builder::new_current_thread().enable_time().build())
        .map_err(|error| io::Error::new(error.kind(), format!("cannot start a thread: {}", name_limit(error))))
}

/// Starts `work` on a thread of its own. Tokio's `spawn_blocking` would panic when the system refuses the thread.
pub fn run_blocking<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(
    work: F,
) -> impl Future<Output = io::Result<T>> + use<T, F> {
    let (sender, outcome) = oneshot::channel();
    let started = spawn_thread("blocking", move || drop(sender.send(work())));
    async move {
        started?;
        outcome.await.map_err(|_| io::Error::other("its thread met an internal fault"))
    }
}

/// Adds which limit was reached, if `error` says that one was.
pub(super) fn name_limit(error: io::Error) -> io::Error {
    match os::reached_limit(&error) {
        Some(limit) => {
            io::Error::new(io::ErrorKind::QuotaExceeded, format!("{limit}; close a session, or raise the limit"))
        }
        None => error,
    }
}
