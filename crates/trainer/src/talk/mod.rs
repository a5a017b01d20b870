//! What the model of commands and slips is taught.

mod frames;
mod slips;

use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use language::capitalised;
use language::model::Label;
use language::model::talk::{Intent, Prepared, Role, bare};
use minilm::Encoder;

use crate::data::talk::{self, Command, Meaning, Pair};
use crate::data::{self, Part, ami, own};
use crate::tune::{self, Answer};
use frames::Frames;
use slips::{Marked, Slips, plain};

pub const EPOCHS: usize = 5;
const FLUENT: &str = include_str!("../../../../training/talk/fluent.txt");

type Lesson = tune::Lesson<Prepared, { Intent::COUNT }, { Role::COUNT }>;

pub struct Sources {
    meetings: Vec<Marked>,
    corrected: Vec<Marked>,
    /// Fluent, and punctuated.
    sentences: Vec<String>,
    questions: Vec<String>,
    /// Said to people, and so no command.
    talk: Vec<String>,
    commands: Vec<Command>,
    frames: Frames,
    slips: Slips,
}

impl Sources {
    pub fn read(shared: &Path) -> Result<Self> {
        let (own, corrected) = (
            own::sentences("", &[Part::Train, Part::Tuning])?,
            talk::question_pairs(shared, Part::Train)?,
        );
        let emails = data::emails(shared, &[Part::Train, Part::Tuning])?
            .into_iter()
            .map(|email| email.text);
        let sentences: Vec<_> = own
            .iter()
            .map(|sentence| sentence.text.clone())
            .chain(emails)
            .filter(|text| is_fluent(text))
            .collect();
        let questions: Vec<_> = corrected
            .iter()
            .map(|pair| pair.clean.trim().to_owned())
            .collect();
        let acts = ami::meetings(shared, &[Part::Train, Part::Tuning])?
            .into_iter()
            .flat_map(|meeting| meeting.acts);
        let remarks = own.into_iter().filter(|sentence| {
            let is_bidding = sentence.text.to_lowercase().contains("rem")
                || sentence.text.to_lowercase().contains("note");
            [Label::Fact, Label::Decision]
                .iter()
                .any(|label| sentence.labels.contains(label))
                && !is_bidding
        });
        Ok(Self {
            meetings: talk::meeting_pairs(shared, Part::Train)?
                .iter()
                .filter_map(align)
                .collect(),
            corrected: corrected.iter().filter_map(align).collect(),
            slips: Slips::new(sentences.iter().chain(&questions)),
            talk: acts
                .map(|act| act.text)
                .chain(remarks.map(|sentence| sentence.text))
                .filter(|text| text.len() < 120)
                .collect(),
            commands: talk::clinc(shared, Part::Train)?
                .into_iter()
                .chain(talk::slurp(shared)?)
                .collect(),
            frames: Frames::read(),
            sentences,
            questions,
        })
    }

    /// One pass: all of the scarce material, and a fresh sample of the plentiful.
    pub fn epoch(&self, encoder: &Encoder, random: &mut Rng) -> Vec<Lesson> {
        let mut lessons: Vec<_> = self
            .speech(random)
            .iter()
            .map(|(words, weight)| of_roles(encoder, words, *weight))
            .collect();
        for (text, intent) in self.requests(random) {
            // As a recogniser writes it, or as it is typed.
            let text = if random.bool() {
                text
            } else {
                capitalised(&text)
                    + if text.starts_with(['w', 'h']) {
                        "?"
                    } else {
                        "."
                    }
            };
            let labels = Intent::ALL.map(|known| Answer {
                is_true: Some(known) == intent,
                weight: 1.0,
            });
            lessons.push(Lesson {
                tokens: Prepared::new(encoder, &text),
                labels,
                tags: Vec::new(),
            });
        }
        random.shuffle(&mut lessons);
        lessons
    }

    fn requests(&self, random: &mut Rng) -> Vec<(String, Option<Intent>)> {
        let mut requests = Vec::new();
        for command in &self.commands {
            match command.meaning() {
                Meaning::Is(intent) => requests.push((command.text.clone(), Some(intent))),
                Meaning::Unrelated if random.f32() < 0.3 => {
                    requests.push((command.text.clone(), None))
                }
                _ => {}
            }
        }
        for (intent, frame) in &self.frames.frames {
            let count = (frame.len() / 5).clamp(14, 36) * if intent.is_none() { 2 } else { 1 };
            requests.extend((0..count).map(|_| (self.frames.request(frame, random), *intent)));
        }
        requests.extend((0..2500).map(|_| {
            (
                any(&self.talk, random).trim_end_matches(['.', '?']).into(),
                None,
            )
        }));
        requests
    }

