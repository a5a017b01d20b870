//! Parts of the day: "in the evening", "after lunch", "first thing", "end of day".
//!
//! They name no minute. To a due date they only tell which half of the day a clock time is in.

use std::ops::Range;

use super::phrase::Lead;
use super::{clock, stands_alone};
use crate::cursor::Cursor;

/// Until this hour it is still "tonight", and "the morning" is the one about to begin.
pub const DAWN: i8 = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DayPart {
    Morning,
    Lunch,
    Afternoon,
    Evening,
    Night,
    /// "End of day": its last second, unless a clock time says otherwise.
    End,
}

const PARTS: [(&str, DayPart); 5] = [
    ("morning|breakfast time", DayPart::Morning),
    ("lunchtime|lunch time", DayPart::Lunch),
    ("afternoon|teatime", DayPart::Afternoon),
    (
        "evening|dinnertime|dinner time|suppertime",
        DayPart::Evening,
    ),
    ("night|nite|bedtime", DayPart::Night),
];
const ROUTINES: [(&str, DayPart); 4] = [
    ("breakfast|dawn|sunrise", DayPart::Morning),
    ("lunch", DayPart::Lunch),
    ("dinner|supper", DayPart::Evening),
    ("bed", DayPart::Night),
];
const END_OF_DAY: &str = "the end of the day|the end of day|end of the day|end of day|the eod|eod|\
                          end-of-day";
const END_OF_WORK: &str = "end of business|close of business|close of play|cob|\
                           the end of the work day|the end of the workday";

impl DayPart {
    pub fn read(cursor: &mut Cursor, lead: Lead) -> Option<Self> {
        // "At the end of the day" and "the first thing" are figures of speech.
        let is_idiom = cursor.follows("the") || cursor.sees("the") && cursor.follows("at");
        let is_after_an_action = cursor.at > 2 && !cursor.follows("the");
        let is_literal = !is_idiom || cursor.sees("the eod|the end of day");
        if cursor.eat(END_OF_DAY) {
            return (is_literal || (is_after_an_action && cursor.peek().is_none()))
                .then_some(Self::End);
        }
        if cursor.eat(END_OF_WORK) {
            return Some(Self::Afternoon);
        }
        if !is_idiom && cursor.eat("first thing") {
            cursor.eat("in the morning");
            let opens_a_list = cursor.sees("is|was|that|i|we|you|uh|um") && cursor.follows("thing");
            return (!opens_a_list).then_some(Self::Morning);
        }
        let has_preposition = matches!(lead, Lead::By | Lead::At | Lead::After);
        if lead == Lead::After && cursor.eat("work|school") {
            return stands_alone(cursor).then_some(Self::Evening);
        }
        let is_within = cursor.eat("in the|in");
        cursor.eat("early|late");
        let part = (cursor.choose(&PARTS))
            .or_else(|| has_preposition.then(|| cursor.choose(&ROUTINES))?)?;
        let is_introduced = is_within || has_preposition;
        let mut ahead = *cursor;
        let clock_lead = if ahead.eat("at") {
            Lead::At
        } else if is_within {
            Lead::Date
        } else {
            Lead::None
        };
        let has_clock = clock::clock(&mut ahead, clock_lead).is_some();
        (lead == Lead::Date || has_clock || (is_introduced && stands_alone(cursor))).then_some(part)
    }

    /// "This morning", "last night": a part, and how many days from today it is.
    pub fn with_day(cursor: &mut Cursor) -> Option<(i8, Self)> {
        if let Some(days) = cursor.choose(&[("tonight|tonite", 0), ("last night", -1)]) {
            return Some((days, Self::Night));
        }
        // "Her last evening in Rome."
        (cursor.sees("this") || !cursor.follows("the|my|our|your|his|her|their")).then_some(())?;
        let days = cursor.choose(&[("this", 0), ("last", -1), ("next", 1)])?;
        cursor.eat("early|late");
        Some((days, cursor.choose(&PARTS)?))
    }

    /// From 24 on, the hours are those of the night after the day.
    pub fn hours(self) -> Range<i8> {
        match self {
            Self::Morning => DAWN..12,
            Self::Lunch => 11..14,
            Self::Afternoon => 12..18,
            Self::Evening => 17..24,
            Self::Night => 18..24 + DAWN,
            Self::End => 16..24,
        }
    }
}
