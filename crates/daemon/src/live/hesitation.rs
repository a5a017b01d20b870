//! People stop to think in the middle of a to-do, and the pause cuts it into two utterances.
//!
//! The second is read together with the first only where it cannot stand for itself: the first
//! broke off, or the second is nothing but a date.

use memory::Entry;
use protocol::{Event, Segment, Task};

use crate::pipeline::{local, task};

/// In seconds.
const LONGEST: f64 = 4.0;
/// No sentence ends on one of these.
const OPENINGS: [&str; 10] = [
    "to", "the", "a", "an", "my", "i'll", "we'll", "should", "must", "please",
];

/// The last utterance, and the last to-do in it.
pub struct Said {
    segment: Segment,
    task: Option<Task>,
}

impl Said {
    pub fn new(segment: Segment, mut events: Vec<Event>) -> Self {
        let task = match events.pop() {
            Some(Event::Task(stored)) => Some(stored.item),
            _ => None,
        };
        Self { segment, task }
    }

    /// Adds to `next` a to-do that began here, or returns this one's with the date that `next` gives.
    pub fn carry_into(self, next: &mut Entry) -> Option<Task> {
        if next.segment.start - self.segment.end > LONGEST || !next.tasks.is_empty() {
            return None;
        }
        let (rest, at) = (&next.segment.text, local(next.at));
        let Some(mut undated) = self.task else {
            let beginning = unpunctuated(&self.segment.text);
            let last_word = beginning.rsplit(' ').next()?.to_lowercase();
            // Whisper hears a "to" with nothing after it as "too" or "two".
            let (beginning, last_word) = match last_word.as_str() {
                "too" | "two" | "2" => (
                    format!("{}to", &beginning[..beginning.len() - last_word.len()]),
                    "to",
                ),
                word => (beginning.to_owned(), word),
            };
            if OPENINGS.contains(&last_word) {
                let todos = language::find_todos(&format!("{beginning} {rest}"), None, &at);
                next.tasks.extend(todos.into_iter().map(task));
            }
            return None;
        };
        let (due, place) = language::find_due(rest, &at).filter(|_| undated.due.is_none())?;
        if [&rest[..place.start], &rest[place.end..]]
            .concat()
            .contains(char::is_alphanumeric)
        {
            return None;
        }
        undated.due = Some(due);
        undated.source.quote = format!("{} {rest}", undated.source.quote);
        Some(undated)
    }
}

fn unpunctuated(text: &str) -> &str {
    text.trim_end_matches(|letter: char| !letter.is_alphanumeric())
}