    /// With how much each counts.
    fn speech(&self, random: &mut Rng) -> Vec<(Marked, f32)> {
        let mut made = Vec::new();
        let fluent: Vec<_> = FLUENT.lines().skip(1).map(String::from).collect();
        made.extend(
            fluent
                .iter()
                .chain(&fluent)
                .chain(&self.questions)
                .map(|text| plain(text)),
        );
        for round in 0..8000 {
            let pool = if round % 4 == 0 {
                &self.questions
            } else {
                &self.sentences
            };
            let (text, other) = (any(pool, random), any(pool, random));
            let mut words = match random.usize(..20) {
                0..8 => self
                    .slips
                    .correct(text, random)
                    .unwrap_or_else(|| plain(text)),
                8..11 => self.slips.restart(text, other, random),
                11..13 => slips::dictate(
                    &format!("{text} {}", if random.bool() { other } else { "" }),
                    random,
                ),
                13 => plain(&format!("{text} {}", any(&fluent, random))),
                _ => plain(text),
            };
            if random.f32() < 0.25 {
                slips::stumble(&mut words, random);
            }
            made.push(if random.f32() < 0.12 {
                [plain(any(&self.sentences, random)), words].concat()
            } else {
                words
            });
        }
        made.extend(self.corrected.iter().chain(&self.corrected).cloned());
        for words in made.iter_mut().filter(|_| random.f32() < 0.15) {
            words
                .iter_mut()
                .for_each(|(word, _)| word.retain(|letter| !",.?!".contains(letter)));
        }
        made.into_iter()
            .map(|words| (words, 0.4))
            .chain(self.meetings.iter().map(|words| (words.clone(), 0.6)))
            .collect()
    }
}

fn any<'a>(texts: &'a [String], random: &mut Rng) -> &'a str {
    &texts[random.usize(..texts.len())]
}

fn is_fluent(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().map(bare).collect();
    let is_slip = |word: &String| {
        [
            "um", "uh", "er", "erm", "hmm", "mean", "wait", "scratch", "ah", "",
        ]
        .contains(&word.as_str())
    };
    let repeats = |gap| {
        words
            .iter()
            .zip(words.iter().skip(gap))
            .any(|(word, later)| word == later)
    };
    (3..26).contains(&words.len())
        && !words.iter().any(is_slip)
        && !repeats(1)
        && !repeats(2)
        && !text.contains(", no,")
}

/// Finds the clean words in the text, each as late as it can be. Nothing, if they were reworded.
fn align(Pair { text, clean, .. }: &Pair) -> Option<Marked> {
    let [said, meant] =
        [text, clean].map(|text| text.split_whitespace().map(bare).collect::<Vec<_>>());
    let mut shared = vec![vec![0; meant.len() + 1]; said.len() + 1];
    for (row, column) in
        (0..said.len()).flat_map(|row| (0..meant.len()).map(move |column| (row, column)))
    {
        let both = shared[row][column] + usize::from(said[row] == meant[column]);
        shared[row + 1][column + 1] = both
            .max(shared[row][column + 1])
            .max(shared[row + 1][column]);
    }
    let mut words: Marked = text
        .split_whitespace()
        .map(|word| (word.into(), Some(Role::Slip)))
        .collect();
    let (mut row, mut column) = (said.len(), meant.len());
    let is_close = 10 * shared[row][column] >= 8 * meant.len();
    while row > 0 && column > 0 {
        if said[row - 1] == meant[column - 1] {
            words[row - 1].1 = None;
            (row, column) = (row - 1, column - 1);
        } else if shared[row - 1][column] >= shared[row][column - 1] {
            row -= 1;
        } else {
            column -= 1;
        }
    }
    is_close.then_some(words)
}

fn of_roles(encoder: &Encoder, words: &Marked, weight: f32) -> Lesson {
    let words: Vec<_> = words.iter().filter(|(word, _)| !word.is_empty()).collect();
    let tokens = Prepared::new(
        encoder,
        &words
            .iter()
            .map(|(word, _)| word.as_str())
            .collect::<Vec<_>>()
            .join(" "),
    );
    let answers = |chunk: &Option<usize>| {
        std::array::from_fn(|role| {
            chunk.map_or(Answer::default(), |chunk| Answer {
                is_true: words[chunk].1.is_some_and(|known| known as usize == role),
                weight,
            })
        })
    };
    Lesson {
        tags: tokens.chunks.iter().map(answers).collect(),
        labels: [Answer::default(); _],
        tokens,
    }
}
