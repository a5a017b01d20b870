//! Reads and writes transcript files: WebVTT, SubRip, and the text that meeting tools export.
//!
//! People rename these files and edit them by hand, so the layout is told from the content, and
//! whatever is not recognised as a time, a name or an exporter's boiler-plate is kept as speech.
//! This crate does no I/O.

mod boilerplate;
mod cues;
mod line;
mod markup;
mod prose;
mod reading;
mod sentences;
mod speakers;
mod stamp;
mod write;

use std::path::Path;

use protocol::Segment;
use unicode_normalization::UnicodeNormalization;

pub use write::{Format, write};

/// The largest file that [`read`] accepts.
pub const MAX_BYTES: u64 = 64 << 20;

/// Why a file could not be read. The caller adds the file's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("there is no speech in it; check that the export finished, or export it again")]
    Empty,
    #[error("it is larger than {} MiB; split it into smaller files", MAX_BYTES >> 20)]
    TooLarge,
    #[error("line {line} is not plain text; export the transcript as VTT, SRT or UTF-8 text")]
    Binary { line: usize },
    #[error("line {line} is not valid {encoding}; save the file again as UTF-8")]
    Encoding { line: usize, encoding: &'static str },
    #[error(
        "line {line} has a cue time that cannot be read ({found:?}); \
         write it like 00:01:02.500 --> 00:01:04.000"
    )]
    Timing { line: usize, found: String },
}

/// Whether the extension is one that transcripts have.
pub fn is_transcript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["vtt", "srt", "txt", "text", "md"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// What was said in a transcript, in the file's order. Never an empty list.
pub fn read(bytes: &[u8]) -> Result<Vec<Segment>, Error> {
    let text = decode(bytes)?;
    let lines = line::lines(&text);
    let segments = if cues::are_cues(&lines) {
        sentences::join(cues::read(&lines)?)
    } else {
        prose::read(&lines)
    };
    if segments.is_empty() {
        return Err(Error::Empty);
    }
    Ok(segments.into_iter().flat_map(sentences::split).collect())
}

/// The file's text, with one spelling for line endings, spaces and accents.
fn decode(bytes: &[u8]) -> Result<String, Error> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let line_with = |c: char| Some(text.lines().position(|line| line.contains(c))? + 1);

    if text.starts_with("%PDF-") || text.starts_with("{\\rtf") {
        return Err(Error::Binary { line: 1 });
    }
    if let Some(line) = line_with('\0') {
        return Err(Error::Binary { line });
    }
    if malformed {
        return Err(Error::Encoding {
            line: line_with(char::REPLACEMENT_CHARACTER).unwrap_or(1),
            encoding: encoding.name(),
        });
    }
    Ok(markup::uncolour(&text)
        .replace('\u{a0}', " ")
        .nfc()
        .collect())
}
