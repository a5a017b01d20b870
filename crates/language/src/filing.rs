//! Tells which project speech is about.
//!
//! People name a project once and then go on about it, so a project holds for a while after it was
//! last named or plainly described.

use minilm::{Encoder, Vector};
use protocol::Project;

use crate::terms::{holds, words};

/// In seconds.
const HOLDS_FOR: u64 = 120;
/// How like its description an utterance must be, and how much more so than like any other's.
const LIKENESS: f32 = 0.4;
const MARGIN: f32 = 0.08;

struct Candidate {
    project: Project,
    names: Vec<Vec<String>>,
    description: Option<Vector>,
}

#[derive(Default)]
pub struct Filing {
    candidates: Vec<Candidate>,
    /// The project under discussion, and when that was last evident.
    current: Option<(String, i64)>,
    /// The last utterance named its project.
    pub was_named: bool,
}

impl Filing {
    pub fn set_projects(&mut self, projects: Vec<Project>, encoder: &Encoder) {
        if self
            .candidates
            .iter()
            .map(|known| &known.project)
            .eq(&projects)
        {
            return;
        }
        let candidate = |project: Project| {
            let spaced = project
                .aliases
                .iter()
                .chain([&project.key])
                .map(|name| words(name));
            Candidate {
                // A recogniser may write "web-shop" as one word.
                names: spaced
                    .flat_map(|parts| [vec![parts.concat()], parts])
                    .collect(),
                description: project
                    .about
                    .as_ref()
                    .and_then(|about| encoder.embed(&[about]).pop()),
                project,
            }
        };
        self.candidates = projects.into_iter().map(candidate).collect();
        self.current = None;
    }

    /// In a session that has a project of its own, only an utterance that names another leaves it.
    pub fn file(&mut self, text: &str, vector: &Vector, time: i64, has_own: bool) -> Option<&str> {
        if self.candidates.is_empty() {
            return None;
        }
        let mut named = (self.candidates.iter())
            .filter(|candidate| candidate.names.iter().any(|name| holds(text, name)));
        let evident = match (named.next(), named.next()) {
            (Some(only), None) => Some(only),
            (None, _) if !has_own => self.described(vector),
            _ => None,
        };
        let evident = evident.map(|candidate| {
            (
                candidate.project.key.clone(),
                candidate.names.iter().any(|name| holds(text, name)),
            )
        });
        self.was_named = evident.as_ref().is_some_and(|(_, is_named)| *is_named);
        let held = self
            .current
            .take()
            .filter(|(_, since)| !has_own && since.abs_diff(time) <= HOLDS_FOR);
        self.current = evident.map(|(key, _)| (key, time)).or(held);
        self.current.as_ref().map(|(key, _)| key.as_str())
    }

    /// Many projects are named like people.
    pub fn is_project(&self, name: &str) -> bool {
        self.candidates
            .iter()
            .any(|candidate| candidate.names.contains(&words(name)))
    }

    fn described(&self, vector: &Vector) -> Option<&Candidate> {
        let likeness = |candidate: &Candidate| {
            candidate
                .description
                .as_ref()
                .map_or(0.0, |about| about.similarity(vector))
        };
        let mut ranked: Vec<_> = self
            .candidates
            .iter()
            .map(|candidate| (likeness(candidate), candidate))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (best, second) = (
            ranked.first()?,
            ranked.get(1).map_or(0.0, |second| second.0),
        );
        (best.0 >= LIKENESS.max(second + MARGIN)).then_some(best.1)
    }
}
