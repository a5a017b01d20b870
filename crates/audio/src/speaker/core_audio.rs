//! macOS. This is type-checked, and has never been run.

use std::process::Command;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::Sound;
use crate::microphone::Error;

/// Returns when it has been heard, or soon after `goes_on` says no.
pub fn play(sound: &Sound, goes_on: &dyn Fn() -> bool) -> Result<(), Error> {
    let output = cpal::default_host()
        .default_output_device()
        .ok_or(Error::System("there is no loudspeaker".into()))?;
    // The output unit converts from this to the device's own format.
    let config = cpal::StreamConfig {
        channels: 1,
        sample_rate: sound.rate,
        buffer_size: cpal::BufferSize::Default,
    };
    let mut samples = sound.samples.clone().into_iter();
    let fill = move |block: &mut [f32], _: &cpal::OutputCallbackInfo| {
        block.fill_with(|| samples.next().unwrap_or_default())
    };
    let stream = output.build_output_stream(config, fill, drop, None)?;
    stream.play()?;
    let end = Instant::now()
        + Duration::from_secs_f64(0.08 + sound.samples.len() as f64 / f64::from(sound.rate));
    while Instant::now() < end && goes_on() {
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}

fn script(line: &str) -> Result<String, Error> {
    let output = Command::new("/usr/bin/osascript")
        .args(["-e", line])
        .output();
    let output = output.ok().filter(|output| output.status.success());
    let output = output.ok_or(Error::System("the volume is out of reach".into()))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}

/// In percent.
pub fn volume() -> Result<u8, Error> {
    let percent = script("output volume of (get volume settings)")?;
    percent
        .parse()
        .map_err(|_| Error::System("this loudspeaker has no volume".into()))
}

pub fn set_volume(percent: u8) -> Result<(), Error> {
    script(&format!("set volume output volume {percent}")).map(drop)
}

pub fn mute(mute: bool) -> Result<(), Error> {
    script(&format!("set volume output muted {mute}")).map(drop)
}
