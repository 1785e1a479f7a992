//! Reads `config.yaml`: keys in any letter case, a key without a value as its default, and unknown keys by name.
//!
//! The text is parsed twice. The first pass gives a tree of values to look ahead in. The second feeds serde straight
//! from the parser, which is what puts the key and the line into an error.

use std::{cell::RefCell, fmt};

use anyhow::anyhow;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, IgnoredAny, IntoDeserializer, MapAccess, Visitor},
};
use serde_yaml::Value;

use super::{Settings, values};

/// The settings, and the unknown keys.
pub fn parse(bytes: &[u8]) -> anyhow::Result<(Settings, Vec<String>)> {
    let text = with_yaml_spacing(&encoding_rs::UTF_8.decode(bytes).0);
    let tree: Value = serde_yaml::from_str(&text).map_err(|error| match error.to_string() {
        message if message.contains("while parsing a quoted scalar") => anyhow!("{message}; write {}", values::PATH),
        message if text.contains('\0') => anyhow!("{message}; save the file as UTF-8"),
        message => anyhow!(message),
    })?;
    if tree.is_null() {
        return Ok(Default::default());
    }
    let unknown = RefCell::default();
    let root = Node { value: &tree, path: String::new(), unknown: &unknown };
    let settings = Settings::deserialize(AtNode(root, serde_yaml::Deserializer::from_str(&text)))?;
    Ok((settings, unknown.into_inner()))
}

/// YAML wants plain spaces in the indent and after a key's colon, where people also have tabs, other spaces or none.
fn with_yaml_spacing(text: &str) -> String {
    // One letter before a colon is a drive.
    let is_key = |word: &str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    let respace = |line: &str| {
        let indent: usize = line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 2 } else { 1 }).sum();
        match line.trim().split_once(':').filter(|(key, value)| is_key(key) && !value.starts_with("//")) {
            Some((key, value)) => format!("{:indent$}{key}: {}\n", "", value.trim_start()),
            None => format!("{:indent$}{}\n", "", line.trim()),
        }
    };
    text.lines().flat_map(|line| line.split('\r')).map(respace).collect()
}

/// A place in the tree.
struct Node<'a> {
    value: &'a Value,
    /// The keys above it, each followed by a dot.
    path: String,
    unknown: &'a RefCell<Vec<String>>,
}

/// A deserializer or a seed, with the node that it is about to read.
struct AtNode<'a, T>(Node<'a>, T);

macro_rules! forward_to_parser {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            self.1.$method(visitor)
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for AtNode<'_, D> {
    type Error = D::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.1.deserialize_map(SectionVisitor { node: self.0, keys, visitor })
    }

    /// A number in quotes is that number.
    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_u64(values::scalar(self.1, "a whole number", |text| text.parse().ok())?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.1.deserialize_enum(name, variants, visitor)
    }

    forward_to_parser!(deserialize_any deserialize_str deserialize_string deserialize_seq deserialize_option);
    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 f32 f64 char bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct
        map identifier ignored_any
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for AtNode<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<S::Value, D::Error> {
        if is_misdecoded(self.0.value) {
            return values::scalar(parser, "UTF-8 text; save the file as UTF-8", |_| None);
        }
        self.1.deserialize(AtNode(self.0, parser))
    }
}

fn is_misdecoded(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(char::REPLACEMENT_CHARACTER),
        Value::Sequence(items) => items.iter().any(is_misdecoded),
        _ => false,
    }
}

struct SectionVisitor<'a, V> {
    node: Node<'a>,
    keys: &'static [&'static str],
    visitor: V,
}

impl<'de, V: Visitor<'de>> Visitor<'de> for SectionVisitor<'_, V> {
    type Value = V::Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.visitor.expecting(formatter)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        self.visitor.visit_map(Section { node: self.node, keys: self.keys, entries, current: String::new() })
    }
}

/// The entries of a section that are known and have a value.
struct Section<'a, A> {
    node: Node<'a>,
    keys: &'static [&'static str],
    entries: A,
    /// The last key, as it is written.
    current: String,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Section<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        while let Some(written) = self.entries.next_key::<String>()? {
            let key = written.to_lowercase();
            if !self.node.value[&written].is_null() {
                if self.keys.contains(&key.as_str()) {
                    self.current = written;
                    return seed.deserialize(key.into_deserializer()).map(Some);
                }
                self.node.unknown.borrow_mut().push(format!("{}{key}", self.node.path));
            }
            self.entries.next_value::<IgnoredAny>()?;
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let path = format!("{}{}.", self.node.path, self.current.to_lowercase());
        let node = Node { value: &self.node.value[&self.current], path, unknown: self.node.unknown };
        self.entries.next_value_seed(AtNode(node, seed))
    }
}
