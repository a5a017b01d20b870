//! Checks an LLM's notes against the transcript, and stores what is borne out.

use language::{Cast, Owner, quoted, telling, words};
use memory::{Effect, NewMemory, ReadingId, Relation, Remark, Result};
use protocol::{Event, MemoryKind, Utterance};
use serde::Deserialize;

use crate::clock::{local, now};
use crate::understanding::{Clerk, Place};

/// For what only an LLM found.
const CONFIDENCE: f32 = 0.5;
const LONGEST_BYTES: usize = 300;

#[derive(Deserialize)]
pub struct Notes {
    pub summary: String,
    todos: Vec<Todo>,
    decisions: Vec<Statement>,
    facts: Vec<Statement>,
    entities: Vec<Entity>,
    relations: Vec<Link>,
}

#[derive(Deserialize)]
struct Todo {
    quote: String,
    title: String,
    owner: String,
}

#[derive(Deserialize)]
struct Statement {
    quote: String,
    text: String,
    kind: Option<MemoryKind>,
}

#[derive(Deserialize)]
struct Entity {
    quote: String,
    name: String,
    kind: String,
}

#[derive(Deserialize)]
struct Link {
    quote: String,
    subject: String,
    relation: String,
    object: String,
}

/// What the notes were taken on.
pub struct Transcript<'a> {
    pub utterances: &'a [Utterance],
    pub reading: ReadingId,
    pub cast: Cast,
}

impl<'a> Transcript<'a> {
    /// The utterance that holds the quote, and the sentences that do, as they were said.
    fn find(&self, quote: &str) -> Option<(&'a Utterance, String)> {
        self.utterances
            .iter()
            .find_map(|utterance| Some((utterance, quoted(&utterance.segment.text, quote)?.into())))
    }

    /// As [`Self::find`], if `wording` is of a sensible length and has to do with the quote.
    fn support(&self, quote: &str, wording: &str) -> Option<(&'a Utterance, String)> {
        let (utterance, quote) = self.find(quote)?;
        let said = telling(&utterance.segment.text);
        (wording.len() <= LONGEST_BYTES && telling(wording).iter().any(|stem| said.contains(stem)))
            .then_some((utterance, quote))
    }

    fn names(&self, name: &str) -> bool {
        let (name, texts) = (
            words(name),
            self.utterances
                .iter()
                .map(|utterance| &utterance.segment.text),
        );
        texts
            .chain(&self.cast.speakers)
            .any(|text| language::holds(text, &name))
    }
}

impl Notes {
    pub fn store(self, clerk: &Clerk, transcript: &Transcript) -> Result<Vec<Event>> {
        let (batch, reading) = (clerk.batch, transcript.reading);
        let mut events = Vec::new();
        for todo in self.todos {
            events.extend(todo.store(clerk, transcript)?);
        }
        let decisions = self
            .decisions
            .into_iter()
            .map(|decision| (MemoryKind::Decision, decision));
        let facts = self
            .facts
            .into_iter()
            .map(|fact| (fact.kind.unwrap_or(MemoryKind::Reference), fact));
        for (kind, Statement { quote, text, .. }) in decisions.chain(facts) {
            if let Some((utterance, quote)) = transcript.support(&quote, &text)
                && !batch
                    .memories_in(utterance.id)?
                    .iter()
                    .any(|known| quote.contains(&known.item.source.quote))
            {
                let memory = NewMemory {
                    utterance: utterance.id,
                    reading: Some(reading),
                    kind,
                    text,
                    quote,
                    confidence: CONFIDENCE,
                    gist: None,
                    repeats: None,
                };
                events.push(clerk.note_memory(memory)?.into());
            }
        }
        let mut links = self.relations;
        links.retain(|link| transcript.names(&link.subject) && transcript.names(&link.object));
        for Entity { quote, name, kind } in self.entities {
            let found = transcript
                .find(&quote)
                .filter(|(_, quote)| language::holds(quote, &words(&name)));
            match found {
                Some((utterance, _))
                    if kind == "person" && name.starts_with(char::is_uppercase) =>
                {
                    batch.mention(utterance.id, name.trim())?
                }
                Some(_) if kind != "person" => links.push(Link {
                    quote,
                    subject: name,
                    relation: "is of the kind".into(),
                    object: kind,
                }),
                _ => {}
            }
        }
        for Link {
            quote,
            subject,
            relation,
            object,
        } in links
        {
            if let Some((utterance, _)) =
                transcript.support(&quote, &format!("{subject} {relation} {object}"))
            {
                batch.relate(
                    reading,
                    &Relation {
                        utterance: utterance.id,
                        subject,
                        relation,
                        object,
                    },
                )?;
            }
        }
        Ok(events)
    }
}

impl Todo {
    /// It rewords the to-do that was found in the same words, or else it is one that was missed.
    fn store(self, clerk: &Clerk, transcript: &Transcript) -> Result<Option<Event>> {
        let Some((utterance, quote)) = transcript.support(&self.quote, &self.title) else {
            return Ok(None);
        };
        let (title, stems) = (self.title.trim().to_owned(), telling(&self.title));
        let mut known = clerk.batch.tasks_in(utterance.id)?;
        known.retain(|task| {
            quote.contains(&task.item.source.quote) || task.item.source.utterance != utterance.id
        });
        let shared = |title: &str| {
            telling(title)
                .iter()
                .filter(|stem| stems.contains(stem))
                .count()
        };
        let known = known
            .into_iter()
            .map(|task| task.item)
            .max_by_key(|task| shared(&task.title));
        let named = Some(self.owner.trim()).filter(|name| {
            !telling(name).is_empty() && *name != "Speaker" && transcript.names(name)
        });
        let remark = Remark {
            reading: Some(transcript.reading),
            title: Some(title),
            owner: named.and_then(|name| transcript.cast.resolve(&Owner::Named(name.into()), None)),
            confidence: CONFIDENCE,
            ..Remark::new(utterance.id, Effect::Said, quote)
        };
        let task = match known {
            Some(task) if Some(&task.title) == remark.title.as_ref() || task.kept => {
                return Ok(None);
            }
            Some(task) => {
                let reworded = Remark {
                    effect: Effect::Reworded,
                    owner: remark.owner.filter(|_| task.owner.is_none()),
                    ..remark
                };
                Some(
                    clerk
                        .batch
                        .remark(Some(task.id), &reworded, now().timestamp())?,
                )
            }
            None => {
                let project = clerk
                    .batch
                    .hits([utterance.id])?
                    .pop()
                    .and_then(|said| said.project);
                let place = Place {
                    utterance,
                    project: project.as_deref(),
                    latest: None,
                };
                let owner = remark.owner.clone().or_else(|| {
                    transcript
                        .cast
                        .resolve(&Owner::Listener, utterance.segment.speaker.as_deref())
                        .filter(|name| name == protocol::ME)
                });
                clerk.note_todo(
                    Remark {
                        due: language::spoken_due(&remark.quote, &local(utterance.at)),
                        owner,
                        ..remark
                    },
                    &place,
                )?
            }
        };
        Ok(task.map(Event::Task))
    }
}
