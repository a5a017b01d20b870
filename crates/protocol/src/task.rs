//! To-dos.

use std::fmt;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{Moment, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskId(pub i64);

/// A whole day, or a time if one was named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Due {
    // Listed first, because a date would also parse from the start of a time.
    Time(Moment),
    Day(Date),
}

impl fmt::Display for Due {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(moment) => moment.fmt(f),
            Self::Day(date) => date.fmt(f),
        }
    }
}

/// Who carries a task out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// The user does; Hearken only keeps it.
    User,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    Open,
    Done,
    Dismissed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    pub title: String,
    /// A name, `me` for a speaker who has none, or null if the words do not say.
    pub owner: Option<String>,
    pub due: Option<Due>,
    pub confidence: f32,
    pub mode: Mode,
    pub status: TaskStatus,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub source: Source,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn due_is_a_date_or_a_time_with_its_offset() {
        for json in [r#""2027-03-05""#, r#""2027-03-05T15:00:00+01:00""#] {
            let due: Due = serde_json::from_str(json).unwrap();
            assert_eq!(serde_json::to_string(&due).unwrap(), json);
        }
    }
}
