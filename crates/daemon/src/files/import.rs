//! Stores what a file holds, once, however often it is imported or interrupted.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use memory::{Import, ImportState, NewSession, SessionKind};
use protocol::{Event, Moment, Notice, Origin, Setting, SpeechOptions};

use super::{Contents, Reading};
use crate::client::Client;
use crate::clock::local;
use crate::daemon::{Daemon, Job, Listed};
use crate::server::describe;
use crate::{analyst, chores, people, sessions, understanding};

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
        daemon.write(|batch| batch.forget_import(&fingerprint))?;
    }
    let find = || daemon.store().find_import(&fingerprint);
    if find()?.is_none() {
        // "Tomorrow" in a recording means the day after it was made.
        let saved = Timestamp::try_from(path.metadata()?.modified()?)?
            .to_zoned_datetime(TimeZone::system());
        let session = NewSession {
            kind: SessionKind::File,
            source: reading.name(),
            origin: Origin::Overheard,
            at: at.unwrap_or((&saved).into()),
            setting: Setting {
                project,
                ..Setting::default()
            },
        };
        daemon.write(|batch| {
            batch.allow_llm(
                batch.begin_import(&session, &fingerprint, options)?,
                &options.llm,
            )
        })?;
    }
    let before = find()?.context("the import has vanished")?;
    daemon.analyst.consent(&options.llm);
    let known = before.state == ImportState::Finished;
    if !known {
        daemon.write(|batch| {
            batch
                .standing(before.session)?
                .iter()
                .try_for_each(|session| batch.narrow_llm(session, &options.llm))
        })?;
        let is_long = matches!(contents, Contents::Recording(_));
        let result = reading.carry_on(&before, Ok(contents));
        if is_long {
            reading.announce_end(find()?.as_ref().unwrap_or(&before), &result);
        }
        result?;
    }
    daemon.sync_or_warn(&*reading.report);
    let after = find()?.context("the import has vanished")?;
    client.send(&Event::Imported {
        file: reading.name(),
        session: after.session,
        utterances: after.utterances.saturating_sub(before.utterances),
        tasks: after.tasks.saturating_sub(before.tasks),
        known,
    })
}

/// Carries on, in the background, with the imports that the last daemon did not finish.
pub fn resume_imports(daemon: &Arc<Daemon>) -> Result<()> {
    let uploads = fs::read_dir(daemon.home.uploads())
        .into_iter()
        .flatten()
        .flatten();
    let left_behind: Vec<_> = uploads.map(|entry| entry.path()).collect();
    let (imports, daemon) = (daemon.store().running_imports()?, Arc::clone(daemon));
    thread::spawn(move || {
        for import in imports
            .iter()
            .filter(|import| resume(&daemon, import).is_err())
        {
            log::warn!(
                "the import of session {} is unfinished; importing it again says why",
                import.session.0
            );
        }
        // What was dropped on the dashboard is kept only until it has been read.
        for folder in left_behind.iter().filter(|_| !daemon.stopping.is_set()) {
            chores::log_failure(fs::remove_dir_all(folder).map_err(Into::into));
        }
    });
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

    fn announce_end(&self, import: &Import, result: &Result<()>) {
        let notice = Notice::Finished {
            name: self.short_name(),
            session: import.session,
            tasks: import.tasks,
            failure: result.as_ref().err().map(describe),
        };
        self.daemon.face.tell(&Event::Notice(notice));
    }

    fn carry_on(&self, import: &Import, contents: Result<Contents>) -> Result<()> {
        let (session, zero) = (import.session, local(import.at));
        let (daemon, report) = (self.daemon, &*self.report);
        daemon.write(|batch| batch.mark_import(session, ImportState::Running))?;
        let result = contents.and_then(|contents| {
            let model = daemon.encoders.model_or_warn(report);
            self.read(contents, import.position, &mut |part| {
                let stored = daemon.write(|batch| {
                    batch.advance_import(session, part.position)?;
                    people::record(batch, session, &part.turns, &zero)
                })?;
                let told = stored
                    .into_iter()
                    .try_for_each(|utterance| self.tell(Event::Utterance(utterance)));
                model
                    .iter()
                    .try_for_each(|model| understanding::understand(daemon, model, session, report))
                    .and(told)
            })
        });
        let state = match result {
            Ok(()) => ImportState::Finished,
            Err(_) if daemon.stopping.is_set() => ImportState::Running,
            Err(_) => ImportState::Stopped,
        };
        let mark = || daemon.write(|batch| batch.mark_import(session, state));
        if state != ImportState::Finished {
            return mark().map_err(Into::into).and(result);
        }
        analyst::read_at_once(daemon, &[session], report, || {
            sessions::close(daemon, session, report)?;
            Ok(mark()?)
        })
    }
}
