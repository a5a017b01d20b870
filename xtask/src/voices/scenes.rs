//! Sound in which it is known who speaks when.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use audio::samples_in;

use crate::corpus::{self, Clip};

/// Each reader's first clips are for enrolment, and the rest for conversations.
const ENROLMENT: usize = samples_in(12_000);
/// Turns of made-up conversations have about these lengths in turn, with these pauses after them.
const TURNS_MS: [usize; 7] = [6_000, 2_500, 9_000, 4_000, 1_500, 12_000, 3_000];
const PAUSES_MS: [usize; 5] = [300, 1_200, 0, 600, 2_500];

#[derive(Clone, Default)]
pub struct Scene {
    pub samples: Vec<f32>,
    /// Speakers and their seconds. They may overlap.
    pub turns: Vec<(String, Range<f64>)>,
}

impl Scene {
    fn add(&mut self, speaker: &str, samples: &[f32], pause_ms: usize) {
        let start = audio::seconds(self.samples.len());
        self.samples.extend(samples);
        let end = audio::seconds(self.samples.len());
        self.turns.push((speaker.into(), start..end));
        self.samples.extend(vec![0.0; samples_in(pause_ms)]);
    }

    /// The seconds of `span` in which one person alone speaks, for each who does.
    pub fn speakers_in(&self, span: Range<f64>) -> BTreeMap<String, f64> {
        const STEP: f64 = 0.01;
        let mut seconds = BTreeMap::new();
        for step in (span.start / STEP) as usize..(span.end / STEP) as usize {
            if let Some(speaker) = self.only_speaker(step as f64 * STEP) {
                *seconds.entry(speaker.clone()).or_default() += STEP;
            }
        }
        seconds
    }

    /// All that each person says while nobody else speaks.
    pub fn solos(&self) -> BTreeMap<String, Vec<f32>> {
        const STEP: usize = samples_in(10);
        let mut solos = BTreeMap::<_, Vec<_>>::new();
        for (index, samples) in self.samples.chunks(STEP).enumerate() {
            if let Some(speaker) = self.only_speaker(audio::seconds(index * STEP)) {
                solos.entry(speaker.clone()).or_default().extend(samples);
            }
        }
        solos
    }

    fn only_speaker(&self, second: f64) -> Option<&String> {
        let mut speaking = self.turns.iter().filter(|(_, turn)| turn.contains(&second));
        let (speaker, _) = speaking.next()?;
        speaking.next().is_none().then_some(speaker)
    }

    /// With `noise` 10 dB below it.
    pub fn in_noise(&self, noise: &[f32]) -> Self {
        let gain = audio::decibels(&self.samples) - audio::decibels(noise) - 10.0;
        let gain = 10_f32.powf(gain / 20.0);
        let pairs = self.samples.iter().zip(noise.iter().cycle());
        Self {
            samples: pairs.map(|(sample, noise)| sample + gain * noise).collect(),
            turns: self.turns.clone(),
        }
    }
}

#[derive(Default)]
pub struct Reader {
    pub enrolment: Vec<f32>,
    pub clips: Vec<Vec<f32>>,
}

pub fn readers(speech: &Path) -> Result<BTreeMap<String, Reader>> {
    let mut readers = BTreeMap::<_, Reader>::new();
    for folder in ["librispeech-clean", "librispeech-other"] {
        for clip in corpus::read(&speech.join(folder), 1)? {
            let reader = readers.entry(clip.speaker).or_default();
            if reader.enrolment.len() < ENROLMENT {
                reader.enrolment.extend(clip.samples);
            } else {
                reader.clips.push(clip.samples);
            }
        }
    }
    Ok(readers)
}

/// These readers take turns until they have no more to say. A turn may end in mid-sentence.
pub fn conversation(readers: &BTreeMap<String, Reader>, cast: &[&str]) -> Scene {
    let script = |name: &&str| Some((name.to_string(), readers.get(*name)?.clips.concat()));
    let mut scripts: VecDeque<_> = cast.iter().filter_map(script).collect();
    let mut scene = Scene::default();
    while let Some((speaker, mut samples)) = scripts.pop_front() {
        let turn = scene.turns.len();
        let rest = samples.split_off(quiet_spot(&samples, TURNS_MS[turn % TURNS_MS.len()]));
        scene.add(&speaker, &samples, PAUSES_MS[turn % PAUSES_MS.len()]);
        if !rest.is_empty() {
            scripts.push_back((speaker, rest));
        }
    }
    scene
}

/// The quietest moment within half a second of this time, or the end.
fn quiet_spot(samples: &[f32], milliseconds: usize) -> usize {
    let level = |spot: usize| {
        let around = samples.get(spot - samples_in(50)..spot + samples_in(50))?;
        Some((spot, audio::decibels(around)))
    };
    let spots = (milliseconds - 500..milliseconds + 500)
        .step_by(20)
        .map(samples_in);
    let quietest = spots.filter_map(level).min_by(|a, b| a.1.total_cmp(&b.1));
    quietest.map_or(samples.len(), |(spot, _)| spot)
}

/// Each clip is a scene of its own, by somebody whom nobody knows.
pub fn strangers(folder: &Path) -> Result<Vec<Scene>> {
    let scene = |clip: Clip| {
        let mut scene = Scene::default();
        scene.add("stranger", &clip.samples, 0);
        scene
    };
    Ok(corpus::read(folder, 1)?.into_iter().map(scene).collect())
}

pub fn phone_call(speech: &Path) -> Result<Scene> {
    let mut scene = Scene {
        samples: testbed::decode(&speech.join("conversation/phone-call.flac"))?,
        turns: Vec::new(),
    };
    for row in std::fs::read_to_string(speech.join("conversation/phone-call.stm"))?.lines() {
        if let [_, _, speaker, start, end, ..] = row.split(' ').collect::<Vec<_>>()[..] {
            scene
                .turns
                .push((speaker.into(), start.parse()?..end.parse()?));
        }
    }
    Ok(scene)
}

/// The named excerpts, one after another.
pub fn meeting(speech: &Path, excerpts: &[&str]) -> Result<Scene> {
    let rows = std::fs::read_to_string(speech.join("meeting-ami/turns.rttm"))
        .context("the meetings' turns are missing")?;
    let mut scene = Scene::default();
    for excerpt in excerpts {
        let offset = audio::seconds(scene.samples.len());
        let path = speech.join(format!("meeting-ami/{excerpt}.flac"));
        scene.samples.extend(testbed::decode(&path)?);
        for row in rows.lines() {
            if let [_, file, _, start, length, _, _, speaker, ..] =
                row.split(' ').collect::<Vec<_>>()[..]
                && file == *excerpt
            {
                let start = offset + start.parse::<f64>()?;
                scene
                    .turns
                    .push((speaker.into(), start..start + length.parse::<f64>()?));
            }
        }
    }
    Ok(scene)
}
