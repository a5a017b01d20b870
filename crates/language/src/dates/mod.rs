//! Reads when something is due, and which part of the past a query means.
//!
//! A sentence may hold several dates, and most small numbers are none. So each mention is first
//! read with the words that introduce it ([`phrase`]), and then the likeliest deadline is chosen.

mod calendar;
mod clock;
mod day;
mod daypart;
mod figures;
mod holiday;
mod length;
mod period;
mod phrase;
mod reckoning;
mod scene;
pub(crate) mod spacing;
mod stretch;
mod when;
mod zone;

use std::ops::Range;

use jiff::ZonedDateTime;
use protocol::Due;

use crate::cursor::Cursor;
use crate::text::sentences;
pub use period::{Period, find_bound, find_period};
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
    for other in candidates().filter(|other| other.role < Role::Occasion) {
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
const AFTER_A_DATE: &str = "@|about|after|afternoon|although|and|anyway|around|at|because|before|\
    but|by|can|cheers|could|did|does|doesn't|don't|evening|for|friday|he|he'll|here|i|i'll|i'm|\
    i've|if|in|instead|is|isn't|last|let's|looks|might|monday|morning|must|next|night|ok|okay|on|\
    onwards|or|please|pls|remember|remind|saturday|sharp|she|she'll|should|since|so|sounds|suits|\
    sunday|thanks|that|then|they|they'll|this|though|thursday|till|to|today|tomorrow|tonight|\
    tuesday|uh|um|unless|until|via|was|we|we'll|we're|wednesday|what|when|where|which|while|will|\
    with|without|won't|works|would|yesterday|you|you'll";
/// So may these, but for "this may be".
const AFTER_A_MODAL: &str = "again|already|be|either|fine|good|suit|thank|work";
/// With an object after it, one of these opens a new clause: "on the 5th put it out".
const VERBS: &str = "ask|book|buy|call|check|email|pay|pick|put|send|set|take|tell";
const OBJECTS: &str = "it|me|him|her|them|the|my|up|out";

fn stands_alone(cursor: &Cursor) -> bool {
    ends_here(cursor) || zone::spoken(&mut cursor.clone()).is_some()
}

fn is_followed_as_a_day(cursor: &Cursor) -> bool {
    stands_alone(cursor) || clock::is_here(*cursor)
}

fn ends_here(cursor: &Cursor) -> bool {
    let mut ahead = *cursor;
    cursor.at_pause()
        || cursor.sees(AFTER_A_DATE)
        || (cursor.sees(AFTER_A_MODAL) && !cursor.follows("may"))
        || (ahead.eat(VERBS) && ahead.sees(OBJECTS))
}

fn sees_figure(cursor: &Cursor) -> bool {
    let is_figure = |c: char| c.is_ascii_digit();
    cursor
        .peek()
        .is_some_and(|word| word.text.starts_with(is_figure))
}
