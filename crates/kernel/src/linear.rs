//! Linear layers with int8 weights, and the normalisation that feeds them.

use std::io;

use rayon::prelude::*;

use crate::product::Product;
use crate::quantise::{Scale, quantise_weights};
use crate::{Activations, Damaged, Tensor, Weights, Writer, float, gelu, vectorised};

/// Outputs computed together, so that their integer sums are still in cache when they are scaled.
const BLOCK: usize = 64;

/// A linear layer in floats: a row of weights and a bias for each output.
#[derive(Clone, Default)]
pub struct Dense {
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Dense {
    /// The weights as bytes, and each output's step.
    pub fn quantise(&self) -> (Vec<i8>, Vec<f32>) {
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

    /// Writes it for [`Linear::load`].
    pub fn write_linear<S>(&self, writer: &mut Writer<S>, name: &str) -> io::Result<()> {
        let (bytes, steps) = self.quantise();
        let depth = bytes.len() / steps.len();
        let total = |row: &[i8]| row.iter().copied().map(i32::from).sum();
        let totals: Vec<i32> = bytes.chunks(depth).map(total).collect();
        writer.put(&format!("{name}.weights"), &bytes)?;
        writer.put(&format!("{name}.steps"), &steps)?;
        writer.put(&format!("{name}.totals"), &totals)?;
        writer.put(&format!("{name}.bias"), &self.bias)
    }

    /// Writes it for [`Norm::load`], with one weight for each output as the gain.
    pub fn write_norm<S>(&self, writer: &mut Writer<S>, name: &str) -> io::Result<()> {
        writer.put(&format!("{name}.gain"), &self.weights)?;
        writer.put(&format!("{name}.bias"), &self.bias)
    }
}

pub struct Norm {
    gain: Tensor<f32>,
    bias: Tensor<f32>,
}

impl Norm {
    pub fn load(weights: &Weights, name: &str) -> Result<Self, Damaged> {
        Ok(Self {
            gain: weights.get(&format!("{name}.gain"))?,
            bias: weights.get(&format!("{name}.bias"))?,
        })
    }

    pub fn write(&self, row: &[f32], out: &mut [f32]) {
        float::normalise(row, &self.gain, &self.bias, out);
    }

    pub fn apply(&self, rows: &[f32]) -> Activations {
        let width = self.gain.len();
        Activations::new(rows.len() / width, width, |row, out| {
            self.write(&rows[row * width..][..width], out)
        })
    }
}

pub struct Linear {
    /// One row for each output.
    weights: Tensor<i8>,
    steps: Tensor<f32>,
    /// Each row's sum, which takes the activations' zero point back out.
    totals: Tensor<i32>,
    bias: Tensor<f32>,
}

impl Linear {
    pub fn load(weights: &Weights, name: &str) -> Result<Self, Damaged> {
        Ok(Self {
            weights: weights.get(&format!("{name}.weights"))?,
            steps: weights.get(&format!("{name}.steps"))?,
            totals: weights.get(&format!("{name}.totals"))?,
            bias: weights.get(&format!("{name}.bias"))?,
        })
    }

    pub fn outputs(&self) -> usize {
        self.steps.len()
    }

    fn depth(&self) -> usize {
        self.weights.len() / self.outputs()
    }

    /// The weights of one output, and their step.
    pub fn row(&self, output: usize) -> (&[i8], f32) {
        let depth = self.depth();
        (&self.weights[output * depth..][..depth], self.steps[output])
    }

    /// Prepares rows of floats as this layer's input.
    pub fn input(&self, rows: &[f32]) -> Activations {
        self.windows(rows, self.depth(), rows.len() / self.depth())
    }

    /// Prepares input rows that start `stride` apart. Overlapping, they make this a convolution.
    pub fn windows(&self, values: &[f32], stride: usize, rows: usize) -> Activations {
        Activations::new(rows, self.depth(), |row, out| {
            out.copy_from_slice(&values[row * stride..][..out.len()]);
        })
    }

    pub fn apply(&self, input: &Activations) -> Vec<f32> {
        let mut out = vec![0.0; input.rows() * self.outputs()];
        self.add_to(&mut out, input);
        out
    }

    pub fn apply_with_gelu(&self, input: &Activations) -> Vec<f32> {
        let mut out = vec![0.0; input.rows() * self.outputs()];
        self.run(&mut out, input, gelu);
        out
    }

    pub fn add_to(&self, out: &mut [f32], input: &Activations) {
        self.run(out, input, |_| ());
    }

    /// Threads share the work by columns, so that each weight is read once however few the rows.
    fn run(&self, out: &mut [f32], input: &Activations, finish: impl Fn(&mut [f32]) + Sync) {
        let (depth, outputs) = (self.depth(), self.outputs());
        let product = Product::new(input);
        let share = outputs
            .div_ceil(2 * rayon::current_num_threads())
            .next_multiple_of(BLOCK);
        let shares = split_columns(out, outputs, share);
        shares
            .into_par_iter()
            .enumerate()
            .for_each(|(index, mut rows)| {
                let mut sums = vec![0; rows.len() * BLOCK];
                let width = share.min(outputs - index * share);
                for offset in (0..width).step_by(BLOCK) {
                    let (first, count) = (index * share + offset, BLOCK.min(width - offset));
                    let sums = &mut sums[..rows.len() * count];
                    product.multiply(&self.weights[first * depth..][..count * depth], sums);
                    let layer = (
                        &self.steps[first..],
                        &self.totals[first..],
                        &self.bias[first..],
                    );
                    for ((row, sums), scale) in
                        rows.iter_mut().zip(sums.chunks(count)).zip(&input.scales)
                    {
                        let out = &mut row[offset..][..count];
                        add_scaled(out, sums, *scale, layer);
                        finish(out);
                    }
                }
            });
    }
}

/// Turns integer sums back into floats.
fn add_scaled(out: &mut [f32], sums: &[i32], input: Scale, layer: (&[f32], &[i32], &[f32])) {
    let count = out.len();
    let (sums, steps, totals, bias) = (
        &sums[..count],
        &layer.0[..count],
        &layer.1[..count],
        &layer.2[..count],
    );
    vectorised(
        #[inline(always)]
        || {
            for i in 0..count {
                let sum = sums[i] - i32::from(input.zero) * totals[i];
                out[i] += sum as f32 * input.step * steps[i] + bias[i];
            }
        },
    );
}

/// Cuts a matrix into bands of `share` columns, each given as its part of every row.
pub fn split_columns(matrix: &mut [f32], width: usize, share: usize) -> Vec<Vec<&mut [f32]>> {
    let rows = matrix.len() / width;
    let mut bands: Vec<Vec<_>> = Vec::new();
    bands.resize_with(width.div_ceil(share), || Vec::with_capacity(rows));
    for row in matrix.chunks_mut(width) {
        for (band, part) in bands.iter_mut().zip(row.chunks_mut(share)) {
            band.push(part);
        }
    }
    bands
}
