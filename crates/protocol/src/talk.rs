//! Talking to Hearken: dictation, the wake phrase, shortcuts and spoken replies.

use serde::{Deserialize, Serialize};

use crate::{Due, Moment, Secret};

/// How far dictated words are cleaned up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Raw,
    Minimal,
    Polished,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Raw, Self::Minimal, Self::Polished];

    pub fn name(self) -> &'static str {
        ["raw", "minimal", "polished"][self as usize]
    }
}

/// What a held key does with the speech.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Chord {
    Dictate,
    Quick,
    Structure,
    Screen,
    Agent,
}

impl Chord {
    pub const ALL: [Self; 5] = [
        Self::Dictate,
        Self::Quick,
        Self::Structure,
        Self::Screen,
        Self::Agent,
    ];

    pub fn name(self) -> &'static str {
        ["dictate", "quick", "structure", "screen", "agent"][self as usize]
    }
}

/// What a command asks of whoever has the keyboard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "stroke", rename_all = "snake_case")]
pub enum Stroke {
    Start { chord: Chord },
    Toggle { chord: Chord },
    Stop,
    Cancel,
    Paste { text: String },
    Copy { text: String },
}

/// The line with which a client ends a dictation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Release {
    pub cancel: bool,
    /// That of the focused app, if it has one of its own.
    pub level: Option<Level>,
    /// The selected text, which the speech then says how to change.
    pub selection: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DictationId(pub i64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dictation {
    pub id: DictationId,
    pub at: Moment,
    /// That of `text`, which is lower than was asked for if an LLM failed.
    pub level: Level,
    pub text: String,
    pub raw: String,
}

/// A line of the personal dictionary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub written: String,
    /// In a dictation, these words are replaced by the written ones.
    pub spoken: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum DictionaryRequest {
    List,
    Add {
        terms: Vec<Term>,
    },
    /// By its written or its spoken form.
    Remove {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wake {
    pub phrase: String,
    /// Nothing else is transcribed or stored.
    pub only: bool,
    /// From 1 to 10.
    pub sensitivity: u8,
    pub follow_up_seconds: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Synthesiser {
    Off,
    System,
    Piper,
    Openai,
    Elevenlabs,
    Fish,
}

/// How replies are spoken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Voicing {
    pub synthesiser: Synthesiser,
    /// Absent, it is that synthesiser's usual voice.
    pub name: Option<String>,
    pub url: Option<String>,
    pub key: Option<Secret>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Routing {
    Shortcut,
    Model,
}

/// What a request was taken for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub text: String,
    pub route: Routing,
    /// Such as `timer.start`.
    pub action: Option<String>,
    pub due: Option<Due>,
    /// What has to be answered before it can be done.
    pub question: Option<String>,
}
