//! How far each file has got.
//!
//! The position is written in the same transaction as the words, so however an import is cut
//! short, carrying on neither repeats nor skips any.

use protocol::{Moment, SessionId, SpeechOptions};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use crate::column::{Text, count, get};
use crate::{Batch, NewSession, Reader, Result};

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

impl Reader {
    pub fn find_import(&self, fingerprint: &str) -> Result<Option<Import>> {
        self.row(
            &format!("{SELECT} WHERE fingerprint = ?"),
            [fingerprint],
            import,
        )
    }

    pub fn running_imports(&self) -> Result<Vec<Import>> {
        self.rows(
            &format!("{SELECT} WHERE state = ?"),
            [Text(ImportState::Running)],
            import,
        )
    }
}

impl Batch<'_> {
    pub fn begin_import(
        &self,
        session: &NewSession,
        fingerprint: &str,
        options: &SpeechOptions,
    ) -> Result<SessionId> {
        // A key is never written down, and no sound is sent away unasked after a restart.
        let options = SpeechOptions {
            service: None,
            llm: options.llm.without_keys().into(),
            ..options.clone()
        };
        let id = self.begin_session(session)?;
        self.run(
            "INSERT INTO imports (session, fingerprint, state, options) VALUES (?, ?, ?, ?)",
            params![id.0, fingerprint, Text(ImportState::Running), Text(options)],
        )?;
        Ok(id)
    }

    /// Deletes all that came of this file.
    pub fn forget_import(&self, fingerprint: &str) -> Result<()> {
        let sql =
            "DELETE FROM sessions WHERE id IN (SELECT session FROM imports WHERE fingerprint = ?)";
        self.run(sql, [fingerprint]).map(drop)
    }

    /// Notes that the file has been stored as far as `position`.
    pub fn advance_import(&self, session: SessionId, position: usize) -> Result<()> {
        let sql = "UPDATE imports SET position = ? WHERE session = ?";
        self.run(sql, [position as i64, session.0]).map(drop)
    }

    /// An import that stops before it stored anything leaves no session behind.
    pub fn mark_import(&self, session: SessionId, state: ImportState) -> Result<()> {
        self.run(
            "UPDATE imports SET state = ? WHERE session = ?",
            params![Text(state), session.0],
        )?;
        if state == ImportState::Stopped {
            let sql = "DELETE FROM sessions WHERE id IN (SELECT session FROM imports WHERE session = ? AND position = 0)";
            self.run(sql, [session.0])?;
        }
        Ok(())
    }
}

fn import(row: &Row) -> rusqlite::Result<Import> {
    Ok(Import {
        session: SessionId(row.get("session")?),
        fingerprint: row.get("fingerprint")?,
        file: row.get("source")?,
        at: get(row, "at")?,
        options: get(row, "options")?,
        state: get(row, "state")?,
        position: count(row, "position")? as usize,
        utterances: count(row, "utterances")?,
        tasks: count(row, "tasks")?,
    })
}
