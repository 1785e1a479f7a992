//! The system's limits on open files and threads, as refusals that name them.

use std::io;

use actix::Arbiter;

use super::os;

/// Starts a thread for actors. They only use timers, so its runtime has no I/O driver, which would hold four files open.
pub fn start_actor_thread() -> io::Result<Arbiter> {
    Arbiter::try_with_tokio_rt(|| tokio::runtime::Builder::new_current_thread().enable_time().build())
        .map_err(|error| io::Error::new(error.kind(), format!("cannot start a thread: {}", name_limit(error))))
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
