//! The stretch of the past that a search or a `forget` speaks of.
//!
//! The grammar is that of due dates, looking back. What has not yet begun holds no speech, so
//! "tomorrow" in a query is one of the words to look for, and no period.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::calendar::{day_number, month};
use super::length::Length;
use super::phrase::{Lead, mention};
use super::scene::Scene;
use super::when::{Day, When};
use super::{clock, stands_alone};
use crate::cursor::Cursor;
use crate::text::sentences;

/// "At 3pm" reaches this far to either side, and "ten minutes ago" half of its own distance.
const WIDEST_SLACK: SignedDuration = SignedDuration::from_mins(30);
const NARROWEST_SLACK: SignedDuration = SignedDuration::from_mins(1);
const OWNERS: [&str; 8] = [
    "day",
    "morning",
    "afternoon",
    "evening",
    "night",
    "week",
    "weekend",
    "month",
];
const LINKS: &str = "to|till|until|through|thru";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Period {
    /// The Unix epoch if the period has no beginning, as in "before March".
    pub from: Timestamp,
    /// The first moment that is outside the period.
    pub until: Timestamp,
    /// Where the query says so, with the "in", "since" or "between".
    pub bytes: Range<usize>,
}

/// The first period that `query` names. "On Monday" and "in August" are the latest ones.
pub fn find_period(query: &str, asked_at: &ZonedDateTime) -> Option<Period> {
    let scene = Scene::back(asked_at);
    sentences(query).find_map(|mut sentence| {
        // "Yesterday's meeting" took place yesterday.
        for word in &mut sentence.words {
            let owner = word.text.strip_suffix("'s").unwrap_or_default();
            if OWNERS.iter().any(|time| owner.ends_with(time)) {
                word.text.truncate(owner.len());
            }
        }
        let words = &sentence.words;
        let mut cursor = Cursor::new(words, 0);
        while let Some(first) = cursor.peek() {
            let start = cursor;
            let Some(extent) = cursor.attempt(|c| period(c, scene)) else {
                cursor.at += 1;
                continue;
            };
            let has_begun =
                |extent: &Range<_>| extent.start <= asked_at.timestamp() && !extent.is_empty();
            if let Some(extent) = extent.filter(has_begun).filter(|_| !is_topic(start)) {
                return Some(Period {
                    from: extent.start,
                    until: extent.end,
                    bytes: first.span.start..words[cursor.at - 1].span.end,
                });
            }
        }
        None
    })
}

/// The stretch that all of `text` names as one end of a span. A clock time or "two weeks ago" is an
/// instant, with none of the slack that a search allows.
pub fn find_bound(text: &str, now: &ZonedDateTime) -> Option<Range<Timestamp>> {
    let words: Vec<_> = sentences(text)
        .flat_map(|sentence| sentence.words)
        .collect();
    let whole = |rule: &dyn Fn(&mut Cursor) -> Option<Extent>| {
        let mut cursor = Cursor::new(&words, 0);
        rule(&mut cursor).filter(|_| cursor.peek().is_none())
    };
    let ago = |cursor: &mut Cursor| {
        let then = Length::read(cursor)?
            .reversed()
            .after_moment(now)?
            .timestamp();
        cursor.need("ago").map(|()| then..then)
    };
    whole(&ago).or_else(|| whole(&|cursor| end_point(cursor, Scene::back(now))?.extent(now)))
}

/// "The plan for Friday" was not made on Friday.
fn is_topic(mut start: Cursor) -> bool {
    let is_subject = start.follows("about") || start.eat("for|by|due");
    is_subject && !start.sees("yesterday|last|the last|the past")
}

type Extent = Range<Timestamp>;

const SIDES: [(&str, Side); 4] = [
    ("since|ever since", Side::Since),
    ("after|later than", Side::After),
    (
        "before|prior to|earlier than|older than|more than",
        Side::Before,
    ),
    ("until|till|up to|up until", Side::Until),
];

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Since,
    After,
    Before,
    Until,
}

impl Side {
    /// What lies on this side of `mark`, as far as `whole` reaches.
    fn of(self, mark: Extent, whole: Extent) -> Extent {
        match self {
            Self::Since => mark.start..whole.end,
            Self::After => mark.end..whole.end,
            Self::Before => whole.start..mark.start,
            Self::Until => whole.start..mark.end,
        }
    }
}

/// The inner `None` is a mention of a time that cannot be placed, and is passed over whole.
fn period(cursor: &mut Cursor, scene: Scene) -> Option<Option<Extent>> {
    let found = (cursor.attempt(|c| running(c, scene)))
        .or_else(|| cursor.attempt(|c| between(c, scene)))
        .or_else(|| cursor.attempt(|c| open_ended(c, scene)));
    if found.is_some() {
        return Some(found);
    }
    let (_, when) = cursor
        .attempt(|c| mention(c, Lead::None, scene))
        .or_else(|| {
            // A note "from May" is more often from a person.
            (cursor.eat("from|back") && !cursor.sees("may")).then_some(())?;
            mention(cursor, Lead::On, scene)
        })?;
    if let Some(extent) = cursor.attempt(|c| cut_at_a_time(c, &when, scene)) {
        return Some(Some(extent));
    }
    // "In the morning" alone is any morning.
    let is_placed = when.has_day() || when.clock.is_some();
    let extent = when.extent(scene.now).filter(|_| is_placed);
    Some(extent.and_then(|extent| widened(extent, scene.now.timestamp())))
}

