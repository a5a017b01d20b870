//! Times and spans, as flags take them.

use std::ops::Range;

use clap::Args;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use protocol::Moment;

use crate::Usage;

#[derive(Args)]
pub struct At {
    /// As if said at this time, such as 2027-03-05T09:30; without an offset it is local
    #[arg(long, value_name = "TIME", value_parser = moment)]
    pub at: Option<Moment>,
}

impl At {
    /// This terminal's zone may not be the daemon's.
    pub fn or_now(&self) -> Moment {
        self.at.unwrap_or((&ZonedDateTime::now()).into())
    }
}

#[derive(Args, Default)]
pub struct Span {
    /// From this time or day on, such as 2027-03-05T09:30 or "last Monday"
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// Up to this time, or to the end of this day
    #[arg(long, value_name = "TIME")]
    pub until: Option<String>,
    /// Within a period, such as "yesterday afternoon", "August" or "the last 10 minutes"
    #[arg(long, value_name = "PERIOD", conflicts_with_all = ["since", "until"])]
    pub during: Option<String>,
}

impl Span {
    /// Its first moment, and the first after it.
    pub fn resolve(&self, now: Moment) -> Result<[Option<Timestamp>; 2], Usage> {
        let now = now.in_zone(&TimeZone::system());
        let end = |text: &Option<String>, end: usize| match (text, &self.during) {
            (Some(text), _) => extent(text, &now, language::find_bound).map(|ends| Some(ends[end])),
            (_, Some(text)) => extent(text, &now, whole_period).map(|ends| Some(ends[end])),
            _ => Ok(None),
        };
        match [end(&self.since, 0)?, end(&self.until, 1)?] {
            [Some(from), Some(until)] if from >= until => Err(Usage(
                "that span is empty: it must end after it begins".into(),
            )),
            ends => Ok(ends),
        }
    }
}

/// An exact time has no length.
fn extent(
    text: &str,
    now: &ZonedDateTime,
    read: fn(&str, &ZonedDateTime) -> Option<Range<Timestamp>>,
) -> Result<[Timestamp; 2], Usage> {
    if let Ok(exact) = moment(text) {
        let next_day = exact
            .in_zone(&TimeZone::system())
            .tomorrow()
            .ok()
            .filter(|_| !text.contains(':'));
        return Ok([
            exact.instant(),
            next_day.map_or(exact.instant(), |day| day.timestamp()),
        ]);
    }
    let unknown = || {
        Usage(format!(
            "\"{text}\" is not a past time; write it like 2027-03-05T09:30, yesterday or \"last week\""
        ))
    };
    read(text.trim(), now)
        .map(|extent| [extent.start, extent.end])
        .ok_or_else(unknown)
}

fn whole_period(text: &str, now: &ZonedDateTime) -> Option<Range<Timestamp>> {
    let whole = |text: String| {
        language::find_period(&text, now).filter(|period| period.bytes == (0..text.len()))
    };
    let period = ["", "in ", "on "]
        .iter()
        .find_map(|lead| whole(format!("{lead}{text}")))?;
    Some(period.from..period.until)
}

fn moment(text: &str) -> Result<Moment, String> {
    let local = || {
        let time = text
            .parse::<jiff::civil::DateTime>()?
            .to_zoned_datetime(TimeZone::system())?;
        Ok(Moment::from(&time))
    };
    let parsed = text.parse().or_else(|_| local());
    parsed.map_err(|_: jiff::Error| {
        "write it like 2027-03-05, 2027-03-05T09:30 or 2027-03-05T09:30:00+01:00".into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_of_a_span_have_no_slack() {
        let now = moment("2027-03-10T16:00").unwrap();
        for (since, until, expected) in [
            ("2pm", "3pm", ["2027-03-10T14:00", "2027-03-10T15:00"]),
            (
                "a year ago",
                "2 weeks ago",
                ["2026-03-10T16:00", "2027-02-24T16:00"],
            ),
            ("January", "yesterday", ["2027-01-01", "2027-03-10"]),
            ("last week", "last week", ["2027-03-01", "2027-03-08"]),
            ("2027-03-05", "2027-03-05", ["2027-03-05", "2027-03-06"]),
        ] {
            let span = Span {
                since: Some(since.into()),
                until: Some(until.into()),
                during: None,
            };
            assert_eq!(
                span.resolve(now).unwrap(),
                expected.map(|end| Some(moment(end).unwrap().instant())),
                "{since}"
            );
        }
    }
}
