//! The transcribing side of live speech: recognise, store, and only then announce.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use audio::{Clip, samples_in};
use jiff::ZonedDateTime;
use memory::Batch;
use protocol::{Activity, Event, Gap, GapCause, LlmOptions, Moment, SessionId};
use speech::{Engine, Heard, Look, Steady};

use super::pace::Pace;
use super::spool::{Spool, Work};
use crate::analyst::Consent;
use crate::clock::later;
use crate::daemon::{Announcer, Daemon, Job, Listed};
use crate::face::Busy;
use crate::logs::INTERNAL_ERROR;
use crate::people::{self, Turn};
use crate::server::describe;
use crate::sessions::{self, Follower, Stream};
use crate::{chores, understanding};

/// With this much speech waiting, a smaller model takes over until none is.
const BEHIND: usize = samples_in(60_000);
const STORE_RETRY: Duration = Duration::from_secs(1);

pub struct Scribe {
    daemon: Arc<Daemon>,
    _listed: Listed,
    /// Its session begins with the first thing to store, so that silence leaves no trace.
    stream: Stream,
    consent: Consent,
    engine: Engine,
    spool: Arc<Spool>,
    announce: Announcer,
    pace: Pace,
    line: Steady,
    /// The final text of these samples, worked out during the closing pause.
    early: Option<(Range<usize>, Heard, Duration)>,
    /// From the first look at some speech until its text is stored.
    busy: Option<Busy>,
    behind: bool,
    missed: usize,
}

impl Scribe {
    pub fn new(
        daemon: &Arc<Daemon>,
        source: &'static str,
        llm: &LlmOptions,
        engine: Engine,
        spool: Arc<Spool>,
        announce: Announcer,
    ) -> Self {
        let face = Arc::clone(&daemon.face);
        let announce: Announcer = Arc::new(move |event| {
            face.announce(&event);
            announce(event)
        });
        let job = Job {
            model: Some(engine.model().into()),
            spool: Some(Arc::clone(&spool)),
            ..Job::default()
        };
        Self {
            daemon: Arc::clone(daemon),
            _listed: daemon.list(job),
            stream: Stream {
                source,
                session: None,
                gap: 60 * i64::from(chores::options(daemon).session_gap_minutes),
            },
            consent: daemon.analyst.consent(llm),
            engine,
            spool,
            announce,
            pace: Pace::default(),
            line: Steady::default(),
            early: None,
            busy: None,
            behind: false,
            missed: 0,
        }
    }

    /// Works until the spool is closed and empty. Returns how many clips the recogniser failed on.
    pub fn run(mut self) -> Result<usize> {
        while let Some(work) = self.spool.take(&mut self.pace, self.busy.is_some()) {
            // One strange utterance must not end weeks of listening.
            let done = catch_unwind(AssertUnwindSafe(|| self.work_on(work)));
            done.unwrap_or_else(|_| {
                self.missed += 1;
                self.warn(&format!("some speech was lost to {INTERNAL_ERROR}"));
                Ok(())
            })?;
        }
        if let Some(session) = self.stream.session {
            sessions::leave(&self.daemon, session, &*self.announce)?;
        }
        Ok(self.missed)
    }

    fn work_on(&mut self, work: Work) -> Result<()> {
        if matches!(work, Work::Quiet) {
            self.busy = None;
        } else if self.busy.is_none() {
            self.busy = Some(self.daemon.face.busy(Activity::Transcribing, None));
        }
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
        let (samples, began) = (clip.start..clip.end(), Instant::now());
        if let Some(heard) = self.look(Engine::early, clip) {
            self.show(&heard, true);
            self.early = Some((samples, heard, began.elapsed()));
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
            .filter(|(samples, ..)| spans.first() == Some(samples));
        let mut results: Vec<_> = early
            .map(|(_, heard, took)| (heard, took))
            .into_iter()
            .collect();
        clips.drain(..results.len());
        self.engine.set_behind(self.behind);
        match people::recognise(&mut self.engine, clips) {
            Ok(rest) => results.extend(rest),
            Err(error) => self.warn(&error.to_string()),
        }

        let mut results = results.into_iter();
        for (samples, zero) in spans.into_iter().zip(zeros) {
            match results.next() {
                Some((heard, took)) => self.record(heard, took, &zero)?,
                None => {
                    self.missed += 1;
                    self.record_gap(samples, GapCause::Recogniser, &zero)?;
                }
            }
            self.clear_line();
        }
        Ok(())
    }

    fn record(&mut self, heard: Heard, took: Duration, zero: &ZonedDateTime) -> Result<()> {
        let recognition = people::recognition(&self.engine, took);
        let turn = |(part, print): (Heard, _)| {
            Some(Turn {
                segments: vec![part.whole()?],
                language: part.language,
                print,
                recognition: Some(recognition.clone()),
            })
        };
        let turns: Vec<_> = heard.by_speaker().into_iter().filter_map(turn).collect();
        let Some(first) = turns.first() else {
            return Ok(());
        };
        let at = (&later(zero, first.segments[0].start)).into();
        let session = self.store(at, |batch, session| {
            Ok(people::record(batch, session, &turns, zero)?
                .into_iter()
                .map(Event::Utterance)
                .collect())
        })?;
        self.line = Steady::default();
        // What cannot be understood now is stored all the same, and is tried again with the next.
        if let Some(model) = self.daemon.encoders.installed_model()
            && let Err(error) =
                understanding::understand(&self.daemon, &model, session, &*self.announce)
        {
            self.warn(&describe(&error));
        }
        self.daemon.queued.set(true);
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
        self.store(at, |batch, session| {
            Ok(vec![batch.record_gap(gap(session))?])
        })
        .map(drop)
    }

    /// A full disk or a lock is waited out, while later speech collects in the spool.
    fn store(
        &mut self,
        at: Moment,
        write: impl Fn(&Batch, SessionId) -> memory::Result<Vec<Event>>,
    ) -> Result<SessionId> {
        let mut trouble = None;
        loop {
            let llm = self.daemon.analyst.in_force(&self.consent);
            let stored = self.daemon.write(|batch| {
                let session = self.stream.session_at(batch, at, &llm)?;
                Ok((session, write(batch, session)?))
            });
            match stored {
                Ok((session, events)) => {
                    self.follow(session);
                    for event in events {
                        (self.announce)(event);
                    }
                    return Ok(session);
                }
                Err(error)
                    if trouble.is_some()
                        && (self.spool.is_closed() || self.daemon.stopping.is_set()) =>
                {
                    self.spool.close(&[]);
                    return Err(error.into());
                }
                Err(_) if trouble.is_some() => {}
                Err(error) => {
                    let message = format!("speech cannot be stored, and is being held: {error}");
                    self.warn(&message);
                    trouble = Some(self.daemon.face.busy(Activity::Error, Some(message)));
                }
            }
            std::thread::sleep(STORE_RETRY);
        }
    }

    fn follow(&mut self, session: SessionId) {
        let follower = Follower {
            announce: Arc::clone(&self.announce),
            heard: Instant::now(),
        };
        self.daemon.followers.lock().insert(session, follower);
        if let Some(left) = self
            .stream
            .session
            .replace(session)
            .filter(|left| *left != session)
        {
            self.daemon.followers.lock().remove(&left);
            self.daemon.minds.release(left);
        }
    }

    fn warn(&self, message: &str) {
        log::warn!("{message}");
        (self.announce)(Event::Warning {
            message: message.into(),
        });
    }
}
