//! The days that movable feasts are counted from, in the calendars that they belong to.
//!
//! Easter and the Hebrew year are fixed by arithmetic. Islamic months begin when the moon is seen,
//! so the arithmetical calendar used here can be a day or two away from local practice.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday, date};

const DAY_ONE: Date = date(1, 1, 1);
/// The first days of these calendars, counted from [`DAY_ONE`].
const HEBREW_EPOCH: i64 = -1_373_428;
const ISLAMIC_EPOCH: i64 = 227_013;

fn nth_day(days: i64) -> Option<Date> {
    DAY_ONE
        .checked_add(jiff::Span::new().try_days(days).ok()?)
        .ok()
}

/// The Sunday after the first full moon of spring, as the Gregorian calendar reckons it.
pub fn easter(year: i16) -> Option<Date> {
    let (cycle, century) = (year % 19, year / 100);
    let moon = (19 * cycle + 15 + century - century / 4 - (8 * century + 13) / 25) % 30;
    let moon = moon - i16::from(moon == 29 || (moon == 28 && cycle > 10));
    let full_moon = Date::new(year, 3, 21).ok()?.checked_add(moon.days()).ok()?;
    full_moon.nth_weekday(1, Weekday::Sunday).ok()
}

/// The day of the mean new moon that opens a Hebrew year, unless that weekday is barred.
fn hebrew_days_before(year: i64) -> i64 {
    let months = (235 * year - 234).div_euclid(19);
    let days = 29 * months + (12_084 + 13_753 * months).div_euclid(25_920);
    days + i64::from((3 * (days + 1)).rem_euclid(7) < 3)
}

pub fn rosh_hashanah(year: i16) -> Option<Date> {
    let [before, this, next] =
        [3760, 3761, 3762].map(|era| hebrew_days_before(i64::from(year) + era));
    // No year may have 356 or 382 days.
    let delay = if next - this == 356 {
        2
    } else {
        i64::from(this - before == 382)
    };
    nth_day(HEBREW_EPOCH + this + delay)
}

/// The 25th of Kislev. The month before it has a 30th day in years of 355 and 385 days.
pub fn hanukkah(year: i16) -> Option<Date> {
    let new_year = rosh_hashanah(year)?;
    let length = new_year.until(rosh_hashanah(year + 1)?).ok()?.get_days();
    new_year
        .checked_add((83 + i32::from(length % 10 == 5)).days())
        .ok()
}

/// The first day of an Islamic month, the first time that it falls in `year`.
pub fn islamic_month(year: i16, month: i8) -> Option<Date> {
    let month = i64::from(month);
    let estimate = (i64::from(year) - 622) * 33 / 32;
    let in_era = |era: i64| (era - 1) * 354 + (3 + 11 * era) / 30 + 29 * (month - 1) + month / 2;
    (estimate - 2..=estimate + 2)
        .filter_map(|era| nth_day(ISLAMIC_EPOCH + in_era(era)))
        .find(|day| day.year() == year)
}

/// The first new moon from January 21st on, in Beijing.
pub fn lunar_new_year(year: i16) -> Option<Date> {
    // Lunations count from the new moon of January 6th, 2000. The terms correct for the orbits.
    let new_moon = |lunation: i32| {
        let n = f64::from(lunation);
        let sun = (2.5534 + 29.105_356_7 * n).to_radians();
        let moon = (201.5643 + 385.816_935_28 * n).to_radians();
        let node = (160.7108 + 390.670_502_84 * n).to_radians();
        let correction = -0.4072 * moon.sin()
            + 0.1724 * sun.sin()
            + 0.0161 * (2.0 * moon).sin()
            + 0.0104 * (2.0 * node).sin()
            + 0.0074 * (moon - sun).sin()
            - 0.0051 * (moon + sun).sin();
        nth_day((730_124.597_66 + 29.530_588_861 * n + correction + 8.0 / 24.0).floor() as i64)
    };
    let earliest = Date::new(year, 1, 21).ok()?;
    let estimate = (f64::from(year - 2000) * 12.3685).floor() as i32;
    (estimate..estimate + 4)
        .filter_map(new_moon)
        .find(|&day| day >= earliest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(reckon: impl Fn(i16) -> Option<Date>, days: &str) {
        for day in days.split(' ') {
            let day: Date = day.parse().unwrap();
            assert_eq!(reckon(day.year()), Some(day));
        }
    }

    #[test]
    fn easter_is_right_at_its_extremes_and_exceptions() {
        check(
            easter,
            "1818-03-22 1954-04-18 1981-04-19 2027-03-28 2038-04-25",
        );
    }

    #[test]
    fn other_calendars_give_their_known_days() {
        check(rosh_hashanah, "2023-09-16 2024-10-03 2025-09-23 2026-09-12");
        check(hanukkah, "2023-12-08 2024-12-26 2025-12-15");
        check(
            |year| islamic_month(year, 10),
            "2022-05-02 2023-04-21 2025-03-30",
        );
        check(
            lunar_new_year,
            "2023-01-22 2024-02-10 2025-01-29 2026-02-17 2027-02-06",
        );
    }
}
