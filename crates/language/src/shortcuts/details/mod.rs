//! Reads the details of a request whose kind is known.

mod controls;
mod items;
mod times;

use std::ops::Range;
use std::time::Duration;

use jiff::ZonedDateTime;

use super::{Meaning, Shortcut, Unfinished};
use crate::cursor::Cursor;
use crate::model::talk::Intent;
use crate::text::{Word, sentences};

const OPENS: &str = "open up|start up|fire up|bring up|pull up|boot up|switch to|go to|show me|take me to|open|\
    opening|launch|launching|start|starting|run|load|i need|i want|get|have";
const QUITS: &str = "shut down|close down|get out of|quit out of|force quit|done with|finished with|quit|quitting|\
    close|closing|exit|shut|kill|terminate";
const PLAYERS: &str = "music|player|spotify|vlc|song|track|video|podcast";
const CALL_OFF: &str = "cancel my reminder|cancel the reminder|delete my reminder|delete the reminder|\
    remove my reminder|remove the reminder|don't remind|do not remind|stop reminding|no need to remind|\
    don't need the reminder|don't need a reminder";
const SESSIONS: &str = "session|meeting|recording|record|call|taking notes|take notes";
const ADDS: &str =
    "add|put|stick|throw|jot down|write down|pop|include|place|note|insert|set|create|make|new|log";
const AFTER_ADDED: &str =
    "needs to go|needs to be|need to be|should go|should be|has to go|must be|to be";
/// These stand for something that was not said.
const VAGUE: &str = "it|this|that|something|do this|do that|do it|do something|later|me|them|task|to-do|a task|\
    an item|a to-do|do this later|do that later|do it later|do something later|something later|this later|\
    that later";

pub struct Request<'a> {
    text: &'a str,
    words: Vec<Word>,
    at: &'a ZonedDateTime,
}

impl<'a> Request<'a> {
    pub fn new(text: &'a str, at: &'a ZonedDateTime) -> Self {
        Self {
            text,
            words: sentences(text)
                .flat_map(|sentence| sentence.words)
                .collect(),
            at,
        }
    }

    pub fn read(&self, intent: Intent) -> Meaning {
        let ask = |action, question, joint| self.ask(intent, action, question, joint);
        let shortcut = match intent {
            Intent::Recall => return Meaning::Recall,
            Intent::Reminder if self.has("every|each|daily|weekly") => None,
            Intent::Reminder if self.has(CALL_OFF) => self
                .reminder()
                .map(|todo| Shortcut::DismissTask(todo.title)),
            Intent::Timer if self.has("add|extend") && self.has("to the|to my|by") => None,
            Intent::StopTimer if self.has("pause|hold|resume") => None,
            Intent::Rest if self.has(PLAYERS) => Some(Shortcut::Pause),
            Intent::Reminder => match self.reminder() {
                None => {
                    return ask(
                        "reminder.create",
                        "What should I remind you of?",
                        "remind me to",
                    );
                }
                todo => todo.map(Shortcut::Remind),
            },
            Intent::Timer => match (self.length().or_else(|| self.until()), self.reminder()) {
                (_, Some(todo)) if self.has("remind") && todo.due.is_some() => {
                    Some(Shortcut::Remind(todo))
                }
                (None, _) => {
                    return Request::new("set a timer", self.at).ask(
                        intent,
                        "timer.start",
                        "For how long?",
                        "for",
                    );
                }
                (length, _) => length.map(Shortcut::StartTimer),
            },
            Intent::Volume => match self.volume() {
                None => return ask("volume.set", "To what level?", "to"),
                change => change.map(|change| Shortcut::Volume {
                    change,
                    of_player: self.has(PLAYERS),
                }),
            },
            Intent::Add => match self.item(ADDS, AFTER_ADDED) {
                None => return ask("task.add", "What should I add?", ": add"),
                title => title.map(|title| Shortcut::AddTask(self.todo(&title))),
            },
            Intent::Complete => {
                return self.completion().map_or_else(
                    || ask("task.complete", "Which one?", ": complete"),
                    Meaning::Shortcut,
                );
            }
            Intent::Remember => match self.note() {
                None => return ask("memory.add", "What should I remember?", ":"),
                note => note.map(Shortcut::Remember),
            },
            Intent::StopTimer => Some(Shortcut::CancelTimers(self.length())),
            Intent::Play => Some(Shortcut::Play),
            Intent::Pause => Some(Shortcut::Pause),
            Intent::Next => Some(Shortcut::Next),
            Intent::Previous => Some(Shortcut::Previous),
            Intent::Open => self
                .address()
                .map(Shortcut::OpenUrl)
                .or_else(|| self.app(OPENS).map(Shortcut::OpenApp)),
            Intent::Quit => self.app(QUITS).map(Shortcut::QuitApp),
            Intent::Tab => Some(self.address().map_or(Shortcut::OpenTab, Shortcut::OpenUrl)),
            Intent::Time => self.place().map(Shortcut::Time),
            Intent::Date => self.date().map(Shortcut::Date),
            Intent::List => Some(Shortcut::ListTasks(self.day())),
            Intent::Mode => self.mode().map(Shortcut::Mode),
            // "Open Notes" is close to "start taking notes".
            Intent::Start if !self.has(SESSIONS) => return self.read(Intent::Open),
            Intent::End if !self.has(SESSIONS) => return self.read(Intent::Quit),
            Intent::Start => Some(Shortcut::StartSession(
                self.find("about|for|on")
                    .and_then(|cue| self.phrase(cue.end..self.words.len())),
            )),
            Intent::End => Some(Shortcut::EndSession),
            Intent::Rest => Some(Shortcut::PauseListening(
                self.length().or_else(|| self.until()),
            )),
            Intent::Forget => self
                .length()
                .or(self.has("just").then_some(Duration::from_secs(60)))
                .map(Shortcut::Forget),
        };
        shortcut.map_or(Meaning::Other, Meaning::Shortcut)
    }

