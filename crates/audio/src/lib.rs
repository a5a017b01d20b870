//! Sound, from a microphone or a file to clips that hold speech. It knows nothing of text.
//!
//! All that it takes in leaves it as 16 kHz mono.

pub mod microphone;
mod pcm;
mod recording;
mod resample;
mod segmenter;
pub mod speaker;
mod voice;

pub use pcm::{decibels, from_s16le, samples_in, seconds, signal_to_noise, to_s16le, to_wav};
pub use recording::{Recording, RecordingError};
pub use segmenter::{Clip, Cutting, Open, Segmenter};
pub use speaker::Sound;
pub use voice::{FRAME, VoiceDetector};
