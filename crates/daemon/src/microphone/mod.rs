//! The one owner of the microphone.
//!
//! Requests only change what is wished for. The device is open exactly while somebody wishes it
//! and Hearken is not paused, however many clients come and go.

mod capture;

use std::io;
use std::net::Shutdown;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use audio::Cutting;
use parking_lot::{Condvar, Mutex};
use protocol::{Activity, Event, LlmOptions, Microphone as State, Moment, SpeechOptions};
use speech::Urgency;

use crate::audience::Audience;
use crate::client::{Client, Input};
use crate::daemon::{Daemon, Flag};
use crate::live::{Ear, MICROPHONE, Scribe, Spool, WhenFull};
use crate::logs::INTERNAL_ERROR;
use capture::Capturing;

#[derive(Clone, Default)]
pub struct Wish {
    /// `start --listen` asked for it.
    pub background: bool,
    /// So many `listen` commands are running.
    pub listeners: usize,
    pub options: Option<SpeechOptions>,
    pub at: Option<Moment>,
    /// What Hearken was started with, until the settings change. The pill switches it on with these.
    pub standing: Option<SpeechOptions>,
}

impl Wish {
    pub fn in_force(&self) -> Option<SpeechOptions> {
        let in_use = self
            .options
            .as_ref()
            .filter(|_| self.background || self.listeners > 0);
        in_use.or(self.standing.as_ref()).cloned()
    }
}

struct Running {
    options: SpeechOptions,
    model: String,
    stop: Arc<Flag>,
    capture: JoinHandle<()>,
    scribe: JoinHandle<Result<usize>>,
}

#[derive(Default)]
pub struct Microphone {
    control: Mutex<(Wish, Option<Running>)>,
    state: Mutex<State>,
    state_changed: Condvar,
    audience: Audience,
}

impl Microphone {
    pub fn state(&self, daemon: &Daemon) -> State {
        match self.state.lock().clone() {
            State::Off if daemon.paused.is_set() => State::Paused,
            state => state,
        }
    }

    pub fn wish(&self) -> Wish {
        self.control.lock().0.clone()
    }

    fn set_state(&self, daemon: &Daemon, new: State) {
        let mut state = self.state.lock();
        if *state != new {
            log::info!("microphone: {new:?}");
            self.audience.tell(&Event::Microphone(new.clone()));
            daemon.face.set_microphone(new.clone());
            *state = new;
            self.state_changed.notify_all();
        }
    }

    /// Changes the wish and makes it so. `client` sees the progress if a model must be fetched.
    pub fn update(
        &self,
        daemon: &Arc<Daemon>,
        client: Option<&Client>,
        change: impl FnOnce(&mut Wish),
    ) -> Result<()> {
        let mut control = self.control.lock();
        let mut wish = control.0.clone();
        change(&mut wish);
        let allowed = !daemon.paused.is_set() && !daemon.stopping.is_set();
        let wanted = wish
            .options
            .as_ref()
            .filter(|_| allowed && (wish.background || wish.listeners > 0));
        let is_so = match &control.1 {
            Some(running) => wanted == Some(&running.options) && !running.stop.is_set(),
            None => wanted.is_none(),
        };
        let mut outgoing = None;
        if !is_so {
            // The new model is loaded first, so that a failure leaves things as they were.
            let engine = wanted
                .map(|options| load(daemon, client, options))
                .transpose()?;
            outgoing = control.1.take().map(Running::close);
            if let Some((options, engine)) = wanted.zip(engine) {
                self.set_state(daemon, State::Starting);
                control.1 = Some(Running::start(daemon, engine, options, wish.at.take()));
                self.state_changed
                    .wait_while(&mut self.state.lock(), |state| *state == State::Starting);
            }
        }
        if control.1.is_none() {
            self.set_closed(daemon);
        }
        control.0 = wish;
        // All that the closed device heard is stored before this returns.
        let stored = outgoing.map_or(Ok(Ok(0)), JoinHandle::join);
        stored.ok().context(INTERNAL_ERROR)?.map(drop)
    }

    fn set_closed(&self, daemon: &Daemon) {
        self.set_state(
            daemon,
            if daemon.paused.is_set() {
                State::Paused
            } else {
                State::Off
            },
        );
    }

    /// So that it does not come back with the microphone after a pause.
    pub fn forget_service(&self) {
        let (wish, running) = &mut *self.control.lock();
        let running = running.as_mut().map(|running| &mut running.options);
        for options in wish
            .options
            .iter_mut()
            .chain(&mut wish.standing)
            .chain(running)
        {
            options.service = None;
        }
    }

    /// Likewise. What is running follows the change by itself.
    pub fn change_llm(&self, llm: &LlmOptions) {
        let (wish, running) = &mut *self.control.lock();
        let running = running.as_mut().map(|running| &mut running.options);
        for options in wish
            .options
            .iter_mut()
            .chain(running)
            .filter(|options| !options.llm.is_off())
        {
            *options.llm = llm.clone();
        }
    }
}

