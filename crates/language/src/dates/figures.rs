//! Dates written with separators: `2027-03-05`, `25/12/27`, `5-Mar-2027`, `5mar27`, `12/25`.
//!
//! Fractions, scores, versions and ranges are written the same way, so the less a form says for
//! itself, the more its surroundings must.

use jiff::ZonedDateTime;

use super::calendar::{Named, month};
use super::day::weekday_named;
use super::phrase::Lead;
use super::scene::Scene;
use super::zone::{Order, order};
use super::{is_followed_as_a_day, stands_alone};
use crate::cursor::Cursor;
use crate::numbers::{figures, ordinal_in_figures};

/// No date in one word is longer than `wednesday-september-30th-2027`.
const LONGEST_BYTES: usize = 32;
const SEPARATORS: &str = "-/.\\_";
/// Near these, figures with separators name a release or a result.
const BEFORE_A_CODE: &str = "version|v|release|upgrade|update|install|build|run|runs|running|test|\
    tested|works|fails|ubuntu|section|chapter|page|pages|item|items|score|scored|won|lost|ratio";

pub fn is_near_a_code(cursor: &Cursor) -> bool {
    cursor.behind().take(4).any(|word| word.is(BEFORE_A_CODE))
}

/// The inner `None` is a date whose order of day and month cannot be told.
pub fn date(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<Option<Named>> {
    let start = *cursor;
    if let Some(found) = cursor.attempt(|c| spaced(c, lead, scene)) {
        return Some(found);
    }
    let word = cursor.word(|word| (word.len() <= LONGEST_BYTES).then_some(word))?;
    word.contains(|c: char| c.is_ascii_digit()).then_some(())?;
    if word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_digit()) {
        let named = numeric(&[&word[..4], &word[4..6], &word[6..]], scene)
            .or_else(|| numeric(&[&word[..2], &word[2..4], &word[4..]], scene));
        return named.filter(|_| lead.introduces_a_day());
    }
    let word = &*word.replace(['–', '‑', '‐'], "-");
    let mut fields = fields(word)?;
    if weekday_named(fields.first()?).is_some() {
        fields.remove(0);
    }
    if fields.iter().any(|field| month(field).is_some()) {
        let mut named = with_month_name(&fields)?;
        named.year = named.year.or_else(|| cursor.word(year));
        return Some(Some(named));
    }

    let separator = word.chars().find(|&c| SEPARATORS.contains(c))?;
    if fields.len() == 2
        && separator == '/'
        && let Some(year) = cursor.word(|word| year(word).map(|_| word))
    {
        fields.push(year);
    }
    let is_code = is_near_a_code(&start);
    let is_padded = fields.iter().all(|field| field.len() == 2);
    let is_alone = is_followed_as_a_day(cursor);
    let is_clear = match fields[..] {
        [first, _, last] if first.len() == 4 || last.len() == 4 => true,
        [_, _, _] if separator == '/' => true,
        [_, _, _] => {
            !is_code && (lead.introduces_a_day() || (separator == '-' && (is_padded || is_alone)))
        }
        [first, second] => {
            let (a, b) = (figures(first)?, figures(second)?);
            let is_fraction = !word.starts_with('0') && a <= b && [2, 3, 4, 5, 8, 10].contains(&b);
            let has_day = a.max(b) > 12;
            let is_likely = match (separator, lead) {
                ('/', Lead::On | Lead::Date) => is_alone || !is_fraction,
                ('/', Lead::By | Lead::For) => is_alone && (!is_code || !is_fraction),
                ('/', _) => {
                    is_alone && !is_code && (has_day || is_padded || a != b && !is_fraction)
                }
                // After a weekday, `7.30` and `9-17` are times.
                ('.', Lead::On) if !start.follows("on") => is_alone && second.len() == 1,
                (_, Lead::On) => {
                    start.follows("on")
                        && is_alone
                        && !is_code
                        && (second.len() == 2 || cursor.at_pause() || cursor.sees("at|please"))
                }
                _ => false,
            };
            is_likely && word != "24/7"
        }
        _ => false,
    };
    is_clear.then(|| numeric(&fields, scene))?
}

