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
    ("tuesday|teusday|tues|tue", Weekday::Tuesday),
    (
        "wednesday|wensday|wednsday|wedensday|weds|wed",
        Weekday::Wednesday,
    ),
    (
        "thursday|thrusday|thurday|thurs|thur|thu",
        Weekday::Thursday,
    ),
    ("friday|fri", Weekday::Friday),
    ("saturday|sat", Weekday::Saturday),
    ("sunday|sun", Weekday::Sunday),
];
const DAYS_AHEAD: [(&str, i64); 5] = [
    ("today|to-day|2day|on this day|this very day|otd", 0),
    (
        "tomorrow|tmrw|tmr|tomorow|tommorow|tommorrow|tomoz|tomm|tmrow|tmw|to-morrow|2moro|2morrow",
        1,
    ),
    ("the day after next|overmorrow", 2),
    ("yesterday|yday", -1),
    ("the day before last", -2),
];
/// These count from a day that was spoken of before, which is taken to be today.
const DAYS_BESIDE: [(&str, i64); 3] = [
    ("the same day|the current day", 0),
    (
        "the next day|next day|the following day|following day|the coming day|the day after",
        1,
    ),
    (
        "the previous day|previous day|the prior day|the day prior|the day before",
        -1,
    ),
];

/// Whether "the next day" or "the day before" stands here with nothing to count from.
pub fn is_unanchored(mut cursor: Cursor) -> bool {
    cursor.choose(&DAYS_BESIDE).is_some() && (cursor.at_pause() || cursor.sees("at|please"))
}

pub fn day(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<Day> {
    // "Sunday three weeks after Easter" is the Sunday of that week.
    let in_counted_week = |c: &mut Cursor| {
        let weekday = weekday(c)?;
        let in_numbered_week = |c: &mut Cursor| {
            c.need("of|in")?;
            calendar::nth(&mut c.clone()).filter(|_| !c.sees("last week|the last week"))?;
            match stretch::read(c, Lead::On, scene)? {
                Day::Over(days, _) => days.first.yesterday().ok()?.nth_weekday(1, weekday).ok(),
                _ => None,
            }
        };
        (c.attempt(in_numbered_week))
            .or_else(|| in_week(counted(c, scene)?.due()?, 0, weekday))
            .map(Day::On)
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
    (cursor.attempt(|c| weekdays_away(c, scene).map(Day::On)))
        .or_else(|| single(cursor, lead, scene))
}

/// A day that is counted from no other.
fn single(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<Day> {
    let days_ahead = |c: &mut Cursor| {
        let days = (c.choose(&DAYS_AHEAD)).or_else(|| {
            // "Remind me the day before" counts from the event.
            let is_bound = c.sees("the day|the same day") && c.follows("me|us|him|her|them|it");
            let is_free = is_unanchored(*c) && !is_bound;
            c.choose(&DAYS_BESIDE).filter(|_| is_free)
        })?;
        scene.today.checked_add(days.days()).ok()
    };
    (cursor.attempt(repeating))
        .or_else(|| cursor.attempt(|c| holiday::date(c, lead, scene).map(Day::On)))
        .or_else(|| cursor.attempt(|c| calendar::date(c, lead, scene)))
        .or_else(|| cursor.attempt(|c| same_day(c, scene).map(Day::On)))
        .or_else(|| cursor.attempt(days_ahead).map(Day::On))
        .or_else(|| cursor.attempt(|c| day_of_week(c, lead, scene).map(Day::On)))
        .or_else(|| cursor.attempt(|c| with_is(c, scene)))
        .or_else(|| cursor.attempt(|c| stretch::read(c, lead, scene)))
}

/// "This day next week", "today week", "the same day last year".
fn same_day(cursor: &mut Cursor, scene: Scene) -> Option<Date> {
    let ahead = i64::from(cursor.sees("tomorrow"));
    cursor.need("this day|the same day|same day|today|tomorrow")?;
    let units = [
        ("week", Unit::Days(7)),
        ("month", Unit::Months(1)),
        ("year", Unit::Months(12)),
    ];
    let (steps, unit) = (cursor.attempt(|c| stretch::steps(c, |c| c.choose(&units))))
        .or_else(|| cursor.eat("week").then_some((1, Unit::Days(7))))?;
    let from = scene.today.checked_add(ahead.days()).ok()?;
    Length::of(steps.into(), unit)
        .after(from)
        .filter(|_| stands_alone(cursor))
}

/// "Friday's fine", where the `'s` is an "is".
fn with_is(cursor: &mut Cursor, scene: Scene) -> Option<Day> {
    let name = cursor.word(|word| word.strip_suffix("'s"))?;
    let mut ahead = *cursor;
    (ahead.eat("fine|good|ok|okay|great|better|best|perfect") && stands_alone(&ahead))
        .then_some(())?;
    let date = match name {
        "today" => Ok(scene.today),
        "tomorrow" => scene.today.tomorrow(),
        _ => scene.today.nth_weekday(1, weekday_named(name)?),
    };
    date.ok().filter(|_| !scene.looks_back).map(Day::On)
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
    if let Some(direction) = cursor.choose(&[("from now|later|hence", 1), ("ago|back", -1)]) {
        return scene.today.nth_weekday(direction * count, weekday).ok();
    }
    // "At 3 Friday after lunch" counts nothing.
    cursor
        .behind()
        .next()
        .filter(|word| count == 1 || word.text.ends_with('s'))?;
    let direction = cursor.choose(&[("from|after", 1), ("before", -1)])?;
    let from = single(cursor, Lead::On, scene)?.due()?;
    from.nth_weekday(direction * count, weekday).ok()
}

/// How many weeks from this one: "next week", "the week before last".
fn which_week(cursor: &mut Cursor) -> Option<i8> {
    cursor.attempt(|c| stretch::steps(c, |c| c.need("week|week's|wk")).map(|(steps, ())| steps))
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
        let mut ahead = *cursor;
        let is_name = cursor.behind().next()?.is_capitalised && ahead.eat("at");
        let has_clock =
            clock::is_here(*cursor) || (is_name && clock::clock(&mut ahead, Lead::At).is_some());
        let is_clear = has_clock || (is_introduced && stands_alone(cursor));
        (is_clear && !has_article).then_some(())?;
    }

    // "Friday next", "Friday last."
    let behind = |c: &mut Cursor| {
        let shift = c.choose(&[
            ("next", Shift::Next),
            ("last|past", Shift::Past),
            ("coming", Shift::Coming),
        ]);
        shift.filter(|_| c.at_pause() || c.sees("at|please"))
    };
    let is_open = shift == Shift::Unsaid && !cursor.at_pause();
    let shift = (is_open.then(|| cursor.attempt(behind)).flatten()).unwrap_or(shift);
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
        _ if has_article && !(lead == Lead::On && cursor.at_pause()) => None,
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
