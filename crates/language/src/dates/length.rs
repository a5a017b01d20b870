//! Lengths of time: "two weeks", "half an hour", "three working days", "1 day and 2 hours".
//!
//! Hours are counted on the clock and days on the calendar, since a day on which the clocks change
//! is not 24 hours long.

use jiff::civil::{Date, Weekday};
use jiff::{SignedDuration, Span, ZonedDateTime};

use super::phrase::Lead;
use super::{sees_figure, stands_alone};
use crate::cursor::Cursor;
use crate::numbers::{cardinal, figures, two_digits};

/// A length has no more parts than "a year, a month, a day and an hour".
const MOST_PARTS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Seconds(u16),
    Days(u8),
    WorkingDays,
    Months(u8),
}

const MINUTES: Unit = Unit::Seconds(60);
const HOURS: Unit = Unit::Seconds(3600);

/// The names of each unit, and the letter that stands for it right after a figure.
const UNITS: [(&str, &str, Unit); 10] = [
    ("seconds|secs|sec", "s", Unit::Seconds(1)),
    ("minutes|minute|mins|min|minute's", "m", MINUTES),
    ("hours|hour|hrs|hr|hour's", "h", HOURS),
    ("days|day|day's", "d", Unit::Days(1)),
    ("weeks|week|week's|wks|wk", "w", Unit::Days(7)),
    ("fortnight|fortnights|fortnight's", "", Unit::Days(14)),
    (
        "working days|working day|business days|business day|work days|workdays|weekdays",
        "",
        Unit::WorkingDays,
    ),
    ("months|month|month's|mos|mo|mths|mth", "", Unit::Months(1)),
    ("years|year|year's|yrs|yr", "y", Unit::Months(12)),
    ("decades|decade", "", Unit::Months(120)),
];

#[derive(Clone, Copy)]
pub struct Length {
    months: f64,
    days: f64,
    working_days: f64,
    seconds: f64,
    /// The last unit that was named, which tells how exact the length is.
    pub finest: Unit,
}

impl Length {
    pub fn of(count: f64, unit: Unit) -> Self {
        let nothing = Self {
            months: 0.0,
            days: 0.0,
            working_days: 0.0,
            seconds: 0.0,
            finest: unit,
        };
        nothing.plus(count, unit)
    }

    fn plus(mut self, count: f64, unit: Unit) -> Self {
        match unit {
            Unit::Days(1) if count.fract() != 0.0 => self.seconds += count * 86400.0,
            Unit::Seconds(each) => self.seconds += count * f64::from(each),
            Unit::Days(each) => self.days += count * f64::from(each),
            Unit::WorkingDays => self.working_days += count,
            Unit::Months(each) => self.months += count * f64::from(each),
        }
        self.finest = unit;
        self
    }

    pub fn read(cursor: &mut Cursor) -> Option<Self> {
        let (count, unit) = cursor.attempt(quantity)?;
        if unit == HOURS
            && let Some(minutes) = cursor.attempt(bare_minutes)
        {
            return Some(Self::of(count, unit).plus(minutes, MINUTES));
        }
        let further = std::iter::from_fn(|| {
            cursor.attempt(|c| {
                c.eat("and");
                // "Two hours a day" is a rate.
                (c.follows("and") || !c.sees("a|an")).then(|| quantity(c))?
            })
        });
        let add = |length: Self, (count, unit)| length.plus(count, unit);
        Some(
            further
                .take(MOST_PARTS - 1)
                .fold(Self::of(count, unit), add),
        )
    }

    /// [`Length::read`], where a unit alone is one of it: "the past hour".
    pub fn read_or_one(cursor: &mut Cursor) -> Option<Self> {
        Self::read(cursor).or_else(|| Some(Self::of(1.0, unit(cursor)?)))
    }

    pub fn reversed(self) -> Self {
        Self {
            months: -self.months,
            days: -self.days,
            working_days: -self.working_days,
            seconds: -self.seconds,
            finest: self.finest,
        }
    }

    pub fn has_clock_time(self) -> bool {
        self.seconds != 0.0
    }

    /// The whole minutes, if this is less than a day.
    pub fn minutes(self) -> Option<i16> {
        let is_short = self.months + self.days + self.working_days == 0.0 && self.seconds < 86400.0;
        is_short.then_some((self.seconds / 60.0) as i16)
    }

    pub fn after(self, date: Date) -> Option<Date> {
        let days = (self.days + self.months.fract() * 30.0).round() as i64;
        let span = Span::new().try_months(self.months as i64).ok()?;
        let date = date.checked_add(span.try_days(days).ok()?).ok()?;
        let Some(skipped) = (self.working_days.abs() as usize).checked_sub(1) else {
            return Some(date);
        };
        let step = Span::new().days(self.working_days.signum() as i64);
        let is_working = |day: &Date| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
        (skipped < 366).then(|| date.series(step).skip(1).filter(is_working).nth(skipped))?
    }

    pub fn after_moment(self, moment: &ZonedDateTime) -> Option<ZonedDateTime> {
        let days = moment.date().until(self.after(moment.date())?).ok()?;
        let seconds = SignedDuration::from_secs(self.seconds.round() as i64);
        moment.checked_add(days).ok()?.checked_add(seconds).ok()
    }
}

