//! Dates and to-dos, through the crate's public functions.

mod dates;
mod properties;
mod todos;

use jiff::ZonedDateTime;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

/// Wednesday morning. The clocks go forward on Sunday the 28th.
const NOW: &str = "2027-03-03T10:00";

#[cfg(test)]
fn berlin(time: &str) -> ZonedDateTime {
    let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
    time.parse::<DateTime>()
        .unwrap()
        .to_zoned_datetime(zone)
        .unwrap()
}
