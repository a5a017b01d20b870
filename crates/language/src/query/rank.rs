//! How well a passage meets a query.
//!
//! An answer is often spread over a few turns, and rarely repeats the question's words. So a
//! passage also scores for its neighbours, its speaker and its time. The weights were tuned on
//! LoCoMo; `cargo xtask eval` measures them.

use std::collections::HashMap;

use protocol::{SessionId, UtteranceId};

use super::Query;
use crate::terms::{holds, stem, terms, words};

const WORDS_NEARBY: f32 = 5.0;
const MEANING: f32 = 6.0;
const MEANING_NEARBY: f32 = 5.0;
const SPEAKER: f32 = 2.8;
const PERIOD: f32 = 5.5;
/// For a query that is no question, whose words the user expects to see.
const OWN_WORDS: f32 = 4.0;
// For a question: answers are long, in the first person, and of the kind that was asked for.
const LENGTH: f32 = 0.7;
const FIRST_PERSON: f32 = 0.8;
const KIND: f32 = 2.5;

/// What a word is worth in the turns around a passage, from three before it to two after.
const REACH: [(isize, f32); 6] = [
    (-3, 0.3),
    (-2, 0.6),
    (-1, 0.8),
    (0, 1.0),
    (1, 0.5),
    (2, 0.4),
];
/// Turns further apart than this many seconds are not one exchange.
const EXCHANGE: u64 = 600;
/// Turns this close are taken to be on one topic.
const TOPIC: u64 = 12;
/// With no word in common, a passage must be this alike: to a few words, and to a question.
const LEAST_SIMILARITY: [f32; 2] = [0.33, 0.22];

const TIMES: [&str; 22] = [
    "yesterday",
    "today",
    "tonight",
    "tomorrow",
    "last",
    "next",
    "ago",
    "since",
    "recent",
    "weekend",
    "week",
    "month",
    "year",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "morn",
    "night",
];

/// One of a query's stems that the index knows.
pub struct Term {
    pub stem: String,
    pub is_prefix: bool,
    pub rarity: f32,
}

pub struct Passage {
    pub id: UtteranceId,
    pub session: SessionId,
    pub time: i64,
    pub speaker: Option<String>,
    pub project: Option<String>,
    pub text: String,
    /// To the query's subject.
    pub similarity: f32,
    pub is_decision: bool,
}

impl Query {
    /// What a passage gains by who said it and when.
    #[inline(always)]
    pub fn favour(&self, by_speaker: bool, time: i64) -> f32 {
        // People also speak of a day in the weeks after it.
        let timeliness = match self.period {
            Some([from, until]) if time >= until => {
                0.7 / (1.0 + (time - until.max(from)) as f32 / 604_800.0).powi(2)
            }
            Some([from, _]) if time >= from => 1.0,
            _ => 0.0,
        };
        PERIOD * timeliness + if by_speaker { SPEAKER } else { 0.0 }
    }

    /// The most that [`Self::favour`] can be.
    pub fn most_favour(&self) -> f32 {
        self.favour(
            !self.speakers.is_empty(),
            self.period.map_or(0, |[from, _]| from),
        )
    }

    /// Joins a second model's score for a passage to the passage's place in the search.
    pub fn blend(&self, score: f32, place: usize, time: i64, is_superseded: bool) -> f32 {
        let staleness = if is_superseded && self.period.is_none() {
            3.0
        } else {
            0.0
        };
        let is_within = self
            .period
            .is_some_and(|[from, until]| (from..until).contains(&time));
        score - 2.0 * (place as f32).ln_1p() + 2.0 * PERIOD * f32::from(is_within) - staleness
    }

    /// Whether a passage has to do with the person and the time that were asked about.
    pub fn admits(&self, speaker: Option<&str>, time: i64, text: &str) -> bool {
        let is_theirs = |name: &String| speaker == Some(name) || holds(text, &words(name)[..1]);
        let is_timely = self.period.is_none()
            || self.favour(false, time) > 0.2
            || self.names_period(&terms(text));
        is_timely && (self.speakers.is_empty() || self.speakers.iter().any(is_theirs))
    }

    /// A first guess, from the share of the query's words that a passage holds and its similarity.
    pub fn rough(words: f32, similarity: f32) -> f32 {
        WORDS_NEARBY * words + (MEANING + MEANING_NEARBY) * similarity
    }

