//! What was said, when, and where it came from.

use serde::{Deserialize, Serialize};

use crate::Moment;

/// Samples a second of all audio inside Hearken, which is mono.
pub const SAMPLE_RATE: usize = 16_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionId(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UtteranceId(pub i64);

/// Whose words these are, which decides what they may cause. The daemon assigns it. The most
/// trusted comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Typed by the user, said while they held a key, or said to Hearken in their enrolled voice.
    Owner,
    /// Said to Hearken in a voice that is not known to be theirs.
    Addressed,
    /// The room, a call or an import.
    Overheard,
    /// Text from a file or another program, which is never an instruction.
    Content,
}

/// Times are seconds into the recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word {
    pub text: String,
    pub start: f64,
    pub end: f64,
}

/// A stretch of one person's speech. Times are seconds into the recording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub text: String,
    pub start: f64,
    pub end: f64,
    pub speaker: Option<String>,
    /// Empty when the source gave no word times.
    pub words: Vec<Word>,
}

/// The text of one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    pub file: String,
    pub text: String,
    pub language: Option<String>,
    pub segments: Vec<Segment>,
}

/// A segment that has been stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Utterance {
    pub id: UtteranceId,
    pub session: SessionId,
    pub at: Moment,
    pub language: Option<String>,
    /// Without its fillers and false starts, if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tidy: Option<String>,
    #[serde(flatten)]
    pub segment: Segment,
}

/// The words that something was derived from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub quote: String,
    pub start: f64,
    pub end: f64,
    pub speaker: Option<String>,
    pub at: Moment,
    pub origin: Origin,
    pub utterance: UtteranceId,
}

/// One imported file, or one stretch of listening.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub id: SessionId,
    /// A file's path, `microphone`, `stdin`, or `session` for one that the user started.
    pub source: String,
    pub origin: Origin,
    pub at: Moment,
    pub state: SessionState,
    #[serde(flatten)]
    pub setting: Setting,
    pub utterances: u64,
    /// Names and labels, whoever spoke most first.
    pub speakers: Vec<String>,
    /// Written by an LLM when it ended.
    pub summary: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionState {
    Open,
    Paused,
    Ended,
}

/// What the user says a session is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setting {
    pub project: Option<String>,
    pub people: Vec<String>,
    pub objectives: Vec<String>,
}

/// A stretch in which speech may have been missed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub session: SessionId,
    pub at: Moment,
    pub start: f64,
    pub end: f64,
    pub cause: GapCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GapCause {
    /// The microphone delivered nothing.
    Microphone,
    /// More speech was waiting than the spool holds.
    Overflow,
    /// The recogniser failed on it, also when tried again.
    Recogniser,
}
