//! Any rate and channel count to 16 kHz mono, a piece at a time.

use protocol::SAMPLE_RATE;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

pub struct Resampler {
    rate: usize,
    /// Absent if the rate is right already.
    fft: Option<Fft<f32>>,
    /// Mono input that does not fill a block yet.
    pending: Vec<f32>,
    /// Output still to be dropped, because the filter delays its input.
    delay: usize,
    taken: usize,
    given: usize,
}

impl Resampler {
    /// `None` for a rate that no recording has.
    pub fn new(rate: usize) -> Option<Self> {
        let fft = match rate {
            SAMPLE_RATE => None,
            1_000..=768_000 => Some(Fft::new(rate, SAMPLE_RATE, 1024, 1, FixedSync::Both).ok()?),
            _ => return None,
        };
        Some(Self {
            rate,
            delay: fft.as_ref().map_or(0, |fft| fft.output_delay()),
            fft,
            pending: Vec::new(),
            taken: 0,
            given: 0,
        })
    }

    pub fn rate(&self) -> usize {
        self.rate
    }

    pub fn push(&mut self, interleaved: &[f32], channels: usize, out: &mut Vec<f32>) {
        self.taken += interleaved.len() / channels;
        mix_down(interleaved, channels, &mut self.pending);
        self.convert(out);
    }

    /// Gives out what the filter still holds.
    pub fn finish(mut self, out: &mut Vec<f32>) {
        let owed = self.taken * SAMPLE_RATE / self.rate;
        while self.given < owed {
            self.pending.extend([0.0; 1024]);
            self.convert(out);
        }
        out.truncate(out.len() - (self.given - owed));
    }

    #[expect(
        clippy::expect_used,
        reason = "the resampler itself says how long the buffers must be"
    )]
    fn convert(&mut self, out: &mut Vec<f32>) {
        let before = out.len();
        if let Some(fft) = &mut self.fft {
            let length = fft.input_frames_next();
            for block in self.pending.chunks_exact(length) {
                let block = InterleavedSlice::new(block, 1, length).expect("a whole block");
                let converted = fft
                    .process(&block, None)
                    .expect("a whole block")
                    .take_data();
                let dropped = self.delay.min(converted.len());
                self.delay -= dropped;
                out.extend(&converted[dropped..]);
            }
            self.pending.drain(..self.pending.len() / length * length);
        } else {
            out.append(&mut self.pending);
        }
        self.given += out.len() - before;
    }
}

fn mix_down(interleaved: &[f32], channels: usize, mono: &mut Vec<f32>) {
    let sane = |sample: f32| if sample.is_finite() { sample } else { 0.0 };
    let frames = || interleaved.chunks_exact(channels);
    let before = mono.len();
    mono.extend(frames().map(|frame| sane(frame.iter().sum::<f32>() / channels as f32)));

    // A miswired pair carries the same sound upside down, and would add up to silence.
    if channels == 2 {
        let mixed: f32 = mono[before..].iter().map(|sample| sample * sample).sum();
        let left: f32 = frames().map(|frame| frame[0] * frame[0]).sum();
        if mixed < left / 100.0 {
            mono.truncate(before);
            mono.extend(frames().map(|frame| sane(frame[0])));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn tone(rate: usize) -> impl Iterator<Item = f32> {
        (0..rate / 4).map(move |i| (std::f32::consts::TAU * 200.0 * i as f32 / rate as f32).sin())
    }

    fn resample(interleaved: &[f32], rate: usize, channels: usize, piece: usize) -> Vec<f32> {
        let (mut resampler, mut out) = (Resampler::new(rate).unwrap(), Vec::new());
        for piece in interleaved.chunks(piece * channels) {
            resampler.push(piece, channels, &mut out);
        }
        resampler.finish(&mut out);
        out
    }

    #[test]
    fn channels_in_opposite_phase_do_not_cancel() {
        let stereo: Vec<_> = tone(SAMPLE_RATE).flat_map(|x| [x, -x]).collect();
        assert!(
            resample(&stereo, SAMPLE_RATE, 2, 500)
                .into_iter()
                .eq(tone(SAMPLE_RATE))
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(24))]

        #[test]
        fn a_tone_keeps_its_length_and_its_timing(
            rate in prop::sample::select(vec![8_000_usize, 16_000, 22_052, 44_100, 48_000, 96_000]),
            channels in 1..7_usize,
            piece in 1..5000_usize,
        ) {
            let input: Vec<_> = tone(rate).flat_map(|x| vec![x; channels]).collect();
            let out = resample(&input, rate, channels, piece);
            prop_assert_eq!(out.len(), SAMPLE_RATE / 4);
            for (actual, expected) in out.iter().zip(tone(SAMPLE_RATE)).take(3800).skip(200) {
                prop_assert!((actual - expected).abs() < 0.1);
            }
        }
    }
}
