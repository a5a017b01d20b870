//! Whisper's input: log-mel frames, one every 10 ms.
//!
//! Frames are scaled against the loudest one, so a whisper and a shout look alike to the model,
//! and silence always has the value that the cached padding was computed with.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use protocol::SAMPLE_RATE;
use rayon::prelude::*;
use realfft::{RealFftPlanner, RealToComplex};

use kernel::float;

const FRAME: usize = 400;
const HOP: usize = 160;
/// The logarithm of no power at all.
pub const SILENCE: f32 = -10.0;
/// Powers of ten kept below the loudest band.
const RANGE: f32 = 8.0;
/// Where the loudest band is put: that of an ordinary recording.
const PEAK: f32 = 1.0;

/// A triangle over neighbouring frequency bins.
struct Filter {
    first: usize,
    weights: Vec<f32>,
}

pub struct Mel {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    filters: Vec<Filter>,
}

impl Mel {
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

    /// Writes the `frames` of `samples` followed by silence. `loudest` carries over between calls.
    pub fn compute(
        &self,
        samples: &[f32],
        frames: Range<usize>,
        loudest: &mut f32,
        out: &mut [f32],
    ) {
        out.par_chunks_mut(self.bands())
            .zip(frames)
            .with_min_len(32)
            .for_each_init(
                || (self.fft.make_output_vec(), self.fft.make_scratch_vec()),
                |(spectrum, scratch), (out, frame)| {
                    if frame * HOP >= samples.len() + FRAME / 2 {
                        return out.fill(SILENCE);
                    }
                    // Frames are centred, and the first ones mirror the start.
                    let mut input: [f32; FRAME] = std::array::from_fn(|i| {
                        let sample = samples.get((frame * HOP + i).abs_diff(FRAME / 2));
                        sample.map_or(0.0, |sample| sample * self.window[i])
                    });
                    // It fails only on buffers of the wrong length.
                    let _ = self.fft.process_with_scratch(&mut input, spectrum, scratch);
                    for (out, filter) in out.iter_mut().zip(&self.filters) {
                        let bins = spectrum[filter.first..].iter().zip(&filter.weights);
                        let power: f32 = bins.map(|(bin, weight)| bin.norm_sqr() * weight).sum();
                        *out = power.log10();
                    }
                },
            );
        *loudest = loudest.max(float::max(out));
        for value in out {
            *value = ((*value - *loudest).max(-RANGE) + PEAK + 4.0) / 4.0;
        }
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

    fn tone(gain: f32) -> Vec<f32> {
        let samples: Vec<_> = (0..4000)
            .map(|i| gain * (TAU * i as f32 / 16.0).sin())
            .collect();
        let mut out = vec![0.0; 80];
        Mel::new(80).compute(&samples, 10..11, &mut { SILENCE }, &mut out);
        out
    }

    #[test]
    fn a_tone_of_one_kilohertz_peaks_in_its_band() {
        let frame = tone(0.5);
        assert_eq!(frame[26], float::max(&frame));
    }

    #[test]
    fn loudness_makes_no_difference() {
        for (loud, soft) in tone(0.9).iter().zip(tone(0.001)) {
            assert!((loud - soft).abs() < 1e-3);
        }
    }

    #[test]
    fn filters_have_the_published_weights() {
        assert!((filter(0, 80).weights[1] - 0.024_862_6).abs() < 1e-6);
        assert!((filter(0, 128).weights[1] - 0.012_373_99).abs() < 1e-6);
    }
}
