//! Days named by their place in the calendar: "March fifth", "the 21st", "the last Friday in May".
//!
//! "May", "march" and "second" are ordinary words too, so a date made of them needs a further sign:
//! a preposition, a year, or no noun after it.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::day::weekday;
use super::phrase::Lead;
use super::scene::{Scene, Shift, days_between};
use super::stretch::Stretch;
use super::when::Day;
use super::{figures, is_followed_as_a_day, sees_figure, stands_alone};
use crate::cursor::Cursor;
use crate::numbers::{self, cardinal, ordinal};

const MONTHS: &str = "january february march april may june july august september october \
                      november december";
const CENTURIES: [(&str, i16); 6] = [
    ("fifteen", 1500),
    ("sixteen", 1600),
    ("seventeen", 1700),
    ("eighteen", 1800),
    ("nineteen", 1900),
    ("twenty", 2000),
];
/// For a date this near, a weekday that is one day out is a slip of the tongue.
const SLIP_DAYS: i32 = 10;
const ALSO_VERBS: &str = "may|march|mar";
const AFTER_AN_HOUR: &str = "am|a.m|a m|pm|p.m|p m|o'clock";
const AFTER_A_COUNT: &str = "minutes|hours|days|weeks|months|years|times|percent";

#[derive(Clone, Copy)]
pub struct Named {
    pub year: Option<i16>,
    pub month: i16,
    pub day: i16,
}

impl Named {
    fn place(self, shift: Shift, weekday: Option<Weekday>, scene: Scene) -> Option<Date> {
        let in_year =
            |year| Date::new(year, self.month.try_into().ok()?, self.day.try_into().ok()?).ok();
        let on_weekday = [Shift::Unsaid, Shift::Past]
            .into_iter()
            .filter(|_| weekday.is_some())
            .filter_map(|shift| scene.yearly_day(self.year, shift, in_year))
            .find(|date| Some(date.weekday()) == weekday);
        on_weekday.or_else(|| scene.yearly_day(self.year, shift, in_year))
    }
}

