//! Raw samples: their units, encodings and loudness.

use protocol::SAMPLE_RATE;

use crate::FRAME;

pub fn seconds(samples: usize) -> f64 {
    samples as f64 / SAMPLE_RATE as f64
}

pub const fn samples_in(milliseconds: usize) -> usize {
    milliseconds * SAMPLE_RATE / 1000
}

/// An odd byte at the end is left out.
pub fn from_s16le(bytes: &[u8]) -> impl Iterator<Item = f32> {
    let (pairs, _) = bytes.as_chunks();
    pairs
        .iter()
        .map(|pair| f32::from(i16::from_le_bytes(*pair)) / 32768.0)
}

pub fn to_s16le(samples: &[f32]) -> Vec<u8> {
    samples
        .iter()
        .flat_map(|sample| ((sample * 32768.0) as i16).to_le_bytes())
        .collect()
}

pub fn to_wav(samples: &[f32]) -> Result<Vec<u8>, hound::Error> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: SAMPLE_RATE as u32,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = std::io::Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec)?;
    for sample in samples {
        writer.write_sample((sample * 32768.0) as i16)?;
    }
    writer.finalize()?;
    Ok(file.into_inner())
}

/// Mean power, relative to full scale, down to -120.
pub fn decibels(samples: &[f32]) -> f32 {
    let energy: f32 = samples.iter().map(|sample| sample * sample).sum();
    10.0 * (energy / samples.len().max(1) as f32 + 1e-12).log10()
}

/// How far, in dB, a clip of speech stands above the sound between its words.
pub fn signal_to_noise(samples: &[f32]) -> f32 {
    let mut frames: Vec<f32> = samples.chunks_exact(FRAME).map(decibels).collect();
    frames.sort_by(f32::total_cmp);
    let floor = frames.get(frames.len() / 10);
    floor.map_or(f32::INFINITY, |floor| decibels(samples) - floor)
}
