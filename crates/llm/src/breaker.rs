//! Leaves a failing route alone.
//!
//! Work arrives all day, so without this a dead server would be asked all day. After a rest, one
//! call finds out for all the others whether it is back.

use std::time::{Duration, Instant};

/// Failed calls in a row that begin a rest.
const TOLERANCE: u32 = 3;
const FIRST_REST: Duration = Duration::from_secs(30);
const LONGEST_REST: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The server did its part, whatever the reply was worth.
    Answered,
    Failed,
    /// It failed, and is known to need this long.
    RestFor(Duration),
    /// The key was refused, which no waiting mends.
    Barred,
    /// The call says nothing about the server.
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    #[default]
    Working,
    Resting {
        until: Instant,
    },
    /// One call is finding out. If it never reports, the next may try.
    Probing {
        until: Instant,
    },
    Barred,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Breaker {
    state: State,
    failures: u32,
}

impl Breaker {
    /// Whether a call may be made now.
    pub fn admit(&mut self, now: Instant) -> bool {
        let admitted = self.wait(now).is_none();
        if admitted && self.state != State::Working {
            let until = now + FIRST_REST;
            self.state = State::Probing { until };
        }
        admitted
    }

    /// How long it is until a call may be made, unless that is now.
    pub fn wait(&self, now: Instant) -> Option<Duration> {
        match self.state {
            State::Working => None,
            State::Resting { until } | State::Probing { until } => {
                (until > now).then(|| until - now)
            }
            State::Barred => Some(Duration::MAX),
        }
    }

    pub fn record(&mut self, outcome: Outcome, now: Instant) {
        self.failures = match outcome {
            Outcome::Answered => 0,
            Outcome::Unknown => self.failures,
            _ => self.failures.saturating_add(1),
        };
        let resting = |rest| State::Resting { until: now + rest };
        let next = match outcome {
            Outcome::Barred => State::Barred,
            Outcome::RestFor(rest) => resting(rest),
            Outcome::Failed if self.failures >= TOLERANCE => {
                let doublings = (self.failures - TOLERANCE).min(10);
                resting(LONGEST_REST.min(FIRST_REST * (1 << doublings)))
            }
            Outcome::Unknown if self.state != State::Working => resting(Duration::ZERO),
            _ => State::Working,
        };
        // A call that was already under way does not shorten a rest.
        self.state = match (self.state, next) {
            (State::Barred, _) | (_, State::Barred) => State::Barred,
            (State::Resting { until }, State::Resting { until: other }) => State::Resting {
                until: until.max(other),
            },
            (State::Resting { until }, _) if until > now => self.state,
            _ => next,
        };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn rests_double_until_one_call_is_answered() {
        let (mut breaker, mut now) = (Breaker::default(), Instant::now());
        for expected in [0, 0, 30, 60, 120, 240, 480, 900, 900] {
            assert!(breaker.admit(now));
            breaker.record(Outcome::Failed, now);
            let rest = breaker.wait(now).unwrap_or_default();
            assert_eq!(rest.as_secs(), expected);
            now += rest;
        }
        assert!(breaker.admit(now) && !breaker.admit(now));
        breaker.record(Outcome::Answered, now);
        assert!(breaker.admit(now) && breaker.admit(now));
    }

    fn outcomes() -> impl Strategy<Value = Outcome> {
        prop_oneof![
            10 => Just(Outcome::Answered),
            30 => Just(Outcome::Failed),
            10 => Just(Outcome::Unknown),
            10 => (0..600u64).prop_map(|rest| Outcome::RestFor(Duration::from_secs(rest))),
            1 => Just(Outcome::Barred),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_rest_is_kept_to_its_end_and_only_a_bar_has_none(
            steps in prop::collection::vec((0..200u64, prop::option::of(outcomes())), 0..80),
        ) {
            let (mut breaker, mut now) = (Breaker::default(), Instant::now());
            let (mut promised, mut barred) = (now, false);
            for (seconds, outcome) in steps {
                now += Duration::from_secs(seconds);
                match outcome {
                    Some(Outcome::RestFor(rest)) => promised = promised.max(now + rest),
                    Some(Outcome::Barred) => barred = true,
                    Some(_) => {}
                    None => prop_assert!(!breaker.admit(now) || !barred && now >= promised),
                }
                outcome.inspect(|outcome| breaker.record(*outcome, now));
                let wait = breaker.wait(now).unwrap_or_default();
                let mut later = breaker;
                prop_assert!(barred || wait <= LONGEST_REST && later.admit(now + wait));
            }
        }
    }
}