pub fn date(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<Day> {
    if let Some(date) = cursor.attempt(|c| nth_weekday(c, scene)) {
        return Some(Day::On(date));
    }
    if cursor.sees("this month|next month|last month") {
        return day_of_month(cursor, true, None, scene).map(Day::On);
    }
    let has_year_first = year(&mut cursor.clone(), scene).is_some();
    let shift = if has_year_first {
        Shift::Unsaid
    } else {
        Shift::read(cursor)
    };
    let weekday = weekday(cursor);
    // The "next" of "next Friday, May 12" is the Friday's, and does not mean next year.
    let shift = if weekday.is_some() && shift.steps() > 0 {
        Shift::This
    } else {
        shift
    };
    let lead = if weekday.is_some() { Lead::On } else { lead };
    let is_introduced = lead.introduces_a_day();
    let named = (cursor.attempt(|c| figures::date(c, lead, scene)))
        .or_else(|| cursor.attempt(|c| year_first(c, scene).map(Some)))
        .or_else(|| cursor.attempt(|c| month_first(c, is_introduced, scene).map(Some)))
        .or_else(|| cursor.attempt(|c| day_first(c, is_introduced, scene).map(Some)));
    let Some(named) = named else {
        (weekday.is_some() || shift == Shift::Unsaid).then_some(())?;
        return day_of_month(cursor, is_introduced, weekday, scene).map(Day::On);
    };
    let weekday = weekday.or_else(|| weekday_behind(cursor, named?, scene));
    let date = named.and_then(|named| named.place(shift, weekday, scene));
    Some(date.map_or(Day::Unplaced, Day::On))
}

/// The "Friday" of "March 5, Friday", if that date is one.
fn weekday_behind(cursor: &mut Cursor, named: Named, scene: Scene) -> Option<Weekday> {
    cursor.attempt(|c| {
        let weekday = weekday(c)?;
        let date = named.place(Shift::Unsaid, Some(weekday), scene)?;
        (date.weekday() == weekday).then_some(weekday)
    })
}

pub fn month(word: &str) -> Option<i16> {
    let is_cut = word.len() == 3 || word == "sept";
    let is_named = |name: &str| word == name || (is_cut && name.starts_with(word));
    (1..)
        .zip(MONTHS.split(' '))
        .find(|(_, name)| is_named(name))
        .map(|(month, _)| month)
}

/// "2027 March 5", "next year on March 5".
fn year_first(cursor: &mut Cursor, scene: Scene) -> Option<Named> {
    let year = year(cursor, scene)?;
    cursor.eat("on");
    let named = (cursor.attempt(|c| month_first(c, true, scene)))
        .or_else(|| day_first(cursor, false, scene))?;
    named.year.is_none().then_some(Named {
        year: Some(year),
        ..named
    })
}

/// "March 5", "March the fifth, 2027", "in March on the 5th".
fn month_first(cursor: &mut Cursor, is_introduced: bool, scene: Scene) -> Option<Named> {
    let is_within = cursor.eat("in");
    let is_name = cursor.at > 0 && cursor.peek()?.is_capitalised && !cursor.sees("may");
    let may_be_verb = cursor.sees(ALSO_VERBS) && !is_introduced && !is_name;
    let has_subject = cursor.follows("i|we|you|he|she|it|they|to");
    let month = cursor.word(month)?;
    let is_apart = cursor.at_pause();
    (cursor.eat("on the") || !is_within).then_some(())?;
    cursor.eat("the");
    let is_written_ordinal = sees_figure(cursor) && ordinal(&mut cursor.clone()).is_some();
    let may_be_year = full_year(&mut cursor.clone()).is_some();
    let day = day_number(cursor)?;
    let year = year_of_date(cursor, scene);
    let is_clear =
        is_written_ordinal || year.is_some() || (is_followed_as_a_day(cursor) && !has_subject);
    let is_joined = !is_apart || is_written_ordinal || cursor.at_pause();
    let is_likely = !may_be_year && (is_clear || !may_be_verb) && is_joined;
    (year.is_some() || is_likely).then_some(Named { year, month, day })
}

/// "5 March", "the fifth of March 2027".
fn day_first(cursor: &mut Cursor, is_introduced: bool, scene: Scene) -> Option<Named> {
    let has_article = cursor.eat("the");
    let is_written_ordinal = sees_figure(cursor) && ordinal(&mut cursor.clone()).is_some();
    let day = day_number(cursor)?;
    let is_apart = cursor.at_pause();
    let is_linked =
        cursor.eat("day of|day in|of") || (has_article && is_written_ordinal && cursor.eat("in"));
    let may_be_verb = cursor.sees(ALSO_VERBS) && !cursor.peek()?.is_capitalised && !is_linked;
    let month = cursor.word(month)?;
    let year = year_of_date(cursor, scene);
    let is_clear = cursor.at_pause()
        || ((is_introduced || is_written_ordinal) && is_followed_as_a_day(cursor));
    // In "at 5 March 12" the 5 is an hour.
    let has_own_day = !is_linked && !cursor.at_pause() && ordinal(&mut cursor.clone()).is_some();
    let is_likely = (is_clear || !may_be_verb) && (!is_apart || is_written_ordinal) && !has_own_day;
    (year.is_some() || is_likely).then_some(Named { year, month, day })
}

pub fn day_number(cursor: &mut Cursor) -> Option<i16> {
    let day = ordinal(cursor).or_else(|| cardinal(cursor))?;
    let is_other = cursor.sees(AFTER_AN_HOUR) || cursor.sees(AFTER_A_COUNT);
    ((1..=31).contains(&day) && !is_other).then_some(day)
}

/// The year after a day and month, where two figures are enough unless they could be an hour.
fn year_of_date(cursor: &mut Cursor, scene: Scene) -> Option<i16> {
    year(cursor, scene).or_else(|| {
        cursor.attempt(|c| {
            let is_linked = c.eat("of");
            let is_no_hour = |word: &&str| is_linked || !["10", "11", "12"].contains(word);
            let year =
                c.word(|word| Some(word).filter(is_no_hour).and_then(figures::short_year))?;
            is_followed_as_a_day(c).then_some(year)
        })
    })
}

/// "2027", "of 2027", "next year".
pub fn year(cursor: &mut Cursor, scene: Scene) -> Option<i16> {
    cursor.attempt(|c| {
        c.eat("of|in");
        c.eat("the year|year");
        c.attempt(full_year).or_else(|| {
            let shift = Shift::read(c);
            let year = scene.today.year() + i16::from(shift.steps());
            (shift != Shift::Unsaid && c.eat("year")).then_some(year)
        })
    })
}

/// "2027", "twenty twenty-seven", "nineteen oh five", "two thousand and five".
pub fn full_year(cursor: &mut Cursor) -> Option<i16> {
    let in_century = |c: &mut Cursor| {
        c.eat("and");
        cardinal(c).filter(|&year| year < 100)
    };
    let year = if cursor.eat("two thousand") {
        2000 + cursor.attempt(in_century).unwrap_or(0)
    } else if cursor.eat("one thousand") {
        cursor.eat("and");
        1000 + cardinal(cursor).filter(|year| (500..1000).contains(year))?
    } else if let Some(century) = cursor.choose(&CENTURIES) {
        if cursor.eat("hundred") {
            century + cursor.attempt(in_century).unwrap_or(0)
        } else {
            century + numbers::two_digits(cursor, 99)?
        }
    } else {
        cursor.word(figures::year)?
    };
    // "March 5, 1530" is half past three.
    (year >= 1900 || year % 100 >= 60 || year % 5 != 0).then_some(())?;
    (!cursor.sees(AFTER_AN_HOUR) && !cursor.sees(AFTER_A_COUNT)).then_some(year)
}

/// "First" is 1, and "last" is -1.
pub fn nth(cursor: &mut Cursor) -> Option<i8> {
    cursor.eat("the");
    if cursor.eat("last|final") {
        return Some(-1);
    }
    ordinal(cursor)?.try_into().ok()
}

/// This month and those after it, or before it, far enough to hold a Sunday the 31st.
fn months_from(scene: Scene) -> impl Iterator<Item = Date> + Clone {
    let step = if scene.looks_back { -1 } else { 1 };
    scene.today.first_of_month().series(step.months()).take(24)
}

fn is_in_view(date: Date, scene: Scene) -> bool {
    date == scene.today || (date < scene.today) == scene.looks_back
}

/// "The first Monday of next month", "the last Friday in March", "the second Sunday".
fn nth_weekday(cursor: &mut Cursor, scene: Scene) -> Option<Date> {
    let nth = nth(cursor).filter(|_| !cursor.at_pause())?;
    let weekday = weekday(cursor)?;
    let in_month = |month: Date| month.nth_weekday_of_month(nth, weekday).ok();
    let is_any_month = cursor.eat("of the month|in the month");
    let month = cursor.attempt(|c| {
        c.eat("of|in");
        Stretch::month(c, scene)
    });
    if let Some(month) = month {
        return in_month(month.first);
    }
    (is_any_month || (nth > 0 && cursor.at_pause())).then_some(())?;
    months_from(scene)
        .filter_map(in_month)
        .find(|&date| is_in_view(date, scene))
}

/// The "and second columns" of "by the first and second columns".
fn opens_a_list(mut cursor: Cursor) -> bool {
    let mut items = 0;
    let item = |c: &mut Cursor| {
        c.eat("and|or|to");
        nth(c)
    };
    while items < 4 && cursor.attempt(item).is_some() {
        items += 1;
    }
    items > 0 && !stands_alone(&cursor) && !cursor.sees("of")
}

/// "The 21st", "Monday the 13th", "Monday 13", "the fifth of next month".
fn day_of_month(
    cursor: &mut Cursor,
    is_introduced: bool,
    weekday: Option<Weekday>,
    scene: Scene,
) -> Option<Date> {
    let month_before = cursor.attempt(|c| {
        c.sees("this month|next month|last month").then_some(())?;
        let month = Stretch::month(c, scene);
        c.eat("on");
        month
    });
    let is_after_on = cursor.follows("on") && !figures::is_near_a_code(cursor);
    let has_article = cursor.eat("the");
    let is_written = sees_figure(cursor);
    let is_ordinal = ordinal(&mut cursor.clone()).is_some();
    let day = i8::try_from(day_number(cursor)?).ok()?;
    let on_day = |month: Date| month.with().day(day).build().ok();
    let month_after = cursor.attempt(|c| {
        let is_marked = is_after_on || (is_ordinal && (has_article || is_written));
        (c.eat("day of|of") || is_marked).then_some(())?;
        (Shift::read(&mut c.clone()) != Shift::Unsaid).then(|| Stretch::month(c, scene))?
    });
    if let Some(month) = month_after.or(month_before.filter(|_| is_ordinal)) {
        return on_day(month.first);
    }

    // "On the second" is a date, but "take the second" and "on the second floor" are not.
    let signs = [is_introduced, has_article, is_written || day > 12];
    let is_likely = signs.iter().filter(|&&sign| sign).count() > 1;
    let weekday = weekday.or_else(|| (is_likely && is_ordinal).then(|| self::weekday(cursor))?);
    let is_clear = if is_ordinal {
        cursor.eat("of the month|day of the month")
            || (is_likely
                && (weekday.is_some() || (is_followed_as_a_day(cursor) && !opens_a_list(*cursor))))
    } else {
        let is_marked = weekday.is_some()
            || (is_introduced && has_article && is_written)
            || (is_after_on && is_written && (cursor.peek().is_none() || cursor.sees("at")));
        is_marked
            && (day > 12 || (has_article && weekday.is_some()))
            && is_followed_as_a_day(cursor)
    };
    is_clear.then_some(())?;

    let mut in_view = months_from(scene)
        .filter_map(on_day)
        .filter(|&date| is_in_view(date, scene));
    let fits = |date: &Date| weekday.is_none_or(|weekday| date.weekday() == weekday);
    let distance = |date: Date| days_between(scene.today, date).abs();
    let is_slip = |&date: &Date| {
        let mut neighbours = [date.yesterday(), date.tomorrow()].into_iter().flatten();
        distance(date) <= SLIP_DAYS && neighbours.any(|date| fits(&date))
    };
    let nearest = in_view.clone().next()?;
    (Some(nearest).filter(|date| fits(date) || is_slip(date)))
        .or_else(|| on_day(scene.today).filter(|date| fits(date) && !scene.looks_back))
        .or_else(|| in_view.find(fits))
}
