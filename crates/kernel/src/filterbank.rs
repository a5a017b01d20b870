//! The power of 16 kHz sound in mel bands, over 25 ms, every 10 ms.

use std::f32::consts::TAU;
use std::sync::Arc;

use rayon::prelude::*;
use realfft::{RealFftPlanner, RealToComplex};

const SAMPLE_RATE: usize = 16_000;
const FRAME: usize = 400;

/// A triangle over neighbouring frequency bins.
struct Filter {
    first: usize,
    weights: Vec<f32>,
}

pub struct Filterbank {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    filters: Vec<Filter>,
}

impl Filterbank {
    /// Samples from one frame to the next.
    pub const HOP: usize = 160;

    pub fn new(bands: usize) -> Self {
        let hann = |i| 0.5 - 0.5 * (TAU * i as f32 / FRAME as f32).cos();
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FRAME),
            window: (0..FRAME).map(hann).collect(),
            filters: (0..bands).map(|band| filter(band, bands)).collect(),
        }
    }

    pub fn bands(&self) -> usize {
        self.filters.len()
    }

    /// How many frames reach into a sound of so many samples.
    pub fn frames_over(samples: usize) -> usize {
        (samples + FRAME / 2).div_ceil(Self::HOP)
    }

    /// Fills `out` with the frames from `first` on, each power put through `scale`.
    pub fn compute(
        &self,
        samples: &[f32],
        first: usize,
        out: &mut [f32],
        scale: impl Fn(f32) -> f32 + Sync,
    ) {
        out.par_chunks_mut(self.bands())
            .enumerate()
            .with_min_len(32)
            .for_each_init(
                || (self.fft.make_output_vec(), self.fft.make_scratch_vec()),
                |(spectrum, scratch), (index, out)| {
                    // Frames are centred, and the first ones mirror the start.
                    let centre = (first + index) * Self::HOP;
                    let mut input: [f32; FRAME] = std::array::from_fn(|i| {
                        let sample = samples.get((centre + i).abs_diff(FRAME / 2));
                        sample.map_or(0.0, |sample| sample * self.window[i])
                    });
                    // It fails only on buffers of the wrong length.
                    let _ = self.fft.process_with_scratch(&mut input, spectrum, scratch);
                    for (out, filter) in out.iter_mut().zip(&self.filters) {
                        let bins = spectrum[filter.first..].iter().zip(&filter.weights);
                        *out = scale(bins.map(|(bin, weight)| bin.norm_sqr() * weight).sum());
                    }
                },
            );
    }
}

/// Slaney's scale: linear up to 1 kHz, which is 15 mel, and logarithmic above.
fn hertz(mel: f32) -> f32 {
    if mel < 15.0 {
        mel * 1000.0 / 15.0
    } else {
        1000.0 * 6.4_f32.powf((mel - 15.0) / 27.0)
    }
}

fn filter(band: usize, bands: usize) -> Filter {
    let top = 15.0 + 27.0 * (SAMPLE_RATE as f32 / 2000.0).log(6.4);
    let [low, middle, high] =
        [0, 1, 2].map(|edge| hertz(top * (band + edge) as f32 / (bands + 1) as f32));
    let spacing = (SAMPLE_RATE / FRAME) as f32;
    let (first, last) = ((low / spacing).ceil() as usize, (high / spacing) as usize);
    let weight = |bin| {
        let frequency = bin as f32 * spacing;
        let height = ((frequency - low) / (middle - low)).min((high - frequency) / (high - middle));
        height * 2.0 / (high - low)
    };
    let weights = (first..=last).map(weight).collect();
    Filter { first, weights }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_have_the_published_weights() {
        assert!((filter(0, 80).weights[1] - 0.024_862_6).abs() < 1e-6);
        assert!((filter(0, 128).weights[1] - 0.012_373_99).abs() < 1e-6);
    }
}
