//! How far each file has got.
//!
//! The position is written in the same transaction as the words, so however an import is cut
//! short, carrying on neither repeats nor skips any.

use protocol::{Event, Moment, SessionId, SpeechOptions};
use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use crate::column::{Text, get};
use crate::store::{insert_entries, insert_session};
use crate::{Entry, NewSession, Result, Store};

const SELECT: &str = include_str!("sql/import.sql");

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImportState {
    /// Under way, or cut short by the daemon's end. The next daemon carries on with it.
    Running,
    /// Called off, or failed. Importing the file again carries on with it.
    Stopped,
    Finished,
}

pub struct Import {
    pub session: SessionId,
    pub fingerprint: String,
    pub file: String,
    pub at: Moment,
    pub options: SpeechOptions,
    pub state: ImportState,
    pub position: usize,
    pub utterances: u64,
    pub tasks: u64,
}

impl Store {
    pub fn find_import(&self, fingerprint: &str) -> Result<Option<Import>> {
        let sql = format!("{SELECT} WHERE fingerprint = ?");
        Ok(self.0.query_one(&sql, [fingerprint], import).optional()?)
    }

    pub fn running_imports(&self) -> Result<Vec<Import>> {
        let mut statement = self.0.prepare(&format!("{SELECT} WHERE state = ?"))?;
        let imports = statement.query_map([Text(ImportState::Running)], import)?;
        Ok(imports.collect::<rusqlite::Result<_>>()?)
    }

    pub fn begin_import(
        &mut self,
        session: &NewSession,
        fingerprint: &str,
        options: &SpeechOptions,
    ) -> Result<SessionId> {
        // A key is never written down, and nothing is sent away unasked after a restart.
        let options = SpeechOptions {
            service: None,
            ..options.clone()
        };
        let transaction = self.0.transaction()?;
        let id = insert_session(&transaction, session)?;
        transaction.execute(
            "INSERT INTO imports (session, fingerprint, state, options) VALUES (?, ?, ?, ?)",
            params![id.0, fingerprint, Text(ImportState::Running), Text(options)],
        )?;
        transaction.commit()?;
        Ok(id)
    }

    /// Deletes all that came of this file.
    pub fn forget_import(&mut self, fingerprint: &str) -> Result<()> {
        let sql =
            "DELETE FROM sessions WHERE id IN (SELECT session FROM imports WHERE fingerprint = ?)";
        self.0.execute(sql, [fingerprint])?;
        Ok(())
    }

    /// Like [`Self::record`], for the part of a file that ends at `position`.
    pub fn advance_import(
        &mut self,
        session: SessionId,
        entries: &[Entry],
        position: usize,
    ) -> Result<Vec<Event>> {
        let transaction = self.0.transaction()?;
        let events = insert_entries(&transaction, session, entries)?;
        transaction.execute(
            "UPDATE imports SET position = ? WHERE session = ?",
            [position as i64, session.0],
        )?;
        transaction.commit()?;
        Ok(events)
    }

    /// An import that stops before it stored anything leaves no session behind.
    pub fn mark_import(&mut self, session: SessionId, state: ImportState) -> Result<()> {
        self.0.execute(
            "UPDATE imports SET state = ? WHERE session = ?",
            params![Text(state), session.0],
        )?;
        if state == ImportState::Stopped {
            let sql = "DELETE FROM sessions WHERE id IN (SELECT session FROM imports WHERE session = ? AND position = 0)";
            self.0.execute(sql, [session.0])?;
        }
        Ok(())
    }
}

fn import(row: &Row) -> rusqlite::Result<Import> {
    let count = |column| row.get::<_, i64>(column).map(i64::unsigned_abs);
    Ok(Import {
        session: SessionId(row.get("session")?),
        fingerprint: row.get("fingerprint")?,
        file: row.get("source")?,
        at: get(row, "at")?,
        options: get(row, "options")?,
        state: get(row, "state")?,
        position: count("position")? as usize,
        utterances: count("utterances")?,
        tasks: count("tasks")?,
    })
}
