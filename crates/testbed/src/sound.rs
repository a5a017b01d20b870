//! Sound to test with, as 16 kHz mono.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use audio::Recording;

/// Runs a program that must succeed.
pub fn tool(command: &mut Command) -> Result<()> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

pub fn decode(path: &Path) -> Result<Vec<f32>> {
    let file = File::open(path).with_context(|| path.display().to_string())?;
    let (mut recording, mut samples) = (Recording::open(file)?, Vec::new());
    while recording.read(&mut samples)? {}
    Ok(samples)
}

pub fn write_wav(path: &Path, samples: &[f32]) -> Result<()> {
    Ok(fs::write(path, audio::to_wav(samples)?)?)
}

/// Synthesised speech. `voice` is one of espeak-ng's, such as `en-us`.
pub fn speak(voice: &str, text: &str) -> Result<Vec<f32>> {
    let file = tempfile::NamedTempFile::new()?;
    tool(
        Command::new("espeak-ng")
            .args(["-v", voice, "-s", "150", "-w"])
            .arg(file.path())
            .arg(text),
    )?;
    decode(file.path())
}

/// The same white noise every time, with peaks of `level`.
pub fn noise(milliseconds: usize, level: f32) -> Vec<f32> {
    let states = std::iter::successors(Some(1_u32), |state| {
        Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))
    });
    states
        .map(|state| state as i32 as f32 / i32::MAX as f32 * level)
        .take(audio::samples_in(milliseconds))
        .collect()
}
