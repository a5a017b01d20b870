//! One stream's recogniser: keeps a worker alive, and asks the service first if there is one.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use audio::Clip;
use models::network::Ledger;
use protocol::{Event, SpeechOptions};
use serde::{Deserialize, Serialize};

use crate::service::Remote;
use crate::worker::{Answer, Job, Worker};
use crate::{Catalogue, Choice, Error, Heard};

/// What an engine needs from the program around it.
#[derive(Clone)]
pub struct Host {
    /// Calls [`crate::serve`] when given [`crate::WORKER_COMMAND`].
    pub program: PathBuf,
    pub ledger: Arc<dyn Ledger>,
    /// Asked before each request to a service.
    pub may_send: Arc<dyn Fn() -> bool + Send + Sync>,
    /// Takes progress and warnings. Breaking calls off a download.
    pub report: Arc<dyn Fn(Event) -> ControlFlow<()> + Send + Sync>,
}

impl Host {
    pub(crate) fn warn(&self, message: String) {
        log::warn!("{message}");
        // Nobody may be there to read it, and the work goes on either way.
        let _ = (self.report)(Event::Warning { message });
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Urgency {
    /// Someone is speaking and waits for the words.
    Live,
    /// A file, which gets the processor when live speech does not want it.
    Background,
}

/// What came of looking at a clip that has not ended.
#[derive(Default)]
pub struct Look {
    pub heard: Option<Heard>,
    /// Processor time, over all threads.
    pub cost: Duration,
}

pub struct Engine {
    host: Host,
    options: SpeechOptions,
    urgency: Urgency,
    catalogue: Catalogue,
    chosen: Choice,
    /// A smaller model, while the chosen one cannot keep up.
    stand_in: Option<Choice>,
    /// The voice model, if speakers are wanted and it could be had.
    voices: Option<PathBuf>,
    worker: Option<Worker>,
    remote: Option<Remote>,
}

impl Engine {
    /// Loads the model, first fetching it if it is missing or damaged.
    pub fn start(host: Host, options: &SpeechOptions, urgency: Urgency) -> Result<Self, Error> {
        let catalogue = Catalogue::open()?;
        let chosen = catalogue.choose(&options.model, options.threads)?;
        if chosen.is_voices() {
            return Err(Error::NotForWords);
        }
        catalogue.install(&chosen, &host)?;
        let voices = options.voices.then(|| catalogue.voices(&host)).flatten();
        let load = || {
            let model = catalogue.path(&chosen);
            Worker::start(&host.program, &model, voices.as_deref(), options, urgency)
        };
        let worker = match load() {
            Err(Error::Damaged) => {
                log::warn!("replacing a damaged model");
                catalogue.remove(&chosen)?;
                catalogue.install(&chosen, &host)?;
                load()?
            }
            other => other?,
        };
        let remote = |service| Remote::new(service, options, Arc::clone(&host.ledger));
        Ok(Self {
            remote: options.service.as_ref().map(remote),
            worker: Some(worker),
            stand_in: None,
            options: options.clone(),
            host,
            urgency,
            catalogue,
            chosen,
            voices,
        })
    }

    /// Makes sure that the model which `options` name is installed and whole. It may be `voices`.
    pub fn pull(host: Host, options: &SpeechOptions) -> Result<(), Error> {
        let catalogue = Catalogue::open()?;
        if catalogue
            .choose(&options.model, options.threads)?
            .is_voices()
        {
            catalogue.pull_voices(&host).map(drop)
        } else {
            Self::start(host, options, Urgency::Background).map(drop)
        }
    }

    /// Whether final text comes with voice prints.
    pub fn tells_voices(&self) -> bool {
        self.voices.is_some()
    }

    pub fn model(&self) -> &str {
        &self.chosen.name
    }

    /// A guess at a clip that is still being spoken.
    pub fn partial(&mut self, clip: Clip) -> Result<Look, Error> {
        self.look(&Job::Partial(clip))
    }

    /// The final text of a clip that has paused, if it is cheap enough to risk being wasted.
    pub fn early(&mut self, clip: Clip) -> Result<Look, Error> {
        if self.remote().is_some() {
            return Ok(Look::default());
        }
        self.look(&Job::Early(clip))
    }

    /// Whether this [`crate::opening`] of a clip is the wake phrase. No service is ever asked.
    pub fn wakes(&mut self, opening: Clip) -> Result<bool, Error> {
        Ok(self.look(&Job::Wake(opening))?.heard.is_some())
    }

    /// It takes effect with the next worker, which starts in milliseconds.
    pub fn set_vocabulary(&mut self, vocabulary: Vec<String>) {
        if self.options.vocabulary != vocabulary {
            (self.options.vocabulary, self.worker) = (vocabulary, None);
        }
    }

    /// The final text of each clip.
    pub fn finish(&mut self, mut clips: Vec<Clip>) -> Result<Vec<Heard>, Error> {
        let mut results = Vec::new();
        while let Some(remote) = self.remote()
            && let Some(clip) = clips.get(results.len())
        {
            match remote.transcribe(clip) {
                Ok(heard) => results.push(heard),
                Err(message) => self.host.warn(message),
            }
        }
        let rest = clips.split_off(results.len());
        if self.tells_voices() && !results.is_empty() {
            match self.run(&Job::Attribute(clips, results.clone())) {
                Ok(answer) => results = answer.heard,
                Err(error) => log::warn!("some speech has no speaker, because {error}"),
            }
        }
        results.extend(self.finish_here(rest)?);
        Ok(results)
    }

    /// As [`Self::finish`], without asking a service.
    pub(crate) fn finish_here(&mut self, clips: Vec<Clip>) -> Result<Vec<Heard>, Error> {
        if clips.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.run(&Job::Finish(clips))?.heard)
    }

    /// Takes a smaller model, if one is installed, for as long as speech is piling up.
    pub fn set_behind(&mut self, behind: bool) {
        if behind == self.stand_in.is_some() {
            return;
        }
        self.stand_in = behind
            .then(|| self.catalogue.smaller(&self.chosen))
            .flatten();
        if let Some(smaller) = &self.stand_in {
            self.host.warn(format!(
                "falling behind, so catching up with the {} model",
                smaller.name
            ));
        }
        if behind == self.stand_in.is_some() {
            self.worker = None;
        }
    }

    fn remote(&mut self) -> Option<&mut Remote> {
        self.remote
            .as_mut()
            .filter(|remote| (self.host.may_send)() && remote.is_available(Instant::now()))
    }

    fn look(&mut self, job: &Job) -> Result<Look, Error> {
        let Answer { mut heard, cost } = self.run(job)?;
        Ok(Look {
            heard: heard.pop(),
            cost,
        })
    }

    fn run(&mut self, job: &Job) -> Result<Answer, Error> {
        self.attempt(job).or_else(|error| {
            log::warn!("trying again, because {error}");
            self.attempt(job)
        })
    }

    fn attempt(&mut self, job: &Job) -> Result<Answer, Error> {
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => {
                let model = self
                    .catalogue
                    .path(self.stand_in.as_ref().unwrap_or(&self.chosen));
                let voices = self.voices.as_deref();
                Worker::start(
                    &self.host.program,
                    &model,
                    voices,
                    &self.options,
                    self.urgency,
                )?
            }
        };
        let answer = worker.run(job)?;
        self.worker = Some(worker);
        Ok(answer)
    }
}
