//! Days named by their holiday: "Christmas Eve", "next Thanksgiving", "Easter 2028".
//!
//! Most mentions are of the presents or the party, so a holiday is a date only if no noun follows.

use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::day::weekday_named;
use super::phrase::Lead;
use super::scene::{Scene, Shift};
use super::{calendar, clock, reckoning, stands_alone};
use crate::cursor::Cursor;

static HOLIDAYS: LazyLock<Vec<(&str, Rule)>> = LazyLock::new(|| rows().filter_map(row).collect());

#[derive(Clone, Copy)]
enum Anchor {
    Fixed {
        month: i8,
        day: i8,
    },
    Nth {
        month: i8,
        nth: i8,
        weekday: Weekday,
    },
    Islamic {
        month: i8,
    },
    Reckoned(fn(i16) -> Option<Date>),
}

#[derive(Clone, Copy)]
struct Rule {
    anchor: Anchor,
    days_after: i16,
}

fn rows() -> impl Iterator<Item = &'static str> {
    let lines = include_str!("holidays.txt").lines();
    lines.filter(|line| !line.starts_with('#'))
}

fn row(line: &str) -> Option<(&str, Rule)> {
    let (rule, names) = line.split_once(": ")?;
    let (anchor, days_after) = match rule.split(' ').collect::<Vec<_>>()[..] {
        ["easter", days] => (Anchor::Reckoned(reckoning::easter), days),
        ["rosh-hashanah", days] => (Anchor::Reckoned(reckoning::rosh_hashanah), days),
        ["hanukkah", days] => (Anchor::Reckoned(reckoning::hanukkah), days),
        ["lunar-new-year", days] => (Anchor::Reckoned(reckoning::lunar_new_year), days),
        ["islamic", month, days] => (
            Anchor::Islamic {
                month: month.parse().ok()?,
            },
            days,
        ),
        [month, nth, weekday, days] => {
            let (month, nth) = (month.parse().ok()?, nth.parse().ok()?);
            let weekday = weekday_named(weekday)?;
            (
                Anchor::Nth {
                    month,
                    nth,
                    weekday,
                },
                days,
            )
        }
        _ => {
            let (month, day) = rule.split_once('-')?;
            let (month, day) = (month.parse().ok()?, day.parse().ok()?);
            (Anchor::Fixed { month, day }, "0")
        }
    };
    let days_after = days_after.parse().ok()?;
    Some((names, Rule { anchor, days_after }))
}

impl Rule {
    fn in_year(self, year: i16) -> Option<Date> {
        let anchor = match self.anchor {
            Anchor::Fixed { month, day } => Date::new(year, month, day).ok()?,
            Anchor::Nth {
                month,
                nth,
                weekday,
            } => {
                let first = Date::new(year, month, 1).ok()?;
                first.nth_weekday_of_month(nth, weekday).ok()?
            }
            Anchor::Islamic { month } => reckoning::islamic_month(year, month)?,
            Anchor::Reckoned(in_year) => in_year(year)?,
        };
        anchor.checked_add(self.days_after.days()).ok()
    }
}

pub fn date(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<Date> {
    (!cursor.follows("happy|merry")).then_some(())?;
    let year_before = calendar::year(cursor, scene);
    let shift = Shift::read(cursor);
    let rule = cursor.choose(&HOLIDAYS)?;
    let year = year_before.or_else(|| calendar::year(cursor, scene));
    let is_introduced = lead != Lead::None || shift != Shift::Unsaid || year.is_some();
    let is_clear = (is_introduced && stands_alone(cursor))
        || ((cursor.at_pause() || cursor.sees("is on|is at|falls")) && !scene.looks_back)
        || cursor.sees("at|morning|afternoon|evening|night")
        || clock::is_here(*cursor);
    is_clear.then(|| scene.yearly_day(year, shift, |year| rule.in_year(year)))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_read() {
        assert_eq!(HOLIDAYS.len(), rows().count());
    }
}
