//! Why a call could not be carried out. A command that fails is a result, not an error.

/// The message names the cause and what to do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another command is running in the session, or the person has taken control.
    #[error("{0}")]
    Busy(String),
    /// Anything else: a wrong argument, an unknown name, a fault of the system.
    #[error("{0}")]
    Refused(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn session_gone() -> Self {
        Self::Refused(
            "the session was closed, or stopped on an internal fault. A command in progress may have run; the next one gets a new session".into(),
        )
    }
}

impl From<anyhow::Error> for Error {
    fn from(fault: anyhow::Error) -> Self {
        Self::Refused(format!("{fault:#}"))
    }
}

impl From<actix::MailboxError> for Error {
    fn from(_: actix::MailboxError) -> Self {
        Self::session_gone()
    }
}
