//! How well voices are told apart and recognised, and what that costs, through the real worker.

mod scenes;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use ::voices::{Person, Print, Room};
use anyhow::{Context, Result};
use audio::{Clip, Cutting, samples_in};
use protocol::{SpeechOptions, Window};
use speech::{Engine, Host, Urgency};

use scenes::{Reader, Scene};

/// The thresholds were chosen on the first readers, and on no speech by the others.
const TUNING: [&str; 3] = ["1688", "3080", "26"];
const HELD_OUT: [&str; 4] = ["367", "2033", "19", "2609"];
const LIVE: Cutting = Cutting::Live { pause_ms: 900 };

/// A turn as it was found: its print, and for how many seconds each person really speaks in it.
type Turn = (Option<Print>, BTreeMap<String, f64>);
/// Named people, whose ids are their places here.
type People = [(String, Print)];

pub fn run(shared: &Path, program: &Path) -> Result<()> {
    let speech = shared.join("data/speech");
    let readers = scenes::readers(&speech)?;
    let mut engine = start(program, Urgency::Background, true)?;
    let mut people = Vec::new();
    for (name, reader) in &readers {
        people.push((name.clone(), engine.enrol(&reader.enrolment)?));
    }

    let kitchen = testbed::decode(&speech.join("nonspeech/kitchen.flac"))?;
    let [tuning, held_out] =
        [&TUNING[..], &HELD_OUT].map(|cast| scenes::conversation(&readers, cast));
    let alone = |cast: &[&str]| {
        cast.iter()
            .map(|name| scenes::conversation(&readers, &[name]))
            .collect()
    };
    let meetings = |all: &[&[&str]]| -> Result<Vec<_>> {
        all.iter()
            .map(|excerpts| scenes::meeting(&speech, excerpts))
            .collect()
    };
    let sets = [
        ("Tuning: three readers", vec![tuning.clone()]),
        (
            "Tuning: the same in a kitchen",
            vec![tuning.in_noise(&kitchen)],
        ),
        (
            "Tuning: meetings",
            meetings(&[&["dev00", "dev01"], &["trn04"]])?,
        ),
        (
            "Tuning: strangers",
            scenes::strangers(&speech.join("fleurs"))?,
        ),
        ("Four readers", vec![held_out.clone()]),
        ("The same in a kitchen", vec![held_out.in_noise(&kitchen)]),
        ("Each of them alone", alone(&HELD_OUT)),
        ("A phone call", vec![scenes::phone_call(&speech)?]),
        ("Meetings", meetings(&[&["trn05"], &["trn06"], &["trn09"]])?),
        (
            "Strangers",
            scenes::strangers(&speech.join("commands-coffee"))?,
        ),
    ];
    // The people in the real conversations share a microphone, so they are the hardest strangers.
    let talks = sets.iter().flat_map(|(_, scenes)| scenes);
    for (name, samples) in talks
        .filter(|scene| scene.turns.len() > 1)
        .flat_map(Scene::solos)
    {
        if people.iter().all(|(known, _)| *known != name) {
            match engine.enrol(&samples) {
                Ok(print) => people.push((name, print)),
                Err(speech::Error::TooLittleSpeech { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
    let names: Vec<_> = people.iter().map(|(name, _)| name.as_str()).collect();
    println!("Enrolled: {}", names.join(", "));
    println!("Shares of speech time, in per cent\n");
    println!(
        "| Sound | Cut | Seconds | Right voice | No voice | Voices found, true | Named | Misnamed | Named as another, when not enrolled |"
    );
    for (name, scenes) in &sets {
        for (how, cutting) in [("recording", Cutting::Recording), ("live", LIVE)] {
            let mut tally = Tally::default();
            for scene in scenes {
                tally.add(&listen(&mut engine, scene, cutting)?, &people);
            }
            println!("| {name} | {how} | {tally} |");
        }
    }
    cost(program, &readers)
}

fn listen(engine: &mut Engine, scene: &Scene, cutting: Cutting) -> Result<Vec<Turn>> {
    let mut turns = Vec::new();
    for clips in speech::cut(&scene.samples, cutting).chunks(6) {
        for heard in engine.finish(clips.to_vec())? {
            for (part, print) in heard.by_speaker() {
                if let Some(segment) = part.whole() {
                    turns.push((print, scene.speakers_in(segment.start..segment.end)));
                }
            }
        }
    }
    Ok(turns)
}

/// Seconds in which one person speaks and words were heard, and counts of voices.
#[derive(Default)]
struct Tally {
    all: f64,
    right: f64,
    unplaced: f64,
    named: f64,
    misnamed: f64,
    mistaken: f64,
    found: usize,
    speakers: usize,
}

impl Tally {
    fn add(&mut self, turns: &[Turn], people: &People) {
        let mut shared = BTreeMap::<_, f64>::new();
        for (speaker, seconds, voice, name) in play(turns, people, None) {
            self.all += seconds;
            match voice {
                Some(voice) => *shared.entry((voice, speaker)).or_default() += seconds,
                None => self.unplaced += seconds,
            }
            match name {
                Some(name) if name == speaker => self.named += seconds,
                Some(_) => self.misnamed += seconds,
                None => {}
            }
        }
        self.found += shared
            .keys()
            .map(|(voice, _)| voice)
            .collect::<BTreeSet<_>>()
            .len();

        // Voices and speakers are paired one to one, those with most in common first.
        while let Some(((voice, speaker), seconds)) = shared
            .clone()
            .into_iter()
            .max_by(|a, b| a.1.total_cmp(&b.1))
        {
            self.right += seconds;
            shared.retain(|pair, _| pair.0 != voice && pair.1 != speaker);
        }

        let speakers: BTreeSet<_> = turns.iter().flat_map(|(_, truth)| truth.keys()).collect();
        self.speakers += speakers.len();
        for stranger in speakers {
            for (speaker, seconds, _, name) in play(turns, people, Some(stranger)) {
                if speaker == stranger && name.is_some() {
                    self.mistaken += seconds;
                }
            }
        }
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [right, unplaced, named, misnamed, mistaken] = [
            self.right,
            self.unplaced,
            self.named,
            self.misnamed,
            self.mistaken,
        ]
        .map(|seconds| 100.0 * seconds / self.all);
        let Self {
            all,
            found,
            speakers,
            ..
        } = self;
        write!(
            formatter,
            "{all:.0} | {right:.1} | {unplaced:.1} | {found}, {speakers} | {named:.1} | {misnamed:.1} | {mistaken:.1}"
        )
    }
}

/// Plays the turns to a room that knows everyone but `stranger`. Gives each true speaker's seconds
/// in each turn, with the voice and the name that the room answered at that moment.
fn play<'a>(
    turns: &'a [Turn],
    people: &'a People,
    stranger: Option<&String>,
) -> Vec<(&'a String, f64, Option<i64>, Option<&'a String>)> {
    let known = (0..)
        .zip(people)
        .filter(|(_, (name, _))| Some(name) != stranger);
    let known = known.map(|(id, (_, print))| Person {
        id,
        print: print.clone(),
    });
    let mut room = Room::new(Vec::new(), known.collect());
    let mut answers = Vec::new();
    for (print, truth) in turns {
        let (voice, person) = print.as_ref().and_then(|print| room.hear(print)).unzip();
        let name = person.flatten().map(|id| &people[id as usize].0);
        answers.extend(
            truth
                .iter()
                .map(|(speaker, seconds)| (speaker, *seconds, voice, name)),
        );
    }
    answers
}

/// Workers with and without voices take turns at the same clips, and each one's best time counts.
fn cost(program: &Path, readers: &BTreeMap<String, Reader>) -> Result<()> {
    let sentences = readers.values().flat_map(|reader| &reader.clips);
    let sentences = sentences.filter(|samples| samples.len() <= samples_in(10_000));
    let live = sentences
        .step_by(2)
        .map(|samples| speech::cut(samples, LIVE));
    let talk = speech::cut(
        &scenes::conversation(readers, &HELD_OUT).samples,
        Cutting::Recording,
    );
    let recording = talk.chunks(6).map(<[Clip]>::to_vec);
    println!();
    for (name, urgency, jobs) in [
        (
            "Live clips, with no closing pause",
            Urgency::Live,
            live.collect::<Vec<_>>(),
        ),
        ("A recording", Urgency::Background, recording.collect()),
    ] {
        let mut engines = [
            start(program, urgency, false)?,
            start(program, urgency, true)?,
        ];
        let mut totals = [0.0; 2];
        for clips in &jobs {
            let mut best = [f64::INFINITY; 2];
            for index in [0, 1].repeat(5) {
                let (clips, began) = (clips.clone(), Instant::now());
                engines[index].finish(clips)?;
                best[index] = best[index].min(began.elapsed().as_secs_f64());
            }
            totals = [0, 1].map(|index| totals[index] + best[index]);
        }
        let seconds = audio::seconds(jobs.iter().flatten().map(|clip| clip.samples.len()).sum());
        let [without, with] = totals.map(|total| 1000.0 * total / seconds);
        println!(
            "{name}: {without:.1} ms for each of {seconds:.0} s without voices, {with:.1} ms with them ({:+.1}%)",
            100.0 * (with / without - 1.0)
        );
    }
    Ok(())
}

fn start(program: &Path, urgency: Urgency, voices: bool) -> Result<Engine> {
    let host = Host {
        program: program.into(),
        ledger: Arc::new(testbed::Printed),
        may_send: Arc::new(|| false),
        report: Arc::new(|_| ControlFlow::Continue(())),
    };
    let options = SpeechOptions {
        model: "base".into(),
        language: None,
        threads: 2,
        vocabulary: Vec::new(),
        window: Window::Auto,
        pause_ms: 900,
        microphones: Vec::new(),
        service: None,
        voices,
        wake: None,
        llm: Box::default(),
    };
    let engine = Engine::start(host, &options, urgency)?;
    (engine.tells_voices() == voices)
        .then_some(engine)
        .context("the voice model is missing; run `hearken models pull voices`")
}
