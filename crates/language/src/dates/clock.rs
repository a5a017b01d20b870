//! Times of day: "3.30pm", "half past four", "noon", "in the evening".
//!
//! "Three" and "3.30" are more often a count or a price, so a number with nothing of a clock about
//! it is a time only after "at" or "by", and only if no noun follows.

use super::phrase::Lead;
use super::stands_alone;
use crate::cursor::Cursor;
use crate::numbers::{cardinal, figures};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Period {
    Morning,
    Afternoon,
    Evening,
    Night,
}

pub const PERIODS_OF_TODAY: [(&str, Period); 4] = [
    ("this morning", Period::Morning),
    ("this afternoon", Period::Afternoon),
    ("this evening", Period::Evening),
    ("tonight", Period::Night),
];
const PERIODS: [(&str, Period); 4] = [
    ("morning", Period::Morning),
    ("afternoon|lunchtime|lunch time", Period::Afternoon),
    ("evening", Period::Evening),
    ("night", Period::Night),
];
const CLOSE_OF_DAY: &str = "the end of the day|the end of day|end of the day|end of day|\
                            end of business|close of business|close of play|eod|cob";
/// After these, "by five" is an amount.
const CHANGES: &str = "increase|increased|decrease|reduce|reduced|raise|lower|cut|multiply|divide|\
                       divided|multiplied|bump|grow|grew|one";

impl Period {
    pub fn read(cursor: &mut Cursor, lead: Lead) -> Option<Self> {
        // "At the end of the day" and "the first thing" are figures of speech.
        let is_idiom = cursor.follows("the") || cursor.sees("the") && cursor.follows("at");
        if !is_idiom && cursor.eat(CLOSE_OF_DAY) {
            return Some(Self::Afternoon);
        }
        if !is_idiom && cursor.eat("first thing") {
            cursor.eat("in the morning");
            return Some(Self::Morning);
        }
        let is_introduced =
            cursor.eat("in the") || matches!(lead, Lead::Date | Lead::By | Lead::At);
        cursor
            .choose(&PERIODS)
            .filter(|_| is_introduced && (lead == Lead::Date || stands_alone(cursor)))
    }
}

#[derive(Clone, Copy)]
pub struct Clock {
    /// From 0 to 24 if exact, and otherwise from 0 to 11.
    pub hour: i8,
    pub minute: i8,
    /// The half of the day is known.
    pub is_exact: bool,
}

impl Clock {
    pub fn lean_to_evening(&mut self) {
        if !self.is_exact && (5..10).contains(&self.hour) {
            self.hour += 12;
            self.is_exact = true;
        }
    }
}

/// The hour and minute as they were said.
#[derive(Clone, Copy, Default)]
struct Face {
    hour: i16,
    minute: i16,
    /// The hours to add for a.m. or p.m.
    meridiem: Option<i16>,
    is_24_hour: bool,
    /// Nothing but a time is written this way.
    is_unmistakable: bool,
}

pub fn clock(cursor: &mut Cursor, lead: Lead) -> Option<Clock> {
    let is_amount = lead == Lead::By && cursor.behind().take(6).any(|word| word.is(CHANGES));
    let offset = cursor.attempt(|c| Some((minutes_off(c)?, face(c)?)));
    let ((minutes_off, is_worded), face) = match offset {
        Some(found) => found,
        None => ((0, false), cursor.attempt(range).or_else(|| face(cursor))?),
    };

    let is_introduced = match lead {
        Lead::At | Lead::By => !is_amount,
        Lead::Date => face.minute > 0,
        Lead::None | Lead::For | Lead::On => false,
    };
    let is_time = face.is_unmistakable || is_worded || (is_introduced && stands_alone(cursor));
    let is_exact = face.meridiem.is_some() || face.is_24_hour;
    let hour = match face.meridiem {
        Some(half) => face.hour % 12 + half,
        None => face.hour,
    };
    let turn = if is_exact { 25 * 60 } else { 12 * 60 };
    let minutes = hour * 60 + face.minute + minutes_off;
    let minutes = if minutes < 0 {
        minutes + 24 * 60
    } else {
        minutes
    } % turn;
    is_time.then_some(Clock {
        hour: i8::try_from(minutes / 60).ok()?,
        minute: i8::try_from(minutes % 60).ok()?,
        is_exact,
    })
}

