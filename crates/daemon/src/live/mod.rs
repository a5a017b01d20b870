//! Live speech. An ear puts clips into a spool, and on another thread a scribe takes them out.

mod ear;
mod pace;
mod scribe;
mod spool;

use std::io::Read;
use std::net::Shutdown;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, ensure};
use audio::Cutting;
use protocol::{Activity, Event, Microphone, Moment, SpeechOptions};
use speech::Urgency;

pub use ear::Ear;
pub use pace::Pace;
pub use scribe::{MICROPHONE, Scribe};
pub use spool::{Spool, WhenFull, Work};

use crate::client::{Client, Input};
use crate::daemon::Daemon;
use crate::logs::INTERNAL_ERROR;

/// Listens to the samples that a client sends, until they end.
pub fn listen(
    daemon: &Arc<Daemon>,
    client: &Client,
    input: Input,
    options: &SpeechOptions,
    at: Option<Moment>,
    held: bool,
) -> Result<()> {
    // Under a held key nothing needs waking.
    let options = &SpeechOptions {
        wake: options.wake.clone().filter(|_| !held),
        ..options.clone()
    };
    let engine = daemon.engine(options, Urgency::Live, client.reporter())?;
    daemon.encoders.model_or_warn(&client.reporter());
    let ready = Event::Ready {
        model: Some(engine.model().into()),
    };
    let cutting = if held {
        Cutting::Held
    } else {
        Cutting::Live {
            pause_ms: options.pause_ms as usize,
        }
    };
    let spool = Arc::new(Spool::new(cutting, WhenFull::Wait, at));
    let socket = input.get_ref().try_clone()?;
    let scribe = Scribe::new(
        daemon,
        "stdin",
        options,
        engine,
        Arc::clone(&spool),
        Arc::new(client.reporter()),
    );

    let (missed, reading) = thread::scope(|scope| {
        let reader = scope.spawn(|| {
            let ear = Ear::new(spool);
            client
                .send(&ready)
                .and_then(|()| read(daemon, client, input, ear))
        });
        let missed = scribe.run();
        // If the scribe gave up, this is what ends the reader.
        let _ = socket.shutdown(Shutdown::Read);
        (missed, reader.join())
    });
    let missed = missed?;
    ensure!(
        missed == 0,
        "{missed} stretches of speech could not be transcribed; `hearken doctor` may say why"
    );
    reading.ok().context(INTERNAL_ERROR)?
}

/// Fails if some of the input went unheard.
fn read(daemon: &Daemon, client: &Client, mut input: Input, mut ear: Ear) -> Result<()> {
    let _busy = daemon
        .face
        .busy(Activity::Listening, Some("to another program".into()));
    let (mut bytes, mut kept) = (vec![0; 1 << 18], 0);
    let (mut was_paused, mut skipped) = (false, 0);
    while let Ok(count @ 1..) = input.read(&mut bytes[kept..]) {
        let filled = kept + count;
        let samples: Vec<_> = audio::from_s16le(&bytes[..filled]).collect();
        // A read can end in the middle of a sample.
        (bytes[0], kept) = (bytes[filled - 1], filled % 2);

        let paused = daemon.paused.is_set();
        let news = if paused {
            ear.skip(samples.len(), None);
            skipped += samples.len();
            (!was_paused).then_some(Event::Microphone(Microphone::Paused))
        } else {
            ear.hear(&samples)
        };
        was_paused = paused;
        if let Some(event) = news {
            daemon.face.tell(&event);
            // A client that has gone sends no more either.
            let _ = client.send(&event);
        }
    }
    ensure!(
        !daemon.stopping.is_set(),
        "Hearken was stopped before the input ended; what came before is stored"
    );
    let seconds = audio::seconds(skipped);
    ensure!(
        skipped == 0,
        "{seconds:.1} s of the input were left out during a pause; `hearken resume` ends one"
    );
    Ok(())
}
