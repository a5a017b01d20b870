//! What a request names: a to-do, a reminder or a note.

use std::ops::Range;

use super::Request;
use crate::cursor::Cursor;
use crate::shortcuts::Shortcut;
use crate::text::capitalised;
use crate::todos::{Todo, typed_todo};

const LISTS: &str = "to-do list|to do list|todo list|task list|list of things to do|list of to-dos|list of tasks|\
    list of chores|chore list|chores|list|to-dos|to dos|todos|todo's|tasks|agenda|reminders";
const REMINDS: &str = "reminder|reminders|reminded|reminding|remind|forget|ping me|nudge me|nudge|tell me|\
    notify me|alert me|remember";
const COMPLETES: &str = "tick off|check off|cross off|cross out|strike off|scratch off|take off|mark off|mark|flag|\
    complete|tick|check|cross|scratch|take|remove|delete|drop|dismiss|erase|nix|done with|finished|done|did";
const AFTER_COMPLETED: &str = "needs to|need to be|should|has to|must|as done|as complete|as completed|as finished|\
    done|off|to be";

impl<'a> Request<'a> {
    pub(super) fn todo(&self, title: &str) -> Todo {
        Todo {
            title: capitalised(&typed_todo(title, self.at).title),
            due: typed_todo(self.text, self.at).due,
        }
    }

    pub(super) fn reminder(&self) -> Option<Todo> {
        let mut todo = typed_todo(self.text, self.at);
        // In "it moved from Monday to Friday" neither day is when to ring.
        if todo.title.trim_end_matches(['.', '!']).ends_with(" to") && self.has("from") {
            todo = Todo {
                title: self.text.into(),
                due: None,
            };
        }
        let rest = Request::new(&todo.title, self.at);
        let cue = rest.all("remind me|remind us").next_back();
        let cue = cue.or(rest.find(REMINDS));
        let links = rest
            .all("to|about|of|that|for")
            .filter(|link| link.start >= cue.as_ref().map_or(0, |cue| cue.end));
        let mut subjects =
            links.filter(|link| !Cursor::new(&rest.words, link.end).sees("me|myself"));
        let title = rest.phrase(subjects.next()?.end..rest.words.len())?;
        Some(Todo {
            title: capitalised(&title),
            due: todo.due,
        })
    }

    /// The place of "to my to-do list" and the like.
    fn list(&self) -> Option<Range<usize>> {
        let name = self.find(LISTS)?;
        let link = (name.start.saturating_sub(4)..name.start)
            .rev()
            .find(|at| self.words[*at].is("to|on|onto|in|from|off|of"));
        let start = link.map_or(name.start, |link| {
            link - usize::from(link > 0 && self.words[link - 1].is("off|on"))
        });
        Some(start..name.end)
    }

    /// What is to go on the list or come off it, wherever it stands.
    pub(super) fn item(&self, verbs: &'a str, stops: &'a str) -> Option<String> {
        let (verb, end) = (
            self.all(verbs)
                .next_back()
                .filter(|verb| verb.start > 0 && self.words[verb.start - 1].ends_clause)
                .or(self.find(verbs)),
            self.words.len(),
        );
        let (mut cursor, list) = (
            Cursor::new(&self.words, verb.as_ref().map_or(0, |verb| verb.end)),
            self.list(),
        );
        cursor.eat("a new|a|an|the new|new");
        if cursor.eat("to-do|to do|todo|task|action item") && !cursor.sees("list") {
            cursor.eat("to|for|called|number");
            return self.phrase(cursor.at..end);
        }
        let start = verb.as_ref().map_or(0, |verb| verb.end);
        let stop = self.all(stops).find(|stop| stop.start > start);
        let stop = [
            list.as_ref().map(|list| list.start),
            stop.map(|stop| stop.start),
        ]
        .into_iter()
        .flatten()
        .filter(|stop| *stop >= start)
        .min();
        let stop = stop.unwrap_or(end);
        // "The invoice is sent, so tick it off."
        let before = verb.filter(|verb| verb.start > 2).and_then(|verb| {
            self.phrase(0..(0..verb.start).find(|at| self.words[*at].ends_clause)? + 1)
        });
        self.phrase(start..stop)
            .or_else(|| {
                self.phrase(list?.end.max(start)..end)
                    .filter(|_| stop < end)
            })
            .or(before)
    }

    pub(super) fn completion(&self) -> Option<Shortcut> {
        let name = self.item(COMPLETES, AFTER_COMPLETED)?;
        Some(
            match self.has("remove|delete|drop|dismiss|erase|nix|no longer|don't need") {
                true => Shortcut::DismissTask(name),
                false => Shortcut::CompleteTask(name),
            },
        )
    }

    pub(super) fn note(&self) -> Option<String> {
        let cue = self.find("remember|note|keep in mind|bear in mind|write down|jot down|save|memorize|forget|for the record")?;
        let mut cursor = Cursor::new(&self.words, cue.end);
        cursor.eat("this down|that down|of this|of that|to self|this|that");
        let before = (0..cue.start)
            .rfind(|at| self.words[*at].ends_clause)
            .filter(|last| *last > 2);
        self.phrase(cursor.at..self.words.len())
            .or_else(|| self.phrase(0..before? + 1))
            .map(|note| capitalised(&note))
    }
}
