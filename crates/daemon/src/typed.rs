//! Typed to-dos and memories. Each is stored as an utterance too, so that it has a source and can
//! be found.

use anyhow::{Result, ensure};
use memory::{Batch, Effect, Entry, NewMemory, NewSession, Remark, SessionKind};
use protocol::{
    Event, ME, MemoryKind, Moment, Origin, Recorded, Setting, Task, TaskStatus, UtteranceId,
};

use crate::client::Client;
use crate::clock::{local, now};
use crate::daemon::Daemon;
use crate::understanding::{self, Clerk};

const LONGEST_BYTES: usize = 10_000;

pub struct Typed<'a> {
    text: &'a str,
    origin: Origin,
    at: Moment,
    project: Option<String>,
}

impl<'a> Typed<'a> {
    pub fn new(
        daemon: &Daemon,
        text: &'a str,
        origin: Origin,
        at: Option<Moment>,
        project: Option<String>,
    ) -> Result<Self> {
        let (text, at) = (text.trim(), at.unwrap_or((&now()).into()));
        ensure!(!text.is_empty(), "it needs some text");
        ensure!(
            text.len() <= LONGEST_BYTES,
            "it can be up to {LONGEST_BYTES} bytes long"
        );
        // Only the owner makes a project by naming it.
        if let Some(key) = project.as_ref().filter(|_| origin != Origin::Owner) {
            daemon.store().project(key)?;
        }
        Ok(Self {
            text,
            origin,
            at,
            project,
        })
    }

    pub fn add_task(&self, daemon: &Daemon) -> Result<Event> {
        self.add(daemon, language::typed_todo(self.text, &local(self.at)))
            .map(Event::Task)
    }

    pub fn add(&self, daemon: &Daemon, todo: language::Todo) -> Result<Recorded<Task>> {
        let task = daemon.write(|batch| {
            // A program may well ask twice.
            let is_same = |task: &Recorded<Task>| {
                self.origin != Origin::Owner
                    && (&task.item.title, task.item.due) == (&todo.title, todo.due)
            };
            if let Some(known) = batch
                .tasks(false, self.project.as_deref())?
                .into_iter()
                .find(is_same)
            {
                return Ok(known);
            }
            let remark = Remark {
                title: Some(todo.title),
                owner: Some(ME.into()),
                due: todo.due,
                ..Remark::new(self.record(batch)?, Effect::Said, self.text.into())
            };
            let task = batch.remark(None, &remark, now().timestamp())?;
            // What another program adds is only a suggestion.
            if self.origin == Origin::Owner {
                batch.mark_task(task.item.id, TaskStatus::Open)
            } else {
                Ok(task)
            }
        })?;
        understanding::catch_up(daemon, false)?;
        let task = daemon.store().task(task.item.id)?;
        daemon.face.announce(&Event::Task(task.clone()));
        Ok(task)
    }

    pub fn remember(
        &self,
        daemon: &Daemon,
        client: &Client,
        kind: Option<MemoryKind>,
    ) -> Result<Event> {
        let model = daemon.encoders.model_or_warn(&client.reporter());
        let reading = model
            .as_ref()
            .and_then(|model| model.read(&[self.text]).pop());
        let memory = daemon.write(|batch| {
            let memory = NewMemory {
                utterance: self.record(batch)?,
                reading: None,
                kind: kind
                    .or(reading.as_ref().map(language::kind_of))
                    .unwrap_or(MemoryKind::Reference),
                text: self.text.into(),
                quote: self.text.into(),
                confidence: 1.0,
                gist: reading.map(|reading| reading.vector),
                repeats: None,
            };
            match model.as_deref() {
                Some(model) => Clerk { batch, model }.note_memory(memory),
                None => batch.memory(batch.remember(&memory)?),
            }
        })?;
        understanding::catch_up(daemon, false)?;
        daemon.sync_or_warn(&client.reporter());
        Ok(daemon.store().memory(memory.item.id)?.into())
    }

    fn record(&self, batch: &Batch) -> memory::Result<UtteranceId> {
        let session = batch.begin_session(&NewSession {
            kind: SessionKind::Typed,
            source: match self.origin {
                Origin::Owner => "typed",
                Origin::Addressed => "spoken",
                _ => "mcp",
            }
            .into(),
            origin: self.origin,
            at: self.at,
            setting: Setting {
                project: self.project.clone(),
                ..Setting::default()
            },
        })?;
        Ok(
            batch.record(session, &[Entry::written(self.text, self.at)])?[0]
                .item
                .id,
        )
    }
}
