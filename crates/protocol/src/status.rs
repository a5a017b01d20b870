//! The state of the daemon and of what it depends on.

use serde::{Deserialize, Serialize};

use crate::{Activity, LlmOptions, PillMode};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub running: bool,
    pub pid: Option<u32>,
    pub senses: Senses,
    pub mode: PillMode,
    pub activity: Activity,
    /// It does not sign a browser in.
    pub dashboard_url: Option<String>,
    /// Seconds of live speech that wait for the recogniser.
    pub waiting_seconds: f64,
    /// Files being read.
    pub files: Vec<String>,
    /// Passages and sessions that wait for an LLM.
    pub waiting_for_llm: u64,
    /// Why they wait, if it is known.
    pub llm_trouble: Option<String>,
    /// Models that are loaded.
    pub models: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Senses {
    pub microphone: Microphone,
}

/// What is in force for live speech, which a flag or a variable may have set apart from the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlets {
    /// The address of the transcription service.
    pub service: Option<String>,
    /// Without keys.
    pub llm: LlmOptions,
    pub voices: bool,
}

/// Judged from the samples that arrive.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Microphone {
    #[default]
    Off,
    Paused,
    Starting,
    Listening {
        device: String,
    },
    /// Open, but every sample is zero: muted, or not permitted.
    Silent {
        device: String,
    },
    /// Being reopened.
    Lost {
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelState {
    pub name: String,
    pub installed: bool,
    /// The one that the settings select on this machine.
    pub selected: bool,
    pub download_bytes: u64,
    pub disk_bytes: u64,
}

/// One of `doctor`'s findings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub health: Health,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    Warning,
    Failed,
}
