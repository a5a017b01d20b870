//! Has an LLM read flagged passages, and whole sessions once they end.
//!
//! A session records which LLMs were set when it was heard, and no other ever reads it. So
//! switching a hosted service on does not send it the past, and switching one off stops it at once.

mod notes;
mod prompt;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use language::Cast;
use llm::{Model, Outlook, Request};
use memory::{NewReading, Standing, Waiting};
use parking_lot::Mutex;
use protocol::{Activity, Event, LlmOptions, Progress, Role, SessionId, UtteranceId, Work};
use serde::de::DeserializeOwned;
use settings::Settings;

use notes::{Notes, Transcript};
pub use prompt::line;

use crate::chores;
use crate::clock::now;
use crate::daemon::{Daemon, Job, Report};
use crate::understanding::Clerk;

/// A part that cannot be read is tried this often, smaller each time, and then passed over.
const ATTEMPTS: u32 = 3;
/// How long work rests when there is no model, or the user has to act first.
const REST: Duration = Duration::from_secs(300);
const SUMMARY_BYTES: usize = 2000;
/// Different settings that clients can have brought along.
const MOST_KNOWN: usize = 16;

#[derive(Default)]
pub struct Analyst {
    /// Settings with their keys, the latest last, and the Unix time until which each is not tried.
    known: Mutex<Vec<(LlmOptions, i64)>>,
    /// How often the settings have been changed, and to what.
    changed: Mutex<(usize, LlmOptions)>,
    /// One call at a time, since a local model gains nothing from two.
    turn: Mutex<()>,
    trouble: Mutex<Option<String>>,
    /// What the settings file said when it was last read, without keys.
    file: Mutex<Option<LlmOptions>>,
}

/// The settings that some work began with.
pub struct Consent {
    options: LlmOptions,
    changes: usize,
}

impl Analyst {
    /// Takes note of a client's settings, and gives whatever waits for them another try.
    pub fn consent(&self, options: &LlmOptions) -> Consent {
        let mut known = self.known.lock();
        known.retain(|(other, _)| other.without_keys() != options.without_keys());
        let excess = known.len().saturating_sub(MOST_KNOWN);
        known.drain(..excess);
        known.push((options.clone(), 0));
        Consent {
            options: options.clone(),
            changes: self.changed.lock().0,
        }
    }

    /// What is in force for that work now. What began with no LLM never gets one.
    pub fn in_force(&self, consent: &Consent) -> LlmOptions {
        let (changes, latest) = &*self.changed.lock();
        if *changes == consent.changes || consent.options.is_off() {
            &consent.options
        } else {
            latest
        }
        .clone()
    }

    pub fn trouble(&self) -> Option<String> {
        self.trouble.lock().clone()
    }

    /// The session's settings with their keys, unless they are resting or no longer known.
    fn usable(&self, session: &Standing) -> Option<LlmOptions> {
        let known = self.known.lock();
        let (allowed, latest_first) = (
            session.llm.as_ref()?,
            known.iter().rev().filter(|(options, _)| !options.is_off()),
        );
        let same = latest_first
            .clone()
            .find(|(options, _)| options.without_keys() == *allowed);
        let (options, until) = same.or_else(|| {
            latest_first
                .clone()
                .find(|(options, _)| options.stays_within(allowed))
        })?;
        (*until <= now().timestamp().as_second()).then(|| options.clone())
    }

    fn rest(&self, options: &LlmOptions, wait: Duration) {
        let until = now().timestamp().as_second() + wait.as_secs().cast_signed() + 1;
        self.known
            .lock()
            .iter_mut()
            .filter(|(other, _)| other == options)
            .for_each(|(_, rests)| *rests = until);
    }
}

/// The daemon's own view of the settings. While they cannot be read, no LLM is allowed.
pub fn own_settings(daemon: &Daemon) -> LlmOptions {
    Settings::load(&daemon.home)
        .map(|settings| settings.llm())
        .unwrap_or_default()
}

