//! How many of the single dates and times in a public parser's test suite are read right.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::score::{report, verdict};

const TARGET_PERCENT: usize = 85;
/// For the case that gives no reference time.
const ANY_TIME: &str = "2016-11-07T00:00:00";

#[derive(Deserialize)]
struct Case {
    text: String,
    now: Option<String>,
    mentions: Vec<Mention>,
}

#[derive(Deserialize)]
struct Mention {
    #[serde(rename = "type")]
    kind: String,
    values: Vec<Reading>,
}

#[derive(Deserialize)]
struct Reading {
    value: Option<String>,
}

impl Case {
    /// The due date of the text as a typed to-do, in the suite's form: `2027-03-05 15:00:00`.
    fn due(&self) -> Result<Option<String>> {
        let now = self
            .now
            .as_deref()
            .unwrap_or(ANY_TIME)
            .parse::<DateTime>()?
            .to_zoned_datetime(TimeZone::UTC)?;
        let due = language::typed_todo(&self.text, &now).due;
        Ok(due.map(|due| due.to_string().replace('T', " ").chars().take(19).collect()))
    }
}

impl Reading {
    /// A time with no day matches on the clock alone, and an impossible date matches no date.
    fn matches(&self, due: Option<&str>) -> bool {
        match (self.value.as_deref(), due) {
            (Some(value), Some(due)) => due == value || due.get(11..) == Some(value),
            (value, due) => due.is_none() && value == Some("not resolved"),
        }
    }
}

pub fn run(shared: &Path) -> Result<()> {
    let path = shared.join("data/datetime/cases.jsonl");
    let lines = fs::read_to_string(&path).with_context(|| format!("reading {}", path.display()))?;
    let (mut right, mut singles, mut invented, mut dateless) = (0, 0, 0, 0);
    for line in lines.lines() {
        let case: Case = serde_json::from_str(line)?;
        let due = case.due()?;
        match &case.mentions[..] {
            [] => {
                dateless += 1;
                invented += usize::from(due.is_some());
            }
            [only] if ["date", "time", "datetime"].contains(&only.kind.as_str()) => {
                singles += 1;
                right += usize::from(only.values.iter().any(|one| one.matches(due.as_deref())));
            }
            _ => {}
        }
    }
    let percent = 100.0 * right as f64 / singles as f64;
    verdict(
        "single dates and times, on the cases that the grammar was fitted to",
        &format!("{percent:.1}% ({right} of {singles})"),
        &format!("{TARGET_PERCENT}%"),
        right * 100 >= singles * TARGET_PERCENT,
    );
    report(
        "dates found where there is none",
        &format!("{invented} of {dateless}"),
    );
    Ok(())
}
