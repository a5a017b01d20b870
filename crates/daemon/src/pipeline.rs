//! From words to what is stored: the same for live speech, recordings and transcripts.

use anyhow::{Result, ensure};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, ZonedDateTime};
use language::Todo;
use memory::{Entry, NewSession, NewTask};
use protocol::{Event, Moment, Origin, Segment};

use crate::daemon::Daemon;

const TYPED_BYTES: usize = 10_000;

pub fn now() -> ZonedDateTime {
    ZonedDateTime::now()
}

pub fn local(moment: Moment) -> ZonedDateTime {
    moment.in_zone(&TimeZone::system())
}

/// `seconds` may be negative.
pub fn later(time: &ZonedDateTime, seconds: f64) -> ZonedDateTime {
    let moved = SignedDuration::try_from_secs_f64(seconds).and_then(|by| time.checked_add(by));
    moved.unwrap_or_else(|_| time.clone())
}

/// Finds what there is to find in a segment. `zero` is when its recording began.
pub fn understand(segment: Segment, language: Option<String>, zero: &ZonedDateTime) -> Entry {
    let at = later(zero, segment.start);
    let todos = language::find_todos(&segment.text, segment.speaker.as_deref(), &at);
    Entry {
        at: (&at).into(),
        tasks: todos.into_iter().map(task).collect(),
        segment,
        language,
    }
}

/// A typed to-do is stored as an utterance too, so that it has a source and can be found.
pub fn add_task(
    daemon: &Daemon,
    text: &str,
    at: Option<Moment>,
    project: Option<String>,
) -> Result<Vec<Event>> {
    let text = text.trim();
    ensure!(!text.is_empty(), "a to-do needs some text");
    ensure!(
        text.len() <= TYPED_BYTES,
        "a to-do can be up to {TYPED_BYTES} bytes long"
    );
    let time = at.map_or_else(now, local);
    let entry = Entry {
        segment: Segment {
            text: text.into(),
            ..Segment::default()
        },
        at: (&time).into(),
        language: None,
        tasks: vec![task(language::typed_todo(text, &time))],
    };
    let mut store = daemon.store();
    let session = store.begin_session(&NewSession {
        source: "typed".into(),
        origin: Origin::Owner,
        at: entry.at,
        project,
    })?;
    let mut events = store.record(session, &[entry])?;
    events.retain(|event| matches!(event, Event::Task(_)));
    Ok(events)
}

pub fn task(todo: Todo) -> NewTask {
    let Todo {
        title,
        owner,
        due,
        confidence,
        quote,
    } = todo;
    NewTask {
        title,
        owner,
        due,
        confidence,
        quote,
    }
}
