//! Who is speaking.
//!
//! The [`Encoder`] turns speech into a [`Print`], [`join_into_turns`] finds where the speaker
//! changes, and a [`Room`] says whose voice a turn is. This crate fetches and stores nothing.

mod convert;
mod encoder;
mod network;
mod print;
mod room;
mod turns;

use std::io;
use std::path::PathBuf;

pub use convert::{FORMAT, PACKAGE, Package, convert};
pub use encoder::{Effort, Encoder};
pub use print::Print;
pub use room::{ENROLMENT_SECONDS, MOST_VOICES, Person, Room, Speaker, Voice, main_voice};
pub use turns::{Phrase, join_into_turns};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("that is not the package {}", PACKAGE.requirement)]
    Package,
    #[error(transparent)]
    Damaged(#[from] kernel::Damaged),
    #[error("a voice print is damaged or comes from another model; enrol that voice again")]
    Print,
}

impl Error {
    fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        let path = path.into();
        |cause| Self::File { path, cause }
    }
}
