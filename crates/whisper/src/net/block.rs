//! The two halves of a transformer layer. Each adds its result to the rows that it read.

use kernel::{Linear, Norm, Weights};

use crate::Error;

pub struct Attention {
    norm: Norm,
    /// Gives queries, followed in self-attention by keys and values.
    input: Linear,
    output: Linear,
}

impl Attention {
    pub fn load(weights: &Weights, name: &str) -> Result<Self, Error> {
        Ok(Self {
            norm: Norm::load(weights, &format!("{name}.norm"))?,
            input: Linear::load(weights, &format!("{name}.input"))?,
            output: Linear::load(weights, &format!("{name}.output"))?,
        })
    }

    pub fn project(&self, rows: &[f32]) -> Vec<f32> {
        self.input.apply(&self.norm.apply(rows))
    }

    /// `attend` writes what each row's queries found.
    pub fn gather(&self, rows: &mut [f32], attend: impl FnOnce(&mut [f32])) {
        let mut found = vec![0.0; rows.len()];
        attend(&mut found);
        self.output.add_to(rows, &self.output.input(&found));
    }
}

pub struct FeedForward {
    norm: Norm,
    up: Linear,
    down: Linear,
}

impl FeedForward {
    pub fn load(weights: &Weights, name: &str) -> Result<Self, Error> {
        Ok(Self {
            norm: Norm::load(weights, &format!("{name}.norm"))?,
            up: Linear::load(weights, &format!("{name}.up"))?,
            down: Linear::load(weights, &format!("{name}.down"))?,
        })
    }

    pub fn apply(&self, rows: &mut [f32]) {
        let hidden = self.up.apply_with_gelu(&self.norm.apply(rows));
        self.down.add_to(rows, &self.down.input(&hidden));
    }
}
