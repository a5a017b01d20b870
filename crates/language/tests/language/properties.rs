use hearken_language::{Finding, Query, find_due, quoted, typed_todo};
use jiff::ToSpan;
use proptest::prelude::*;
use protocol::Due;

use crate::{NOW, berlin, hear};

const PIECES: &str = "remind me|to|I need to|I'll|Sam|please|add|to my list|to-do|and|call|um|at|by|\
    in|the|of|from|a|next|end of|half|quarter|past|0|3|31|9999|12:30|3.30|9999-1pm|pm|p.m.|twenty|\
    twenty-first|May|Friday|week|years|working days|hours|tomorrow|tonight|midnight|1/2|9999-12-31|\
    İ|é’|.|,|?|(|)|…|\n|\"";

fn jumble() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(PIECES.split('|').collect::<Vec<_>>());
    let gap = prop::sample::select(vec![" ", " ", " ", " ", " ", ""]);
    prop::collection::vec((piece, gap), 0..14)
        .prop_map(|pieces| pieces.into_iter().flat_map(<[_; 2]>::from).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_at_any_time_gives_sound_results(
        text in prop_oneof![4 => jumble(), 1 => "\\PC{0,40}"],
        now in prop::sample::select(vec![NOW, "9999-12-29T23:59", "0001-01-01T00:00"]),
    ) {
        let now = berlin(now);
        if let Some((_, range)) = find_due(&text, &now) {
            prop_assert!(text.get(range).is_some_and(|date| !date.is_empty()));
        }
        let query = Query::new(&text, &now, &["Sam".into()]);
        prop_assert!(query.stems.iter().all(|stem| !stem.is_empty() && !stem.contains(['"', ' '])));
        prop_assert!(quoted(&text, &text).is_none_or(|found| text.contains(found)));
        prop_assert_eq!(typed_todo(&text, &now).title.is_empty(), text.trim().is_empty());
    }

    #[test]
    fn a_written_day_of_the_coming_year_reads_back(
        days in 0..365i32,
        layout in prop::sample::select(vec!["%F", "%B %-d", "%-d %b", "%A, %B %-d, %Y"]),
    ) {
        let now = berlin(NOW);
        let day = now.date() + days.days();
        let due = find_due(&format!("pay by {}", day.strftime(layout)), &now);
        prop_assert_eq!(due.map(|(due, _)| due), Some(Due::Day(day)));
    }

    #[test]
    fn a_clock_time_alone_is_within_the_next_day(minutes in 0..1440i32, text in "at (1[0-2]|[1-9])(:[0-5]5)?( [ap]m)?") {
        let now = berlin(NOW) + minutes.minutes();
        let Some((Due::Time(due), _)) = find_due(&text, &now) else {
            return Err(TestCaseError::fail("no time"));
        };
        prop_assert!((now.timestamp()..now.timestamp() + 24.hours()).contains(&due.instant()));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_found_has_a_title_and_is_quoted_exactly(text in prop_oneof![4 => jumble(), 1 => "\\PC{0,40}"]) {
        let text = format!("Remind me to {text}");
        for found in hear(&[&text], &berlin(NOW), &[]) {
            prop_assert!(text.contains(&found.quote) && (0.0..=1.0).contains(&found.confidence));
            let is_untitled = matches!(found.finding, Finding::Todo { title, .. } if title.is_empty());
            prop_assert!(!is_untitled);
        }
    }
}
