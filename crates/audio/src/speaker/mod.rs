//! The loudspeaker: playing a sound, and the system's volume.

#[cfg(target_os = "macos")]
mod core_audio;
#[cfg(target_os = "linux")]
mod pulse;

use std::f32::consts::TAU;
use std::io;

use serde::{Deserialize, Serialize};

#[cfg(target_os = "macos")]
pub use core_audio::{mute, play, set_volume, volume};
#[cfg(target_os = "linux")]
pub use pulse::{mute, play, set_volume, volume};

/// Mono.
#[derive(Serialize, Deserialize)]
pub struct Sound {
    pub rate: u32,
    pub samples: Vec<f32>,
}

impl Sound {
    /// Of 16-bit mono.
    pub fn from_wav(bytes: &[u8]) -> io::Result<Self> {
        let reader = hound::WavReader::new(bytes).map_err(io::Error::other)?;
        let rate = reader.spec().sample_rate;
        let samples = reader.into_samples::<i16>().map_while(Result::ok);
        Ok(Self {
            rate,
            samples: samples.map(|sample| f32::from(sample) / 32_768.0).collect(),
        })
    }

    /// Soft bell tones of these pitches in Hz, each lasting so many seconds.
    pub fn chime(pitches: &[f32], seconds: f32, loudness: f32) -> Self {
        const RATE: f32 = 24_000.0;
        let tone = |pitch: f32| {
            (0..(seconds * RATE) as usize).map(move |step| {
                let time = step as f32 / RATE;
                loudness
                    * (time / 0.006).min(1.0)
                    * (1.0 - time / seconds).powi(2)
                    * (TAU * pitch * time).sin()
            })
        };
        Self {
            rate: RATE as u32,
            samples: pitches.iter().copied().flat_map(tone).collect(),
        }
    }
}
