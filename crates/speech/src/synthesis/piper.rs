//! Piper's neural voices. They read phonemes, which espeak-ng gives as a program of its own.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use audio::Sound;
use models::{Cache, HubFile, Repository};
use protocol::{Event, Progress, Work};
use rten::Model;
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use serde::Deserialize;

use crate::{Error, Host};

const FOLDER: &str = "main/en/en_US/ljspeech/medium";
const FILES: [HubFile; 2] = [
    HubFile {
        name: "en_US-ljspeech-medium.onnx.json",
        bytes: 4972,
        sha256: "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
    },
    HubFile {
        name: "en_US-ljspeech-medium.onnx",
        bytes: 63_531_379,
        sha256: "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
    },
];

type Failure = Box<dyn std::error::Error>;

#[derive(Deserialize)]
struct Config {
    audio: Audio,
    espeak: Espeak,
    inference: Inference,
    phoneme_id_map: HashMap<String, Vec<i32>>,
}

#[derive(Deserialize)]
struct Audio {
    sample_rate: u32,
}

#[derive(Deserialize)]
struct Espeak {
    voice: String,
}

#[derive(Deserialize)]
struct Inference {
    noise_scale: f32,
    length_scale: f32,
    noise_w: f32,
}

/// Returns the model's file, beside which its settings lie.
pub fn install(own: Option<&str>, host: &Host) -> Result<PathBuf, Error> {
    if let Some(path) = own {
        return Ok(path.into());
    }
    let cache = Cache::locate()?;
    for file in &FILES {
        let slot = cache.reserve(file.name)?;
        if !cache.path(file.name).exists() {
            let files = std::slice::from_ref(file);
            let repository = Repository {
                endpoint: &models::hub(),
                name: "rhasspy/piper-voices",
                revision: FOLDER,
                files,
            };
            let progress = |done| Progress {
                work: Work::Download,
                name: "the voice".into(),
                done,
                total: Some(file.bytes),
            };
            let workshop = slot.workshop()?.to_owned();
            models::download(
                &repository,
                &workshop,
                Arc::clone(&host.ledger),
                &mut |done| (host.report)(Event::Progress(progress(done))),
            )?;
            slot.install(&workshop.join(file.name))?;
        }
    }
    Ok(cache.path(FILES[1].name))
}

pub struct Piper {
    model: Model,
    config: Config,
}

impl Piper {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let config = serde_json::from_slice(&fs::read(path.with_extension("onnx.json"))?)?;
        Ok(Self {
            model: Model::load_file(path)?,
            config,
        })
    }

    pub fn say(&self, text: &str) -> Result<Sound, Failure> {
        let Config {
            audio,
            espeak,
            inference,
            phoneme_id_map,
        } = &self.config;
        let clauses = super::run(
            Command::new("espeak-ng").args(["-q", "--ipa", "--stdin", "-v", &espeak.voice]),
            text,
        )?;
        // It gives a line for each clause, and drops the marks that the voice takes its tune from.
        let clauses: Vec<_> = str::from_utf8(&clauses)?
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        let ending = text
            .trim_end()
            .chars()
            .last()
            .filter(|mark| ",?!".contains(*mark))
            .unwrap_or('.');
        let phonemes = format!("{}{ending}", clauses.join(", "));
        let known = phonemes
            .chars()
            .filter_map(|phoneme| phoneme_id_map.get(&phoneme.to_string()));
        let ids: Vec<_> = [1, 0]
            .into_iter()
            .chain(known.flat_map(|ids| ids.iter().copied().chain([0])))
            .chain([2])
            .collect();

        let (count, node) = (ids.len(), |name| self.model.node_id(name));
        let inputs = vec![
            (node("input")?, NdTensor::from_data([1, count], ids).into()),
            (
                node("input_lengths")?,
                NdTensor::from([count as i32]).into(),
            ),
            (
                node("scales")?,
                NdTensor::from([
                    inference.noise_scale,
                    inference.length_scale,
                    inference.noise_w,
                ])
                .into(),
            ),
        ];
        let [output] = self.model.run_n(inputs, [node("output")?], None)?;
        Ok(Sound {
            rate: audio.sample_rate,
            samples: Tensor::<f32>::try_from(output)?.to_vec(),
        })
    }
}
