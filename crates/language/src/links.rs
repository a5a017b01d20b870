//! Tells which known to-do, decision or fact new words are about.
//!
//! A wrong link loses something that was said, and a missed one only leaves a duplicate. So vectors
//! merely pick candidates, the model must be sure, and different names or numbers overrule it.

use std::ops::RangeInclusive;

use minilm::Vector;
use protocol::{Due, MemoryId, Origin, SessionId, TaskId};

use crate::model::{Label, Model, Scores};
use crate::terms::words;
use crate::verbs;

const CANDIDATES: usize = 3;
const LEAST_SIMILARITY: f32 = 0.3;
/// The model is trusted on errands only if they are this alike, and less so if their verbs differ.
const CLOSE: f32 = 0.5;
const OTHER_VERB: f32 = 2.0;
/// Verbs that name one errand.
const SYNONYMS: [&[&str]; 5] = [
    &["call", "ring", "phone"],
    &["buy", "get", "grab"],
    &["fix", "repair", "mend"],
    &["book", "reserv"],
    &["send", "email", "mail"],
];
/// The scores from which two texts count as the same, and one as replacing the other.
const SAME: f32 = 0.5;
const REPLACES: f32 = 2.5;
/// The latter is this much lower if either text says that something has changed.
const OPEN_CHANGE: f32 = 2.0;
const CHANGES: &str = "instead actually now longer anymore rather switch switching switched \
    move moves moved moving change changing changed";
/// In seconds: how far back an "it" can reach.
const RECENT: i64 = 180;
/// Stems that fit any errand.
const VAGUE: [&str; 12] = [
    "do", "finish", "sort", "handl", "take", "care", "out", "over", "up", "one", "off", "alreadi",
];

/// An open to-do.
pub struct Errand {
    pub id: TaskId,
    pub title: String,
    pub owner: Option<String>,
    pub due: Option<Due>,
    pub project: Option<String>,
    pub is_kept: bool,
    /// It is not open, but was dismissed so lately that it should not come back yet.
    pub is_dismissed: bool,
    /// Where it was last said.
    pub session: SessionId,
    /// When it was first and last said, in Unix seconds.
    pub said: RangeInclusive<i64>,
    pub gist: Option<Vector>,
}

/// Where and when new words were said.
pub struct Occasion<'a> {
    pub session: SessionId,
    pub time: i64,
    /// Only if it was named or set, and not if it was guessed.
    pub project: Option<&'a str>,
    /// The to-do that was spoken of a moment ago, if any.
    pub latest: Option<TaskId>,
}

/// A decision or fact that stands.
pub struct Belief {
    pub id: MemoryId,
    pub text: String,
    pub speaker: Option<String>,
    pub time: i64,
    /// `Owner` also if the user wrote or edited its file.
    pub origin: Origin,
    pub gist: Option<Vector>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bearing {
    Repeats,
    Conflicts,
}

impl Errand {
    /// Whether a to-do like this could be this one again. Said again at once, it may change its date.
    pub fn allows(
        &self,
        title: &str,
        owner: Option<&str>,
        due: Option<Due>,
        occasion: &Occasion,
    ) -> bool {
        let is_restated = || telling(&self.title) == telling(title);
        let dates_agree = match self.due.zip(due) {
            Some((Due::Day(day), Due::Time(time)) | (Due::Time(time), Due::Day(day))) => {
                time.wall().date() == day
            }
            Some((ours, theirs)) => ours == theirs,
            None => true,
        };
        (dates_agree || self.is_recent(occasion) && is_restated())
            && self.could_be_for(owner)
            && (!self.is_dismissed || is_restated())
    }

    pub fn could_be_for(&self, owner: Option<&str>) -> bool {
        let [ours, theirs] =
            [self.owner.as_deref(), owner].map(|owner| owner.filter(|name| *name != "we"));
        ours.zip(theirs).is_none_or(|(ours, theirs)| {
            ours == theirs
                || ours.starts_with(&format!("{theirs} "))
                || theirs.starts_with(&format!("{ours} "))
        })
    }

    fn is_recent(&self, occasion: &Occasion) -> bool {
        self.session == occasion.session && occasion.time - self.said.end() <= RECENT
    }
}

impl Model {
    /// The one that `subject` means. It is a title, or as little as "sent it", or nothing.
    pub fn errand_meant<'a>(
        &self,
        subject: &str,
        gist: &Vector,
        errands: &[&'a Errand],
        occasion: &Occasion,
    ) -> Option<&'a Errand> {
        let is_near = |errand: &&Errand| {
            errand
                .project
                .as_deref()
                .zip(occasion.project)
                .is_none_or(|(ours, theirs)| ours == theirs)
        };
        let errands = errands.iter().copied().filter(is_near);
        let mut stems = telling(subject);
        stems.retain(|stem| !VAGUE.contains(&stem.as_str()));
        let has_pronoun = words(subject).iter().any(|word| {
            ["it", "that", "them", "this", "those", "him", "her"].contains(&word.as_str())
        });
        if stems.is_empty() || stems.len() == 1 && has_pronoun {
            let mut recent = errands.filter(|errand| errand.is_recent(occasion));
            return recent.find(|errand| match stems.first() {
                Some(verb) => telling(&errand.title).contains(verb),
                None => Some(errand.id) == occasion.latest,
            });
        }
        let mut near = nearest(
            errands.filter(|errand| {
                !names_differ(&errand.title, subject) && !is_only_part(subject, &errand.title)
            }),
            gist,
            |errand| &errand.gist,
        );
        if let Some(same) = near
            .iter()
            .find(|errand| telling(&errand.title) == telling(subject))
        {
            return Some(same);
        }
        // "The dentist" is enough where only one errand has to do with them.
        let mut holding = near.iter().filter(|errand| {
            stems
                .iter()
                .all(|stem| telling(&errand.title).contains(stem))
        });
        if let (Some(only), None) = (holding.next(), holding.next()) {
            return Some(only);
        }
        near.retain(|errand| {
            errand
                .gist
                .as_ref()
                .is_some_and(|theirs| theirs.similarity(gist) >= CLOSE)
        });
        let mut scores = self.compare(
            &near
                .iter()
                .map(|errand| (errand.title.as_str(), subject))
                .collect::<Vec<_>>(),
        );
        for (scores, errand) in scores.iter_mut().zip(&near) {
            scores[Label::Same] -= if verbs_differ(&errand.title, subject) {
                OTHER_VERB
            } else {
                0.0
            };
        }
        surest(&near, &scores, Label::Same, SAME)
    }

