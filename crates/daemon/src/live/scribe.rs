//! The transcribing side of live speech: recognise, store, and only then announce.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use audio::{Clip, samples_in};
use jiff::ZonedDateTime;
use memory::{NewSession, Store};
use protocol::{Event, Gap, GapCause, Origin, SessionId};
use speech::{Engine, Heard, Look, Steady};

use super::hesitation::Said;
use super::pace::Pace;
use super::spool::{Spool, Work};
use crate::daemon::{Daemon, Job, Listed};
use crate::logs::INTERNAL_ERROR;
use crate::pipeline::{later, understand};

/// With this much speech waiting, a smaller model takes over until none is.
const BEHIND: usize = samples_in(60_000);
const STORE_RETRY: Duration = Duration::from_secs(1);

pub struct Scribe<A> {
    daemon: Arc<Daemon>,
    _listed: Listed,
    source: &'static str,
    engine: Engine,
    spool: Arc<Spool>,
    announce: A,
    /// Begun with the first thing to store, so that silence leaves no trace.
    session: Option<SessionId>,
    pace: Pace,
    line: Steady,
    /// The final text of these samples, worked out during the closing pause.
    early: Option<(Range<usize>, Heard)>,
    last: Option<Said>,
    behind: bool,
    missed: usize,
}

impl<A: Fn(Event) -> bool> Scribe<A> {
    pub fn new(
        daemon: &Arc<Daemon>,
        source: &'static str,
        engine: Engine,
        spool: Arc<Spool>,
        announce: A,
    ) -> Self {
        let job = Job {
            model: Some(engine.model().into()),
            spool: Some(Arc::clone(&spool)),
            ..Job::default()
        };
        Self {
            daemon: Arc::clone(daemon),
            _listed: daemon.list(job),
            source,
            engine,
            spool,
            announce,
            session: None,
            pace: Pace::default(),
            line: Steady::default(),
            early: None,
            last: None,
            behind: false,
            missed: 0,
        }
    }

    /// Works until the spool is closed and empty. Returns how many clips the recogniser failed on.
    pub fn run(mut self) -> Result<usize> {
        while let Some(work) = self.spool.take(&mut self.pace, !self.line.is_empty()) {
            // One strange utterance must not end weeks of listening.
            let done = catch_unwind(AssertUnwindSafe(|| self.work_on(work)));
            done.unwrap_or_else(|_| {
                self.missed += 1;
                self.warn(&format!("some speech was lost to {INTERNAL_ERROR}"));
                Ok(())
            })?;
        }
        Ok(self.missed)
    }

    fn work_on(&mut self, work: Work) -> Result<()> {
        match work {
            Work::Partial(clip) => self.guess(clip),
            Work::Early(clip) => self.anticipate(clip),
            Work::Finish(clips) => self.finish(clips)?,
            Work::Gap(samples, cause, zero) => self.record_gap(samples, cause, &zero)?,
            Work::Quiet => self.clear_line(),
        }
        Ok(())
    }

    fn guess(&mut self, clip: Clip) {
        if let Some(heard) = self.look(Engine::partial, clip) {
            self.show(&heard, false);
        }
    }

    fn anticipate(&mut self, clip: Clip) {
        let samples = clip.start..clip.end();
        if let Some(heard) = self.look(Engine::early, clip) {
            self.show(&heard, true);
            self.early = Some((samples, heard));
        }
    }

    fn look(
        &mut self,
        how: fn(&mut Engine, Clip) -> Result<Look, speech::Error>,
        clip: Clip,
    ) -> Option<Heard> {
        let began = Instant::now();
        // A broken recogniser is given a rest here, and reported with the final text.
        let look = how(&mut self.engine, clip).unwrap_or(Look {
            heard: None,
            cost: Duration::from_secs(1),
        });
        self.pace.charge(began, look.cost);
        look.heard
    }

    fn show(&mut self, heard: &Heard, complete: bool) {
        if let Some(text) = self.line.observe(&heard.words, complete) {
            (self.announce)(Event::Partial { text: text.into() });
        }
    }

