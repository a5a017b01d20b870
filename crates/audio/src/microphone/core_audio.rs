//! macOS: Core Audio, through cpal.

use std::sync::mpsc::{self, Receiver};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::{Device, Error, Kind, STALL};
use crate::resample::Resampler;

/// Callbacks that may wait to be read, about ten seconds' worth. Later ones are dropped.
const BACKLOG: usize = 1024;

impl From<cpal::Error> for Error {
    fn from(error: cpal::Error) -> Self {
        Self::System(error.to_string())
    }
}

pub fn devices() -> Result<Vec<Device>, Error> {
    let host = cpal::default_host();
    let default = host
        .default_input_device()
        .and_then(|device| device.id().ok());
    let device = |device: cpal::Device| {
        let id = device.id().ok()?;
        Some(Device {
            name: device.description().ok()?.name().to_owned(),
            kind: kind(id.id()),
            is_default: default.as_ref() == Some(&id),
            id: id.id().to_owned(),
        })
    };
    Ok(host.input_devices()?.filter_map(device).collect())
}

/// cpal does not report the transport, but a Bluetooth input's id is its address.
fn kind(id: &str) -> Kind {
    let is_address = |address: &str| address.split('-').map(str::len).eq([2; 6]);
    if id.strip_suffix(":input").is_some_and(is_address) {
        Kind::Bluetooth
    } else if id.starts_with("BuiltIn") || id.starts_with("AppleHDA") {
        Kind::BuiltIn
    } else {
        Kind::Other
    }
}

/// An open microphone.
pub struct Capture {
    _stream: cpal::Stream,
    blocks: Receiver<Vec<f32>>,
    channels: usize,
    resampler: Resampler,
}

impl Capture {
    /// Core Audio delivers small blocks by itself.
    pub fn delivering(device: &Device, _: usize) -> Result<Self, Error> {
        Self::open(device)
    }

    pub fn open(device: &Device) -> Result<Self, Error> {
        let is_it = |candidate: &cpal::Device| candidate.id().is_ok_and(|id| id.id() == device.id);
        let input = cpal::default_host()
            .input_devices()?
            .find(is_it)
            .ok_or(Error::NoDevice)?;
        let config = input.default_input_config()?.config();
        let (sender, blocks) = mpsc::sync_channel(BACKLOG);
        let deliver =
            move |block: &[f32], _: &cpal::InputCallbackInfo| drop(sender.try_send(block.to_vec()));
        // A stream that failed delivers nothing more, which `read` notices.
        let stream = input.build_input_stream(config, deliver, drop, Some(STALL))?;
        stream.play()?;
        let rate = config.sample_rate as usize;
        Ok(Self {
            _stream: stream,
            blocks,
            channels: config.channels.into(),
            resampler: Resampler::new(rate)
                .ok_or_else(|| Error::System(format!("a rate of {rate} Hz")))?,
        })
    }

    /// Waits for the next few samples.
    pub fn read(&mut self) -> Result<Vec<f32>, Error> {
        let mut samples = Vec::new();
        while samples.is_empty() {
            let block = self
                .blocks
                .recv_timeout(STALL)
                .map_err(|_| Error::Stalled)?;
            self.resampler.push(&block, self.channels, &mut samples);
        }
        Ok(samples)
    }
}
