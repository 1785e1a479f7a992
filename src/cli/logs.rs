//! Logs go to a file in the home folder, and warnings to standard error too. Standard output is the protocol's.

use std::io::{self, Write};

use tracing::Level;
use tracing_appender::rolling::{Builder, Rotation};
use tracing_subscriber::{
    Layer,
    filter::Targets,
    fmt::{self, MakeWriter},
    layer::SubscriberExt,
    util::SubscriberInitExt,
};

use crate::{config::Config, secrets::Secrets};

const DAYS_KEPT: usize = 7;

pub fn start(config: &Config) {
    // Only our own: a library may log a whole message, and that may hold a password.
    let ours = |level| Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let masked = |file| Masked(file, config.secrets.clone());
    let masked_stderr = Masked(io::stderr, config.secrets.clone());
    let folder = config.home.join("logs");
    let daily = Builder::new().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(DAYS_KEPT);
    let file = std::fs::create_dir_all(&folder).ok().and_then(|()| daily.build(folder).ok());
    let file = file
        .map(|file| fmt::layer().log_internal_errors(false).with_writer(masked(file)).with_filter(ours(Level::INFO)));
    let stderr =
        fmt::layer().without_time().with_target(false).with_writer(masked_stderr).with_filter(ours(Level::WARN));
    tracing_subscriber::registry().with(file).with(stderr).init();

    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    config.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
}

/// Masks what is written to the writer, or to each one that it makes. A log's line comes in one write.
struct Masked<W>(W, Secrets);

impl<'a, M: MakeWriter<'a>> MakeWriter<'a> for Masked<M> {
    type Writer = Masked<M::Writer>;

    fn make_writer(&'a self) -> Self::Writer {
        Masked(self.0.make_writer(), self.1.clone())
    }
}

impl<W: Write> Write for Masked<W> {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.write_all(self.1.mask(&String::from_utf8_lossy(line)).as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
