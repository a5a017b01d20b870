//! Decides when the clip under way is worth another look.
//!
//! Partial words are a courtesy, so they get a fixed share of one core however slow the machine.

use std::time::{Duration, Instant};

use audio::{Open, samples_in};

/// New sound that makes another guess worthwhile.
const STEP: usize = samples_in(128);
const SHARE_OF_A_CORE: f64 = 0.43;
/// Time that may be borrowed, so that one dear look does not hold up the next words.
const CREDIT: Duration = Duration::from_millis(300);

#[derive(Debug, PartialEq)]
pub enum Step {
    Partial,
    /// The speaker has paused, so try for the final text before the pause is over.
    Early,
    /// Until more sound arrives, or until this time.
    Wait(Option<Instant>),
}

#[derive(Default)]
pub struct Pace {
    seen: Option<Open>,
    rested: Option<Instant>,
}

impl Pace {
    pub fn next(&mut self, open: Open, now: Instant) -> Step {
        let seen = self.seen.filter(|seen| seen.start == open.start);
        let step = if seen == Some(open) {
            Step::Wait(None)
        } else if open.paused {
            Step::Early
        } else if open.length < seen.map_or(0, |seen| seen.length) + STEP {
            Step::Wait(None)
        } else if self.rested.is_some_and(|rested| now < rested) {
            Step::Wait(self.rested)
        } else {
            Step::Partial
        };
        if !matches!(step, Step::Wait(_)) {
            self.seen = Some(open);
        }
        step
    }

    /// A look that began at `began` took `cost` of processor time.
    pub fn charge(&mut self, began: Instant, cost: Duration) {
        let owed = self.rested.map_or(Duration::ZERO, |rested| {
            (rested + CREDIT).saturating_duration_since(began)
        });
        self.rested = (began + owed + cost.div_f64(SHARE_OF_A_CORE)).checked_sub(CREDIT);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_pause_is_transcribed_once_and_at_once() {
        let (mut pace, now) = (Pace::default(), Instant::now());
        pace.charge(now, Duration::from_secs(1));
        let open = Open {
            start: 0,
            length: 9000,
            paused: true,
        };
        assert_eq!(
            [pace.next(open, now), pace.next(open, now)],
            [Step::Early, Step::Wait(None)]
        );
    }

    proptest! {
        #[test]
        fn guesses_keep_to_their_share(cost in (1..900_u64).prop_map(Duration::from_millis)) {
            let (mut pace, began, mut spent) = (Pace::default(), Instant::now(), Duration::ZERO);
            for ms in (0..20_000).step_by(32) {
                let now = began + Duration::from_millis(ms);
                let open = Open { start: 0, length: samples_in(ms as usize), paused: false };
                if pace.next(open, now) == Step::Partial {
                    pace.charge(now, cost);
                    spent += cost;
                }
            }
            prop_assert!(spent > cost && (spent - cost).as_secs_f64() <= 20.3 * SHARE_OF_A_CORE);
        }
    }
}
