//! What waits for an LLM, and what one has read.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use protocol::{SessionId, UtteranceId};
use rusqlite::params;

use crate::{Batch, Reader, Result};

/// Past this, the oldest are dropped, and what the embedded tier found in them stands.
const LONGEST_QUEUE: i64 = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReadingId(pub i64);

#[derive(Clone, Debug)]
pub struct Waiting {
    pub id: i64,
    pub session: SessionId,
    /// It is the rest of a session that has ended, and not a flagged passage.
    pub is_whole: bool,
    pub utterances: RangeInclusive<i64>,
    pub not_before: i64,
    pub failures: u32,
}

pub struct NewReading<'a> {
    pub session: SessionId,
    pub utterances: RangeInclusive<i64>,
    /// Where the rest of the prompt came from.
    pub background: &'a [UtteranceId],
    pub model: &'a str,
    pub summary: Option<&'a str>,
}

pub struct Relation {
    pub utterance: UtteranceId,
    pub subject: String,
    pub relation: String,
    pub object: String,
}

impl Reader {
    /// Passages first, since someone may be waiting for those.
    pub fn llm_queue(&self) -> Result<Vec<Waiting>> {
        self.rows("SELECT * FROM llm_queue ORDER BY is_whole, id", [], |row| {
            Ok(Waiting {
                id: row.get("id")?,
                session: SessionId(row.get("session")?),
                is_whole: row.get("is_whole")?,
                utterances: row.get("first")?..=row.get("last")?,
                not_before: row.get("not_before")?,
                failures: row.get("failures")?,
            })
        })
    }

    pub fn all_exist(&self, utterances: impl IntoIterator<Item = UtteranceId>) -> Result<bool> {
        let sql = "SELECT count(*) FROM utterances WHERE id = ?";
        utterances
            .into_iter()
            .try_fold(true, |all, id| Ok(all && self.value(sql, [id.0])?))
    }
}

impl Batch<'_> {
    /// A passage that is still waiting grows, so that one burst of talk costs one call.
    pub fn queue_passage(
        &self,
        session: SessionId,
        utterance: UtteranceId,
        now: Timestamp,
        delay: i64,
    ) -> Result<()> {
        let sql = "UPDATE llm_queue SET last = ? WHERE session = ? AND NOT is_whole AND not_before > ? AND failures = 0";
        if self.run(sql, [utterance.0, session.0, now.as_second()])? == 0 {
            self.queue(
                session,
                false,
                utterance.0..=utterance.0,
                now.as_second() + delay,
            )?;
        }
        Ok(())
    }

    /// It takes the place of the session's passages.
    pub fn queue_whole(&self, session: SessionId) -> Result<()> {
        self.unqueue_session(session)?;
        self.queue(session, true, 0..=i64::MAX, 0)
    }

    fn queue(
        &self,
        session: SessionId,
        is_whole: bool,
        utterances: RangeInclusive<i64>,
        not_before: i64,
    ) -> Result<()> {
        let sql = "INSERT INTO llm_queue (session, is_whole, first, last, not_before) VALUES (?, ?, ?, ?, ?)";
        self.run(
            sql,
            params![
                session.0,
                is_whole,
                utterances.start(),
                utterances.end(),
                not_before
            ],
        )?;
        let oldest = "DELETE FROM llm_queue WHERE id IN (SELECT id FROM llm_queue ORDER BY is_whole DESC, id DESC LIMIT -1 OFFSET ?)";
        self.run(oldest, [LONGEST_QUEUE]).map(drop)
    }

    /// Stores how far it has got, and when to go on.
    pub fn requeue(&self, waiting: &Waiting) -> Result<()> {
        let sql = "UPDATE llm_queue SET first = ?, not_before = ?, failures = ? WHERE id = ?";
        self.run(
            sql,
            params![
                waiting.utterances.start(),
                waiting.not_before,
                waiting.failures,
                waiting.id
            ],
        )
        .map(drop)
    }

    pub fn unqueue(&self, waiting: &Waiting) -> Result<()> {
        self.run("DELETE FROM llm_queue WHERE id = ?", [waiting.id])
            .map(drop)
    }

    pub fn unqueue_session(&self, session: SessionId) -> Result<()> {
        self.run("DELETE FROM llm_queue WHERE session = ?", [session.0])
            .map(drop)
    }

    pub fn add_reading(&self, reading: &NewReading) -> Result<ReadingId> {
        let NewReading {
            session,
            utterances,
            background,
            model,
            summary,
        } = reading;
        let sql = "INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?)";
        let id = self.insert(
            sql,
            params![
                session.0,
                utterances.start(),
                utterances.end(),
                model,
                summary
            ],
        )?;
        for utterance in *background {
            self.run(
                "INSERT OR IGNORE INTO backgrounds VALUES (?, ?)",
                [id, utterance.0],
            )?;
        }
        self.run(
            "INSERT INTO touched SELECT day, project FROM sessions WHERE id = ?",
            [session.0],
        )?;
        Ok(ReadingId(id))
    }

    pub fn relate(&self, reading: ReadingId, relation: &Relation) -> Result<()> {
        let Relation {
            utterance,
            subject,
            relation,
            object,
        } = relation;
        self.run(
            "INSERT INTO relations VALUES (?, ?, ?, ?, ?)",
            params![reading.0, utterance.0, subject, relation, object],
        )?;
        self.run(
            "INSERT INTO touched SELECT NULL, project FROM utterances WHERE id = ?",
            [utterance.0],
        )
        .map(drop)
    }
}
