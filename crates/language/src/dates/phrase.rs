//! Finds the runs of words that speak of a time, and what part each plays in its sentence.
//!
//! "By Friday" is a deadline and "the Friday meeting" is a topic. Only the words in front tell
//! which, so they are read together with the date.

use std::ops::Range;

use jiff::{ToSpan, ZonedDateTime};

use super::daypart::DayPart;
use super::scene::Scene;
use super::when::{Day, When};
use super::{calendar, clock, day, figures, zone};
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
    /// "Yesterday", "now", "the next day": weaker still.
    Faint,
    /// "About Friday", "the Friday meeting": never the due date.
    Topic,
}

/// The word that introduces a date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lead {
    None,
    After,
    At,
    By,
    For,
    On,
    /// Another part of the same phrase: the "tomorrow" of "tomorrow 3.30".
    Date,
}

impl Lead {
    pub fn introduces_a_day(self) -> bool {
        matches!(self, Self::On | Self::By | Self::For | Self::Date)
    }
}

const LEADS: [(&str, Lead); 5] = [
    ("after", Lead::After),
    (
        "at around|at about|at approximately|at roughly|at exactly|at|around about|around|@",
        Lead::At,
    ),
    (
        "due by|due on|due at|due|by around|by about|by|on or before|before|no later than|\
      not later than|until|till",
        Lead::By,
    ),
    ("for", Lead::For),
    ("on|over|during|as of", Lead::On),
];
const BEFORE_A_TOPIC: &str = "a|an|the|my|our|your|his|her|their|of|about|from|since|to|that|\
                              black|cyber|good|than|least";
const MOVES: &str = "move|moved|moving|postpone|postponed|reschedule|rescheduled|push|pushed|change|\
    changed|shift|shifted|defer|deferred|delay|delayed|extend|extended|set|bring|brought|alarm|\
    adjourn|adjourned|switch|switched|rebook|rebooked|snooze|bump|bumped";
const PRESENT: &str = "right now|now|right away|straight away|asap|as soon as possible|\
    at the moment|at the minute|at present|at the present time|at this time|at this moment";
/// After these, "now" tells how things are and not when to act.
const STATES: &str = "is|it's|that's|are|isn't|aren't|i'm|we're|they're|has|have|not";

pub struct Phrase {
    pub words: Range<usize>,
    pub bytes: Range<usize>,
    pub(super) role: Role,
    pub(super) when: When,
}

pub fn phrases(words: &[Word], now: &ZonedDateTime) -> Vec<Phrase> {
    let scene = Scene::ahead(now);
    let at_dinner = words.iter().any(|word| word.is("dinner|supper|drinks"));
    let on_waking = words.iter().any(|word| word.is("wake|woken|breakfast"));
    let mut phrases = Vec::new();
    let mut cursor = Cursor::new(words, 0);
    while cursor.peek().is_some() {
        let start = cursor;
        let Some((lead, mut when)) = cursor.attempt(|c| mention(c, Lead::None, scene)) else {
            cursor.at += 1;
            continue;
        };
        while let Some(mut corrected) = cursor.attempt(|c| correction(c, scene)) {
            corrected.inherit(&when);
            when = corrected;
        }
        match &mut when.clock {
            Some(clock) if at_dinner => clock.lean_to_evening(),
            Some(clock) if on_waking => clock.lean_to_morning(),
            _ => {}
        }
        phrases.push(Phrase {
            words: start.at..cursor.at,
            bytes: words[start.at].span.start..words[cursor.at - 1].span.end,
            role: role(start, cursor, lead, &when, scene),
            when,
        });
    }
    phrases
}

/// As many parts in a row as speak of one time: "on Friday evening at 7".
pub(super) fn mention(cursor: &mut Cursor, default: Lead, scene: Scene) -> Option<(Lead, When)> {
    let (lead, mut when) = part(cursor, default, scene)?;
    // In "tomorrow, March 5" the date is the more exact.
    if cursor
        .behind()
        .next()
        .is_some_and(|word| word.is("today|tomorrow|yesterday|tonight"))
    {
        when.day = cursor
            .attempt(|c| calendar::date(c, Lead::None, scene).filter(|day| day.due().is_some()))
            .or(when.day);
    }
    let mut extend = |c: &mut Cursor| {
        // Looking back, "yesterday before 3" bounds the time and does not name it.
        (!scene.looks_back || !c.sees("before|after|until|till|since")).then_some(())?;
        c.eat("of");
        when.absorb(&part(c, Lead::Date, scene)?.1).then_some(())
    };
    while cursor.attempt(&mut extend).is_some() {}
    // `date` prints the year last: "Thu Nov 5 10:00:00 2020".
    let is_after_seconds = cursor.behind().next()?.text.matches(':').count() == 2;
    if is_after_seconds && let Some(Day::On(date)) = &mut when.day {
        let in_year = |word| date.with().year(figures::year(word)?).build().ok();
        *date = cursor.word(in_year).unwrap_or(*date);
    }
    Some((lead, when))
}

/// The "no, Tuesday" of "on Monday, no, Tuesday".
fn correction(cursor: &mut Cursor, scene: Scene) -> Option<When> {
    cursor.need("no wait|no sorry|no|sorry|i mean|actually|or rather|make that")?;
    cursor.eat("i mean|make that|make it");
    Some(mention(cursor, Lead::At, scene)?.1)
}

