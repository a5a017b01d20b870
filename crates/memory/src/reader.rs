//! A connection that reads, and the queries that belong to no one subject.

use std::path::Path;
use std::time::Duration;

use protocol::{Departure, Event, Page, Recipient, SessionId};
use rusqlite::types::FromSql;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, Row, params};
use serde::de::DeserializeOwned;

use crate::column::{Text, count, get};
use crate::utterances::{gap_row, utterance_row};
use crate::{Mark, Result, Switch};

/// How long to wait for another program that has the database locked.
pub const PATIENCE: Duration = Duration::from_secs(5);
/// The most events in one answer of [`Reader::events`].
const PAGE: usize = 500;

pub struct Reader {
    pub(crate) connection: Connection,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(PATIENCE)?;
        // In KiB: enough for the upper levels of a large store's trees.
        connection.pragma_update(None, "cache_size", -16_000)?;
        Ok(Self { connection })
    }

    /// The next few stored events after sequence number `after`.
    pub fn events(&self, after: i64, session: Option<SessionId>) -> Result<Vec<Event>> {
        // One snapshot for all the tables, or an event could slip in between them.
        let _snapshot = self.connection.unchecked_transaction()?;
        let within = if session.is_some() {
            "session = ?2"
        } else {
            "?2 IS NULL"
        };
        let page = |table: &str, rest: &str| {
            format!("WHERE {table}.seq > ?1 AND {within} {rest} ORDER BY {table}.seq LIMIT {PAGE}")
        };
        let bounds = params![after, session.map(|session| session.0)];
        let no_notes = "AND (SELECT kind FROM sessions WHERE id = session) != 'note'";
        let sql = format!("SELECT * FROM utterances {}", page("utterances", no_notes));
        let mut events = self.rows(&sql, bounds, |row| utterance_row(row).map(Event::Utterance))?;
        events.extend(self.rows(
            &format!("SELECT * FROM gaps {}", page("gaps", "")),
            bounds,
            gap_row,
        )?);
        events.extend(
            self.tasks_where(&page("tasks", ""), bounds)?
                .into_iter()
                .map(Event::Task),
        );
        let memories = self.memories_where(&page("memories", "AND NOT is_withdrawn"), bounds)?;
        events.extend(memories.into_iter().map(Event::from));
        events.sort_by_key(Event::seq);
        events.truncate(PAGE);
        Ok(events)
    }

    /// The latest first.
    pub fn departures(&self, page: Page) -> Result<Vec<Departure>> {
        let sql = "SELECT * FROM departures ORDER BY id DESC LIMIT ? OFFSET ?";
        self.rows(sql, [page.limit, page.skip], |row| {
            Ok(Departure {
                at: get(row, "at")?,
                url: row.get("url")?,
                what: row.get("what")?,
                outcome: row.get("outcome")?,
            })
        })
    }

    pub fn recipients(&self) -> Result<Vec<Recipient>> {
        let sql = "SELECT departures.host, requests, at FROM departures
            JOIN (SELECT max(id) AS id, count(*) AS requests FROM departures GROUP BY host) USING (id) ORDER BY id DESC";
        self.rows(sql, [], |row| {
            Ok(Recipient {
                host: row.get("host")?,
                requests: count(row, "requests")?,
                last: get(row, "at")?,
            })
        })
    }

    pub fn mark<T: DeserializeOwned>(&self, mark: Mark) -> Result<Option<T>> {
        self.row(
            "SELECT value FROM marks WHERE name = ?",
            [Text(mark)],
            |row| get(row, "value"),
        )
    }

    pub fn spent(&self, day: jiff::civil::Date) -> Result<u64> {
        let sql = "SELECT coalesce(sum(tokens), 0) FROM spending WHERE day = ?";
        self.value(sql, [Text(day)]).map(i64::unsigned_abs)
    }

    pub fn is_on(&self, switch: Switch) -> Result<bool> {
        self.value(
            "SELECT count(*) FROM switches WHERE name = ?",
            [Text(switch)],
        )
    }

    /// What SQLite finds wrong with the file, if anything.
    pub fn damage(&self) -> Result<Option<String>> {
        let verdict: String = self.value("PRAGMA quick_check(1)", [])?;
        Ok((verdict != "ok").then_some(verdict))
    }

    pub(crate) fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement
            .query_map(parameters, read)?
            .collect::<rusqlite::Result<_>>()?)
    }

    pub(crate) fn row<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self
            .connection
            .prepare_cached(sql)?
            .query_row(parameters, read)
            .optional()?)
    }

    pub(crate) fn values<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Result<Vec<T>> {
        self.rows(sql, parameters, |row| row.get(0))
    }

    pub(crate) fn value<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Result<T> {
        Ok(self
            .connection
            .prepare_cached(sql)?
            .query_row(parameters, |row| row.get(0))?)
    }
}
