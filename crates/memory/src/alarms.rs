//! Timers, and the to-dos that the user has asked to be reminded of.
//!
//! A reminder has no time of its own, so moving, completing or forgetting its to-do is enough.

use jiff::Timestamp;
use protocol::{Task, TaskId};
use rusqlite::params;

use crate::{Batch, Reader, Result};

pub struct Timer {
    pub id: i64,
    pub ends: Timestamp,
    pub seconds: u32,
}

impl Reader {
    pub fn timers(&self) -> Result<Vec<Timer>> {
        self.rows(
            "SELECT id, ends, seconds FROM timers ORDER BY ends",
            [],
            |row| {
                let ends = Timestamp::from_millisecond(row.get(1)?).unwrap_or_default();
                Ok(Timer {
                    id: row.get(0)?,
                    ends,
                    seconds: row.get(2)?,
                })
            },
        )
    }

    /// Those that have not yet rung for the date that they now have.
    pub fn reminders(&self) -> Result<Vec<Task>> {
        let sql = "SELECT id FROM tasks WHERE rung IS NOT NULL AND status = 'open' AND due != rung";
        self.values(sql, [])?
            .into_iter()
            .map(|id| Ok(self.task(TaskId(id))?.item))
            .collect()
    }
}

impl Batch<'_> {
    pub fn start_timer(&self, ends: Timestamp, seconds: u32) -> Result<()> {
        self.run(
            "INSERT INTO timers VALUES (NULL, ?, ?)",
            params![ends.as_millisecond(), seconds],
        )
        .map(drop)
    }

    pub fn end_timer(&self, id: i64) -> Result<()> {
        self.run("DELETE FROM timers WHERE id = ?", [id]).map(drop)
    }

    pub fn set_reminder(&self, id: TaskId, has_rung: bool) -> Result<()> {
        self.run(
            "UPDATE tasks SET rung = iif(?, due, '') WHERE id = ?",
            params![has_rung, id.0],
        )
        .map(drop)
    }
}
