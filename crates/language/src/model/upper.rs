//! Fine-tuned copies of MiniLM's upper layers, and the outputs that are read off them.

use kernel::{Damaged, Tensor, Weights, float};
use minilm::{LAYERS, Layer, Rows, WIDTH};

use super::SHARED_LAYERS;

/// Kept in line with the cache, as a mapped file would be.
#[repr(align(64))]
pub struct Aligned<T: ?Sized>(pub T);

pub struct Upper {
    layers: Vec<Layer>,
    /// A row for each label, and then for each tag.
    head: Tensor<f32>,
    bias: Tensor<f32>,
}

impl Upper {
    pub fn load(weights: &Weights) -> Result<Self, Damaged> {
        let layers = (SHARED_LAYERS..LAYERS).map(|index| Layer::load(weights, index));
        Ok(Self {
            layers: layers.collect::<Result<_, _>>()?,
            head: weights.get("head")?,
            bias: weights.get("head.bias")?,
        })
    }

    pub fn finish(&self, mut rows: Rows) -> Rows {
        self.layers.iter().for_each(|layer| layer.apply(&mut rows));
        rows
    }

    /// Of one text's rows.
    pub fn labels<const COUNT: usize>(&self, rows: &[f32]) -> [f32; COUNT] {
        let mut mean = vec![0.0; WIDTH];
        rows.chunks(WIDTH)
            .for_each(|row| float::add(&mut mean, row));
        let share = WIDTH as f32 / rows.len() as f32;
        mean.iter_mut().for_each(|value| *value *= share);
        std::array::from_fn(|label| self.output(label, &mean))
    }

    pub fn output(&self, index: usize, row: &[f32]) -> f32 {
        float::dot(&self.head[index * WIDTH..][..WIDTH], row) + self.bias[index]
    }
}
