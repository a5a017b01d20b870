//! The time, which everything else is given as an argument.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, ZonedDateTime};
use protocol::Moment;

pub fn now() -> ZonedDateTime {
    ZonedDateTime::now()
}

pub fn local(moment: Moment) -> ZonedDateTime {
    moment.in_zone(&TimeZone::system())
}

/// `seconds` may be negative.
pub fn later(time: &ZonedDateTime, seconds: f64) -> ZonedDateTime {
    let moved = SignedDuration::try_from_secs_f64(seconds).and_then(|by| time.checked_add(by));
    moved.unwrap_or_else(|_| time.clone())
}