    fn ask(
        &self,
        intent: Intent,
        action: &'static str,
        question: &'static str,
        joint: &str,
    ) -> Meaning {
        let stem = format!(
            "{} {joint}",
            self.text.trim_end_matches(['.', '?', '!', ' '])
        );
        Meaning::Unfinished(Unfinished {
            action,
            question,
            intent,
            stem,
        })
    }

    /// Every place where one of these phrases stands.
    fn all(&self, phrases: &'a str) -> impl DoubleEndedIterator<Item = Range<usize>> {
        (0..self.words.len()).filter_map(move |at| {
            let mut cursor = Cursor::new(&self.words, at);
            cursor.eat(phrases).then_some(at..cursor.at)
        })
    }

    fn find(&self, phrases: &'a str) -> Option<Range<usize>> {
        self.all(phrases).next()
    }

    fn has(&self, phrases: &'a str) -> bool {
        self.find(phrases).is_some()
    }

    /// These words as they were written, less the politeness after them. Nothing, if they name nothing.
    fn phrase(&self, mut run: Range<usize>) -> Option<String> {
        while let Some(polite) = self
            .all("please|for me|thanks|thank you")
            .find(|polite| polite.end == run.end)
        {
            run.end = polite.start;
        }
        let words = self.words.get(run).filter(|words| !words.is_empty())?;
        let text = &self.text[words[0].span.start..words[words.len() - 1].span.end];
        (!is_vague(text)).then(|| text.into())
    }
}

