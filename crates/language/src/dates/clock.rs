//! Times of day: "3.30pm", "half past four", "noon", "1430 hours", "from 2 to 3pm".
//!
//! "Three" and "3.30" are more often a count or a price, so a number with nothing of a clock about
//! it is a time only after "at" or "by", and only if no noun follows.

use super::length::Length;
use super::phrase::Lead;
use super::{sees_figure, stands_alone};
use crate::cursor::Cursor;
use crate::numbers::{cardinal, figures, is_spelled, two_digits};

/// After these, "by five" is an amount.
const CHANGES: &str = "increase|increased|decrease|reduce|reduced|raise|lower|cut|multiply|divide|\
                       divided|multiplied|bump|grow|grew|one|off|increment|indent|shift|\
                       left|separated|delimited|sort|sorted|win|won|lost";
/// After these, so is "at five".
const MEASURES: &str = "look|looking|looked|priced|price|valued|rate|rated|cap|capped|sell|selling|\
                        sold|cost|costs|aim|aiming|aimed|stands|estimated";
/// After these, the "two" of "two in the morning" is a count.
const BEFORE_A_COUNT: &str = "take|buy|get|have|had|eat|order|need|do|make|send|give|the|this|\
                              that|another|other|only|those|these|number|chapter|page|room";
const BEFORE_A_DAY_PART: &str = "in the morning|in the afternoon|in the evening|in the night|\
    at night|this morning|this afternoon|this evening|tonight|last night|tomorrow morning|\
    tomorrow afternoon|tomorrow evening|tomorrow night|last evening|yesterday morning|\
    yesterday afternoon|yesterday evening|yesterday night|early morning|early in the morning|\
    in the early morning|in the late afternoon|in the late evening|late at night";
const NAMED_HOURS: [(&str, i16); 5] = [
    (
        "noon|this noon|high noon|noontime|noon-time|noonish|noon-ish|midday|mid-day|mid day|\
         12 noon|twelve noon|12noon",
        12,
    ),
    (
        "midnight|mid-night|mid night|12 midnight|twelve midnight|the stroke of midnight",
        24,
    ),
    ("midmorning|mid-morning|mid morning", 10),
    ("midafternoon|mid-afternoon|mid afternoon", 14),
    ("the middle of the day", 12),
];

#[derive(Clone, Copy)]
pub struct Clock {
    /// From 0 to 24 if exact, and otherwise from 0 to 11.
    pub hour: i8,
    pub minute: i8,
    pub second: i8,
    /// The half of the day is known.
    pub is_exact: bool,
}

impl Clock {
    pub fn lean_to_morning(&mut self) {
        self.is_exact |= (4..12).contains(&self.hour);
    }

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
    second: i16,
    /// The hours to add for a.m. or p.m.
    meridiem: Option<i16>,
    is_24_hour: bool,
    /// The minutes are written out, even if they are `00`.
    has_minutes: bool,
    /// Nothing but a time is written this way.
    is_unmistakable: bool,
}

impl Face {
    fn clock(self, minutes_off: i16) -> Option<Clock> {
        let is_exact = self.meridiem.is_some() || self.is_24_hour;
        let hour = self
            .meridiem
            .map_or(self.hour, |half| self.hour % 12 + half);
        let minutes = hour * 60 + self.minute + minutes_off;
        let minutes = if minutes < 0 {
            minutes + 24 * 60
        } else {
            minutes
        };
        let minutes = minutes % if is_exact { 25 * 60 } else { 12 * 60 };
        Some(Clock {
            hour: i8::try_from(minutes / 60).ok()?,
            minute: i8::try_from(minutes % 60).ok()?,
            second: i8::try_from(self.second).ok()?,
            is_exact,
        })
    }
}

/// Whether a time that needs no introduction begins here.
pub fn is_here(mut cursor: Cursor) -> bool {
    clock(&mut cursor, Lead::None).is_some()
}

