//! Days named by their distance from another: "tomorrow", "next Friday", "a week before Easter".
//!
//! People disagree about "next Friday", so one rule holds throughout: weeks begin on Monday, and
//! "next" means in the week after this one.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::daypart::DAWN;
use super::length::{self, Length, Unit};
use super::phrase::Lead;
use super::scene::{Scene, Shift};
use super::stretch::{self, Stretch};
use super::when::Day;
use super::{calendar, clock, holiday, stands_alone};
use crate::cursor::Cursor;
use crate::numbers::cardinal;

const WEEKDAYS: [(&str, Weekday); 7] = [
    ("monday|mon", Weekday::Monday),
    ("tuesday|tues|tue", Weekday::Tuesday),
    ("wednesday|weds|wed", Weekday::Wednesday),
    ("thursday|thurs|thur|thu", Weekday::Thursday),
    ("friday|fri", Weekday::Friday),
    ("saturday|sat", Weekday::Saturday),
    ("sunday|sun", Weekday::Sunday),
];
const DAYS_AHEAD: [(&str, i64); 5] = [
    ("today|on this day|otd", 0),
    ("tomorrow|tmrw|tmr|tomorow|tommorow|tommorrow|tomoz", 1),
    ("the day after next|overmorrow", 2),
    ("yesterday", -1),
    ("the day before last", -2),
];
/// These count from a day that was spoken of before, which is taken to be today.
const DAYS_BESIDE: [(&str, i64); 2] = [
    ("the next day|next day|the following day|the day after", 1),
    ("the previous day|previous day|the day before", -1),
];

/// Whether "the next day" or "the day before" stands here with nothing to count from.
pub fn is_unanchored(mut cursor: Cursor) -> bool {
    cursor.choose(&DAYS_BESIDE).is_some() && cursor.at_pause()
}

