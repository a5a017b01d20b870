//! Picks the utterances that are worth reading, by their words and by their codes at once.

use std::collections::{BTreeMap, BinaryHeap};

use language::{Query, Term};
use minilm::Vector;

use super::gate::Gate;
use super::sketches::{Slot, code, tag};
use super::words::{Matches, Sieve};
use crate::column::vector;
use crate::{Reader, Result};

/// From each of the two passes.
const CANDIDATES: usize = 150;
/// The bits of a code that are as good as one point of [`Query::favour`].
const BITS_A_POINT: f32 = 8.0;

pub struct Hunt<'a> {
    /// By utterance id.
    slots: &'a [Slot],
    gate: &'a Gate,
    query: &'a Query,
    meaning: Option<&'a Vector>,
    speakers: Vec<u16>,
    count: usize,
}

impl<'a> Hunt<'a> {
    pub fn new(
        slots: &'a [Slot],
        gate: &'a Gate,
        query: &'a Query,
        meaning: Option<&'a Vector>,
        limit: usize,
    ) -> Self {
        let speakers = query.speakers.iter().map(|name| tag(Some(name))).collect();
        Self {
            slots,
            gate,
            query,
            meaning,
            speakers,
            count: CANDIDATES.max(limit),
        }
    }

    /// The query's terms, and the candidates' ids with the most promising first.
    pub fn run(&self, reader: &Reader) -> Result<(Vec<Term>, Vec<i64>)> {
        let mut nearest = Vec::new();
        let Matches { terms, scores } = rayon::in_place_scope(|scope| {
            if self.query.phrases.is_empty()
                && (self.meaning.is_some() || self.query.most_favour() > 0.0)
            {
                scope.spawn(|_| nearest = self.by_code());
            }
            self.by_words(reader)
        })?;
        let mut candidates: BTreeMap<_, _> = nearest.into_iter().map(|id| (id, 0.0)).collect();
        // The best comes last, and so stands where an id comes twice.
        candidates.extend(
            self.best(scores, |id, words| self.rough(id, words, 0.0))
                .into_iter()
                .rev(),
        );
        let mut rescored = Vec::new();
        for (id, words) in candidates {
            let stored = reader.row(
                "SELECT vector FROM meanings WHERE utterance = ?",
                [id],
                |row| vector(row, "vector"),
            )?;
            let similarity = self
                .meaning
                .zip(stored.flatten())
                .map_or(0.0, |(ours, theirs)| ours.similarity(&theirs));
            rescored.push((id, self.rough(id, words, similarity)));
        }
        Ok((
            terms,
            self.best(rescored, |_, score| score)
                .into_iter()
                .map(|(id, _)| id)
                .collect(),
        ))
    }

    fn by_words(&self, reader: &Reader) -> Result<Matches> {
        let passes = |id: i64| {
            self.slots
                .get(id as usize)
                .is_some_and(|slot| self.gate.may_pass(id, slot))
        };
        let mut passing = (0..self.slots.len() as i64).filter(|id| passes(*id));
        let first = passing.next().unwrap_or_default();
        let bounds = [first, passing.next_back().unwrap_or(first)];
        let sieve = Sieve {
            bounds,
            passes: &passes,
            size: self.slots.len() as f32,
            limit: self.count,
        };
        let mut matches = reader.matches(&self.query.stems, &sieve)?;
        if !self.query.phrases.is_empty() {
            matches.scores = reader
                .phrase_matches(&self.query.phrases, &sieve)?
                .into_iter()
                .map(|id| (id, 1.0))
                .collect();
        }
        Ok(matches)
    }

    /// Those whose codes differ least from the query's. Among equals, the latest.
    fn by_code(&self) -> Vec<i64> {
        let (wanted, most_forgiven) = (
            self.meaning.map(code),
            (self.query.most_favour() * BITS_A_POINT) as i32,
        );
        let (mut best, mut worst) = (BinaryHeap::new(), (i32::MAX, 0));
        kernel::counting_bits(
            #[inline(always)]
            || {
                for (id, slot) in self.slots.iter().enumerate().rev() {
                    let differing = wanted.map_or(0, |wanted| slot.distance(&wanted));
                    if differing - most_forgiven > worst.0 || !self.gate.may_pass(id as i64, slot) {
                        continue;
                    }
                    let place = (
                        differing - (self.favour(slot) * BITS_A_POINT) as i32,
                        !slot.time,
                    );
                    if place < worst {
                        best.push((place, id as i64));
                        if best.len() > self.count {
                            worst = best.pop().map_or(worst, |(place, _)| place);
                        }
                    }
                }
            },
        );
        best.into_iter().map(|(_, id)| id).collect()
    }

    #[inline(always)]
    fn favour(&self, slot: &Slot) -> f32 {
        let by_speaker = self
            .speakers
            .iter()
            .fold(false, |any, speaker| any | (*speaker == slot.speaker));
        self.query.favour(by_speaker, slot.time.into())
    }

    fn rough(&self, id: i64, words: f32, similarity: f32) -> f32 {
        Query::rough(words, similarity) + self.favour(&self.slots[id as usize])
    }

    /// Those with the highest scores, in order. Among equals, the latest comes first.
    fn best(&self, items: Vec<(i64, f32)>, score: impl Fn(i64, f32) -> f32) -> Vec<(i64, f32)> {
        type Scored = (f32, (u32, i64), f32);
        let scored =
            |(id, value): (i64, f32)| (score(id, value), (self.slots[id as usize].time, id), value);
        let mut scored: Vec<Scored> = items.into_iter().map(scored).collect();
        let order = |a: &Scored, b: &Scored| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1));
        if scored.len() > self.count {
            scored.select_nth_unstable_by(self.count, order);
            scored.truncate(self.count);
        }
        scored.sort_unstable_by(order);
        scored
            .into_iter()
            .map(|(_, (_, id), value)| (id, value))
            .collect()
    }
}
