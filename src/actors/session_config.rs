//! What a session's shells are made from.

use std::{io, sync::Arc};

use crate::{
    config::Config,
    id::SessionName,
    platform::{self, Backend, Env, Launch, Pty, Sink},
    shell::Shell,
    terminal::Size,
};

/// Opens the terminal that a shell runs in.
pub trait Console: Send + Sync {
    fn open(&self, launch: Launch, size: Size, sink: Sink) -> io::Result<Box<dyn Pty>>;
    /// Whether it redraws the screen in its own way and time, as ConPTY before 1.22 does.
    fn paints_frames(&self) -> bool;
}

impl Console for Backend {
    fn open(&self, launch: Launch, size: Size, sink: Sink) -> io::Result<Box<dyn Pty>> {
        platform::open_pty(launch, size.cols, size.rows, *self, sink)
    }

    fn paints_frames(&self) -> bool {
        platform::paints_frames(*self)
    }
}

/// The environment that each of a session's shells starts with.
#[derive(Clone)]
pub enum Variables {
    /// The user's own, as it is at that moment, with these on top.
    Added(Env),
    Exactly(Env),
}

impl Variables {
    pub fn with(mut self, more: Env) -> Self {
        let (Self::Added(env) | Self::Exactly(env)) = &mut self;
        more.iter().for_each(|(name, value)| platform::set_variable(env, name, value));
        self
    }

    pub fn resolve(&self) -> Env {
        match self {
            Self::Exactly(env) => env.clone(),
            Self::Added(added) => {
                let mut env = platform::fresh_environment();
                added.iter().for_each(|(name, value)| platform::set_variable(&mut env, name, value));
                env
            }
        }
    }
}

/// What is the same for each shell of a session.
#[derive(Clone)]
pub struct SessionConfig {
    pub name: SessionName,
    pub shell: Shell,
    pub variables: Variables,
    pub console: Arc<dyn Console>,
    pub config: Arc<Config>,
}
