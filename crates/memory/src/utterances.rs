//! What was said, and the stretches that were missed.

use std::ops::RangeInclusive;

use minilm::Vector;
use protocol::{
    Event, Gap, Moment, Recognition, Recorded, Segment, SessionId, Utterance, UtteranceId, VoiceId,
};
use rusqlite::{Row, params};

use crate::column::{Text, get, recorded};
use crate::search::BLOCK;
use crate::{Batch, Reader, Result};

/// Something that was said.
#[derive(Clone)]
pub struct Entry {
    pub segment: Segment,
    pub at: Moment,
    pub language: Option<String>,
    pub voice: Option<VoiceId>,
    pub recognition: Option<Recognition>,
}

impl Entry {
    pub fn written(text: &str, at: Moment) -> Self {
        let segment = Segment {
            text: text.into(),
            ..Segment::default()
        };
        Self {
            segment,
            at,
            language: None,
            voice: None,
            recognition: None,
        }
    }
}

impl Reader {
    /// The first `limit` of a session's utterances that have these ids.
    pub fn utterances(
        &self,
        session: SessionId,
        ids: RangeInclusive<i64>,
        limit: u32,
    ) -> Result<Vec<Utterance>> {
        let sql =
            "SELECT * FROM utterances WHERE session = ? AND id BETWEEN ? AND ? ORDER BY id LIMIT ?";
        self.rows(
            sql,
            params![session.0, ids.start(), ids.end(), limit],
            |row| Ok(utterance_row(row)?.item),
        )
    }

    /// Up to `count` that came just before this one in its session, in order.
    pub fn utterances_before(
        &self,
        session: SessionId,
        id: UtteranceId,
        count: u32,
    ) -> Result<Vec<Utterance>> {
        let sql = "SELECT * FROM (SELECT * FROM utterances WHERE session = ? AND id < ? ORDER BY id DESC LIMIT ?) ORDER BY id";
        self.rows(sql, params![session.0, id.0, count], |row| {
            Ok(utterance_row(row)?.item)
        })
    }

    pub fn is_empty(&self) -> Result<bool> {
        self.value("SELECT NOT EXISTS (SELECT * FROM utterances)", [])
    }
}

impl Batch<'_> {
    pub fn record(
        &self,
        session: SessionId,
        entries: &[Entry],
    ) -> Result<Vec<Recorded<Utterance>>> {
        let mut stored = Vec::new();
        for entry in entries {
            stored.push(self.insert_utterance(session, entry)?);
        }
        // Apart from the rest, because the index writes itself out whenever a trigger runs.
        for Utterance { id, segment, .. } in stored.iter().map(|stored| &stored.item) {
            self.index(*id, &segment.text)?;
        }
        if let Some(last) = stored.last() {
            self.run(
                "UPDATE sessions SET last = ? WHERE id = ?",
                [last.item.id.0, session.0],
            )?;
            self.run(
                "INSERT INTO touched SELECT NULL, project FROM sessions WHERE id = ?",
                [session.0],
            )?;
        }
        Ok(stored)
    }

    pub(crate) fn index(&self, id: UtteranceId, text: &str) -> Result<()> {
        let sql = "INSERT INTO utterance_index (rowid, terms) VALUES (?, ?)";
        self.run(sql, params![id.0, language::terms(text).join(" ")])
            .map(drop)
    }

    fn insert_utterance(&self, session: SessionId, entry: &Entry) -> Result<Recorded<Utterance>> {
        let Entry {
            mut segment,
            at,
            language,
            mut voice,
            recognition,
        } = entry.clone();
        if let (Some(name), None) = (&segment.speaker, voice) {
            (voice, segment.speaker) = self.place_speaker(session, name)?;
        }
        let Segment {
            text,
            start,
            end,
            speaker,
            words,
        } = &segment;
        let (seq, time, voice) = (
            self.next_seq()?,
            at.instant().as_second(),
            voice.map(|id| id.0),
        );
        let id = self.insert(
            include_str!("sql/insert-utterance.sql"),
            params![
                seq,
                session.0,
                Text(at),
                time,
                start,
                end,
                speaker,
                voice,
                language,
                text,
                Text(words)
            ],
        )?;
        self.mark_stale("sketch", id / BLOCK)?;
        if let Some(Recognition {
            model,
            milliseconds,
        }) = recognition
        {
            let sql = "INSERT INTO traces (utterance, recogniser, recognition) VALUES (?, ?, ?)";
            self.run(sql, params![id, model, milliseconds])?;
        }
        let item = Utterance {
            id: UtteranceId(id),
            session,
            at,
            language,
            tidy: None,
            segment,
        };
        Ok(Recorded { seq, item })
    }

    pub fn set_meaning(&self, id: UtteranceId, model: &str, vector: &Vector) -> Result<()> {
        self.run(
            "INSERT OR REPLACE INTO meanings VALUES (?, ?, ?)",
            params![id.0, model, vector.to_bytes()],
        )?;
        self.mark_stale("sketch", id.0 / BLOCK)
    }

    pub fn file_under(&self, id: UtteranceId, project: &str) -> Result<()> {
        let sql = "UPDATE utterances SET project = ?1 WHERE id = ?2 AND project IS NOT ?1";
        self.run(sql, params![project, id.0]).map(drop)
    }

    pub fn record_gap(&self, gap: Gap) -> Result<Event> {
        let (
            seq,
            Gap {
                session,
                at,
                start,
                end,
                cause,
            },
        ) = (self.next_seq()?, &gap);
        let sql =
            "INSERT INTO gaps (seq, session, at, start, end, cause) VALUES (?, ?, ?, ?, ?, ?)";
        self.run(
            sql,
            params![seq, session.0, Text(at), start, end, Text(cause)],
        )?;
        Ok(Event::Gap(Recorded { seq, item: gap }))
    }
}

pub fn utterance_row(row: &Row) -> rusqlite::Result<Recorded<Utterance>> {
    let utterance = Utterance {
        id: UtteranceId(row.get("id")?),
        session: SessionId(row.get("session")?),
        at: get(row, "at")?,
        language: row.get("language")?,
        tidy: row.get("tidy")?,
        segment: Segment {
            text: row.get("text")?,
            start: row.get("start")?,
            end: row.get("end")?,
            speaker: row.get("speaker")?,
            words: get(row, "words")?,
        },
    };
    recorded(row, utterance)
}

pub fn gap_row(row: &Row) -> rusqlite::Result<Event> {
    let gap = Gap {
        session: SessionId(row.get("session")?),
        at: get(row, "at")?,
        start: row.get("start")?,
        end: row.get("end")?,
        cause: get(row, "cause")?,
    };
    recorded(row, gap).map(Event::Gap)
}
