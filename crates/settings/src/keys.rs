//! Every setting, once: its name, what it takes, its default and its help.

use std::ops::RangeInclusive;

use protocol::Provider;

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

/// Every provider's name, and then `off`.
const PROVIDERS: [&str; Provider::ALL.len() + 1] = {
    let mut names = ["off"; Provider::ALL.len() + 1];
    let mut index = 0;
    while index < Provider::ALL.len() {
        names[index] = Provider::ALL[index].name();
        index += 1;
    }
    names
};

// Each role has these six.
impl Key {
    const fn provider(name: &'static str) -> Self {
        Self {
            name,
            help: "auto for Ollama on this machine, off, or a provider, which is then sent text",
            default: "auto",
            kind: Kind::OneOf(&PROVIDERS),
        }
    }

    const fn url(name: &'static str) -> Self {
        Self {
            name,
            help: "the provider's address, if not its usual one",
            default: "",
            kind: Kind::Url,
        }
    }

    const fn model(name: &'static str) -> Self {
        Self {
            name,
            help: "the model's name; auto chooses among Ollama's",
            default: "auto",
            kind: Kind::Text,
        }
    }

    const fn effort(name: &'static str) -> Self {
        Self {
            name,
            help: "how long the model thinks: auto, off, low, medium or high",
            default: "auto",
            kind: Kind::OneOf(&["auto", "off", "low", "medium", "high"]),
        }
    }

    const fn context(name: &'static str) -> Self {
        Self {
            name,
            help: "the tokens that a prompt and its reply may fill; 0 goes by the provider",
            default: "0",
            kind: Kind::Number(0..=10_000_000),
        }
    }

    const fn key_variable(name: &'static str, default: &'static str) -> Self {
        Self {
            name,
            help: "the environment variable that holds the provider's key",
            default,
            kind: Kind::Variable,
        }
    }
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
        name: "voices",
        help: "on to tell voices apart and recognise them, or off",
        default: "on",
        kind: Kind::OneOf(&["on", "off"]),
    },
    Key {
        name: "retention_days",
        help: "days until what was said is deleted; 0 keeps it for ever",
        default: "0",
        kind: Kind::Number(0..=36_500),
    },
    Key {
        name: "suggestion_days",
        help: "days until an untouched suggestion expires; 0 keeps it",
        default: "14",
        kind: Kind::Number(0..=36_500),
    },
    Key {
        name: "session_gap_minutes",
        help: "the silence that ends a session",
        default: "10",
        kind: Kind::Number(1..=1440),
    },
    Key {
        name: "llm",
        help: "auto, or off to use nothing but the embedded models",
        default: "auto",
        kind: Kind::OneOf(&["auto", "off"]),
    },
    Key {
        name: "daily_tokens",
        help: "the most tokens a day for paid models; 0 is no limit",
        default: "1000000",
        kind: Kind::Number(0..=1_000_000_000_000),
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
    Key::provider("fast.provider"),
    Key::url("fast.url"),
    Key::model("fast.model"),
    Key::effort("fast.effort"),
    Key::context("fast.context"),
    Key::key_variable("fast.key_variable", "HEARKEN_FAST_KEY"),
    Key::provider("reasoning.provider"),
    Key::url("reasoning.url"),
    Key::model("reasoning.model"),
    Key::effort("reasoning.effort"),
    Key::context("reasoning.context"),
    Key::key_variable("reasoning.key_variable", "HEARKEN_REASONING_KEY"),
    Key::provider("vision.provider"),
    Key::url("vision.url"),
    Key::model("vision.model"),
    Key::effort("vision.effort"),
    Key::context("vision.context"),
    Key::key_variable("vision.key_variable", "HEARKEN_VISION_KEY"),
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
