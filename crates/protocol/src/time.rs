//! A point in time, with the offset that the clock on the wall had.

use std::fmt;
use std::str::FromStr;

use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Written as RFC 3339 with an offset, to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    instant: Timestamp,
    offset: Offset,
}

impl Moment {
    pub fn instant(self) -> Timestamp {
        self.instant
    }

    /// What the clock on the wall showed.
    pub fn wall(self) -> jiff::civil::DateTime {
        self.offset.to_datetime(self.instant)
    }

    /// The moment in `zone` if the two agree on the offset, so that daylight saving applies to
    /// dates counted from it. Otherwise it was said elsewhere, and only the offset is known.
    pub fn in_zone(self, zone: &TimeZone) -> ZonedDateTime {
        if zone.to_offset(self.instant) == self.offset {
            self.instant.to_zoned_datetime(zone.clone())
        } else {
            self.instant.to_zoned_datetime(TimeZone::fixed(self.offset))
        }
    }
}

impl From<&ZonedDateTime> for Moment {
    fn from(time: &ZonedDateTime) -> Self {
        let whole = Timestamp::from_second(time.timestamp().as_second());
        Self {
            instant: whole.unwrap_or(time.timestamp()),
            offset: time.offset(),
        }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.instant.display_with_offset(self.offset).fmt(f)
    }
}

impl FromStr for Moment {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let instant: Timestamp = text.parse()?;
        let offset = jiff::fmt::temporal::Pieces::parse(text)?.to_numeric_offset();
        let zone = TimeZone::fixed(offset.unwrap_or(Offset::UTC));
        Ok(Self::from(&instant.to_zoned_datetime(zone)))
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_its_offset() {
        let moment: Moment = "2027-03-05T09:30:00.25-05:00".parse().unwrap();
        assert_eq!(moment.to_string(), "2027-03-05T09:30:00-05:00");
    }

    #[test]
    fn takes_the_local_zone_only_when_the_offsets_agree() {
        let berlin = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let here: Moment = "2027-03-05T09:30:00+01:00".parse().unwrap();
        let away: Moment = "2027-03-05T09:30:00-05:00".parse().unwrap();
        assert_eq!(here.in_zone(&berlin).time_zone(), &berlin);
        assert_eq!(away.in_zone(&berlin).hour(), 9);
    }
}
