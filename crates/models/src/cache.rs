//! The folder of prepared models, which every home shares.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::Error;

pub struct Cache(PathBuf);

impl Cache {
    /// `HEARKEN_MODELS`, or else a folder in the user's cache.
    pub fn locate() -> Result<Self, Error> {
        let named = std::env::var_os("HEARKEN_MODELS").filter(|path| !path.is_empty());
        let folder = named
            .map(PathBuf::from)
            .or_else(|| Some(dirs::cache_dir()?.join("hearken/models")));
        folder.map(Self).ok_or(Error::NoCache)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Waits until no other process is preparing the file `name`, and keeps them out.
    pub fn reserve(&self, name: &str) -> Result<Slot, Error> {
        let lock = self.path(&format!(".{name}.lock"));
        fs::create_dir_all(&self.0).map_err(Error::at(&self.0))?;
        let lock = File::create(&lock)
            .and_then(|file| file.lock().map(|()| file))
            .map_err(Error::at(lock))?;
        Ok(Slot {
            _lock: lock,
            target: self.path(name),
            workshop: self.path(&format!("{name}.unfinished")),
        })
    }
}

/// The right to prepare or remove one file.
pub struct Slot {
    _lock: File,
    target: PathBuf,
    workshop: PathBuf,
}

impl Slot {
    /// A folder for unfinished work, which outlasts an interruption.
    pub fn workshop(&self) -> Result<&Path, Error> {
        fs::create_dir_all(&self.workshop).map_err(Error::at(&self.workshop))?;
        Ok(&self.workshop)
    }

    /// Makes a finished file the cached one, in a single step, and clears the workshop.
    pub fn install(self, finished: &Path) -> Result<(), Error> {
        File::open(finished)
            .and_then(|file| file.sync_all())
            .map_err(Error::at(finished))?;
        fs::rename(finished, &self.target).map_err(Error::at(&self.target))?;
        fs::remove_dir_all(&self.workshop).map_err(Error::at(&self.workshop))
    }

    pub fn remove(self) -> Result<(), Error> {
        for result in [
            fs::remove_file(&self.target),
            fs::remove_dir_all(&self.workshop),
        ] {
            match result {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(Error::at(self.target)(error));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