/// "In two weeks", "an hour from now", and, as a negative length, "three days ago".
pub fn from_now(cursor: &mut Cursor, lead: Lead) -> Option<Length> {
    cursor.attempt(|c| {
        let is_introduced = c.eat("within the next|in the next|within|in");
        let is_next = c.follows("next");
        c.eat("about|around|roughly|like|another|exactly|just|only|approx|approximately");
        let length = if is_next && !c.sees("week|month|year") {
            Length::read_or_one(c)?
        } else {
            Length::read(c)?
        };
        // "In 5m increments."
        let last = &c.behind().next()?.text;
        let is_terse = matches!(last.trim_start_matches(char::is_numeric), "m" | "s");
        (!is_terse || c.at_pause() || c.sees("ago|from now|later|please")).then_some(())?;
        if !is_introduced && (c.eat("ago|before now") || (c.eat("earlier|back") && c.at_pause())) {
            return Some(length.reversed());
        }
        let is_closed = (c.eat("from now on|from now|from right now|after now|hence")
            || (c.eat("later") && !c.sees("than")))
            || (is_introduced && c.eat("time|or so"))
            || (lead == Lead::After && stands_alone(c));
        let is_open = c.sees("of|from|after|before|old|long|ago") || c.follows("earlier|back");
        (is_closed || (is_introduced && !is_open)).then_some(length)
    })
}

fn unit(cursor: &mut Cursor) -> Option<Unit> {
    let (.., unit) = UNITS.iter().find(|(names, ..)| cursor.eat(names))?;
    Some(*unit)
}

/// A count and its unit, with a half on either side of the unit.
fn quantity(cursor: &mut Cursor) -> Option<(f64, Unit)> {
    if let Some(found) = cursor.word(in_one_word) {
        return Some(found);
    }
    if cursor.eat("1 second|one second") {
        return cursor
            .sees("ago|later|from now")
            .then_some((1.0, Unit::Seconds(1)));
    }
    if let Some(hours) = cursor.word(hours_and_minutes) {
        return Some((hours, HOURS));
    }
    // "In a sec" names no time.
    (!cursor.sees("a sec|one sec")).then_some(())?;
    let fractions = [
        ("and a half|and half|and one half|1/2|½", 0.5),
        ("and a quarter|and one quarter|and quarter", 0.25),
    ];
    let fraction = |c: &mut Cursor| c.choose(&fractions).unwrap_or(0.0);
    let is_written = sees_figure(cursor);
    let count = count(cursor)? + fraction(cursor);
    cursor.eat("more|whole|full|calendar");
    let unit = unit(cursor).or_else(|| cursor.word(unit_named).filter(|_| is_written))?;
    Some((count + fraction(cursor), unit))
}

/// The "thirty" of "two hours thirty".
fn bare_minutes(cursor: &mut Cursor) -> Option<f64> {
    (!cursor.at_pause()).then_some(())?;
    cursor.eat("and");
    let minutes = two_digits(cursor, 59)?;
    cursor.at_pause().then_some(f64::from(minutes))
}

/// `2h30`, in hours.
fn hours_and_minutes(word: &str) -> Option<f64> {
    let (hours, minutes) = word.split_once('h')?;
    let minutes = figures(minutes).filter(|&minutes| minutes < 60)?;
    Some(f64::from(figures(hours)?) + f64::from(minutes) / 60.0)
}

fn unit_named(name: &str) -> Option<Unit> {
    let is_named = |names: &str| names.split('|').any(|known| known == name);
    let (.., unit) =
        (UNITS.iter()).find(|(names, letter, _)| is_named(names) || is_named(letter))?;
    (!name.is_empty()).then_some(*unit)
}

pub fn is_unit(name: &str) -> bool {
    unit_named(name).is_some()
}

/// `30min`, `2h`. `3D` and `90s` are no lengths.
fn in_one_word(word: &str) -> Option<(f64, Unit)> {
    let (count, name) = word.split_at(word.find(char::is_alphabetic)?);
    let is_other = word == "2d" || word == "3d" || (word.ends_with("0s") && word != "30s");
    let count = decimal(count).filter(|_| !is_other)?;
    Some((count, unit_named(name)?))
}

fn decimal(word: &str) -> Option<f64> {
    let (whole, fraction) = word.split_once('.').unwrap_or((word, "0"));
    figures(whole).and(figures(fraction))?;
    word.parse().ok()
}

fn count(cursor: &mut Cursor) -> Option<f64> {
    let worded = [
        ("half an|half a|a half|half|1/2|½", 0.5),
        ("a quarter of an|quarter of an|a quarter|quarter", 0.25),
        ("three quarters of an", 0.75),
        ("a couple of|a couple|couple of|couple", 2.0),
        ("a few|few|several", 3.0),
        ("a|an", 1.0),
    ];
    let number = |c: &mut Cursor| c.word(decimal).or_else(|| cardinal(c).map(f64::from));
    if cursor.sees("three quarters") {
        return cursor.choose(&worded);
    }
    number(cursor).or_else(|| cursor.choose(&worded))
}
