//! What each source can teach. A source that does not label something says nothing about it.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use language::model::{Label, Tag};
use minilm::{Encoder, Tokens};

use crate::data::{self, Part, ami, own};
use crate::tune::{self, Answer};

/// Words that announce action items. Talk that has one of them teaches more than talk with none.
const CUES: [&str; 14] = [
    "will ",
    "'ll ",
    "gonna",
    "going to",
    "have to",
    "need",
    "should",
    "can you",
    "could you",
    "let's",
    "work",
    "next",
    "send",
    "decid",
];
const OPENERS: [&str; 10] = [
    "Um, ",
    "Uh ",
    "So ",
    "Okay, so ",
    "And um ",
    "Yeah, ",
    "Right, ",
    "Oh, and ",
    "Well, ",
    "So uh ",
];

type Lesson = tune::Lesson<Tokens, { Label::COUNT }, { Tag::COUNT }>;

impl Lesson {
    fn new(tokens: Tokens) -> Self {
        Self {
            tokens,
            labels: Default::default(),
            tags: Vec::new(),
        }
    }

    fn teach(mut self, among: &[Label], right: &[Label], weight: f32) -> Self {
        for label in among {
            self.labels[*label as usize] = Answer {
                is_true: right.contains(label),
                weight,
            };
        }
        self
    }
}

/// A sentence from a meeting, and which of to-do and decision it is.
struct Turn(String, Vec<Label>);

pub struct Sources {
    sentences: Vec<own::Sentence>,
    pairs: Vec<own::Pair>,
    emails: Vec<data::Email>,
    questions: Vec<String>,
    turns: Vec<Turn>,
}

impl Sources {
    pub fn read(shared: &Path, parts: &[Part]) -> Result<Self> {
        let mut turns = Vec::new();
        for meeting in ami::meetings(shared, parts)? {
            let labels = |acts: &[&ami::Act]| {
                let todo = acts.iter().any(|act| !act.action.is_empty());
                let decision = acts.iter().any(|act| !act.decision.is_empty());
                [(todo, Label::Todo), (decision, Label::Decision)]
                    .into_iter()
                    .filter_map(|(is, label)| is.then_some(label))
                    .collect()
            };
            // Both whole sentences and the clauses that the annotators cut them into.
            let mut seen = HashSet::new();
            for segment in meeting.segments()? {
                for span in language::sentence_spans(&segment.text) {
                    let text = &segment.text[span];
                    seen.insert(text.to_owned());
                    turns.push(Turn(
                        text.into(),
                        labels(&meeting.acts_in(&segment, text).collect::<Vec<_>>()),
                    ));
                }
            }
            let clauses = meeting.acts.iter().filter(|act| !seen.contains(&act.text));
            turns.extend(clauses.map(|act| Turn(act.text.clone(), labels(&[act]))));
        }
        Ok(Self {
            sentences: own::sentences("", parts)?,
            // Their tuning part is always kept back, since their thresholds move with each run.
            pairs: own::pairs("", &[Part::Train])?,
            emails: data::emails(shared, parts)?,
            questions: data::questions(shared)?,
            turns,
        })
    }

    /// One pass: all of the scarce material, and a fresh sample of the plentiful.
    pub fn epoch(&self, encoder: &Encoder, random: &mut Rng) -> Vec<Lesson> {
        let plain = |text: &str| Lesson::new(encoder.tokens(text));
        let mut lessons = Vec::new();
        for sentence in &self.sentences {
            lessons.push(marked(encoder, &roughen(sentence.clone(), random)));
        }
        for pair in &self.pairs {
            // Which of two texts replaces the other is told from their times, so both orders count.
            let mut texts = [&pair.earlier, &pair.later].map(|text| encoder.tokens(text));
            random.shuffle(&mut texts);
            let lesson = Lesson::new(texts[0].followed_by(&texts[1]));
            lessons.push(lesson.teach(
                &[Label::Same, Label::Replaces],
                pair.relation.as_slice(),
                1.5,
            ));
        }
        for email in &self.emails {
            let right = email.action.then_some(Label::Todo);
            lessons.push(plain(&email.text).teach(&Label::KINDS, &[], 0.05).teach(
                &[Label::Todo],
                right.as_slice(),
                1.3,
            ));
        }
        for question in self.questions.iter().filter(|_| random.f32() < 0.08) {
            lessons.push(plain(question).teach(&Label::KINDS, &[], 1.0));
        }
        for Turn(text, labels) in &self.turns {
            let (words, has_cue) = (
                text.split(' ').count(),
                CUES.iter().any(|cue| text.contains(cue)),
            );
            let copies = match labels.first() {
                // "Yeah." and "Marketing Expert." are linked to some items, and mean nothing alone.
                Some(_) if words < 7 || !has_cue => 0.0,
                Some(Label::Todo) => 1.5,
                Some(_) => 0.5,
                None if words < 4 => 0.02,
                None if has_cue => 0.35,
                None => 0.08,
            };
            for _ in 0..(copies + random.f32()) as usize {
                // Only decisions that reached the summary are labelled, and no facts at all.
                let lesson = plain(text).teach(&Label::KINDS, labels, 1.0);
                lessons.push(lesson.teach(&[Label::Decision, Label::Fact], labels, 0.5));
            }
        }
        random.shuffle(&mut lessons);
        lessons
    }
}

fn marked(encoder: &Encoder, sentence: &own::Sentence) -> Lesson {
    let own::Sentence {
        text,
        labels,
        marks,
        ..
    } = sentence;
    let mut lesson = Lesson::new(encoder.tokens(text)).teach(&Label::KINDS, labels, 1.0);
    lesson = match labels.first() {
        Some(Label::Todo) => lesson.teach(&Label::OWNERS, labels, 0.3),
        Some(Label::Fact) => lesson.teach(&Label::FACTS, labels, 0.3),
        _ => lesson,
    };
    let answers = |word: &Range<usize>| {
        [Tag::Title, Tag::Person, Tag::Actor].map(|tag| Answer {
            is_true: (marks.iter())
                .any(|(marked, bytes)| *marked == tag && bytes.contains(&word.start)),
            weight: if word.is_empty() || labels.is_empty() && tag != Tag::Person {
                0.0
            } else {
                0.12
            },
        })
    };
    lesson.tags = lesson.tokens.words.iter().map(answers).collect();
    lesson
}

/// Makes it sound more like speech, or the model would take fillers for the mark of a meeting.
fn roughen(mut sentence: own::Sentence, random: &mut Rng) -> own::Sentence {
    let gaps: Vec<_> = sentence
        .text
        .match_indices(' ')
        .map(|(at, _)| at + 1)
        .collect();
    let insertion = match random.u8(..100) {
        0..12 => random.choice(OPENERS).map(|opener| (0, opener)),
        12..22 => random.choice(gaps).zip(random.choice(["uh ", "um "])),
        _ => None,
    };
    if let Some((at, words)) = insertion {
        sentence.text.insert_str(at, words);
        for (_, bytes) in &mut sentence.marks {
            bytes.start += if bytes.start >= at { words.len() } else { 0 };
            bytes.end += if bytes.end > at { words.len() } else { 0 };
        }
    }
    if random.f32() < 0.15 {
        sentence.text = sentence.text.replace([',', '.', '!'], " ");
    }
    sentence
}
