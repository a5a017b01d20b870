//! The two checkpoints that Hearken uses, and getting them into the cache.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use models::network::Ledger;
use models::{Cache, HubFile, Repository};

use crate::Error;
use crate::convert::{FORMAT, convert};

pub struct Published {
    /// What the user calls it.
    pub name: &'static str,
    pub repository: &'static str,
    revision: &'static str,
    files: [HubFile<'static>; 2],
}

const VOCABULARY: HubFile = HubFile {
    name: "vocab.txt",
    bytes: 231_508,
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
};

pub static ENCODER: Published = Published {
    name: "meaning",
    repository: "sentence-transformers/all-MiniLM-L6-v2",
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    files: [
        VOCABULARY,
        HubFile {
            name: "model.safetensors",
            bytes: 90_868_376,
            sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        },
    ],
};

pub static RERANKER: Published = Published {
    name: "answers",
    repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
    revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    files: [
        VOCABULARY,
        HubFile {
            name: "model.safetensors",
            bytes: 90_870_598,
            sha256: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        },
    ],
};

/// Is told the bytes so far, and may call the download off.
type Progress<'a> = &'a mut dyn FnMut(u64) -> ControlFlow<()>;

impl Published {
    /// Of the converted file, in the cache.
    pub fn file_name(&self) -> String {
        format!("{}-{}.v{FORMAT}", self.name, &self.revision[..8])
    }

    pub fn download_bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    pub fn download(
        &self,
        folder: &Path,
        ledger: Arc<dyn Ledger>,
        progress: Progress,
    ) -> Result<(), Error> {
        let repository = Repository {
            endpoint: &models::hub(),
            name: self.repository,
            revision: self.revision,
            files: &self.files,
        };
        Ok(models::download(&repository, folder, ledger, progress)?)
    }

    /// Downloads and converts it unless that has been done, and returns the converted file.
    pub fn install(
        &self,
        cache: &Cache,
        ledger: Arc<dyn Ledger>,
        progress: Progress,
    ) -> Result<PathBuf, Error> {
        let path = cache.path(&self.file_name());
        if !path.exists() {
            let slot = cache.reserve(&self.file_name())?;
            // Another process may have done it while this one waited.
            if !path.exists() {
                let workshop = slot.workshop()?;
                let converted = workshop.join("converted");
                self.download(workshop, ledger, progress)?;
                convert(workshop, &converted)?;
                slot.install(&converted)?;
            }
        }
        Ok(path)
    }
}
