//! Writes segments as text or subtitles.
//!
//! A line break or an arrow in someone's words would start a new cue, so neither is written.

use protocol::Segment;

use crate::line::flatten;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Srt,
    Vtt,
}

/// The whole file. Segments with no words are left out.
pub fn write(segments: &[Segment], format: Format) -> String {
    let mut file = String::from(if format == Format::Vtt {
        "WEBVTT\n\n"
    } else {
        ""
    });
    let spoken = segments
        .iter()
        .map(|segment| (segment, flatten(&segment.text)))
        .filter(|(_, text)| !text.is_empty());
    for (number, (segment, text)) in (1u64..).zip(spoken) {
        let speaker = segment
            .speaker
            .as_deref()
            .map(flatten)
            .filter(|name| !name.is_empty());
        let line = match (format, speaker) {
            (Format::Vtt, Some(name)) => format!("<v {}>{}</v>", escape(&name), escape(&text)),
            (Format::Vtt, None) => escape(&text),
            (_, Some(name)) => format!("{name}: {text}"),
            (_, None) => text,
        };
        file += &match format {
            Format::Text => format!("{line}\n"),
            Format::Srt => format!("{number}\n{}\n{}\n\n", timing(segment, ','), disarm(&line)),
            Format::Vtt => format!("{}\n{line}\n\n", timing(segment, '.')),
        };
    }
    file
}

fn timing(segment: &Segment, point: char) -> String {
    let clock = |seconds: f64| {
        let millis = (seconds * 1000.0).round() as u64;
        let (hours, minutes, seconds) =
            (millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60);
        format!(
            "{hours:02}:{minutes:02}:{seconds:02}{point}{:03}",
            millis % 1000
        )
    };
    format!(
        "{} --> {}",
        clock(segment.start),
        clock(segment.end.max(segment.start))
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace("{\\", "&#123;\\")
}

/// SubRip has no escapes, so an arrow is written as the character for one.
fn disarm(text: &str) -> String {
    text.replace("-->", "→").replace("->", "→")
}
