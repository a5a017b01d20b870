//! Search and `ask` on LoCoMo, each conversation in a home of its own.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use protocol::Segment;
use serde::Deserialize;
use serde_json::Value;
use testbed::Product;
use trainer::data::json_lines;

use super::{Desk, percent};
use crate::score::{report, verdict};

/// Seconds from one turn to the next, which the set does not give.
const PACE: f64 = 20.0;

#[derive(Deserialize)]
pub struct Turn {
    conversation: String,
    id: String,
    time: String,
    speaker: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Question {
    conversation: String,
    category: u8,
    pub question: String,
    evidence: Vec<String>,
}

pub fn turns(desk: &Desk) -> Result<Vec<Turn>> {
    json_lines(&desk.shared, "locomo/turns.jsonl")
}

pub fn questions(desk: &Desk) -> Result<Vec<Question>> {
    let mut questions: Vec<Question> = json_lines(&desk.shared, "locomo/questions.jsonl")?;
    questions.retain(|question| question.category < 5 && !question.evidence.is_empty());
    Ok(questions)
}

/// One conversation, imported a session at a time.
struct Home {
    name: String,
    product: Product,
    /// Each turn's id, by its file and its start.
    ids: HashMap<(String, u64), String>,
}

impl Home {
    fn all(desk: &Desk) -> Result<Vec<Self>> {
        let turns = turns(desk)?;
        turns
            .chunk_by(|a, b| a.conversation == b.conversation)
            .map(|turns| Self::new(desk, turns))
            .collect()
    }

    fn new(desk: &Desk, turns: &[Turn]) -> Result<Self> {
        let (product, mut ids) = (desk.product()?, HashMap::new());
        for (number, session) in turns.chunk_by(|a, b| a.time == b.time).enumerate() {
            let (file, mut segments) = (product.file(format!("{number}.vtt")), Vec::new());
            for (place, turn) in session.iter().enumerate() {
                let start = place as f64 * PACE;
                ids.insert((file.display().to_string(), start as u64), turn.id.clone());
                segments.push(Segment {
                    text: turn.text.clone(),
                    start,
                    end: start + PACE / 2.0,
                    speaker: Some(turn.speaker.clone()),
                    words: Vec::new(),
                });
            }
            fs::write(&file, transcript::write(&segments, transcript::Format::Vtt))?;
            let at = DateTime::strptime("%I:%M %P on %d %B, %Y", &session[0].time)?;
            product.json(&[
                "import",
                &file.display().to_string(),
                "--at",
                &at.to_string(),
            ])?;
        }
        Ok(Self {
            name: turns[0].conversation.clone(),
            product,
            ids,
        })
    }

    /// The share of the question's evidence that is among these hits.
    fn recall(&self, question: &Question, hits: &[Value]) -> f64 {
        let id = |hit: &Value| {
            self.ids.get(&(
                hit["source"].as_str()?.into(),
                hit["start"].as_f64()? as u64,
            ))
        };
        let found: BTreeSet<_> = hits.iter().filter_map(id).collect();
        percent(
            question
                .evidence
                .iter()
                .filter(|id| found.contains(id))
                .count(),
            question.evidence.len(),
        )
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn search(desk: &Desk) -> Result<()> {
    let (questions, mut at_five, mut at_ten, mut each) =
        (questions(desk)?, Vec::new(), Vec::new(), Vec::new());
    for home in Home::all(desk)? {
        let first = at_ten.len();
        for question in questions
            .iter()
            .filter(|question| question.conversation == home.name)
        {
            let hits = home.product.json(&["search", "--", &question.question])?;
            at_five.push(home.recall(question, &hits[..hits.len().min(5)]));
            at_ten.push(home.recall(question, &hits));
        }
        each.push(format!("{:.0}", mean(&at_ten[first..])));
    }
    let figure = format!(
        "{:.1}, of {} questions; {} by conversation",
        mean(&at_ten),
        at_ten.len(),
        each.join(", ")
    );
    verdict(
        "LoCoMo evidence recall at 10",
        &figure,
        "76",
        mean(&at_ten) >= 76.0,
    );
    report("at 5", &format!("{:.1}", mean(&at_five)));
    Ok(())
}

/// Every fourth question, put to its own conversation and to the one before it.
pub fn answers(desk: &Desk) -> Result<()> {
    let (questions, homes) = (questions(desk)?, Home::all(desk)?);
    let (mut cited, mut declined, mut declined_elsewhere) = (Vec::new(), 0, 0);
    for question in questions.iter().step_by(4) {
        let place = homes
            .iter()
            .position(|home| home.name == question.conversation)
            .context("no such conversation")?;
        let ask = |home: &Home| {
            home.product
                .json(&["ask", "--", &question.question])?
                .pop()
                .context("no answer")
        };
        let (own, other) = (
            ask(&homes[place])?,
            ask(&homes[(place + homes.len() - 1) % homes.len()])?,
        );
        cited.push(
            homes[place].recall(
                question,
                own["citations"].as_array().context("no citations")?,
            ) > 0.0,
        );
        declined += usize::from(own["found"] == false);
        declined_elsewhere += usize::from(other["found"] == false);
    }
    let share = |count| percent(count, cited.len());
    report(
        "`ask` cites evidence",
        &format!(
            "{:.1}% of {}",
            share(cited.iter().filter(|is| **is).count()),
            cited.len()
        ),
    );
    report(
        "`ask` finds no answer",
        &format!(
            "{:.1}% in the right conversation, {:.1}% in another",
            share(declined),
            share(declined_elsewhere)
        ),
    );
    Ok(())
}
