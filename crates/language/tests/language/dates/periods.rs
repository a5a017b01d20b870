//! The periods that queries name.

use hearken_language::find_period;
use jiff::Timestamp;

use crate::{NOW, berlin};

/// Each row is `from until`, where 2027 and midnight go unsaid, and the queries that give it.
fn check(rows: &[(&str, &str)]) {
    let now = berlin(NOW);
    let short = |instant: Timestamp| {
        let local = now
            .time_zone()
            .to_datetime(instant)
            .strftime("%FT%R")
            .to_string();
        local.replace("2027-", "").replace("T00:00", "")
    };
    let mut wrong = Vec::new();
    for (expected, queries) in rows {
        for query in queries.split('|') {
            let found = find_period(query, &now).map_or("none".into(), |period| {
                format!("{} {}", short(period.from), short(period.until))
            });
            if found != *expected {
                wrong.push(format!("{query}: {found}, not {expected}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_day_is_the_latest_of_its_name() {
    check(&[
        ("03-03 03-04", "today|earlier today|this Wednesday"),
        (
            "03-02 03-03",
            "last Tuesday|yesterday|yesterday's call|2027-03-02|on the 2nd",
        ),
        ("02-28 03-01", "on Sunday|three days ago|February 28"),
        ("02-24 02-25", "on Wednesday"),
        ("2023-05-08 2023-05-09", "on 8 May, 2023|May 8th 2023"),
        ("2026-12-25 2026-12-26", "at Christmas"),
    ]);
}

#[test]
fn parts_of_a_day_and_clock_times_narrow_it() {
    check(&[
        ("03-03T05:00 03-03T12:00", "this morning"),
        (
            "03-02T12:00 03-02T18:00",
            "yesterday afternoon|on Tuesday in the afternoon",
        ),
        ("03-02T18:00 03-03T05:00", "last night"),
        (
            "03-02T14:00 03-02T15:00",
            "from 2pm to 3pm|yesterday between 2 and 3|2-3pm on Tuesday",
        ),
        ("03-02 03-02T15:00", "yesterday before 3pm"),
        (
            "03-02T14:30 03-02T15:30",
            "yesterday at 3|2027-03-02T14:00:00Z",
        ),
        ("03-03T09:45 03-03T09:55", "ten minutes ago"),
    ]);
}

#[test]
fn weeks_months_seasons_and_years_are_the_calendars() {
    check(&[
        ("02-22 03-01", "last week|a week ago|last week's review"),
        ("02-27 03-01", "last weekend|over the weekend"),
        (
            "2026-08-01 2026-09-01",
            "in August|last August|notes from August|2026-08",
        ),
        ("2023-08-01 2023-09-01", "August 2023|in August of 2023"),
        ("2022-01-01 2023-01-01", "in 2022|five years ago"),
        ("2026-06-01 2026-06-08", "the first week of June"),
        ("2023-10-25 2023-11-01", "in the last week of October 2023"),
        ("03-01 03-12", "early March"),
        ("2026-06-01 2026-09-01", "last summer|in the summer of 2026"),
    ]);
}

#[test]
fn a_period_may_run_until_now_or_have_no_beginning() {
    check(&[
        (
            "03-03T09:50 03-03T10:00",
            "the last 10 minutes|past ten minutes|since 9:50",
        ),
        (
            "02-17T10:00 03-03T10:00",
            "the past two weeks|in the last fortnight",
        ),
        (
            "02-26 03-03T10:00",
            "since Friday|after Thursday|from Friday until now",
        ),
        (
            "1970-01-01T01:00 03-01",
            "before March|until February|before the end of February",
        ),
        ("1970-01-01T01:00 02-01T10:00", "older than 30 days"),
    ]);
}

#[test]
fn a_range_holds_both_of_its_ends() {
    check(&[
        (
            "03-01 03-03",
            "between Monday and Tuesday|Monday to Tuesday",
        ),
        ("02-22 02-25", "between Monday and Wednesday"),
        (
            "2026-05-03 2026-05-13",
            "from 3 to 12 May|May 3 to 12|between May 3rd and 12th",
        ),
        ("2025-01-01 2025-05-01", "from January to April 2025"),
        (
            "03-01T11:00 03-01T12:00",
            "from 2027-03-01T10:00:00Z to 2027-03-01T11:00:00Z",
        ),
    ]);
}

#[test]
fn names_topics_and_the_future_are_no_periods() {
    check(&[
        (
            "none",
            "what May said|a note from May|the plan for Friday|tomorrow|next week",
        ),
        (
            "none",
            "in 2000 words|last minute changes|the last meeting|runs in the morning|now",
        ),
    ]);
}

#[test]
fn the_bytes_cover_the_phrase_and_its_preposition() {
    for phrase in [
        "in August",
        "since Friday",
        "over the past week",
        "between 2 and 3pm",
    ] {
        let query = format!("what did Zoë decide {phrase} about pricing?");
        let period = find_period(&query, &berlin(NOW)).unwrap();
        assert_eq!(&query[period.bytes], phrase);
    }
}
