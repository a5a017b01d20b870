//! One clip through `listen -`.

use std::time::Instant;

use anyhow::Result;
use testbed::{Product, Running, text_of};

use super::usage::processor_seconds;
use crate::peers::Timed;
use crate::score::matches;

pub struct Spoken {
    /// Timed from closing the input.
    pub result: Timed,
    pub processor_seconds: f64,
    /// Each word that was shown, and how many seconds into the clip it first was.
    shown: Vec<(String, f64)>,
    /// Partial lines that did not extend the one before.
    pub rewrites: usize,
}

impl Spoken {
    /// The words as they first appeared.
    pub fn first_impression(&self) -> String {
        self.shown
            .iter()
            .map(|(word, _)| word.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// For each word that both heard: from its end until it was on the screen.
    pub fn delays(&self, ends: &[(String, f64)]) -> Vec<f64> {
        let bare = |words: &[(String, f64)]| -> Vec<String> {
            words
                .iter()
                .map(|(word, _)| {
                    word.to_lowercase()
                        .replace(|letter: char| !letter.is_alphanumeric(), "")
                })
                .collect()
        };
        let pairs = matches(&bare(ends), &bare(&self.shown));
        pairs
            .into_iter()
            .map(|(said, shown)| self.shown[shown].1 - ends[said].1)
            .collect()
    }
}

/// Feeds it as it is spoken, and closes the input on the last sample.
pub fn in_real_time(product: &Product, samples: &[f32]) -> Result<Spoken> {
    let mut listening = ready(product)?;
    let processes = [product.processes()?, vec![listening.id()]].concat();
    let before = processor_seconds(&processes)?;
    let began = listening.feed_in_real_time(samples)?;
    let closed = Instant::now();
    // Reading this is quick, and counts against Hearken.
    let used = processor_seconds(&processes).map_or(f64::NAN, |after| after - before);
    let result = conclude(&mut listening, closed)?;

    let (mut shown, mut line, mut rewrites) = (Vec::new(), "", 0);
    for (time, event) in &listening.events {
        let Some(text) = event["text"].as_str() else {
            continue;
        };
        let fresh = text
            .split_whitespace()
            .skip(line.split_whitespace().count());
        shown.extend(fresh.map(|word| (word.to_owned(), (*time - began).as_secs_f64())));
        let is_partial = event["type"] == "partial";
        rewrites += usize::from(is_partial && !text.starts_with(line));
        line = if is_partial { text } else { "" };
    }
    Ok(Spoken {
        result,
        processor_seconds: used,
        shown,
        rewrites,
    })
}

/// Feeds it all at once, and times from the first sample.
pub fn at_once(product: &Product, samples: &[f32]) -> Result<Timed> {
    let mut listening = ready(product)?;
    let began = Instant::now();
    listening.feed(samples)?;
    conclude(&mut listening, began)
}

fn ready(product: &Product) -> Result<Running> {
    let mut listening = product.spawn(&["listen", "-"])?;
    listening.wait_for("ready")?;
    Ok(listening)
}

fn conclude(listening: &mut Running, since: Instant) -> Result<Timed> {
    let text = text_of(&listening.finish()?, "utterance");
    let last = listening
        .events
        .iter()
        .rfind(|(_, event)| event["type"] == "utterance");
    let ended = last
        .map(|(time, _)| *time)
        .filter(|time| *time > since)
        .unwrap_or_else(Instant::now);
    Ok(Timed {
        text,
        seconds: (ended - since).as_secs_f64(),
    })
}
