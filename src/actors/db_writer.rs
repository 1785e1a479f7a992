//! Owns the one SQLite connection, on its own thread. Reads go through it too, so they see every earlier write.

use std::time::Duration;

use actix::prelude::*;

use super::mcp::{Mcp, SessionNews};
use crate::{
    id::CommandId,
    output::{OutputStore, Quota, Written},
    store::{CommandEnd, NewCommand, Store, StoreOptions},
};

pub struct DbWriter {
    store: Store,
    outputs: OutputStore,
    quota: Quota,
    mcp: Addr<Mcp>,
}

impl DbWriter {
    pub fn new(options: StoreOptions, outputs: OutputStore, mcp: Addr<Mcp>) -> Self {
        let mut writer = Self { store: Store::open(options), quota: Quota::new(outputs.clone()), outputs, mcp };
        writer.remove_expired_output();
        writer
    }

    fn remove_expired_output(&mut self) {
        self.store.take_expired().iter().for_each(|id| self.outputs.remove(id));
    }
}

impl Actor for DbWriter {
    type Context = Context<Self>;
}

#[derive(Message)]
#[rtype(result = "()")]
pub enum Record {
    Begin(NewCommand),
    End { end: CommandEnd, bytes_kept: u64 },
}

impl Record {
    pub fn ended(id: &CommandId, exit_code: Option<i32>, duration: Duration, written: &Written) -> Self {
        let end = CommandEnd {
            id: id.to_string(),
            exit_code,
            duration_ms: duration.as_millis() as u64,
            line_count: written.lines,
        };
        Self::End { end, bytes_kept: written.bytes }
    }

    /// For a command that was recorded, and then never started.
    pub fn cut_off(id: &CommandId) -> Self {
        Self::ended(id, None, Duration::ZERO, &Written::default())
    }
}

impl Handler<Record> for DbWriter {
    type Result = ();

    fn handle(&mut self, record: Record, _: &mut Context<Self>) {
        match record {
            Record::Begin(command) => self.store.begin_command(command),
            Record::End { end, bytes_kept } => {
                self.store.end_command(end);
                self.quota.add(bytes_kept);
                self.remove_expired_output();
            }
        }
        if let Some(notice) = self.store.take_notice() {
            self.mcp.do_send(SessionNews::Notice(notice));
        }
    }
}

pub struct Query<T>(pub Box<dyn FnOnce(&mut Store) -> T + Send>);

impl<T: 'static> Message for Query<T> {
    type Result = T;
}

impl<T: 'static> Handler<Query<T>> for DbWriter {
    type Result = MessageResult<Query<T>>;

    fn handle(&mut self, Query(work): Query<T>, _: &mut Context<Self>) -> Self::Result {
        MessageResult(work(&mut self.store))
    }
}
