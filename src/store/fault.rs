//! What a database error means for the store.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A lock or a full disk: the same call may work later.
    Temporary,
    Damaged,
    ReadOnly,
    Other,
}

impl Fault {
    /// diesel drops SQLite's result codes, so this goes by SQLite's fixed wording for them.
    pub fn of(error: &anyhow::Error) -> Fault {
        let message = error.root_cause().to_string();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        if says(&["disk image is malformed", "file is not a database", "malformed database schema"]) {
            Fault::Damaged
        } else if says(&["database is locked", "database or disk is full", "disk I/O error", "locking protocol"]) {
            Fault::Temporary
        } else if says(&["readonly database"]) {
            Fault::ReadOnly
        } else {
            Fault::Other
        }
    }
}
