//! The second learned model, for speech that is meant for Hearken: which command it is, and which
//! of its words were not meant. `cargo xtask train --talk` writes its weights.

use std::ops::Range;

use minilm::{Encoder, Rows, Tokens, WIDTH, in_batches};
use rayon::prelude::*;

use super::upper::Aligned;
use super::{Model, SHARED_LAYERS};

pub(super) static WEIGHTS: &Aligned<[u8]> = &Aligned(*include_bytes!("../../talk.bin"));

/// What a sentence asks of Hearken. `training/talk/frames.tsv` has examples of each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    Reminder,
    Timer,
    StopTimer,
    Volume,
    Play,
    Pause,
    Next,
    Previous,
    Open,
    Quit,
    Tab,
    Time,
    Date,
    Add,
    List,
    Complete,
    Remember,
    Mode,
    Start,
    End,
    Rest,
    Forget,
    /// A question about the user's own life.
    Recall,
}

impl Intent {
    pub const ALL: [Self; 23] = {
        use Intent::*;
        [
            Reminder, Timer, StopTimer, Volume, Play, Pause, Next, Previous, Open, Quit, Tab, Time,
            Date, Add, List, Complete, Remember, Mode, Start, End, Rest, Forget, Recall,
        ]
    };
    pub const COUNT: usize = Self::ALL.len();
}

/// Asked of each word.
#[derive(Clone, Copy)]
pub enum Role {
    /// A filler, or something that the speaker took back.
    Slip,
    /// Part of a mark's name, as "comma" is when it stands for one.
    Mark,
}

impl Role {
    pub const COUNT: usize = 2;
}

/// All scores are the log of the odds.
pub struct Hearing {
    pub intents: [f32; Intent::COUNT],
    /// For each of [`chunks`]. One that is too far into the text to be read has no chance.
    pub roles: Vec<[f32; Role::COUNT]>,
}

/// A text as the model takes it.
#[derive(Clone)]
pub struct Prepared {
    pub tokens: Tokens,
    /// For each token, the chunk that it is a letter or digit of.
    pub chunks: Vec<Option<usize>>,
    /// For each token, a bit for each of [`cues`].
    cues: Vec<u8>,
    count: usize,
}

/// What stands between spaces.
pub fn chunks(text: &str) -> impl Iterator<Item = Range<usize>> {
    let start = |chunk: &str| chunk.as_ptr().addr() - text.as_ptr().addr();
    text.split_whitespace()
        .map(move |chunk| start(chunk)..start(chunk) + chunk.len())
}

/// A chunk without its case and punctuation.
pub fn bare(chunk: &str) -> String {
    chunk
        .chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

impl Prepared {
    pub fn new(encoder: &Encoder, text: &str) -> Self {
        let (tokens, spans): (_, Vec<_>) = (encoder.tokens(text), chunks(text).collect());
        let words: Vec<_> = spans.iter().map(|span| bare(&text[span.clone()])).collect();
        let chunk = |word: &Range<usize>| {
            let is_word = text[word.clone()].contains(char::is_alphanumeric);
            is_word.then(|| spans.partition_point(|span| span.end <= word.start))
        };
        let chunks: Vec<_> = tokens.words.iter().map(chunk).collect();
        let cues = chunks
            .iter()
            .map(|chunk| chunk.map_or(0, |at| cues(&words, at, &text[spans[at].clone()])));
        Self {
            cues: cues.collect(),
            chunks,
            tokens,
            count: spans.len(),
        }
    }

    /// What the shared layers make of the texts, with a fixed pattern added for each cue.
    pub fn rows(encoder: &Encoder, texts: &[Self]) -> Rows {
        let tokens: Vec<_> = texts.iter().map(|text| text.tokens.clone()).collect();
        let mut values = in_batches(&tokens, |batch| encoder.rows(batch, SHARED_LAYERS).values);
        for (row, cues) in values
            .chunks_mut(WIDTH)
            .zip(texts.iter().flat_map(|text| &text.cues))
        {
            for cue in (0..8_u32).filter(|cue| cues >> cue & 1 == 1) {
                for (value, place) in row.iter_mut().zip(cue * WIDTH as u32 + 1..) {
                    let noise = place.wrapping_mul(0x9e37_79b1);
                    *value += if (noise ^ noise >> 15).wrapping_mul(0x85eb_ca6b) >> 31 == 0 {
                        0.2
                    } else {
                        -0.2
                    };
                }
            }
        }
        Rows {
            values,
            lengths: tokens.iter().map(|tokens| tokens.ids.len()).collect(),
        }
    }
}

/// A speaker who starts again says the same words again, which so small a model is slow to notice.
fn cues(words: &[String], at: usize, written: &str) -> u8 {
    let recurs = |length: usize, ahead: Range<usize>| {
        let run = words.get(at..at + length);
        run.is_some()
            && ahead
                .into_iter()
                .any(|ahead| words.get(at + ahead..at + ahead + length) == run)
    };
    let mut following = words[at + 1..].iter().take(3);
    let cues = [
        recurs(1, 1..2),
        recurs(1, 2..4),
        recurs(1, 4..10),
        recurs(2, 2..12),
        following.any(|next| next.len() > words[at].len() && next.starts_with(&words[at])),
        words[at.saturating_sub(9)..at].contains(&words[at]),
        at > 0 && written.starts_with(char::is_uppercase),
    ];
    cues.into_iter()
        .rev()
        .fold(0, |bits, cue| bits << 1 | u8::from(cue))
}

impl Model {
    pub fn hear(&self, texts: &[&str]) -> Vec<Hearing> {
        let hear = |texts: &[&str]| {
            let texts: Vec<_> = texts
                .iter()
                .map(|text| Prepared::new(&self.encoder, text))
                .collect();
            let rows = self.talk.finish(Prepared::rows(&self.encoder, &texts));
            rows.texts()
                .zip(&texts)
                .map(|(rows, text)| self.hearing(rows, text))
                .collect::<Vec<_>>()
        };
        texts.par_chunks(4).flat_map_iter(hear).collect()
    }

    fn hearing(&self, rows: &[f32], text: &Prepared) -> Hearing {
        let mut pieces = vec![Vec::new(); text.count];
        for (row, chunk) in rows.chunks(WIDTH).zip(&text.chunks) {
            chunk.inspect(|chunk| pieces[*chunk].push(row));
        }
        let mean = |rows: &[&[f32]], role: usize| match rows.len() {
            0 => f32::MIN,
            count => {
                rows.iter()
                    .map(|row| self.talk.output(Intent::COUNT + role, row))
                    .sum::<f32>()
                    / count as f32
            }
        };
        Hearing {
            intents: self.talk.labels(rows),
            roles: pieces
                .iter()
                .map(|rows| std::array::from_fn(|role| mean(rows, role)))
                .collect(),
        }
    }
}
