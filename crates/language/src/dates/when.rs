//! What has been said about a time, and the moment that it comes to.
//!
//! Speakers leave out the day or the half of the day, and mean the nearest one that makes sense.
//! Days are counted on the calendar before the zone is applied, so a change of the clocks never
//! moves "tomorrow at nine".

use std::ops::Range;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use protocol::Due;

use super::clock::Clock;
use super::daypart::{DAWN, DayPart};
use super::stretch::Stretch;

const LAST_SECOND: Clock = Clock {
    hour: 23,
    minute: 59,
    second: 59,
    is_exact: true,
};

#[derive(Clone)]
pub enum Day {
    On(Date),
    /// "Next week", and the day of it on which something would be due.
    Over(Stretch, Date),
    /// "In twenty minutes", which leaves no room for a clock time.
    Exactly(ZonedDateTime),
    /// "Every Monday", "February 30th", and "01/02" where the order is unknown.
    Unplaced,
}

impl Day {
    pub fn due(&self) -> Option<Date> {
        match self {
            Self::On(date) | Self::Over(_, date) => Some(*date),
            Self::Exactly(moment) => Some(moment.date()),
            Self::Unplaced => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct When {
    pub day: Option<Day>,
    pub clock: Option<Clock>,
    /// The "3pm" of "from 2 to 3pm".
    pub end: Option<Clock>,
    pub part: Option<DayPart>,
    /// The zone that the clock time was given in.
    pub zone: Option<TimeZone>,
}

impl When {
    pub fn has_day(&self) -> bool {
        self.day.is_some()
    }

    pub fn is_unplaced(&self) -> bool {
        matches!(self.day, Some(Day::Unplaced))
    }

    /// Takes in `other` if it tells something new and nothing twice.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let is_exact = |when: &Self| matches!(when.day, Some(Day::Exactly(_)));
        let clashes = (self.day.is_some() && other.day.is_some())
            || (self.clock.is_some() && other.clock.is_some())
            || (self.part.is_some() && other.part.is_some())
            || is_exact(self)
            || is_exact(other);
        if !clashes {
            self.inherit(other);
        }
        !clashes
    }

    /// Takes from `other` whatever is still unsaid here.
    pub fn inherit(&mut self, other: &Self) {
        self.day = self.day.take().or_else(|| other.day.clone());
        if self.clock.is_none() {
            (self.clock, self.end) = (other.clock, other.end);
        }
        self.part = self.part.or(other.part);
        self.zone = self.zone.take().or_else(|| other.zone.clone());
    }

    /// The due date: the first reading that is not yet past.
    pub fn resolve(&self, now: &ZonedDateTime) -> Option<Due> {
        let today = now.date();
        let days = match &self.day {
            Some(Day::Exactly(moment)) => return Some(Due::Time(moment.into())),
            Some(day) => vec![day.due()?],
            None => vec![today, today.tomorrow().ok()?],
        };
        let Some(clock) = self
            .clock
            .or((self.part == Some(DayPart::End)).then_some(LAST_SECOND))
        else {
            let morning_has_begun = self.part == Some(DayPart::Morning) && now.hour() >= DAWN;
            let day = if morning_has_begun {
                days.last()
            } else {
                days.first()
            };
            return day.copied().map(Due::Day);
        };
        let moments = self.moments(clock, &days, now)?;
        let moment = moments
            .iter()
            .find(|moment| *moment >= now)
            .or(moments.first())?;
        Some(Due::Time(moment.into()))
    }

    /// The time covered by the latest reading that has begun. It is empty for a single moment.
    pub fn extent(&self, now: &ZonedDateTime) -> Option<Range<Timestamp>> {
        let today = now.date();
        let hours = |first: Date, last: Date, hours: Range<i8>| {
            let at =
                |day, hour| Some(moment(day, hour, Time::midnight(), now.time_zone())?.timestamp());
            Some(at(first, hours.start)?..at(last, hours.end)?)
        };
        let days = match &self.day {
            Some(Day::Unplaced) => return None,
            Some(Day::Exactly(moment)) => return Some(moment.timestamp()..moment.timestamp()),
            Some(Day::Over(days, _)) if days.first < days.last => {
                return hours(days.first, days.last, 0..24);
            }
            Some(Day::Over(days, _)) => vec![days.first],
            Some(Day::On(date)) => vec![*date],
            None => vec![today, today.yesterday().ok()?],
        };
        let Some(clock) = self.clock else {
            let part = self.part.map_or(0..24, DayPart::hours);
            let mut readings = days.iter().filter_map(|&day| hours(day, day, part.clone()));
            return readings.find(|reading| self.has_day() || reading.start <= now.timestamp());
        };
        let moments = self.moments(clock, &days, now)?;
        let start = moments
            .iter()
            .find(|moment| *moment <= now)
            .or(moments.first())?;
        let Some(end) = self.end else {
            return Some(start.timestamp()..start.timestamp());
        };
        let days = [start.date(), start.date().tomorrow().ok()?];
        let ends = self.moments(end, &days, now)?;
        let end = ends.iter().filter(|end| *end > start).min()?;
        Some(start.timestamp()..end.timestamp())
    }

    /// What `clock` may mean on each of `days`, likeliest first.
    fn moments(
        &self,
        clock: Clock,
        days: &[Date],
        now: &ZonedDateTime,
    ) -> Option<Vec<ZonedDateTime>> {
        let zone = self.zone.as_ref().unwrap_or(now.time_zone());
        let past_the_hour = Time::new(0, clock.minute, clock.second, 0).ok()?;
        let mut moments = Vec::new();
        for &day in days {
            for hour in hours(clock, self.part) {
                let is_this_night = day == now.date() && now.hour() < DAWN.min(hour - 24);
                let hour = if is_this_night { hour - 24 } else { hour };
                moments.push(moment(day, hour, past_the_hour, zone)?);
            }
        }
        Some(moments)
    }
}

/// From 24 on, `hour` is in the night after `day`.
fn moment(day: Date, hour: i8, past_the_hour: Time, zone: &TimeZone) -> Option<ZonedDateTime> {
    let day = if hour >= 24 {
        day.tomorrow().ok()?
    } else {
        day
    };
    let time = past_the_hour.with().hour(hour % 24).build().ok()?;
    day.to_datetime(time).to_zoned_datetime(zone.clone()).ok()
}

/// The hours that a clock may mean, likeliest first.
fn hours(clock: Clock, part: Option<DayPart>) -> Vec<i8> {
    let hour = clock.hour;
    let is_late = matches!(part, Some(DayPart::Evening | DayPart::Night));
    match part {
        _ if is_late && hour < DAWN && (clock.is_exact || part == Some(DayPart::Night)) => {
            vec![hour + 24]
        }
        // "07:30 in the evening."
        Some(DayPart::Afternoon | DayPart::Evening | DayPart::Night) if (1..12).contains(&hour) => {
            vec![hour + 12]
        }
        _ if clock.is_exact => vec![hour],
        _ if is_late && hour == 0 => vec![24],
        Some(DayPart::Morning) if hour == 0 => vec![12],
        Some(DayPart::Morning) => vec![hour],
        Some(DayPart::Lunch) if hour > 9 => vec![hour],
        Some(_) => vec![hour + 12],
        None if hour < 7 => vec![hour + 12],
        None => vec![hour, hour + 12],
    }
}
