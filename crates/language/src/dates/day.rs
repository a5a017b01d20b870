//! Days named by their distance from today: "tomorrow", "next Friday", "the end of the month".
//!
//! People disagree about "next Friday", so one rule holds throughout: weeks begin on Monday, and
//! "next" means in the week after this one.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::length::{self, Length};
use super::phrase::Lead;
use super::when::Day;
use super::{calendar, clock, stands_alone};
use crate::cursor::Cursor;

const WEEKDAYS: [(&str, Weekday); 7] = [
    ("monday|mon", Weekday::Monday),
    ("tuesday|tues|tue", Weekday::Tuesday),
    ("wednesday|weds|wed", Weekday::Wednesday),
    ("thursday|thurs|thur|thu", Weekday::Thursday),
    ("friday|fri", Weekday::Friday),
    ("saturday|sat", Weekday::Saturday),
    ("sunday|sun", Weekday::Sunday),
];
const DAYS_AHEAD: [(&str, i64); 3] = [
    ("today|the end of today|end of today", 0),
    (
        "tomorrow|tmrw|tmr|tomorow|tommorow|tommorrow|the end of tomorrow|end of tomorrow",
        1,
    ),
    ("the day after tomorrow|day after tomorrow", 2),
];
const WEEKS_AHEAD: [(&str, i64); 3] = [
    ("this week", 0),
    (
        "next week|the next week|the coming week|this coming week|the following week",
        1,
    ),
    ("the week after next|week after next", 2),
];

pub fn day(cursor: &mut Cursor, lead: Lead, today: Date) -> Option<Day> {
    (cursor.attempt(|c| counted(c, today)))
        .or_else(|| {
            length::ahead(cursor, Length::read)?
                .after(today)
                .map(Day::On)
        })
        .or_else(|| named(cursor, lead, today))
}

/// "A week from Friday", "two days before March 5th".
fn counted(cursor: &mut Cursor, today: Date) -> Option<Day> {
    cursor.eat("in");
    let length = Length::read(cursor)?;
    if cursor.eat("ago") {
        return Some(Day::Unplaced);
    }
    // "A week on Friday" is a date; "three days on Friday" is not.
    let links = if cursor.follows("week|weeks|fortnight") {
        "from|after|on"
    } else {
        "from|after"
    };
    let is_forward = cursor.choose(&[(links, true), ("before", false)])?;
    let date = match named(cursor, Lead::On, today)? {
        Day::On(date) if is_forward => length.after(date),
        Day::On(date) => length.before(date),
        _ => None,
    };
    Some(date.map_or(Day::Unplaced, Day::On))
}

fn named(cursor: &mut Cursor, lead: Lead, today: Date) -> Option<Day> {
    if cursor.attempt(past_or_repeating).is_some() {
        return Some(Day::Unplaced);
    }
    if let Some(day) = cursor.attempt(|c| calendar::date(c, lead, today)) {
        return Some(day);
    }
    (cursor
        .choose(&DAYS_AHEAD)
        .and_then(|days| today.checked_add(days.days()).ok()))
    .or_else(|| cursor.attempt(|c| day_of_week(c, lead, today)))
    .or_else(|| cursor.attempt(|c| edge(c, lead, today)))
    .or_else(|| cursor.attempt(|c| stretch(c, lead, today)))
    .map(Day::On)
}

fn past_or_repeating(cursor: &mut Cursor) -> Option<()> {
    if cursor.eat("yesterday|the day before yesterday") {
        return Some(());
    }
    cursor.need("last|this past|past|previous|every other|every|each")?;
    (weekday(cursor).map(drop)).or_else(|| cursor.need("night|week|weekend|month|year"))
}

pub fn weekday(cursor: &mut Cursor) -> Option<Weekday> {
    cursor.choose(&WEEKDAYS)
}

/// That weekday in the week that begins `weeks` after this one.
fn in_week(today: Date, weeks: i64, weekday: Weekday) -> Option<Date> {
    let days = weekday.to_monday_zero_offset() - today.weekday().to_monday_zero_offset();
    today.checked_add((weeks * 7 + i64::from(days)).days()).ok()
}

