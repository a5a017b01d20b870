//! The one writer. What it returns is on disk, so it is safe to announce.

use std::path::Path;
use std::time::Duration;

use protocol::{
    Due, Event, Gap, Mode, Moment, Origin, Recorded, Segment, SessionId, Task, TaskId, TaskStatus,
    Utterance, UtteranceId,
};
use rusqlite::{Connection, Transaction, TransactionBehavior, params};
use rusqlite_migration::{M, MigrationDefinitionError, Migrations};

use crate::column::Text;
use crate::{Error, Result, reader, search};

const MIGRATIONS: &[M] = &[M::up(include_str!("../migrations/001-first.sql"))];
/// How long to wait for another program that has the database locked.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);

pub struct NewSession {
    pub source: String,
    pub origin: Origin,
    pub at: Moment,
    pub project: Option<String>,
}

/// Something that was said, and what was found in it.
pub struct Entry {
    pub segment: Segment,
    pub at: Moment,
    pub language: Option<String>,
    pub tasks: Vec<NewTask>,
}

pub struct NewTask {
    pub title: String,
    pub owner: Option<String>,
    pub due: Option<Due>,
    pub confidence: f32,
    pub quote: String,
}

/// What stays as it was left, across restarts.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    Microphone,
    Paused,
}

pub struct Store(pub(crate) Connection);

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let mut connection = Connection::open(path)?;
        connection.busy_timeout(PATIENCE)?;
        connection.set_transaction_behavior(TransactionBehavior::Immediate);
        connection.execute_batch(include_str!("sql/connect.sql"))?;
        match Migrations::from_slice(MIGRATIONS).to_latest(&mut connection) {
            Ok(()) => Ok(Self(connection)),
            Err(rusqlite_migration::Error::MigrationDefinition(
                MigrationDefinitionError::DatabaseTooFarAhead,
            )) => Err(Error::TooNew),
            Err(other) => Err(Error::Migration(other)),
        }
    }

    pub fn begin_session(&mut self, session: &NewSession) -> Result<SessionId> {
        insert_session(&self.0, session)
    }

    /// Stores all of the entries or none, and returns the events that report them.
    pub fn record(&mut self, session: SessionId, entries: &[Entry]) -> Result<Vec<Event>> {
        let transaction = self.0.transaction()?;
        let events = insert_entries(&transaction, session, entries)?;
        transaction.commit()?;
        Ok(events)
    }

    pub fn record_gap(&mut self, gap: Gap) -> Result<Event> {
        let transaction = self.0.transaction()?;
        let seq = next_seq(&transaction)?;
        transaction.execute(
            "INSERT INTO gaps (seq, session, at, start, end, cause) VALUES (?, ?, ?, ?, ?, ?)",
            params![
                seq,
                gap.session.0,
                Text(gap.at),
                gap.start,
                gap.end,
                Text(gap.cause)
            ],
        )?;
        transaction.commit()?;
        Ok(Event::Gap(Recorded { seq, item: gap }))
    }

    pub fn mark_task(&mut self, id: TaskId, status: TaskStatus) -> Result<Recorded<Task>> {
        match self.0.execute(
            "UPDATE tasks SET status = ? WHERE id = ?",
            params![Text(status), id.0],
        )? {
            0 => Err(Error::NoSuchTask(id.0)),
            _ => reader::task(&self.0, id),
        }
    }

    /// Stores a task's due date, and the quote that now includes it.
    pub fn date_task(&mut self, task: &Task) -> Result<Recorded<Task>> {
        let sql = "UPDATE tasks SET due = ?, quote = ? WHERE id = ?";
        self.0.execute(
            sql,
            params![task.due.map(Text), task.source.quote, task.id.0],
        )?;
        reader::task(&self.0, task.id)
    }

    /// Returns the entry's number, for [`Self::close_departure`].
    pub fn open_departure(&mut self, at: Moment, url: &str, what: &str) -> Result<i64> {
        self.0.execute(
            "INSERT INTO departures (at, url, what) VALUES (?, ?, ?)",
            params![Text(at), url, what],
        )?;
        Ok(self.0.last_insert_rowid())
    }

    pub fn close_departure(&mut self, entry: i64, outcome: &str) -> Result<()> {
        self.0.execute(
            "UPDATE departures SET outcome = ? WHERE id = ?",
            params![outcome, entry],
        )?;
        Ok(())
    }

    pub fn is_on(&self, switch: Switch) -> Result<bool> {
        let sql = "SELECT count(*) FROM switches WHERE name = ?";
        Ok(self.0.query_one(sql, [Text(switch)], |row| row.get(0))?)
    }

    pub fn set(&mut self, switch: Switch, on: bool) -> Result<()> {
        let sql = if on {
            "INSERT OR IGNORE INTO switches VALUES (?)"
        } else {
            "DELETE FROM switches WHERE name = ?"
        };
        self.0.execute(sql, [Text(switch)])?;
        Ok(())
    }
}

