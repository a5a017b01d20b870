//! Running talk: the AMI teams that the model was not trained on.

use std::collections::HashSet;

use anyhow::Result;
use jiff::ZonedDateTime;
use language::model::Model;
use language::{Conversation, Turn};
use protocol::Segment;
use serde_json::Value;
use trainer::data::Part;
use trainer::data::ami::{self, Meeting};

use super::{Desk, found, import_each, percent};
use crate::score::{report, verdict};

const WINDOW_SECONDS: f64 = 30.0;

/// A meeting's place in the list, and the number of one of its action items.
type Item = (usize, usize);

fn items(meetings: &[Meeting]) -> HashSet<Item> {
    let of = |(place, meeting): (usize, &Meeting)| {
        meeting
            .acts
            .iter()
            .flat_map(|act| &act.action)
            .map(|item| (place, *item))
            .collect::<Vec<_>>()
    };
    meetings.iter().enumerate().flat_map(of).collect()
}

/// A suggestion finds an item if its quote is made of one of the item's utterances.
pub fn actions(desk: &Desk) -> Result<()> {
    let meetings = ami::meetings(&desk.shared, &[Part::Test])?;
    let (hours, all) = (
        meetings.iter().map(Meeting::hours).sum::<f64>(),
        items(&meetings).len(),
    );
    let (mut suggestions, mut each, mut notes) = (Vec::new(), HashSet::new(), [0; 2]);
    for (place, meeting) in meetings.iter().enumerate() {
        let events = import_each(
            &desk.product()?,
            [meeting.subtitles()].into_iter(),
            "2027-03-10T09:00:00Z",
        )?
        .concat();
        let suggestion = |task: &Value| {
            let source = &task["source"];
            let [start, end] =
                ["start", "end"].map(|field| source[field].as_f64().unwrap_or_default());
            let segment = Segment {
                start,
                end,
                speaker: source["speaker"].as_str().map(Into::into),
                ..Segment::default()
            };
            let acts = meeting.acts_in(&segment, source["quote"].as_str().unwrap_or_default());
            (
                task["confidence"].as_f64().unwrap_or_default(),
                acts.flat_map(|act| &act.action)
                    .map(|item| (place, *item))
                    .collect(),
            )
        };
        let own: Vec<_> = found(&events, "task").map(suggestion).collect();
        each.extend(among_best(own.clone(), 10.0 * meeting.hours()));
        suggestions.extend(own);
        notes = [
            notes[0] + found(&events, "decision").count(),
            notes[1] + found(&events, "fact").count(),
        ];
    }
    let (rate, best) = (
        suggestions.len() as f64 / hours,
        among_best(suggestions, 10.0 * hours).len(),
    );
    let figure = format!(
        "{:.1}% ({best} of {all} in {hours:.1} h), {rate:.1} an hour shown",
        percent(best, all)
    );
    verdict(
        "AMI action items in the best ten an hour",
        &figure,
        "75%, at most 20 an hour",
        best * 100 >= all * 75 && rate <= 20.0,
    );
    report(
        "the same, with the ten counted within each meeting",
        &format!("{:.1}%", percent(each.len(), all)),
    );
    report(
        "decisions and facts an hour",
        &format!(
            "{:.1} and {:.1}",
            notes[0] as f64 / hours,
            notes[1] as f64 / hours
        ),
    );
    Ok(())
}

fn among_best(mut suggestions: Vec<(f64, Vec<Item>)>, count: f64) -> HashSet<Item> {
    suggestions.sort_by(|a, b| b.0.total_cmp(&a.0));
    suggestions
        .into_iter()
        .take(count.round() as usize)
        .flat_map(|(_, items)| items)
        .collect()
}

/// A window needs a call if an utterance that begins in it is flagged. An item is kept if one of
/// its utterances begins in such a window; the margins that a call also sends do not count.
pub fn gate(desk: &Desk) -> Result<()> {
    let (meetings, model, at) = (
        ami::meetings(&desk.shared, &[Part::Test])?,
        Model::new(testbed::encoder()?)?,
        ZonedDateTime::now(),
    );
    let (mut windows, mut calls, mut kept) = (0, 0, HashSet::new());
    for (place, meeting) in meetings.iter().enumerate() {
        let (segments, mut conversation) = (meeting.segments()?, Conversation::default());
        let window = |segment: &Segment| (segment.start / WINDOW_SECONDS) as usize;
        let readings = model.read(
            &segments
                .iter()
                .map(|segment| segment.text.as_str())
                .collect::<Vec<_>>(),
        );
        let flagged = segments.iter().zip(&readings).filter(|(segment, reading)| {
            conversation
                .hear(
                    &model,
                    &Turn {
                        segment,
                        at: &at,
                        reading,
                    },
                    &[],
                )
                .is_flagged
        });
        let flagged: HashSet<_> = flagged.map(|(segment, _)| window(segment)).collect();
        for segment in segments
            .iter()
            .filter(|segment| flagged.contains(&window(segment)))
        {
            kept.extend(
                meeting
                    .acts_in(segment, &segment.text)
                    .flat_map(|act| &act.action)
                    .map(|item| (place, *item)),
            );
        }
        windows += segments.iter().map(window).collect::<HashSet<_>>().len();
        calls += flagged.len();
    }
    let (quiet, all) = (percent(windows - calls, windows), items(&meetings).len());
    let figure = format!(
        "{quiet:.1}% of {windows}, keeping {:.1}% of action items ({} of {all})",
        percent(kept.len(), all),
        kept.len()
    );
    verdict(
        "half-minute windows that need no LLM",
        &figure,
        "80%, keeping 95%",
        quiet >= 80.0 && kept.len() * 100 >= all * 95,
    );
    Ok(())
}
