//! A long recording: all the read speech, end to end.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use testbed::{Product, write_wav};

use super::{ERROR_MARGIN, live};
use crate::lab::Lab;
use crate::score::{Errors, percentile, report, spread, verdict};

const ROUNDS: usize = 3;

/// Writes `long.wav`, and returns its text and its length in seconds.
fn record(lab: &Lab, product: &Product, copies: usize) -> Result<(String, f64)> {
    let clips = lab.read_speech()?;
    let samples: Vec<_> = clips
        .iter()
        .flat_map(|clip| &clip.samples)
        .copied()
        .collect();
    write_wav(&product.file("long.wav"), &samples.repeat(copies))?;
    let texts: Vec<_> = clips.iter().map(|clip| clip.text.as_str()).collect();
    Ok((texts.join(" "), audio::seconds(samples.len())))
}

pub fn long(lab: &mut Lab) -> Result<()> {
    let product = lab.product()?;
    let (said, length) = record(lab, &product, 1)?;
    let mut commands = vec![("Hearken", product.command(&["transcribe", "long.wav"]))];
    if lab.with_peers()? {
        commands.push((
            "batched faster-whisper",
            lab.peers.batched(&product.file("long.wav")),
        ));
    }
    let mut results = vec![(Vec::new(), Errors::default()); commands.len()];
    for _ in 0..ROUNDS {
        // Hearken's time includes starting its daemon.
        product.json(&["stop"])?;
        for ((_, command), (seconds, errors)) in commands.iter_mut().zip(&mut results) {
            let (heard, elapsed) = time(command)?;
            seconds.push(elapsed);
            lab.score(errors, &said, &heard)?;
        }
    }

    println!("\nA recording of {length:.0} s, whole process, median of {ROUNDS}");
    let figures: Vec<_> = results
        .iter()
        .map(|(seconds, errors)| (percentile(seconds, 50), errors.percent()))
        .collect();
    for ((name, _), (seconds, errors)) in commands.iter().zip(&figures) {
        report(name, &format!("{seconds:.1} s, {errors:.2}%"));
    }
    if let [ours, theirs] = figures[..] {
        let (ratio, gap) = (theirs.0 / ours.0, ours.1 - theirs.1);
        verdict(
            "Speed",
            &format!("{ratio:.1} times faster"),
            "2",
            ratio >= 2.0,
        );
        verdict(
            "Error rate",
            &format!("{gap:+.2} points"),
            "+0.5",
            gap <= ERROR_MARGIN,
        );
    }
    Ok(())
}

fn time(command: &mut Command) -> Result<(String, f64)> {
    let began = Instant::now();
    let output = command.output()?;
    ensure!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok((
        String::from_utf8(output.stdout)?,
        began.elapsed().as_secs_f64(),
    ))
}

/// Live speech while an import is running.
pub fn contention(lab: &mut Lab) -> Result<()> {
    let product = lab.product()?;
    record(lab, &product, 12)?;
    let mut clips = lab.clips(&["librispeech-clean"])?;
    clips.truncate(8);
    let measure = || -> Result<Vec<f64>> {
        clips
            .iter()
            .map(|clip| Ok(live::at_once(&product, &clip.samples)?.seconds))
            .collect()
    };
    let alone = measure()?;
    let mut import = product.spawn(&["import", "long.wav"])?;
    import.wait_for("utterance")?;
    let beside = measure()?;
    ensure!(
        product.status()?["files"] != serde_json::json!([]),
        "the import ended too soon"
    );
    println!("\nA finished clip through `listen -`, p50 / p95");
    report("Alone", &spread(&alone));
    report("During an import", &spread(&beside));
    Ok(())
}
