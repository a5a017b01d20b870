//! Days named by their place in the calendar: "March fifth", "the 21st", "2027-03-05".
//!
//! Half the world reads 01/02 the other way round, so figures are a date only when one order alone
//! is possible. Without a year, a date is the next of its name.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::day::weekday;
use super::phrase::Lead;
use super::stands_alone;
use super::when::Day;
use crate::cursor::Cursor;
use crate::numbers::{cardinal, figures, ordinal};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const ALSO_VERBS: &str = "may|march|mar";
/// February 29th can be this many years away.
const LONGEST_WAIT: i16 = 8;

struct Named {
    year: Option<i16>,
    month: i16,
    day: i16,
}

impl Named {
    fn place(&self, today: Date) -> Day {
        let in_year =
            |year| Date::new(year, self.month.try_into().ok()?, self.day.try_into().ok()?).ok();
        let date = match self.year {
            Some(year) => in_year(year),
            None => (today.year()..=today.year() + LONGEST_WAIT)
                .filter_map(in_year)
                .find(|&date| date >= today),
        };
        date.map_or(Day::Unplaced, Day::On)
    }
}

pub fn date(cursor: &mut Cursor, lead: Lead, today: Date) -> Option<Day> {
    let weekday = cursor.attempt(|c| {
        c.eat("this|next");
        weekday(c)
    });
    let is_introduced =
        weekday.is_some() || matches!(lead, Lead::On | Lead::By | Lead::For | Lead::Date);
    if let Some(day) = cursor.word(|word| in_figures(word, is_introduced, today)) {
        return Some(day);
    }
    let named = (cursor.attempt(|c| month_first(c, is_introduced)))
        .or_else(|| cursor.attempt(|c| day_first(c, is_introduced)));
    if let Some(named) = named {
        return Some(named.place(today));
    }
    (cursor.attempt(|c| nth_weekday(c, today)))
        .or_else(|| day_of_month(cursor, is_introduced, weekday, today))
        .map(Day::On)
}

fn month(word: &str) -> Option<i16> {
    let is_named = |name: &str| {
        word == name || word == &name[..3] || (word == "sept" && name.starts_with(word))
    };
    (1..)
        .zip(MONTHS)
        .find(|(_, name)| is_named(name))
        .map(|(month, _)| month)
}

/// The first day of "March" or "March 2028". In March, "March" is this one.
pub fn month_to_come(cursor: &mut Cursor, today: Date) -> Option<Date> {
    let month = cursor.word(month)?;
    let year = cursor.attempt(year);
    match (Named {
        year,
        month,
        day: 1,
    })
    .place(today.first_of_month())
    {
        Day::On(date) => Some(date),
        _ => None,
    }
}

/// "March 5", "March the fifth, 2027".
fn month_first(cursor: &mut Cursor, is_introduced: bool) -> Option<Named> {
    let may_be_verb = cursor.sees(ALSO_VERBS) && !is_introduced;
    let has_subject = cursor.follows("i|we|you|he|she|it|they|to");
    let month = cursor.word(month).filter(|_| !cursor.at_pause())?;
    cursor.eat("the");
    let is_written_ordinal = cursor
        .peek()?
        .text
        .starts_with(|c: char| c.is_ascii_digit())
        && ordinal(&mut cursor.clone()).is_some();
    let day = day_number(cursor)?;
    let year = cursor.attempt(year);
    let is_clear = is_written_ordinal || year.is_some() || (stands_alone(cursor) && !has_subject);
    (is_clear || !may_be_verb).then_some(Named { year, month, day })
}

/// "5 March", "the fifth of March 2027".
fn day_first(cursor: &mut Cursor, is_introduced: bool) -> Option<Named> {
    cursor.eat("the");
    let day = day_number(cursor).filter(|_| !cursor.at_pause())?;
    let is_linked = cursor.eat("day of|of");
    let may_be_verb = cursor.sees(ALSO_VERBS) && !cursor.peek()?.is_capitalised && !is_linked;
    let month = cursor.word(month)?;
    let year = cursor.attempt(year);
    let is_clear = year.is_some() || cursor.at_pause() || (is_introduced && stands_alone(cursor));
    (is_clear || !may_be_verb).then_some(Named { year, month, day })
}

fn day_number(cursor: &mut Cursor) -> Option<i16> {
    let day = ordinal(cursor).or_else(|| cardinal(cursor))?;
    ((1..=31).contains(&day) && !cursor.sees("am|a.m|pm|p.m|o'clock")).then_some(day)
}

