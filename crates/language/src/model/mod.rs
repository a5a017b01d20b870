//! The learned model: what kind of sentence this is, and which of its words matter.
//!
//! It shares MiniLM's lower layers and has upper ones of its own, so one pass gives both a vector
//! for search and a judgement. `cargo xtask train` writes its weights.

mod context;
mod scores;
pub mod talk;
mod upper;

use std::ops::Range;

use kernel::{Damaged, Tensor, Weights};
use minilm::{Encoder, Tokens, Vector, WIDTH, in_batches};

pub use context::{Context, FEATURES};
pub use scores::{Label, Scores, Tag, probability};
use upper::{Aligned, Upper};

/// The layers below this are MiniLM's own.
pub const SHARED_LAYERS: usize = 2;

/// One sentence, as the model saw it.
#[derive(Clone)]
pub struct Sentence {
    /// Its bytes in the utterance.
    pub span: Range<usize>,
    pub vector: Vector,
    pub scores: Scores,
    /// For each token, its word's bytes in the sentence and its score for each [`Tag`].
    pub tags: Vec<(Range<usize>, [f32; Tag::COUNT])>,
}

/// One utterance, as the model saw it.
#[derive(Clone)]
pub struct Reading {
    /// The mean of its sentences' vectors, by length.
    pub vector: Vector,
    pub sentences: Vec<Sentence>,
}

pub struct Model {
    pub encoder: Encoder,
    upper: Upper,
    talk: Upper,
    context: Tensor<f32>,
}

static WEIGHTS: &Aligned<[u8]> = &Aligned(*include_bytes!("../../weights.bin"));

impl Model {
    /// With the weights that ship.
    pub fn new(encoder: Encoder) -> Result<Self, Damaged> {
        Self::with_weights(encoder, &Weights::new(&WEIGHTS.0)?)
    }

    pub fn with_weights(encoder: Encoder, weights: &Weights) -> Result<Self, Damaged> {
        Ok(Self {
            encoder,
            upper: Upper::load(weights)?,
            talk: Upper::load(&Weights::new(&talk::WEIGHTS.0)?)?,
            context: weights.get("context")?,
        })
    }

    pub fn read(&self, utterances: &[&str]) -> Vec<Reading> {
        let cut = |text: &&str| crate::sentence_spans(text).collect::<Vec<_>>();
        let spans: Vec<_> = utterances.iter().map(cut).collect();
        let tokens: Vec<_> = (utterances.iter().zip(&spans))
            .flat_map(|(text, spans)| spans.iter().map(|span| &text[span.clone()]))
            .map(|sentence| self.encoder.tokens(sentence))
            .collect();
        let mut read = in_batches(&tokens, |batch| self.read_batch(batch)).into_iter();
        let reading = |spans: Vec<Range<usize>>| {
            let placed = (spans.into_iter().zip(&mut read))
                .map(|(span, sentence)| Sentence { span, ..sentence });
            let sentences: Vec<_> = placed.collect();
            let vector = Vector::weighted(
                sentences
                    .iter()
                    .map(|sentence| (&sentence.vector, sentence.span.len())),
            );
            Reading { vector, sentences }
        };
        spans.into_iter().map(reading).collect()
    }

    fn read_batch(&self, batch: &[Tokens]) -> Vec<Sentence> {
        let mut plain = self.encoder.rows(batch, SHARED_LAYERS);
        let own = self.upper.finish(plain.clone());
        (self.encoder.layers[SHARED_LAYERS..].iter()).for_each(|layer| layer.apply(&mut plain));
        let sentence = |((plain, own), tokens): ((&[f32], &[f32]), &Tokens)| {
            let tags = (own.chunks(WIDTH))
                .map(|row| std::array::from_fn(|tag| self.upper.output(Label::COUNT + tag, row)));
            Sentence {
                span: 0..0,
                vector: Vector::mean(plain),
                scores: Scores(self.upper.labels(own)),
                tags: tokens.words.iter().cloned().zip(tags).collect(),
            }
        };
        plain
            .texts()
            .zip(own.texts())
            .zip(batch)
            .map(sentence)
            .collect()
    }

    /// How the texts of each pair stand to each other: see [`Label::Same`] and [`Label::Replaces`].
    /// The mean of both orders is steadier than either.
    pub fn compare(&self, pairs: &[(&str, &str)]) -> Vec<Scores> {
        let both_orders = |(first, second): &(&str, &str)| {
            let [first, second] = [first, second].map(|text| self.encoder.tokens(text));
            [first.followed_by(&second), second.followed_by(&first)]
        };
        let scores = in_batches(
            &pairs.iter().flat_map(both_orders).collect::<Vec<_>>(),
            |batch| {
                let rows = self.upper.finish(self.encoder.rows(batch, SHARED_LAYERS));
                rows.texts()
                    .map(|rows| Scores(self.upper.labels(rows)))
                    .collect()
            },
        );
        let mean = |both: &[Scores]| {
            Scores(std::array::from_fn(|label| {
                (both[0].0[label] + both[1].0[label]) / 2.0
            }))
        };
        scores.chunks(2).map(mean).collect()
    }

    /// The score as a meeting's action item, from the features that a [`Context`] gives.
    pub fn in_context(&self, features: &[(usize, f32)]) -> f32 {
        let weights = &self.context[..];
        features
            .iter()
            .map(|(index, value)| weights[*index] * value)
            .sum()
    }
}
