//! What every measurement needs: the program, the data and the peers.

use std::path::PathBuf;

use anyhow::Result;
use testbed::Product;

use crate::corpus::{self, Clip};
use crate::peers::Peers;
use crate::score::Errors;
use crate::{Options, root};

pub struct Lab {
    options: Options,
    program: PathBuf,
    pub peers: Peers,
}

impl Lab {
    pub fn new(options: Options, program: PathBuf) -> Result<Self> {
        let lab = Self {
            peers: Peers::start(root(), &options.model)?,
            options,
            program,
        };
        let product = lab.product()?;
        product.json(&["models", "pull"])?;
        let processor = product.json(&["doctor"])?.swap_remove(0);
        println!(
            "whisper-{} on {}",
            lab.options.model,
            processor["detail"].as_str().unwrap_or_default()
        );
        Ok(lab)
    }

    /// Hearken in a new home, set up as the peers are.
    pub fn product(&self) -> Result<Product> {
        let product = Product::new(&self.program)?.with("HEARKEN_MODEL", &self.options.model);
        Ok(product
            .with("HEARKEN_THREADS", "2")
            .with("HEARKEN_LANGUAGE", "en"))
    }

    /// Gets the peers' models ready, and returns whether to time them.
    pub fn with_peers(&self) -> Result<bool> {
        self.peers
            .convert(&self.options.model, &self.options.data.shared.join("tools"))?;
        Ok(!self.options.alone)
    }

    pub fn clips(&self, folders: &[&str]) -> Result<Vec<Clip>> {
        let speech = self.options.data.shared.join("data/speech");
        let read = |folder: &&str| corpus::read(&speech.join(folder), self.options.every.into());
        Ok(folders
            .iter()
            .map(read)
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    pub fn read_speech(&self) -> Result<Vec<Clip>> {
        self.clips(&["librispeech-clean", "librispeech-other"])
    }

    pub fn score(&mut self, errors: &mut Errors, said: &str, heard: &str) -> Result<()> {
        errors.add(
            &self.peers.words(said, "en")?,
            &self.peers.words(heard, "en")?,
        );
        Ok(())
    }
}
