//! Keeps a microphone delivering, through unplugging, sleep and restarts of the sound server.
//!
//! Whatever the cause, time on the wall that passed without samples is a gap.

use std::thread;
use std::time::{Duration, Instant, SystemTime};

use audio::microphone::{self, Capture, Device, Verdict, Watch};
use protocol::{GapCause, Microphone as State, SAMPLE_RATE};

use crate::daemon::{Daemon, Flag};
use crate::live::Ear;

/// A hiccup shorter than this is only a delay.
const SHORTEST_GAP: Duration = Duration::from_secs(2);
/// How often to look whether a better device has appeared.
const RECONSIDER: Duration = Duration::from_secs(5);

pub struct Capturing<'a> {
    pub daemon: &'a Daemon,
    pub preferred: &'a [String],
    pub stop: &'a Flag,
    pub ear: Ear,
    pub watch: Watch,
    /// By the wall clock, since the steady one stands still during sleep.
    pub last_heard: SystemTime,
    pub failed: bool,
}

impl Capturing<'_> {
    /// Runs until `stop` is set and this thread is unparked.
    pub fn run(mut self) {
        while self.is_wanted() {
            if let Err(error) = self.use_best_device() {
                self.failed = true;
                self.ear.skip(0, None);
                self.daemon.microphone.set_state(
                    self.daemon,
                    State::Lost {
                        reason: error.to_string(),
                    },
                );
                thread::park_timeout(self.watch.back_off());
            }
        }
        self.account_for_lost_time();
        self.daemon.microphone.set_closed(self.daemon);
    }

    /// A pause takes effect here, without waiting for whatever else the daemon is doing.
    fn is_wanted(&self) -> bool {
        if self.daemon.paused.is_set() || self.daemon.stopping.is_set() {
            self.stop.set(true);
        }
        !self.stop.is_set()
    }

    /// Returns when it is time to stop or to choose again.
    fn use_best_device(&mut self) -> Result<(), microphone::Error> {
        let device = microphone::best(self.preferred)?;
        let mut capture = Capture::open(&device)?;
        let mut considered = Instant::now();
        while self.is_wanted() {
            let samples = capture.read()?;
            self.account_for_lost_time();
            if self.daemon.dictations.has_the_floor() {
                self.ear.skip(samples.len(), None);
            } else if let Some(level) = self.ear.hear(&samples) {
                self.daemon.microphone.audience.tell(&level);
                self.daemon.face.tell(&level);
            }
            if !self.is_healthy(&device, &samples) {
                break;
            }
            if considered.elapsed() > RECONSIDER && !self.ear.spool().is_speaking() {
                considered = Instant::now();
                if microphone::best(self.preferred)?.id != device.id {
                    break;
                }
            }
        }
        Ok(())
    }

    fn is_healthy(&mut self, device: &Device, samples: &[f32]) -> bool {
        let (verdict, device) = (self.watch.observe(samples), device.name.clone());
        if let Verdict::Recovered { zeros } = verdict {
            self.ear.spool().note_gap(zeros, GapCause::Microphone);
        }
        self.daemon.microphone.set_state(
            self.daemon,
            match verdict {
                Verdict::Zeros | Verdict::Reopen => State::Silent { device },
                _ => State::Listening { device },
            },
        );
        verdict != Verdict::Reopen
    }

    fn account_for_lost_time(&mut self) {
        let now = SystemTime::now();
        let lost = now.duration_since(self.last_heard).unwrap_or_default();
        if std::mem::take(&mut self.failed) || lost >= SHORTEST_GAP {
            let samples = lost.as_secs_f64() * SAMPLE_RATE as f64;
            self.ear.skip(samples as usize, Some(GapCause::Microphone));
        }
        self.last_heard = now;
    }
}
