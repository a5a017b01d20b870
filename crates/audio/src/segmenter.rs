//! Cuts running sound into clips of speech.
//!
//! A detector notices a word only after it has begun, and Whisper mangles a word that is cut in
//! two. So a clip keeps some sound on both sides, and ends in a pause whenever there is one.

use serde::{Deserialize, Serialize};

use crate::{FRAME, samples_in};

/// A voice starts a clip at the first probability, and keeps it going at the second.
const ONSET: f32 = 0.5;
const SUSTAIN: f32 = 0.25;
/// The rest are counted in frames.
const PRE_ROLL: usize = frames(480);
const POST_ROLL: usize = frames(230);
/// Less voice than this is a click.
const SHORTEST: usize = frames(100);
/// Whisper's window, less some silence to end on.
const LONGEST: usize = frames(28_000);

const fn frames(milliseconds: usize) -> usize {
    samples_in(milliseconds) / FRAME
}

#[derive(Clone, Copy, Debug)]
pub enum Cutting {
    /// After a pause of so many milliseconds.
    Live { pause_ms: usize },
    /// Nobody is waiting, so sentences stay together and lend each other context.
    Recording,
    /// A key is held: every sound belongs to the clip, however soft and whatever the pauses.
    Held,
}

impl Cutting {
    /// The pause that ends a clip of this length. The longer the clip, the shorter a pause will do.
    fn pause(self, length: usize) -> usize {
        let (patient, until) = match self {
            Self::Live { pause_ms } => (frames(pause_ms).max(1), frames(11_000)),
            Self::Recording => (frames(2_000), frames(11_000)),
            Self::Held => (usize::MAX, frames(20_000)),
        };
        if length < until {
            patient
        } else if length < until + frames(6_000) {
            patient.min(frames(320))
        } else {
            patient.min(frames(100))
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    /// Samples before it in the stream.
    pub start: usize,
    pub samples: Vec<f32>,
    /// Samples of it that the detector was sure of.
    pub voiced: usize,
    /// Samples of it before the voice begins.
    pub lead: usize,
}

impl Clip {
    pub fn end(&self) -> usize {
        self.start + self.samples.len()
    }
}

/// The clip under way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Open {
    pub start: usize,
    /// The samples that it would have if it ended now.
    pub length: usize,
    /// It grows no more unless the voice comes back.
    pub paused: bool,
}

pub struct Segmenter {
    cutting: Cutting,
    /// Where in the stream the kept frames begin.
    start: usize,
    samples: Vec<f32>,
    voice: Vec<f32>,
    speaking: bool,
}

impl Segmenter {
    pub fn new(cutting: Cutting) -> Self {
        Self {
            cutting,
            start: 0,
            samples: Vec::new(),
            voice: Vec::new(),
            speaking: false,
        }
    }

    /// Samples seen or skipped so far.
    pub fn position(&self) -> usize {
        self.start + self.samples.len()
    }

    /// Takes a frame and the probability that it holds a voice. Returns the clip that it ends.
    pub fn push(&mut self, frame: &[f32; FRAME], voice: f32) -> Option<Clip> {
        self.samples.extend_from_slice(frame);
        self.voice.push(voice);
        self.speaking |= voice >= ONSET || self.is_held();
        let (length, silent) = (self.voice.len(), self.silent_frames());
        if !self.speaking {
            self.discard(length.saturating_sub(PRE_ROLL));
            None
        } else if silent >= self.cutting.pause(length) {
            self.speaking = false;
            let end = length - silent + POST_ROLL.min(silent.div_ceil(2));
            self.cut(if self.is_held() { length } else { end })
        } else if length >= LONGEST {
            self.cut(self.quietest_frame())
        } else {
            None
        }
    }

    /// Ends the clip under way, because the sound stops or `skipped` samples are missing.
    pub fn interrupt(&mut self, skipped: usize) -> Option<Clip> {
        let clip = self.clip();
        self.discard(self.voice.len());
        self.speaking = false;
        self.start += skipped;
        clip
    }

    pub fn open(&self) -> Option<Open> {
        let (length, silent) = (self.voice.len(), self.silent_frames());
        let paused = silent >= POST_ROLL && !self.is_held();
        let kept = if paused {
            length - silent + POST_ROLL
        } else {
            length
        };
        (self.speaking && self.is_speech(kept)).then_some(Open {
            start: self.start,
            length: kept * FRAME,
            paused,
        })
    }

    /// A copy of the clip under way.
    pub fn clip(&self) -> Option<Clip> {
        self.open().map(|open| self.copy(open.length / FRAME))
    }

    fn is_held(&self) -> bool {
        matches!(self.cutting, Cutting::Held)
    }

    /// Even under a held key, sound with no trace of a voice is not sent to be transcribed.
    fn is_speech(&self, length: usize) -> bool {
        let least = if self.is_held() { 0.05 } else { SUSTAIN };
        self.frames_above(least, length) >= SHORTEST
    }