/// Follows an edit of the settings file that was made by hand.
pub fn follow_file(daemon: &Daemon) -> Result<()> {
    let own = own_settings(daemon);
    let before = daemon.analyst.file.lock().replace(own.without_keys());
    match before {
        None => drop(daemon.analyst.consent(&own)),
        Some(before) if before != own.without_keys() => change_settings(daemon, &own)?,
        Some(_) => {}
    }
    Ok(())
}

/// What waits for other settings is dropped, unless the new ones keep it on this machine.
pub fn change_settings(daemon: &Daemon, options: &LlmOptions) -> Result<()> {
    let analyst = &daemon.analyst;
    *analyst.file.lock() = Some(own_settings(daemon).without_keys());
    *analyst.known.lock() = vec![(options.clone(), 0)];
    let mut changed = analyst.changed.lock();
    *changed = (changed.0 + 1, options.clone());
    drop(changed);
    *analyst.trouble.lock() = None;
    daemon.llm.forget_failures();
    daemon.queued.set(true);
    Ok(daemon.write(|batch| {
        let waiting = batch
            .llm_queue()?
            .into_iter()
            .map(|waiting| batch.standing(waiting.session));
        let waiting = waiting
            .collect::<memory::Result<Vec<_>>>()?
            .into_iter()
            .flatten();
        for session in waiting.chain(batch.live_sessions()?) {
            batch.narrow_llm(&session, options)?;
        }
        Ok(())
    })?)
}

