//! Stores one finding, joined to whatever it repeats, changes or replaces.
//!
//! The room may hold a television. So overheard words never close or move a to-do that the user has
//! kept, nor replace a memory that they wrote. A voice print is too easily mistaken to change that.

use language::model::Model;
use language::{Bearing, Cast, Change, Finding, Found, Occasion, Owner};
use memory::{Batch, Effect, NewMemory, Remark, Result};
use minilm::Vector;
use protocol::{Event, Memory, Origin, Recorded, Task, TaskId, Utterance};

use crate::clock::now;

pub struct Clerk<'a> {
    pub batch: &'a Batch<'a>,
    pub model: &'a Model,
}

/// Where a finding was made.
pub struct Place<'a> {
    pub utterance: &'a Utterance,
    /// See [`Occasion::project`].
    pub project: Option<&'a str>,
    pub latest: Option<TaskId>,
}

impl Place<'_> {
    fn occasion(&self) -> Occasion<'_> {
        Occasion {
            session: self.utterance.session,
            time: self.utterance.at.instant().as_second(),
            project: self.project,
            latest: self.latest,
        }
    }
}

impl Clerk<'_> {
    pub fn note(&self, found: Found, place: &Place, cast: &Cast) -> Result<Option<Event>> {
        let Found {
            finding,
            quote,
            wording,
            confidence,
        } = found;
        let utterance = place.utterance.id;
        Ok(match finding {
            Finding::Todo { title, owner, due } => {
                let remark = Remark {
                    title: Some(title),
                    owner: cast.resolve(&owner, place.utterance.segment.speaker.as_deref()),
                    due,
                    confidence,
                    wording: Some(wording),
                    ..Remark::new(utterance, Effect::Said, quote)
                };
                self.note_todo(remark, place)?.map(Event::Task)
            }
            Finding::Change { change, subject } => {
                let (effect, due) = match change {
                    Change::Done => (Effect::Done, None),
                    Change::Cancelled => (Effect::Cancelled, None),
                    Change::Moved(due) => (Effect::Moved, Some(due)),
                };
                let remark = Remark {
                    due,
                    confidence,
                    ..Remark::new(utterance, effect, quote)
                };
                self.note_change(&remark, &subject, place, cast)?
                    .map(Event::Task)
            }
            Finding::Memory { kind, text } => {
                let memory = NewMemory {
                    utterance,
                    reading: None,
                    kind,
                    text,
                    quote,
                    confidence,
                    gist: None,
                    repeats: None,
                };
                Some(self.note_memory(memory)?.into())
            }
        })
    }

    /// Returns nothing if the user has lately dismissed the same.
    pub fn note_todo(&self, mut remark: Remark, place: &Place) -> Result<Option<Recorded<Task>>> {
        let (title, occasion, now) = (
            remark.title.as_deref().unwrap_or_default(),
            place.occasion(),
            now().timestamp(),
        );
        let (gist, mut errands) = (self.gist(title), self.batch.errands(now)?);
        errands.retain(|errand| !errand.is_dismissed || !language::is_order(&remark.quote));
        errands
            .retain(|errand| errand.allows(title, remark.owner.as_deref(), remark.due, &occasion));
        match self
            .model
            .errand_meant(title, &gist, &errands.iter().collect::<Vec<_>>(), &occasion)
        {
            Some(known) if known.is_dismissed => Ok(None),
            Some(known) if known.is_kept => self.batch.task(known.id).map(Some),
            known => {
                remark.gist = known.and_then(|errand| errand.gist.clone()).or(Some(gist));
                self.batch
                    .remark(known.map(|errand| errand.id), &remark, now)
                    .map(Some)
            }
        }
    }

    /// The speaker's own errands are tried first, and "my" means no other.
    fn note_change(
        &self,
        remark: &Remark,
        subject: &str,
        place: &Place,
        cast: &Cast,
    ) -> Result<Option<Recorded<Task>>> {
        let (errands, occasion, gist) = (
            self.batch.errands(now().timestamp())?,
            place.occasion(),
            self.gist(subject),
        );
        let speaker = cast.resolve(&Owner::Speaker, place.utterance.segment.speaker.as_deref());
        let earlier = errands
            .iter()
            .filter(|errand| !errand.is_dismissed && *errand.said.start() <= occasion.time);
        let (own, mut others): (Vec<_>, Vec<_>) =
            earlier.partition(|errand| errand.could_be_for(speaker.as_deref()));
        others.retain(|_| !language::holds(subject, &["my".into()]));
        let meant = [own, others]
            .iter()
            .find_map(|errands| self.model.errand_meant(subject, &gist, errands, &occasion));
        let allowed = meant.filter(|errand| !errand.is_kept);
        allowed
            .map(|errand| {
                self.batch
                    .remark(Some(errand.id), remark, now().timestamp())
            })
            .transpose()
    }

    pub fn note_memory(&self, mut memory: NewMemory) -> Result<Recorded<Memory>> {
        let said = self.batch.hits([memory.utterance])?;
        let (speaker, origin) = said.first().map_or((None, Origin::Content), |said| {
            (said.speaker.as_deref(), said.origin)
        });
        let is_the_users = origin == Origin::Owner;
        let (gist, beliefs) = (
            memory
                .gist
                .take()
                .unwrap_or_else(|| self.gist(&memory.text)),
            self.batch.beliefs(memory.utterance)?,
        );
        let affected = self
            .model
            .belief_affected(&memory.text, &gist, speaker, &beliefs);
        // What the user types is kept in their words, even if it was heard before.
        let affected =
            affected.map(
                |(belief, bearing)| match is_the_users && belief.text != memory.text {
                    true => (belief, Bearing::Conflicts),
                    false => (belief, bearing),
                },
            );
        memory.repeats = affected
            .filter(|(_, bearing)| *bearing == Bearing::Repeats)
            .map(|(belief, _)| belief.id);
        memory.gist = Some(gist);
        let id = self.batch.remember(&memory)?;
        if let Some((belief, Bearing::Conflicts)) = affected {
            // An old recording may be imported after a new one.
            if said
                .first()
                .is_some_and(|said| said.at.instant().as_second() < belief.time)
            {
                self.batch.supersede(id, belief.id)?;
            } else if origin <= belief.origin {
                self.batch.supersede(belief.id, id)?;
            }
        }
        self.batch.memory(id)
    }

    fn gist(&self, text: &str) -> Vector {
        self.model.encoder.embed(&[text]).swap_remove(0)
    }
}
