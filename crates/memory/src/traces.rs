//! How each utterance went through the stages, and what was said to and by an LLM.

use protocol::{Call, Exchange, Page, Recognition, Trace, UtteranceId};
use rusqlite::{Params, Row, params};

use crate::column::{Text, get};
use crate::utterances::utterance_row;
use crate::{Batch, Error, Reader, Result};

/// A prompt repeats what is stored already, so only the latest are kept.
const MOST_EXCHANGES: i64 = 500;
const CALLS: &str = "SELECT id, at, purpose, model, milliseconds, failure FROM exchanges";

impl Reader {
    /// The latest first.
    pub fn traces(&self, page: Page) -> Result<Vec<Trace>> {
        let latest =
            "WHERE utterances.id IN (SELECT id FROM utterances ORDER BY id DESC LIMIT ? OFFSET ?)
            ORDER BY utterances.id DESC";
        self.traces_where(latest, [page.limit, page.skip])
    }

    pub fn trace(&self, id: UtteranceId) -> Result<Trace> {
        let found = self.traces_where("WHERE utterances.id = ?", [id.0])?.pop();
        found.ok_or(Error::NoSuchUtterance)
    }

    fn traces_where(&self, rest: &str, parameters: impl Params) -> Result<Vec<Trace>> {
        let sql = format!("{} {rest}", include_str!("sql/traces.sql"));
        let mut traces = self.rows(&sql, parameters, |row| {
            let recognition = Option::zip(row.get("recogniser")?, row.get("recognition")?);
            Ok(Trace {
                utterance: utterance_row(row)?.item,
                source: row.get("source")?,
                origin: get(row, "origin")?,
                project: row.get("project")?,
                recognition: recognition.map(|(model, milliseconds)| Recognition {
                    model,
                    milliseconds,
                }),
                understanding_ms: row.get("understanding")?,
                is_flagged: row.get("is_flagged")?,
                waits_for_llm: row.get("is_waiting")?,
                tasks: Vec::new(),
                memories: Vec::new(),
                calls: Vec::new(),
            })
        })?;
        let calls = format!(
            "{CALLS} WHERE id IN (SELECT exchange FROM shown WHERE utterance = ?) ORDER BY id"
        );
        for trace in &mut traces {
            let id = trace.utterance.id;
            trace
                .tasks
                .extend(self.tasks_in(id)?.into_iter().map(|task| task.item));
            trace
                .memories
                .extend(self.memories_in(id)?.into_iter().map(|memory| memory.item));
            trace.calls = self.rows(&calls, [id.0], call)?;
        }
        Ok(traces)
    }

    /// The latest first.
    pub fn calls(&self, limit: u32) -> Result<Vec<Call>> {
        self.rows(&format!("{CALLS} ORDER BY id DESC LIMIT ?"), [limit], call)
    }

    pub fn exchange(&self, id: i64) -> Result<Exchange> {
        let found = self.row("SELECT * FROM exchanges WHERE id = ?", [id], |row| {
            Ok(Exchange {
                call: call(row)?,
                instructions: row.get("instructions")?,
                prompt: row.get("prompt")?,
                reply: row.get("reply")?,
            })
        })?;
        found.ok_or(Error::NoSuchExchange)
    }
}

impl Batch<'_> {
    pub fn trace_understanding(
        &self,
        id: UtteranceId,
        milliseconds: f64,
        is_flagged: bool,
    ) -> Result<()> {
        let sql = "INSERT INTO traces (utterance, understanding, is_flagged) VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET understanding = ?2, is_flagged = ?3";
        self.run(sql, params![id.0, milliseconds, is_flagged])
            .map(drop)
    }

    /// It is not kept if anything that was `shown` in it has been forgotten meanwhile.
    pub fn keep_exchange(&self, exchange: &Exchange, shown: &[UtteranceId]) -> Result<()> {
        if !self.all_exist(shown.iter().copied())? {
            return Ok(());
        }
        let Exchange {
            call,
            instructions,
            prompt,
            reply,
        } = exchange;
        let id = self.insert(
            "INSERT INTO exchanges VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                Text(call.at),
                call.at.instant().as_second(),
                call.purpose,
                call.model,
                call.milliseconds,
                call.failure,
                instructions,
                prompt,
                reply
            ],
        )?;
        for utterance in shown {
            self.run(
                "INSERT OR IGNORE INTO shown VALUES (?, ?)",
                [id, utterance.0],
            )?;
        }
        self.run("DELETE FROM exchanges WHERE id <= ?", [id - MOST_EXCHANGES])
            .map(drop)
    }
}

fn call(row: &Row) -> rusqlite::Result<Call> {
    Ok(Call {
        id: row.get("id")?,
        at: get(row, "at")?,
        purpose: row.get("purpose")?,
        model: row.get("model")?,
        milliseconds: row.get("milliseconds")?,
        failure: row.get("failure")?,
    })
}
