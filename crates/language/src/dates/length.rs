//! Lengths of time: "two weeks", "half an hour", "three working days".
//!
//! Hours are counted on the clock and days on the calendar, since a day on which the clocks change
//! is not 24 hours long.

use jiff::civil::{Date, Weekday};
use jiff::{SignedDuration, Span, ZonedDateTime};

use crate::cursor::Cursor;
use crate::numbers::{cardinal, figures};

const SECONDS: [(&str, f64); 3] = [
    ("seconds|secs", 1.0),
    ("minutes|minute|mins|min|minute's", 60.0),
    ("hours|hour|hrs|hr|hour's", 3600.0),
];

#[derive(Clone, Copy)]
enum Unit {
    Days(u8),
    WorkingDays,
    Months(u8),
}

const UNITS: [(&str, Unit); 6] = [
    ("days|day|day's", Unit::Days(1)),
    ("weeks|week|week's", Unit::Days(7)),
    ("fortnight|fortnights", Unit::Days(14)),
    (
        "working days|working day|business days|business day",
        Unit::WorkingDays,
    ),
    ("months|month|month's", Unit::Months(1)),
    ("years|year|year's", Unit::Months(12)),
];

/// A length of a day or more.
#[derive(Clone, Copy)]
pub struct Length {
    count: f64,
    unit: Unit,
}

impl Length {
    pub fn read(cursor: &mut Cursor) -> Option<Self> {
        cursor.attempt(|c| {
            let (count, unit) = quantity(c, &UNITS)?;
            Some(Self { count, unit })
        })
    }

    pub fn after(self, date: Date) -> Option<Date> {
        let span = match self.unit {
            Unit::Days(days) => Span::new().try_days((self.count * f64::from(days)).ceil() as i64),
            Unit::Months(months) => {
                let months = self.count * f64::from(months);
                let days = (months.fract() * 30.0) as i64;
                Span::new().try_months(months as i64).ok()?.try_days(days)
            }
            Unit::WorkingDays => {
                let step = Span::new().days(self.count.signum() as i64);
                let is_working =
                    |day: &Date| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
                let count = (self.count.abs() as usize)
                    .checked_sub(1)
                    .filter(|&count| count < 366)?;
                return date.series(step).skip(1).filter(is_working).nth(count);
            }
        };
        date.checked_add(span.ok()?).ok()
    }

    pub fn before(self, date: Date) -> Option<Date> {
        let count = -self.count;
        Self { count, ..self }.after(date)
    }
}

/// Reads `in X`, `in X's time` or `X from now`, where `length` reads X.
pub fn ahead<T>(cursor: &mut Cursor, length: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
    cursor.attempt(|c| {
        let is_introduced = c.eat("within the next|in the next|within|in");
        if is_introduced {
            c.eat("about|around|roughly|like|another|exactly");
        }
        let found = length(c)?;
        let is_closed = c.eat("from now") || (is_introduced && c.eat("time|or so"));
        (is_closed || (is_introduced && !c.sees("of|from|after|before"))).then_some(found)
    })
}

/// "In twenty minutes", "an hour and a half from now".
pub fn from_now(cursor: &mut Cursor, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let seconds = |c: &mut Cursor| quantity(c, &SECONDS).map(|(count, unit)| count * unit);
    let total = ahead(cursor, |c| {
        let first = seconds(c)?;
        let second = c.attempt(|c| {
            c.eat("and");
            seconds(c)
        });
        Some(first + second.unwrap_or(0.0))
    })?;
    now.checked_add(SignedDuration::from_secs(total.round() as i64))
        .ok()
}

/// A count and its unit, with a half on either side of the unit.
fn quantity<T: Copy>(cursor: &mut Cursor, units: &[(&str, T)]) -> Option<(f64, T)> {
    let half = |c: &mut Cursor| if c.eat("and a half") { 0.5 } else { 0.0 };
    let count = count(cursor)? + half(cursor);
    let unit = cursor.choose(units)?;
    Some((count + half(cursor), unit))
}

fn count(cursor: &mut Cursor) -> Option<f64> {
    let worded = [
        ("half an|half a|a half", 0.5),
        ("a quarter of an|quarter of an", 0.25),
        ("three quarters of an", 0.75),
        ("a couple of|a couple|couple of", 2.0),
        ("a few|few", 3.0),
        ("a|an", 1.0),
    ];
    let decimal = |word: &str| {
        let (whole, fraction) = word.split_once('.')?;
        figures(whole).and(figures(fraction)).and(word.parse().ok())
    };
    (cursor.choose(&worded))
        .or_else(|| cursor.word(decimal))
        .or_else(|| cardinal(cursor).map(f64::from))
}
