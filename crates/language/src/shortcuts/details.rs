//! Reads the details of a request whose kind is known.

use std::ops::Range;
use std::time::Duration;

use jiff::ZonedDateTime;
use protocol::{Due, PillMode};

use super::{Meaning, Shortcut, Unfinished, Volume, zones};
use crate::cursor::Cursor;
use crate::model::talk::Intent;
use crate::numbers::cardinal;
use crate::text::{Word, capitalised, sentences};
use crate::todos::{Todo, typed_todo};

const STEP: u8 = 10;
const LONGEST: Duration = Duration::from_secs(7 * 86_400);
const POLITE: &str = "please|for me|thanks|thank you|now|right now|again|app|application|program";
const LISTS: &str = "to-do list|to do list|todo list|task list|list of things to do|list of to-dos|list of tasks|\
    list of chores|chore list|chores|list|to-dos|to dos|todos|todo's|tasks|agenda|reminders";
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
const REMINDS: &str = "reminder|reminders|reminded|reminding|remind|forget|ping me|nudge me|nudge|tell me|\
    notify me|alert me|remember";
const COMPLETES: &str = "tick off|check off|cross off|cross out|strike off|scratch off|take off|mark off|mark|flag|\
    complete|tick|check|cross|scratch|take|remove|delete|drop|dismiss|erase|nix|done with|finished|done|did";
const AFTER_COMPLETED: &str = "needs to|need to be|should|has to|must|as done|as complete|as completed|as finished|\
    done|off|to be";
const QUIETER: &str =
    "down|lower|lowered|quieter|softer|decrease|decreased|reduce|reduced|less|quiet|low";
