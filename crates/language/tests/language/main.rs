//! Dates and findings, through the crate's public functions and with the real model.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod dates;
mod links;
mod properties;
mod todos;

use std::sync::LazyLock;

use hearken_language::model::Model;
use hearken_language::{Conversation, Found, Turn, Verdict};
use jiff::ZonedDateTime;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use protocol::Segment;

/// Wednesday morning. The clocks go forward on Sunday the 28th.
const NOW: &str = "2027-03-03T10:00";

static MODEL: LazyLock<Model> = LazyLock::new(|| Model::new(testbed::encoder().unwrap()).unwrap());

/// What the shipped model finds in one speaker's utterances, a second apart.
fn hear(texts: &[&str], at: &ZonedDateTime, verdicts: &[Verdict]) -> Vec<Found> {
    let mut conversation = Conversation::default();
    let turns = texts.iter().zip(MODEL.read(texts)).zip(0..);
    let understood = turns.map(|((text, reading), second)| {
        let segment = &Segment {
            text: (*text).into(),
            start: second.into(),
            end: second.into(),
            ..Segment::default()
        };
        conversation.hear(
            &MODEL,
            &Turn {
                segment,
                at,
                reading: &reading,
            },
            verdicts,
        )
    });
    understood.flat_map(|understood| understood.found).collect()
}

fn berlin(time: &str) -> ZonedDateTime {
    let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
    time.parse::<DateTime>()
        .unwrap()
        .to_zoned_datetime(zone)
        .unwrap()
}