    fn frames_above(&self, least: f32, length: usize) -> usize {
        self.voice[..length]
            .iter()
            .filter(|voice| **voice >= least)
            .count()
    }

    fn silent_frames(&self) -> usize {
        self.voice
            .iter()
            .rev()
            .take_while(|voice| **voice < SUSTAIN)
            .count()
    }

    /// The best place to cut unbroken speech, in its last third.
    fn quietest_frame(&self) -> usize {
        let loudness =
            |frame: &usize| crate::decibels(&self.samples[(frame - 1) * FRAME..][..2 * FRAME]);
        let candidates = self.voice.len() * 2 / 3..self.voice.len();
        candidates
            .min_by(|a, b| loudness(a).total_cmp(&loudness(b)))
            .unwrap_or(self.voice.len())
    }

    fn copy(&self, length: usize) -> Clip {
        Clip {
            start: self.start,
            samples: self.samples[..length * FRAME].to_vec(),
            voiced: self.frames_above(ONSET, length) * FRAME,
            // The detector is about a frame late.
            lead: self
                .voice
                .iter()
                .position(|voice| *voice >= SUSTAIN)
                .map_or(0, |first| first.saturating_sub(1) * FRAME),
        }
    }

    fn cut(&mut self, length: usize) -> Option<Clip> {
        let clip = self.is_speech(length).then(|| self.copy(length));
        self.discard(length);
        clip
    }

    fn discard(&mut self, length: usize) {
        self.start += length * FRAME;
        self.samples.drain(..length * FRAME);
        self.voice.drain(..length);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LIVE: Cutting = Cutting::Live { pause_ms: 600 };

    /// Plays runs of `(frames, probability)`, each as loud as it is probable. Returns clips in frames.
    fn cut(cutting: Cutting, runs: &[(usize, f32)]) -> Vec<std::ops::Range<usize>> {
        let mut segmenter = Segmenter::new(cutting);
        let voices = runs.iter().flat_map(|(count, voice)| vec![*voice; *count]);
        let mut clips: Vec<_> = voices
            .filter_map(|voice| segmenter.push(&[voice; FRAME], voice))
            .collect();
        clips.extend(segmenter.interrupt(0));
        clips
            .iter()
            .map(|clip| clip.start / FRAME..clip.end() / FRAME)
            .collect()
    }

    #[test]
    fn a_clip_keeps_sound_on_both_sides() {
        let clips = cut(LIVE, &[(100, 0.0), (30, 0.9), (100, 0.0)]);
        assert_eq!(clips, vec![100 - PRE_ROLL..130 + POST_ROLL; 1]);
    }

    #[test]
    fn a_breath_does_not_end_a_sentence() {
        assert_eq!(cut(LIVE, &[(30, 0.9), (12, 0.0), (30, 0.9)]).len(), 1);
    }

    #[test]
    fn a_click_is_not_speech() {
        assert!(cut(LIVE, &[(50, 0.0), (1, 0.9), (50, 0.0)]).is_empty());
    }

    #[test]
    fn unbroken_speech_is_cut_where_it_is_softest() {
        assert_eq!(
            cut(LIVE, &[(700, 0.9), (2, 0.4), (300, 0.9)]),
            [0..701, 701..1002]
        );
    }

    #[test]
    fn a_held_key_overrides_the_detector() {
        let faint = [(20, 0.1), (60, 0.0), (20, 0.1)];
        assert!(cut(LIVE, &faint).is_empty());
        assert_eq!(cut(Cutting::Held, &faint), vec![0..100; 1]);
        assert!(cut(Cutting::Held, &[(100, 0.0)]).is_empty());
    }

    #[test]
    fn a_paused_clip_is_already_the_one_that_will_end() {
        let mut segmenter = Segmenter::new(LIVE);
        for voice in [[0.9; 20], [0.0; 20]]
            .concat()
            .into_iter()
            .take(20 + POST_ROLL)
        {
            segmenter.push(&[voice; FRAME], voice);
        }
        assert!(segmenter.open().unwrap().paused);
        let early = segmenter.clip();
        assert_eq!(
            (0..20).find_map(|_| segmenter.push(&[0.0; FRAME], 0.0)),
            early
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn every_spoken_frame_is_in_exactly_one_clip_that_fits_the_window(
            turns in prop::collection::vec((SHORTEST..1200, 0..90_usize), 1..5),
            cutting in prop::sample::select(vec![LIVE, Cutting::Recording, Cutting::Held]),
        ) {
            let runs: Vec<_> = turns.iter().flat_map(|(on, off)| [(*on, 0.9), (*off, 0.0)]).collect();
            let clips = cut(cutting, &runs);
            prop_assert!(clips.iter().all(|clip| clip.len() <= LONGEST));
            let voices = runs.iter().flat_map(|(count, voice)| vec![*voice; *count]);
            for (frame, _) in voices.enumerate().filter(|(_, voice)| *voice > 0.0) {
                prop_assert_eq!(clips.iter().filter(|clip| clip.contains(&frame)).count(), 1);
            }
        }
    }
}