/// "Quarter to" or "ten past", and whether those words can only belong to a time.
fn minutes_off(cursor: &mut Cursor) -> Option<(i16, bool)> {
    if cursor.eat("half") {
        return Some((30, cursor.eat("past")));
    }
    let is_quarter = cursor.eat("a quarter|quarter");
    let minutes = if is_quarter {
        15
    } else {
        cardinal(cursor).filter(|&minutes| minutes < 60)?
    };
    let is_worded = is_quarter || cursor.eat("minutes|minute");
    if cursor.eat("past") {
        return Some((minutes, true));
    }
    let direction = cursor.choose(&[("after", 1), ("to|till|before", -1)])?;
    (is_worded || [5, 10, 20, 25].contains(&minutes)).then_some((direction * minutes, is_worded))
}

/// The start of "from 3 to 4pm" or "between 11 and 1 p.m.".
fn range(cursor: &mut Cursor) -> Option<Face> {
    let (start, end) = match cursor.word(dashed_range) {
        Some((start, end)) => (start, suffixed(cursor, end)?),
        None => {
            cursor.need("from|between")?;
            let start = face(cursor)?;
            cursor.need("to|and|till|until")?;
            (start, face(cursor)?)
        }
    };
    let crosses_noon = start.hour % 12 > end.hour % 12;
    let meridiem = end
        .meridiem
        .map(|half| if crosses_noon { 12 - half } else { half });
    (end.is_unmistakable && start.hour < 24).then_some(Face {
        meridiem: start.meridiem.or(meridiem),
        is_unmistakable: true,
        ..start
    })
}

fn dashed_range(word: &str) -> Option<(Face, Face)> {
    let (start, end) = word.split_once(['-', '–'])?;
    Some((written(start)?, written(end)?))
}

fn face(cursor: &mut Cursor) -> Option<Face> {
    let named = [
        ("noon|noonish|midday|12 noon|twelve noon", 12),
        ("midnight|12 midnight", 24),
    ];
    if let Some(hour) = cursor.choose(&named) {
        return Some(Face {
            hour,
            is_24_hour: true,
            is_unmistakable: true,
            ..Face::default()
        });
    }
    let mut face = cursor.word(written).or_else(|| {
        let hour = cardinal(cursor)?;
        Some(Face {
            hour,
            ..Face::default()
        })
    })?;
    if !face.is_unmistakable && face.minute == 0 && !cursor.at_pause() {
        face.minute = cursor.attempt(spoken_minutes).unwrap_or(0);
    }
    suffixed(cursor, face)
}

/// Adds "o'clock" and "p.m." to a face, and checks that a clock could show it.
fn suffixed(cursor: &mut Cursor, mut face: Face) -> Option<Face> {
    face.is_unmistakable |= cursor.eat("o'clock|oclock|o clock");
    if face.meridiem.is_none() && !cursor.at_pause() {
        face.meridiem = cursor.choose(&[("am|a.m|a m", 0), ("pm|p.m|p m", 12)]);
        face.is_unmistakable |= face.meridiem.is_some();
    }
    if face.meridiem.is_some() && face.hour >= 100 {
        (face.hour, face.minute) = (face.hour / 100, face.hour % 100);
    }
    face.is_24_hour |= face.hour > 12;
    let is_bare_count = face.hour > 12 && face.minute == 0 || face.hour == 0;
    let is_valid = face.hour < 24 && face.minute < 60;
    (is_valid && (face.is_unmistakable || !is_bare_count)).then_some(face)
}

fn spoken_minutes(cursor: &mut Cursor) -> Option<i16> {
    let range = if cursor.eat("oh|o") { 1..10 } else { 10..60 };
    let minutes = cardinal(cursor).filter(|minutes| range.contains(minutes))?;
    (!cursor.sees("minutes")).then_some(minutes)
}

/// `3`, `15:30`, `3.30pm`, `9a.m`, `3ish`.
fn written(word: &str) -> Option<Face> {
    let number = word.trim_end_matches(|c: char| !c.is_ascii_digit());
    let suffix = word[number.len()..].trim_start_matches(['.', '-']);
    let meridiem = match suffix {
        "" | "ish" => None,
        "am" | "a.m" | "a" => Some(0),
        "pm" | "p.m" | "p" => Some(12),
        _ => return None,
    };
    let mut fields = number.split([':', '.']);
    let hour = fields.next()?;
    let minute = fields.next().unwrap_or("00");
    let is_valid = minute.len() == 2 && (fields.next().is_none() || !number.contains('.'));
    Some(Face {
        hour: figures(hour)?,
        minute: figures(minute).filter(|_| is_valid)?,
        meridiem,
        is_24_hour: hour.starts_with('0'),
        is_unmistakable: number.contains(':') || suffix.ends_with('m'),
    })
}
