//! Recordings with what was said in them, listed in each folder's `manifest.tsv`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

#[derive(Clone)]
pub struct Clip {
    pub path: PathBuf,
    pub samples: Vec<f32>,
    pub speaker: String,
    pub text: String,
}

pub fn read(folder: &Path, every: usize) -> Result<Vec<Clip>> {
    let manifest = folder.join("manifest.tsv");
    let rows = std::fs::read_to_string(&manifest)
        .with_context(|| format!("{}; see --shared", manifest.display()))?;
    let clip = |row: &str| {
        let [file, _seconds, speaker, text] = row.split('\t').collect::<Vec<_>>()[..] else {
            bail!("{}: a row without four columns", manifest.display());
        };
        let path = folder.join(file);
        Ok(Clip {
            samples: testbed::decode(&path)?,
            path,
            speaker: speaker.into(),
            text: text.into(),
        })
    };
    rows.lines().skip(1).step_by(every).map(clip).collect()
}
