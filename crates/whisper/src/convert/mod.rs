//! Turns a checkpoint into the file that a [`crate::Model`] maps, one layer at a time.

mod checkpoint;

use std::path::Path;

use bytemuck::Pod;
use kernel::{COLUMN_STEP, DEPTH_STEP, Dense, Weights, Writer};

use crate::Error;
use crate::net::{Encoder, padding, tokens};
use crate::spec::{CONTEXT, POSITIONS, Spec};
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
    let path = folder.join("model.safetensors");
    let source = kernel::map(&path).map_err(Error::at(path))?;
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
    let weights = Weights::new(kernel::map(target).map_err(Error::at(target))?)?;
    let padding = padding::compute(&Encoder::load(&weights)?);
    conversion.finish_with(&padding)
}

struct Conversion<'a> {
    source: Tensors<'a>,
    writer: Writer<Spec>,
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
        dense
            .write_linear(&mut self.writer, name)
            .map_err(Error::at(self.target))
    }

    fn norm(&mut self, name: &str, from: &str) -> Result<(), Error> {
        let dense = self.dense(from, self.width, 1)?;
        dense
            .write_norm(&mut self.writer, name)
            .map_err(Error::at(self.target))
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
