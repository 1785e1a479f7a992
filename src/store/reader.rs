//! Reads on a connection of their own, so that a slow search holds up no write.

use anyhow::Result;

use super::database::Database;
use super::fault::Fault;
use super::{Store, StoreOptions};

/// What another thread needs to read the writer's database.
pub struct Reader(StoreOptions);

impl Store {
    /// A reader that sees all earlier writes but those that are held back.
    ///
    /// `None` if only this store's own connection can read the database.
    pub fn reader(&mut self) -> Option<Reader> {
        self.write_pending();
        self.database.close_if_deleted();
        self.database.is_file_open().then(|| Reader(self.database.options.clone()))
    }
}

impl Reader {
    /// `None` if the file cannot be opened or is damaged: the writer must then do the read, and any repair.
    pub fn read<T>(self, work: impl FnOnce(&mut Store) -> Result<T>) -> Option<Result<T>> {
        let mut store = Store::with_database(Database::read_only(self.0).ok()?);
        match work(&mut store) {
            Err(error) if Fault::of(&error) == Fault::Damaged => None,
            outcome => Some(outcome),
        }
    }
}
