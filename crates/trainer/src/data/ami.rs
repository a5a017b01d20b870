//! AMI's meetings, split by team so that no speaker is on both sides.

use std::path::Path;

use anyhow::Result;
use protocol::Segment;
use serde::Deserialize;
use transcript::Format;

use super::{Part, json_lines};

#[derive(Deserialize)]
pub struct Act {
    meeting: String,
    pub speaker: String,
    pub start: f64,
    pub end: f64,
    pub text: String,
    /// The numbers of the action items that it states.
    #[serde(default)]
    pub action: Vec<usize>,
    #[serde(default)]
    pub decision: Vec<usize>,
}

pub struct Meeting {
    pub name: String,
    pub part: Part,
    pub acts: Vec<Act>,
}

pub fn meetings(shared: &Path, parts: &[Part]) -> Result<Vec<Meeting>> {
    let mut meetings: Vec<Meeting> = Vec::new();
    let mut teams: Vec<String> = Vec::new();
    for act in json_lines::<Act>(shared, "ami/utterances.jsonl")? {
        if let Some(meeting) = meetings.last_mut().filter(|last| last.name == act.meeting) {
            meeting.acts.push(act);
            continue;
        }
        teams.push(act.meeting[..6].into());
        teams.dedup();
        meetings.push(Meeting {
            name: act.meeting.clone(),
            part: [Part::Test, Part::Train, Part::Tuning, Part::Train][teams.len() % 4],
            acts: vec![act],
        });
    }
    meetings.retain(|meeting| parts.contains(&meeting.part));
    Ok(meetings)
}

impl Meeting {
    pub fn hours(&self) -> f64 {
        self.acts.iter().map(|act| act.end).fold(0.0, f64::max) / 3600.0
    }

    /// As a meeting tool would export it.
    pub fn subtitles(&self) -> String {
        let segment = |act: &Act| Segment {
            text: act.text.clone(),
            start: act.start,
            end: act.end,
            speaker: Some(act.speaker.clone()),
            words: Vec::new(),
        };
        transcript::write(
            &self.acts.iter().map(segment).collect::<Vec<_>>(),
            Format::Vtt,
        )
    }

    /// As `hearken import` reads it, with the cues of a sentence joined.
    pub fn segments(&self) -> Result<Vec<Segment>> {
        Ok(transcript::read(self.subtitles().as_bytes())?)
    }

    /// The acts that a quote from this segment is made of.
    pub fn acts_in<'a>(
        &'a self,
        segment: &'a Segment,
        quote: &'a str,
    ) -> impl Iterator<Item = &'a Act> {
        let first = self
            .acts
            .partition_point(|act| act.start < segment.start - 0.01);
        let during = self.acts[first..]
            .iter()
            .take_while(|act| act.start <= segment.end);
        during.filter(move |act| {
            let text = act.text.trim();
            segment.speaker.as_ref() == Some(&act.speaker)
                && (quote.contains(text) || text.contains(quote))
        })
    }
}