fn role(start: Cursor, end: Cursor, lead: Lead, when: &When, scene: Scene) -> Role {
    let is_before = |nth, words| start.behind().nth(nth).is_some_and(|word| word.is(words));
    let is_proposal = is_before(1, "how|what");
    let has_own_preposition = start.sees("in|within|this|first thing|sometime");
    let is_topic = start.follows(BEFORE_A_TOPIC) && !is_proposal && !has_own_preposition;
    let is_past = match &when.day {
        Some(Day::Exactly(moment)) => moment < scene.now,
        day => day
            .as_ref()
            .and_then(Day::due)
            .is_some_and(|day| day < scene.today),
    };
    // "Return the shoes I bought yesterday."
    let is_in_a_clause = is_before(1, "i|we|you|he|she|they")
        && (3..5).any(|nth| is_before(nth, "the|that|those|my|our"));
    match lead {
        _ if when.is_unplaced() || (is_past && is_in_a_clause) => Role::Topic,
        Lead::None if is_topic && !is_after_object(start, end) && !is_target(start, end, when) => {
            Role::Topic
        }
        _ if is_past || start.sees(PRESENT) || day::is_unanchored(start) => Role::Faint,
        Lead::By => Role::Deadline,
        Lead::For => Role::Occasion,
        _ => Role::Plain,
    }
}

/// "Move it to Friday", "about 7pm", "on the March 5": no topics, despite the word in front.
fn is_target(start: Cursor, end: Cursor, when: &When) -> bool {
    let is_moved = start.follows("to") && start.behind().take(8).any(|word| word.is(MOVES));
    let is_roughly = start.follows("about") && when.clock.is_some();
    let is_named =
        start.follows("the") && when.has_day() && end.at > start.at + 1 && end.at_pause();
    ((is_moved || is_roughly) && super::stands_alone(&end)) || is_named
}

/// "Call her tomorrow" and "do that Friday", as against "her Friday class".
fn is_after_object(start: Cursor, end: Cursor) -> bool {
    start.follows("her|that") && (super::stands_alone(&end) || start.sees("next|the|end|later"))
}

/// A day, a clock time or a part of the day, with the words that introduce it.
fn part(cursor: &mut Cursor, default: Lead, scene: Scene) -> Option<(Lead, When)> {
    if cursor.attempt(|c| present(c, default, scene)).is_some() {
        let day = Some(Day::Exactly(scene.now.clone()));
        return Some((
            default,
            When {
                day,
                ..When::default()
            },
        ));
    }
    cursor.eat("sometime|some time|at some point");
    let lead = cursor.choose(&LEADS).unwrap_or(default);
    let when = cursor.attempt(|c| core(c, lead, scene)).or_else(|| {
        cursor.need("early|earlier|later on|later|late")?;
        core(cursor, lead, scene)
    })?;
    cursor.eat("at the latest|sharp|on the dot");
    Some((lead, when))
}

fn core(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<When> {
    let mut when = When::default();
    if let Some((days, part)) = cursor.attempt(DayPart::with_day) {
        when.day = Some(Day::On(scene.today.checked_add(days.days()).ok()?));
        when.part = Some(part);
    } else if let Some(moment) = cursor.word(|word| figures::moment(word, scene.now)) {
        when.day = Some(Day::Exactly(moment));
    } else if let Some(moment) = cursor.attempt(|c| this_time(c, scene)) {
        when.day = Some(Day::Exactly(moment));
    } else if let Some((part, day)) = cursor.attempt(|c| part_of_a_day(c, scene)) {
        (when.part, when.day) = (Some(part), Some(day));
    } else if let Some(day) = day::day(cursor, lead, scene) {
        when.day = Some(day);
    } else if let Some((start, end)) = cursor.attempt(|c| clock::range(c, lead)) {
        (when.clock, when.end) = (Some(start), Some(end));
    } else if let Some(clock) = cursor.attempt(|c| clock::clock(c, lead)) {
        when.clock = Some(clock);
    } else {
        when.part = Some(DayPart::read(cursor, lead)?);
    }
    if when.clock.is_some() {
        when.zone = zone::spoken(cursor);
    }
    Some(when)
}

/// "Now" opens and fills many a sentence, so it is a time only where it ends one.
fn present(cursor: &mut Cursor, lead: Lead, scene: Scene) -> Option<()> {
    let start = *cursor;
    cursor.need(PRESENT)?;
    let is_idiom = start.follows("just|and|so|but|okay|ok|for|by|until|till|from")
        || (start.at > 0 && start.at_pause())
        || start.behind().take(4).any(|word| word.is(STATES));
    let mut end = *cursor;
    end.eat("please|thanks");
    let is_last = end.peek().is_none();
    let is_end_point = scene.looks_back && lead == Lead::By;
    (is_end_point || (lead == Lead::None && !is_idiom && is_last)).then_some(())
}

/// "This time tomorrow", "same time next week".
fn this_time(cursor: &mut Cursor, scene: Scene) -> Option<ZonedDateTime> {
    cursor.need("this time|the same time|same time")?;
    let date = match cursor.choose(&[("next week", 7), ("last week", -7)]) {
        Some(days) => scene.today.checked_add(days.days()).ok()?,
        None => cursor
            .sees("tomorrow|yesterday")
            .then(|| day::day(cursor, Lead::On, scene))??
            .due()?,
    };
    scene.now.with().date(date).build().ok()
}

/// "The end of tomorrow", "the morning of March 5".
fn part_of_a_day(cursor: &mut Cursor, scene: Scene) -> Option<(DayPart, Day)> {
    cursor.eat("in the|the");
    let part = if cursor.eat("end") {
        DayPart::End
    } else {
        DayPart::read(cursor, Lead::Date)?
    };
    cursor.need("of")?;
    let day = (day::day(cursor, Lead::On, scene)).or_else(|| {
        cursor
            .need("the")
            .and_then(|()| day::day(cursor, Lead::On, scene))
    })?;
    matches!(day, Day::On(_)).then_some((part, day))
}
