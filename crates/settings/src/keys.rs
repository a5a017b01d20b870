//! Every setting, once: its name, what it takes, its default and its help.

use std::ops::RangeInclusive;

use crate::Value;

/// The most entries in a list, and the most bytes in one piece of text.
const LIST_LENGTH: usize = 1000;
const TEXT_LENGTH: usize = 1000;

pub struct Key {
    pub name: &'static str,
    pub help: &'static str,
    pub(crate) default: &'static str,
    kind: Kind,
}

enum Kind {
    Text,
    OneOf(&'static [&'static str]),
    Number(RangeInclusive<i64>),
    List,
    Url,
    Variable,
}

pub static KEYS: &[Key] = &[
    Key {
        name: "model",
        help: "auto, a size such as base or small, or a checkpoint's folder",
        default: "auto",
        kind: Kind::Text,
    },
    Key {
        name: "language",
        help: "auto, or a code such as en or de",
        default: "auto",
        kind: Kind::Text,
    },
    Key {
        name: "threads",
        help: "threads for recognition; 0 takes one for each core, up to six",
        default: "0",
        kind: Kind::Number(0..=256),
    },
    Key {
        name: "vocabulary",
        help: "names and terms to recognise, most important first",
        default: "",
        kind: Kind::List,
    },
    Key {
        name: "microphones",
        help: "parts of device names, most wanted first",
        default: "",
        kind: Kind::List,
    },
    Key {
        name: "pause_ms",
        help: "the silence that ends a live utterance",
        default: "900",
        kind: Kind::Number(250..=5000),
    },
    Key {
        name: "window",
        help: "auto, or full to always compute Whisper's whole 30 s",
        default: "auto",
        kind: Kind::OneOf(&["auto", "full"]),
    },
    Key {
        name: "service.url",
        help: "an OpenAI-compatible transcription service; setting this sends speech to it",
        default: "",
        kind: Kind::Url,
    },
    Key {
        name: "service.model",
        help: "the model to ask that service for",
        default: "whisper-1",
        kind: Kind::Text,
    },
    Key {
        name: "service.key_variable",
        help: "the environment variable that holds that service's key",
        default: "HEARKEN_SERVICE_KEY",
        kind: Kind::Variable,
    },
];

impl Key {
    /// `HEARKEN_SERVICE_URL` for `service.url`.
    pub fn variable(&self) -> String {
        format!("HEARKEN_{}", self.name.replace('.', "_").to_uppercase())
    }

    /// Reads a value as it is typed in a shell. The error says what was expected.
    pub(crate) fn parse(&self, text: &str) -> Result<Value, String> {
        let text = text.trim();
        let value = match &self.kind {
            Kind::Number(_) => text.parse().map_or(Value::Text(text.into()), Value::Number),
            Kind::List => match text.parse::<toml_edit::Value>() {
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
