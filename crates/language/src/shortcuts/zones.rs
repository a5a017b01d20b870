//! The time zone of a place: the cities of the zone database, and others that people ask about.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::text::{Word, capitalised};

const OTHERS: [(&str, &str); 24] = [
    (
        "America/New_York",
        "eastern|est|edt|east coast|boston|washington|miami|atlanta|philadelphia|florida|georgia|orlando|ohio|virginia|nyc",
    ),
    (
        "America/Chicago",
        "central|cst|cdt|dallas|houston|austin|texas|illinois|minneapolis|new orleans|nashville",
    ),
    (
        "America/Denver",
        "mountain|mst|mdt|colorado|utah|salt lake city",
    ),
    (
        "America/Los_Angeles",
        "pacific|pst|pdt|west coast|california|san francisco|seattle|las vegas|san diego|portland|oregon",
    ),
    ("America/Anchorage", "alaska"),
    ("Pacific/Honolulu", "hawaii"),
    ("UTC", "utc|gmt|greenwich"),
    (
        "Europe/London",
        "england|uk|britain|scotland|edinburgh|manchester",
    ),
    ("Europe/Dublin", "ireland"),
    ("Europe/Paris", "france|cet"),
    ("Europe/Berlin", "germany|munich|frankfurt|hamburg"),
    ("Europe/Rome", "italy|milan"),
    ("Europe/Madrid", "spain|barcelona"),
    ("Europe/Lisbon", "portugal"),
    ("Europe/Amsterdam", "netherlands"),
    ("Europe/Zurich", "switzerland|geneva"),
    ("Asia/Kolkata", "india|delhi|mumbai|bangalore"),
    ("Asia/Shanghai", "china|beijing"),
    ("Asia/Tokyo", "japan|osaka|kyoto"),
    ("Asia/Seoul", "korea"),
    ("Asia/Bangkok", "thailand"),
    ("Africa/Cairo", "egypt"),
    ("Africa/Johannesburg", "south africa|cape town"),
    ("Pacific/Auckland", "new zealand|wellington"),
];

static ZONES: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let cities = jiff::tz::db().available().filter_map(|zone| {
        let (region, city) = zone.as_str().rsplit_once('/')?;
        let is_city = ["Af", "Am", "As", "Au", "Eu", "Pa", "At"]
            .iter()
            .any(|start| region.starts_with(start))
            && city.len() > 3;
        let is_word = [
            "Center", "Easter", "Wake", "North", "South", "West", "Midway",
        ]
        .contains(&city);
        (is_city && !is_word).then(|| (city.replace('_', " ").to_lowercase(), zone.to_string()))
    });
    let others = OTHERS
        .into_iter()
        .flat_map(|(zone, names)| names.split('|').map(move |name| (name.into(), zone.into())));
    cities.chain(others).collect()
});

/// The place with which these words begin, and its zone.
pub fn named(words: &[Word]) -> Option<(String, String)> {
    (1..=words.len().min(3)).rev().find_map(|length| {
        let name: Vec<_> = words[..length]
            .iter()
            .map(|word| word.text.as_str())
            .collect();
        let zone = ZONES.get(&name.join(" "))?;
        let written = |word: &&str| {
            if length == 1 && word.len() <= 3 {
                word.to_uppercase()
            } else {
                capitalised(word)
            }
        };
        Some((
            name.iter().map(written).collect::<Vec<_>>().join(" "),
            zone.clone(),
        ))
    })
}
