//! Whatever is written out reads back, and no text gives an unsound result.

use hearken_language::{find_due, find_period};
use jiff::ToSpan;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use protocol::Due;

use crate::{NOW, berlin};

const PIECES: &str = "since|before|between|from|and|to|the|last|next|past|of|in|on|at|ago|first|\
    ninety|hundred|week|weekend|years|decades|hours|minutes|end|mid|May|summer|Easter|Hanukkah|\
    Ramadan|lunar new year|Friday|yesterday|night|now|0|3|31|99|2199|9999|99th|1430|23:59:59|\
    9999-1pm|pm|utc+99|utc-25:99|1/2|31-dec-99|1é2|é’s|'s|,|.";
const LAYOUTS: [&str; 8] = [
    "%F",
    "%Y/%m/%d",
    "%d%b%Y",
    "%-d-%b-%y",
    "%b/%d/%Y",
    "%Y %B %-d",
    "%a, %-d %B %Y",
    "%Y%m%d",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_period_has_begun_and_is_not_empty(
        pieces in prop::collection::vec(select(PIECES.split('|').collect::<Vec<_>>()), 0..9),
        now in select(vec![NOW, NOW, "9999-12-29T23:59", "0001-01-01T00:00"]),
    ) {
        let (text, now) = (pieces.join(" "), berlin(now));
        find_due(&text, &now);
        if let Some(period) = find_period(&text, &now) {
            prop_assert!(period.from < period.until && period.from <= now.timestamp());
            prop_assert!(text.get(period.bytes).is_some_and(|phrase| !phrase.is_empty()));
        }
    }

    #[test]
    fn a_full_date_is_the_same_day_ahead_and_back(days in 0..20_000i32, layout in select(&LAYOUTS[..])) {
        let now = berlin(NOW);
        let day = now.date() - days.days();
        let text = format!("on {}", day.strftime(layout));
        prop_assert_eq!(find_due(&text, &now).map(|(due, _)| due), Some(Due::Day(day)));
        let from = find_period(&text, &now).map(|period| period.from);
        prop_assert_eq!(from, Some(berlin(&day.to_string()).timestamp()));
    }

    #[test]
    fn a_written_clock_time_reads_back(
        minutes in 0..1440i32,
        layout in select(vec!["%-I:%M %p", "%-I.%M%P", "%I:%M:%S %p", "%H%M hours"]),
    ) {
        let time = berlin("2027-03-04T00:00") + minutes.minutes();
        let due = find_due(&format!("tomorrow at {}", time.strftime(layout)), &berlin(NOW));
        prop_assert_eq!(due.map(|(due, _)| due), Some(Due::Time((&time).into())));
    }
}