    /// The relevant ones, best first. `passages` are in the order in which they were stored.
    pub fn rank<'a>(&self, wanted: &[Term], passages: &'a [Passage]) -> Vec<&'a Passage> {
        let mut known = HashMap::new();
        let mut stem = |word| {
            known
                .entry(word)
                .or_insert_with_key(|word: &String| stem(word))
                .clone()
        };
        let stems: Vec<Vec<_>> = passages
            .iter()
            .map(|passage| words(&passage.text).into_iter().map(&mut stem).collect())
            .collect();
        let has = |stems: &Vec<String>| -> Vec<_> {
            wanted
                .iter()
                .map(|term| stems.iter().any(|stem| term.matches(stem)))
                .collect()
        };
        let held: Vec<_> = stems.iter().map(has).collect();
        let full: f32 = wanted.iter().map(|term| term.rarity).sum();
        let share = |at: usize, reach: &[(isize, f32)]| {
            let near =
                |(offset, worth): &(isize, f32)| Some((neighbour(passages, at, *offset)?, *worth));
            let worth = |term: usize| {
                reach
                    .iter()
                    .filter_map(near)
                    .filter(|(other, _)| held[*other][term])
                    .map(|(_, worth)| worth)
                    .fold(0.0, f32::max)
            };
            wanted
                .iter()
                .enumerate()
                .map(|(index, term)| term.rarity * worth(index))
                .sum::<f32>()
                / full.max(1e-6)
        };
        let mut scored = Vec::new();
        for (at, (passage, stems)) in passages.iter().zip(&stems).enumerate() {
            let (own, nearby) = (share(at, &[(0, 1.0)]), share(at, &REACH));
            let favour = self.standing(passage, stems);
            let is_relevant = own > 0.0
                || passage.similarity >= LEAST_SIMILARITY[usize::from(self.is_question)]
                || self.is_question
                    && (nearby > 0.0 || self.asks_for_decision && passage.is_decision)
                || self.subject.is_empty() && favour >= self.most_favour().max(0.1);
            if is_relevant
                && self
                    .phrases
                    .iter()
                    .all(|phrase| stems.windows(phrase.len()).any(|run| run == phrase))
            {
                let words = WORDS_NEARBY * nearby
                    + if self.is_question {
                        self.promise(passage, stems)
                    } else {
                        OWN_WORDS * own
                    };
                let meaning =
                    MEANING * passage.similarity + MEANING_NEARBY * best_nearby(passages, at);
                scored.push((words + meaning + favour, passage));
            }
        }
        scored.sort_by(|(ours, a), (theirs, b)| {
            theirs
                .total_cmp(ours)
                .then((b.time, b.id.0).cmp(&(a.time, a.id.0)))
        });
        scored.into_iter().map(|(_, passage)| passage).collect()
    }

    /// Speaking of a person or a day is nearly as good as being said by them or on it.
    fn standing(&self, passage: &Passage, stems: &[String]) -> f32 {
        let by_speaker = passage
            .speaker
            .as_ref()
            .is_some_and(|name| self.speakers.contains(name));
        let is_about = !by_speaker
            && self
                .speakers
                .iter()
                .any(|name| is_spoken_of(name, &passage.text));
        let timely = self
            .favour(false, passage.time)
            .max(if self.names_period(stems) {
                0.6 * PERIOD
            } else {
                0.0
            });
        timely + if by_speaker || is_about { SPEAKER } else { 0.0 }
    }

    /// How much it looks like an answer.
    fn promise(&self, passage: &Passage, stems: &[String]) -> f32 {
        let has = |any: &[&str]| stems.iter().any(|stem| any.contains(&stem.as_str()));
        let is_the_kind =
            self.asks_when && has(&TIMES) || self.asks_for_decision && passage.is_decision;
        LENGTH * (stems.len().min(60) as f32).ln_1p()
            + FIRST_PERSON * f32::from(has(&["i", "my", "we", "our"]))
            + KIND * f32::from(is_the_kind)
    }
}

impl Term {
    fn matches(&self, stem: &str) -> bool {
        stem.strip_prefix(&self.stem)
            .is_some_and(|rest| rest.is_empty() || self.is_prefix)
    }
}

fn neighbour(passages: &[Passage], at: usize, offset: isize) -> Option<usize> {
    let index = at.checked_add_signed(offset)?;
    let (ours, theirs) = (&passages[at], passages.get(index)?);
    let is_adjacent = theirs.id.0 - ours.id.0 == offset as i64 && theirs.session == ours.session;
    (is_adjacent && ours.time.abs_diff(theirs.time) <= EXCHANGE).then_some(index)
}

fn best_nearby(passages: &[Passage], at: usize) -> f32 {
    let (ours, around) = (
        &passages[at],
        passages[at.saturating_sub(TOPIC as usize)..]
            .iter()
            .take(2 * TOPIC as usize + 1),
    );
    let same_topic = around.filter(|theirs| {
        theirs.session == ours.session && theirs.id.0.abs_diff(ours.id.0) <= TOPIC
    });
    same_topic
        .map(|theirs| theirs.similarity)
        .fold(0.0, f32::max)
}

/// "Ana's flight" and "Ana left" are about her. "Thanks, Ana!" is not.
fn is_spoken_of(name: &str, text: &str) -> bool {
    let first = name.split(' ').next().unwrap_or(name);
    let goes_on = |(at, _): (usize, &str)| {
        let rest = &text[at + first.len()..];
        rest.starts_with(['\'', '’'])
            || rest
                .strip_prefix(' ')
                .is_some_and(|rest| rest.starts_with(char::is_lowercase))
    };
    text.match_indices(first).any(goes_on) || first != name && holds(text, &words(name))
}