/// Progress is for the client that asked. Warnings come later, and are for whoever listens then.
fn load(
    daemon: &Arc<Daemon>,
    client: Option<&Client>,
    options: &SpeechOptions,
) -> Result<speech::Engine> {
    let _busy = daemon
        .face
        .busy(Activity::Working, Some("getting the models ready".into()));
    let (asker, tell) = (client.map(Client::reporter), teller(daemon));
    if let Some(report) = &asker {
        daemon.encoders.model_or_warn(report);
    }
    daemon.engine(options, Urgency::Live, move |event| {
        match (&event, &asker) {
            (Event::Progress(_), Some(report)) => report(event),
            _ => tell(event),
        }
    })
}

fn teller(daemon: &Arc<Daemon>) -> impl Fn(Event) -> bool + use<> {
    let daemon = Arc::clone(daemon);
    move |event| {
        daemon.microphone.audience.tell(&event);
        true
    }
}

impl Running {
    fn start(
        daemon: &Arc<Daemon>,
        engine: speech::Engine,
        options: &SpeechOptions,
        at: Option<Moment>,
    ) -> Self {
        let cutting = Cutting::Live {
            pause_ms: options.pause_ms as usize,
        };
        let spool = Arc::new(Spool::new(cutting, WhenFull::Drop, at));
        let (model, stop) = (engine.model().to_owned(), Arc::new(Flag::default()));
        let scribe = Scribe::new(
            daemon,
            MICROPHONE,
            options,
            engine,
            Arc::clone(&spool),
            Arc::new(teller(daemon)),
        );
        let capture = thread::spawn({
            let (daemon, stop, preferred) = (
                Arc::clone(daemon),
                Arc::clone(&stop),
                options.microphones.clone(),
            );
            move || {
                let capturing = Capturing {
                    daemon: &daemon,
                    preferred: &preferred,
                    stop: &stop,
                    ear: Ear::new(spool),
                    watch: Default::default(),
                    last_heard: SystemTime::now(),
                    failed: false,
                };
                capturing.run();
            }
        });
        Self {
            options: options.clone(),
            model,
            stop,
            capture,
            scribe: thread::spawn(|| scribe.run()),
        }
    }

    /// Closes the device. The scribe goes on until it has stored the rest.
    fn close(self) -> JoinHandle<Result<usize>> {
        self.stop.set(true);
        self.capture.thread().unpark();
        // A panic has been logged, and has closed the spool all the same.
        let _ = self.capture.join();
        self.scribe
    }
}

/// In the order in which they would be used.
pub fn devices(options: &SpeechOptions) -> Result<impl Iterator<Item = Event> + use<>> {
    let ranked = audio::microphone::ranked(&options.microphones)?
        .into_iter()
        .enumerate();
    Ok(ranked.map(|(place, device)| Event::Device {
        name: device.name,
        selected: place == 0,
    }))
}

/// Shows a client what the microphone hears, and keeps it open until the client's input ends.
pub fn listen(
    daemon: &Arc<Daemon>,
    client: &Client,
    mut input: Input,
    options: SpeechOptions,
    at: Option<Moment>,
) -> Result<()> {
    let microphone = &daemon.microphone;
    audio::microphone::best(&options.microphones)?;
    let socket = input.get_ref().try_clone()?;
    let (wish, mut shared) = (microphone.wish(), false);
    let in_force = wish
        .options
        .filter(|_| wish.background || wish.listeners > 0);
    ensure!(
        in_force
            .as_ref()
            .is_none_or(|in_force| in_force.llm.stays_within(&options.llm)),
        "Hearken is listening already, and shows speech to another LLM; `hearken stop` ends that"
    );
    let is_wake_only =
        |options: &SpeechOptions| options.wake.as_ref().is_some_and(|wake| wake.only);
    ensure!(
        in_force.as_ref().is_none_or(is_wake_only) || !is_wake_only(&options),
        "Hearken is listening already, and stores what it hears; `hearken mic off` ends that"
    );
    let service = in_force.and_then(|options| options.service);
    if let Some(service) = service.filter(|_| options.service.is_none()) {
        bail!(
            "Hearken is listening already, and sends speech to {}; `hearken stop` ends that",
            service.url
        );
    }
    microphone.update(daemon, Some(client), |wish| {
        if wish.background || wish.listeners > 0 {
            shared = wish.options.as_ref() != Some(&options) || at.is_some();
        } else {
            (wish.options, wish.at) = (Some(options), at);
        }
        wish.listeners += 1;
    })?;
    let seat = microphone.audience.admit();
    let number = seat.number;

    thread::scope(|scope| {
        let leaving = scope.spawn(move || {
            // However the input ends, the client is done.
            let _ = io::copy(&mut input, &mut io::sink());
            let released = microphone.update(daemon, None, |wish| wish.listeners -= 1);
            let kept_up = microphone.audience.dismiss(number);
            released.map(|()| kept_up)
        });
        let model = microphone
            .control
            .lock()
            .1
            .as_ref()
            .map(|running| running.model.clone());
        let mut opening = vec![
            Event::Ready { model },
            Event::Microphone(microphone.state(daemon)),
        ];
        if shared {
            let message = "Hearken is listening already, and keeps the settings that it has".into();
            opening.push(Event::Warning { message });
        }
        let sent = client.send_all(opening.into_iter().chain(seat));
        let _ = socket.shutdown(Shutdown::Read);
        let kept_up = leaving.join().ok().context(INTERNAL_ERROR)??;
        ensure!(
            kept_up,
            "this client fell too far behind; `hearken events` has what it missed"
        );
        sent
    })
}
