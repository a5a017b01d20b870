//! Whisper on the CPU, without paying for 30 s of audio when only three were spoken.
//!
//! [`convert`] turns a checkpoint into one file, which [`Model::open`] maps. [`Model::encode`]
//! hears a clip and [`Model::decode`] writes it down. Work is spread over the caller's rayon
//! pool. This crate reports how sure it is and never decides what to do about that.

mod convert;
mod model;
mod net;
mod search;
mod spec;
mod vocabulary;

use std::io;
use std::path::PathBuf;

pub use convert::{CHECKPOINT_FILES, FORMAT, convert};
pub use kernel::{instruction_set, products_per_second};
pub use model::Model;
pub use net::{Encoded, MAX_SAMPLES, Window};
pub use search::{Ending, Hypothesis, Language, Request, TimedWord};
pub use vocabulary::Token;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("not a Whisper checkpoint in Hugging Face's layout: {0}")]
    Checkpoint(String),
    #[error(transparent)]
    Damaged(#[from] kernel::Damaged),
    #[error("this model knows no language \"{code}\"; use one of: {known}")]
    Language { code: String, known: String },
}

impl Error {
    fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        let path = path.into();
        |cause| Self::File { path, cause }
    }
}
