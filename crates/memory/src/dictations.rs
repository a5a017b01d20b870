//! The last dictations, and the personal dictionary.
//!
//! A dictation is no utterance, so nothing is ever derived from one and no search finds it.

use protocol::{Dictation, DictationId, Level, Moment, Term};
use rusqlite::params;

use crate::column::{Text, get};
use crate::{Batch, Error, Reader, Result};

const KEPT: i64 = 100;
/// Of people and of projects each. A long prompt slows recognition, and dilutes the dictionary.
const NAMES: u32 = 12;

impl Reader {
    /// The latest first.
    pub fn dictations(&self, limit: u32) -> Result<Vec<Dictation>> {
        self.dictations_where("ORDER BY id DESC LIMIT ?", limit.into())
    }

    pub fn dictation(&self, id: DictationId) -> Result<Dictation> {
        self.dictations_where("WHERE id = ?", id.0)?
            .pop()
            .ok_or(Error::NoSuchDictation(id.0))
    }

    fn dictations_where(&self, rest: &str, number: i64) -> Result<Vec<Dictation>> {
        self.rows(
            &format!("SELECT *, texts ->> level AS text FROM dictations {rest}"),
            [number],
            |row| {
                Ok(Dictation {
                    id: DictationId(row.get("id")?),
                    at: get(row, "at")?,
                    level: get(row, "level")?,
                    text: row.get("text")?,
                    raw: row.get("raw")?,
                })
            },
        )
    }

    /// If it has been worked out before.
    pub fn dictation_at(&self, id: DictationId, level: Level) -> Result<Option<String>> {
        self.value(
            "SELECT max(texts ->> ?) FROM dictations WHERE id = ?",
            params![Text(level), id.0],
        )
    }

    /// The latest first.
    pub fn dictionary(&self) -> Result<Vec<Term>> {
        self.rows(
            "SELECT written, nullif(spoken, '') FROM dictionary ORDER BY rowid DESC",
            [],
            |row| {
                Ok(Term {
                    written: row.get(0)?,
                    spoken: row.get(1)?,
                })
            },
        )
    }

    /// Of projects, and of people who have spoken. One who was only mentioned may be a mishearing.
    pub fn familiar_names(&self) -> Result<Vec<String>> {
        let people = "SELECT name FROM people JOIN tallies USING (name) WHERE spoke > 0
            GROUP BY name ORDER BY max(session) DESC LIMIT ?";
        let projects = "SELECT key FROM projects ORDER BY rowid DESC LIMIT ?";
        Ok([
            self.values(people, [NAMES])?,
            self.values(projects, [NAMES])?,
        ]
        .concat())
    }
}

impl Batch<'_> {
    /// Adds to a dictation that is still there, or else begins one.
    pub fn dictate(&self, to: Option<DictationId>, raw: &str, at: Moment) -> Result<DictationId> {
        let sql = "UPDATE dictations SET raw = raw || ' ' || ?1, level = 'raw',
            texts = json_object('raw', raw || ' ' || ?1), time = ?2 WHERE id = ?3";
        let time = at.instant().as_second();
        if let Some(id) = to
            && self.run(sql, params![raw, time, id.0])? > 0
        {
            return Ok(id);
        }
        let sql = "INSERT INTO dictations VALUES (NULL, ?1, ?2, ?3, 'raw', json_object('raw', ?3))";
        let id = self.insert(sql, params![Text(at), time, raw])?;
        self.run("DELETE FROM dictations WHERE id <= ?", [id - KEPT])?;
        Ok(DictationId(id))
    }

    /// `text` was made from `source`, and counts only if nothing has been added since.
    pub fn set_level(&self, source: &Dictation, level: Level, text: &str) -> Result<Dictation> {
        let sql = "UPDATE dictations SET level = ?1, texts = json_set(texts, '$.' || ?1, ?2) WHERE id = ?3 AND raw = ?4";
        self.run(sql, params![Text(level), text, source.id.0, source.raw])?;
        self.dictation(source.id)
    }

    /// It takes the place of any with the same spoken form.
    pub fn add_term(&self, Term { written, spoken }: &Term) -> Result<()> {
        let spoken = spoken.as_deref().unwrap_or_default();
        self.run(
            "DELETE FROM dictionary WHERE spoken = ?2 AND (?2 != '' OR written = ?1)",
            [written, spoken],
        )?;
        self.run("INSERT INTO dictionary VALUES (?, ?)", [written, spoken])
            .map(drop)
    }

    /// Returns whether there was one.
    pub fn remove_term(&self, text: &str) -> Result<bool> {
        let by_spoken = self.run(
            "DELETE FROM dictionary WHERE spoken = ? AND spoken != ''",
            [text],
        )?;
        Ok(by_spoken > 0 || self.run("DELETE FROM dictionary WHERE written = ?", [text])? > 0)
    }
}
