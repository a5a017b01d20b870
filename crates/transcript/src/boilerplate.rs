//! Drops what Meet and Teams put around a transcript: title, attendees, notices.
//!
//! A title cannot be told from speech by its words, so it goes only when one of the exporter's own
//! notices shows whose layout this is.

use crate::prose::Row;
use crate::speakers::{self, Likeness};
use crate::stamp;

/// The most lines that an exporter puts before the first words.
const LONGEST_HEAD: usize = 8;

pub fn strip(rows: Vec<Row>) -> Vec<Row> {
    let is_export = rows
        .iter()
        .any(|row| is_notice(&row.text) || row.text == "Attendees");
    let last_of_head = rows
        .iter()
        .take(LONGEST_HEAD)
        .rposition(|row| closes_head(&row.text));
    let head = last_of_head
        .filter(|_| is_export)
        .map_or(0, |last| last + 1);

    let mut kept = Vec::new();
    for (index, row) in rows.into_iter().enumerate() {
        let is_title = index < head && !row.text.ends_with(['.', '!', '?']);
        if is_doubled_time(&row.text) {
            drop_avatar(&mut kept);
        } else if !is_title && !is_notice(&row.text) {
            kept.push(row);
        }
    }
    kept
}

fn closes_head(line: &str) -> bool {
    line == "Transcript" || line.ends_with(" - Transcript") || announces(line, " started")
}

fn is_notice(line: &str) -> bool {
    let line = line.trim_matches(['*', '_']);
    let tells_length = ["Meeting ended after ", "Transcription ended after "]
        .iter()
        .any(|notice| line.strip_prefix(notice).and_then(stamp::leading).is_some());
    tells_length
        || line.starts_with("This editable transcript was computer generated")
        || line == "AI-generated content may be incorrect"
        || line == "Transcribed by https://otter.ai"
        || announces(line, " started")
        || announces(line, " stopped")
}

/// Teams' `Ana Silva started transcription`.
fn announces(line: &str, verb: &str) -> bool {
    line.strip_suffix(" transcription")
        .and_then(|line| line.strip_suffix(verb))
        .is_some_and(|name| speakers::likeness(name) != Likeness::Prose && !name.contains(':'))
}

/// `0 minutes 3 seconds0:03`, in text copied from Teams' page. The next line repeats name and time.
fn is_doubled_time(line: &str) -> bool {
    stamp::spelled(line).is_some_and(|(_, rest)| stamp::seconds(rest).is_some())
}

/// Removes the name, and the initials above it, that precede a doubled time.
fn drop_avatar(rows: &mut Vec<Row>) {
    rows.pop_if(|row| speakers::likeness(&row.text) != Likeness::Prose);
    rows.pop_if(|row| row.text.chars().count() <= 2 && row.text.chars().all(char::is_uppercase));
}
