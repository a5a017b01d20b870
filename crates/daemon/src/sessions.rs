//! Where live speech goes, and when a session ends.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use memory::{Batch, NewSession, SessionKind, Standing};
use protocol::{Event, LlmOptions, Moment, Origin, SessionId, SessionRequest, Setting};

use crate::client::Client;
use crate::daemon::{Announcer, Daemon, Report};
use crate::{analyst, requests, switches, understanding};

const MOST_ITEMS: usize = 100;
const LONGEST_BYTES: usize = 1000;

pub fn answer(daemon: &Arc<Daemon>, client: &Client, request: SessionRequest) -> Result<()> {
    let live = daemon.store().live_sessions()?;
    let current = live
        .first()
        .map(|session| session.id)
        .context("no session is under way; `hearken session start` begins one");
    let id = match request {
        SessionRequest::List => {
            return client.send_all(daemon.reader()?.sessions()?.into_iter().map(Event::Session));
        }
        SessionRequest::Show { id } => {
            client.send(&Event::Session(daemon.reader()?.session(id)?))?;
            return requests::replay(daemon, client, 0, Some(id), None);
        }
        SessionRequest::Start {
            setting,
            at,
            listen,
        } => {
            check(&setting)?;
            let running = live
                .iter()
                .find(|session| session.kind == SessionKind::Manual)
                .map(|session| session.id.0);
            ensure!(
                running.is_none(),
                "session {} is under way; `hearken session end` ends it",
                running.unwrap_or_default()
            );
            if listen && !daemon.face.glance().hearing {
                switches::hear(daemon, client, Some(true))?;
                daemon.hears_for_session.set(true);
            }
            daemon.write(|batch| {
                live.iter().try_for_each(|session| end(batch, session))?;
                batch.begin_session(&NewSession {
                    kind: SessionKind::Manual,
                    source: "session".into(),
                    origin: Origin::Overheard,
                    at,
                    setting,
                })
            })?
        }
        SessionRequest::Configure { id, setting } => {
            check(&setting)?;
            let id = id.map_or(current, Ok)?;
            daemon.write(|batch| batch.configure_session(batch.session(id)?.id, &setting))?;
            id
        }
        SessionRequest::Pause | SessionRequest::Resume => {
            switches::set_paused(daemon, client, request == SessionRequest::Pause)?;
            match live
                .iter()
                .find(|session| session.kind == SessionKind::Manual)
            {
                Some(session) => session.id,
                None => return client.send(&Event::Status(daemon.status()?)),
            }
        }
        SessionRequest::End | SessionRequest::EndSoon => {
            let id = current?;
            if daemon.hears_for_session.take() {
                switches::hear(daemon, client, Some(false))?;
            }
            let (ids, report): (Vec<_>, _) = (
                live.iter().map(|session| session.id).collect(),
                client.reporter(),
            );
            let close_all = || ids.iter().try_for_each(|id| close(daemon, *id, &report));
            match request {
                SessionRequest::End => analyst::read_at_once(daemon, &ids, &report, close_all)?,
                _ => close_all()?,
            }
            id
        }
    };
    daemon.sync_or_warn(&client.reporter());
    client.send(&Event::Session(daemon.reader()?.session(id)?))
}

fn check(
    Setting {
        people, objectives, ..
    }: &Setting,
) -> Result<()> {
    let fits = |list: &Vec<String>| {
        list.len() <= MOST_ITEMS && list.iter().all(|item| item.len() <= LONGEST_BYTES)
    };
    ensure!(
        fits(people) && fits(objectives),
        "a session can have up to {MOST_ITEMS} people and objectives, of {LONGEST_BYTES} bytes each"
    );
    Ok(())
}

/// Ends it, and leaves the LLM's part to the queue.
pub fn close(daemon: &Daemon, id: SessionId, report: Report) -> Result<()> {
    if let Some(model) = daemon.encoders.installed_model() {
        understanding::understand(daemon, &model, id, report)?;
    }
    daemon.write(|batch| {
        batch
            .standing(id)?
            .iter()
            .try_for_each(|session| end(batch, session))
    })?;
    daemon.minds.release(id);
    daemon.followers.lock().remove(&id);
    daemon.queued.set(true);
    Ok(())
}

/// For a stream that has ended. Its own session ends with it, and the user's does not.
pub fn leave(daemon: &Daemon, id: SessionId, report: Report) -> Result<()> {
    daemon.followers.lock().remove(&id);
    let is_own = daemon
        .store()
        .standing(id)?
        .is_some_and(|session| session.kind == SessionKind::Live);
    if is_own {
        close(daemon, id, report)
    } else {
        Ok(())
    }
}

fn end(batch: &Batch, session: &Standing) -> memory::Result<()> {
    if session.is_open && session.llm.is_some() && session.last_heard.is_some() {
        batch.queue_whole(session.id)?;
    }
    batch.close_session(session.id)
}

/// Whoever last put speech into a session, and when.
pub struct Follower {
    pub announce: Announcer,
    pub heard: Instant,
}

/// Ends the automatic sessions in which nothing has been said for so long.
pub fn close_silent(daemon: &Daemon, gap: Duration) -> Result<()> {
    let live = daemon.store().live_sessions()?;
    daemon
        .followers
        .lock()
        .retain(|id, _| live.iter().any(|session| session.id == *id));
    for session in live
        .iter()
        .filter(|session| session.kind == SessionKind::Live)
    {
        let is_silent = daemon
            .followers
            .lock()
            .get(&session.id)
            .is_some_and(|follower| follower.heard.elapsed() > gap);
        if is_silent {
            close(daemon, session.id, &|_| true)?;
        }
    }
    Ok(())
}

/// One source of live speech, and the session that it last went into.
pub struct Stream {
    pub source: &'static str,
    pub session: Option<SessionId>,
    /// The silence that ends a session, in seconds.
    pub gap: i64,
}

impl Stream {
    /// The user's session if one is under way, else this stream's own, else a new one.
    pub fn session_at(
        &self,
        batch: &Batch,
        at: Moment,
        llm: &LlmOptions,
    ) -> memory::Result<SessionId> {
        let is_fitting = |session: &Standing| {
            session.kind == SessionKind::Manual || Some(session.id) == self.session
        };
        let is_over = |session: &Standing| {
            let is_silent = session
                .last_heard
                .is_some_and(|heard| at.instant().as_second() - heard > self.gap);
            let is_under_other_settings = session.llm.clone().unwrap_or_default()
                != Some(llm.without_keys())
                    .filter(|llm| !llm.is_off())
                    .unwrap_or_default();
            session.kind == SessionKind::Live && (is_silent || is_under_other_settings)
        };
        let id = match batch.live_sessions()?.into_iter().find(is_fitting) {
            Some(session) if !is_over(&session) && session.last_heard.is_some() => {
                return batch.narrow_llm(&session, llm).map(|()| session.id);
            }
            Some(session) if !is_over(&session) => session.id,
            over => {
                over.iter().try_for_each(|session| end(batch, session))?;
                let source = self.source.into();
                batch.begin_session(&NewSession {
                    kind: SessionKind::Live,
                    source,
                    origin: Origin::Overheard,
                    at,
                    setting: Setting::default(),
                })?
            }
        };
        batch.allow_llm(id, llm).map(|()| id)
    }
}
