//! The words that announce a to-do, and whose they make it.
//!
//! A promise filed under the wrong name is worse than one under none, so an owner is only ever the
//! speaker or someone whom the sentence names.

use std::ops::Range;

use super::Said;
use super::vocabulary::{self, CONNECTIVES, FILLERS, Verb};
use crate::cursor::Cursor;
use crate::dates::Phrase;

/// In rising order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// "Let's", "I can", or a bare imperative.
    Suggestion,
    /// "I'll", "we need to", "can you".
    Intent,
    /// "I have to."
    Need,
    /// "Remind me to."
    Explicit,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Owner {
    Speaker,
    /// Whoever is listening.
    Listener,
    /// By these bytes of the text.
    Named(Range<usize>),
}

pub struct Cue {
    /// The errand begins where these end.
    pub words: Range<usize>,
    /// Set by a cue that closes behind its errand: "add … to my list".
    pub body_end: Option<usize>,
    pub force: Force,
    pub owner: Owner,
    /// It may end in a question mark and still be meant.
    pub is_request: bool,
}

const ADVERBS: &str = "really|also|still|just|definitely|actually|then|probably|absolutely|please|\
                       quickly|first|all|um|uh|er|erm";
const PADDING: &str = "make sure to|make sure i|make sure we|make sure you|\
                       be sure to|try to|try and|go ahead and|go and|have to|need to";
const MUST: &str =
    "need to|needs to|have to|has to|have got to|have gotta|got to|gotta|must|had better";
const WILL: &str = "will|shall|should|ought to|am going to|are going to|is going to|going to|gonna|\
                    am gonna|promise to|promised to";
const ASKS: &str = "please|would you|will you|you need to|make sure to|make sure you|make sure i|\
                    make sure we|be sure to";
const NOTES: &str = "note to self|note to myself|make a note to|reminder to self";
const LABELS: &str = "to-do|todo|to do|action items|action item|action point|reminder";
const LISTS: &str = "list|to-do list|to do list|todo list|task list|shopping list|grocery list|\
                     to-dos|todos|tasks|reminders";

pub fn opens_clause(cursor: Cursor) -> bool {
    cursor.at_pause() || cursor.follows(CONNECTIVES) || cursor.follows(FILLERS)
}

/// The cue that begins at this word. In "can you remind me to" the inner cue counts.
pub(super) fn read(said: &Said, at: usize) -> Option<Cue> {
    let mut cursor = said.cursor(at);
    let mut cue = single(said, &mut cursor)?;
    while cue.body_end.is_none() {
        while cursor.eat(ADVERBS) || cursor.eat("you know|like") || skip_date(said, &mut cursor) {}
        let nests = |inner: &Cue| {
            cue.force.max(inner.force) == Force::Explicit && inner.force > Force::Suggestion
        };
        if let Some(inner) = cursor.attempt(|c| single(said, c).filter(nests)) {
            cue.force = Force::Explicit;
            cue.body_end = inner.body_end;
            if inner.owner != Owner::Listener {
                cue.owner = inner.owner;
            }
        } else if cursor.eat("remember to|not forget to") {
            cue.force = Force::Explicit;
        } else if !cursor.eat(PADDING) {
            break;
        }
    }
    cue.words = at..cursor.at;
    Some(cue)
}

fn skip_date(said: &Said, cursor: &mut Cursor) -> bool {
    let date = said.dates.iter().find(|date| date.words.start == cursor.at);
    date.map(|date| cursor.at = date.words.end).is_some()
}

fn single(said: &Said, cursor: &mut Cursor) -> Option<Cue> {
    let follows_date =
        |date: &Phrase| date.words.end == cursor.at && opens_clause(said.cursor(date.words.start));
    let is_opening = opens_clause(*cursor) || said.dates.iter().any(follows_date);
    (cursor.attempt(|c| reminder(said, c)))
        .or_else(|| cursor.attempt(first_person))
        .or_else(|| cursor.attempt(listing))
        .or_else(|| cursor.attempt(|c| request(c, is_opening)))
        .or_else(|| is_opening.then(|| opening(cursor))?)
}

fn opening(cursor: &mut Cursor) -> Option<Cue> {
    if cursor.behind().all(|word| word.is(FILLERS)) && cursor.eat("need to|gotta") {
        return cue(Force::Intent, Owner::Speaker);
    }
    (cursor.attempt(label))
        .or_else(|| cursor.attempt(assignment))
        .or_else(|| cursor.attempt(suggestion))
}

fn cue(force: Force, owner: Owner) -> Option<Cue> {
    Some(Cue {
        words: 0..0,
        body_end: None,
        force,
        owner,
        is_request: false,
    })
}

fn reminder(said: &Said, cursor: &mut Cursor) -> Option<Cue> {
    if cursor.eat("remind me|set a reminder") {
        let start = cursor.at;
        let is_dated =
            skip_date(said, cursor) || said.dates.iter().any(|date| date.words.start > start);
        cursor.need(if is_dated { "to|that|about" } else { "to" })?;
    } else {
        cursor
            .need("don't let me forget to")
            .or_else(|| cursor.need(NOTES))?;
    }
    cue(Force::Explicit, Owner::Speaker).map(|cue| Cue {
        is_request: true,
        ..cue
    })
}

