//! Text fields on a [`Desktop`], each of which has the focus once it is made.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use crate::{Desktop, eventually};

/// Writes whatever is typed or pasted into a terminal to the file that it is given.
pub const RECORDER: &str = "stty raw -echo; : > \"$0\"; exec cat >> \"$0\"";

pub struct Field {
    pub file: PathBuf,
    _folder: TempDir,
}

impl Field {
    pub fn unopened() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        Ok(Self {
            file: folder.path().join("typed"),
            _folder: folder,
        })
    }

    pub fn terminal(desktop: &mut Desktop) -> Result<Self> {
        let field = Self::unopened()?;
        desktop.launch(
            "xterm",
            &[
                "-u8",
                "-title",
                "Field",
                "-e",
                "sh",
                "-c",
                RECORDER,
                &field.file.display().to_string(),
            ],
        )?;
        desktop.focus("Field")?;
        eventually("the terminal", || Ok(field.file.exists().then_some(())))?;
        Ok(field)
    }

    pub fn text(&self) -> String {
        fs::read_to_string(&self.file).unwrap_or_default()
    }

    /// Returns all of it, once it has this in it.
    pub fn wait_for(&self, part: &str) -> Result<String> {
        eventually(part, || {
            Ok(Some(self.text()).filter(|text| text.contains(part)))
        })
        .map_err(|error| error.context(self.text()))
    }
}