pub fn clock(cursor: &mut Cursor, lead: Lead) -> Option<Clock> {
    let start = *cursor;
    let offset = cursor.attempt(|c| Some((minutes_off(c)?, face(c)?)));
    let ((minutes_off, is_worded), face) = match offset {
        Some(found) => found,
        None => (
            (0, false),
            cursor
                .attempt(|c| run_together(c, lead))
                .or_else(|| cursor.attempt(|c| continental(c, lead)))
                .or_else(|| face(cursor))?,
        ),
    };

    let is_near = |words, reach| start.behind().take(reach).any(|word| word.is(words));
    // "Five by ten."
    let is_a_size = start
        .behind()
        .nth(1)
        .is_some_and(|word| is_spelled(&word.text));
    let is_decimal = start.peek()?.text.contains('.');
    let has_minutes = face.minute > 0 || minutes_off != 0;
    let is_introduced = match lead {
        Lead::At => !is_near(MEASURES, 3) && !cursor.sees("and a half"),
        Lead::By => !is_near(CHANGES, 6) && !is_a_size,
        Lead::After => cursor.at_pause() && !is_decimal,
        Lead::Date => {
            has_minutes
                || face.meridiem.is_some()
                || face.is_24_hour
                || is_near(
                    "morning|lunchtime|afternoon|evening|night|nite|tonight|tonite",
                    1,
                )
        }
        Lead::For => is_near("alarm|reminder", 3) || (face.minute > 0 && !is_decimal),
        Lead::None | Lead::On => {
            (start.follows("it's") || (start.follows("is") && is_near("it|time", 2)))
                && has_minutes
                && !is_decimal
        }
    };
    let has_day_part =
        cursor.sees(BEFORE_A_DAY_PART) || (face.minute > 0 && cursor.sees("today|tomorrow"));
    let is_count = start.follows(BEFORE_A_COUNT) || (lead == Lead::For && !has_minutes);
    let is_time = (face.is_unmistakable && !cursor.sees("scale|ratio"))
        || ((is_introduced || is_worded) && stands_alone(cursor))
        || (has_day_part && !is_count);
    is_time.then(|| face.clock(minutes_off))?
}

/// "Quarter to" or "ten past", and whether those words can only belong to a time.
fn minutes_off(cursor: &mut Cursor) -> Option<(i16, bool)> {
    let fractions = [
        ("half", 30),
        ("a quarter|quarter", 15),
        ("three quarters", 45),
    ];
    let worded =
        (cursor.attempt(|c| Length::read(c)?.minutes())).or_else(|| cursor.choose(&fractions));
    let is_half = cursor.follows("half");
    let is_worded = worded.is_some();
    let minutes = worded.or_else(|| cardinal(cursor).filter(|&minutes| minutes < 60))?;
    if cursor.eat("past") {
        return Some((minutes, true));
    }
    if is_half {
        return Some((minutes, false));
    }
    // "Quarter of five."
    if cursor.follows("quarter") && cursor.eat("of") {
        return Some((-minutes, false));
    }
    let is_worded = is_worded || (cursor.sees("after") && minutes % 5 == 0);
    let direction = cursor.choose(&[("after", 1), ("to|till|til|before", -1)])?;
    (is_worded || [5, 10, 15, 20, 25].contains(&minutes))
        .then_some((direction * minutes, is_worded))
}