/// Does the next piece of work that is due. Returns whether there was one.
pub fn work(daemon: &Arc<Daemon>) -> Result<bool> {
    let _turn = daemon.analyst.turn.lock();
    let is_empty = daemon.store().llm_queue()?.is_empty();
    if !is_empty {
        follow_file(daemon)?;
    }
    let queue = daemon.store().llm_queue()?;
    for waiting in queue
        .iter()
        .filter(|waiting| waiting.not_before <= now().timestamp().as_second())
    {
        let audience = daemon
            .followers
            .lock()
            .get(&waiting.session)
            .map(|follower| Arc::clone(&follower.announce));
        let events = Mutex::new(Vec::new());
        let went_on = read(daemon, waiting, &|event| {
            events.lock().extend(event.seq().map(|_| event));
            true
        })?;
        if let Some(announce) = audience.filter(|_| went_on) {
            // Apart, since a slow client must not hold up the queue.
            std::thread::spawn(move || {
                events.into_inner().into_iter().all(|event| announce(event))
            });
        }
        if went_on {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Calls `end`, and reads those sessions for someone who waits. If they leave, it stays queued.
pub fn read_at_once(
    daemon: &Arc<Daemon>,
    sessions: &[SessionId],
    report: Report,
    end: impl FnOnce() -> Result<()>,
) -> Result<()> {
    // Taken first if it is free, so that the findings are reported here and not in the background.
    let turn = daemon.analyst.turn.try_lock();
    end()?;
    let next = || {
        Ok::<_, memory::Error>(
            daemon
                .store()
                .llm_queue()?
                .into_iter()
                .find(|waiting| sessions.contains(&waiting.session)),
        )
    };
    if next()?.is_some() {
        let _turn = turn.unwrap_or_else(|| daemon.analyst.turn.lock());
        while let Some(waiting) = next()?
            && read(daemon, &waiting, report)?
        {}
    }
    Ok(())
}

/// One call. Returns whether the queue has moved on.
fn read(daemon: &Arc<Daemon>, waiting: &Waiting, report: Report) -> Result<bool> {
    let session = daemon.store().standing(waiting.session)?;
    let usable = session
        .as_ref()
        .and_then(|session| daemon.analyst.usable(session));
    let (Some(session), Some(options), Some(embedded)) =
        (session, usable, daemon.encoders.installed_model())
    else {
        return Ok(false);
    };
    let changes = || daemon.analyst.changed.lock().0;
    let (so_far, _listed) = (changes(), daemon.list(Job::default()));
    let stop = || daemon.stopping.is_set() || changes() != so_far;
    let model = match daemon.llm.model(
        &options,
        if waiting.is_whole {
            Role::Reasoning
        } else {
            Role::Fast
        },
    ) {
        Ok(model) => model.until(&stop),
        Err(error) => return Ok(postpone(daemon, &options, &error, report)),
    };
    let name = model.description().model.clone();
    let prompt = prompt::compose(&daemon.reader()?, &session, waiting, &model)?;
    let (Some(first), Some(last)) = (prompt.utterances.first(), prompt.utterances.last()) else {
        return Ok(daemon
            .write(|batch| batch.unqueue(waiting))
            .map(|()| true)?);
    };
    if !report(Event::Progress(Progress {
        work: Work::Think,
        name: name.clone(),
        done: 0,
        total: None,
    })) {
        return Ok(false);
    }
    let rest = Waiting {
        utterances: last.id.0 + 1..=*waiting.utterances.end(),
        failures: 0,
        ..waiting.clone()
    };
    let shown = prompt
        .utterances
        .iter()
        .map(|utterance| utterance.id)
        .chain(prompt.background.clone());
    let shown: Vec<_> = shown.collect();
    let notes: Notes = match consult(daemon, &model, &prompt.request, &shown) {
        Ok(notes) => notes,
        Err(error) if error.outlook() == Outlook::Never => {
            let again = Waiting {
                failures: waiting.failures + 1,
                ..waiting.clone()
            };
            let gives_up = again.failures == ATTEMPTS || !waiting.is_whole;
            if gives_up {
                complain(
                    daemon,
                    format!("{name} could not read session {}: {error}", session.id.0),
                    report,
                );
            }
            daemon.write(|batch| match (gives_up, waiting.is_whole) {
                (true, true) => batch.requeue(&rest),
                (true, false) => batch.unqueue(waiting),
                (false, _) => batch.requeue(&again),
            })?;
            return Ok(true);
        }
        Err(error) => return Ok(postpone(daemon, &options, &error, report)),
    };
    *daemon.analyst.trouble.lock() = None;
    let events = daemon.write(|batch| {
        // If some of it has been forgotten meanwhile, so are these notes, and the rest is read again.
        if !batch.all_exist(shown)? {
            return Ok(Vec::new());
        }
        if waiting.is_whole {
            batch.requeue(&rest)?
        } else {
            batch.unqueue(waiting)?
        }
        let summary = notes.summary.trim();
        let reading = batch.add_reading(&NewReading {
            session: session.id,
            utterances: first.id.0..=last.id.0,
            background: &prompt.background,
            model: &name,
            summary: (waiting.is_whole && !summary.is_empty())
                .then(|| &summary[..summary.floor_char_boundary(SUMMARY_BYTES)]),
        })?;
        let cast = Cast {
            user: batch.owner()?,
            speakers: batch.speakers_in(session.id)?,
        };
        notes.store(
            &Clerk {
                batch,
                model: &embedded,
            },
            &Transcript {
                utterances: &prompt.utterances,
                reading,
                cast,
            },
        )
    })?;
    for event in events {
        report(event);
    }
    Ok(true)
}

/// One call, shown while it lasts and kept word for word. `shown` is all that its prompt holds.
pub fn consult<T: DeserializeOwned>(
    daemon: &Daemon,
    model: &Model,
    request: &Request,
    shown: &[UtteranceId],
) -> Result<T, llm::Error> {
    let _busy = daemon
        .face
        .busy(Activity::Thinking, Some(model.description().model.clone()));
    let (exchange, result) = model.exchange(request);
    chores::log_failure(
        daemon
            .write(|batch| batch.keep_exchange(&exchange, shown))
            .map_err(Into::into),
    );
    result
}

fn postpone(daemon: &Daemon, options: &LlmOptions, error: &llm::Error, report: Report) -> bool {
    let outlook = error.outlook();
    daemon.analyst.rest(
        options,
        if let Outlook::Later(wait) = outlook {
            wait
        } else {
            REST
        },
    );
    if outlook != Outlook::Absent && *error != llm::Error::Cancelled {
        complain(daemon, format!("summaries wait: {error}"), report);
    }
    false
}

fn complain(daemon: &Daemon, message: String, report: Report) {
    log::warn!("{message}");
    *daemon.analyst.trouble.lock() = Some(message.clone());
    report(Event::Warning { message });
}
