//! Listening to a virtual microphone: the delay of a sentence, and the cost of a quiet room.

use std::time::{Duration, Instant};

use anyhow::Result;
use testbed::{SoundServer, noise};

use super::usage::{megabytes, processor_seconds};
use crate::lab::Lab;
use crate::score::{report, spread, verdict};

const QUIET: Duration = Duration::from_secs(60);
/// Peaks of the room's own sound, at about -55 dB.
const ROOM: f32 = 0.003;

pub fn microphone(lab: &mut Lab) -> Result<()> {
    lab.with_peers()?;
    let server = SoundServer::start()?;
    let product = server.serve(lab.product()?);
    let mut listening = product.spawn(&["listen"])?;
    listening.wait_for("ready")?;

    let mut delays = Vec::new();
    for clip in lab
        .read_speech()?
        .iter()
        .step_by(4)
        .filter(|clip| clip.samples.len() <= audio::samples_in(10_000))
    {
        let end = lab.peers.marks(&clip.path)?.end;
        let began = Instant::now();
        server
            .play(&[clip.samples.clone(), noise(2_000, ROOM)].concat())?
            .wait()?;
        let last_word = began + Duration::from_secs_f64(audio::seconds(end));
        // A pause in the middle of a clip gives an utterance of its own.
        while listening
            .events
            .last()
            .is_none_or(|(time, _)| *time < last_word + Duration::from_millis(300))
        {
            listening.wait_for("utterance")?;
        }
        delays.extend(
            listening
                .events
                .last()
                .map(|(time, _)| (*time - last_word).as_secs_f64()),
        );
    }

    let mut room = server.play(&noise(QUIET.as_millis() as usize + 4_000, ROOM))?;
    std::thread::sleep(Duration::from_secs(3));
    let processes = [product.processes()?, vec![listening.id()]].concat();
    let before = processor_seconds(&processes)?;
    std::thread::sleep(QUIET);
    let share = 100.0 * (processor_seconds(&processes)? - before) / QUIET.as_secs_f64();
    let memory = megabytes(&processes)?;
    room.wait()?;

    println!("\nA microphone, with the daemon, its worker and `listen` running");
    report(
        "From the last word to its stored text, with the closing pause, p50 / p95",
        &spread(&delays),
    );
    verdict(
        "Processor in a quiet room afterwards",
        &format!("{share:.2}% of a core"),
        "under 1%",
        share < 1.0,
    );
    verdict(
        "Resident memory",
        &format!("{memory:.0} MB"),
        "under 250 MB",
        memory < 250.0,
    );
    Ok(())
}
