//! Floats to bytes: weights once, activations on every pass.

use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_vecmath::MinMax;

use super::{DEPTH_STEP, vectorised};

/// The most that the positive, or the negative, weights of one lane may add up to.
/// 255 times this still fits in 16 bits.
const LANE_LIMIT: f32 = 128.0;

/// How a row of activations maps to bytes: `value = (byte - zero) * step`.
#[derive(Clone, Copy, Default)]
pub struct Scale {
    pub step: f32,
    pub zero: u8,
}

/// Rows of bytes, each with its own scale.
pub struct Activations {
    pub depth: usize,
    pub scales: Vec<Scale>,
    buffer: Vec<u8>,
    /// Where in the buffer the first cache line starts.
    offset: usize,
}

impl Activations {
    /// `fill` writes the floats of the row that it is asked for.
    pub fn new(rows: usize, depth: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        const ROWS_PER_TASK: usize = 16;
        let mut buffer = vec![0; rows * depth + 64];
        let offset = buffer.as_ptr().align_offset(64);
        let mut scales = vec![Scale::default(); rows];
        buffer[offset..][..rows * depth]
            .par_chunks_mut(depth)
            .zip(&mut scales)
            .enumerate()
            .with_min_len(ROWS_PER_TASK)
            .for_each_init(
                || vec![0.0; depth],
                |floats, (row, (bytes, scale))| {
                    fill(row, floats);
                    *scale = quantise_row(floats, bytes);
                },
            );
        Self {
            depth,
            scales,
            buffer,
            offset,
        }
    }

    pub fn rows(&self) -> usize {
        self.scales.len()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.offset..][..self.rows() * self.depth]
    }
}

fn quantise_row(floats: &[f32], bytes: &mut [u8]) -> Scale {
    /// Added to a small float, it leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let (low, high) = MinMax::new(floats).dispatch();
    let (low, high) = (low.min(0.0), high.max(0.0));
    let step = ((high - low) / 255.0).max(f32::MIN_POSITIVE);
    let zero = (-low / step).round() as u8;
    let (scale, offset) = (step.recip(), ROUNDER.to_bits() as i32 - i32::from(zero));
    // The library's version is not inlined in every build, and then takes a fifth of the time.
    vectorised(
        #[inline(always)]
        || {
            for (byte, float) in bytes.iter_mut().zip(floats) {
                let whole = ((float * scale + ROUNDER).to_bits() as i32).wrapping_sub(offset);
                *byte = whole.clamp(0, 255) as u8;
            }
        },
    );
    Scale { step, zero }
}

/// Quantises the weights of one output as finely as the AVX2 kernel allows, and returns their step.
///
/// That kernel adds eight products in each 16-bit lane before it widens them. Bounding what the
/// eight weights of a lane add up to rules out overflow for any input. Every CPU uses the same
/// bytes, so their integer sums are identical.
pub fn quantise_weights(floats: &[f32], bytes: &mut [i8]) -> f32 {
    let mut step = (heaviest_lane(floats, |x| x) / (LANE_LIMIT - 1.0)).max(f32::MIN_POSITIVE);
    loop {
        for (byte, float) in bytes.iter_mut().zip(floats) {
            *byte = (float / step).round() as i8;
        }
        // Rounding can tip a lane over.
        if heaviest_lane(bytes, f32::from) <= LANE_LIMIT {
            return step;
        }
        step *= 1.01;
    }
}

/// A lane holds the same two neighbours from each 32 weights of a block.
fn heaviest_lane<T: Copy>(weights: &[T], value: impl Fn(T) -> f32) -> f32 {
    let mut heaviest = 0.0_f32;
    for block in weights.chunks(DEPTH_STEP) {
        let (mut positive, mut negative) = ([0.0_f32; 16], [0.0_f32; 16]);
        for (index, weight) in block.iter().enumerate() {
            positive[index % 32 / 2] += value(*weight).max(0.0);
            negative[index % 32 / 2] -= value(*weight).min(0.0);
        }
        heaviest = positive
            .into_iter()
            .chain(negative)
            .fold(heaviest, f32::max);
    }
    heaviest
}
