//! Packets to samples. The container library has every codec but Opus.

use protocol::SAMPLE_RATE;
use ropus::OpusMSDecoder;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::errors::Error as Problem;
use symphonia::core::formats::Track;
use symphonia::core::packet::Packet;

use super::RecordingError;

/// The most samples in one Opus packet.
const OPUS_PACKET: usize = crate::samples_in(120);

pub enum Codec {
    Library(Box<dyn AudioDecoder>),
    Opus {
        decoder: Box<OpusMSDecoder>,
        channels: usize,
    },
}

impl Codec {
    pub fn new(track: &Track) -> Result<Self, RecordingError> {
        let parameters = track.codec_params.as_ref().and_then(|all| all.audio());
        let parameters = parameters.ok_or(RecordingError::NoAudio)?;
        if parameters.codec == CODEC_ID_OPUS {
            let header = parameters.extra_data.as_deref().unwrap_or_default();
            return opus(header).ok_or_else(|| RecordingError::Damaged("bad Opus header".into()));
        }
        let decoder =
            symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default())?;
        Ok(Self::Library(decoder))
    }

    /// Replaces `interleaved`, and returns its rate and channel count, or `None` for a bad packet.
    pub fn decode(
        &mut self,
        packet: &Packet,
        interleaved: &mut Vec<f32>,
    ) -> Result<Option<(usize, usize)>, RecordingError> {
        match self {
            Self::Library(decoder) => match decoder.decode(packet) {
                Ok(audio) => {
                    audio.copy_to_vec_interleaved(interleaved);
                    let channels = audio.spec().channels().count();
                    Ok((channels > 0).then_some((audio.spec().rate() as usize, channels)))
                }
                Err(Problem::DecodeError(_) | Problem::IoError(_)) => Ok(None),
                Err(problem) => Err(problem.into()),
            },
            Self::Opus { decoder, channels } => {
                let mut pcm = vec![0; OPUS_PACKET * *channels];
                let (data, length) = (Some(&*packet.data), packet.data.len() as i32);
                let frames = decoder.decode(data, length, &mut pcm, OPUS_PACKET as i32, false);
                Ok(frames.ok().map(|frames| {
                    let samples = pcm[..frames as usize * *channels].iter();
                    *interleaved = samples.map(|sample| f32::from(*sample) / 32768.0).collect();
                    (SAMPLE_RATE, *channels)
                }))
            }
        }
    }
}

/// Reads the identification header of RFC 7845, section 5.1. Opus decodes straight to our rate.
fn opus(header: &[u8]) -> Option<Codec> {
    let channels = *header.get(9)?;
    let (streams, coupled, mapping) = match header.get(18..)? {
        [0, ..] => (1, channels.checked_sub(1)?, &[0, 1][..]),
        [_, streams, coupled, mapping @ ..] => (*streams, *coupled, mapping),
        _ => return None,
    };
    let mapping = mapping.get(..usize::from(channels))?;
    let decoder = OpusMSDecoder::new(
        SAMPLE_RATE as i32,
        channels.into(),
        streams.into(),
        coupled.into(),
        mapping,
    );
    Some(Codec::Opus {
        decoder: Box::new(decoder.ok()?),
        channels: channels.into(),
    })
}
