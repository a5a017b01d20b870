//! Finds the runs of words that speak of a time, and what part each plays in its sentence.
//!
//! "By Friday" is a deadline and "the Friday meeting" is a topic. Only the words in front tell
//! which, so they are read together with the date.

use std::ops::Range;

use jiff::ZonedDateTime;

use super::clock::{self, Period};
use super::when::{Day, When};
use super::{day, length};
use crate::cursor::Cursor;
use crate::text::Word;

/// In the order in which they are taken for the due date.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// "By Friday."
    Deadline,
    /// "On Friday", "tomorrow".
    Plain,
    /// "Book a table for Friday": the due date only if there is no other.
    Occasion,
    /// "About Friday", "the Friday meeting": never the due date.
    Topic,
}

/// The word that introduces a date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lead {
    None,
    At,
    By,
    For,
    On,
    /// Another part of the same phrase: the "tomorrow" of "tomorrow 3.30".
    Date,
}

const LEADS: [(&str, Lead); 4] = [
    ("at around|at about|at|around about|around|@", Lead::At),
    (
        "due by|due on|due at|due|by around|by about|by|on or before|before|no later than|\
      not later than|until|till",
        Lead::By,
    ),
    ("for", Lead::For),
    ("on|over|during", Lead::On),
];
const BEFORE_A_TOPIC: &str = "a|an|the|my|our|your|his|her|their|of|about|from|since|to|that|\
                              black|cyber|good";

pub struct Phrase {
    pub words: Range<usize>,
    pub bytes: Range<usize>,
    pub(super) role: Role,
    pub(super) when: When,
}

pub fn phrases(words: &[Word], now: &ZonedDateTime) -> Vec<Phrase> {
    let at_dinner = words.iter().any(|word| word.is("dinner|supper|drinks"));
    let mut phrases = Vec::new();
    let mut cursor = Cursor::new(words, 0);
    while cursor.peek().is_some() {
        let start = cursor;
        let Some((lead, mut when)) = cursor.attempt(|c| part(c, Lead::None, now)) else {
            cursor.at += 1;
            continue;
        };
        let mut extend = |c: &mut Cursor| when.absorb(&part(c, Lead::Date, now)?.1).then_some(());
        while cursor.attempt(&mut extend).is_some() {}
        while let Some(mut corrected) = cursor.attempt(|c| correction(c, now)) {
            corrected.inherit(&when);
            when = corrected;
        }
        if at_dinner && let Some(clock) = &mut when.clock {
            clock.lean_to_evening();
        }
        phrases.push(Phrase {
            words: start.at..cursor.at,
            bytes: words[start.at].span.start..words[cursor.at - 1].span.end,
            role: role(start, lead, &when),
            when,
        });
    }
    phrases
}

/// The "no, Tuesday" of "on Monday, no, Tuesday".
fn correction(cursor: &mut Cursor, now: &ZonedDateTime) -> Option<When> {
    cursor.need("no wait|no sorry|no|sorry|i mean|actually|or rather|make that")?;
    cursor.eat("i mean|make that|make it");
    Some(part(cursor, Lead::At, now)?.1)
}

fn role(start: Cursor, lead: Lead, when: &When) -> Role {
    let is_proposal = start
        .behind()
        .nth(1)
        .is_some_and(|word| word.is("how|what"));
    let has_own_preposition = start.sees("in|within|this|first thing|sometime");
    let is_topic = start.follows(BEFORE_A_TOPIC) && !is_proposal && !has_own_preposition;
    match lead {
        _ if when.is_unplaced() => Role::Topic,
        Lead::None if is_topic && !is_after_object(start) => Role::Topic,
        Lead::By => Role::Deadline,
        Lead::For => Role::Occasion,
        _ => Role::Plain,
    }
}

/// "Call her tomorrow" and "do that Friday", as against "her Friday class".
fn is_after_object(start: Cursor) -> bool {
    let mut end = start;
    end.at += 1;
    start.follows("her|that") && (super::stands_alone(&end) || start.sees("next|the|end|later"))
}

/// A day, a clock time or a part of the day, with the words that introduce it.
fn part(cursor: &mut Cursor, default: Lead, now: &ZonedDateTime) -> Option<(Lead, When)> {
    cursor.eat("sometime|some time|at some point");
    let lead = cursor.choose(&LEADS).unwrap_or(default);
    cursor.eat("early|later|late");

    let mut when = When::default();
    if let Some(period) = cursor.choose(&clock::PERIODS_OF_TODAY) {
        when.day = Some(Day::On(now.date()));
        when.period = Some(period);
    } else if let Some(moment) = cursor.attempt(|c| length::from_now(c, now)) {
        when.day = Some(Day::Exactly(moment));
    } else if let Some(stamp) = cursor.word(|word| iso_moment(word, now)) {
        when.day = Some(Day::Exactly(stamp));
    } else if let Some(day) = day::day(cursor, lead, now.date()) {
        when.day = Some(day);
    } else if let Some(clock) = cursor.attempt(|c| clock::clock(c, lead)) {
        when.clock = Some(clock);
    } else {
        when.period = Some(Period::read(cursor, lead)?);
    }
    cursor.eat("at the latest|sharp");
    Some((lead, when))
}

/// `2027-03-05T15:00`, with or without an offset.
fn iso_moment(word: &str, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    word.get(10..)?.strip_prefix('t')?;
    let zone = now.time_zone().clone();
    match word.parse::<jiff::Timestamp>() {
        Ok(instant) => Some(instant.to_zoned_datetime(zone)),
        Err(_) => word
            .parse::<jiff::civil::DateTime>()
            .ok()?
            .to_zoned_datetime(zone)
            .ok(),
    }
}
