//! Stands in for the silence that fills the rest of Whisper's window.
//!
//! Whisper fails without its full 30 s, but the silent positions hardly depend on what was said.
//! So their keys and values are computed once, from a short buzz, and of each group of neighbours
//! only one is kept, which counts for all of them.

use std::f32::consts::{PI, TAU};

use kernel::{Tensor, Weights};
use protocol::SAMPLE_RATE;

use super::attention::Memory;
use super::{Encoder, Window};
use crate::Error;
use crate::spec::{POSITIONS, Spec};

/// Positions that one cached position stands for.
pub const GROUP: usize = 12;
/// The first position that may come from the cache: the seed has ended by then.
pub const EARLIEST: usize = 4 * GROUP;
pub const TENSOR: &str = "padding";

/// For each encoder layer and then each decoder layer: the keys and values of every group.
pub struct Padding {
    rows: Tensor<f32>,
    stride: usize,
}

impl Padding {
    pub fn load(weights: &Weights) -> Result<Self, Error> {
        Ok(Self {
            rows: weights.get(TENSOR)?,
            stride: 2 * weights.spec::<Spec>()?.width,
        })
    }

    /// Completes a memory that holds the first `positions` of the window.
    pub fn fill(&self, memory: &mut Memory, layer: usize, positions: usize) {
        if positions < POSITIONS {
            let length = POSITIONS / GROUP * self.stride;
            let rows = &self.rows[layer * length..][positions / GROUP * self.stride..length];
            memory.extend(rows, self.stride, (GROUP as f32).ln());
        }
    }
}

/// Computes the tensor that [`Padding`] reads.
pub fn compute(encoder: &Encoder) -> Vec<f32> {
    let mut heard = encoder.silence();
    encoder.run(&mut heard, &seed(), 0, Window::Full);
    let mut rows = Vec::new();
    for memory in heard.memories() {
        let middles = (GROUP / 2..POSITIONS).step_by(GROUP);
        rows.extend(middles.flat_map(|position| memory.row(position)));
    }
    rows
}

/// Something like a voice, with no words in it.
fn seed() -> Vec<f32> {
    const SECONDS: f32 = 0.8;
    let sample = |index| {
        let time = index as f32 / SAMPLE_RATE as f32;
        // The pitch falls from 140 Hz by 50 Hz a second.
        let phase = TAU * (140.0 * time - 25.0 * time * time);
        let harmonics = (1..=30).map(|k| (k as f32 * phase).sin() / k as f32);
        0.2 * (PI * time / SECONDS).sin().powi(2) * harmonics.sum::<f32>()
    };
    (0..(SECONDS * SAMPLE_RATE as f32) as usize)
        .map(sample)
        .collect()
}
