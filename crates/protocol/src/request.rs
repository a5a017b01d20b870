//! What a client may ask for.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Moment, SessionId, TaskId, TaskStatus};

/// Raised whenever a change would confuse the other side.
pub const VERSION: u32 = 1;

/// The first line in each direction. Its shape never changes, so any client can find and stop
/// any daemon.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    pub pid: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    Status,
    /// Stay running when idle, with the senses that were left on.
    Start {
        /// Switches the microphone on or off; absent, it stays as it was left.
        listen: Option<bool>,
        options: SpeechOptions,
    },
    /// Work that is under way sends nothing more to a transcription service.
    RevokeService,
    Pause,
    Resume,
    Doctor {
        options: SpeechOptions,
    },
    /// Runs until the client shuts down its writing half.
    Listen {
        input: Input,
        at: Option<Moment>,
        options: SpeechOptions,
    },
    Import {
        file: PathBuf,
        at: Option<Moment>,
        project: Option<String>,
        /// First delete what an earlier import of it stored.
        again: bool,
        options: SpeechOptions,
    },
    Transcribe {
        file: PathBuf,
        options: SpeechOptions,
    },
    Tasks {
        /// Also those that are done or dismissed.
        all: bool,
    },
    AddTask {
        text: String,
        at: Option<Moment>,
        project: Option<String>,
    },
    MarkTask {
        id: TaskId,
        status: TaskStatus,
    },
    Search {
        query: String,
        limit: u32,
    },
    Sessions,
    /// Stored events, oldest first.
    Events {
        after: i64,
        session: Option<SessionId>,
        /// Then wait for new ones.
        follow: bool,
    },
    Models {
        options: SpeechOptions,
    },
    PullModel {
        options: SpeechOptions,
    },
    RemoveModel {
        options: SpeechOptions,
    },
    Microphones {
        options: SpeechOptions,
    },
    Privacy,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Microphone,
    /// 16 kHz mono s16le follows the request on the connection.
    Stream {
        /// A key is being held: all of it is meant, whatever the voice detector thinks.
        held: bool,
    },
}

/// The client's flags, variables and settings, resolved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpeechOptions {
    /// `auto`, a size such as `base`, or the absolute path of a folder.
    pub model: String,
    /// Absent, it is detected.
    pub language: Option<String>,
    pub threads: usize,
    pub vocabulary: Vec<String>,
    pub window: Window,
    /// The silence that ends a live utterance.
    pub pause_ms: u32,
    /// Parts of device names, most wanted first.
    pub microphones: Vec<String>,
    pub service: Option<Service>,
}

/// How much of Whisper's 30 s window is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Window {
    /// The speech alone, or all of it when noise or doubt calls for that.
    #[default]
    Auto,
    Full,
}

/// An OpenAI-compatible transcription service.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Service {
    pub url: String,
    pub model: String,
    pub key: Option<String>,
}

/// Leaves out the key.
impl fmt::Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service")
            .field("url", &self.url)
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}
