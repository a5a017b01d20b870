//! How soon text lands, a shortcut acts, and a reply is heard.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use testbed::{Desktop, Field, Pill, RIGHT_CONTROL, SoundServer, decode};

use crate::score::{percentile, report, spread, verdict};
use crate::understanding::Desk;

const CLIPS: usize = 20;
const REQUESTS: [&str; 6] = [
    "set a timer for ten minutes",
    "what time is it",
    "turn the volume up",
    "remind me to call Ana tomorrow at 3",
    "switch to tasks mode",
    "what's on my to-do list",
];
const REPLIES: [&str; 4] = [
    "Timer set for ten minutes.",
    "You decided to launch on the twelfth of March, and to offer a free month to everyone who took part in the beta.",
    "The capital of Peru is Lima.",
    "Photosynthesis is the process by which plants turn sunlight and water into the sugar that they live on.",
];

/// Each clip is dictated into a terminal, and also given to the recogniser alone.
pub fn dictation(desk: &Desk) -> Result<()> {
    let (mut desktop, sound) = (Desktop::start()?, SoundServer::start()?);
    let product = desktop
        .serve(sound.serve(desk.product()?))?
        .with("HEARKEN_VOICES", "off");
    let field = Field::terminal(&mut desktop)?;
    product.json(&["start"])?;
    Pill::find(&desktop)?.wait_for("Idle")?;
    let mut files: Vec<_> = fs::read_dir(desk.shared.join("data/speech/librispeech-clean"))?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    files.sort();
    let clips = files
        .iter()
        .filter_map(|file| decode(file).ok())
        .filter(|clip| audio::seconds(clip.len()) < 8.0);
    let (mut whole, mut alone) = (Vec::new(), Vec::new());
    for clip in clips.take(CLIPS + 1) {
        desktop.input(&format!("keydown {RIGHT_CONTROL}"))?;
        sound.play(&clip)?.wait()?;
        let before = field.text().len();
        let released = desktop.release_right_control()?;
        while field.text().len() == before {
            ensure!(released.elapsed() < Duration::from_secs(30), "no text came");
            sleep(Duration::from_millis(1));
        }
        whole.push(released.elapsed().as_secs_f64());
        sleep(Duration::from_millis(500));

        let mut listener = product.spawn(&["listen", "-", "--hold"])?;
        listener.wait_for("ready")?;
        listener.feed_in_real_time(&clip)?;
        let ended = Instant::now();
        listener.finish()?;
        let (time, _) = listener
            .events
            .iter()
            .find(|(_, event)| event["type"] == "utterance")
            .context("nothing was heard")?;
        alone.push((*time - ended).as_secs_f64());
    }
    report(
        "the first dictation, from release to text",
        &format!("{:.0} ms", 1e3 * whole.remove(0)),
    );
    alone.remove(0);
    let extra = percentile(&whole, 50) - percentile(&alone, 50);
    let figure = format!(
        "{} at p50 / p95, and the recogniser alone {}",
        spread(&whole),
        spread(&alone)
    );
    verdict(
        "from key release to text in the field",
        &figure,
        "30 ms more",
        extra <= 0.03,
    );
    Ok(())
}

pub fn shortcuts(desk: &Desk) -> Result<()> {
    let sound = SoundServer::start()?;
    let (product, mut seconds) = (sound.serve(desk.product()?), Vec::new());
    product.json(&["do", REQUESTS[1]])?;
    for request in REQUESTS.iter().cycle().take(120) {
        let (began, mut command) = (Instant::now(), product.spawn(&["do", request])?);
        command.wait_for("reply")?;
        seconds.push(began.elapsed().as_secs_f64());
        command.finish()?;
    }
    let figure = format!("{} at p50 / p95", spread(&seconds));
    verdict(
        "from starting `hearken do` to a shortcut done",
        &figure,
        "20 ms",
        percentile(&seconds, 95) <= 0.02,
    );
    Ok(())
}

pub fn replies(desk: &Desk) -> Result<()> {
    for engine in ["system", "piper"] {
        let sound = SoundServer::start()?;
        let (product, mut seconds) = (
            sound
                .serve(desk.product()?)
                .with("HEARKEN_VOICE_ENGINE", engine),
            Vec::new(),
        );
        product.json(&["say", "Ready."])?;
        for reply in REPLIES.iter().cycle().take(12) {
            let mut ear = sound.overhear()?;
            let (began, mut command) = (Instant::now(), product.spawn(&["say", reply])?);
            seconds.push((ear.first_sound()? - began).as_secs_f64());
            command.finish()?;
            sleep(Duration::from_millis(300));
        }
        let figure = format!("{} at p50 / p95", spread(&seconds));
        verdict(
            &format!("from starting `hearken say` to sound, by {engine}"),
            &figure,
            "300 ms",
            percentile(&seconds, 95) <= 0.3,
        );
    }
    Ok(())
}
