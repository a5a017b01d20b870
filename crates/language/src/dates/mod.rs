//! Reads when something is due.
//!
//! A sentence may hold several dates, and most small numbers are none. So each mention is first
//! read with the words that introduce it ([`phrase`]), and then the likeliest deadline is chosen.

mod calendar;
mod clock;
mod day;
mod length;
mod phrase;
mod when;

use std::ops::Range;

use jiff::ZonedDateTime;
use protocol::Due;

use crate::cursor::Cursor;
use crate::text::sentences;
use phrase::Role;
pub(crate) use phrase::{Phrase, phrases};

/// The first due date in `text`, and the bytes that state it, with their "by", "on" or "at".
///
/// Where the day and the time stand apart, both count and the range is the day's.
pub fn find_due(text: &str, said_at: &ZonedDateTime) -> Option<(Due, Range<usize>)> {
    sentences(text).find_map(|sentence| {
        let phrases = phrases(&sentence.words, said_at);
        let deadline = deadline(&phrases, said_at)?;
        Some((deadline.due, deadline.phrases.first()?.bytes.clone()))
    })
}

pub(crate) struct Deadline<'a> {
    pub due: Due,
    /// The phrases that state it, the day first.
    pub phrases: Vec<&'a Phrase>,
}

pub(crate) fn deadline<'a>(phrases: &'a [Phrase], now: &ZonedDateTime) -> Option<Deadline<'a>> {
    let candidates = || phrases.iter().filter(|phrase| phrase.role != Role::Topic);
    let best = candidates().min_by_key(|phrase| phrase.role)?;
    let mut chosen = vec![best];
    let mut when = best.when.clone();
    for other in candidates().filter(|other| other.role != Role::Occasion) {
        if when.absorb(&other.when) {
            chosen.push(other);
        }
    }
    // The three o'clock of "01/02 at 3" is on some day, but not on this one.
    if !when.has_day() && phrases.iter().any(|phrase| phrase.when.is_unplaced()) {
        return None;
    }
    chosen.sort_by_key(|phrase| !phrase.when.has_day());
    Some(Deadline {
        due: when.resolve(now)?,
        phrases: chosen,
    })
}

/// Words that may follow a date. After any other, "at 3" or "the second" is counting something.
const AFTER_A_DATE: &str = "about|after|afternoon|and|around|at|because|before|but|by|can|could|\
    don't|evening|for|friday|i|i'll|i'm|i've|if|in|instead|is|let's|monday|morning|next|night|ok|\
    okay|on|or|please|remember|remind|saturday|sharp|so|sunday|that|then|this|thursday|to|today|\
    tomorrow|tonight|tuesday|uh|um|we|we'll|wednesday|when|with|works|you";

fn stands_alone(cursor: &Cursor) -> bool {
    cursor.at_pause() || cursor.sees(AFTER_A_DATE)
}
