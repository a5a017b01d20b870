//! Stores what a file holds, once, however often it is imported or interrupted.

use std::path::Path;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use memory::{Import, ImportState, NewSession};
use protocol::{Event, Moment, Origin, SpeechOptions};

use super::{Contents, Reading};
use crate::client::Client;
use crate::daemon::{Daemon, Job, Listed};
use crate::pipeline::{local, understand};

pub fn import(
    daemon: &Arc<Daemon>,
    client: &Client,
    path: &Path,
    at: Option<Moment>,
    project: Option<String>,
    again: bool,
    options: &SpeechOptions,
) -> Result<()> {
    let reading = Reading::for_client(daemon, client, path, options);
    let contents = reading.contents()?;
    let fingerprint = models::sha256(reading.open()?)?;
    let _listed = reading.take_turn(&fingerprint);
    if again {
        daemon.store().forget_import(&fingerprint)?;
    }
    let find = || daemon.store().find_import(&fingerprint);
    if find()?.is_none() {
        // "Tomorrow" in a recording means the day after it was made.
        let saved = Timestamp::try_from(path.metadata()?.modified()?)?
            .to_zoned_datetime(TimeZone::system());
        let session = NewSession {
            source: reading.name(),
            origin: Origin::Overheard,
            at: at.unwrap_or((&saved).into()),
            project,
        };
        daemon
            .store()
            .begin_import(&session, &fingerprint, options)?;
    }
    let before = find()?.context("the import has vanished")?;
    let known = before.state == ImportState::Finished;
    if !known {
        reading.carry_on(&before, Ok(contents))?;
    }
    let after = find()?.context("the import has vanished")?;
    client.send(&Event::Imported {
        file: reading.name(),
        session: after.session,
        utterances: after.utterances - before.utterances,
        tasks: after.tasks - before.tasks,
        known,
    })
}

/// Carries on, in the background, with the imports that the last daemon did not finish.
pub fn resume_imports(daemon: &Arc<Daemon>) -> Result<()> {
    for import in daemon.store().running_imports()? {
        let daemon = Arc::clone(daemon);
        thread::spawn(move || {
            if resume(&daemon, &import).is_err() {
                log::warn!(
                    "the import of session {} is unfinished; importing it again says why",
                    import.session.0
                );
            }
        });
    }
    Ok(())
}

fn resume(daemon: &Arc<Daemon>, import: &Import) -> Result<()> {
    let reading = Reading {
        daemon,
        path: Path::new(&import.file),
        options: &import.options,
        report: Arc::new(|_| true),
    };
    let _listed = reading.take_turn(&import.fingerprint);
    // A client may have had its turn first.
    let current = daemon.store().find_import(&import.fingerprint)?;
    let Some(import) = current.filter(|import| import.state == ImportState::Running) else {
        return Ok(());
    };
    let unchanged = || {
        ensure!(
            models::sha256(reading.open()?)? == import.fingerprint,
            "it has changed"
        );
        reading.contents()
    };
    reading.carry_on(&import, unchanged())
}

impl Reading<'_> {
    fn take_turn(&self, fingerprint: &str) -> Listed {
        self.daemon.list(Job {
            file: Some(self.name()),
            fingerprint: Some(fingerprint.into()),
            ..Job::default()
        })
    }

    fn carry_on(&self, import: &Import, contents: Result<Contents>) -> Result<()> {
        let (session, zero) = (import.session, local(import.at));
        self.daemon
            .store()
            .mark_import(session, ImportState::Running)?;
        let result = contents.and_then(|contents| {
            self.read(contents, import.position, &mut |part| {
                let understood = part
                    .segments
                    .into_iter()
                    .map(|(segment, language)| understand(segment, language, &zero));
                let entries: Vec<_> = understood.collect();
                let events =
                    self.daemon
                        .store()
                        .advance_import(session, &entries, part.position)?;
                events.into_iter().try_for_each(|event| self.tell(event))
            })
        });
        let state = match result {
            Ok(()) => ImportState::Finished,
            Err(_) if self.daemon.stopping.is_set() => ImportState::Running,
            Err(_) => ImportState::Stopped,
        };
        self.daemon.store().mark_import(session, state)?;
        result
    }
}
