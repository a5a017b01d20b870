//! Linux: the PulseAudio protocol, which PipeWire speaks too.
//!
//! It is spoken directly over the socket, so building and running need no system library.

use std::ffi::{CStr, CString};
use std::io::{self, BufReader, ErrorKind, Read};
use std::os::unix::net::UnixStream;

use pulseaudio::protocol::{self as pulse, Command, CommandReply, Prop, ProtocolError};

use super::{Device, Error, Kind, STALL};
use crate::FRAME;

impl From<ProtocolError> for Error {
    fn from(error: ProtocolError) -> Self {
        match error {
            ProtocolError::Io(error) => error.into(),
            other => Self::System(other.to_string()),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => Self::Stalled,
            ErrorKind::UnexpectedEof | ErrorKind::ConnectionRefused => Self::NoServer,
            _ => Self::System(error.to_string()),
        }
    }
}

pub(crate) struct Server {
    pub socket: BufReader<UnixStream>,
    pub version: u16,
}

impl Server {
    pub fn connect() -> Result<Self, Error> {
        let socket =
            UnixStream::connect(pulseaudio::socket_path_from_env().ok_or(Error::NoServer)?)?;
        socket.set_read_timeout(Some(STALL))?;
        let mut server = Self {
            socket: BufReader::new(socket),
            version: pulse::MAX_VERSION,
        };
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let reply: pulse::AuthReply = server.ask(Command::Auth(pulse::AuthParams {
            version: pulse::MAX_VERSION,
            supports_shm: false,
            supports_memfd: false,
            // A server that goes by the user's identity still wants a cookie of the right length.
            cookie: cookie.unwrap_or_else(|| vec![0; 256]),
        }))?;
        server.version = server.version.min(reply.version);
        let mut props = pulse::Props::new();
        props.set(Prop::ApplicationName, c"Hearken");
        server.ask::<pulse::SetClientNameReply>(Command::SetClientName(props))?;
        Ok(server)
    }

    /// For a command whose answer is only that it is done. What streams say meanwhile is passed over.
    pub fn order(&mut self, command: Command) -> Result<(), Error> {
        pulse::write_command_message(self.socket.get_mut(), 0, &command, self.version)?;
        while !matches!(
            pulse::read_command_message(&mut self.socket, self.version)?.1,
            Command::Reply
        ) {}
        Ok(())
    }

    pub fn ask<T: CommandReply>(&mut self, command: Command) -> Result<T, Error> {
        pulse::write_command_message(self.socket.get_mut(), 0, &command, self.version)?;
        Ok(pulse::read_reply_message(&mut self.socket, self.version)?.1)
    }
}

pub fn devices() -> Result<Vec<Device>, Error> {
    let mut server = Server::connect()?;
    let default = server
        .ask::<pulse::ServerInfo>(Command::GetServerInfo)?
        .default_source_name;
    let sources: pulse::SourceInfoList = server.ask(Command::GetSourceInfoList)?;
    let text = |name: &CStr| name.to_string_lossy().into_owned();
    let device = |source: &pulse::SourceInfo| Device {
        id: text(&source.name),
        name: text(source.description.as_ref().unwrap_or(&source.name)),
        kind: kind(source),
        is_default: default.as_ref() == Some(&source.name),
    };
    Ok(sources.iter().map(device).collect())
}

fn kind(source: &pulse::SourceInfo) -> Kind {
    let is = |prop, value: &CStr| source.props.get(prop) == Some(value.to_bytes_with_nul());
    if source.monitor_of_sink_index.is_some() {
        Kind::Loopback
    } else if is(Prop::DeviceBus, c"bluetooth") || source.name.to_bytes().starts_with(b"bluez") {
        Kind::Bluetooth
    } else if is(Prop::DeviceFormFactor, c"internal") || is(Prop::DeviceBus, c"pci") {
        Kind::BuiltIn
    } else {
        Kind::Other
    }
}

/// An open microphone. The server converts its sound to our format.
pub struct Capture(Server);

impl Capture {
    pub fn open(device: &Device) -> Result<Self, Error> {
        // Two frames at a time halve the wake-ups, which are most of what a quiet room costs.
        Self::delivering(device, 2 * FRAME)
    }

    /// So many samples at a time.
    pub fn delivering(device: &Device, samples: usize) -> Result<Self, Error> {
        let mut server = Server::connect()?;
        let parameters = pulse::RecordStreamParams {
            sample_spec: pulse::SampleSpec {
                format: pulse::SampleFormat::Float32Le,
                channels: 1,
                sample_rate: protocol::SAMPLE_RATE as u32,
            },
            channel_map: pulse::ChannelMap::mono(),
            source_name: CString::new(device.id.as_str()).ok(),
            buffer_attr: pulse::stream::BufferAttr {
                fragment_size: (samples * size_of::<f32>()) as u32,
                ..Default::default()
            },
            flags: pulse::stream::StreamFlags {
                adjust_latency: true,
                // If the device goes, the choice of the next one is ours.
                no_move: true,
                ..Default::default()
            },
            ..Default::default()
        };
        server.ask::<pulse::CreateRecordStreamReply>(Command::CreateRecordStream(parameters))?;
        Ok(Self(server))
    }

    /// Waits for the next few samples.
    pub fn read(&mut self) -> Result<Vec<f32>, Error> {
        const CONTROL: u32 = u32::MAX;
        let Server { socket, version } = &mut self.0;
        loop {
            let header = pulse::read_descriptor(socket)?;
            let mut body = vec![0; header.length as usize];
            socket.read_exact(&mut body)?;
            if header.channel != CONTROL {
                return Ok(body
                    .as_chunks()
                    .0
                    .iter()
                    .copied()
                    .map(f32::from_le_bytes)
                    .collect());
            }
            if let Ok((_, Command::RecordStreamKilled(_))) =
                Command::read_tag_prefixed(&mut &body[..], *version)
            {
                return Err(Error::Stalled);
            }
        }
    }
}
