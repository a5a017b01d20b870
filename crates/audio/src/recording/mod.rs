//! Audio files, decoded a packet at a time so that their length costs no memory.

mod codec;

use std::fs::File;
use std::io::{self, ErrorKind};

use symphonia::core::errors::Error as Problem;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;

use crate::resample::Resampler;
use codec::Codec;

#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error(transparent)]
    Io(io::Error),
    #[error("not a recording that Hearken can read; use WAV, FLAC, MP3, M4A, MP4, Ogg or WebM")]
    Format,
    #[error("it has no audio track")]
    NoAudio,
    #[error("its audio cannot be decoded ({0}); convert it to FLAC or WAV")]
    Codec(String),
    #[error("it is damaged ({0})")]
    Damaged(String),
}

impl From<Problem> for RecordingError {
    fn from(problem: Problem) -> Self {
        match problem {
            Problem::IoError(error) if error.kind() != ErrorKind::UnexpectedEof => Self::Io(error),
            Problem::IoError(_) => Self::Damaged("it ends too early".into()),
            Problem::Unsupported(what) => Self::Codec(what.into()),
            other => Self::Damaged(other.to_string()),
        }
    }
}

pub struct Recording {
    container: Box<dyn FormatReader>,
    track: u32,
    codec: Codec,
    resampler: Option<Resampler>,
    interleaved: Vec<f32>,
    /// What the header promises, in seconds.
    duration: Option<f64>,
    /// Samples given out so far, and in the last packet.
    position: usize,
    packet_length: usize,
    bad_packets: usize,
}

impl Recording {
    pub fn open(file: File) -> Result<Self, RecordingError> {
        let source = MediaSourceStream::new(Box::new(file), Default::default());
        let container = symphonia::default::get_probe()
            .probe(&Hint::new(), source, Default::default(), Default::default())
            .map_err(|problem| match problem.into() {
                RecordingError::Codec(_) => RecordingError::Format,
                other => other,
            })?;
        let track = audio_track(&*container)?;
        let media = container.media_info();
        let (base, length) = match track.duration {
            Some(length) => (track.time_base, Some(length)),
            None => (media.time_base, media.duration),
        };
        let duration = base
            .zip(length)
            .and_then(|(base, length)| base.calc_duration(length));
        Ok(Self {
            track: track.id,
            codec: Codec::new(track)?,
            duration: duration
                .map(|time| time.as_secs_f64())
                .filter(|seconds| *seconds > 0.0),
            container,
            resampler: None,
            interleaved: Vec::new(),
            position: 0,
            packet_length: 0,
            bad_packets: 0,
        })
    }

    /// In seconds, if the file says.
    pub fn duration(&self) -> Option<f64> {
        self.duration
    }

    /// Packets that could not be decoded, and were replaced by silence.
    pub fn bad_packets(&self) -> usize {
        self.bad_packets
    }

    /// Appends the next few samples. Returns `false` once it has appended the last.
    pub fn read(&mut self, out: &mut Vec<f32>) -> Result<bool, RecordingError> {
        let before = out.len();
        let more = self.decode_next(out)?;
        if !more && let Some(resampler) = self.resampler.take() {
            resampler.finish(out);
        }
        self.position += out.len() - before;
        if !more && self.position == 0 {
            return Err(RecordingError::Damaged(
                "no sound could be read from it".into(),
            ));
        }
        Ok(more)
    }

    fn decode_next(&mut self, out: &mut Vec<f32>) -> Result<bool, RecordingError> {
        let packet = match self.container.next_packet() {
            Ok(Some(packet)) if packet.track_id == self.track => packet,
            Ok(other) => return Ok(other.is_some()),
            // Ogg files can be joined end to end.
            Err(Problem::ResetRequired) => {
                let track = audio_track(&*self.container)?;
                (self.track, self.codec) = (track.id, Codec::new(track)?);
                return Ok(true);
            }
            // Recorders that write as they go state no length, and just stop.
            Err(Problem::IoError(error))
                if error.kind() == ErrorKind::UnexpectedEof && !self.owes_more() =>
            {
                return Ok(false);
            }
            Err(problem) => return Err(problem.into()),
        };
        let Some((rate, channels)) = self.codec.decode(&packet, &mut self.interleaved)? else {
            self.bad_packets += 1;
            out.resize(out.len() + self.packet_length, 0.0);
            return Ok(true);
        };
        if let Some(outdated) = self.resampler.take_if(|resampler| resampler.rate() != rate) {
            outdated.finish(out);
        }
        let resampler = self.resampler.take().or_else(|| Resampler::new(rate));
        let resampler =
            resampler.ok_or_else(|| RecordingError::Codec(format!("a rate of {rate} Hz")))?;
        self.resampler
            .insert(resampler)
            .push(&self.interleaved, channels, out);
        self.packet_length = self.interleaved.len() / channels * protocol::SAMPLE_RATE / rate;
        Ok(true)
    }

    /// Whether less has been read than the header promised. Some formats only estimate that.
    pub fn owes_more(&self) -> bool {
        self.duration
            .is_some_and(|duration| crate::seconds(self.position) + 1.0 < 0.98 * duration)
    }
}

fn audio_track(container: &dyn FormatReader) -> Result<&Track, RecordingError> {
    container
        .default_track(TrackType::Audio)
        .ok_or(RecordingError::NoAudio)
}
