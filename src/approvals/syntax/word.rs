//! A command's argument, with as much of its value as is known before it runs.

#[derive(Clone, Debug)]
pub struct Word {
    /// As it was written.
    pub source: String,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Literal(String),
    /// Text with an unknown middle. A glob is `several` such words.
    Partial {
        start: String,
        end: String,
        several: bool,
    },
    /// PowerShell code that is written out, and so is judged where it stands.
    Block,
    /// Any number of any words, or in PowerShell any object, such as a script block.
    Any,
}

impl Word {
    pub fn new(source: &str, value: Value) -> Self {
        Self { source: source.into(), value }
    }

    pub fn literal(&self) -> Option<&str> {
        if let Value::Literal(text) = &self.value { Some(text) } else { None }
    }

    pub fn known_start(&self) -> &str {
        match &self.value {
            Value::Literal(start) | Value::Partial { start, .. } => start,
            Value::Block | Value::Any => "",
        }
    }

    pub fn may_be(&self, text: &str) -> bool {
        match &self.value {
            Value::Literal(literal) => literal == text,
            Value::Partial { start, end, .. } => {
                // What stands between the wildcards of a plain glob is known too.
                let is_plain_glob =
                    self.source.chars().all(|letter| letter.is_alphanumeric() || "*?./_-".contains(letter));
                let has_middle = !is_plain_glob || self.source.split(['*', '?']).all(|piece| text.contains(piece));
                text.starts_with(start) && text.ends_with(end) && has_middle
            }
            Value::Block | Value::Any => true,
        }
    }

    pub fn may_be_option(&self) -> bool {
        self.known_start().starts_with('-') || (self.literal().is_none() && self.known_start().is_empty())
    }

    pub fn may_be_several(&self) -> bool {
        matches!(self.value, Value::Partial { several: true, .. } | Value::Block | Value::Any)
    }
}

/// Puts a value together from a word's pieces, in order.
#[derive(Default)]
pub struct ValueBuilder {
    start: String,
    /// The text since the last unknown piece, once there has been one.
    end: Option<String>,
    several: bool,
    splits: bool,
}

impl ValueBuilder {
    pub fn text(&mut self, text: &str) {
        self.end.as_mut().unwrap_or(&mut self.start).push_str(text);
    }

    pub fn character(&mut self, character: char) {
        self.text(character.encode_utf8(&mut [0; 4]));
    }

    pub fn unknown_text(&mut self) {
        self.end = Some(String::new());
    }

    pub fn wildcard(&mut self) {
        self.unknown_text();
        self.several = true;
    }

    /// Unknown text that the shell splits into words.
    pub fn unknown_words(&mut self) {
        self.splits = true;
    }

    pub fn finish(self) -> Value {
        match self.end {
            _ if self.splits => Value::Any,
            Some(end) => Value::Partial { start: self.start, end, several: self.several },
            None => Value::Literal(self.start),
        }
    }
}
