//! WebVTT and SubRip, which differ too little to need two readers.
//!
//! Exporters and editors break every rule about blank lines and numbering, so a cue begins at its
//! timing line and at nothing else.

use protocol::Segment;

use crate::line::{Line, flatten};
use crate::markup::{self, Run};
use crate::speakers::{self, Cast, Likeness};
use crate::{Error, stamp};

/// How far into a file its first cue may lie.
const HEAD: usize = 10;

#[derive(Default)]
struct Cue {
    start: f64,
    end: f64,
    runs: Vec<Run>,
}

pub fn are_cues(lines: &[Line]) -> bool {
    is_vtt(lines) || lines.iter().take(HEAD).any(|l| timing(l.text).is_some())
}

fn is_vtt(lines: &[Line]) -> bool {
    lines.iter().take(HEAD).any(is_signature)
}

fn is_signature(line: &Line) -> bool {
    line.text.starts_with("WEBVTT")
}

pub fn read(lines: &[Line]) -> Result<Vec<Segment>, Error> {
    let mut cues = cues(lines)?;
    if cues
        .iter()
        .flat_map(|cue| &cue.runs)
        .all(|run| run.voice.is_none())
    {
        name_voices(&mut cues);
    }
    Ok(cues.into_iter().flat_map(segments).collect())
}

fn cues(lines: &[Line]) -> Result<Vec<Cue>, Error> {
    let is_vtt = is_vtt(lines);
    let mut cues = Vec::new();
    let mut cue = Cue::default();
    let mut in_comment = false;
    for (index, line) in lines.iter().enumerate() {
        in_comment &= !line.after_blank;
        if let Some(next) = timing(line.text) {
            cues.push(std::mem::replace(&mut cue, next));
            in_comment = false;
        } else if in_comment || (is_vtt && opens_comment(line)) {
            in_comment = true;
        } else if is_meant_as_timing(line.text) {
            return Err(Error::Timing {
                line: line.number,
                found: line.text.chars().take(60).collect(),
            });
        } else {
            let awaits_text = !cues.is_empty() && cue.runs.is_empty();
            if !is_identifier(line, lines.get(index + 1), awaits_text) {
                cue.runs.extend(markup::runs(line.text));
            }
        }
    }
    cues.push(cue);
    Ok(cues)
}

/// Reads `start --> end`, which settings or, from some tools, the text may follow.
fn timing(line: &str) -> Option<Cue> {
    let (start, rest) = line.trim_start_matches('[').split_once("->")?;
    let rest = rest.trim_start();
    let (end, rest) = rest.split_once([' ', '\t', ']']).unwrap_or((rest, ""));
    let start = stamp::seconds(start.trim_end_matches('-').trim())?;
    let only_settings = rest.split_whitespace().all(|word| word.contains(':'));
    Some(Cue {
        start,
        end: stamp::seconds(end)?.max(start),
        runs: markup::runs(if only_settings { "" } else { rest }),
    })
}

fn is_meant_as_timing(line: &str) -> bool {
    line.split_once("-->").is_some_and(|(start, _)| {
        start.starts_with(|c: char| c.is_ascii_digit() || c == '-')
            && start.matches([':', '.', ',']).count() > 1
            && !start.trim().contains(' ')
    })
}

fn opens_comment(line: &Line) -> bool {
    let keyword = line.text.split_whitespace().next();
    is_signature(line) || (line.after_blank && matches!(keyword, Some("NOTE" | "STYLE" | "REGION")))
}

/// Whether the line numbers or names the next cue. A spoken "42" may stand in the same place.
fn is_identifier(line: &Line, next: Option<&Line>, awaits_text: bool) -> bool {
    let is_serial = line.text.contains(|c: char| c.is_ascii_digit())
        && line
            .text
            .chars()
            .all(|c| c.is_ascii_hexdigit() || "-/".contains(c));
    let Some(next) = next else {
        return is_serial && line.after_blank && !awaits_text;
    };
    let heads_block = line.after_blank && !next.after_blank;
    let fits = match (is_serial, awaits_text) {
        (true, true) => heads_block,
        (true, false) => line.after_blank || !next.after_blank,
        (false, true) => false,
        (false, false) => heads_block,
    };
    fits && timing(next.text).is_some()
}

/// Finds the speakers of a file that has no voice tags.
fn name_voices(cues: &mut [Cue]) {
    // Older Teams exports give each cue a first line with only the name.
    let spoken = || cues.iter().filter(|cue| !cue.runs.is_empty());
    let named = spoken().filter(|cue| opens_with_bare_name(cue)).count();
    if named > 1 && named * 5 >= spoken().count() * 4 {
        for cue in cues.iter_mut().filter(|cue| opens_with_bare_name(cue)) {
            cue.runs[0].voice = Some(std::mem::take(&mut cue.runs[0].text));
        }
        return;
    }

    let labels: Vec<_> = spoken()
        .flat_map(|cue| {
            let mut labels = cue
                .runs
                .iter()
                .map(|run| Some(label(&run.text)?.0.to_owned()));
            labels
                .next()
                .into_iter()
                .chain(labels.filter(Option::is_some))
        })
        .collect();
    let cast = Cast::new(labels.iter().map(Option::as_deref));
    for cue in cues {
        let has_one_line = cue.runs.len() == 1;
        for run in &mut cue.runs {
            if let Some((name, text)) = label(&run.text)
                && cast.has(name)
                && !(has_one_line && text.is_empty())
            {
                *run = Run {
                    voice: Some(name.to_owned()),
                    text: text.to_owned(),
                };
            }
        }
    }
}

fn opens_with_bare_name(cue: &Cue) -> bool {
    matches!(&cue.runs[..], [first, _, ..]
        if speakers::likeness(&first.text) == Likeness::Name
            && !first.text.contains(':')
            && !first.text.ends_with(['.', ','])
            && first.text.contains(char::is_lowercase))
}

/// Splits `Name: text`, or Meet's `(Name)` on a line of its own.
fn label(line: &str) -> Option<(&str, &str)> {
    let line = line.trim().trim_start_matches(['-', '>', ' ']);
    match speakers::enclosed(line, '(', ')') {
        Some(name) => Some((name, "")),
        None => speakers::labelled(line),
    }
}

/// One segment for each voice in the cue.
fn segments(cue: Cue) -> Vec<Segment> {
    let mut segments: Vec<Segment> = Vec::new();
    for run in cue.runs {
        match segments.last_mut() {
            Some(last) if run.voice.is_none() => last.text.extend([" ", &run.text]),
            _ => segments.push(Segment {
                text: run.text,
                start: cue.start,
                end: cue.end,
                speaker: run
                    .voice
                    .map(|name| flatten(&name))
                    .filter(|name| !name.is_empty()),
                words: Vec::new(),
            }),
        }
    }
    segments.retain_mut(|segment| {
        segment.text = flatten(&segment.text);
        !segment.text.is_empty()
    });
    segments
}
