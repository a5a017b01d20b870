//! Runs of days: "next week", "early March", "last summer", "the first week of June".
//!
//! A search wants the whole run and a to-do wants one day of it. A run that is yet to come is due
//! when it begins, and the present one when it ends; a week ends on Friday for that purpose.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::day::in_week;
use super::phrase::Lead;
use super::scene::{Scene, Shift, days_between};
use super::when::Day;
use super::{calendar, figures, holiday, stands_alone, zone};
use crate::cursor::Cursor;
use crate::numbers;

/// The months in which they begin north of the equator. Winter begins in the year before.
const SEASONS: [(&str, i8); 4] = [
    ("winter", 0),
    ("spring", 3),
    ("summer", 6),
    ("autumn|fall", 9),
];
const QUARTERS: [(&str, i8); 4] = [("q1", 1), ("q2", 4), ("q3", 7), ("q4", 10)];

#[derive(Clone, Copy)]
pub struct Stretch {
    pub first: Date,
    pub last: Date,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Week,
    Weekend,
    Months(i8),
}

#[derive(Clone, Copy, PartialEq)]
enum Portion {
    Start,
    Middle,
    End,
    FirstHalf,
    SecondHalf,
    /// The week, weekend or day of that number. The last is -1.
    Week(i8),
    Weekend(i8),
    Day(i8),
}

impl Stretch {
    pub fn day(date: Date) -> Self {
        Self {
            first: date,
            last: date,
        }
    }

    pub fn week(date: Date, ahead: i8) -> Option<Self> {
        Self::days(in_week(date, ahead, Weekday::Monday)?, 7)
    }

    fn weekend(date: Date, ahead: i8) -> Option<Self> {
        Self::days(in_week(date, ahead, Weekday::Saturday)?, 2)
    }

    fn days(first: Date, count: i32) -> Option<Self> {
        let last = first.checked_add((count - 1).days()).ok()?;
        Some(Self { first, last })
    }

    /// The month, quarter or year that lies `ahead` of the one that `date` is in.
    pub fn months(date: Date, length: i8, ahead: i8) -> Option<Self> {
        let month = date.month() - (date.month() - 1) % length + ahead * length;
        Self::from_month(date.year(), month, length)
    }

    /// `month` may lie outside 1 to 12, and then counts on into another year.
    fn from_month(year: i16, month: i8, length: i8) -> Option<Self> {
        let first = Date::new(year, 1, 1)
            .ok()?
            .checked_add((month - 1).months())
            .ok()?;
        let last = first
            .checked_add((length - 1).months())
            .ok()?
            .last_of_month();
        Some(Self { first, last })
    }

    /// "Next month", "March", "last March", "March 2028". In March, "March" is this one.
    pub fn month(cursor: &mut Cursor, scene: Scene) -> Option<Self> {
        if let Some((ahead, ())) = cursor.attempt(|c| steps(c, |c| c.need("month"))) {
            return Self::months(scene.today, 1, ahead);
        }
        let month = |c: &mut Cursor| Some((c.word(calendar::month)?.try_into().ok()?, 1));
        Some(cursor.attempt(|c| yearly(c, scene, month))?.0)
    }

    /// The last day on which something could be due.
    fn close(self) -> Date {
        let is_week = days_between(self.first, self.last) == 6;
        let friday = in_week(self.last, 0, Weekday::Friday);
        friday
            .filter(|_| is_week && self.first.weekday() == Weekday::Monday)
            .unwrap_or(self.last)
    }

    fn due(self, today: Date) -> Date {
        let is_weekend = days_between(self.first, self.last) == 1;
        if self.first > today || is_weekend {
            self.first
        } else {
            self.close()
        }
    }

    /// That portion, and the day on which it is due.
    fn portion(self, portion: Portion, today: Date) -> Option<(Self, Date)> {
        let length = days_between(self.first, self.last) + 1;
        let at = |days: i32| self.first.checked_add(days.days()).ok();
        let sixths = |from: i32, to: i32| {
            let (from, to) = (length * from / 6, (length * to + 5) / 6);
            Self::days(at(from)?, to - from)
        };
        let nth = |nth: i8, days: i32| {
            let from = if nth < 0 {
                length - days
            } else {
                i32::from(nth - 1) * days
            };
            (0..length)
                .contains(&from)
                .then(|| Self::days(at(from)?, days.min(length - from)))?
        };
        let part = match portion {
            Portion::Start => return Some((sixths(0, 2)?, self.first)),
            Portion::Middle => {
                return Some((
                    sixths(2, 4)?,
                    at(days_between(self.first, self.close()) / 2)?,
                ));
            }
            Portion::End => return Some((sixths(4, 6)?, self.close())),
            Portion::FirstHalf => sixths(0, 3)?,
            Portion::SecondHalf => sixths(3, 6)?,
            Portion::Week(number) => nth(number, 7)?,
            Portion::Day(number) => nth(number, 1)?,
            Portion::Weekend(number) => {
                let before = nth(number, 7)?.first.yesterday().ok()?;
                Self::weekend(before.nth_weekday(1, Weekday::Saturday).ok()?, 0)?
            }
        };
        Some((part, part.due(today)))
    }
}

