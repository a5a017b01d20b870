//! Tells a voice from other sound, with Silero's model, which is compiled in.
//!
//! The model misses speech that is very soft, so in a quiet room its input is turned up.

use silero_vad_crs::SileroVad;

/// Samples that are judged together: 32 ms.
pub const FRAME: usize = 512;
/// The peak that soft sound is raised towards, and the most that it is multiplied by.
const TARGET: f32 = 0.3;
const MAX_GAIN: f32 = 30.0;
/// How much of a loud moment is remembered a frame later. It halves in a second.
const DECAY: f32 = 0.978;

pub struct VoiceDetector {
    model: SileroVad,
    peak: f32,
    /// Samples that do not fill a frame yet.
    pending: Vec<f32>,
}

impl Default for VoiceDetector {
    #[expect(clippy::expect_used, reason = "the weights are part of the program")]
    fn default() -> Self {
        Self {
            model: SileroVad::new().expect("valid weights"),
            peak: 0.0,
            pending: Vec::new(),
        }
    }
}

impl VoiceDetector {
    /// Returns each frame that `samples` complete, with the probability that it holds a voice.
    pub fn judge(&mut self, samples: &[f32]) -> Vec<([f32; FRAME], f32)> {
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend_from_slice(samples);
        let (frames, rest) = pending.as_chunks();
        self.pending = rest.to_vec();
        frames
            .iter()
            .map(|frame| (*frame, self.probability(frame)))
            .collect()
    }

    /// Fills up the last frame with silence.
    pub fn finish(&mut self) -> Vec<([f32; FRAME], f32)> {
        self.judge(&[0.0; FRAME][..(FRAME - self.pending.len()) % FRAME])
    }

    fn probability(&mut self, frame: &[f32; FRAME]) -> f32 {
        self.peak = frame
            .iter()
            .fold(self.peak * DECAY, |peak, sample| peak.max(sample.abs()));
        // Digital silence is not worth a look, once the model has seen the sound before it end.
        if self.peak < 1e-5 {
            self.peak = 0.0;
            return 0.0;
        }
        let gain = (TARGET / self.peak).clamp(self.peak.recip().min(1.0), MAX_GAIN);
        // It fails only on a frame of the wrong length.
        self.model
            .forward_chunk(&frame.map(|sample| sample * gain))
            .unwrap_or(0.0)
    }
}
