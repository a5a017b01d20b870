//! The decoder, for several tokens of several clips at once.
//!
//! A single token is slow only because every weight must be fetched for it. More rows in the same
//! pass cost little, which is what makes drafts and batches pay.

use kernel::{Tensor, Weights, float};
use rayon::prelude::*;

use super::Encoded;
use super::attention::{Gaze, Memory, Queries};
use super::block::{Attention, FeedForward};
use super::tokens::Tokens;
use crate::spec::Spec;
use crate::{Error, Token};

/// What the decoder remembers of the tokens that it was fed for one clip.
pub struct Sequence<'a> {
    clip: &'a Encoded,
    own: Vec<Memory>,
    /// For each token, how much the alignment heads looked at each position of the sound.
    gaze: Vec<f32>,
}

impl Sequence<'_> {
    pub fn len(&self) -> usize {
        self.gaze.len() / self.clip.positions
    }

    pub fn truncate(&mut self, tokens: usize) {
        self.own
            .iter_mut()
            .for_each(|memory| memory.truncate(tokens));
        self.gaze.truncate(tokens * self.clip.positions);
    }

    /// Where the decoder looked after each token from `first` on, while choosing the next.
    pub fn gaze(&self, first: usize) -> Vec<&[f32]> {
        self.gaze.chunks(self.clip.positions).skip(first).collect()
    }
}

/// Tokens to add to a sequence.
pub struct Feed<'s, 'a> {
    pub sequence: &'s mut Sequence<'a>,
    pub tokens: Vec<Token>,
    /// Indices of the tokens after which the scores of the next one are wanted.
    pub scored: Vec<usize>,
}

struct Layer {
    own: Attention,
    heard: Attention,
    feed_forward: FeedForward,
    alignment_heads: Vec<usize>,
}

pub struct Decoder {
    width: usize,
    tokens: Tokens,
    positions: Tensor<f32>,
    layers: Vec<Layer>,
}

impl Decoder {
    pub fn load(weights: &Weights) -> Result<Self, Error> {
        let spec = weights.spec::<Spec>()?;
        let layer = |index| {
            let heads = spec
                .alignment_heads
                .iter()
                .filter(|(layer, _)| *layer == index);
            Ok::<_, Error>(Layer {
                own: Attention::load(weights, &format!("decoder.{index}.own"))?,
                heard: Attention::load(weights, &format!("decoder.{index}.heard"))?,
                feed_forward: FeedForward::load(weights, &format!("decoder.{index}.feed"))?,
                alignment_heads: heads.map(|(_, head)| *head).collect(),
            })
        };
        Ok(Self {
            width: spec.width,
            tokens: Tokens::load(weights)?,
            positions: weights.get("decoder.positions")?,
            layers: (0..spec.decoder_layers)
                .map(layer)
                .collect::<Result<_, _>>()?,
        })
    }

    /// The length of one row of scores.
    pub fn choices(&self) -> usize {
        self.tokens.len()
    }

    pub fn begin<'a>(&self, clip: &'a Encoded) -> Sequence<'a> {
        Sequence {
            clip,
            own: vec![Memory::new(self.width); self.layers.len()],
            gaze: Vec::new(),
        }
    }

    /// Feeds the tokens and returns the rows of scores that were asked for, in order.
    pub fn step(&self, feeds: &mut [Feed]) -> Vec<f32> {
        let width = self.width;
        let mut rows = self.embed(feeds);
        for (index, layer) in self.layers.iter().enumerate() {
            let projected = layer.own.project(&rows);
            layer.own.gather(&mut rows, |found| {
                for_each_feed(feeds, &projected, found, |sequence, rows, found| {
                    let (stride, causal) = (3 * width, true);
                    sequence.own[index].extend(rows, stride, 0.0);
                    sequence.own[index].attend(
                        Queries {
                            rows,
                            stride,
                            causal,
                        },
                        found,
                        None,
                    );
                });
            });
            let projected = layer.heard.project(&rows);
            layer.heard.gather(&mut rows, |found| {
                for_each_feed(feeds, &projected, found, |sequence, rows, found| {
                    let (stride, causal, positions) = (width, false, sequence.clip.positions);
                    let earlier = sequence.gaze.len() - rows.len() / width * positions;
                    let gaze = Gaze {
                        heads: &layer.alignment_heads,
                        positions,
                        rows: &mut sequence.gaze[earlier..],
                    };
                    sequence.clip.heard[index].attend(
                        Queries {
                            rows,
                            stride,
                            causal,
                        },
                        found,
                        Some(gaze),
                    );
                });
            });
            layer.feed_forward.apply(&mut rows);
        }

        let (mut scored, mut first) = (Vec::new(), 0);
        for feed in feeds {
            for index in &feed.scored {
                scored.extend_from_slice(&rows[(first + index) * width..][..width]);
            }
            first += feed.tokens.len();
        }
        self.tokens.score(&scored)
    }

    fn embed(&self, feeds: &mut [Feed]) -> Vec<f32> {
        let mut rows = Vec::new();
        for Feed {
            sequence, tokens, ..
        } in feeds
        {
            let (first, known) = (rows.len(), sequence.len());
            rows.extend(tokens.iter().flat_map(|token| self.tokens.embed(*token)));
            float::add(&mut rows[first..], &self.positions[known * self.width..]);
            sequence
                .gaze
                .resize((known + tokens.len()) * sequence.clip.positions, 0.0);
        }
        rows
    }
}

/// Gives each sequence its own rows of `projected` and of `found`.
fn for_each_feed(
    feeds: &mut [Feed],
    mut projected: &[f32],
    mut found: &mut [f32],
    work: impl Fn(&mut Sequence, &[f32], &mut [f32]) + Sync,
) {
    let rows: usize = feeds.iter().map(|feed| feed.tokens.len()).sum();
    let (stride, width) = (projected.len() / rows, found.len() / rows);
    let parts: Vec<_> = feeds
        .iter_mut()
        .filter_map(|feed| {
            let own = projected.split_off(..feed.tokens.len() * stride)?;
            Some((own, found.split_off_mut(..feed.tokens.len() * width)?, feed))
        })
        .collect();
    parts
        .into_par_iter()
        .for_each(|(rows, found, feed)| work(feed.sequence, rows, found));
}
