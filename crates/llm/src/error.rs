//! What can go wrong, and what the caller should do about it.
//!
//! Errors reach logs, and servers quote prompts and keys in theirs, so no server's words are kept.

use std::time::Duration;

use protocol::Role;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("no language model is switched on for the {0} role; see `llm` and `{0}.provider`")]
    Off(Role),
    /// No provider has been chosen, and Ollama is not there or has no model for the job.
    #[error("{0}")]
    Unavailable(String),
    /// A key, an address, a model's name or a sign-in is missing or wrong.
    #[error("{0}")]
    Setup(String),
    #[error("{cause}; try again in {}", roughly(*.wait))]
    Busy { cause: String, wait: Duration },
    #[error("today's tokens are spent; raise daily_tokens, or wait {}", roughly(*.wait))]
    Budget { wait: Duration },
    #[error("the text is too long for the model; send less, or raise the role's `context`")]
    TooLong,
    #[error("the model's reply was cut off at its limit; ask for less, or lower its `effort`")]
    Truncated,
    #[error("the model declined to answer; another model may not")]
    Refused,
    #[error("the model's reply does not have the form that was asked for; a larger model may help")]
    Malformed,
    #[error("{0}")]
    Rejected(String),
    #[error("the request was called off")]
    Cancelled,
}

/// What is to become of the work that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// There is no model, which is normal. Do without, and say nothing.
    Absent,
    /// Nothing will work until the user acts. Tell them, and keep the work.
    NeedsUser,
    /// Try again after this long.
    Later(Duration),
    /// This request will not work, though others may.
    Never,
}

impl Error {
    pub fn outlook(&self) -> Outlook {
        match self {
            Self::Off(_) | Self::Unavailable(_) => Outlook::Absent,
            Self::Setup(_) => Outlook::NeedsUser,
            Self::Busy { wait, .. } | Self::Budget { wait } => Outlook::Later(*wait),
            Self::Cancelled => Outlook::Later(Duration::ZERO),
            Self::TooLong
            | Self::Truncated
            | Self::Refused
            | Self::Malformed
            | Self::Rejected(_) => Outlook::Never,
        }
    }

    /// The same error, with another time to wait if it has one.
    pub(crate) fn lasting(self, wait: Duration) -> Self {
        match self {
            Self::Busy { cause, .. } => Self::Busy { cause, wait },
            other => other,
        }
    }
}

fn roughly(wait: Duration) -> String {
    match wait.as_secs_f64().ceil() as u64 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} minutes", seconds.div_ceil(60)),
        seconds => format!("{} hours", seconds.div_ceil(3600)),
    }
}
