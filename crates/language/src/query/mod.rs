//! What a query asks for: its words, its speakers, its time and its kind.

mod rank;

use std::ops::Range;

use jiff::ZonedDateTime;

pub use rank::{Passage, Term};

use crate::find_period;
use crate::terms::{is_common, stem, terms, words};

const ASKING: [&str; 17] = [
    "what", "when", "where", "which", "who", "whose", "why", "how", "did", "does", "do", "is",
    "are", "was", "has", "have", "would",
];
#[derive(Debug, Default)]
pub struct Query {
    /// What is left without the speakers and the time.
    pub subject: String,
    pub stems: Vec<String>,
    /// Stems that must stand together.
    pub phrases: Vec<Vec<String>>,
    pub speakers: Vec<String>,
    /// In Unix seconds.
    period: Option<[i64; 2]>,
    period_bytes: Range<usize>,
    period_stems: Vec<String>,
    is_question: bool,
    asks_when: bool,
    asks_for_decision: bool,
}

impl Query {
    /// `known` are the names of all who have spoken.
    pub fn new(text: &str, asked_at: &ZonedDateTime, known: &[String]) -> Self {
        let quoted = text.split(['"', '“', '”']).skip(1).step_by(2);
        let phrases: Vec<_> = quoted
            .map(terms)
            .filter(|stems| !stems.is_empty())
            .collect();
        let all = words(text);
        let mut query = Self {
            is_question: text.contains('?') || all.len() > 2 && ASKING.contains(&&*all[0]),
            asks_when: ["when", "how long", "which year", "which month"]
                .iter()
                .any(|opening| all.starts_with(&words(opening))),
            asks_for_decision: all.iter().any(|word| is_deciding(word)),
            subject: text.into(),
            ..Self::default()
        };
        if let Some(period) = find_period(text, asked_at).filter(|_| phrases.is_empty()) {
            query.period = Some([period.from.as_second(), period.until.as_second()]);
            query.period_stems = crate::terms::telling(&text[period.bytes.clone()]);
            query.period_bytes = period.bytes;
            query.subject = query.without_period(text);
        }
        let is_uncased = !text.chars().skip(1).any(char::is_uppercase);
        let mut names = Vec::new();
        for speaker in known {
            let parts = words(speaker);
            // "Will" and "Mark" are also words, unless they are written as names.
            let is_named = |first: &String| {
                all.contains(first)
                    && (!is_common(first) && is_uncased
                        || text.contains(speaker.split(' ').next().unwrap_or(speaker)))
            };
            if parts.first().is_some_and(is_named) {
                query.speakers.push(speaker.clone());
                names.extend(parts);
            }
        }
        let is_name = |word: &&str| {
            words(word)
                .first()
                .is_some_and(|first| names.contains(first))
        };
        query.subject = query
            .subject
            .split_whitespace()
            .filter(|word| !is_name(word))
            .collect::<Vec<_>>()
            .join(" ");

        // In "what did we say about X" only X is likely to have been said.
        if let Some((frame, topic)) = query.subject.split_once(" about ")
            && words(frame)
                .iter()
                .all(|word| is_common(word) || is_deciding(word))
        {
            query.subject = topic.into();
        }

        let mut left = words(&query.subject);
        left.retain(|word| !is_common(word));
        query.stems = left.iter().map(|word| stem(word)).collect();
        if query.stems.is_empty() {
            query.subject.clear();
            // "Ana" and "Friday" are also looked for as words, and so is a query of small words.
            let is_bare = query.speakers.is_empty() && query.period.is_none();
            let kept = all
                .iter()
                .filter(|word| is_bare || !query.is_question && !is_common(word));
            query.stems = kept.map(|word| stem(word)).collect();
        }
        query.stems.sort();
        query.stems.dedup();
        Self { phrases, ..query }
    }

    /// The question as a model that knows no dates should read it.
    pub fn without_period(&self, question: &str) -> String {
        let mut question = question.to_owned();
        if question.get(self.period_bytes.clone()).is_some() {
            question.replace_range(self.period_bytes.clone(), "");
        }
        question
    }

    /// Whether it asks for the list of to-dos, and nothing else.
    pub fn asks_for_todos(&self) -> bool {
        let said = words(&self.subject);
        let is_about_list = |stem: &String| {
            [
                "dos", "todo", "task", "list", "need", "open", "left", "leav", "still",
            ]
            .contains(&stem.as_str())
        };
        self.period.is_none()
            && self.speakers.is_empty()
            && !said.is_empty()
            && self.stems.iter().all(is_about_list)
    }

    fn names_period(&self, stems: &[String]) -> bool {
        !self.period_stems.is_empty() && self.period_stems.iter().all(|stem| stems.contains(stem))
    }
}

fn is_deciding(word: &str) -> bool {
    ["decid", "decis", "agre", "settl"].contains(&&*stem(word))
}