/// "2027", "twenty twenty-seven", "two thousand and twenty-seven".
fn year(cursor: &mut Cursor) -> Option<i16> {
    cursor.eat("of|in");
    if cursor.eat("two thousand and|two thousand|twenty") {
        return cardinal(cursor)
            .filter(|year| (10..100).contains(year))
            .map(|year| 2000 + year);
    }
    cursor
        .word(figures)
        .filter(|year| (1900..2200).contains(year))
}

/// The first day of "this month", "next month" or "March".
fn which_month(cursor: &mut Cursor, today: Date) -> Option<Date> {
    match cursor.choose(&[("this month", 0), ("next month", 1)]) {
        Some(months) => today.first_of_month().checked_add(months.months()).ok(),
        None => month_to_come(cursor, today),
    }
}

/// "The first Monday of next month", "the last Friday in March".
fn nth_weekday(cursor: &mut Cursor, today: Date) -> Option<Date> {
    cursor.eat("the");
    let nth = if cursor.eat("last") {
        -1
    } else {
        ordinal(cursor)?.try_into().ok()?
    };
    let weekday = weekday(cursor)?;
    cursor.need("of|in")?;
    which_month(cursor, today)?
        .nth_weekday_of_month(nth, weekday)
        .ok()
}

/// "The 21st", "Monday the 13th", "the fifth of next month".
fn day_of_month(
    cursor: &mut Cursor,
    is_introduced: bool,
    weekday: Option<Weekday>,
    today: Date,
) -> Option<Date> {
    let has_article = cursor.eat("the");
    let is_written = cursor
        .peek()?
        .text
        .starts_with(|c: char| c.is_ascii_digit());
    let day = i8::try_from(ordinal(cursor)?).ok()?;
    let on_day = |month: Date| month.with().day(day).build().ok();
    let month = cursor.attempt(|c| {
        c.eat("day of|of");
        c.sees("this|next").then(|| which_month(c, today))?
    });
    if let Some(month) = month {
        return on_day(month);
    }

    // "On the second" is a date, but "take the second" and "on the second floor" are not.
    let signs = [is_introduced, has_article, is_written || day > 12];
    let is_likely = signs.iter().filter(|&&sign| sign).count() > 1;
    let is_clear =
        cursor.eat("of the month") || (is_likely && (weekday.is_some() || stands_alone(cursor)));
    let months = today.first_of_month().series(1.month()).take(4);
    let coming = || {
        months
            .clone()
            .filter_map(on_day)
            .filter(|&date| date >= today)
    };
    let on_weekday = coming()
        .take(2)
        .find(|date| Some(date.weekday()) == weekday);
    on_weekday.or_else(|| coming().next()).filter(|_| is_clear)
}

/// `2027-03-05`, `25/12/27`, `5-Mar-2027`, and after "on" or "by" also `12/25`.
fn in_figures(word: &str, is_introduced: bool, today: Date) -> Option<Day> {
    let separator = word.chars().find(|c| "-/.".contains(*c))?;
    let fields: Vec<_> = word.splitn(4, separator).collect();
    let (first, second, year) = match fields[..] {
        [year, month_field, day] if year.len() == 4 && figures(year).is_some() => {
            let month = figures(month_field).or_else(|| month(month_field))?;
            let year = figures(year).filter(|year| (1900..2200).contains(year));
            return Some(
                Named {
                    year: Some(year?),
                    month,
                    day: figures(day)?,
                }
                .place(today),
            );
        }
        [first, second, year] if year.len() == 4 => (first, second, Some(figures(year)?)),
        [first, second, year] if year.len() == 2 && (separator == '/' || is_introduced) => {
            (first, second, Some(2000 + figures(year)?))
        }
        [first, second] => (first, second, None),
        _ => return None,
    };
    if year.is_some_and(|year| !(1900..2200).contains(&year)) {
        return None;
    }
    let (month, day) = match (month(first), month(second)) {
        (Some(month), _) => (month, figures(second)?),
        (_, Some(month)) => (month, figures(first)?),
        _ if year.is_none() && !(is_introduced && separator == '/') => return None,
        _ => match (figures(first)?, figures(second)?) {
            (a @ 1..=12, b @ 1..=12) if a != b => return Some(Day::Unplaced),
            (a, b) => (a.min(b), a.max(b)),
        },
    };
    Some(Named { year, month, day }.place(today))
}
