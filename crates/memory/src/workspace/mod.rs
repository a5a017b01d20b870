//! The folder of Markdown that the user may read and edit.
//!
//! Edits are always taken in before a file is written, and a file is only replaced if it is still
//! as it was read, so nothing that the user typed is lost.

mod merge;
mod notes;
mod pages;

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::MetadataExt;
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
            let again = "INSERT INTO stale SELECT 'page', path FROM pages; DELETE FROM pages; DELETE FROM sessions WHERE kind = 'note'";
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
                        Ok(is_edited) => edited.extend(is_edited.then(|| self.path(path))),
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
                stamp(&entry.metadata().ok()?),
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
        let generated = generated(batch, path)?;
        // A crash can come between writing a file and noting what was written.
        let is_ours = current.is_some()
            && current == Some(batch.page(path)?)
            && current != Some(String::new());
        let generated = if is_ours {
            current.clone().unwrap_or_default()
        } else {
            generated
        };
        let at = (&saved.to_zoned_datetime(TimeZone::system())).into();
        batch.take_in(path, &generated, current.as_deref(), at)?;
        note(batch, path, &generated, stamp)
    }

    /// Returns whether it was changed, and holds lines of the user's.
    fn refresh(&self, batch: &Batch, path: &str, stamps: &mut Stamps) -> Result<bool> {
        let (before, after) = (generated(batch, path)?, batch.page(path)?);
        let mut is_edited = false;
        if before != after {
            let (file, expected) = (self.path(path), stamps.get(path));
            let Some((text, stamp)) =
                rewrite(&file, expected, &before, &after).map_err(Error::at(&file))?
            else {
                // It stays stale, and the next time that edit is taken in first.
                return Ok(false);
            };
            is_edited = !merge::own_paragraphs(&after, &text).is_empty();
            note(batch, path, &after, stamp.as_ref())?;
            stamps.remove(path);
            stamps.extend(stamp.map(|stamp| (path.into(), stamp)));
        }
        batch.run("DELETE FROM stale WHERE kind = 'page' AND key = ?", [path])?;
        Ok(is_edited)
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

fn stamp(about: &Metadata) -> String {
    format!(
        "{} {} {}.{}",
        about.ino(),
        about.len(),
        about.mtime(),
        about.mtime_nsec()
    )
}

/// Returns the new text and, unless that leaves no file, its stamp. Returns nothing, and does
/// nothing, if the file is not as `expected`.
fn rewrite(
    file: &Path,
    expected: Option<&String>,
    before: &str,
    after: &str,
) -> io::Result<Option<(String, Option<String>)>> {
    let target = file.canonicalize().unwrap_or(file.into());
    let is_as_expected = || fs::metadata(&target).ok().as_ref().map(stamp).as_ref() == expected;
    let current = match fs::read_to_string(&target) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        other => other?,
    };
    // A fact whose file the user deleted does not get a new one.
    let is_withdrawn = expected.is_none() && before.starts_with("---");
    let text = if is_withdrawn {
        String::new()
    } else {
        merge::merge(before, &current, after)
    };
    if text.trim().is_empty() {
        return match (is_as_expected(), expected) {
            (false, _) => Ok(None),
            (true, None) => Ok(Some((text, None))),
            (true, Some(_)) => fs::remove_file(&target).map(|()| Some((text, None))),
        };
    }
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    if !is_as_expected() {
        return Ok(None);
    }
    let written = stamp(&draft.persist(&target)?.metadata()?);
    Ok(Some((text, Some(written))))
}
