//! Fetches, verifies and caches models, without knowing what they are for.

mod cache;
mod download;
pub mod network;

use std::io;
use std::path::PathBuf;

pub use cache::{Cache, Slot};
pub use download::{HubFile, Repository, download, hub, sha256};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot download {url}: {cause}; check the connection and try again, which resumes it")]
    Download { url: String, cause: String },
    #[error("{url} is not the file that was expected, and has been discarded; try again")]
    Mismatch { url: String },
    #[error("there is no cache folder for models; set HEARKEN_MODELS to one")]
    NoCache,
    #[error("the download was interrupted; trying again resumes it")]
    Interrupted,
}

impl Error {
    fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        let path = path.into();
        |cause| Self::File { path, cause }
    }
}