pub fn day(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<Day> {
    // "Sunday three weeks after Easter" is the Sunday of that week.
    let in_counted_week = |c: &mut Cursor| {
        let weekday = weekday(c)?;
        in_week(counted(c, scene)?.due()?, 0, weekday).map(Day::On)
    };
    (cursor.attempt(|c| counted(c, scene)))
        .or_else(|| cursor.attempt(in_counted_week))
        .or_else(|| cursor.attempt(|c| from_now(c, lead, scene)))
        .or_else(|| named(cursor, lead, scene))
}

/// "In two weeks", "in two weeks on Friday", "twenty minutes ago".
fn from_now(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<Day> {
    let is_duration = scene.looks_back && cursor.sees("in|within");
    let length = length::from_now(cursor, lead).filter(|_| !is_duration)?;
    if length.has_clock_time() {
        return length.after_moment(scene.now).map(Day::Exactly);
    }
    let date = length.after(scene.today)?;
    if let Some(weekday) = on_weekday(cursor) {
        return in_week(date, 0, weekday).map(Day::On);
    }
    let around = match length.finest {
        Unit::Days(7..) => Stretch::week(date, 0)?,
        Unit::Months(1) => Stretch::months(date, 1, 0)?,
        Unit::Months(_) => Stretch::months(date, 12, 0)?,
        _ => Stretch::day(date),
    };
    Some(Day::Over(around, date))
}

/// "A week from Friday", "the day before yesterday", "the Monday after Easter".
fn counted(cursor: &mut Cursor, scene: Scene) -> Option<Day> {
    cursor.eat("in");
    let has_article = cursor.eat("the");
    let weekday = has_article.then(|| weekday(cursor)).flatten();
    let length = match weekday {
        Some(_) => None,
        None if cursor.sees("day|week|month")
            && (has_article || cursor.sees("day after|day before")) =>
        {
            Some(Length::read_or_one(cursor)?)
        }
        None => Some(Length::read(cursor).filter(|length| !length.has_clock_time())?),
    };
    // "A week on Friday" is a date; "three days on Friday" is not.
    let is_in_weeks = cursor.follows("week|weeks|fortnight") && !has_article;
    let is_backward = cursor.eat("before|prior to|ahead of|ago from|ago");
    let is_linked = is_backward || cursor.eat("from|after") || (is_in_weeks && cursor.eat("on"));
    (is_linked || (is_in_weeks && cursor.sees("today|tomorrow"))).then_some(())?;
    let from = named(cursor, Lead::On, scene)?.due();
    let date = from.and_then(|from| match (length, weekday) {
        (Some(length), _) if is_backward => length.reversed().after(from),
        (Some(length), _) => length.after(from),
        (_, weekday) => from
            .nth_weekday(if is_backward { -1 } else { 1 }, weekday?)
            .ok(),
    });
    let date = match on_weekday(cursor) {
        Some(weekday) => date.and_then(|date| in_week(date, 0, weekday)),
        None => date,
    };
    Some(date.map_or(Day::Unplaced, Day::On))
}

fn on_weekday(cursor: &mut Cursor) -> Option<Weekday> {
    cursor.attempt(|c| c.need("on").and_then(|()| weekday(c)))
}

fn named(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<Day> {
    let days_ahead = |c: &mut Cursor| {
        let days = (c.choose(&DAYS_AHEAD)).or_else(|| {
            // "Remind me the day before" counts from the event.
            let is_free = is_unanchored(*c) && !c.follows("me|us|him|her|them|it");
            c.choose(&DAYS_BESIDE).filter(|_| is_free)
        })?;
        scene.today.checked_add(days.days()).ok()
    };
    (cursor.attempt(repeating))
        .or_else(|| cursor.attempt(|c| holiday::date(c, lead, scene).map(Day::On)))
        .or_else(|| cursor.attempt(|c| calendar::date(c, lead, scene)))
        .or_else(|| cursor.attempt(days_ahead).map(Day::On))
        .or_else(|| cursor.attempt(|c| weekdays_away(c, scene).map(Day::On)))
        .or_else(|| cursor.attempt(|c| day_of_week(c, lead, scene).map(Day::On)))
        .or_else(|| cursor.attempt(|c| stretch::read(c, lead, scene)))
}

fn repeating(cursor: &mut Cursor) -> Option<Day> {
    cursor.need("every other|every|each")?;
    cursor.attempt(calendar::nth);
    (weekday(cursor).map(drop)).or_else(|| cursor.need("night|week|weekend|month|year"))?;
    Some(Day::Unplaced)
}

pub fn weekday(cursor: &mut Cursor) -> Option<Weekday> {
    cursor.choose(&WEEKDAYS)
}

pub fn weekday_named(word: &str) -> Option<Weekday> {
    let is_named = |names: &str| names.split('|').any(|name| name == word);
    let (_, weekday) = WEEKDAYS.iter().find(|(names, _)| is_named(names))?;
    Some(*weekday)
}

/// That weekday in the week that begins `weeks` after the one that `date` is in.
pub fn in_week(date: Date, weeks: i8, weekday: Weekday) -> Option<Date> {
    let days = weekday.to_monday_zero_offset() - date.weekday().to_monday_zero_offset();
    date.checked_add((i64::from(weeks) * 7 + i64::from(days)).days())
        .ok()
}

/// "Two Sundays from now", "three Fridays ago".
fn weekdays_away(cursor: &mut Cursor, scene: Scene) -> Option<Date> {
    let count = i32::from(cardinal(cursor)?);
    let weekday = cursor.word(|word| weekday_named(word.strip_suffix('s').unwrap_or(word)))?;
    let direction = cursor.choose(&[("from now|from today|later", 1), ("ago", -1)])?;
    scene.today.nth_weekday(direction * count, weekday).ok()
}

/// How many weeks from this one: "next week", "the week before last".
fn which_week(cursor: &mut Cursor) -> Option<i8> {
    cursor.attempt(|c| stretch::steps(c, |c| c.need("week|week's")).map(|(steps, ())| steps))
}

fn day_of_week(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<Date> {
    let today = scene.today;
    let week_before = which_week(cursor);
    if week_before.is_some() {
        cursor.eat("on|by");
    }
    let shift = Shift::read(cursor);
    let has_article = cursor.eat("the");
    let is_also_a_word = cursor.sees("sat|sun|wed|mon");
    let weekday = weekday(cursor)?;
    if is_also_a_word {
        let is_introduced = lead != Lead::None || shift != Shift::Unsaid || week_before.is_some();
        let is_clear = clock::is_here(*cursor) || (is_introduced && stands_alone(cursor));
        (is_clear && !has_article).then_some(())?;
    }

    let week_after = cursor.attempt(|c| {
        c.eat("of|in");
        which_week(c).or_else(|| c.choose(&[("after next", 2), ("before last", -2)]))
    });
    if let Some(weeks) = week_before.or(week_after) {
        return in_week(today, weeks, weekday);
    }
    let in_days = |c: &mut Cursor| length::from_now(c, Lead::None).filter(|l| !l.has_clock_time());
    if let Some(length) = cursor.attempt(in_days) {
        return in_week(length.after(today)?, 0, weekday);
    }
    let week_on = |c: &mut Cursor| (c.eat("week") && stands_alone(c)).then_some(());
    let is_a_week_on = !scene.looks_back && cursor.attempt(week_on).is_some();
    // In the small hours of a Monday, "Monday" is the day that is about to begin.
    let may_be_today = shift == Shift::This || (scene.now.hour() < DAWN && !scene.looks_back);
    match shift {
        _ if has_article => None,
        Shift::Next => in_week(today, 1, weekday),
        Shift::Last if !scene.looks_back => in_week(today, -1, weekday),
        Shift::Last | Shift::Past => today.nth_weekday(-1, weekday).ok(),
        Shift::Coming => today.nth_weekday(1, weekday).ok(),
        _ if is_a_week_on => today.nth_weekday(2, weekday).ok(),
        _ if may_be_today && today.weekday() == weekday => Some(today),
        _ => today
            .nth_weekday(if scene.looks_back { -1 } else { 1 }, weekday)
            .ok(),
    }
}