pub(crate) fn insert_session(connection: &Connection, session: &NewSession) -> Result<SessionId> {
    connection.execute(
        "INSERT INTO sessions (source, origin, at, project) VALUES (?, ?, ?, ?)",
        params![
            session.source,
            Text(session.origin),
            Text(session.at),
            session.project
        ],
    )?;
    Ok(SessionId(connection.last_insert_rowid()))
}

pub(crate) fn insert_entries(
    transaction: &Transaction,
    session: SessionId,
    entries: &[Entry],
) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    for entry in entries {
        let utterance = insert_utterance(transaction, session, entry)?;
        let id = utterance.item.id;
        events.push(Event::Utterance(utterance));
        for task in &entry.tasks {
            events.push(Event::Task(insert_task(transaction, id, task)?));
        }
    }
    Ok(events)
}

fn insert_utterance(
    transaction: &Transaction,
    session: SessionId,
    entry: &Entry,
) -> Result<Recorded<Utterance>> {
    let Segment {
        text,
        start,
        end,
        speaker,
        words,
    } = &entry.segment;
    let seq = next_seq(transaction)?;
    let id = transaction
        .prepare_cached(include_str!("sql/insert-utterance.sql"))?
        .insert(params![
            seq,
            session.0,
            Text(entry.at),
            start,
            end,
            speaker,
            entry.language,
            text,
            Text(words)
        ])?;
    transaction
        .prepare_cached("INSERT INTO utterance_index (rowid, text, speaker) VALUES (?, ?, ?)")?
        .execute(params![
            id,
            search::spaced(text),
            speaker.as_deref().map(search::spaced)
        ])?;
    let item = Utterance {
        id: UtteranceId(id),
        session,
        at: entry.at,
        language: entry.language.clone(),
        segment: entry.segment.clone(),
    };
    Ok(Recorded { seq, item })
}

fn insert_task(
    transaction: &Transaction,
    utterance: UtteranceId,
    task: &NewTask,
) -> Result<Recorded<Task>> {
    let id = transaction
        .prepare_cached(include_str!("sql/insert-task.sql"))?
        .insert(params![
            next_seq(transaction)?,
            task.quote,
            task.title,
            task.owner,
            task.due.map(Text),
            task.confidence,
            Text(Mode::User),
            Text(TaskStatus::Open),
            utterance.0,
        ])?;
    reader::task(transaction, TaskId(id))
}

fn next_seq(transaction: &Transaction) -> Result<i64> {
    // `RETURNING` would open a savepoint, and the text index writes itself out at each one.
    transaction
        .prepare_cached("UPDATE sequence SET last = last + 1 WHERE rowid = 1")?
        .execute([])?;
    Ok(transaction
        .prepare_cached("SELECT last FROM sequence")?
        .query_one([], |row| row.get(0))?)
}