/// "From 3 to 4pm", "between 11 and 1 p.m.", "3-4pm".
pub fn range(cursor: &mut Cursor, lead: Lead) -> Option<(Clock, Clock)> {
    let is_introduced = cursor.eat("from|between");
    let (start, end) = match cursor.word(dashed_range) {
        Some((start, end)) => (start, suffixed(cursor, end)?),
        None => {
            // "Ten to five" and "at 10 to 5" are ten minutes to five.
            let may_be_minutes = !is_introduced && (!sees_figure(cursor) || lead == Lead::At);
            let start = face(cursor).filter(|start| start.is_unmistakable || !may_be_minutes)?;
            (cursor.eat("to|till|until") || (is_introduced && cursor.eat("and"))).then_some(())?;
            (start, face(cursor)?)
        }
    };
    let crosses_noon = start.hour % 12 > end.hour % 12;
    let other_half = |half| if crosses_noon { 12 - half } else { half };
    let is_by_a_day = cursor.sees(BEFORE_A_DAY_PART) || cursor.sees("today|yesterday|tomorrow");
    let is_dated = is_introduced && (is_by_a_day || (lead == Lead::Date && stands_alone(cursor)));
    let is_clear = end.is_unmistakable || is_dated || (is_introduced && start.is_unmistakable);
    (is_clear && start.hour <= 24 && start.minute < 60 && start.second < 60).then_some(())?;
    let inherited = end.meridiem.map(other_half).filter(|_| !start.is_24_hour);
    let meridiem = start.meridiem.or(inherited);
    Some((Face { meridiem, ..start }.clock(0)?, end.clock(0)?))
}

fn dashed_range(word: &str) -> Option<(Face, Face)> {
    let (start, end) = word.split_once(['-', '–'])?;
    Some((written(start)?, written(end)?))
}

/// "At 1430", "at 730", "0700 hours", "at fourteen hundred".
fn run_together(cursor: &mut Cursor, lead: Lead) -> Option<Face> {
    let is_padded = cursor.peek()?.text.starts_with('0') || cursor.eat("oh|zero");
    let is_written = sees_figure(cursor);
    let has_four_figures = is_written && cursor.peek()?.text.len() == 4;
    let number = cardinal(cursor).filter(|&number| number >= 100 || has_four_figures)?;
    let (hour, minute) = (number / 100, number % 100);
    let has_unit = cursor.eat("hours|hrs");
    let is_likely = match lead {
        _ if is_written && hour <= 12 && cursor.sees(BEFORE_A_DAY_PART) => minute % 5 == 0,
        Lead::At | Lead::By | Lead::Date if has_unit || is_padded => true,
        Lead::At if hour > 12 => minute % 5 == 0 && (is_written || minute == 0),
        Lead::At => is_written && [15, 30, 45].contains(&minute),
        _ => has_unit && is_padded,
    };
    (is_likely && hour < 24 && minute < 60 && stands_alone(cursor)).then_some(Face {
        hour,
        minute,
        is_24_hour: is_padded || has_unit || hour > 12,
        is_unmistakable: has_unit,
        ..Face::default()
    })
}

/// "At 19h", "at 9h 30", "at 19 hrs", which are lengths of time after any other word.
fn continental(cursor: &mut Cursor, lead: Lead) -> Option<Face> {
    (lead == Lead::At || (lead == Lead::Date && cursor.peek()?.text.len() == 3)).then_some(())?;
    let hour = (cursor.word(|word| figures(word.strip_suffix('h')?)))
        .or_else(|| cursor.word(figures).filter(|_| cursor.eat("h|hrs")))?;
    let minute = cursor.attempt(|c| two_digits(c, 59)).unwrap_or(0);
    (hour < 24).then_some(Face {
        hour,
        minute,
        is_24_hour: true,
        ..Face::default()
    })
}

/// `9-30 am` and `9,30 am`.
fn oddly_parted(cursor: &mut Cursor) -> Option<Face> {
    let face = cursor.word(|word| written(&word.replacen(['-', ','], ":", 1)))?;
    (face.meridiem.is_some() || cursor.sees("am|a.m|pm|p.m")).then_some(face)
}

