//! What the presses of a dictation key mean.
//!
//! Listening starts with the press, before it is known whether that is a hold, a tap or part of a
//! shortcut, because the first word is spoken as the key goes down.

use std::time::{Duration, Instant};

use protocol::Chord;

const TAP: Duration = Duration::from_millis(250);
const BETWEEN_TAPS: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Hold {
    #[default]
    Idle,
    Held(Chord, Instant),
    Tapped(Chord, Instant),
    /// The press that makes it hands-free is still down.
    Freeing(Instant),
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Start(Chord),
    Finish,
    Cancel,
}

impl Hold {
    pub fn is_listening(self) -> bool {
        !matches!(self, Self::Idle | Self::Tapped(..))
    }

    pub fn down(&mut self, chord: Chord, toggles: bool, now: Instant) -> Option<Step> {
        let is_second =
            matches!(*self, Self::Tapped(first, at) if first == chord && now - at < BETWEEN_TAPS);
        if self.is_listening() {
            return self.end(Step::Finish);
        }
        *self = if toggles || is_second {
            Self::Freeing(now)
        } else {
            Self::Held(chord, now)
        };
        Some(Step::Start(chord))
    }

    pub fn up(&mut self, toggles: bool, now: Instant) -> Option<Step> {
        match *self {
            Self::Held(chord, since) if now - since < TAP => {
                *self = Self::Tapped(chord, now);
                Some(Step::Cancel)
            }
            Self::Freeing(since) if toggles || now - since < 2 * TAP => {
                *self = Self::Free;
                None
            }
            Self::Held(..) | Self::Freeing(_) => self.end(Step::Finish),
            _ => None,
        }
    }

    /// Nothing, if there is nothing to end.
    pub fn end(&mut self, how: Step) -> Option<Step> {
        std::mem::take(self).is_listening().then_some(how)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const START: Step = Step::Start(Chord::Dictate);

    /// The key goes down and up in turn, at these milliseconds.
    fn steps(toggles: bool, times: &[u64]) -> Vec<Step> {
        let (mut hold, start) = (Hold::default(), Instant::now());
        let press = |(place, time): (usize, &u64)| match (
            place % 2,
            start + Duration::from_millis(*time),
        ) {
            (0, now) => hold.down(Chord::Dictate, toggles, now),
            (_, now) => hold.up(toggles, now),
        };
        times.iter().enumerate().filter_map(press).collect()
    }

    #[test]
    fn a_hold_dictates_a_tap_does_nothing_and_two_go_hands_free() {
        assert_eq!(steps(false, &[0, 900]), [START, Step::Finish]);
        assert_eq!(steps(false, &[0, 90]), [START, Step::Cancel]);
        assert_eq!(
            steps(false, &[0, 90, 200, 290]),
            [START, Step::Cancel, START]
        );
        assert_eq!(
            steps(false, &[0, 90, 200, 290, 9000, 9100]),
            [START, Step::Cancel, START, Step::Finish]
        );
        assert_eq!(steps(true, &[0, 900, 5000, 5100]), [START, Step::Finish]);
    }

    proptest! {
        #[test]
        fn starts_and_ends_take_turns(toggles: bool, mut times in prop::collection::vec(0_u64..3000, 0..20)) {
            times.sort_unstable();
            prop_assert!(steps(toggles, &times).iter().enumerate().all(|(place, step)| (*step == START) == (place % 2 == 0)));
        }
    }
}