const LOUDER: &str =
    "up|louder|raise|raised|increase|increased|boost|higher|more|loud|amplify|can't hear";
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

    fn todo(&self, title: &str) -> Todo {
        Todo {
            title: capitalised(&typed_todo(title, self.at).title),
            due: typed_todo(self.text, self.at).due,
        }
    }

    fn reminder(&self) -> Option<Todo> {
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
    fn item(&self, verbs: &'a str, stops: &'a str) -> Option<String> {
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

    fn completion(&self) -> Option<Shortcut> {
        let name = self.item(COMPLETES, AFTER_COMPLETED)?;
        Some(
            match self.has("remove|delete|drop|dismiss|erase|nix|no longer|don't need") {
                true => Shortcut::DismissTask(name),
                false => Shortcut::CompleteTask(name),
            },
        )
    }

    fn note(&self) -> Option<String> {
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

    /// "An hour and a half", "2 minutes 30 seconds", "a ten-minute timer".
    fn length(&self) -> Option<Duration> {
        let spaced = self.text.replace('-', " ");
        let words = Request::new(&spaced, self.at).words;
        let part = |cursor: &mut Cursor| {
            let shares = [
                ("half an|half a|half", 0.5),
                ("a quarter of an|quarter of an", 0.25),
                ("a couple of|a couple", 2.0),
                ("a few|few", 3.0),
            ];
            let count = (cursor
                .choose(&shares)
                .or_else(|| cursor.attempt(cardinal).map(f64::from)))
            .or_else(|| cursor.word(|word| word.parse().ok()))
            .or_else(|| cursor.eat("an|a").then_some(1.0));
            let count = count.or((cursor.follows("last|past|next")).then_some(1.0))?
                + if cursor.eat("and a half") { 0.5 } else { 0.0 };
            let units = [
                ("seconds|second|secs|sec", 1.0),
                ("minutes|minute|mins|min", 60.0),
                ("hours|hour|hrs|hr", 3600.0),
                ("days|day", 86_400.0),
            ];
            let unit = cursor.choose(&units)?;
            Some(unit * (count + if cursor.eat("and a half") { 0.5 } else { 0.0 }))
        };
        let seconds = (0..words.len()).find_map(|at| {
            let mut cursor = Cursor::new(&words, at);
            let mut seconds = cursor.attempt(part)?;
            while let Some(more) = cursor.attempt(|cursor| (cursor.eat("and"), part(cursor)).1) {
                seconds += more;
            }
            Some((seconds, cursor.at))
        });
        // As in "two minutes thirty" and "5 minutes, no, 10".
        let (seconds, end) = seconds?;
        if (end..words.len()).take(4).any(|at| {
            cardinal(&mut Cursor::new(&words, at)).is_some()
                && (at == end || self.has("no|sorry|actually|mean"))
        }) {
            return None;
        }
        Duration::try_from_secs_f64(seconds)
            .ok()
            .filter(|length| !length.is_zero() && *length <= LONGEST)
    }

    /// From now to a time that is named.
    fn until(&self) -> Option<Duration> {
        let end = match typed_todo(&self.text.replace("until", "by"), self.at).due? {
            Due::Time(moment) => moment.instant(),
            Due::Day(day) => day
                .at(9, 0, 0, 0)
                .to_zoned_datetime(self.at.time_zone().clone())
                .ok()?
                .timestamp(),
        };
        end.duration_since(self.at.timestamp()).try_into().ok()
    }

    fn volume(&self) -> Option<Volume> {
        let plain = self.text.replace('%', " percent");
        let words = Request::new(&plain, self.at).words;
        let number = (0..words.len()).find_map(|at| {
            let mut cursor = Cursor::new(&words, at);
            let is_level = cursor.follows("to|at")
                || !cursor.follows("by")
                    && !self.has("up|down|louder|quieter|raise|lower|increase|decrease");
            let number = cardinal(&mut cursor)
                .filter(|_| !cursor.sees("second|seconds|minute|minutes|hour|hours"))?;
            let in_notches = cursor.sees("notch|notches|level|levels|step|steps");
            // "Volume 4" is out of ten.
            let in_tens =
                number <= 10 && (in_notches || is_level && !cursor.sees("percent|per cent"));
            Some((
                in_notches || !is_level,
                (if in_tens { 10 * number } else { number }).min(100) as u8,
            ))
        });
        let step = number.map_or(STEP, |(_, percent)| percent);
        let is_too = |word| self.has("too") && self.has(word);
        Some(match number {
            Some((false, percent)) => Volume::Set(percent),
            _ if self.has("unmute|back on|sound on|speakers on|audio on") => Volume::Unmute,
            _ if self.has("mute|silence|off|no sound|kill|cut|zero") => Volume::Mute,
            _ if self.has("max|maximum|full|loudest|all the way up|highest") => Volume::Set(100),
            _ if self.has("half|halfway|medium") => Volume::Set(50),
            _ if is_too("quiet|low|soft") => Volume::Up(step),
            _ if is_too("loud|high") || self.has(QUIETER) => Volume::Down(step),
            _ if self.has(LOUDER) => Volume::Up(step),
            _ => return None,
        })
    }

    fn app(&self, verbs: &'a str) -> Option<String> {
        let verb = self
            .all(verbs)
            .find(|verb| !Cursor::new(&self.words, verb.end).sees("you|to"))?;
        let mut cursor = Cursor::new(&self.words, verb.end);
        cursor.eat("the|my|up the|a");
        let is_past = |at: usize| {
            let next = Cursor::new(&self.words, at);
            self.words[at - 1].ends_clause
                || next.sees(POLITE)
                || next.sees("up|down|open|opened|running|launched")
        };
        let end = (cursor.at + 1..self.words.len())
            .find(|at| is_past(*at))
            .unwrap_or(self.words.len());
        self.phrase(cursor.at..end)
            .filter(|_| end - cursor.at <= 4 && !self.has("and"))
    }

    fn address(&self) -> Option<String> {
        let joined = self.text.replace(" dot ", ".").replace(" slash ", "/");
        joined
            .split_whitespace()
            .map(|word| word.trim_end_matches(['.', ',', '?', '!']))
            .find_map(|word| {
                if word.starts_with("https://") || word.starts_with("http://") {
                    return Some(word.into());
                }
                let (host, path) = word.split_at(word.find(['/', ':']).unwrap_or(word.len()));
                let endings = "com|org|net|io|dev|app|ai|edu|gov|co|uk|de|fr|eu|rs|me|tv|info";
                let is_host = host
                    .rsplit_once('.')
                    .is_some_and(|(_, ending)| crate::text::among(&ending.to_lowercase(), endings));
                let scheme = if host == "localhost" {
                    "http"
                } else {
                    is_host.then_some("https")?
                };
                (!host.contains('@')).then(|| format!("{scheme}://{}{path}", host.to_lowercase()))
            })
    }

    /// Nothing, if a place is named whose time is not known.
    fn place(&self) -> Option<Option<(String, String)>> {
        let zone = (0..self.words.len()).find_map(|at| zones::named(&self.words[at..]));
        let names_a_place = self
            .all("in")
            .any(|word| !Cursor::new(&self.words, word.end).sees("my|here|this|our"));
        (zone.is_some() || !names_a_place).then_some(zone)
    }

    fn day(&self) -> Option<jiff::civil::Date> {
        Some(
            match typed_todo(
                &self.text.replace("'s", "").replace("tomorrows", "tomorrow"),
                self.at,
            )
            .due?
            {
                Due::Day(day) => day,
                Due::Time(moment) => moment.wall().date(),
            },
        )
    }

    /// Nothing, if some day is meant and it cannot be told which.
    fn date(&self) -> Option<jiff::civil::Date> {
        let (today, sign) = (self.at.date(), if self.has("ago|was") { -1 } else { 1 });
        let count = (0..self.words.len()).find_map(|at| {
            let mut cursor = Cursor::new(&self.words, at);
            let count = i64::from(cardinal(&mut cursor)?);
            cursor.eat("more");
            Some(sign * count * cursor.choose(&[("days|day", 1), ("weeks|week", 7)])?)
        });
        let days = count
            .or(self.has("yesterday|yesterday's").then_some(-1))
            .or(self.has("after today|next day").then_some(1));
        match days {
            Some(days) => today
                .checked_add(jiff::Span::new().try_days(days).ok()?)
                .ok(),
            None => self
                .day()
                .or((!self.has("next|last|will|was")).then_some(today)),
        }
    }

    fn mode(&self) -> Option<PillMode> {
        let names = [
            "ambient",
            "transcribe|transcription|transcript",
            "search",
            "tasks|task",
            "code|coding",
            "call",
        ];
        PillMode::ALL
            .into_iter()
            .zip(names)
            .find(|(_, names)| self.has(names))
            .map(|(mode, _)| mode)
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
