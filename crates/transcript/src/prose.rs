//! Transcripts without cues: lines of text, with or without names and times.
//!
//! Each line is first read for the name and time it might open with. Only what the rest of the file
//! bears out is taken off; otherwise the whole line is speech.

use protocol::Segment;

use crate::line::{Line, flatten};
use crate::reading::{Reading, reading};
use crate::sentences::is_finished;
use crate::speakers::{self, Cast, Likeness};
use crate::stamp::{self, Timeline};
use crate::{boilerplate, markup};

/// No editor wraps lines shorter than this, so a shorter one ended on purpose.
const NARROWEST_WRAP: usize = 40;

pub struct Row {
    pub text: String,
    is_heading: bool,
    /// After a blank line, a heading or a bullet.
    opens_paragraph: bool,
}

pub fn read(lines: &[Line]) -> Vec<Segment> {
    let rows = boilerplate::strip(rows(lines));
    let readings = readings(&rows);

    let mut segments: Vec<Segment> = Vec::new();
    let mut timeline = Timeline::default();
    let mut speaker = None;
    let mut previous = "";
    for (row, reading) in rows.iter().zip(readings) {
        if let Some(stamp) = reading.stamp {
            timeline.advance(stamp);
        }
        if reading.name.is_some() || (row.is_heading && reading.stamp.is_none()) {
            speaker = reading.name.map(flatten);
        }
        let text = flatten(reading.speech);
        let runs_on = reading.name.is_none() && reading.stamp.is_none() && !row.opens_paragraph;
        let is_wrapped = runs_on && continues(previous, &text, speaker.is_some());
        previous = if text.is_empty() || row.is_heading {
            ""
        } else {
            &row.text
        };
        match segments.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if is_wrapped => last.text.extend([" ", &text]),
            _ => segments.push(Segment {
                text,
                start: timeline.now,
                end: timeline.now,
                speaker: speaker.clone(),
                words: Vec::new(),
            }),
        }
    }
    segments
}

fn rows(lines: &[Line]) -> Vec<Row> {
    let is_rule = |text: &str| text.chars().all(|c| "-=*_".contains(c));
    let row = |line: &Line| {
        let unmarked = markup::unmark(line.text);
        Row {
            text: unmarked.text,
            is_heading: unmarked.is_heading,
            opens_paragraph: line.after_blank || unmarked.is_heading || unmarked.is_bullet,
        }
    };
    lines
        .iter()
        .map(row)
        .filter(|row| !is_rule(&row.text))
        .collect()
}

/// Whether `next` is the rest of a sentence, rather than the next entry in a list.
fn continues(previous: &str, next: &str, in_turn: bool) -> bool {
    let is_long = previous.len() >= NARROWEST_WRAP;
    let is_lowercase = next.starts_with(char::is_lowercase);
    let looks_wrapped = if in_turn {
        is_long || is_lowercase
    } else {
        (is_long && is_lowercase) || previous.len() >= NARROWEST_WRAP * 3 / 2
    };
    !previous.is_empty() && !is_finished(previous) && looks_wrapped
}

/// The reading of each row that the file as a whole bears out.
fn readings(rows: &[Row]) -> Vec<Reading<'_>> {
    let mut readings: Vec<_> = rows.iter().map(|row| reading(&row.text)).collect();
    name_lone_stamps(&mut readings);

    let with_words = || {
        readings
            .iter()
            .filter(|r| r.name.is_some() || !r.speech.is_empty())
    };
    let cast = Cast::new(with_words().map(|reading| reading.name));
    let stamped = readings.iter().filter(|r| r.stamp.is_some()).count();
    let stamps_are_usual = stamped > 1 && stamped * 3 >= readings.len();
    // Where names stand above the speech, a colon within the speech is only a colon.
    let headers = readings.iter().filter(|r| r.is_header()).count();
    let names_are_headers = headers * 2 > readings.iter().filter(|r| r.name.is_some()).count();

    let is_borne_out = |reading: Reading, row: &Row| match (reading.name, reading.stamp) {
        (Some(_), None) if names_are_headers => false,
        (Some(name), _) => reading.certain || cast.has(name),
        (None, Some(stamp)) => stamp.unmistakable || stamps_are_usual || row.is_heading,
        (None, None) => true,
    };
    let settled = readings.iter().zip(rows).map(|(&reading, row)| {
        if is_borne_out(reading, row) {
            return reading;
        }
        match stamp::leading(&row.text) {
            Some((stamp, rest)) if stamp.unmistakable => Reading::at(stamp, rest),
            _ => Reading::plain(&row.text),
        }
    });
    settled.collect()
}

/// Finds the layout that gives the name one line and the time the next.
fn name_lone_stamps(readings: &mut [Reading]) {
    let is_lone = |r: &Reading| r.stamp.is_some() && r.name.is_none() && r.speech.is_empty();
    let is_name = |r: &Reading| {
        r.stamp.is_none()
            && r.name.is_none()
            && !r.speech.ends_with('.')
            && speakers::likeness(r.speech) == Likeness::Name
    };
    let named: Vec<_> = (1..readings.len())
        .filter(|&at| is_lone(&readings[at]) && is_name(&readings[at - 1]))
        .collect();
    if named.len() > 1 && named.len() * 5 >= readings.iter().filter(|r| is_lone(r)).count() * 4 {
        for at in named {
            readings[at].name = Some(std::mem::take(&mut readings[at - 1].speech));
            readings[at].certain = true;
        }
    }
}