    /// The belief that a new statement bears on, and how.
    pub fn belief_affected<'a>(
        &self,
        statement: &str,
        gist: &Vector,
        speaker: Option<&str>,
        beliefs: &'a [Belief],
    ) -> Option<(&'a Belief, Bearing)> {
        // "I live in Leeds" says nothing about where another speaker lives.
        let is_personal = |text: &str| {
            words(text)
                .iter()
                .any(|word| ["i", "my", "me"].contains(&word.as_str()))
        };
        let is_comparable = |belief: &&Belief| {
            belief.speaker.as_deref() == speaker
                || !is_personal(statement) && !is_personal(&belief.text)
        };
        let near = nearest(beliefs.iter().filter(is_comparable), gist, |belief| {
            &belief.gist
        });
        if let Some(same) = near
            .iter()
            .find(|belief| words(&belief.text) == words(statement))
        {
            return Some((same, Bearing::Repeats));
        }
        let pairs: Vec<_> = near
            .iter()
            .map(|belief| (belief.text.as_str(), statement))
            .collect();
        let mut scores = self.compare(&pairs);
        for (scores, (earlier, later)) in scores.iter_mut().zip(pairs) {
            let said = [words(earlier), words(later)].concat();
            let is_open = CHANGES
                .split(' ')
                .any(|change| said.iter().any(|word| word == change));
            scores[Label::Replaces] += if is_open { OPEN_CHANGE } else { 0.0 };
        }
        let repeated = surest(&near, &scores, Label::Same, SAME)
            .filter(|belief| !names_differ(&belief.text, statement));
        (repeated.map(|belief| (belief, Bearing::Repeats))).or_else(|| {
            Some((
                surest(&near, &scores, Label::Replaces, REPLACES)?,
                Bearing::Conflicts,
            ))
        })
    }
}

fn nearest<'a, T>(
    items: impl Iterator<Item = &'a T>,
    to: &Vector,
    gist: fn(&T) -> &Option<Vector>,
) -> Vec<&'a T> {
    let mut near: Vec<_> = items
        .filter_map(|item| Some((gist(item).as_ref()?.similarity(to), item)))
        .collect();
    near.retain(|(similarity, _)| *similarity >= LEAST_SIMILARITY);
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter()
        .take(CANDIDATES)
        .map(|(_, item)| item)
        .collect()
}

fn surest<'a, T>(items: &[&'a T], scores: &[Scores], label: Label, least: f32) -> Option<&'a T> {
    let sure = items
        .iter()
        .zip(scores)
        .filter(|(_, scores)| scores[label] >= least);
    sure.max_by(|a, b| a.1[label].total_cmp(&b.1[label]))
        .map(|(item, _)| *item)
}

/// The stems that say something, with one verb for each set of synonyms.
fn telling(text: &str) -> Vec<String> {
    let mut stems = crate::terms::telling(text);
    if let Some(first) = stems.first_mut()
        && let Some(set) = SYNONYMS.iter().find(|set| set.contains(&first.as_str()))
    {
        *first = set[0].into();
    }
    stems
}

fn verbs_differ(ours: &str, theirs: &str) -> bool {
    let verb = |text: &str| {
        words(text)
            .first()
            .and_then(|first| verbs::base(first))
            .map(telling)
    };
    verb(ours)
        .zip(verb(theirs))
        .is_some_and(|(ours, theirs)| ours != theirs)
}

/// "The gas bill" is not all of "the water bill and the gas bill".
fn is_only_part(subject: &str, title: &str) -> bool {
    let is_list = |text: &str| text.contains(" and ");
    is_list(title)
        && !is_list(subject)
        && telling(title)
            .iter()
            .any(|stem| !telling(subject).contains(stem))
}

/// Whether each text has a name or a number that the other lacks.
fn names_differ(ours: &str, theirs: &str) -> bool {
    let has_own = |text: &str, other: &str| {
        let is_particular = |(place, word): &(usize, &str)| {
            word.contains(|letter: char| letter.is_ascii_digit())
                || *place > 0 && word.starts_with(char::is_uppercase)
        };
        let (particulars, others) = (
            text.split(' ').enumerate().filter(is_particular),
            telling(other),
        );
        particulars
            .flat_map(|(_, word)| telling(word))
            .any(|stem| !others.contains(&stem))
    };
    has_own(ours, theirs) && has_own(theirs, ours)
}
