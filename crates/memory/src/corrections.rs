//! Putting a transcript right.

use protocol::{Recorded, Utterance, UtteranceId};
use rusqlite::params;

use crate::utterances::utterance_row;
use crate::{Batch, Reader, Result};

impl Reader {
    pub fn utterance(&self, id: UtteranceId) -> Result<Recorded<Utterance>> {
        self.place(id)?;
        Ok(self.connection.query_row(
            "SELECT * FROM utterances WHERE id = ?",
            [id.0],
            utterance_row,
        )?)
    }
}

impl Batch<'_> {
    pub fn set_tidy(&self, id: UtteranceId, text: &str) -> Result<()> {
        self.run(
            "UPDATE utterances SET tidy = ? WHERE id = ?",
            params![text, id.0],
        )
        .map(drop)
    }

    /// Also takes back what came of it, which the caller then has to work out again.
    pub fn correct(
        &self,
        id: UtteranceId,
        text: Option<&str>,
        speaker: Option<&str>,
    ) -> Result<Utterance> {
        if let Some(text) = text {
            self.run(
                "UPDATE utterances SET text = ?, tidy = NULL, words = '[]' WHERE id = ?",
                params![text, id.0],
            )?;
            self.run("DELETE FROM utterance_index WHERE rowid = ?", [id.0])?;
            self.index(id, text)?;
        }
        if let Some(name) = speaker {
            let (voice, name) = self.place_speaker(self.place(id)?.session, name)?;
            let sql = "UPDATE utterances SET speaker = ?, voice = ? WHERE id = ?";
            self.run(sql, params![name, voice.map(|voice| voice.0), id.0])?;
        }
        self.run("CREATE TEMP TABLE corrected AS SELECT ? AS id", [id.0])?;
        self.connection
            .execute_batch(include_str!("sql/undo-utterance.sql"))?;
        self.fold_stale_tasks()?;
        Ok(self.utterance(id)?.item)
    }
}
