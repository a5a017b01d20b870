//! Learns a voice from a recording of one person.

use audio::{Clip, Cutting, Segmenter, VoiceDetector, samples_in};
use voices::{ENROLMENT_SECONDS, Print};

use crate::{Engine, Error};

/// More than this much of a recording adds nothing.
const ENOUGH: usize = samples_in(180_000);

impl Engine {
    /// The print of the person who speaks most in `samples`. No service ever hears them.
    pub fn enrol(&mut self, samples: &[f32]) -> Result<Print, Error> {
        if !self.tells_voices() {
            return Err(Error::NoVoices);
        }
        let mut prints = Vec::new();
        for clip in cut(&samples[..samples.len().min(ENOUGH)], Cutting::Recording) {
            // Only sound in which words were heard counts as speech.
            for heard in self.finish_here(vec![clip])? {
                prints.extend(heard.turns.into_iter().filter_map(|turn| turn.print));
            }
        }
        match voices::main_voice(&prints) {
            Some(print) if print.seconds() >= ENROLMENT_SECONDS => Ok(print),
            little => Err(Error::TooLittleSpeech {
                found: little.map_or(0.0, |print| print.seconds()),
                needed: ENROLMENT_SECONDS,
            }),
        }
    }
}

/// The clips of a sound that is all in memory.
pub fn cut(samples: &[f32], cutting: Cutting) -> Vec<Clip> {
    let (mut detector, mut segmenter) = (VoiceDetector::default(), Segmenter::new(cutting));
    let mut frames = detector.judge(samples);
    frames.extend(detector.finish());
    let mut clips: Vec<_> = frames
        .iter()
        .filter_map(|(frame, voice)| segmenter.push(frame, *voice))
        .collect();
    clips.extend(segmenter.interrupt(0));
    clips
}
