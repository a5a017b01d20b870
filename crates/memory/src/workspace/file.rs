//! Replaces one file, in one step and only if it is still as it was read.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::merge::merge;

/// Always the same, so that one which a crash left behind is used up by the next write.
const DRAFT: &str = ".hearken-draft";
/// A byte that is not UTF-8 goes through a merge as this private character plus its value.
const STRAY: u32 = 0x10_FE00;

/// It changes whenever the file does.
pub fn stamp(about: &Metadata) -> String {
    format!(
        "{} {} {}.{}",
        about.ino(),
        about.len(),
        about.mtime(),
        about.mtime_nsec()
    )
}

/// Changes what Hearken wrote, `before`, into `after`. See [`replace`].
pub fn rewrite(
    file: &Path,
    expected: Option<&String>,
    before: &str,
    after: &str,
) -> io::Result<Option<(String, Option<String>)>> {
    // A fact whose file the user deleted does not get a new one.
    let is_withdrawn = expected.is_none() && before.starts_with("---");
    replace(file, expected, |current| {
        if is_withdrawn {
            String::new()
        } else {
            merge(before, current, after)
        }
    })
}

/// Returns the new text and, unless that leaves no file, its stamp. Returns nothing, and does
/// nothing, if the file is not as `expected`.
pub fn replace(
    file: &Path,
    expected: Option<&String>,
    change: impl FnOnce(&str) -> String,
) -> io::Result<Option<(String, Option<String>)>> {
    let target = file.canonicalize().unwrap_or(file.into());
    let is_as_expected = || fs::metadata(&target).ok().as_ref().map(stamp).as_ref() == expected;
    let current = match fs::read(&target) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        other => to_text(&other?),
    };
    let text = change(&current);
    if text.trim_start_matches('\u{feff}').trim().is_empty() {
        return match (is_as_expected(), expected) {
            (false, _) => Ok(None),
            (true, None) => Ok(Some((text, None))),
            (true, Some(_)) => fs::remove_file(&target).map(|()| Some((text, None))),
        };
    }
    let draft_path = target.with_file_name(DRAFT);
    draft_path.parent().map(fs::create_dir_all).transpose()?;
    let mut draft = File::create(&draft_path)?;
    draft.write_all(&to_bytes(&text))?;
    draft.sync_all()?;
    if !is_as_expected() {
        return fs::remove_file(draft_path).map(|()| None);
    }
    fs::rename(draft_path, &target)?;
    Ok(Some((text, Some(stamp(&draft.metadata()?)))))
}

fn to_text(bytes: &[u8]) -> String {
    if let (text, encoding, false) = encoding_rs::UTF_8.decode(bytes)
        && encoding != encoding_rs::UTF_8
    {
        return text.into();
    }
    let stray = |byte: &u8| char::from_u32(STRAY + u32::from(*byte));
    bytes
        .utf8_chunks()
        .flat_map(|chunk| {
            chunk
                .valid()
                .chars()
                .chain(chunk.invalid().iter().filter_map(stray))
        })
        .collect()
}

fn to_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for letter in text.chars() {
        match u32::from(letter).checked_sub(STRAY).map(u8::try_from) {
            Some(Ok(stray)) => bytes.push(stray),
            _ => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}
