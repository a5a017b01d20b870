//! The folder of Markdown that the user may read and edit.
//!
//! Edits are always taken in before a file is written, and a file is only replaced if it is still
//! as it was read, so nothing that the user typed is lost.

mod file;
mod merge;
mod notes;
mod pages;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use rusqlite::params;
use walkdir::{DirEntry, WalkDir};

use crate::{Batch, Error, Result, Store};

const DEEPEST: usize = 8;
/// The rest of a longer file is not indexed.
const LARGEST_BYTES: u64 = 8 << 20;
/// Files that are dealt with before the store is given back for a moment.
const AT_A_TIME: usize = 32;

/// Each file's path, and what changes whenever the file does.
type Stamps = BTreeMap<String, String>;

pub struct Workspace {
    folder: PathBuf,
    /// As the database has them. Absent until they have been read.
    stamps: Mutex<Option<Stamps>>,
}

impl Workspace {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            stamps: Mutex::new(None),
        }
    }

    pub fn path(&self, page: impl AsRef<Path>) -> PathBuf {
        self.folder.join(page)
    }

    /// Takes in the user's edits, and brings the pages up to date. Returns those that were changed
    /// and also hold lines of the user's.
    pub fn sync(&self, store: &Mutex<Store>) -> Result<Vec<PathBuf>> {
        let mut remembered = self.stamps.lock();
        // After a failure they are read again.
        let mut stamps = match remembered.take() {
            Some(stamps) => stamps,
            None => {
                let sql = "SELECT path, stamp FROM pages WHERE stamp IS NOT NULL";
                store
                    .lock()
                    .rows(sql, [], |row| row.try_into())?
                    .into_iter()
                    .collect()
            }
        };
        if !self.folder.exists() && !stamps.is_empty() {
            // The whole folder was moved away, which is no wish to forget all that is in it.
            let again = "INSERT INTO stale SELECT 'page', path FROM pages;
                DELETE FROM pages; DELETE FROM sessions WHERE kind = 'note'";
            store
                .lock()
                .write(|batch| Ok(batch.connection.execute_batch(again)?))?;
            stamps.clear();
        }
        let found = self.scan();
        let changed = found
            .iter()
            .filter(|(path, stamp)| stamps.get(*path) != Some(stamp))
            .map(|(path, _)| path);
        let changed: Vec<_> = changed
            .chain(stamps.keys().filter(|path| !found.contains_key(*path)))
            .collect();
        for paths in changed.chunks(AT_A_TIME) {
            store.lock().write(|batch| {
                paths
                    .iter()
                    .try_for_each(|path| self.take_in(batch, path, found.get(*path)))
            })?;
        }

        let (mut stamps, mut edited, mut failure) = (found, Vec::new(), None);
        let stale: Vec<String> = store
            .lock()
            .values("SELECT key FROM stale WHERE kind = 'page'", [])?;
        for paths in stale.chunks(AT_A_TIME) {
            store.lock().write(|batch| {
                for path in paths {
                    match self.refresh(batch, path, &mut stamps) {
                        Ok(file) => edited.extend(file),
                        // One file that cannot be written does not hold up the others.
                        Err(error @ Error::File { .. }) => failure = Some(error),
                        Err(other) => return Err(other),
                    }
                }
                Ok(())
            })?;
        }
        *remembered = Some(stamps);
        failure.map_or(Ok(edited), Err)
    }

    /// Saves the user's edit of a page, which turned `before` into `after`. Whatever else has
    /// changed in the file since it read `before` is kept.
    pub fn save(&self, page: &str, before: &str, after: &str) -> Result<()> {
        let (_no_sync, path) = (self.stamps.lock(), self.path(page));
        let stamp = fs::metadata(&path).ok().as_ref().map(file::stamp);
        let edited = |current: &str| match current.replace("\r\n", "\n") {
            same if same.trim_start_matches('\u{feff}') == before || same.is_empty() => {
                after.into()
            }
            newer => merge::merge(before, after, &newer),
        };
        let saved = file::replace(&path, stamp.as_ref(), edited).map_err(Error::at(&path))?;
        saved.map(drop).ok_or(Error::PageChanged)
    }

    /// Whether a page is out of date.
    pub fn is_behind(store: &Store) -> Result<bool> {
        store.value(
            "SELECT EXISTS (SELECT * FROM stale WHERE kind = 'page')",
            [],
        )
    }

    fn scan(&self) -> Stamps {
        let is_shown = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !name.starts_with('.') && (entry.depth() > 1 || name != "skills")
        };
        let walk = WalkDir::new(&self.folder)
            .follow_links(true)
            .max_depth(DEEPEST);
        let stamped = |entry: DirEntry| {
            let path = entry.path().strip_prefix(&self.folder).ok()?.to_str()?;
            let is_note =
                entry.file_type().is_file() && entry.path().extension()?.eq_ignore_ascii_case("md");
            Some((
                is_note.then_some(path)?.into(),
                file::stamp(&entry.metadata().ok()?),
            ))
        };
        walk.into_iter()
            .filter_entry(is_shown)
            .flatten()
            .filter_map(stamped)
            .collect()
    }

    fn take_in(&self, batch: &Batch, path: &str, stamp: Option<&String>) -> Result<()> {
        let read = || -> io::Result<_> {
            let (file, mut bytes) = (fs::File::open(self.path(path))?, Vec::new());
            let saved =
                Timestamp::try_from(file.metadata()?.modified()?).map_err(io::Error::other)?;
            file.take(LARGEST_BYTES).read_to_end(&mut bytes)?;
            Ok((encoding_rs::UTF_8.decode(&bytes).0.into_owned(), saved))
        };
        let (current, saved) = match stamp.map(|_| read()) {
            Some(Ok((text, saved))) => (Some(text), saved),
            // It cannot be read just now, which is not the same as being deleted.
            Some(Err(_)) => return Ok(()),
            None => (None, Timestamp::UNIX_EPOCH),
        };
        batch.follow_move(path, current.as_deref().unwrap_or_default(), |old| {
            !self.path(old).exists()
        })?;
        let (generated, pending) = (generated(batch, path)?, batch.page(path)?);
        let at = (&saved.to_zoned_datetime(TimeZone::system())).into();
        batch.take_in(path, &generated, &pending, current.as_deref(), at)?;
        note(batch, path, &generated, stamp)
    }

    /// Returns where the file is, if it was changed and holds lines of the user's.
    fn refresh(&self, batch: &Batch, path: &str, stamps: &mut Stamps) -> Result<Option<PathBuf>> {
        let (before, after, file) = (generated(batch, path)?, batch.page(path)?, self.path(path));
        let mut edited = None;
        if before != after {
            let Some((text, stamp)) = file::rewrite(&file, stamps.get(path), &before, &after)
                .map_err(Error::at(&file))?
            else {
                // It stays stale, and the next time that edit is taken in first.
                return Ok(None);
            };
            note(batch, path, &after, stamp.as_ref())?;
            stamps.remove(path);
            stamps.extend(stamp.map(|stamp| (path.into(), stamp)));
            edited = (!merge::own_paragraphs(&after, &text).is_empty()).then(|| file.clone());
            // The name of a forgotten fact's file is made of its words. The next scan finds the new one.
            if let Some(id) = merge::field(&before, "id").filter(|id| {
                after.is_empty() && edited.is_some() && path.ends_with(&format!("-{id}.md"))
            }) {
                let plain = file.with_file_name(format!("note-{id}.md"));
                if !plain.exists() {
                    fs::rename(&file, &plain).map_err(Error::at(&file))?;
                    edited = Some(plain);
                }
            }
        }
        batch.run("DELETE FROM stale WHERE kind = 'page' AND key = ?", [path])?;
        Ok(edited)
    }
}

fn generated(batch: &Batch, path: &str) -> Result<String> {
    batch.value(
        "SELECT coalesce(max(generated), '') FROM pages WHERE path = ?",
        [path],
    )
}

fn note(batch: &Batch, path: &str, generated: &str, stamp: Option<&String>) -> Result<()> {
    batch.run(
        "INSERT OR REPLACE INTO pages VALUES (?, ?, ?)",
        params![path, generated, stamp],
    )?;
    batch
        .run(
            "DELETE FROM pages WHERE path = ? AND generated = '' AND stamp IS NULL",
            [path],
        )
        .map(drop)
}
