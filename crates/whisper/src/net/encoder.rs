//! The encoder, run over only those positions that need it.
//!
//! Positions after the sound come from the cached padding. While someone is still speaking, the
//! positions that an earlier pass computed can be kept too, so a pass costs what is new.

use std::ops::Range;

use kernel::{DEPTH_STEP, Linear, Norm, Tensor, Weights, float, rows_per_thread};
use rayon::prelude::*;

use super::attention::{Memory, Queries};
use super::block::{Attention, FeedForward};
use super::mel::{self, Mel};
use super::padding::{self, Padding};
use crate::Error;
use crate::spec::{POSITION_SAMPLES, POSITIONS, Spec};

/// The longest clip. Whatever follows is not heard.
pub const MAX_SAMPLES: usize = POSITIONS * POSITION_SAMPLES;

/// Positions of silence after the sound that are computed afresh.
const MARGIN: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Window {
    /// The sound and a little of the silence after it.
    Short,
    /// All 30 s, as Whisper was trained.
    Full,
}

/// A clip as the model has heard it.
pub struct Encoded {
    /// Positions that hold sound.
    pub(crate) positions: usize,
    loudest: f32,
    /// What each encoder layer attends to. It is kept only so that the clip can grow.
    own: Vec<Memory>,
    /// What each decoder layer attends to.
    pub(crate) heard: Vec<Memory>,
}

impl Encoded {
    pub(super) fn memories(&self) -> impl Iterator<Item = &Memory> {
        self.own.iter().chain(&self.heard)
    }
}

pub struct Encoder {
    width: usize,
    mel: Mel,
    convolutions: [Linear; 2],
    positions: Tensor<f32>,
    layers: Vec<(Attention, FeedForward)>,
    norm: Norm,
    /// Each decoder layer's keys and values.
    outputs: Vec<Linear>,
    padding: Padding,
}

impl Encoder {
    pub fn load(weights: &Weights) -> Result<Self, Error> {
        let spec = weights.spec::<Spec>()?;
        let layer = |index| {
            Ok::<_, Error>((
                Attention::load(weights, &format!("encoder.{index}.own"))?,
                FeedForward::load(weights, &format!("encoder.{index}.feed"))?,
            ))
        };
        let output = |index| Linear::load(weights, &format!("decoder.{index}.heard.memory"));
        Ok(Self {
            width: spec.width,
            mel: Mel::new(spec.mel_bands),
            convolutions: [
                Linear::load(weights, "encoder.conv1")?,
                Linear::load(weights, "encoder.conv2")?,
            ],
            positions: weights.get("encoder.positions")?,
            layers: (0..spec.encoder_layers)
                .map(layer)
                .collect::<Result<_, _>>()?,
            norm: Norm::load(weights, "encoder.norm")?,
            outputs: (0..spec.decoder_layers)
                .map(output)
                .collect::<Result<_, _>>()?,
            padding: Padding::load(weights)?,
        })
    }

    /// A clip of no length, ready to grow.
    pub fn silence(&self) -> Encoded {
        Encoded {
            positions: 0,
            loudest: mel::SILENCE,
            own: vec![Memory::new(self.width); self.layers.len()],
            heard: vec![Memory::new(self.width); self.outputs.len()],
        }
    }

    /// Encodes a clip that will not grow.
    pub fn run_once(&self, samples: &[f32], window: Window) -> Encoded {
        let mut clip = self.silence();
        clip.own.truncate(1);
        self.run(&mut clip, samples, 0, window);
        clip.own.clear();
        clip
    }

    /// Makes `clip` the encoding of `samples`, keeping its first `kept` positions as they are.
    pub fn run(&self, clip: &mut Encoded, samples: &[f32], kept: usize, window: Window) {
        let width = self.width;
        clip.positions = samples.len().div_ceil(POSITION_SAMPLES).clamp(1, POSITIONS);
        let end = match window {
            Window::Short => (clip.positions + MARGIN).next_multiple_of(padding::GROUP),
            Window::Full => POSITIONS,
        };
        let end = end.clamp(padding::EARLIEST, POSITIONS);
        let remember = |memory: &mut Memory, layer: usize, bands: &[Vec<f32>], stride: usize| {
            memory.truncate(kept);
            bands
                .iter()
                .for_each(|rows| memory.extend(rows, stride, 0.0));
            self.padding.fill(memory, layer, end);
        };

        let mut rows = self.embed(samples, kept..end, &mut clip.loudest);
        // Each thread takes its own band of rows through the layers, so they stay in its cache.
        let band = rows_per_thread(end - kept) * width;
        for (layer, (attention, feed_forward)) in self.layers.iter().enumerate() {
            let projected: Vec<_> = rows
                .par_chunks(band)
                .map(|rows| attention.project(rows))
                .collect();
            // In a clip that will not grow, the layers take turns with a single memory.
            let slot = layer.min(clip.own.len() - 1);
            remember(&mut clip.own[slot], layer, &projected, 3 * width);
            rows.par_chunks_mut(band)
                .zip(&projected)
                .for_each(|(rows, projected)| {
                    let queries = Queries {
                        rows: projected,
                        stride: 3 * width,
                        causal: false,
                    };
                    attention.gather(rows, |found| clip.own[slot].attend(queries, found, None));
                    feed_forward.apply(rows);
                });
        }
        let bands: Vec<_> = rows
            .par_chunks(band)
            .map(|rows| self.norm.apply(rows))
            .collect();
        clip.heard
            .par_iter_mut()
            .zip(&self.outputs)
            .enumerate()
            .for_each(|(layer, (memory, output))| {
                let projected: Vec<_> = bands.iter().map(|rows| output.apply(rows)).collect();
                remember(memory, self.layers.len() + layer, &projected, 2 * width);
            });
    }

    /// The transformer's input for some positions: two convolutions over the mel frames.
    ///
    /// Position `p` reads the first convolution's frames `2p - 1` to `2p + 1`, and each of those
    /// reads a mel frame on either side. Frames outside the window are zero.
    fn embed(&self, samples: &[f32], positions: Range<usize>, loudest: &mut f32) -> Vec<f32> {
        let (bands, count) = (self.mel.bands(), positions.len());
        let before_start = if positions.start == 0 { 2 } else { 0 };
        let frames =
            2 * positions.start + before_start - 2..(2 * positions.end + 1).min(2 * POSITIONS);
        // The last window runs on into this slack, where its weights are zero.
        let mut mel = vec![0.0; (2 * count + 3) * bands + DEPTH_STEP];
        let inside = &mut mel[before_start * bands..][..frames.len() * bands];
        self.mel.compute(samples, frames, loudest, inside);

        let [first, second] = &self.convolutions;
        let mut hidden = first.apply_with_gelu(&first.windows(&mel, bands, 2 * count + 1));
        if positions.start == 0 {
            hidden[..self.width].fill(0.0);
        }
        let mut rows = second.apply_with_gelu(&second.windows(&hidden, 2 * self.width, count));
        float::add(&mut rows, &self.positions[positions.start * self.width..]);
        rows
    }
}
