//! Finds secrets in text, and puts `[secret:NAME]` in their place.
//!
//! `Secrets` is the handle that the rest of the program uses. The finders are plain functions of the text: `formats` for
//! tokens, `private_keys`, `assignments` for a value beside a telling name, and `known_values` for the environment's.

mod assignments;
mod detector;
mod escapes;
mod formats;
mod known_values;
mod names;
mod private_keys;
mod settings;
mod stream;
#[cfg(test)]
mod tests;
mod values;

use std::{borrow::Cow, fmt, ops::Range, sync::Arc};

use anyhow::{Result, bail};
use regex::Regex;
use serde_json::Value;
use tokio::sync::watch;
use unicode_width::UnicodeWidthStr;

use self::detector::{Detector, PLACEHOLDER, Span};
pub use self::{
    detector::Ending,
    settings::SecretSettings,
    stream::{CONTEXT_BYTES, StreamMasker},
};
use crate::platform::Env;

/// The secrets of one server. Its clones share the values that any of them has learned. The default masks nothing.
#[derive(Clone, Default)]
pub struct Secrets(Option<watch::Sender<Arc<Detector>>>);

impl fmt::Debug for Secrets {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Secrets({})", if self.is_on() { "on" } else { "off" })
    }
}

impl Secrets {
    pub fn on(patterns: Vec<Regex>) -> Self {
        Self(Some(watch::Sender::new(Arc::new(Detector::new(patterns)))))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// From now on, the secrets among these variables are masked wherever they show.
    pub fn learn_environment(&self, env: &Env) {
        self.learn(|detector| {
            let variables = env.iter().map(|(name, value)| (name.to_string_lossy(), value.to_string_lossy()));
            variables.flat_map(|(name, value)| detector.secrets_of_variable(&name, &value)).collect()
        });
    }

    /// The same for those that a command spells out, which it may print before the shell has reported any variable.
    pub fn learn_command(&self, command: &str) {
        self.learn(|detector| detector.secrets_in(command));
    }

    fn learn(&self, find: impl FnOnce(&Detector) -> Vec<known_values::KnownValue>) {
        let (Some(shared), Some(detector)) = (&self.0, self.detector()) else { return };
        let found = find(&detector);
        if found.iter().any(|value| !detector.known.contains(value)) {
            shared.send_modify(|detector| Arc::make_mut(detector).known.add(found));
        }
    }

    fn detector(&self) -> Option<Arc<Detector>> {
        self.0.as_ref().map(|shared| shared.borrow().clone())
    }

    fn find(&self, text: &str, ending: Ending) -> Vec<Span> {
        self.detector().map(|detector| detector.find(text, ending)).unwrap_or_default()
    }

    /// Where the secrets in `text` are, in order.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        self.find(text, Ending::Complete).into_iter().map(|span| span.range).collect()
    }

    /// Line ends and escape sequences stay as they are, so a secret on several lines gets a placeholder on each.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace(text, 0..text.len(), &self.find(text, Ending::Complete), placeholder)
    }

    /// Masks `text`, which follows `context`. If it is unfinished, the start of a secret at its end is masked too.
    pub fn mask_after(&self, context: &str, text: &str, ending: Ending) -> String {
        if !self.is_on() {
            return text.to_owned();
        }
        let whole = [context, text].concat();
        replace(&whole, context.len()..whole.len(), &self.find(&whole, ending), placeholder).into_owned()
    }

    /// For the bytes that draw a screen: each placeholder is cut or padded to the width of what it hides.
    pub fn mask_keeping_width(&self, drawing: &str) -> String {
        let fitted = |name: &str, hidden: &str| {
            let width = escapes::strip(hidden).text.width();
            let fitting = [placeholder(name, hidden), "[secret]".into()].into_iter().find(|text| text.len() <= width);
            format!("{:width$}", fitting.unwrap_or_else(|| "*".repeat(width)))
        };
        replace(drawing, 0..drawing.len(), &self.find(drawing, Ending::Unfinished), fitted).into_owned()
    }

    /// Masks every string in `value`.
    pub fn mask_json(&self, value: &mut Value) {
        match value {
            _ if !self.is_on() => {}
            Value::String(text) => *text = self.mask(text).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_json(field)),
            _ => {}
        }
    }

    /// Text with a placeholder would overwrite the real secret, or send the placeholder as one.
    pub fn refuse_placeholder(&self, text: &str) -> Result<()> {
        match PLACEHOLDER.find(text).filter(|_| self.is_on()) {
            None => Ok(()),
            Some(found) => bail!(
                "nothing was done: {} only stands for a secret that is hidden from you. Refer to the secret by its \
                 variable or its file, change the text around it with edit_file, or ask the user to enter it",
                found.as_str()
            ),
        }
    }

    /// For text that would be stored as it is.
    pub fn refuse_secret(&self, text: &str) -> Result<()> {
        self.refuse_placeholder(text)?;
        match self.find(text, Ending::Complete).first() {
            None => Ok(()),
            Some(Span { range, name }) => bail!(
                "it was not saved: line {} holds a secret ({name}). Read it from a variable or a file instead",
                text[..range.start].split('\n').count()
            ),
        }
    }
}

fn placeholder(name: &str, _hidden: &str) -> String {
    format!("[secret:{name}]")
}

/// The `part` of `text`, with what `stand_in` makes of each span's name and text in place of that span.
fn replace<'a>(text: &'a str, part: Range<usize>, spans: &[Span], stand_in: fn(&str, &str) -> String) -> Cow<'a, str> {
    let (mut masked, mut copied) = (String::new(), part.start);
    for span in spans.iter().filter(|span| span.range.end > part.start && span.range.start < part.end) {
        let hidden = span.range.start.max(part.start)..span.range.end.min(part.end);
        masked += &text[copied..hidden.start];
        masked += &stand_in(&span.name, &text[hidden.clone()]);
        masked.extend(escapes::sequences(&text[hidden.clone()]));
        copied = hidden.end;
    }
    if copied == part.start { text[part].into() } else { (masked + &text[copied..part.end]).into() }
}
