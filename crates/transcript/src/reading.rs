//! The name and time that one line of text may open with.
//!
//! One line rarely settles it, so a reading is a proposal that the whole file must bear out.

use crate::speakers::{self, LONGEST_LABEL, Likeness};
use crate::stamp::{self, Stamp};

/// One way to read a line.
#[derive(Clone, Copy, Default)]
pub struct Reading<'a> {
    pub stamp: Option<Stamp>,
    pub name: Option<&'a str>,
    /// The layout leaves no doubt that `name` is one.
    pub certain: bool,
    pub speech: &'a str,
}

impl<'a> Reading<'a> {
    pub fn plain(speech: &'a str) -> Self {
        Self {
            speech,
            ..Self::default()
        }
    }

    pub fn at(stamp: Stamp, rest: &'a str) -> Self {
        let rest = rest.trim_start();
        let separated = ["- ", "– ", "| ", ":"]
            .iter()
            .find_map(|mark| rest.strip_prefix(mark));
        Self {
            stamp: Some(stamp),
            ..Self::plain(separated.unwrap_or(rest).trim_start())
        }
    }

    fn by(self, name: &'a str, speech: &'a str) -> Self {
        Self {
            name: Some(name),
            speech,
            ..self
        }
    }

    pub fn is_header(&self) -> bool {
        self.name.is_some() && self.stamp.is_some() && self.speech.is_empty()
    }
}

/// The reading that takes the most from the line.
pub fn reading(line: &str) -> Reading<'_> {
    let reading = match stamp::leading(line) {
        Some((stamp, rest)) => Reading::at(stamp, rest),
        None => name_then_stamp(line).unwrap_or(Reading::plain(line)),
    };
    if reading.name.is_some() {
        return reading;
    }
    if reading.stamp.is_some()
        && let Some((name, speech)) = chat_message(reading.speech)
    {
        return Reading {
            certain: true,
            ..reading.by(name, speech)
        };
    }
    match speakers::labelled(reading.speech) {
        Some((name, speech)) => reading.by(name, speech),
        None => reading,
    }
}

/// Zoom's `From Ana to Everyone: text`.
fn chat_message(text: &str) -> Option<(&str, &str)> {
    let (route, speech) = text.strip_prefix("From ")?.split_once(':')?;
    let sender = [" to ", " To "].iter().find_map(|to| route.split_once(to));
    let name = sender.map_or(route, |(name, _)| name).trim();
    (speakers::likeness(name) != Likeness::Prose).then_some((name, speech))
}

/// `Ana   0:03`, `[Ana] 10:02:33`, `Ana (00:03): text` or `Ana 0 minutes 3 seconds`.
fn name_then_stamp(line: &str) -> Option<Reading<'_>> {
    let head = &line[..line.floor_char_boundary(LONGEST_LABEL)];
    let (before, mut stamp, rest) = head
        .char_indices()
        .take_while(|&(_, c)| c != ':')
        .filter(|&(at, c)| c.is_ascii_digit() || (at > 0 && "[(".contains(c)))
        .filter(|&(at, _)| line[..at].ends_with(char::is_whitespace))
        .find_map(|(at, _)| {
            let spelled = || stamp::spelled(&line[at..]).filter(|(_, rest)| rest.is_empty());
            let (stamp, rest) = stamp::leading(&line[at..]).or_else(spelled)?;
            Some((&line[..at], stamp, rest))
        })?;

    let label = before
        .trim_end()
        .trim_end_matches(['-', '–', '|'])
        .trim_end();
    let bracketed = speakers::enclosed(label, '[', ']');
    let name = bracketed.unwrap_or(label);
    stamp.wall_clock |= bracketed.is_some();
    let is_set_off = before.ends_with("  ") || before.ends_with('\t') || bracketed.is_some();
    let is_name = match speakers::likeness(name) {
        Likeness::Name | Likeness::Handle => true,
        Likeness::Prose => is_set_off && rest.is_empty() && stamp.unmistakable,
    };
    let opens_turn = is_set_off || rest.is_empty() || rest.starts_with(':');
    let reading = Reading::at(stamp, rest);
    (is_name && opens_turn && !name.is_empty()).then_some(Reading {
        name: Some(name),
        certain: is_set_off,
        ..reading
    })
}
