//! What has been said about a time, and the moment that it comes to.
//!
//! Speakers leave out the day or the half of the day, and mean the next one that makes sense.
//! Days are counted on the calendar before the zone is applied, so a change of the clocks never
//! moves "tomorrow at nine".

use jiff::ZonedDateTime;
use jiff::civil::{Date, Time};
use protocol::Due;

use super::clock::{Clock, Period};

/// Until this hour it is still "tonight", and "the morning" is the one about to begin.
const DAWN: i8 = 5;

#[derive(Clone)]
pub enum Day {
    On(Date),
    /// "In twenty minutes", which leaves no room for a clock time.
    Exactly(ZonedDateTime),
    /// "Yesterday", "every Monday", "01/02", "February 30th".
    Unplaced,
}

#[derive(Clone, Default)]
pub struct When {
    pub day: Option<Day>,
    pub clock: Option<Clock>,
    pub period: Option<Period>,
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
            || (self.period.is_some() && other.period.is_some())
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
        self.clock = self.clock.or(other.clock);
        self.period = self.period.or(other.period);
    }

    pub fn resolve(&self, now: &ZonedDateTime) -> Option<Due> {
        let today = now.date();
        let days = match &self.day {
            Some(Day::Unplaced) => return None,
            Some(Day::Exactly(moment)) => return Some(Due::Time(moment.into())),
            Some(Day::On(date)) => vec![*date],
            None => vec![today, today.tomorrow().ok()?],
        };
        let Some(clock) = self.clock else {
            let morning_has_begun = self.period == Some(Period::Morning) && now.hour() >= DAWN;
            let day = if morning_has_begun {
                days.last()
            } else {
                days.first()
            };
            return day.copied().map(Due::Day);
        };

        let hours = hours(clock, self.period);
        let mut moments = Vec::new();
        for day in days {
            for &hour in &hours {
                let this_night = day == today && now.hour() < DAWN.min(hour - 24);
                let day = if hour >= 24 && !this_night {
                    day.tomorrow().ok()?
                } else {
                    day
                };
                let time = Time::new(hour % 24, clock.minute, 0, 0).ok()?;
                moments.push(
                    day.to_datetime(time)
                        .to_zoned_datetime(now.time_zone().clone())
                        .ok()?,
                );
            }
        }
        let moment = moments
            .iter()
            .find(|moment| *moment >= now)
            .or(moments.first())?;
        Some(Due::Time(moment.into()))
    }
}

/// The hours that a clock may mean, likeliest first. From 24 on they are the night after the day.
fn hours(clock: Clock, period: Option<Period>) -> Vec<i8> {
    let hour = clock.hour;
    let is_late = matches!(period, Some(Period::Evening | Period::Night));
    match period {
        _ if is_late && hour < DAWN && (clock.is_exact || period == Some(Period::Night)) => {
            vec![hour + 24]
        }
        _ if clock.is_exact => vec![hour],
        _ if is_late && hour == 0 => vec![24],
        Some(Period::Morning) if hour == 0 => vec![12],
        Some(Period::Morning) => vec![hour],
        Some(_) => vec![hour + 12],
        None if hour < 7 => vec![hour + 12],
        None => vec![hour, hour + 12],
    }
}
