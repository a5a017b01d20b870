//! How long things are kept, and where one session ends.

use serde::{Deserialize, Serialize};

use crate::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemoryOptions {
    /// What was said is deleted after this many days. Absent, it is kept for ever.
    pub retention_days: Option<u32>,
    /// A suggestion that nobody touches expires after this many days. Absent, it never does.
    pub suggestion_days: Option<u32>,
    /// The silence that ends a session.
    pub session_gap_minutes: u32,
}

impl Settings {
    pub fn memory(&self) -> MemoryOptions {
        let days = |name| Some(self.number(name) as u32).filter(|days| *days > 0);
        MemoryOptions {
            retention_days: days("retention_days"),
            suggestion_days: days("suggestion_days"),
            session_gap_minutes: self.number("session_gap_minutes") as u32,
        }
    }

    /// Whether voices are told apart and recognised.
    pub fn voices(&self) -> bool {
        self.text("voices") == "on"
    }
}
