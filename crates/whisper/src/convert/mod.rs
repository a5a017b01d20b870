//! Turns a checkpoint into the file that a [`crate::Model`] maps, one layer at a time.

mod checkpoint;

use std::path::Path;

use bytemuck::Pod;
use rayon::prelude::*;

use crate::Error;
use crate::kernel::{COLUMN_STEP, DEPTH_STEP, quantise_weights};
use crate::net::{Encoder, padding, tokens};
use crate::spec::{CONTEXT, POSITIONS, Spec};
use crate::weights::{self, Weights, Writer};
use checkpoint::Tensors;

/// Raised whenever files converted earlier would be misread.
pub const FORMAT: u32 = 1;
/// What a checkpoint's folder must hold.
pub const CHECKPOINT_FILES: [&str; 4] = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "model.safetensors",
];

pub fn convert(folder: &Path, target: &Path) -> Result<(), Error> {
    let (spec, pieces) = checkpoint::describe(folder)?;
    let source = weights::map(&folder.join("model.safetensors"))?;
    let mut conversion = Conversion {
        source: Tensors::new(&source)?,
        writer: Writer::create(target, spec.clone()).map_err(Error::at(target))?,
        target,
        width: spec.width,
    };
    conversion.encoder(&spec)?;
    conversion.decoder(&spec)?;
    conversion.vocabulary(&pieces)?;

    // The padding is computed by the converted encoder, whose full window needs none.
    conversion.finish_with(&[])?;
    let padding = padding::compute(&Encoder::load(&Weights::open(target)?)?);
    conversion.finish_with(&padding)
}

/// A linear layer in floats: a row of weights and a bias for each output.
#[derive(Default)]
struct Dense {
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Dense {
    /// The weights as bytes, and each output's step.
    fn quantise(&self) -> (Vec<i8>, Vec<f32>) {
        let depth = self.weights.len() / self.bias.len();
        let mut bytes = vec![0; self.weights.len()];
        let rows = self
            .weights
            .par_chunks(depth)
            .zip(bytes.par_chunks_mut(depth));
        let steps = rows
            .map(|(floats, bytes)| quantise_weights(floats, bytes))
            .collect();
        (bytes, steps)
    }
}

struct Conversion<'a> {
    source: Tensors<'a>,
    writer: Writer,
    target: &'a Path,
    width: usize,
}

