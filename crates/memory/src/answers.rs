//! Questions that were asked, and their answers.

use protocol::{Answer, UtteranceId};
use rusqlite::params;

use crate::column::{Text, get};
use crate::{Batch, Reader, Result};

impl Reader {
    /// The last few, oldest first.
    pub fn answers(&self, limit: u32) -> Result<Vec<Answer>> {
        let _snapshot = self.connection.unchecked_transaction()?;
        let sql = "SELECT * FROM (SELECT * FROM answers ORDER BY id DESC LIMIT ?) ORDER BY id";
        let rows = self.rows(sql, [limit], |row| {
            let answer = Answer {
                question: row.get("question")?,
                at: get(row, "at")?,
                answer: row.get("answer")?,
                found: row.get("found")?,
                model: row.get("model")?,
                citations: Vec::new(),
            };
            Ok((row.get::<_, i64>("id")?, answer))
        })?;
        let cited = "SELECT utterance FROM grounds WHERE answer = ? AND citation IS NOT NULL ORDER BY citation";
        let with_citations = |(id, answer)| {
            let citations = self.hits(self.values(cited, [id])?.into_iter().map(UtteranceId))?;
            Ok(Answer {
                citations,
                ..answer
            })
        };
        rows.into_iter().map(with_citations).collect()
    }
}

impl Batch<'_> {
    /// `grounds` are all the passages that it was made from, cited or not.
    pub fn keep_answer(&self, kept: &Answer, grounds: &[UtteranceId]) -> Result<()> {
        let Answer {
            question,
            at,
            answer,
            found,
            model,
            citations,
        } = kept;
        let sql = "INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?)";
        let id = self.insert(
            sql,
            params![
                Text(at),
                at.instant().as_second(),
                question,
                answer,
                found,
                model
            ],
        )?;
        for ground in grounds {
            let citation = citations
                .iter()
                .position(|hit| hit.utterance == *ground)
                .map(|place| place as i64);
            self.run(
                "INSERT OR IGNORE INTO grounds VALUES (?, ?, ?)",
                params![id, ground.0, citation],
            )?;
        }
        Ok(())
    }
}
