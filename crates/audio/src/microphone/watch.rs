//! Judges a microphone by what it delivers, and says when to try it afresh.
//!
//! A muted, forbidden or wedged device still reports success, and sends zeros. A working one
//! never does for long, because every room has some sound.

use std::time::Duration;

use crate::samples_in;

const SILENT_AFTER: usize = samples_in(3_000);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LAST_RETRY: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Too early to say.
    Unknown,
    Sound,
    /// Sound, after so many samples of zeros that speech may have been missed.
    Recovered {
        zeros: usize,
    },
    Zeros,
    /// Zeros, for long enough that the device should be opened again.
    Reopen,
}

#[derive(Default)]
pub struct Watch {
    zeros: usize,
    reopened: u32,
    failures: u32,
}

impl Watch {
    pub fn observe(&mut self, samples: &[f32]) -> Verdict {
        self.failures = 0;
        if samples.iter().any(|sample| *sample != 0.0) {
            // Noise gates send zeros between sentences, so only a long run counts as a gap.
            let Self {
                zeros, reopened, ..
            } = std::mem::take(self);
            return if reopened > 1 {
                Verdict::Recovered { zeros }
            } else {
                Verdict::Sound
            };
        }
        self.zeros += samples.len();
        // After 15 s, 1 minute, 2 minutes 15 and so on.
        if self.zeros >= samples_in(15_000) * (self.reopened as usize + 1).pow(2) {
            self.reopened += 1;
            Verdict::Reopen
        } else if self.zeros >= SILENT_AFTER {
            Verdict::Zeros
        } else {
            Verdict::Unknown
        }
    }

    /// The device failed. Returns how long to wait before opening it again.
    pub fn back_off(&mut self) -> Duration {
        self.failures += 1;
        (FIRST_RETRY * 2_u32.pow(self.failures.min(8) - 1)).min(LAST_RETRY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    static SECOND: [f32; samples_in(1000)] = [0.0; _];

    #[test]
    fn zeros_are_noticed_and_reopened_ever_more_rarely() {
        let mut watch = Watch::default();
        let verdicts: Vec<_> = (0..140).map(|_| watch.observe(&SECOND)).collect();
        assert_eq!(verdicts[1..3], [Verdict::Unknown, Verdict::Zeros]);
        let reopened = (1..=140).filter(|second| verdicts[second - 1] == Verdict::Reopen);
        assert_eq!(reopened.collect::<Vec<_>>(), [15, 60, 135]);
        let zeros = samples_in(140_000);
        assert_eq!(watch.observe(&[0.001]), Verdict::Recovered { zeros });
        assert_eq!(watch.observe(&[0.001]), Verdict::Sound);
    }

    #[test]
    fn retries_slow_down_until_samples_arrive() {
        let mut watch = Watch::default();
        let waits: Vec<_> = (0..100).map(|_| watch.back_off()).collect();
        assert!(waits.is_sorted() && waits[99] == LAST_RETRY);
        watch.observe(&[0.1]);
        assert_eq!(watch.back_off(), FIRST_RETRY);
    }
}
