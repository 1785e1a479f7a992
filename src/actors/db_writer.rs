//! Owns the one SQLite connection that writes, on its own thread. Listings and searches use connections of their own.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use actix::prelude::*;
use anyhow::{Context as _, anyhow};
use tokio::sync::Semaphore;

use super::{
    Hub,
    mcp::{Mcp, SessionNews},
};
use crate::{
    error::Result,
    id::CommandId,
    output::{OutputStore, Quota, Written},
    platform,
    secrets::Secrets,
    store::{CallEnd, CommandEnd, NewCall, NewCommand, Reader, Store, StoreOptions},
};

/// Each read holds a thread and open files. More wait their turn.
const MAX_READERS: usize = 4;
/// Between tries of held writes, and the quiet after which old rows are removed and new ones indexed.
const UPKEEP_INTERVAL: Duration = Duration::from_millis(500);
/// Between steps of removing or indexing rows, so that another server gets the write lock too.
const STEP_PAUSE: Duration = Duration::from_millis(3);

pub struct DbWriter {
    store: Store,
    outputs: OutputStore,
    quota: Quota,
    secrets: Secrets,
    readers: Arc<Semaphore>,
    upkeep: Option<SpawnHandle>,
    last_record_at: Instant,
    mcp: Addr<Mcp>,
}

impl DbWriter {
    pub fn new(options: StoreOptions, outputs: OutputStore, secrets: Secrets, mcp: Addr<Mcp>) -> Self {
        let (quota, readers) = (Quota::new(outputs.clone()), Arc::new(Semaphore::new(MAX_READERS)));
        let mut writer = Self {
            store: Store::open(options),
            outputs,
            quota,
            secrets,
            readers,
            upkeep: None,
            last_record_at: Instant::now(),
            mcp,
        };
        writer.remove_expired_output();
        writer
    }

    fn remove_expired_output(&mut self) {
        self.store.take_expired().iter().for_each(|id| self.outputs.remove(id));
    }

    /// Every message is handled through this.
    fn handle_with<T>(&mut self, context: &mut Context<Self>, work: impl FnOnce(&mut Self) -> T) -> anyhow::Result<T> {
        if self.upkeep.is_none() {
            self.upkeep = Some(context.run_later(UPKEEP_INTERVAL, Self::keep_up));
        }
        self.guarded(work)
    }

    /// A panic costs only this work: the store restarts, and the actor goes on.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> anyhow::Result<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self))).map_err(|_| {
            self.store.restart();
            anyhow!("the history met an internal fault; the server's log has the details")
        });
        if let Some(notice) = self.store.take_notice() {
            self.mcp.do_send(SessionNews::Notice(notice));
        }
        outcome
    }

    fn keep_up(&mut self, context: &mut Context<Self>) {
        let next = self.guarded(Self::upkeep_step).unwrap_or(None);
        self.upkeep = next.map(|delay| context.run_later(delay, Self::keep_up));
    }

    /// Does a little of the work that no call should wait for. Gives the time until the next step, if any is left.
    fn upkeep_step(&mut self) -> Option<Duration> {
        if !self.store.write_pending() || self.last_record_at.elapsed() < UPKEEP_INTERVAL {
            return Some(UPKEEP_INTERVAL);
        }
        let more_to_expire = self.store.expire_some();
        self.remove_expired_output();
        if more_to_expire {
            return Some(STEP_PAUSE);
        }
        let more = self.store.index_some().inspect_err(|error| tracing::info!("indexing is put off: {error:#}"));
        more.unwrap_or(false).then_some(STEP_PAUSE)
    }
}

impl Actor for DbWriter {
    type Context = Context<Self>;
}

#[derive(Message)]
#[rtype(result = "()")]
pub enum Record {
    Begin(NewCommand),
    /// One more statement of a running command, since bash reports a pasted block a statement at a time.
    Extend {
        id: CommandId,
        statement: String,
    },
    End {
        end: CommandEnd,
        bytes_kept: u64,
    },
    BeginCall(NewCall),
    EndCall(CallEnd),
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
        self.last_record_at = Instant::now();
        // A panic is in the log, and nobody waits for an answer.
        let _ = self.handle_with(context, |writer| match record {
            Record::Begin(command) => {
                let [text, cwd] = [&command.text, &command.cwd].map(|text| writer.secrets.mask(text).into_owned());
                writer.store.begin_command(NewCommand { text, cwd, ..command });
            }
            Record::Extend { id, statement } => {
                writer.store.extend_command(id.to_string(), writer.secrets.mask(&statement).into_owned())
            }
            Record::End { end, bytes_kept } => {
                writer.store.end_command(end);
                writer.quota.add(bytes_kept);
            }
            Record::BeginCall(call) => writer.store.begin_call(call),
            Record::EndCall(end) => writer.store.end_call(end),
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
        self.handle_with(context, |writer| work(&mut writer.store))?
    }
}

/// Gives a reader, and the semaphore that bounds their number.
#[derive(Message)]
#[rtype(result = "Option<(Reader, Arc<Semaphore>)>")]
struct GetReader;

impl Handler<GetReader> for DbWriter {
    type Result = Option<(Reader, Arc<Semaphore>)>;

    fn handle(&mut self, _: GetReader, context: &mut Context<Self>) -> Self::Result {
        Some((self.handle_with(context, |writer| writer.store.reader()).ok()??, self.readers.clone()))
    }
}

impl Hub {
    /// A later [`Hub::store`] returns once this is written, or held back.
    pub fn record(&self, record: Record) {
        self.db.do_send(record);
    }

    /// Like [`Hub::store`], for work that only reads. It sees all earlier writes, and delays no later one.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Store) -> anyhow::Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        if let Ok(Some((reader, readers))) = self.db.send(GetReader).await {
            let (permit, work) = (readers.acquire_owned().await, work.clone());
            let reading = platform::run_blocking(move || {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    #[actix::test]
    async fn a_panic_in_a_write_or_a_read_costs_only_that_call() {
        let home = tempfile::tempdir().unwrap();
        let (hub, guard) = crate::server::start_hub(Arc::new(Config::load(home.path()).unwrap())).unwrap();
        hub.store(|store| store.save_script("before", "1")).await.unwrap();
        for failed in [hub.store::<()>(|_| panic!("a fault")).await, hub.read::<()>(|_| panic!("a fault")).await] {
            assert!(failed.unwrap_err().to_string().contains("internal fault"));
        }
        hub.store(|store| store.save_script("after", "2")).await.unwrap();
        assert_eq!(hub.read(|store| store.scripts("", 0)).await.unwrap().0.len(), 2);
        guard.stop().await;
    }
}
