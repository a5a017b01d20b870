//! The capturing side of live speech. It never touches the disk or the recogniser.

use std::sync::Arc;

use audio::{VoiceDetector, samples_in};
use protocol::{Event, GapCause};

use super::Spool;

/// The meter is updated at most this often, and only by a change that would show.
const METER_SAMPLES: usize = samples_in(60);
const METER_STEP: f32 = 3.0;

/// Dropping it ends the stream, after the clip under way.
pub struct Ear {
    detector: VoiceDetector,
    spool: Arc<Spool>,
    level: (f32, bool),
    since_level: usize,
}

impl Ear {
    pub fn new(spool: Arc<Spool>) -> Self {
        Self {
            detector: VoiceDetector::default(),
            spool,
            level: (f32::MIN, false),
            since_level: 0,
        }
    }

    /// Returns a level event, if one is due.
    pub fn hear(&mut self, samples: &[f32]) -> Option<Event> {
        self.since_level += samples.len();
        let frames = self.detector.judge(samples);
        let (last, _) = frames.last()?;
        let voice = self.spool.push(&frames);
        let db = audio::decibels(last).max(-70.0).round();
        let changed = (db - self.level.0).abs() >= METER_STEP || voice != self.level.1;
        (changed && self.since_level >= METER_SAMPLES).then(|| {
            (self.level, self.since_level) = ((db, voice), 0);
            Event::Level { db, voice }
        })
    }

    /// Passes over samples that were not heard. With a `cause`, that is stored as a gap.
    pub fn skip(&mut self, samples: usize, cause: Option<GapCause>) {
        self.spool.push(&self.detector.finish());
        self.spool.interrupt(samples);
        if let Some(cause) = cause {
            self.spool.note_gap(samples, cause);
        }
    }

    pub fn spool(&self) -> &Spool {
        &self.spool
    }
}

impl Drop for Ear {
    fn drop(&mut self) {
        self.spool.close(&self.detector.finish());
    }
}
