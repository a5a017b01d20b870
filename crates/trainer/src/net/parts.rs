//! Each step of a layer, forwards and backwards. A slope is the loss's derivative by some values.

use kernel::Dense;
use kernel::float::{self, matrix};
use minilm::WIDTH;
use rayon::prelude::*;
use rten_gemm::GemmInputB::Unpacked;

pub fn linear(dense: &Dense, input: &[f32]) -> Vec<f32> {
    let outputs = dense.bias.len();
    let depth = dense.weights.len() / outputs;
    let rows = input.len() / depth;
    let mut out = vec![0.0; rows * outputs];
    let weights = matrix(&dense.weights, [depth, outputs], [1, depth]);
    float::multiply(
        &mut out,
        1.0,
        matrix(input, [rows, depth], [depth, 1]),
        Unpacked(weights),
    );
    out.chunks_mut(outputs)
        .for_each(|row| float::add(row, &dense.bias));
    out
}

/// Sets `gradient`, and returns the input's slope.
pub fn linear_back(dense: &Dense, input: &[f32], slope: &[f32], gradient: &mut Dense) -> Vec<f32> {
    let outputs = dense.bias.len();
    let (rows, depth) = (slope.len() / outputs, dense.weights.len() / outputs);
    gradient.bias.fill(0.0);
    slope
        .chunks(outputs)
        .for_each(|row| float::add(&mut gradient.bias, row));
    let mut out = vec![0.0; input.len()];
    let input = Unpacked(matrix(input, [rows, depth], [depth, 1]));
    let weights = Unpacked(matrix(&dense.weights, [outputs, depth], [depth, 1]));
    rayon::join(
        || {
            float::multiply(
                &mut gradient.weights,
                1.0,
                matrix(slope, [outputs, rows], [1, outputs]),
                input,
            )
        },
        || {
            float::multiply(
                &mut out,
                1.0,
                matrix(slope, [rows, outputs], [outputs, 1]),
                weights,
            )
        },
    );
    out
}

/// Multiplies the slope by GELU's derivative, taken as a central difference.
pub fn gelu_back(input: &[f32], slope: &mut [f32]) {
    const STEP: f32 = 0.05;
    const PART: usize = 4096;
    (input.par_chunks(PART).zip(slope.par_chunks_mut(PART))).for_each(|(input, slope)| {
        let [below, above] = [-STEP, STEP].map(|step| {
            let mut values: Vec<_> = input.iter().map(|x| x + step).collect();
            kernel::gelu(&mut values);
            values
        });
        for ((slope, below), above) in slope.iter_mut().zip(below).zip(above) {
            *slope *= (above - below) / (2.0 * STEP);
        }
    });
}

pub struct Normalised {
    pub values: Vec<f32>,
    /// Before the gain and the bias.
    standard: Vec<f32>,
    /// What each row was multiplied by.
    scales: Vec<f32>,
}

const ONES: [f32; WIDTH] = [1.0; WIDTH];

pub fn normalise(norm: &Dense, mut standard: Vec<f32>) -> Normalised {
    let (mut values, mut scales) = (Vec::with_capacity(standard.len()), Vec::new());
    for row in standard.chunks_mut(WIDTH) {
        let mean = float::dot(row, &ONES) / WIDTH as f32;
        row.iter_mut().for_each(|x| *x -= mean);
        let scale = (float::dot(row, row) / WIDTH as f32 + 1e-5).sqrt().recip();
        row.iter_mut().for_each(|x| *x *= scale);
        scales.push(scale);
        let parameters = norm.weights.iter().zip(&norm.bias);
        values.extend(
            row.iter()
                .zip(parameters)
                .map(|(x, (gain, bias))| x * gain + bias),
        );
    }
    Normalised {
        values,
        standard,
        scales,
    }
}

impl Normalised {
    /// Sets `gradient`, and returns the input's slope.
    pub fn back(&self, norm: &Dense, slope: &[f32], gradient: &mut Dense) -> Vec<f32> {
        gradient.weights.fill(0.0);
        gradient.bias.fill(0.0);
        let mut out = Vec::with_capacity(slope.len());
        for ((slope, row), scale) in slope
            .chunks(WIDTH)
            .zip(self.standard.chunks(WIDTH))
            .zip(&self.scales)
        {
            float::add(&mut gradient.bias, slope);
            for ((gradient, slope), x) in gradient.weights.iter_mut().zip(slope).zip(row) {
                *gradient += slope * x;
            }
            let slope: Vec<_> = slope
                .iter()
                .zip(&norm.weights)
                .map(|(x, y)| x * y)
                .collect();
            let [mean, along] = [&ONES, row].map(|other| float::dot(&slope, other) / WIDTH as f32);
            out.extend(
                (slope.iter().zip(row)).map(|(slope, x)| scale * (slope - mean - x * along)),
            );
        }
        out
    }
}
