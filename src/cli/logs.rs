//! Logs go to a file in the home folder, and warnings to standard error too. Standard output is the protocol's.

use tracing::Level;
use tracing_appender::rolling::{Builder, Rotation};
use tracing_subscriber::{Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt};

use crate::config::Config;

const DAYS_KEPT: usize = 7;

pub fn start(config: &Config) {
    // Only our own: a library may log a whole message, and that may hold a password.
    let ours = |level| Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let folder = config.home.join("logs");
    let daily = Builder::new().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(DAYS_KEPT);
    let file = std::fs::create_dir_all(&folder).ok().and_then(|()| daily.build(folder).ok());
    let file =
        file.map(|file| fmt::layer().log_internal_errors(false).with_writer(file).with_filter(ours(Level::INFO)));
    let stderr =
        fmt::layer().without_time().with_target(false).with_writer(std::io::stderr).with_filter(ours(Level::WARN));
    tracing_subscriber::registry().with(file).with(stderr).init();

    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    config.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
}
