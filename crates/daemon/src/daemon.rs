//! What all of the daemon's threads share.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::Result;
use memory::{Reader, Store, Switch};
use models::network::Ledger;
use parking_lot::{Condvar, Mutex, MutexGuard};
use protocol::{Event, Senses, SpeechOptions, Status};
use settings::Home;
use speech::{Engine, Host, Urgency};

use crate::live::Spool;
use crate::microphone::Microphone;
use crate::pipeline::now;

pub struct Daemon {
    pub home: Home,
    program: PathBuf,
    store: Mutex<Store>,
    pub microphone: Microphone,
    /// While set, no live sound is taken in from anywhere.
    pub paused: Flag,
    /// It was started on purpose, and stays when idle.
    pub resident: Flag,
    pub stopping: Flag,
    /// How often the use of a service has been revoked. An engine from before may send no more.
    revocations: AtomicUsize,
    jobs: Mutex<Vec<Arc<Job>>>,
    job_ended: Condvar,
}

#[derive(Default)]
pub struct Flag(AtomicBool);

impl Flag {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    pub fn set(&self, value: bool) {
        self.0.store(value, Ordering::SeqCst);
    }
}

/// Work under way, as `status` shows it.
#[derive(Default)]
pub struct Job {
    pub model: Option<String>,
    pub file: Option<String>,
    /// Two jobs with the same one take turns.
    pub fingerprint: Option<String>,
    pub spool: Option<Arc<Spool>>,
}

/// Lists a job for as long as it lives.
pub struct Listed(Arc<Daemon>, Arc<Job>);

impl Drop for Listed {
    fn drop(&mut self) {
        self.0.jobs.lock().retain(|job| !Arc::ptr_eq(job, &self.1));
        self.0.job_ended.notify_all();
    }
}

impl Daemon {
    pub fn open(home: Home) -> Result<Arc<Self>> {
        let store = Store::open(&home.database())?;
        Ok(Arc::new(Self {
            paused: Flag(store.is_on(Switch::Paused)?.into()),
            home,
            program: std::env::current_exe()?,
            store: Mutex::new(store),
            microphone: Microphone::default(),
            resident: Flag::default(),
            stopping: Flag::default(),
            revocations: AtomicUsize::new(0),
            jobs: Mutex::default(),
            job_ended: Condvar::new(),
        }))
    }

    pub fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock()
    }

    pub fn reader(&self) -> Result<Reader> {
        Ok(Reader::open(&self.home.database())?)
    }

    /// Starts a recogniser, whose progress and warnings go to `report`.
    pub fn engine(
        self: &Arc<Self>,
        options: &SpeechOptions,
        urgency: Urgency,
        report: impl Fn(Event) -> bool + Send + Sync + 'static,
    ) -> Result<Engine> {
        let (daemon, watched) = (Arc::clone(self), Arc::clone(self));
        let revocations = move || watched.revocations.load(Ordering::SeqCst);
        let so_far = revocations();
        let host = Host {
            program: self.program.clone(),
            ledger: Arc::clone(self) as _,
            may_send: Arc::new(move || revocations() == so_far),
            report: Arc::new(
                move |event| match report(event) && !daemon.stopping.is_set() {
                    true => ControlFlow::Continue(()),
                    false => ControlFlow::Break(()),
                },
            ),
        };
        Ok(Engine::start(host, options, urgency)?)
    }

    pub fn revoke_service(&self) {
        self.revocations.fetch_add(1, Ordering::SeqCst);
        self.microphone.forget_service();
    }

    pub fn list(self: &Arc<Self>, job: Job) -> Listed {
        let (job, mut jobs) = (Arc::new(job), self.jobs.lock());
        let is_same =
            |other: &Arc<Job>| other.fingerprint.is_some() && other.fingerprint == job.fingerprint;
        self.job_ended
            .wait_while(&mut jobs, |jobs| jobs.iter().any(is_same));
        jobs.push(Arc::clone(&job));
        Listed(Arc::clone(self), job)
    }

    pub fn is_working(&self) -> bool {
        !self.jobs.lock().is_empty()
    }

    pub fn status(&self) -> Status {
        let jobs = self.jobs.lock();
        let waiting = jobs
            .iter()
            .filter_map(|job| job.spool.as_deref())
            .map(Spool::backlog);
        let mut models: Vec<_> = jobs.iter().filter_map(|job| job.model.clone()).collect();
        models.sort();
        models.dedup();
        Status {
            running: true,
            pid: Some(std::process::id()),
            senses: Senses {
                microphone: self.microphone.state(self),
            },
            dashboard_url: None,
            waiting_seconds: audio::seconds(waiting.sum()),
            files: jobs.iter().filter_map(|job| job.file.clone()).collect(),
            models,
        }
    }
}

impl Ledger for Daemon {
    fn open(&self, url: &str, what: &str) -> io::Result<i64> {
        self.store()
            .open_departure((&now()).into(), url, what)
            .map_err(io::Error::other)
    }

    fn close(&self, entry: i64, outcome: &str) {
        if let Err(error) = self.store().close_departure(entry, outcome) {
            log::warn!("{error}");
        }
    }
}
