//! Linux, over the same protocol as the microphone.

use pulseaudio::protocol::{self as pulse, ChannelVolume, Command, Volume};

use super::Sound;
use crate::microphone::Error;
use crate::microphone::pulse::Server;

const SINK: &std::ffi::CStr = c"@DEFAULT_SINK@";
/// What the server holds in advance, as a fraction of a second. So much is heard after a stop.
const AHEAD: u32 = 12;

/// Returns when it has been heard, or soon after `goes_on` says no.
pub fn play(sound: &Sound, goes_on: &dyn Fn() -> bool) -> Result<(), Error> {
    let mut server = Server::connect()?;
    let stream: pulse::CreatePlaybackStreamReply =
        server.ask(Command::CreatePlaybackStream(pulse::PlaybackStreamParams {
            sample_spec: pulse::SampleSpec {
                format: pulse::SampleFormat::Float32Le,
                channels: 1,
                sample_rate: sound.rate,
            },
            channel_map: pulse::ChannelMap::mono(),
            buffer_attr: pulse::stream::BufferAttr {
                target_length: sound.rate / AHEAD * 4,
                ..Default::default()
            },
            flags: pulse::stream::StreamFlags {
                adjust_latency: true,
                ..Default::default()
            },
            ..Default::default()
        }))?;
    let bytes: Vec<_> = sound
        .samples
        .iter()
        .flat_map(|sample| sample.to_le_bytes())
        .collect();
    let (mut rest, mut wanted) = (&bytes[..], stream.requested_bytes);
    while goes_on() {
        let piece;
        (piece, rest) = rest.split_at(rest.len().min(wanted as usize));
        if !piece.is_empty() {
            pulse::write_memblock(server.socket.get_mut(), stream.channel, piece, 0)?;
        }
        if rest.is_empty() {
            return server.order(Command::DrainPlaybackStream(stream.channel));
        }
        wanted = match pulse::read_command_message(&mut server.socket, server.version)?.1 {
            Command::Request(request) => request.length,
            _ => 0,
        };
    }
    Ok(())
}

fn channels(server: &mut Server) -> Result<ChannelVolume, Error> {
    let sink = pulse::GetSinkInfo {
        index: None,
        name: Some(SINK.into()),
    };
    Ok(server
        .ask::<pulse::SinkInfo>(Command::GetSinkInfo(sink))?
        .cvolume)
}

/// In percent, as the system's own slider shows it.
pub fn volume() -> Result<u8, Error> {
    let loudest = channels(&mut Server::connect()?)?
        .channels()
        .iter()
        .map(Volume::as_u32)
        .max();
    Ok((100.0 * loudest.unwrap_or_default() as f32 / Volume::NORM.as_u32() as f32).round() as u8)
}

pub fn set_volume(percent: u8) -> Result<(), Error> {
    let (mut server, mut volume) = (Server::connect()?, ChannelVolume::empty());
    for _ in channels(&mut server)?.channels() {
        volume.push(Volume::from_u32_clamped(
            Volume::NORM.as_u32() * u32::from(percent) / 100,
        ));
    }
    server.order(Command::SetSinkVolume(pulse::SetDeviceVolumeParams {
        device_index: None,
        device_name: Some(SINK.into()),
        volume,
    }))
}

pub fn mute(mute: bool) -> Result<(), Error> {
    let sink = pulse::SetDeviceMuteParams {
        device_index: None,
        device_name: Some(SINK.into()),
        mute,
    };
    Server::connect()?.order(Command::SetSinkMute(sink))
}