    fn clear_line(&mut self) {
        if !std::mem::take(&mut self.line).is_empty() {
            (self.announce)(Event::Partial {
                text: String::new(),
            });
        }
    }

    fn finish(&mut self, waiting: Vec<(Clip, ZonedDateTime)>) -> Result<()> {
        self.behind = self
            .spool
            .is_behind_by(if self.behind { 0 } else { BEHIND });
        let (mut clips, zeros): (Vec<_>, Vec<_>) = waiting.into_iter().unzip();
        let spans: Vec<_> = clips.iter().map(|clip| clip.start..clip.end()).collect();
        let early = self
            .early
            .take()
            .filter(|(samples, _)| spans.first() == Some(samples));
        let mut results: Vec<_> = early.map(|(_, heard)| heard).into_iter().collect();
        clips.drain(..results.len());
        self.engine.set_behind(self.behind);
        match self.engine.finish(clips) {
            Ok(rest) => results.extend(rest),
            Err(error) => self.warn(&error.to_string()),
        }

        let mut results = results.into_iter();
        for (samples, zero) in spans.into_iter().zip(zeros) {
            match results.next() {
                Some(heard) => self.record(heard, &zero)?,
                None => {
                    self.missed += 1;
                    self.record_gap(samples, GapCause::Recogniser, &zero)?;
                }
            }
            self.clear_line();
        }
        Ok(())
    }

    fn record(&mut self, heard: Heard, zero: &ZonedDateTime) -> Result<()> {
        let Some(segment) = heard.whole() else {
            return Ok(());
        };
        let mut entry = understand(segment, heard.language, zero);
        let dated = self
            .last
            .take()
            .and_then(|last| last.carry_into(&mut entry));
        let events =
            self.store(|store, session| store.record(session, std::slice::from_ref(&entry)))?;
        self.line = Steady::default();
        self.last = Some(Said::new(entry.segment, events));
        if let Some(task) = dated {
            self.store(|store, _| Ok(vec![Event::Task(store.date_task(&task)?)]))?;
        }
        Ok(())
    }

    fn record_gap(
        &mut self,
        samples: Range<usize>,
        cause: GapCause,
        zero: &ZonedDateTime,
    ) -> Result<()> {
        let (start, end) = (audio::seconds(samples.start), audio::seconds(samples.end));
        let at = (&later(zero, start)).into();
        let gap = |session| Gap {
            session,
            at,
            start,
            end,
            cause,
        };
        self.store(|store, session| Ok(vec![store.record_gap(gap(session))?]))
            .map(drop)
    }

    /// A full disk or a lock is waited out, while later speech collects in the spool.
    fn store(
        &mut self,
        write: impl Fn(&mut Store, SessionId) -> memory::Result<Vec<Event>>,
    ) -> Result<Vec<Event>> {
        let mut warned = false;
        loop {
            match self.try_to_store(&write) {
                Ok(events) => {
                    for event in &events {
                        (self.announce)(event.clone());
                    }
                    return Ok(events);
                }
                Err(error)
                    if warned && (self.spool.is_closed() || self.daemon.stopping.is_set()) =>
                {
                    self.spool.close(&[]);
                    return Err(error.into());
                }
                Err(_) if warned => {}
                Err(error) => self.warn(&format!(
                    "speech cannot be stored, and is being held: {error}"
                )),
            }
            warned = true;
            std::thread::sleep(STORE_RETRY);
        }
    }

    fn try_to_store(
        &mut self,
        write: impl Fn(&mut Store, SessionId) -> memory::Result<Vec<Event>>,
    ) -> memory::Result<Vec<Event>> {
        let mut store = self.daemon.store();
        let session = match self.session {
            Some(session) => session,
            None => *self.session.insert(store.begin_session(&NewSession {
                source: self.source.into(),
                origin: Origin::Overheard,
                at: self.spool.began(),
                project: None,
            })?),
        };
        write(&mut store, session)
    }

    fn warn(&self, message: &str) {
        log::warn!("{message}");
        (self.announce)(Event::Warning {
            message: message.into(),
        });
    }
}
