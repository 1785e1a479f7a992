//! Reading, editing and writing files, with no shell quoting in the way.

use std::path::PathBuf;

use anyhow::Context;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, CallContext, FileChange, InnerTarget, Kind, Result, Slot, Tool, arguments::check_size, blocking};
use crate::{
    config::expand_tilde,
    files::{self, Edit, FilePage, PageRequest},
    id::SessionName,
    output::PAGE_BYTES,
};

/// The inner shell that has the file. For a file on this machine there is none, and `path` is made absolute.
async fn locate(
    call: &CallContext,
    session: &SessionName,
    inside: bool,
    path: &mut PathBuf,
) -> Result<Option<InnerTarget>> {
    if inside {
        return Ok(InnerTarget::find(inside, session, call).await?);
    }
    let cwd = match call.hub.session_if_open(session).await? {
        Some(session) => session.place().await?.cwd,
        None => call.hub.config.start_directory()?,
    };
    *path = std::path::absolute(cwd.join(expand_tilde(path))).map_err(anyhow::Error::from)?;
    Ok(None)
}

/// Read a text file (UTF-8 or UTF-16) a page at a time, with \n line ends. next_offset says where the next page starts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadFile {
    /// Absolute, or from the session's directory
    path: PathBuf,
    /// First line, counted from 0
    #[serde(default)]
    offset: u64,
    /// Most lines
    limit: Option<u64>,
    #[serde(default)]
    session: SessionName,
    /// In the shell that the running command opened
    #[serde(default)]
    inside: bool,
    #[serde(skip)]
    target: Option<InnerTarget>,
}

impl Tool for ReadFile {
    type Output = FilePage;

    fn slot(&self) -> Slot {
        Slot::of(Kind::File, &self.session)
    }

    async fn resolve(&mut self, call: &CallContext) -> Result<Action> {
        self.target = locate(call, &self.session, self.inside, &mut self.path).await?;
        Ok(if self.inside { Action::ReadInside { path: self.path.clone() } } else { Action::Read })
    }

    async fn run(self, call: &CallContext) -> Result<FilePage> {
        let secrets = call.hub.config.secrets.clone();
        let request = PageRequest { offset: self.offset, limit: self.limit, max_bytes: PAGE_BYTES, secrets };
        if let Some(target) = self.target {
            let (inner, path) = (target.enter().await?, self.path.to_string_lossy());
            let bytes = inner.read_file(&path).await?;
            return Ok(request
                .read(&bytes[..])
                .with_context(|| format!("could not read {}", inner.full_path(&path)))?);
        }
        blocking(move || files::local::read(&self.path, &request)).await
    }
}

/// Replace exact text in a file. It keeps its encoding and line ends.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditFile {
    path: PathBuf,
    /// Must occur exactly once, unless all
    old: String,
    new: String,
    #[serde(default)]
    all: bool,
    #[serde(default)]
    session: SessionName,
    /// In the shell that the running command opened
    #[serde(default)]
    inside: bool,
    #[serde(skip)]
    target: Option<InnerTarget>,
}

#[derive(Serialize, JsonSchema)]
pub struct Replaced {
    path: String,
    replaced: usize,
}

impl Tool for EditFile {
    type Output = Replaced;

    fn slot(&self) -> Slot {
        Slot::of(Kind::File, &self.session)
    }

    async fn resolve(&mut self, call: &CallContext) -> Result<Action> {
        check_size("old", &self.old)?;
        check_size("new", &self.new)?;
        // Nobody is asked to approve an edit that must fail.
        Edit::new(&self.old, &self.new, self.all)?;
        self.target = locate(call, &self.session, self.inside, &mut self.path).await?;
        let change = FileChange::Edit { old: self.old.as_str().into(), new: self.new.as_str().into(), all: self.all };
        Ok(Action::WriteFile { path: self.path.clone(), change })
    }

    async fn run(self, call: &CallContext) -> Result<Replaced> {
        let (edit, path) = (Edit::new(&self.old, &self.new, self.all)?.sparing(&call.hub.config.secrets), self.path);
        if let Some(target) = self.target {
            let (inner, path) = (target.enter().await?, path.to_string_lossy());
            let edited = edit.apply(&inner.read_file(&path).await?);
            let edited = edited.with_context(|| format!("could not edit {}", inner.full_path(&path)))?;
            inner.write_file(&path, &edited.bytes, false).await?;
            return Ok(Replaced { path: inner.full_path(&path), replaced: edited.replaced });
        }
        blocking(move || {
            let replaced = files::local::edit(&path, &edit)?;
            Ok(Replaced { path: path.to_string_lossy().into_owned(), replaced })
        })
        .await
    }
}

/// Write text to a file exactly, as UTF-8, with no quoting to get wrong. Makes missing folders.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WriteFile {
    /// Absolute, or from the session's directory
    path: PathBuf,
    content: String,
    #[serde(default)]
    append: bool,
    #[serde(default)]
    session: SessionName,
    /// In the shell that the running command opened
    #[serde(default)]
    inside: bool,
    #[serde(skip)]
    target: Option<InnerTarget>,
}

#[derive(Serialize, JsonSchema)]
pub struct Written {
    path: String,
    bytes: usize,
}

impl Tool for WriteFile {
    type Output = Written;

    fn slot(&self) -> Slot {
        Slot::of(Kind::File, &self.session)
    }

    async fn resolve(&mut self, call: &CallContext) -> Result<Action> {
        check_size("content", &self.content)?;
        self.target = locate(call, &self.session, self.inside, &mut self.path).await?;
        let change = if self.append { FileChange::Append } else { FileChange::Replace };
        Ok(Action::WriteFile { path: self.path.clone(), change: change(self.content.as_str().into()) })
    }

    async fn run(self, _: &CallContext) -> Result<Written> {
        let Self { path, content, append, target, .. } = self;
        if let Some(target) = target {
            let (inner, path) = (target.enter().await?, path.to_string_lossy());
            inner.write_file(&path, content.as_bytes(), append).await?;
            return Ok(Written { path: inner.full_path(&path), bytes: content.len() });
        }
        blocking(move || {
            let bytes = files::local::write(&path, &content, append)
                .with_context(|| format!("could not write {}", path.display()))?;
            Ok(Written { path: path.to_string_lossy().into_owned(), bytes })
        })
        .await
    }
}