pub fn read(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<Day> {
    let today = scene.today;
    let is_within = cursor.eat("in|within");
    let in_portions = |c: &mut Cursor| {
        let (whole, portion) = (c.attempt(|c| abbreviated(c, lead, scene))).or_else(|| {
            c.attempt(|c| portion(c).and_then(|part| Some((whole(c, scene)?.0, part))))
        })?;
        // On a Saturday, "the end of the week" is in the next one.
        let is_over = !scene.looks_back && whole.close() < today && today <= whole.last;
        let whole = if is_over {
            Stretch::week(today, 1)?
        } else {
            whole
        };
        let (part, due) = whole.portion(portion, today)?;
        Some((part, due, whole))
    };
    let (part, due, whole) = cursor.attempt(in_portions).or_else(|| {
        let whole = (cursor.attempt(|c| around_a_day(c, scene)))
            .or_else(|| alone(cursor, lead, is_within, scene))?;
        Some((whole, whole.due(today), whole))
    })?;
    if part.first == part.last {
        return Some(Day::On(part.first));
    }
    let is_past = whole.last < today && !scene.looks_back;
    Some(if is_past {
        Day::Unplaced
    } else {
        Day::Over(part, due.max(today))
    })
}

/// A run with no "early" or "end of", which is a date only if something marks it as one.
fn alone(cursor: &mut Cursor, lead: Lead, is_within: bool, scene: Scene) -> Option<Stretch> {
    let start = *cursor;
    let (whole, is_marked) = whole(cursor, scene)?;
    let is_month = days_between(whole.first, whole.last) < 31;
    let is_introduced = is_within || matches!(lead, Lead::By | Lead::On | Lead::After);
    let is_clear = if start.sees("the weekend") {
        lead != Lead::None
    } else if is_marked {
        scene.looks_back || is_month || lead == Lead::By || start.sees("next quarter|next year")
    } else if start.sees("week|weekend|month|quarter|year|the week|the month|the quarter|the year")
    {
        false
    } else if scene.looks_back {
        (is_within && is_month) || (is_introduced && stands_alone(cursor))
    } else {
        (lead == Lead::By || (is_within && is_month)) && stands_alone(cursor)
    };
    // "The last week of term" and "the next year or two" belong to something else.
    let is_bound = start.sees("the") && cursor.sees("of");
    let is_amount = numbers::figures(&start.peek()?.text).is_some() && !scene.looks_back;
    (is_clear && !is_bound && !is_amount).then_some(whole)
}

/// Reads `next X`, `the X after next` and the like, where `unit` reads X.
pub fn steps<T>(cursor: &mut Cursor, unit: impl Fn(&mut Cursor) -> Option<T>) -> Option<(i8, T)> {
    let shift = Shift::read(cursor);
    cursor.eat("the|calendar");
    let unit = unit(cursor)?;
    let twice = cursor.choose(&[("after next", 2), ("before last", -2)]);
    Some((
        twice.or((shift != Shift::Unsaid).then_some(shift.steps()))?,
        unit,
    ))
}

/// A week, month, quarter, season or year, and whether a "next" or a year says which.
fn whole(cursor: &mut Cursor, scene: Scene) -> Option<(Stretch, bool)> {
    let today = scene.today;
    let kinds = [
        ("week|wk", Kind::Week),
        ("weekend", Kind::Weekend),
        ("month", Kind::Months(1)),
        ("quarter", Kind::Months(3)),
        ("year", Kind::Months(12)),
    ];
    if let Some(year) = cursor.attempt(|c| {
        c.eat("the year");
        calendar::full_year(c).filter(|&year| year >= 1970 && stands_alone(c))
    }) {
        return Some((Stretch::from_month(year, 1, 12)?, false));
    }
    let is_coming = cursor.sees("this coming|the coming|coming");
    let stepped = cursor.attempt(|c| steps(c, |c| c.choose(&kinds)));
    let relative = stepped.or_else(|| {
        cursor.attempt(|c| {
            c.eat("the");
            Some((0, c.choose(&kinds)?))
        })
    });
    if let Some((ahead, kind)) = relative {
        let stretch = match kind {
            Kind::Week => Stretch::week(today, ahead)?,
            Kind::Months(length) => Stretch::months(today, length, ahead)?,
            Kind::Weekend if is_coming => Stretch::weekend(today, 0)?,
            Kind::Weekend => {
                let is_unbegun = scene.looks_back && Stretch::weekend(today, 0)?.first > today;
                Stretch::weekend(today, ahead - i8::from(ahead == 0 && is_unbegun))?
            }
        };
        return Some((stretch, stepped.is_some()));
    }
    if let Some(month) = cursor.word(month_in_figures) {
        return Some((month, scene.looks_back));
    }
    yearly(cursor, scene, |c| {
        let season = |c: &mut Cursor| {
            let month = c.choose(&SEASONS)?;
            let is_southern = zone::is_southern(scene.now.time_zone());
            Some(if is_southern { (month + 6) % 12 } else { month })
        };
        let month = c
            .word(calendar::month)
            .and_then(|month| i8::try_from(month).ok());
        (month.map(|month| (month, 1)))
            .or_else(|| Some((season(c).or_else(|| c.choose(&QUARTERS))?, 3)))
    })
}

/// Months that come round every year. `name` reads the first of them and their number.
fn yearly(
    cursor: &mut Cursor,
    scene: Scene,
    name: impl Fn(&mut Cursor) -> Option<(i8, i8)>,
) -> Option<(Stretch, bool)> {
    let shift = Shift::read(cursor);
    cursor.eat("the month of|the");
    // "This may take a while."
    let may_be_verb = cursor.sees("may|march|fall|spring");
    let (month, length) = name(cursor)?;
    let year = calendar::year(cursor, scene);
    let is_marked =
        year.is_some() || (shift != Shift::Unsaid && (!may_be_verb || stands_alone(cursor)));
    let stretch = scene.yearly(year, shift, |year| Stretch::from_month(year, month, length))?;
    Some((stretch, is_marked))
}

/// `2027-03`.
fn month_in_figures(word: &str) -> Option<Stretch> {
    let (year, month) = word.split_once('-').filter(|(_, month)| month.len() == 2)?;
    let month = month
        .parse()
        .ok()
        .filter(|month| (1..=12).contains(month))?;
    Stretch::from_month(figures::year(year)?, month, 1)
}

fn portion(cursor: &mut Cursor) -> Option<Portion> {
    let numbered = cursor.attempt(|c| {
        let nth = calendar::nth(c)?;
        let half = if nth == 1 {
            Portion::FirstHalf
        } else {
            Portion::SecondHalf
        };
        let portions = [
            ("week", Portion::Week(nth)),
            ("weekend", Portion::Weekend(nth)),
            ("day", Portion::Day(nth)),
            ("half", half),
        ];
        c.choose(&portions).filter(|_| c.eat("of|in"))
    });
    numbered.or_else(|| {
        cursor.eat("the");
        cursor.choose(&[
            ("start of|beginning of|early in|early", Portion::Start),
            ("middle of|mid", Portion::Middle),
            ("end of|late in|late", Portion::End),
        ])
    })
}

/// "EOM", "month end", "mid-March".
fn abbreviated(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<(Stretch, Portion)> {
    let today = scene.today;
    if cursor.eat("eow") {
        return Some((Stretch::week(today, 0)?, Portion::End));
    }
    if cursor.eat("midweek|mid-week") {
        return Some((Stretch::week(today, 0)?, Portion::Middle));
    }
    let ends = [
        ("eom|month end|month-end", 1),
        ("eoq", 3),
        ("eoy|year end|year-end", 12),
    ];
    let is_clear = lead != Lead::None || cursor.sees("eom|eoq|eoy");
    if let Some(length) = cursor.choose(&ends) {
        return is_clear.then_some((Stretch::months(today, length, 0)?, Portion::End));
    }
    let month = |c: &mut Cursor| {
        let month = c.word(|word| calendar::month(word.strip_prefix("mid-")?))?;
        Some((month.try_into().ok()?, 1))
    };
    Some((yearly(cursor, scene, month)?.0, Portion::Middle))
}

/// "The week of March 8", "the weekend before Christmas".
fn around_a_day(cursor: &mut Cursor, scene: Scene) -> Option<Stretch> {
    cursor.eat("the");
    let kind = cursor.choose(&[("week", Kind::Week), ("weekend", Kind::Weekend)])?;
    let links = [
        ("of|starting on|starting|commencing|beginning", 0),
        ("before", -1),
        ("after", 1),
    ];
    let side = cursor.choose(&links)?;
    let date = (cursor.attempt(|c| holiday::date(c, Lead::On, scene)))
        .or_else(|| calendar::date(cursor, Lead::On, scene)?.due())?;
    if kind == Kind::Week {
        return Stretch::week(date, side);
    }
    let is_unbegun = Stretch::weekend(date, 0)?.first > date;
    Stretch::weekend(date, side - i8::from(side == 1 && is_unbegun))
}
