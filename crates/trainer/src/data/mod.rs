//! The labelled text, and which part of it is kept for testing.

pub mod ami;
pub mod own;
pub mod talk;

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Train,
    /// Chooses settings. The shipped model is trained on it too.
    Tuning,
    Test,
}

impl Part {
    /// Two rows in ten are for testing, and one is for tuning.
    fn of_row(index: usize) -> Self {
        match index % 10 {
            0 | 5 => Self::Test,
            3 => Self::Tuning,
            _ => Self::Train,
        }
    }
}

/// Short sentences come up twice by chance. A test leaves out any that training has too.
fn unseen<T>(
    read: impl Fn(&[Part]) -> Result<Vec<T>>,
    parts: &[Part],
    text: fn(&T) -> String,
) -> Result<Vec<T>> {
    let mut rows = read(parts)?;
    if parts == [Part::Test] {
        let seen: HashSet<_> = read(&[Part::Train, Part::Tuning])?
            .iter()
            .map(|row| language::words(&text(row)))
            .collect();
        rows.retain(|row| !seen.contains(&language::words(&text(row))));
    }
    Ok(rows)
}

pub fn json_lines<T: DeserializeOwned>(shared: &Path, name: &str) -> Result<Vec<T>> {
    let path = shared.join("data").join(name);
    let read = || -> Result<_> {
        let text = fs::read_to_string(&path)?;
        Ok(text
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?)
    };
    read().with_context(|| path.display().to_string())
}

#[derive(Deserialize)]
pub struct Email {
    pub text: String,
    pub action: bool,
}

pub fn emails(shared: &Path, parts: &[Part]) -> Result<Vec<Email>> {
    unseen(
        |parts| email_rows(shared, parts),
        parts,
        |email| email.text.clone(),
    )
}

fn email_rows(shared: &Path, parts: &[Part]) -> Result<Vec<Email>> {
    let rows = json_lines(shared, "email-intent/sentences.jsonl")?.into_iter();
    let wanted = rows
        .enumerate()
        .filter(|(index, _)| parts.contains(&Part::of_row(*index)));
    Ok(wanted.map(|(_, email)| email).collect())
}

/// Questions put to an assistant, which ask for an answer and leave nothing to do.
pub fn questions(shared: &Path) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Command {
        text: String,
    }
    let openings = [
        "what", "how", "when", "where", "why", "who", "is ", "are ", "do ", "did ",
    ];
    let commands = json_lines::<Command>(shared, "clinc150/commands.jsonl")?.into_iter();
    let texts = commands.map(|command| command.text);
    Ok(texts
        .filter(|text| openings.iter().any(|word| text.starts_with(word)))
        .collect())
}
