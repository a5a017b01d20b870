//! Whisper's input: log-mel frames, one every 10 ms.
//!
//! Frames are scaled against the loudest one, so a whisper and a shout look alike to the model,
//! and silence always has the value that the cached padding was computed with.

use std::ops::Range;

use kernel::{Filterbank, float};

/// The logarithm of no power at all.
pub const SILENCE: f32 = -10.0;
/// Powers of ten kept below the loudest band.
const RANGE: f32 = 8.0;
/// Where the loudest band is put: that of an ordinary recording.
const PEAK: f32 = 1.0;

pub struct Mel(Filterbank);

impl Mel {
    pub fn new(bands: usize) -> Self {
        Self(Filterbank::new(bands))
    }

    pub fn bands(&self) -> usize {
        self.0.bands()
    }

    /// Writes the `frames` of `samples` followed by silence. `loudest` carries over between calls.
    pub fn compute(
        &self,
        samples: &[f32],
        frames: Range<usize>,
        loudest: &mut f32,
        out: &mut [f32],
    ) {
        let sounding = frames.start..frames.end.min(Filterbank::frames_over(samples.len()));
        let (sound, silence) = out.split_at_mut(out.len().min(sounding.len() * self.bands()));
        self.0.compute(samples, frames.start, sound, f32::log10);
        silence.fill(SILENCE);
        *loudest = loudest.max(float::max(out));
        for value in out {
            *value = ((*value - *loudest).max(-RANGE) + PEAK + 4.0) / 4.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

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
}
