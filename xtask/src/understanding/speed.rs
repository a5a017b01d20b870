//! How soon a to-do appears, and how fast a transcript goes in.

use std::fs;
use std::time::Instant;

use anyhow::Result;
use protocol::Segment;
use testbed::{Product, noise, speak};
use trainer::data::{Part, ami};

use super::Desk;
use crate::bench::usage;
use crate::score::{percentile, report, spread, verdict};

const CHORES: [&str; 6] = [
    "call the doctor",
    "call my sister",
    "water the garden",
    "pay the telephone bill",
    "answer the letter",
    "order the tickets",
];

/// AMI's meetings end to end, as one transcript of this many hours.
fn write_meeting(desk: &Desk, product: &Product, hours: f64) -> Result<usize> {
    let (mut segments, mut offset) = (Vec::new(), 0.0);
    for meeting in ami::meetings(&desk.shared, &[Part::Test])? {
        segments.extend(meeting.acts.iter().map(|act| Segment {
            text: act.text.clone(),
            start: offset + act.start,
            end: offset + act.end,
            speaker: Some(act.speaker.clone()),
            words: Vec::new(),
        }));
        offset += meeting.hours() * 3600.0;
    }
    segments.retain(|segment| segment.start < hours * 3600.0);
    fs::write(
        product.file("meeting.vtt"),
        transcript::write(&segments, transcript::Format::Vtt),
    )?;
    Ok(segments
        .iter()
        .map(|segment| segment.text.split(' ').count())
        .sum())
}

/// From the command's start, with no daemon running, to its end.
pub fn import(desk: &Desk) -> Result<()> {
    desk.product()?.json(&["models", "pull", "meaning"])?;
    for (hours, runs) in [(1.0, 5), (10.0, 1)] {
        let (mut seconds, mut words, mut megabytes) = (Vec::new(), 0, 0.0);
        for _ in 0..runs {
            let product = desk.product()?;
            words = write_meeting(desk, &product, hours)?;
            let began = Instant::now();
            product.json(&["import", "meeting.vtt"])?;
            seconds.push(began.elapsed().as_secs_f64());
            megabytes = usage::peak_megabytes(&product.processes()?)?;
        }
        let figure = format!(
            "{:.2} s for {words} words, {megabytes:.0} MB at most",
            percentile(&seconds, 50)
        );
        match runs {
            1 => report("ten hours' transcript", &figure),
            _ => verdict(
                "an hour's transcript",
                &figure,
                "5 s",
                percentile(&seconds, 50) <= 5.0,
            ),
        }
    }
    Ok(())
}

/// From an utterance's event to its to-do's, in live speech, with ten hours' to-dos on the list.
pub fn latency(desk: &Desk) -> Result<()> {
    let product = desk.product()?.with("HEARKEN_LANGUAGE", "en");
    write_meeting(desk, &product, 10.0)?;
    product.json(&["import", "meeting.vtt"])?;
    let mut listener = product.spawn(&["listen", "-"])?;
    listener.wait_for("ready")?;
    for day in ["tomorrow", "on Friday", "next week", "today"] {
        for chore in CHORES {
            listener.feed(
                &[
                    speak("en-us", &format!("Remind me to {chore} {day}."))?,
                    noise(1500, 0.001),
                ]
                .concat(),
            )?;
            listener.wait_for("utterance")?;
            // As in real speech, the next sentence is not there yet.
            std::thread::sleep(std::time::Duration::from_millis(300));
        }
    }
    listener.finish()?;
    let (mut said, mut seconds) = (None, Vec::new());
    for (time, event) in &listener.events {
        match event["type"].as_str() {
            Some("utterance") => said = Some(*time),
            Some("task") => seconds.extend(said.map(|said| (*time - said).as_secs_f64())),
            _ => {}
        }
    }
    let figure = format!("{} at p50 / p95, of {}", spread(&seconds), seconds.len());
    verdict(
        "a to-do after its words",
        &figure,
        "50 ms",
        percentile(&seconds, 95) <= 0.05,
    );
    Ok(())
}
