//! What each kind of setting takes.

use std::ops::RangeInclusive;

use crate::face::chord;
use crate::{Key, Value, talk};

/// The most entries in a list, and the most bytes in one piece of text.
const LIST_LENGTH: usize = 1000;
const TEXT_LENGTH: usize = 1000;

pub enum Kind {
    Text,
    OneOf(&'static [&'static str]),
    Number(RangeInclusive<i64>),
    List,
    Url,
    Variable,
    Shortcut,
    /// A shortcut without its last key.
    Modifiers,
    /// A shortcut, or a modifier by itself.
    HeldKey,
    Phrase,
    AppStyles,
}

impl Key {
    /// Reads a value as it is typed in a shell. The error says what was expected.
    pub(crate) fn parse(&self, text: &str) -> Result<Value, String> {
        let text = text.trim();
        let value = match &self.kind {
            Kind::Number(_) => text.parse().map_or(Value::Text(text.into()), Value::Number),
            Kind::List | Kind::AppStyles => match text.parse::<toml_edit::Value>() {
                Ok(list) if list.is_array() => return self.read(&list),
                _ => list_of(text.split(',')),
            },
            _ => Value::Text(text.into()),
        };
        self.check(value)
    }

    /// Reads a value from the file, where a number may be quoted and a list may be one string.
    pub(crate) fn read(&self, value: &toml_edit::Value) -> Result<Value, String> {
        match value {
            toml_edit::Value::String(text) => self.parse(text.value()),
            toml_edit::Value::Integer(number) => self.check(Value::Number(*number.value())),
            toml_edit::Value::Array(list) if list.iter().all(toml_edit::Value::is_str) => {
                self.check(list_of(list.iter().filter_map(toml_edit::Value::as_str)))
            }
            _ => Err(self.expected()),
        }
    }

    fn check(&self, value: Value) -> Result<Value, String> {
        let fits = |text: &String| text.len() <= TEXT_LENGTH;
        let valid = match (&self.kind, &value) {
            (Kind::Text, Value::Text(text)) => !text.is_empty() && fits(text),
            (Kind::OneOf(choices), Value::Text(text)) => choices.contains(&text.as_str()),
            (Kind::Number(range), Value::Number(number)) => range.contains(number),
            (Kind::List, Value::List(list)) => list.len() <= LIST_LENGTH && list.iter().all(fits),
            (Kind::Url, Value::Text(url)) => url.is_empty() || fits(url) && is_plain_url(url),
            // This also keeps a pasted key out of the file.
            (Kind::Variable, Value::Text(name)) => {
                !name.is_empty()
                    && name
                        .bytes()
                        .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
            }
            (Kind::Shortcut, Value::Text(keys)) => keys == "off" || chord(keys).is_some(),
            (Kind::Modifiers, Value::Text(keys)) => {
                keys == "off" || chord(&format!("{keys}+1")).is_some()
            }
            (Kind::HeldKey, Value::Text(keys)) => keys == "off" || talk::is_held_key(keys),
            (Kind::Phrase, Value::Text(text)) => {
                (3..=40).contains(&text.matches(char::is_alphanumeric).count()) && fits(text)
            }
            (Kind::AppStyles, Value::List(list)) => {
                list.iter().all(|entry| talk::app_style(entry).is_some())
            }
            _ => false,
        };
        if valid {
            Ok(value)
        } else {
            Err(self.expected())
        }
    }

    fn expected(&self) -> String {
        match &self.kind {
            Kind::Text => format!("text: {}", self.help),
            Kind::OneOf(choices) => choices.join(" or "),
            Kind::Number(range) => {
                format!("a whole number from {} to {}", range.start(), range.end())
            }
            Kind::List => format!("a list of up to {LIST_LENGTH} short texts"),
            Kind::Url => "an http:// or https:// address with no password or query in it".into(),
            Kind::Shortcut => "off, a function key, or keys such as ctrl+alt+m".into(),
            Kind::Modifiers => "off, or keys such as ctrl+alt".into(),
            Kind::HeldKey => {
                "off, a modifier such as right_ctrl or fn, or keys such as ctrl+alt+d".into()
            }
            Kind::Phrase => "a few words, of 3 to 40 letters in all".into(),
            Kind::AppStyles => {
                "a list of APP=STYLE, with raw, minimal, polished or terminal as the style".into()
            }
            Kind::Variable => {
                "the name of a variable, such as GROQ_API_KEY, and not the key".into()
            }
        }
    }
}

fn list_of<'a>(entries: impl Iterator<Item = &'a str>) -> Value {
    Value::List(
        entries
            .map(str::trim)
            .filter(|entry| !entry.is_empty())
            .map(Into::into)
            .collect(),
    )
}

fn is_plain_url(url: &str) -> bool {
    let rest = url
        .strip_prefix("https://")
        .or_else(|| url.strip_prefix("http://"));
    rest.is_some_and(|rest| !rest.is_empty() && !rest.contains(['@', '?', '#', ' ']))
}