impl Conversion<'_> {
    fn encoder(&mut self, spec: &Spec) -> Result<(), Error> {
        self.convolution("encoder.conv1", spec.mel_bands)?;
        self.convolution("encoder.conv2", self.width)?;
        self.positions("encoder", POSITIONS)?;
        for index in 0..spec.encoder_layers {
            self.layer(
                &format!("encoder.{index}"),
                &format!("encoder.layers.{index}"),
            )?;
        }
        self.norm("encoder.norm", "encoder.layer_norm")
    }

    fn decoder(&mut self, spec: &Spec) -> Result<(), Error> {
        let count = (spec.tokens.no_timestamps.index() + 1).next_multiple_of(COLUMN_STEP);
        let weights = self
            .source
            .floats("decoder.embed_tokens.weight", count, self.width)?;
        let bias = vec![0.0; count];
        let table = Dense { weights, bias };
        let (bytes, steps) = table.quantise();
        let remainder = |(index, (weight, byte)): (usize, (&f32, &i8))| {
            ((weight / steps[index / spec.width] - f32::from(*byte)) * tokens::FINE).round() as i8
        };
        let remainders: Vec<_> = table
            .weights
            .iter()
            .zip(&bytes)
            .enumerate()
            .map(remainder)
            .collect();
        self.put(tokens::REMAINDERS, &remainders)?;
        self.linear(tokens::TABLE, &table)?;
        self.positions("decoder", CONTEXT)?;
        for index in 0..spec.decoder_layers {
            let (name, from) = (
                format!("decoder.{index}"),
                format!("decoder.layers.{index}"),
            );
            self.layer(&name, &from)?;
            let (name, from) = (format!("{name}.heard"), format!("{from}.encoder_attn"));
            self.attention(&name, &from, &["q_proj"])?;
            self.linear(
                &format!("{name}.memory"),
                &self.projections(&from, &["k_proj", "v_proj"])?,
            )?;
        }
        self.norm("decoder.norm", "decoder.layer_norm")
    }

    fn vocabulary(&mut self, pieces: &[Vec<u8>]) -> Result<(), Error> {
        let mut offsets = vec![0_u32];
        for piece in pieces {
            offsets.push(offsets[offsets.len() - 1] + piece.len() as u32);
        }
        self.put("vocabulary.offsets", &offsets)?;
        self.put("vocabulary.bytes", &pieces.concat())
    }

    fn finish_with(&mut self, padding: &[f32]) -> Result<(), Error> {
        self.put(padding::TENSOR, padding)?;
        self.writer.write_index().map_err(Error::at(self.target))
    }

    /// What encoder and decoder layers have in common.
    fn layer(&mut self, name: &str, from: &str) -> Result<(), Error> {
        let (narrow, wide) = (self.width, 4 * self.width);
        self.attention(
            &format!("{name}.own"),
            &format!("{from}.self_attn"),
            &["q_proj", "k_proj", "v_proj"],
        )?;
        self.norm(
            &format!("{name}.feed.norm"),
            &format!("{from}.final_layer_norm"),
        )?;
        self.linear(
            &format!("{name}.feed.up"),
            &self.dense(&format!("{from}.fc1"), wide, narrow)?,
        )?;
        self.linear(
            &format!("{name}.feed.down"),
            &self.dense(&format!("{from}.fc2"), narrow, wide)?,
        )
    }

    fn attention(&mut self, name: &str, from: &str, inputs: &[&str]) -> Result<(), Error> {
        self.norm(&format!("{name}.norm"), &format!("{from}_layer_norm"))?;
        self.linear(&format!("{name}.input"), &self.projections(from, inputs)?)?;
        self.linear(
            &format!("{name}.output"),
            &self.projections(from, &["out_proj"])?,
        )
    }

    /// Square layers that read the same input, stacked into one.
    fn projections(&self, from: &str, parts: &[&str]) -> Result<Dense, Error> {
        let mut stacked = Dense::default();
        for part in parts {
            let dense = self.dense(&format!("{from}.{part}"), self.width, self.width)?;
            stacked.weights.extend(dense.weights);
            stacked.bias.extend(dense.bias);
        }
        Ok(stacked)
    }

    /// Orders the weights tap by tap, so that three neighbouring frames are one input row.
    fn convolution(&mut self, name: &str, channels: usize) -> Result<(), Error> {
        let Dense {
            weights: by_channel,
            bias,
        } = self.dense(name, self.width, 3 * channels)?;
        let depth = (3 * channels).next_multiple_of(DEPTH_STEP);
        let mut weights = vec![0.0; self.width * depth];
        for (row, source) in weights
            .chunks_mut(depth)
            .zip(by_channel.chunks(3 * channels))
        {
            for (index, weight) in source.iter().enumerate() {
                row[index % 3 * channels + index / 3] = *weight;
            }
        }
        self.linear(name, &Dense { weights, bias })
    }

    fn dense(&self, from: &str, outputs: usize, depth: usize) -> Result<Dense, Error> {
        let weights = self
            .source
            .floats(&format!("{from}.weight"), outputs, depth)?;
        let bias = if from.ends_with("k_proj") {
            vec![0.0; outputs]
        } else {
            self.source.floats(&format!("{from}.bias"), outputs, 1)?
        };
        Ok(Dense { weights, bias })
    }

    fn linear(&mut self, name: &str, dense: &Dense) -> Result<(), Error> {
        let (bytes, steps) = dense.quantise();
        let depth = bytes.len() / steps.len();
        let total = |row: &[i8]| row.iter().copied().map(i32::from).sum();
        let totals: Vec<i32> = bytes.chunks(depth).map(total).collect();
        self.put(&format!("{name}.weights"), &bytes)?;
        self.put(&format!("{name}.steps"), &steps)?;
        self.put(&format!("{name}.totals"), &totals)?;
        self.put(&format!("{name}.bias"), &dense.bias)
    }

    fn norm(&mut self, name: &str, from: &str) -> Result<(), Error> {
        let dense = self.dense(from, self.width, 1)?;
        self.put(&format!("{name}.gain"), &dense.weights)?;
        self.put(&format!("{name}.bias"), &dense.bias)
    }

    fn positions(&mut self, side: &str, count: usize) -> Result<(), Error> {
        let rows =
            self.source
                .floats(&format!("{side}.embed_positions.weight"), count, self.width)?;
        self.put(&format!("{side}.positions"), &rows)
    }

    fn put<T: Pod>(&mut self, name: &str, values: &[T]) -> Result<(), Error> {
        self.writer
            .put(name, values)
            .map_err(Error::at(self.target))
    }
}
