//! Queries.

use std::path::Path;

use protocol::{
    Departure, Event, Gap, Recorded, Segment, Session, SessionId, Source, Task, TaskId, Utterance,
    UtteranceId,
};
use rusqlite::{Connection, OpenFlags, Params, Row, params};

use crate::Result;
use crate::column::{Text, get};

const TASKS: &str = include_str!("sql/tasks.sql");
/// The most events in one answer of [`Reader::events`].
const PAGE: usize = 500;

pub struct Reader(Connection);

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.busy_timeout(crate::store::PATIENCE)?;
        Ok(Self(connection))
    }

    /// Open ones first, and those by due date.
    pub fn tasks(&self, all: bool) -> Result<Vec<Recorded<Task>>> {
        let order = "ORDER BY status != 'open', due IS NULL, due, tasks.id";
        self.rows(
            &format!("{TASKS} WHERE ? OR status = 'open' {order}"),
            [all],
            task_row,
        )
    }

    pub fn sessions(&self) -> Result<Vec<Session>> {
        self.rows(include_str!("sql/sessions.sql"), [], |row| {
            Ok(Session {
                id: SessionId(row.get("id")?),
                source: row.get("source")?,
                at: get(row, "at")?,
                project: row.get("project")?,
                utterances: row.get::<_, i64>("utterances")?.unsigned_abs(),
            })
        })
    }

    /// The next few stored events after sequence number `after`.
    pub fn events(&self, after: i64, session: Option<SessionId>) -> Result<Vec<Event>> {
        // One snapshot for all three tables, or an event could slip in between them.
        let _snapshot = self.0.unchecked_transaction()?;
        let within = if session.is_some() {
            "session = ?2"
        } else {
            "?2 IS NULL"
        };
        let page = |select: &str, seq: &str| {
            format!("{select} WHERE {seq} > ?1 AND {within} ORDER BY {seq} LIMIT {PAGE}")
        };
        let bounds = params![after, session.map(|session| session.0)];
        let mut events = self.rows(
            &page("SELECT * FROM utterances", "seq"),
            bounds,
            utterance_row,
        )?;
        events.extend(self.rows(&page(TASKS, "tasks.seq"), bounds, |row| {
            task_row(row).map(Event::Task)
        })?);
        events.extend(self.rows(&page("SELECT * FROM gaps", "seq"), bounds, gap_row)?);
        events.sort_by_key(Event::seq);
        events.truncate(PAGE);
        Ok(events)
    }

    pub fn departures(&self) -> Result<Vec<Departure>> {
        self.rows("SELECT * FROM departures ORDER BY id", [], |row| {
            Ok(Departure {
                at: get(row, "at")?,
                url: row.get("url")?,
                what: row.get("what")?,
                outcome: row.get("outcome")?,
            })
        })
    }

    /// What SQLite finds wrong with the file, if anything.
    pub fn damage(&self) -> Result<Option<String>> {
        let verdict: String = self
            .0
            .query_one("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        Ok((verdict != "ok").then_some(verdict))
    }

    pub(crate) fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.0.prepare_cached(sql)?;
        Ok(statement
            .query_map(parameters, read)?
            .collect::<rusqlite::Result<_>>()?)
    }
}

pub(crate) fn task(connection: &Connection, id: TaskId) -> Result<Recorded<Task>> {
    let mut statement = connection.prepare_cached(&format!("{TASKS} WHERE tasks.id = ?"))?;
    Ok(statement.query_one([id.0], task_row)?)
}

fn recorded<T>(row: &Row, item: T) -> rusqlite::Result<Recorded<T>> {
    Ok(Recorded {
        seq: row.get("seq")?,
        item,
    })
}

fn task_row(row: &Row) -> rusqlite::Result<Recorded<Task>> {
    let task = Task {
        id: TaskId(row.get("id")?),
        title: row.get("title")?,
        owner: row.get("owner")?,
        due: row.get::<_, Option<Text<_>>>("due")?.map(|due| due.0),
        confidence: row.get("confidence")?,
        mode: get(row, "mode")?,
        status: get(row, "status")?,
        project: row.get("project")?,
        branch: None,
        source: Source {
            quote: row.get("quote")?,
            start: row.get("start")?,
            end: row.get("end")?,
            speaker: row.get("speaker")?,
            at: get(row, "at")?,
            origin: get(row, "origin")?,
            utterance: UtteranceId(row.get("utterance")?),
        },
    };
    recorded(row, task)
}

fn utterance_row(row: &Row) -> rusqlite::Result<Event> {
    let utterance = Utterance {
        id: UtteranceId(row.get("id")?),
        session: SessionId(row.get("session")?),
        at: get(row, "at")?,
        language: row.get("language")?,
        segment: Segment {
            text: row.get("text")?,
            start: row.get("start")?,
            end: row.get("end")?,
            speaker: row.get("speaker")?,
            words: get(row, "words")?,
        },
    };
    recorded(row, utterance).map(Event::Utterance)
}

fn gap_row(row: &Row) -> rusqlite::Result<Event> {
    let gap = Gap {
        session: SessionId(row.get("session")?),
        at: get(row, "at")?,
        start: row.get("start")?,
        end: row.get("end")?,
        cause: get(row, "cause")?,
    };
    recorded(row, gap).map(Event::Gap)
}
