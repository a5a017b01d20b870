//! Joins the two opinions on whether a sentence is a to-do: alone, and in its place in a meeting.
//!
//! Either can make it one, so a plain reminder is caught in any company. The thresholds for meetings
//! are set to show about 16 to-dos an hour, and to flag a fifth of the half-minutes.

use crate::model::probability;

/// What the sentence alone adds to its score in a meeting.
const OWN_SHARE: f32 = 0.05;
/// The scores, alone and in a meeting, from which it is a to-do, and from which an LLM should look.
const SURE: [f32; 2] = [0.0, -1.35];
const POSSIBLE: [f32; 2] = [-1.8, -1.65];
/// Meetings are full of "I'll", so there a sentence alone must score this much more.
const MEETING_DOUBT: f32 = 2.0;
/// A shorter sentence makes no title, however it is placed.
const LEAST_WORDS: usize = 5;

pub struct Odds {
    alone: f32,
    in_meeting: f32,
    /// See [`crate::model::Context::crowding`].
    crowding: f32,
}

impl Odds {
    pub fn new(alone: f32, in_context: f32, crowding: f32, text: &str) -> Self {
        let is_long_enough = text.split_whitespace().count() >= LEAST_WORDS;
        let in_meeting = in_context + OWN_SHARE * alone;
        Self {
            alone,
            crowding,
            in_meeting: if is_long_enough {
                in_meeting
            } else {
                in_meeting.min(SURE[1] - 1.0)
            },
        }
    }

    pub fn is_worth_a_look(&self) -> bool {
        self.alone >= POSSIBLE[0] || self.in_meeting >= POSSIBLE[1]
    }

    pub fn sway(&mut self, by: f32) {
        self.alone += by;
        self.in_meeting += by / 2.0;
    }

    /// From zero on, it is a to-do.
    pub fn score(&self) -> f32 {
        (self.alone - SURE[0] - MEETING_DOUBT * self.crowding).max(self.in_meeting - SURE[1])
    }

    /// Between a half and one. The more it is a meeting, the more a sentence's place decides.
    pub fn confidence(&self) -> f32 {
        let crowding = self.crowding;
        0.5 + 0.5
            * probability(
                crowding * (self.in_meeting - SURE[1]) + (1.0 - crowding) * (self.score() - 1.0),
            )
    }
}
