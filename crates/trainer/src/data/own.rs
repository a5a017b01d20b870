//! The project's own examples. `training/README.md` gives their format.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use language::model::{Label, Tag};

use super::{Part, unseen};

#[derive(Clone, Default)]
pub struct Sentence {
    pub text: String,
    /// Its kind, and then whose to-do or what fact it is. Empty for `no`.
    pub labels: Vec<Label>,
    pub marks: Vec<(Tag, Range<usize>)>,
    pub due: Option<String>,
}

pub struct Pair {
    pub relation: Option<Label>,
    pub earlier: String,
    pub later: String,
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../training")
}

/// Of the test files, only those whose names end in `ending`.
pub fn sentences(ending: &str, parts: &[Part]) -> Result<Vec<Sentence>> {
    unseen(
        |parts| sentence_rows(ending, parts),
        parts,
        |sentence| sentence.text.clone(),
    )
}

pub fn pairs(ending: &str, parts: &[Part]) -> Result<Vec<Pair>> {
    unseen(
        |parts| pair_rows(ending, parts),
        parts,
        |pair| format!("{} {}", pair.earlier, pair.later),
    )
}

fn sentence_rows(ending: &str, parts: &[Part]) -> Result<Vec<Sentence>> {
    rows("sentences", ending, parts, |columns| {
        use Label::*;
        let labels: &[_] = match columns[0] {
            "me" => &[Todo, Me],
            "you" => &[Todo, You],
            "we" => &[Todo, We],
            "named" => &[Todo, Named],
            "done" => &[Done],
            "cancel" => &[Cancel],
            "move" => &[Move],
            "decision" => &[Decision],
            "user" => &[Fact, User],
            "feedback" => &[Fact, Feedback],
            "project" => &[Fact, Project],
            "reference" => &[Fact, Reference],
            "no" => &[],
            other => bail!("there is no label {other}"),
        };
        Ok(Sentence {
            labels: labels.into(),
            due: columns
                .get(2)
                .filter(|due| **due != "-")
                .map(|due| (*due).into()),
            ..unmark(columns.get(1).context("there is no text")?)?
        })
    })
}

fn pair_rows(ending: &str, parts: &[Part]) -> Result<Vec<Pair>> {
    rows("pairs", ending, parts, |columns| {
        let (relation, earlier, later) = match columns {
            ["same", earlier, later] => (Some(Label::Same), earlier, later),
            ["replaces", earlier, later] => (Some(Label::Replaces), earlier, later),
            ["other", earlier, later] => (None, earlier, later),
            _ => bail!("it is not a relation and two texts"),
        };
        Ok(Pair {
            relation,
            earlier: (*earlier).into(),
            later: (*later).into(),
        })
    })
}

fn rows<T>(
    kind: &str,
    ending: &str,
    parts: &[Part],
    read: impl Fn(&[&str]) -> Result<T>,
) -> Result<Vec<T>> {
    /// Neighbouring lines are often variants of each other, so they are set aside in runs.
    const RUN: usize = 24;
    let mut names = Vec::new();
    for entry in fs::read_dir(folder().join(kind))? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    let mut rows = Vec::new();
    for name in names
        .iter()
        .filter(|name| !name.starts_with("test-") || name.ends_with(ending))
    {
        let text = fs::read_to_string(folder().join(kind).join(name))?;
        for (index, line) in text.lines().enumerate() {
            let part = match Part::of_row(index / RUN) {
                _ if name.starts_with("test-") => Part::Test,
                Part::Test => Part::Train,
                part => part,
            };
            if parts.contains(&part) && !line.is_empty() && !line.starts_with('#') {
                let columns: Vec<_> = line.split('\t').collect();
                rows.push(read(&columns).with_context(|| format!("{name}, line {}", index + 1))?);
            }
        }
    }
    Ok(rows)
}

fn unmark(marked: &str) -> Result<Sentence> {
    let mut sentence = Sentence::default();
    let mut open: Vec<(Tag, usize)> = Vec::new();
    for letter in marked.chars() {
        let here = sentence.text.len();
        match (letter, open.last_mut()) {
            ('[', _) => open.push((Tag::Title, here)),
            ('{', _) => open.push((Tag::Person, here)),
            ('@', Some((tag @ Tag::Person, start))) if *start == here => *tag = Tag::Actor,
            (']' | '}', _) => {
                let (tag, start) = open.pop().context("a bracket was not opened")?;
                sentence.marks.push((tag, start..here));
                if tag == Tag::Actor {
                    sentence.marks.push((Tag::Person, start..here));
                }
            }
            _ => sentence.text.push(letter),
        }
    }
    anyhow::ensure!(open.is_empty(), "a bracket was not closed");
    Ok(sentence)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_become_places_in_the_plain_text() {
        let Sentence { text, marks, .. } = unmark("{@Zoë} will [call {Tom}].").unwrap();
        let marked: Vec<_> = (marks.into_iter())
            .map(|(tag, at)| (tag, &text[at]))
            .collect();
        let expected = [
            (Tag::Actor, "Zoë"),
            (Tag::Person, "Zoë"),
            (Tag::Person, "Tom"),
            (Tag::Title, "call Tom"),
        ];
        assert_eq!(marked, expected);
    }

    #[test]
    fn every_file_can_be_read() {
        for part in [Part::Train, Part::Tuning, Part::Test] {
            assert!(!sentences("", &[part]).unwrap().is_empty());
            assert!(!pairs("", &[part]).unwrap().is_empty());
        }
    }
}