fn face(cursor: &mut Cursor) -> Option<Face> {
    if let Some(hour) = cursor.choose(&NAMED_HOURS) {
        return Some(Face {
            hour,
            is_24_hour: true,
            is_unmistakable: true,
            ..Face::default()
        });
    }
    let in_figures = cursor
        .word(written)
        .or_else(|| cursor.attempt(oddly_parted));
    let mut face = in_figures.or_else(|| {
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
    face.is_unmistakable |= cursor.eat("o'clock|oclock|o clock|o-clock|o'clocks");
    if face.meridiem.is_none() && !cursor.at_pause() {
        let halves = [
            ("am|a.m|a m|in the am", 0),
            ("pm|p.m|p m|in the pm|noon", 12),
        ];
        face.meridiem = (cursor.choose(&halves))
            .or_else(|| (face.hour == 12 && cursor.eat("midnight")).then_some(0));
        face.is_unmistakable |= face.meridiem.is_some();
        let letter = |c: &mut Cursor| c.choose(&[("a", 0), ("p", 12)]).filter(|_| c.at_pause());
        face.meridiem = face.meridiem.or_else(|| cursor.attempt(letter));
    }
    face.is_unmistakable |= cursor.eat("ish") && face.hour <= 12;
    if face.meridiem.is_some() && face.is_unmistakable && face.hour >= 100 {
        (face.hour, face.minute) = (face.hour / 100, face.hour % 100);
    }
    face.is_24_hour |= face.hour > 12;
    if face.hour > 12 {
        face.meridiem = None;
    }
    let is_bare_count = face.hour == 0 || (face.hour > 12 && face.minute == 0 && !face.has_minutes);
    let is_valid = (face.hour, face.minute) <= (24, 0) && face.minute < 60 && face.second < 60;
    (is_valid && (face.is_unmistakable || !is_bare_count)).then_some(face)
}

/// The "oh five" of "nine oh five", and the "five" of "nine five p.m.".
fn spoken_minutes(cursor: &mut Cursor) -> Option<i16> {
    let minutes = (cursor.attempt(|c| two_digits(c, 59))).or_else(|| {
        cardinal(cursor).filter(|&minutes| minutes < 10 && cursor.sees("am|a.m|pm|p.m"))
    })?;
    (!cursor.eat("minutes") || cursor.at_pause()).then_some(minutes)
}

/// `3`, `15:30`, `15:30:05`, `3.30pm`, `9a.m`, `3ish`, `15h30`.
fn written(word: &str) -> Option<Face> {
    let word = word.strip_prefix('@').unwrap_or(word);
    let number = word.trim_end_matches(|c: char| !c.is_ascii_digit());
    let suffix = word[number.len()..].trim_start_matches(['.', '-']);
    let meridiem = match suffix {
        "" | "ish" | "o'clock" | "oclock" => None,
        "h" | "hrs" if number.contains(':') => None,
        "am" | "a.m" | "a" | "amish" => Some(0),
        "pm" | "p.m" | "p" | "pmish" => Some(12),
        _ => return None,
    };
    let has_fraction = number.matches(':').count() == 2;
    let whole = number
        .split_once('.')
        .filter(|_| has_fraction)
        .map_or(number, |(whole, _)| whole);
    let mut fields = whole.split([':', '：', '.', 'h']);
    let hour = fields.next()?;
    let mut sixtieths = || {
        let field = fields.next().unwrap_or("00");
        figures(field).filter(|_| field.len() == 2)
    };
    let (minute, second) = (sixtieths()?, sixtieths()?);
    let is_version = number.matches('.').count() > 1 && meridiem.is_none();
    let hour_number = figures(hour).filter(|_| !is_version && fields.next().is_none())?;
    let is_continental = number.contains('h') && hour_number > 12;
    let is_vague_hour = suffix == "ish" && hour_number <= 12;
    Some(Face {
        hour: hour_number,
        minute,
        second,
        meridiem,
        is_24_hour: hour.starts_with('0'),
        has_minutes: whole != hour,
        is_unmistakable: number.contains(':')
            || suffix.contains(['m', 'k'])
            || is_vague_hour
            || is_continental,
    })
}
