//! Clips of up to ten seconds, each cut off at its last word.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Context, Result};
use testbed::write_wav;

use super::{ERROR_MARGIN, live};
use crate::lab::Lab;
use crate::peers::{ENGINES, Timed};
use crate::score::{Errors, percentile, report, spread, verdict};

const RELEASED: &str = "Hearken, from closing the input";
const FINISHED: &str = "Hearken, a finished clip";
const COMMAND: &str = "Hearken, the whole `transcribe` command";

#[derive(Default)]
struct Tally {
    seconds: Vec<f64>,
    errors: Errors,
}

pub fn clips(lab: &mut Lab) -> Result<()> {
    let engines = if lab.with_peers()? { &ENGINES[..] } else { &[] };
    let product = lab.product()?;
    let file = product.file("clip.wav");
    let mut clips = lab.read_speech()?;
    clips.retain(|clip| clip.samples.len() <= audio::samples_in(10_000));
    for engine in engines {
        lab.peers
            .transcribe(engine, &clips.first().context("no clips")?.path)?;
    }

    let mut tallies = BTreeMap::<&str, Tally>::new();
    let (mut delays, mut busy, mut speaking, mut rewrites) = (Vec::new(), 0.0, 0.0, 0);
    let mut first_errors = Errors::default();
    for clip in &clips {
        let marks = lab.peers.marks(&clip.path)?;
        let samples = &clip.samples[..marks.end];
        write_wav(&file, samples)?;
        let spoken = live::in_real_time(&product, samples)?;
        delays.extend(spoken.delays(&marks.words));
        lab.score(&mut first_errors, &clip.text, &spoken.first_impression())?;
        busy += spoken.processor_seconds;
        speaking += audio::seconds(samples.len());
        rewrites += spoken.rewrites;

        let mut results = vec![
            (RELEASED, spoken.result),
            (FINISHED, live::at_once(&product, samples)?),
        ];
        let began = Instant::now();
        let text = String::from_utf8(product.output(&["transcribe", "clip.wav"])?.stdout)?;
        results.push((
            COMMAND,
            Timed {
                text,
                seconds: began.elapsed().as_secs_f64(),
            },
        ));
        for engine in engines {
            results.push((engine, lab.peers.transcribe(engine, &file)?));
        }
        for (name, result) in results {
            let tally = tallies.entry(name).or_default();
            tally.seconds.push(result.seconds);
            lab.score(&mut tally.errors, &clip.text, &result.text)?;
        }
    }

    println!("\n{} clips, p50 / p95 and word error rate", clips.len());
    for (name, tally) in &tallies {
        report(
            name,
            &format!("{}, {:.2}%", spread(&tally.seconds), tally.errors.percent()),
        );
    }
    compare(&tallies, RELEASED, [10.0, 5.0]);
    compare(&tallies, FINISHED, [5.0, 5.0]);
    let in_time = delays.iter().filter(|delay| **delay <= 0.4).count() * 100 / delays.len().max(1);
    let figure = format!("{}, {in_time}% within 400 ms", spread(&delays));
    verdict(
        "From a word's end to the screen",
        &figure,
        "400 ms, at p50",
        percentile(&delays, 50) <= 0.4,
    );
    verdict(
        "Processor while speech lasts",
        &format!("{:.2} cores", busy / speaking),
        "under 0.5",
        busy / speaking < 0.5,
    );
    verdict(
        "Partial lines that changed a shown word",
        &rewrites.to_string(),
        "none",
        rewrites == 0,
    );
    report(
        "Error rate of the words as first shown",
        &format!("{:.2}%", first_errors.percent()),
    );
    Ok(())
}

/// Against the fastest peer, at the better error rate of that peer's settings.
fn compare(tallies: &BTreeMap<&str, Tally>, ours: &str, targets: [f64; 2]) {
    let peers = || tallies.iter().filter(|(name, _)| ENGINES.contains(name));
    let median = |tally: &Tally| percentile(&tally.seconds, 50);
    let Some((best, theirs)) = peers().min_by(|a, b| median(a.1).total_cmp(&median(b.1))) else {
        return;
    };
    let ratios =
        [50, 95].map(|p| percentile(&theirs.seconds, p) / percentile(&tallies[ours].seconds, p));
    let figure = format!(
        "{:.1} / {:.1} times faster than {best}",
        ratios[0], ratios[1]
    );
    verdict(
        ours,
        &figure,
        &format!("{} / {}", targets[0], targets[1]),
        ratios[0] >= targets[0] && ratios[1] >= targets[1],
    );

    let same_peer = peers().filter(|(name, _)| name.split(',').next() == best.split(',').next());
    let lowest = same_peer
        .map(|(_, tally)| tally.errors.percent())
        .fold(f64::INFINITY, f64::min);
    let gap = tallies[ours].errors.percent() - lowest;
    verdict(
        "  its error rate against that peer",
        &format!("{gap:+.2} points"),
        "+0.5",
        gap <= ERROR_MARGIN,
    );
}
