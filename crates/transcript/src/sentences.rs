//! Gives segments the size of sentences.
//!
//! Subtitles are cut to fit a screen, and half a sentence holds no to-do. Joining is bounded, since
//! some captions have no punctuation at all.

use protocol::Segment;

const LONGEST_GAP_SECONDS: f64 = 2.0;
const LONGEST_JOIN_BYTES: usize = 500;
const LONGEST_SEGMENT_BYTES: usize = 2000;
const FULL_STOPS: [char; 9] = ['.', '!', '?', '…', '。', '！', '？', '؟', '।'];

/// Whether the text ends a sentence, or is a sound such as `[Music]`.
pub fn is_finished(text: &str) -> bool {
    let text = text.trim_end_matches(['"', '\'', '”', '’', '»']);
    let is_title = |word| matches!(word, "Dr." | "Mr." | "Mrs." | "Ms." | "Prof.");
    text.ends_with([']', ')', '♪'])
        || (text.ends_with(FULL_STOPS) && !text.rsplit(' ').next().is_some_and(is_title))
}

/// Joins the cues of a sentence. A cue with no name goes on with the sentence before it.
pub fn join(cues: Vec<Segment>) -> Vec<Segment> {
    let mut segments: Vec<Segment> = Vec::new();
    for cue in cues {
        match segments.last_mut() {
            Some(last) if continues(last, &cue) => {
                last.text.extend([" ", &cue.text]);
                last.end = last.end.max(cue.end);
            }
            _ => segments.push(cue),
        }
    }
    segments
}

fn continues(first: &Segment, next: &Segment) -> bool {
    (next.speaker.is_none() || next.speaker == first.speaker)
        && (first.start..=first.end + LONGEST_GAP_SECONDS).contains(&next.start)
        && first.text.len() + next.text.len() < LONGEST_JOIN_BYTES
        && !is_finished(&first.text)
        && !next.text.starts_with(['-', '['])
}

/// Cuts an overlong segment into pieces, which all keep its times.
pub fn split(mut segment: Segment) -> Vec<Segment> {
    let text = std::mem::take(&mut segment.text);
    let mut pieces = Vec::new();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(cut(rest));
        pieces.push(Segment {
            text: piece.trim_end().to_owned(),
            ..segment.clone()
        });
        rest = after.trim_start();
    }
    pieces
}

/// The last sentence end that fits; failing that the last space, or the last character.
fn cut(text: &str) -> usize {
    if text.len() <= LONGEST_SEGMENT_BYTES {
        return text.len();
    }
    let head = &text[..text.floor_char_boundary(LONGEST_SEGMENT_BYTES)];
    head.rmatch_indices(FULL_STOPS)
        .map(|(at, stop)| (at + stop.len(), stop))
        .find(|&(end, stop)| {
            (!stop.is_ascii() || text[end..].starts_with(' ')) && is_finished(&head[..end])
        })
        .map(|(end, _)| end)
        .or_else(|| head.rfind(' ').map(|space| space + 1))
        .unwrap_or(head.len())
}
