//! Gets the voice model ready, or does without it.
//!
//! Words matter more than who said them. So a failure here is one warning, and it is remembered,
//! or every start on a machine with no network would wait for pip to give up.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use voices::Encoder;

use super::{Catalogue, Choice, Source};
use crate::{Error, Host};

pub const NAME: &str = "voices";
/// A file in the cache, whose date is that of the last failure.
const FAILED: &str = ".voices.failed";
const REST: Duration = Duration::from_secs(24 * 3600);

impl Choice {
    pub(super) fn voices() -> Self {
        Self {
            name: NAME.into(),
            file_name: format!("{NAME}.v{}", voices::FORMAT),
            source: Source::Package,
        }
    }

    pub(crate) fn is_voices(&self) -> bool {
        matches!(self.source, Source::Package)
    }
}

impl Catalogue {
    /// The model's file, fetched first unless that failed lately.
    pub(crate) fn voices(&self, host: &Host) -> Option<PathBuf> {
        let (path, failed) = (self.path(&Choice::voices()), self.0.path(FAILED));
        if is_whole(&path) {
            return Some(path);
        }
        if is_recent(&failed) {
            return None;
        }
        match self.pull_voices(host) {
            Ok(path) => Some(path),
            Err(Error::Models(models::Error::Interrupted)) => None,
            Err(error) => {
                // If it cannot be noted, it is tried again next time.
                let _ = fs::write(failed, error.to_string());
                host.warn(format!("speakers are not told apart: {error}"));
                None
            }
        }
    }

    /// The model's file, fetched first if it is missing or damaged.
    pub(crate) fn pull_voices(&self, host: &Host) -> Result<PathBuf, Error> {
        let choice = Choice::voices();
        if self.is_installed(&choice) && !is_whole(&self.path(&choice)) {
            log::warn!("replacing a damaged voice model");
            self.remove(&choice)?;
        }
        self.install(&choice, host)?;
        // There is usually none.
        let _ = fs::remove_file(self.0.path(FAILED));
        Ok(self.path(&choice))
    }
}

/// The copy that came with the program: beside it, or among a macOS bundle's resources.
pub fn packaged(file_name: &str) -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?.canonicalize().ok()?;
    let folder = program.parent()?;
    [folder.into(), folder.with_file_name("Resources")]
        .into_iter()
        .map(|folder: PathBuf| folder.join(file_name))
        .find(|path| is_whole(path))
}

fn is_whole(path: &Path) -> bool {
    Encoder::open(path).is_ok()
}

fn is_recent(path: &Path) -> bool {
    let changed = fs::metadata(path).and_then(|about| about.modified());
    changed.is_ok_and(|changed| changed.elapsed().is_ok_and(|age| age < REST))
}