fn is_vague(text: &str) -> bool {
    crate::text::among(&text.to_lowercase(), VAGUE)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(intent: Intent, text: &str) -> Meaning {
        Request::new(text, &"2027-03-03T09:00+00:00[UTC]".parse().unwrap()).read(intent)
    }

    #[test]
    fn details_are_read_wherever_they_stand() {
        for (intent, text, expected) in [
            (
                Intent::Reminder,
                "Tomorrow at 3, remind me to call Ana please.",
                "title: \"Call Ana\", due: Some(Time(",
            ),
            (
                Intent::Reminder,
                "set a reminder for me to pay rent",
                "title: \"Pay rent\", due: None",
            ),
            (
                Intent::Reminder,
                "remind me later",
                "What should I remind you of?",
            ),
            (
                Intent::Timer,
                "a twenty-five minute timer",
                "StartTimer(1500s)",
            ),
            (
                Intent::Timer,
                "time an hour and a half",
                "StartTimer(5400s)",
            ),
            (
                Intent::Timer,
                "2 minutes and 30 seconds",
                "StartTimer(150s)",
            ),
            (
                Intent::Volume,
                "put the volume at 4",
                "Set(40), of_player: false",
            ),
            (
                Intent::Volume,
                "turn the music down by 5%",
                "Down(5), of_player: true",
            ),
            (Intent::Volume, "it's too quiet", "Up(10)"),
            (Intent::Volume, "turn it up by 10", "Up(10)"),
            (Intent::Volume, "turn it down 5", "Down(5)"),
            (Intent::Volume, "mute it for 5 minutes", "Mute"),
            (
                Intent::Reminder,
                "cancel my reminder to call Ana",
                "DismissTask(\"Call Ana\")",
            ),
            (
                Intent::Reminder,
                "remind me that it moved from Monday to Friday",
                "to Friday\", due: None",
            ),
            (
                Intent::Add,
                "add turn off the oven to my list",
                "\"Turn off the oven\"",
            ),
            (Intent::Rest, "pause the song for 5 minutes", "(Pause)"),
            (Intent::StopTimer, "cancel the 5 minute timer", "Some(300s)"),
            (
                Intent::Timer,
                "a timer for 5 minutes, no, 10 minutes",
                "For how long?",
            ),
            (Intent::Timer, "add 5 minutes to the timer", "Other"),
            (Intent::Start, "open notes", "OpenApp"),
            (
                Intent::Add,
                "add buy milk to my to-do list for tomorrow",
                "title: \"Buy milk\", due: Some(Day(",
            ),
            (
                Intent::Add,
                "cleaning needs to go on my list",
                "title: \"Cleaning\"",
            ),
            (
                Intent::Add,
                "new task: renew the domain",
                "title: \"Renew the domain\"",
            ),
            (
                Intent::Complete,
                "mark call the dentist as done",
                "CompleteTask(\"call the dentist\")",
            ),
            (
                Intent::Complete,
                "remove laundry from my list",
                "DismissTask(\"laundry\")",
            ),
            (
                Intent::Remember,
                "Remember this: the code is 4711.",
                "Remember(\"The code is 4711\")",
            ),
            (
                Intent::Open,
                "could you open up the Notes app for me",
                "OpenApp(\"Notes\")",
            ),
            (
                Intent::Open,
                "go to github dot com slash rust-lang",
                "OpenUrl(\"https://github.com/rust-lang\")",
            ),
            (
                Intent::Time,
                "what time is it in New York",
                "America/New_York",
            ),
            (Intent::Time, "what time is it in Narnia", "Other"),
            (
                Intent::Date,
                "what is the date 30 days from now",
                "Date(2027-04-02)",
            ),
            (Intent::Rest, "pause until noon", "Some(10800s)"),
            (Intent::Forget, "forget the last hour", "Forget(3600s)"),
        ] {
            let found = format!("{:?}", read(intent, text));
            assert!(found.contains(expected), "{text}: {found}");
        }
    }

    #[test]
    fn an_answer_finishes_a_request() {
        let at = "2027-03-03T09:00+00:00[UTC]".parse().unwrap();
        for (intent, text, answer, expected) in [
            (
                Intent::Timer,
                "Set a timer.",
                "Five minutes.",
                "StartTimer(300s)",
            ),
            (
                Intent::Reminder,
                "Set a reminder for tomorrow.",
                "Buy milk.",
                "title: \"Buy milk\", due: Some(Day(",
            ),
            (
                Intent::Add,
                "Add something to my list.",
                "Buy milk.",
                "title: \"Buy milk\"",
            ),
            (
                Intent::Remember,
                "Remember this.",
                "The gate is red.",
                "Remember(\"The gate is red\")",
            ),
        ] {
            let Meaning::Unfinished(unfinished) = read(intent, text) else {
                panic!("{text}")
            };
            let found = format!("{:?}", unfinished.finish(answer, &at));
            assert!(found.contains(expected), "{text}: {found}");
        }
    }

    proptest! {
        #[test]
        fn any_words_can_be_read_as_anything(
            text in "((add|to|my|list|off|remind me|in|999|half an|hour|open|é|please|that|task|1e99)[,.]? ){0,9}"
        ) {
            for intent in Intent::ALL {
                if let Meaning::Shortcut(Shortcut::Remind(todo) | Shortcut::AddTask(todo)) = read(intent, &text) {
                    prop_assert!(!todo.title.is_empty());
                }
            }
        }
    }
}