fn day_of_week(cursor: &mut Cursor, lead: Lead, today: Date) -> Option<Date> {
    let week_before = cursor.choose(&WEEKS_AHEAD);
    if week_before.is_some() {
        cursor.eat("on|by");
    }
    let is_next = cursor.choose(&[
        ("this coming|the coming|coming|this", false),
        ("next", true),
    ]);
    let is_also_a_word = cursor.sees("sat|sun|wed|mon");
    let weekday = weekday(cursor)?;
    if is_also_a_word {
        let is_introduced = lead != Lead::None || is_next.is_some();
        let has_time = clock::clock(&mut cursor.clone(), Lead::None).is_some();
        (has_time || (is_introduced && stands_alone(cursor))).then_some(())?;
    }

    let week_after = cursor.attempt(|c| {
        c.eat("of");
        c.choose(&WEEKS_AHEAD)
            .or_else(|| c.eat("after next").then_some(2))
    });
    if let Some(weeks) = week_before.or(week_after) {
        return in_week(today, weeks, weekday);
    }
    if let Some(length) = length::ahead(cursor, Length::read) {
        return in_week(length.after(today)?, 0, weekday);
    }
    match is_next {
        Some(true) => in_week(today, 1, weekday),
        Some(false) if today.weekday() == weekday => Some(today),
        _ => today.nth_weekday(1, weekday).ok(),
    }
}

/// A month, a quarter, a year, or the working days of a week.
struct Stretch {
    first: Date,
    last: Date,
}

impl Stretch {
    /// "The week", "next month", "March".
    fn read(cursor: &mut Cursor, today: Date) -> Option<Self> {
        if let Some(first) = calendar::month_to_come(cursor, today) {
            return Self::months(first, 1, 0);
        }
        let ahead = cursor
            .choose(&[("next|the next", 1), ("this|the", 0)])
            .unwrap_or(0);
        if cursor.eat("week") {
            let is_over = ahead == 0 && in_week(today, 0, Weekday::Friday)? < today;
            let weeks = i64::from(ahead) + i64::from(is_over);
            return Some(Self {
                first: in_week(today, weeks, Weekday::Monday)?,
                last: in_week(today, weeks, Weekday::Friday)?,
            });
        }
        Self::months(
            today,
            cursor.choose(&[("month", 1), ("quarter", 3), ("year", 12)])?,
            ahead,
        )
    }

    /// The month, quarter or year that lies `ahead` of the one that `date` is in.
    fn months(date: Date, length: i8, ahead: i8) -> Option<Self> {
        let shift = ahead * length - (date.month() - 1) % length;
        let first = date.first_of_month().checked_add(shift.months()).ok()?;
        let last = first
            .checked_add((length - 1).months())
            .ok()?
            .last_of_month();
        Some(Self { first, last })
    }
}

/// "The end of the week", "the start of next month", "mid March".
fn edge(cursor: &mut Cursor, lead: Lead, today: Date) -> Option<Date> {
    if cursor.eat("eom") || (lead != Lead::None && cursor.eat("month end|month-end")) {
        return Some(today.last_of_month());
    }
    if cursor.eat("eow") {
        return today.yesterday().ok()?.nth_weekday(1, Weekday::Friday).ok();
    }
    cursor.eat("the");
    let edges = [
        ("start of|beginning of", 0),
        ("middle of|mid", 1),
        ("end of|last day of", 2),
    ];
    let halves = cursor.choose(&edges)?;
    let Stretch { first, last } = Stretch::read(cursor, today)?;
    let days = first.until(last).ok()?.get_days() * halves / 2;
    Some(first.checked_add(days.days()).ok()?.max(today))
}

/// A stretch that is yet to come is due when it begins, and the present one when it ends.
fn stretch(cursor: &mut Cursor, lead: Lead, today: Date) -> Option<Date> {
    let this_weekend = if lead == Lead::None {
        "this weekend"
    } else {
        "this weekend|the weekend"
    };
    if let Some(weeks) = cursor.choose(&[(this_weekend, 0), ("next weekend", 1)]) {
        return Some(in_week(today, weeks, Weekday::Saturday)?.max(today));
    }
    match cursor.choose(&WEEKS_AHEAD) {
        Some(0) => return Some(in_week(today, 0, Weekday::Friday)?.max(today)),
        Some(weeks) => return in_week(today, weeks, Weekday::Monday),
        None => {}
    }
    let names_month = (lead == Lead::By || cursor.eat("in") || cursor.follows("early|late"))
        && calendar::month_to_come(&mut cursor.clone(), today).is_some();
    if !names_month && !cursor.sees("this month|next month|next quarter|next year") {
        return None;
    }
    let Stretch { first, last } = Stretch::read(cursor, today)?;
    (!names_month || stands_alone(cursor)).then_some(if first > today { first } else { last })
}
