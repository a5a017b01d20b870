//! The reader and the writer, through the crate's public functions.

mod files;
mod properties;
mod subtitles;
mod text;

/// Each segment as `start-end|speaker|text`.
fn heard(file: &str) -> Vec<String> {
    let line = |segment: protocol::Segment| {
        let speaker = segment.speaker.unwrap_or_default();
        format!(
            "{}-{}|{speaker}|{}",
            segment.start, segment.end, segment.text
        )
    };
    match hearken_transcript::read(file.as_bytes()) {
        Ok(segments) => segments.into_iter().map(line).collect(),
        Err(error) => vec![error.to_string()],
    }
}
