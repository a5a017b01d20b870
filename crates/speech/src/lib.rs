//! Recognition: which model to use, the child process that runs it, and hosted services.
//!
//! An [`Engine`] turns clips into text and stores nothing.

mod catalogue;
mod engine;
mod heard;
mod recogniser;
mod service;
mod steady;
mod worker;

use std::path::PathBuf;

pub use catalogue::{Catalogue, Choice};
pub use engine::{Engine, Host, Look, Urgency};
pub use heard::{Heard, HeardWord};
pub use steady::Steady;
pub use whisper::instruction_set;
pub use worker::{WORKER_COMMAND, serve};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Models(#[from] models::Error),
    #[error("there is no model \"{name}\"; use auto, {known} or a checkpoint's folder")]
    UnknownModel { name: String, known: String },
    #[error("{}: {cause}; a model's folder must hold {}", path.display(), whisper::CHECKPOINT_FILES.join(", "))]
    Folder {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("the model's file is damaged; `hearken models pull` replaces it")]
    Damaged,
    /// The worker's own account of why it cannot do this.
    #[error("{0}")]
    Refused(String),
    #[error("the recogniser stopped ({0}); `hearken doctor` checks it")]
    Crashed(String),
}
