//! Every setting, once: its name, what it takes, its default and its help.

use protocol::Provider;

use crate::{ACCENTS, Edge, Kind};

pub struct Key {
    pub name: &'static str,
    pub help: &'static str,
    pub default: &'static str,
    pub kind: Kind,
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

const ACCENT_NAMES: [&str; ACCENTS.len()] = {
    let [a, b, c, d, e, f] = ACCENTS;
    [a.name, b.name, c.name, d.name, e.name, f.name]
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
        name: "review_hour",
        help: "the hour of the one daily reminder to review suggestions; 24 is never",
        default: "17",
        kind: Kind::Number(0..=24),
    },
    Key {
        name: "away_seconds",
        help: "with no key or pointer touched for this long, new to-dos wait for review",
        default: "300",
        kind: Kind::Number(1..=86_400),
    },
    Key {
        name: "ui.theme",
        help: "system, light or dark",
        default: "system",
        kind: Kind::OneOf(&["system", "light", "dark"]),
    },
    Key {
        name: "ui.accent",
        help: "the accent colour",
        default: "indigo",
        kind: Kind::OneOf(&ACCENT_NAMES),
    },
    Key {
        name: "ui.font_size",
        help: "small, medium, large or larger",
        default: "medium",
        kind: Kind::OneOf(&["small", "medium", "large", "larger"]),
    },
    Key {
        name: "ui.port",
        help: "the dashboard's port from the next start on; 0 takes any that is free",
        default: "0",
        kind: Kind::Number(0..=65_535),
    },
    Key {
        name: "pill.show",
        help: "on, or off for the tray icon and notifications alone",
        default: "on",
        kind: Kind::OneOf(&["on", "off"]),
    },
    Key {
        name: "pill.style",
        help: "frosted or solid",
        default: "frosted",
        kind: Kind::OneOf(&["frosted", "solid"]),
    },
    Key {
        name: "pill.edge",
        help: "the edge of the screen that the pill rests at",
        default: "top",
        kind: Kind::OneOf(&Edge::NAMES),
    },
    Key {
        name: "pill.offset",
        help: "how far along that edge, in percent; 50 at the top is the notch",
        default: "50",
        kind: Kind::Number(0..=100),
    },
    Key {
        name: "pill.screen",
        help: "which screen; 1 is the main one",
        default: "1",
        kind: Kind::Number(1..=16),
    },
    Key {
        name: "shortcuts.microphone",
        help: "switches the microphone on and off; or off",
        default: "ctrl+alt+super+m",
        kind: Kind::Shortcut,
    },
    Key {
        name: "shortcuts.notch",
        help: "opens and closes the pill's panel; or off",
        default: "ctrl+alt+super+n",
        kind: Kind::Shortcut,
    },
    Key {
        name: "shortcuts.modes",
        help: "held with 1 to 6, chooses a mode; or off",
        default: "ctrl+alt+super",
        kind: Kind::Modifiers,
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
}
