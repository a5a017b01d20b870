//! Turns a checkpoint, as Hugging Face lays it out, into the file that an encoder maps.

use std::fs;
use std::path::Path;

use kernel::{Dense, Writer};
use safetensors::SafeTensors;

use crate::{Error, FloatLayer, LAYERS, WIDTH};

/// Raised whenever files converted earlier would be misread.
pub const FORMAT: u32 = 1;

/// `folder` holds `model.safetensors` and `vocab.txt`.
pub fn convert(folder: &Path, target: &Path) -> Result<(), Error> {
    let file = kernel::map(&folder.join("model.safetensors"))?;
    let source = Checkpoint::new(&file)?;
    let mut writer = Writer::create(target, ())?;
    writer.put("vocabulary", &fs::read(folder.join("vocab.txt"))?)?;

    let (mut bytes, mut steps) = (Vec::new(), Vec::new());
    for row in source
        .floats("embeddings.word_embeddings.weight")?
        .chunks(WIDTH)
    {
        let step = row
            .iter()
            .fold(f32::MIN_POSITIVE, |top, x| x.abs().max(top))
            / 127.0;
        bytes.extend(row.iter().map(|value| (value / step).round() as i8));
        steps.push(step);
    }
    writer.put("words", &bytes)?;
    writer.put("word_steps", &steps)?;
    writer.put(
        "positions",
        &source.floats("embeddings.position_embeddings.weight")?,
    )?;
    writer.put(
        "sides",
        &source.floats("embeddings.token_type_embeddings.weight")?,
    )?;
    source
        .dense("embeddings.LayerNorm")?
        .write_norm(&mut writer, "norm")?;
    for index in 0..LAYERS {
        source.layer(index)?.write(&mut writer, index)?;
    }
    if let Ok(verdict) = source.dense("classifier") {
        source
            .dense("pooler.dense")?
            .write_linear(&mut writer, "pooler")?;
        writer.put("verdict", &verdict.weights)?;
        writer.put("verdict.bias", &verdict.bias)?;
    }
    Ok(writer.write_index()?)
}

/// The published weights, in floats.
pub struct Checkpoint<'a>(SafeTensors<'a>);

impl<'a> Checkpoint<'a> {
    pub fn new(file: &'a [u8]) -> Result<Self, Error> {
        let tensors = SafeTensors::deserialize(file);
        Ok(Self(
            tensors.map_err(|error| Error::Checkpoint(error.to_string()))?,
        ))
    }

    pub fn layer(&self, index: usize) -> Result<FloatLayer, Error> {
        let dense = |part: &str| self.dense(&format!("encoder.layer.{index}.{part}"));
        let mut input = Dense::default();
        for part in ["query", "key", "value"] {
            let part = dense(&format!("attention.self.{part}"))?;
            input.weights.extend(part.weights);
            input.bias.extend(part.bias);
        }
        Ok(FloatLayer {
            input,
            output: dense("attention.output.dense")?,
            middle: dense("attention.output.LayerNorm")?,
            up: dense("intermediate.dense")?,
            down: dense("output.dense")?,
            last: dense("output.LayerNorm")?,
        })
    }

    fn dense(&self, name: &str) -> Result<Dense, Error> {
        Ok(Dense {
            weights: self.floats(&format!("{name}.weight"))?,
            bias: self.floats(&format!("{name}.bias"))?,
        })
    }

    /// A model with a head of its own keeps the encoder under `bert`.
    fn floats(&self, name: &str) -> Result<Vec<f32>, Error> {
        let tensor = (self
            .0
            .tensor(name)
            .or_else(|_| self.0.tensor(&format!("bert.{name}"))))
        .map_err(|error| Error::Checkpoint(error.to_string()))?;
        Ok(bytemuck::pod_collect_to_vec(tensor.data()))
    }
}