fn first_person(cursor: &mut Cursor) -> Option<Cue> {
    let is_alone = cursor.sees("i|i'll|i'm|i've|i'd");
    let has_will = cursor.sees("i'll|we'll");
    cursor.need("i|we|i'll|we'll|i'm|we're|i've|we've|i'd better|we'd better")?;
    let has_better = cursor.follows("better");
    while cursor.eat(ADVERBS) {}
    let has_will = has_will || cursor.eat(WILL);
    let must = has_better || cursor.eat(MUST);
    if cursor.eat("mustn't forget to") {
        return cue(Force::Explicit, Owner::Speaker);
    }
    let force = if must && is_alone {
        Force::Need
    } else {
        Force::Intent
    };
    cue(force, Owner::Speaker).filter(|_| must || has_will)
}

/// "Add milk to my shopping list."
fn listing(cursor: &mut Cursor) -> Option<Cue> {
    let is_asked = opens_clause(*cursor) || cursor.follows("you");
    cursor.need("add|put").filter(|()| is_asked)?;
    let closes = |&at: &usize| {
        let mut end = *cursor;
        end.at = at;
        end.eat("to my|on my|to the|on the")
            && !(end.follows("the") && end.sees("list"))
            && end.eat(LISTS)
    };
    let body_end = Some((cursor.at + 1..cursor.at + super::MOST_WORDS).find(closes)?);
    cue(Force::Explicit, Owner::Speaker).map(|cue| Cue { body_end, ..cue })
}

/// "Sam, can you", "please", "don't forget to".
fn request(cursor: &mut Cursor, is_opening: bool) -> Option<Cue> {
    let addressee = is_opening.then(|| name(cursor)).flatten();
    let force = if cursor.eat("don't forget to|do not forget to|dont forget to") {
        Force::Explicit
    } else if cursor.eat("can you|could you|i need you to|i'd like you to") {
        Force::Intent
    } else if is_opening {
        let force = cursor.choose(&[("remember to", Force::Explicit), (ASKS, Force::Intent)]);
        force.or_else(|| cursor.sees("make sure").then_some(Force::Intent))?
    } else {
        return None;
    };
    let owner = if cursor.follows("i|we") {
        Owner::Speaker
    } else {
        Owner::Listener
    };
    let is_request = !cursor.behind().nth(1).is_some_and(|word| word.is("need"));
    cue(force, addressee.map_or(owner, Owner::Named)).map(|cue| Cue { is_request, ..cue })
}

/// "To-do:", "action item for Sam:".
fn label(cursor: &mut Cursor) -> Option<Cue> {
    let is_unmistakable = cursor.sees("todo|action item");
    cursor.need(LABELS)?;
    let owner = cursor.attempt(|c| {
        c.need("for")?;
        c.eat("me")
            .then_some(Owner::Speaker)
            .or_else(|| name(c).map(Owner::Named))
    });
    let is_set_off = cursor.at_pause() || cursor.eat("is to");
    let is_errand = is_unmistakable && Verb::read(*cursor) == Verb::Errand;
    let owner =
        owner.or_else(|| cursor.attempt(|c| name(c).filter(|_| c.eat("to")).map(Owner::Named)));
    cue(Force::Explicit, owner.unwrap_or(Owner::Listener)).filter(|_| is_set_off || is_errand)
}

/// "Sam will", "Sam needs to".
fn assignment(cursor: &mut Cursor) -> Option<Cue> {
    let mut name = name(cursor).filter(|_| !cursor.at_pause())?;
    if cursor.eat("and") {
        name.end = self::name(cursor)?.end;
    }
    cursor.need("will|is going to|is gonna|needs to|has to|should|must|agreed to")?;
    cue(Force::Intent, Owner::Named(name))
}

fn suggestion(cursor: &mut Cursor) -> Option<Cue> {
    if cursor.eat("let's|lets|let us|i can") {
        return cue(Force::Suggestion, Owner::Speaker);
    }
    let addressee = cursor.attempt(|c| name(c).filter(|_| c.at_pause()));
    let mut after = *cursor;
    after.at += 1;
    // "Review is on Friday" opens with a noun.
    let is_imperative = Verb::read(*cursor) == Verb::Errand
        && !after.sees("is|are|was|were|will|of|at|has|starts|went");
    cue(
        Force::Suggestion,
        addressee.map_or(Owner::Listener, Owner::Named),
    )
    .filter(|_| is_imperative)
}

/// One or two capitalised words that are not known as anything else.
fn name(cursor: &mut Cursor) -> Option<Range<usize>> {
    let part = |c: &mut Cursor| {
        let word = c.peek().filter(|word| vocabulary::may_be_name(word))?;
        c.at += 1;
        Some(word.span.clone())
    };
    let first = part(cursor)?;
    let last = if cursor.at_pause() {
        None
    } else {
        part(cursor)
    };
    Some(first.start..last.map_or(first.end, |last| last.end))
}

/// Takes the name off "can you send it, Sam?".
pub(super) fn addressee_after(
    said: &Said,
    cue: &Cue,
    body: Range<usize>,
) -> (Option<Range<usize>>, Range<usize>) {
    if cue.owner == Owner::Listener && body.len() > 1 {
        let last = &said.words[body.end - 1];
        if said.cursor(body.end - 1).at_pause() && vocabulary::may_be_name(last) {
            return (Some(last.span.clone()), body.start..body.end - 1);
        }
    }
    (None, body)
}