fn widened(extent: Extent, now: Timestamp) -> Option<Extent> {
    if !extent.is_empty() {
        return Some(extent);
    }
    let distance = now.duration_since(extent.start);
    let slack = (distance / 2).clamp(NARROWEST_SLACK, WIDEST_SLACK);
    distance.is_positive().then_some(())?;
    Some(extent.start.checked_sub(slack).ok()?..extent.end.checked_add(slack).ok()?)
}

/// "The last 10 minutes", "over the past week". "Last week" is the calendar's, and is not this.
fn running(cursor: &mut Cursor, scene: Scene) -> Option<Extent> {
    cursor.eat("in|over|during|for|within|from");
    let has_article = cursor.eat("the|these");
    let is_running = has_article || cursor.sees("past|last hour|last minute");
    cursor.need("last|past|previous")?;
    let is_idiom =
        cursor.sees("minute") && cursor.behind().nth(2).is_some_and(|word| word.is("at"));
    let length = if is_running {
        Length::read_or_one(cursor)?
    } else {
        Length::read(cursor)?
    };
    let is_whole = !is_idiom
        && !cursor.sees("of")
        && (has_article || !cursor.follows("minute") || cursor.at_pause());
    let is_portion = cursor
        .attempt(|c| c.need("in").and_then(|()| c.word(month)))
        .is_some();
    let from = length.reversed().after_moment(scene.now)?;
    (is_whole && !is_portion).then(|| from.timestamp()..scene.now.timestamp())
}

/// "Since Friday", "before March".
fn open_ended(cursor: &mut Cursor, scene: Scene) -> Option<Extent> {
    let side = cursor.choose(&SIDES)?;
    let side = if side == Side::Before && cursor.sees("the end of") {
        Side::Until
    } else {
        side
    };
    let now = scene.now.timestamp();
    if cursor.behind().nth(1).is_some_and(|word| word.is("older"))
        && let Some(age) = Length::read(cursor)
    {
        return Some(Timestamp::UNIX_EPOCH..age.reversed().after_moment(scene.now)?.timestamp());
    }
    let when = end_point(cursor, scene).filter(|when| when.has_day() || when.clock.is_some())?;
    let extent = when
        .extent(scene.now)
        .filter(|extent| extent.start <= now)?;
    Some(side.of(extent, Timestamp::UNIX_EPOCH..now))
}

/// The "before 3pm" of "yesterday before 3pm".
fn cut_at_a_time(cursor: &mut Cursor, day: &When, scene: Scene) -> Option<Extent> {
    let side = cursor.choose(&SIDES)?;
    let mut time =
        end_point(cursor, scene).filter(|time| !time.has_day() && day.clock.is_none())?;
    time.inherit(day);
    Some(side.of(time.extent(scene.now)?, day.extent(scene.now)?))
}

fn end_point(cursor: &mut Cursor, scene: Scene) -> Option<When> {
    Some(mention(cursor, Lead::By, scene)?.1)
}

/// "Between Monday and Wednesday", "from 3 to 12 May", "from May 3 to 12".
fn between(cursor: &mut Cursor, scene: Scene) -> Option<Extent> {
    let is_clock_range = clock::range(&mut cursor.clone(), Lead::None).is_some();
    let links = if cursor.eat("between") {
        "and|to"
    } else {
        LINKS
    };
    let is_introduced = links != LINKS || cursor.eat("from");
    let is_dated = || {
        mention(&mut cursor.clone(), Lead::None, scene)
            .is_some_and(|(lead, when)| lead == Lead::None && when.has_day())
    };
    (!is_clock_range && (is_introduced || is_dated())).then_some(())?;
    let opening = *cursor;
    let first_number = cursor.attempt(|c| bare_day(c).filter(|_| c.sees(links)));
    let first = if first_number.is_none() {
        Some(end_point(cursor, scene)?)
    } else {
        None
    };
    cursor.need(links)?;

    let on_day_of = |other: &When, day: i8| {
        let date = other.day.as_ref()?.due()?.with().day(day).build().ok()?;
        Some(When {
            day: Some(Day::On(date)),
            ..When::default()
        })
    };
    let names_a_day =
        |first: &&When| matches!(first.day, Some(Day::On(_))) && first.clock.is_none();
    let last_number = cursor.attempt(|c| {
        let first = first.as_ref().filter(names_a_day)?;
        on_day_of(first, bare_day(c)?)
    });
    let mut last = last_number.or_else(|| end_point(cursor, scene))?;
    let mut first = first.or_else(|| on_day_of(&last, first_number?))?;
    (is_introduced || last.has_day()).then_some(())?;
    first.day = first.day.or_else(|| last.day.clone());
    last.day = last.day.or_else(|| first.day.clone());

    let end = last.extent(scene.now)?;
    let start = first.extent(scene.now)?.start;
    if start < end.end {
        return Some(start..end.end);
    }
    // Asked on a Tuesday, "Monday to Wednesday" is last week's, so it is read again from its end.
    let then = end.start.to_zoned_datetime(scene.now.time_zone().clone());
    let first = end_point(&mut opening.clone(), Scene::back(&then))?;
    Some(first.extent(&then)?.start..end.end)
}

fn bare_day(cursor: &mut Cursor) -> Option<i8> {
    cursor.eat("the");
    day_number(cursor)
        .filter(|_| stands_alone(cursor) || cursor.sees(LINKS))?
        .try_into()
        .ok()
}