/// `2027 03 05` and `5 / 3 / 2027`.
fn spaced(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<Option<Named>> {
    let mut field = || cursor.word(|word| figures(word).map(|_| word));
    let fields = [field()?, field()?, field()?];
    let has_year = year(fields[0]).or(year(fields[2])).is_some();
    (has_year && (lead.introduces_a_day() || stands_alone(cursor)))
        .then(|| numeric(&fields, scene))?
}

/// The runs of figures and of letters in a word. An ordinal's ending stays with its figures.
fn fields(word: &str) -> Option<Vec<&str>> {
    word.is_ascii().then_some(())?;
    let mut fields = Vec::new();
    for mut rest in word.split(|c| SEPARATORS.contains(c) || ",'".contains(c)) {
        while let Some(first) = rest.chars().next() {
            let changes = |c: char| c.is_ascii_digit() != first.is_ascii_digit();
            let end = rest.find(changes).unwrap_or(rest.len());
            let is_ordinal = rest.get(..end + 2).and_then(ordinal_in_figures).is_some();
            let (field, after) = rest.split_at(if is_ordinal { end + 2 } else { end });
            fields.push(field);
            rest = after;
        }
    }
    Some(fields)
}

fn with_month_name(fields: &[&str]) -> Option<Named> {
    let month = fields.iter().find_map(|field| month(field))?;
    let is_number = |field: &&str| self::month(field).is_none();
    let numbers: Vec<_> = fields.iter().copied().filter(is_number).collect();
    let (day, year) = match numbers[..] {
        _ if numbers.len() + 1 != fields.len() => return None,
        [day] => (day, None),
        [first, day] if year(first).is_some() => (day, year(first)),
        [day, last] => (day, Some(year(last).or(short_year(last))?)),
        _ => return None,
    };
    let day = figures(day).or(ordinal_in_figures(day))?;
    (1..=31)
        .contains(&day)
        .then_some(Named { year, month, day })
}

fn numeric(fields: &[&str], scene: Scene) -> Option<Option<Named>> {
    let by_zone = || order(scene.now.time_zone());
    let (first, second, year, order) = match *fields {
        [first, a, b] if first.len() == 4 => (a, b, Some(year(first)?), Some(Order::MonthFirst)),
        [a, b, last] => (a, b, Some(year(last).or(short_year(last))?), by_zone()),
        [a, b] => (a, b, None, by_zone()),
        _ => return None,
    };
    let (month, day) = match (figures(first)?, figures(second)?, order) {
        _ if first.len().max(second.len()) > 2 => return None,
        (month @ 1..=12, day @ 13..=31, _) | (day @ 13..=31, month @ 1..=12, _) => (month, day),
        (month @ 1..=12, day @ 1..=12, Some(Order::MonthFirst)) => (month, day),
        (day @ 1..=12, month @ 1..=12, Some(Order::DayFirst)) => (month, day),
        (month @ 1..=12, day @ 1..=12, None) if month == day => (month, day),
        (1..=12, 1..=12, None) => return Some(None),
        _ => return None,
    };
    Some(Some(Named { year, month, day }))
}

pub fn year(word: &str) -> Option<i16> {
    figures(word).filter(|year| (1500..2200).contains(year))
}

pub fn short_year(word: &str) -> Option<i16> {
    let year = figures(word).filter(|_| word.len() == 2)?;
    Some(year + if year < 50 { 2000 } else { 1900 })
}

/// `2027-03-05T15:00`, with or without an offset.
pub fn moment(word: &str, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    matches!(word.find('t'), Some(8 | 10)).then_some(())?;
    let zone = now.time_zone().clone();
    match word.parse::<jiff::Timestamp>() {
        Ok(instant) => Some(instant.to_zoned_datetime(zone)),
        Err(_) => {
            let local: jiff::civil::DateTime = word.parse().ok()?;
            local.to_zoned_datetime(zone).ok()
        }
    }
}
