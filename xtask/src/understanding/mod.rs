//! To-dos, dates and memory, with the shipped model and no LLM.

mod dates;
mod meetings;
mod recall;
pub mod scale;
mod sentences;
mod speed;

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;
use testbed::Product;

use crate::Part;

pub struct Desk {
    pub program: PathBuf,
    pub shared: PathBuf,
    pub part: trainer::data::Part,
}

pub type Measure = fn(&Desk) -> Result<()>;

pub const QUALITY: &[(Part, Measure)] = &[
    (Part::Everyday, sentences::everyday),
    (Part::Knowledge, sentences::knowledge),
    (Part::Email, sentences::email),
    (Part::Meetings, meetings::actions),
    (Part::Gate, meetings::gate),
    (Part::Dates, |desk| dates::run(&desk.shared)),
    (Part::Recall, recall::search),
    (Part::Answers, recall::answers),
];

pub const SPEED: &[(Part, Measure)] = &[
    (Part::Latency, speed::latency),
    (Part::Import, speed::import),
    (Part::Million, |desk| scale::search(desk, 1_000_000)),
    (Part::Year, |desk| scale::search(desk, 5_000_000)),
];

impl Desk {
    /// Misses in the test data are never shown, so that nothing is tuned to them.
    pub fn show(&self, miss: &impl std::fmt::Debug) {
        if self.part == trainer::data::Part::Tuning {
            println!("{miss:?}");
        }
    }

    pub fn product(&self) -> Result<Product> {
        Product::new(&self.program)
    }
}

/// Imports each text as a file of its own, and returns the events of each.
fn import_each(
    product: &Product,
    texts: impl Iterator<Item = String>,
    at: &str,
) -> Result<Vec<Vec<Value>>> {
    let mut arguments = vec!["import".to_owned(), "--at".into(), at.into()];
    for (index, text) in texts.enumerate() {
        // The note keeps two files with the same words apart.
        let name = format!("{index}.vtt");
        fs::write(
            product.file(&name),
            text.replacen("WEBVTT", &format!("WEBVTT\n\nNOTE {index}"), 1),
        )?;
        arguments.push(name);
    }
    let events = product.json(&arguments)?;
    Ok(events
        .split_inclusive(|event| event["type"] == "imported")
        .map(Vec::from)
        .collect())
}

/// The findings of this type that were said in one file's events, and not just changed by them.
fn found<'a>(events: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    let is_here = |id: &Value| {
        events
            .iter()
            .any(|event| event["type"] == "utterance" && event["id"] == *id)
    };
    let mut seen = HashSet::new();
    events.iter().filter(move |event| {
        event["type"] == kind
            && is_here(&event["source"]["utterance"])
            && seen.insert((event["id"].to_string(), event["source"].to_string()))
    })
}

fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}
