//! The table that both embeds tokens and scores them.
//!
//! Rounding this one table to bytes shifts the model's choices nearly as much as rounding all the
//! other layers together. So what rounding left over is kept beside it, and read for just the few
//! tokens where it matters: those that are fed, and those in a close race.

use rayon::prelude::*;

use crate::{Error, Token};
use kernel::float;
use kernel::{Linear, Norm};
use kernel::{Tensor, Weights};

pub const TABLE: &str = "decoder.tokens";
pub const REMAINDERS: &str = "decoder.tokens.remainders";
/// Remainders are counted in this fraction of a step.
pub const FINE: f32 = 254.0;
/// Rounding moves a score by far less than this.
const CLOSE: f32 = 0.75;

pub struct Tokens {
    table: Linear,
    remainders: Tensor<i8>,
    norm: Norm,
}

impl Tokens {
    pub fn load(weights: &Weights) -> Result<Self, Error> {
        Ok(Self {
            table: Linear::load(weights, TABLE)?,
            remainders: weights.get(REMAINDERS)?,
            norm: Norm::load(weights, "decoder.norm")?,
        })
    }

    pub fn len(&self) -> usize {
        self.table.outputs()
    }

    pub fn embed(&self, token: Token) -> impl Iterator<Item = f32> {
        let (weights, step) = self.table.row(token.index());
        let remainders = &self.remainders[token.index() * weights.len()..];
        let parts = weights.iter().zip(remainders);
        parts.map(move |(whole, rest)| (f32::from(*whole) + f32::from(*rest) / FINE) * step)
    }

    /// For each of the decoder's output rows, a score for every token.
    pub fn score(&self, rows: &[f32]) -> Vec<f32> {
        let mut scores = self.table.apply(&self.norm.apply(rows));
        let width = self.remainders.len() / self.len();
        let pairs = scores
            .par_chunks_mut(self.len())
            .zip(rows.par_chunks(width));
        pairs.for_each(|(scores, row)| self.settle_close_race(scores, row));
        scores
    }

    fn settle_close_race(&self, scores: &mut [f32], row: &[f32]) {
        let close = float::indices_from(scores, float::max(scores) - CLOSE);
        if close.len() > 1 {
            let mut exact = vec![0.0; row.len()];
            self.norm.write(row, &mut exact);
            for index in close {
                let weights = self.embed(Token(index as u16));
                scores[index] = weights.zip(&exact).map(|(weight, x)| weight * x).sum();
            }
        }
    }
}
