//! Time zones as they are spoken, and what the user's own zone says about their habits.
//!
//! People say "EST" all year round, so a zone's short names mean its wall clock, whichever half of
//! the year they belong to.

use jiff::tz::{Offset, TimeZone};

use crate::cursor::Cursor;

/// Rules in POSIX form need no database of zones.
const ZONES: [(&str, &str, &str); 10] = [
    (
        "et|est|edt",
        "eastern|east coast|new york",
        "EST5EDT,M3.2.0,M11.1.0",
    ),
    ("ct|cst|cdt", "central|chicago", "CST6CDT,M3.2.0,M11.1.0"),
    ("mt|mst|mdt", "mountain|denver", "MST7MDT,M3.2.0,M11.1.0"),
    (
        "pt|pst|pdt",
        "pacific|west coast|california|seattle",
        "PST8PDT,M3.2.0,M11.1.0",
    ),
    ("bst", "uk|british|london", "GMT0BST,M3.5.0/1,M10.5.0"),
    (
        "cet|cest|central european time",
        "berlin|paris|german",
        "CET-1CEST,M3.5.0,M10.5.0/3",
    ),
    ("ist", "india|indian", "IST-5:30"),
    ("sgt|hkt", "china|beijing|singapore|hong kong", "CST-8"),
    ("jst|kst", "japan|tokyo|korea", "JST-9"),
    (
        "aest|aedt",
        "sydney|melbourne",
        "AEST-10AEDT,M10.1.0,M4.1.0/3",
    ),
];
const ZONE_WORDS: &str = "standard time|daylight time|summer time|time zone|timezone|time";

/// Each of these lists holds the beginnings of zone names.
const MONTH_FIRST: &str = "UTC Etc/ GMT US/ America/New_York America/Chicago America/Denver \
    America/Los_Angeles America/Phoenix America/Anchorage America/Detroit America/Boise \
    America/Indiana America/Kentucky America/Louisville America/North_Dakota America/Menominee \
    America/Juneau America/Sitka America/Nome America/Yakutat America/Metlakatla America/Adak \
    America/Puerto_Rico Pacific/Honolulu EST5EDT CST6CDT MST7MDT PST8PDT \
    Asia/Manila Asia/Shanghai Asia/Taipei Asia/Tokyo Asia/Seoul";
const EITHER_ORDER: &str = "Canada/ America/Toronto America/Montreal America/Vancouver \
    America/Edmonton America/Winnipeg America/Regina America/Halifax America/St_Johns";
const SOUTHERN: &str = "Australia/ Pacific/Auckland Africa/Johannesburg America/Argentina \
    America/Buenos_Aires America/Montevideo America/Santiago America/Sao_Paulo";

/// The "Pacific time" or "UTC+2" after a clock time.
pub fn spoken(cursor: &mut Cursor) -> Option<TimeZone> {
    if let Some(offset) = cursor.word(offset) {
        return Some(TimeZone::fixed(offset));
    }
    let by_letters = ZONES.iter().find(|(letters, ..)| cursor.eat(letters));
    let (.., rule) = by_letters.or_else(|| {
        cursor.attempt(|c| {
            c.eat("in the|in");
            let may_be_bare = c.sees("eastern|central|mountain|pacific") && !c.follows("in|the");
            let zone = ZONES.iter().find(|(_, places, _)| c.eat(places))?;
            (c.eat(ZONE_WORDS) || (may_be_bare && super::ends_here(c))).then_some(zone)
        })
    })?;
    TimeZone::posix(rule).ok()
}

fn offset(word: &str) -> Option<Offset> {
    let hours = word.strip_prefix("utc").or(word.strip_prefix("gmt"))?;
    if hours.is_empty() {
        return Some(Offset::UTC);
    }
    let (whole, minutes) = hours.split_once(':').unwrap_or((hours, "0"));
    let whole = i32::from(whole.parse::<i8>().ok()?);
    let minutes = i32::from(minutes.parse::<u8>().ok()?);
    Offset::from_seconds(whole * 3600 + whole.signum() * minutes * 60).ok()
}

#[derive(Clone, Copy)]
pub enum Order {
    MonthFirst,
    DayFirst,
}

/// How people in this zone write `01/02`, if the zone tells.
pub fn order(zone: &TimeZone) -> Option<Order> {
    match zone.iana_name() {
        None => zone.to_fixed_offset().ok().map(|_| Order::MonthFirst),
        Some(_) if is_among(zone, EITHER_ORDER) => None,
        Some(_) if is_among(zone, MONTH_FIRST) => Some(Order::MonthFirst),
        Some(_) => Some(Order::DayFirst),
    }
}

pub fn is_southern(zone: &TimeZone) -> bool {
    is_among(zone, SOUTHERN)
}

fn is_among(zone: &TimeZone, list: &str) -> bool {
    let name = zone.iana_name().unwrap_or_default();
    list.split(' ').any(|start| name.starts_with(start))
}
