//! Owns the one SQLite connection that writes, on its own thread. Listings and searches use connections of their own.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use actix::prelude::*;
use anyhow::{Context as _, anyhow};
use tokio::{sync::Semaphore, task::spawn_blocking};

use super::{
    Hub,
    mcp::{Mcp, SessionNews},
};
use crate::{
    error::Result,
    id::CommandId,
    output::{OutputStore, Quota, Written},
    store::{CommandEnd, NewCommand, Reader, Store, StoreOptions},
};

/// Each read holds a thread and open files. More wait their turn.
const MAX_READERS: usize = 4;
/// Between tries of writes that a lock or a full disk holds back.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub struct DbWriter {
    store: Store,
    outputs: OutputStore,
    quota: Quota,
    readers: Arc<Semaphore>,
    retry: Option<SpawnHandle>,
    mcp: Addr<Mcp>,
}

impl DbWriter {
    pub fn new(options: StoreOptions, outputs: OutputStore, mcp: Addr<Mcp>) -> Self {
        let (quota, readers) = (Quota::new(outputs.clone()), Arc::new(Semaphore::new(MAX_READERS)));
        let mut writer = Self { store: Store::open(options), outputs, quota, readers, retry: None, mcp };
        writer.remove_expired_output();
        writer
    }

    fn remove_expired_output(&mut self) {
        self.store.take_expired().iter().for_each(|id| self.outputs.remove(id));
    }

    /// Every message is handled through this. A panic costs only that message: the store restarts, and the actor goes on.
    fn guarded<T>(&mut self, context: &mut Context<Self>, work: impl FnOnce(&mut Self) -> T) -> anyhow::Result<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self))).map_err(|_| {
            self.store.restart();
            anyhow!("the history met an internal fault; the server's log has the details")
        });
        if let Some(notice) = self.store.take_notice() {
            self.mcp.do_send(SessionNews::Notice(notice));
        }
        if self.store.has_pending_writes() && self.retry.is_none() {
            self.retry = Some(context.run_later(RETRY_INTERVAL, Self::retry_writes));
        }
        outcome
    }

    fn retry_writes(&mut self, context: &mut Context<Self>) {
        self.retry = None;
        let _ = self.guarded(context, |writer| writer.store.write_pending());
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

    fn handle(&mut self, record: Record, context: &mut Context<Self>) {
        // A panic is in the log, and nobody waits for an answer.
        let _ = self.guarded(context, |writer| match record {
            Record::Begin(command) => writer.store.begin_command(command),
            Record::End { end, bytes_kept } => {
                writer.store.end_command(end);
                writer.quota.add(bytes_kept);
                writer.remove_expired_output();
            }
        });
    }
}

type Work<T> = Box<dyn FnOnce(&mut Store) -> anyhow::Result<T> + Send>;

/// Runs on the writer's connection, so it must be quick.
pub struct Query<T>(pub Work<T>);

impl<T: 'static> Message for Query<T> {
    type Result = anyhow::Result<T>;
}

impl<T: 'static> Handler<Query<T>> for DbWriter {
    type Result = anyhow::Result<T>;

    fn handle(&mut self, Query(work): Query<T>, context: &mut Context<Self>) -> Self::Result {
        self.guarded(context, |writer| work(&mut writer.store))?
    }
}

/// Gives a reader, and the semaphore that bounds their number.
#[derive(Message)]
#[rtype(result = "Option<(Reader, Arc<Semaphore>)>")]
struct GetReader;

impl Handler<GetReader> for DbWriter {
    type Result = Option<(Reader, Arc<Semaphore>)>;

    fn handle(&mut self, _: GetReader, context: &mut Context<Self>) -> Self::Result {
        Some((self.guarded(context, |writer| writer.store.reader()).ok()??, self.readers.clone()))
    }
}

impl Hub {
    /// Like [`Hub::store`], for work that only reads. It sees all earlier writes, and delays no later one.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Store) -> anyhow::Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        if let Ok(Some((reader, readers))) = self.db.send(GetReader).await {
            let (permit, work) = (readers.acquire_owned().await, work.clone());
            let reading = spawn_blocking(move || {
                let _permit = permit;
                reader.read(work)
            });
            if let Some(outcome) = reading.await.context("the history met an internal fault")? {
                return Ok(outcome?);
            }
        }
        self.store(work).await
    }
}
