//! Finds to-dos by the words that announce them.
//!
//! Talk is full of "we should" and "I'll", and a list of junk is soon ignored. So the weaker the
//! cue, the more the rest must show: a verb that names an errand, a due date, or both.

mod cue;
mod doubt;
mod title;
mod vocabulary;

use std::ops::Range;

use jiff::ZonedDateTime;
use protocol::Due;

use crate::cursor::Cursor;
use crate::dates::{self, Phrase};
use crate::text::{Sentence, Word, sentences};
use cue::{Cue, Force, Owner};
use vocabulary::{CONNECTIVES, Verb};

const MOST_WORDS: usize = 30;
/// The owner of what is said in the first person by nobody in particular.
const ME: &str = "me";

#[derive(Clone, Debug, PartialEq)]
pub struct Todo {
    pub title: String,
    pub owner: Option<String>,
    pub due: Option<Due>,
    /// From 0 to 1. It ranks to-dos, and is no measured probability.
    pub confidence: f32,
    /// The sentence that it was found in, exactly as given.
    pub quote: String,
}

/// The to-dos in one utterance.
pub fn find_todos(text: &str, speaker: Option<&str>, said_at: &ZonedDateTime) -> Vec<Todo> {
    let in_sentence = |Sentence { span, words }| {
        let said = Said {
            text,
            quote: &text[span],
            dates: dates::phrases(&words, said_at),
            words,
            speaker: speaker.unwrap_or(ME),
            at: said_at,
        };
        said.todos()
    };
    sentences(text).flat_map(in_sentence).collect()
}

/// A to-do that the user typed as one. Only the due date is taken out of their wording.
pub fn typed_todo(text: &str, said_at: &ZonedDateTime) -> Todo {
    let dated = sentences(text).find_map(|sentence| {
        let phrases = dates::phrases(&sentence.words, said_at);
        let deadline = dates::deadline(&phrases, said_at)?;
        let cuts = deadline.phrases.iter().map(|phrase| phrase.bytes.clone());
        Some((deadline.due, title::without(text, cuts.collect())))
    });
    let (due, title) = dated.unzip();
    Todo {
        title: (title.filter(|title| title.contains(char::is_alphanumeric)))
            .unwrap_or_else(|| text.trim().to_owned()),
        owner: Some(ME.to_owned()),
        due,
        confidence: 1.0,
        quote: text.to_owned(),
    }
}

/// One sentence, and what is known about it.
struct Said<'a> {
    text: &'a str,
    quote: &'a str,
    words: Vec<Word>,
    dates: Vec<Phrase>,
    speaker: &'a str,
    at: &'a ZonedDateTime,
}

impl Said<'_> {
    fn todos(&self) -> Vec<Todo> {
        let mut todos: Vec<Todo> = Vec::new();
        let mut previous: Option<Cue> = None;
        let mut taken = 0;
        let mut at = 0;
        while at < self.words.len() {
            let Some(mut cue) = cue::read(self, at) else {
                at += 1;
                continue;
            };
            // A second errand after "and" shares the cue of the first.
            if at == taken
                && cue.force == Force::Suggestion
                && let Some(first) = &previous
            {
                (cue.force, cue.owner) = (first.force, first.owner.clone());
            }
            at = cue.words.end.max(at + 1);
            let body = cue.words.end..cue.body_end.unwrap_or_else(|| self.end_of_body(&cue));
            if !doubt::is_doubtful(self, &cue, taken, body.end)
                && let Some(todo) = self.todo(&cue, taken, body.clone())
            {
                if todos
                    .last()
                    .is_none_or(|last| (&last.title, last.due) != (&todo.title, todo.due))
                {
                    todos.push(todo);
                }
                taken = body.end;
                at = at.max(body.end);
                previous = Some(cue);
            }
        }
        todos
    }

    fn cursor(&self, at: usize) -> Cursor<'_> {
        Cursor::new(&self.words, at)
    }

    /// The errand runs until a reason, an objection or the next errand begins.
    fn end_of_body(&self, cue: &Cue) -> usize {
        let limit = self.words.len().min(cue.words.end + MOST_WORDS);
        let ends_here = |&at: &usize| {
            let cursor = self.cursor(at);
            let is_new_clause = cursor.at_pause() || cursor.follows(CONNECTIVES);
            cursor.sees("because|cause|cos|but|otherwise|so that|so i|so we|or else")
                || (cursor.at_pause() && cursor.sees("so|since|which|it's|that's|i|we"))
                || cursor.sees("and i|and we|and then i|and then we")
                || cue::read(self, at).is_some_and(|next| match next.force {
                    Force::Explicit => is_new_clause || next.owner == Owner::Speaker,
                    Force::Suggestion => cursor.follows("and") && self.parts_two_dates(at - 1),
                    Force::Need | Force::Intent => is_new_clause,
                })
        };
        (cue.words.end + 1..limit).find(ends_here).unwrap_or(limit)
    }

    /// "Call Ana today *and* pay the rent on Friday."
    fn parts_two_dates(&self, at: usize) -> bool {
        self.dates.windows(2).any(|pair| pair[0].words.end == at)
    }

    /// The dates in the errand, and those that lead straight up to its cue.
    fn dates_of(&self, cue: &Cue, taken: usize, end: usize) -> &[Phrase] {
        let mut first = self
            .dates
            .partition_point(|date| date.words.start < cue.words.start);
        let last = self.dates.partition_point(|date| date.words.start < end);
        if let Some(before) = self.dates[..first].last()
            && before.words.end == cue.words.start
            && before.words.start >= taken
            && cue::opens_clause(self.cursor(before.words.start))
        {
            first -= 1;
        }
        &self.dates[first..last.max(first)]
    }

    fn todo(&self, cue: &Cue, taken: usize, body: Range<usize>) -> Option<Todo> {
        let dates_end = cue.body_end.map_or(body.end, |_| self.end_of_body(cue));
        let deadline = dates::deadline(self.dates_of(cue, taken, dates_end), self.at);
        let (due, dates) = deadline.map(|found| (found.due, found.phrases)).unzip();
        let (addressee, body) = cue::addressee_after(self, cue, body);
        let verb = Verb::read(self.cursor(body.start));
        let (title, substance) = title::spoken(self, body, &dates.unwrap_or_default())?;

        let is_dated = due.is_some();
        let percent: u8 = match (cue.force, verb) {
            (Force::Explicit, _) => 90,
            (_, Verb::Idle) => return None,
            _ if substance < 2 && !is_dated => return None,
            (Force::Need, Verb::Errand) => 80,
            (Force::Need, Verb::Action) => 60,
            (Force::Need, Verb::Unknown) if is_dated => 60,
            (Force::Intent, Verb::Errand) => 65,
            (Force::Intent, Verb::Action) | (Force::Suggestion, Verb::Errand) if is_dated => 55,
            _ => return None,
        };
        let owner = match addressee.map_or(cue.owner.clone(), Owner::Named) {
            Owner::Speaker => Some(self.speaker.to_owned()),
            Owner::Named(bytes) => Some(self.text[bytes].to_owned()),
            Owner::Listener => None,
        };
        Some(Todo {
            title,
            owner,
            due,
            confidence: f32::from(percent + if is_dated { 5 } else { 0 }) / 100.0,
            quote: self.quote.to_owned(),
        })
    }
}
