//! The whole model: from text to rows, and from rows to a vector or a score.

use std::path::Path;

use kernel::{Linear, Norm, Tensor, Weights, float};
use rayon::prelude::*;

use crate::tokens::Tokenizer;
use crate::{Error, LAYERS, Layer, Rows, Tokens, Vector, WIDTH};

/// Tokens that go through the layers together: enough to repay reading the weights, and few
/// enough to stay in cache.
const BATCH: usize = 96;

pub struct Encoder {
    tokenizer: Tokenizer,
    words: Tensor<i8>,
    word_steps: Tensor<f32>,
    positions: Tensor<f32>,
    sides: Tensor<f32>,
    norm: Norm,
    pub layers: Vec<Layer>,
}

impl Encoder {
    /// Maps a file that [`crate::Published::install`] wrote.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::load(&Weights::new(kernel::map(path)?)?)
    }

    fn load(weights: &Weights) -> Result<Self, Error> {
        let layers = (0..LAYERS).map(|index| Layer::load(weights, index));
        Ok(Self {
            tokenizer: Tokenizer::new(&String::from_utf8_lossy(&weights.get("vocabulary")?)),
            words: weights.get("words")?,
            word_steps: weights.get("word_steps")?,
            positions: weights.get("positions")?,
            sides: weights.get("sides")?,
            norm: Norm::load(weights, "norm")?,
            layers: layers.collect::<Result<_, _>>()?,
        })
    }

    pub fn tokens(&self, text: &str) -> Tokens {
        self.tokenizer.cut(text)
    }

    /// What the first `depth` layers make of the texts.
    pub fn rows(&self, texts: &[Tokens], depth: usize) -> Rows {
        let lengths: Vec<_> = texts.iter().map(|text| text.ids.len()).collect();
        let mut values = vec![0.0; lengths.iter().sum::<usize>() * WIDTH];
        let places = (texts.iter()).flat_map(|text| (0..text.ids.len()).map(move |at| (text, at)));
        for ((text, at), out) in places.zip(values.chunks_mut(WIDTH)) {
            let id = text.ids[at] as usize;
            let (bytes, step) = (&self.words[id * WIDTH..][..WIDTH], self.word_steps[id]);
            let mut row: Vec<_> = bytes.iter().map(|byte| f32::from(*byte) * step).collect();
            let side = usize::from(at >= text.ids.len() - text.second);
            float::add(&mut row, &self.positions[at * WIDTH..]);
            float::add(&mut row, &self.sides[side * WIDTH..]);
            self.norm.write(&row, out);
        }
        let mut rows = Rows { values, lengths };
        self.layers[..depth]
            .iter()
            .for_each(|layer| layer.apply(&mut rows));
        rows
    }

    pub fn embed(&self, texts: &[&str]) -> Vec<Vector> {
        let tokens: Vec<_> = texts.iter().map(|text| self.tokens(text)).collect();
        in_batches(&tokens, |batch| {
            self.rows(batch, LAYERS).texts().map(Vector::mean).collect()
        })
    }
}

/// Shares the texts out among the threads. `work` returns one result for each that it is given.
pub fn in_batches<T: Send>(texts: &[Tokens], work: impl Fn(&[Tokens]) -> Vec<T> + Sync) -> Vec<T> {
    let mut held = 0;
    let batches = texts.split_inclusive(|text| {
        held = if held >= BATCH { 0 } else { held } + text.ids.len();
        held >= BATCH
    });
    let batches: Vec<_> = batches.collect();
    batches.into_par_iter().flat_map_iter(&work).collect()
}

/// Reads a question and a passage together, which is slower and better than comparing vectors.
pub struct Reranker {
    encoder: Encoder,
    pooler: Linear,
    verdict: Tensor<f32>,
    bias: Tensor<f32>,
}

impl Reranker {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let weights = Weights::new(kernel::map(path)?)?;
        Ok(Self {
            encoder: Encoder::load(&weights)?,
            pooler: Linear::load(&weights, "pooler")?,
            verdict: weights.get("verdict")?,
            bias: weights.get("verdict.bias")?,
        })
    }

    /// From about -11 for a passage on something else to about 10 for a plain answer.
    pub fn score(&self, question: &str, passages: &[&str]) -> Vec<f32> {
        let question = self.encoder.tokens(question);
        let pair = |passage: &&str| question.followed_by(&self.encoder.tokens(passage));
        let pairs: Vec<_> = passages.iter().map(pair).collect();
        in_batches(&pairs, |batch| {
            let score = |rows: &[f32]| {
                let mut pooled = self.pooler.apply(&self.pooler.input(&rows[..WIDTH]));
                pooled.iter_mut().for_each(|value| *value = value.tanh());
                float::dot(&pooled, &self.verdict) + self.bias[0]
            };
            self.encoder
                .rows(batch, LAYERS)
                .texts()
                .map(score)
                .collect()
        })
    }
}
