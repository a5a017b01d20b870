//! Applies a filter, roughly to slots and exactly to rows.

use language::Passage;
use protocol::Filter;

use super::sketches::{Slot, clock, tag};
use crate::{Reader, Result};

pub struct Gate {
    span: [i64; 2],
    project: Option<(String, u16)>,
    person: Option<(String, u16)>,
    /// By utterance id, whether it mentions the person.
    mentions: Vec<bool>,
}

impl Gate {
    pub fn new(reader: &Reader, filter: &Filter) -> Result<Self> {
        let tagged = |name: String| (name.clone(), tag(Some(&name)));
        let project = filter
            .project
            .as_deref()
            .map(|key| reader.project(key))
            .transpose()?;
        let person = filter
            .person
            .as_deref()
            .map(|name| reader.person(name))
            .transpose()?;
        let mut mentions = Vec::new();
        for id in reader.values::<i64>(
            "SELECT utterance FROM mentions WHERE name = ? ORDER BY utterance",
            [&person],
        )? {
            mentions.resize(id as usize, false);
            mentions.push(true);
        }
        Ok(Self {
            span: [
                filter.from.map_or(i64::MIN, jiff::Timestamp::as_second),
                filter.until.map_or(i64::MAX, jiff::Timestamp::as_second),
            ],
            mentions,
            project: project.map(|project| tagged(project.key)),
            person: person.map(tagged),
        })
    }

    /// It lets a few too many pass, since two names can have one tag.
    #[inline(always)]
    pub fn may_pass(&self, id: i64, slot: &Slot) -> bool {
        (clock(self.span[0])..=clock(self.span[1])).contains(&slot.time)
            && self
                .project
                .as_ref()
                .is_none_or(|(_, tag)| *tag == slot.project)
            && self
                .person
                .as_ref()
                .is_none_or(|(_, tag)| *tag == slot.speaker || self.is_mentioned(id))
    }

    #[inline(always)]
    fn is_mentioned(&self, id: i64) -> bool {
        self.mentions.get(id as usize) == Some(&true)
    }

    pub fn passes(&self, passage: &Passage) -> bool {
        let is = |wanted: &Option<(String, u16)>, actual: &Option<String>| {
            wanted
                .as_ref()
                .is_none_or(|(name, _)| actual.as_ref() == Some(name))
        };
        (self.span[0]..self.span[1]).contains(&passage.time)
            && is(&self.project, &passage.project)
            && (is(&self.person, &passage.speaker) || self.is_mentioned(passage.id.0))
    }
}
