//! Voices through the real worker and the real models, on synthesised speech.
#![expect(clippy::unwrap_used, reason = "tests")]

use std::f64::consts::TAU;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::process::Command;
use std::sync::{Arc, mpsc};

use audio::{Clip, Cutting, samples_in};
use hearken_speech::{self as speech, Catalogue, Engine, Error, Host, Urgency};
use protocol::{Event, Service, SpeechOptions, Window};
use testbed::speak;
use voices::{Effort, Encoder, Person, Print, Room};

const MAN: &str = "en-us+m3";
const WOMAN: &str = "en-us+f4";
const LONG: &str = "The weather will be warm and dry for most of the week. We should go for a \
    walk by the river before dinner. After that we can read the paper and write some letters.";
const QUESTION: &str = "Could you please send me the report about the new building tomorrow?";
const ANSWER: &str = "Of course, I will send it to you first thing in the morning.";

/// The engine starts this very program with the worker's command, which selects this test.
#[test]
fn recogniser() {
    if std::env::args().skip(1).eq([speech::WORKER_COMMAND]) && !io::stdin().is_terminal() {
        speech::serve().unwrap();
    }
}

struct Unrecorded;

impl models::network::Ledger for Unrecorded {
    fn open(&self, _: &str, _: &str) -> io::Result<i64> {
        Ok(0)
    }

    fn close(&self, _: i64, _: &str) {}
}

fn host() -> Host {
    Host {
        program: std::env::current_exe().unwrap(),
        ledger: Arc::new(Unrecorded),
        may_send: Arc::new(|| true),
        report: Arc::new(|_| ControlFlow::Continue(())),
    }
}

fn options(model: &str) -> SpeechOptions {
    SpeechOptions {
        model: model.into(),
        language: Some("en".into()),
        threads: 2,
        vocabulary: Vec::new(),
        window: Window::Auto,
        pause_ms: 900,
        microphones: Vec::new(),
        service: None,
        voices: true,
        wake: None,
        llm: Box::default(),
    }
}

fn engine(options: &SpeechOptions) -> Engine {
    Engine::pull(host(), &self::options("voices")).unwrap();
    Engine::start(host(), options, Urgency::Live).unwrap()
}

fn clip(turns: &[(&str, &str)]) -> Clip {
    let samples: Vec<_> = turns
        .iter()
        .flat_map(|(voice, text)| speak(voice, text).unwrap())
        .collect();
    let [mut clip] = speech::cut(&samples, Cutting::Recording)
        .try_into()
        .unwrap();
    clip.start += samples_in(60_000);
    clip
}

/// `buzz.txt` is what the published float weights give in numpy, with librosa's mel filters.
#[test]
fn the_network_agrees_with_its_reference() {
    Engine::pull(host(), &options("voices")).unwrap();
    let path = models::Cache::locate()
        .unwrap()
        .path(&format!("voices.v{}", voices::FORMAT));
    let sample = |index: usize| {
        let time = audio::seconds(index);
        let phase = TAU * (120.0 * time + 3.0 * (TAU * 1.5 * time).sin());
        let harmonic = |k: f64| (k * phase).sin() / k * (1.2 + (0.9 * k + 7.0 * time).sin());
        0.05 * (1..=30).map(f64::from).map(harmonic).sum::<f64>() as f32
    };
    let buzz: Vec<_> = (0..samples_in(1_600)).map(sample).collect();
    let soft: Vec<_> = buzz.iter().map(|sample| sample / 100.0).collect();
    let values = include_str!("buzz.txt").split_whitespace();
    let values: Vec<f32> = values.map(|value| value.parse().unwrap()).collect();
    let expected = Print::new(&values.try_into().unwrap(), 1.6).unwrap();

    // Other sounds share the batch, and must leave no mark.
    let (silence, broken) = (vec![0.0; buzz.len()], vec![f32::NAN; buzz.len()]);
    let sounds = [
        &buzz[..9_000],
        &buzz,
        &soft,
        &silence,
        &broken,
        &buzz[..900],
        &[],
    ];
    let prints = Encoder::open(&path).unwrap().prints(&sounds, Effort::Full);
    for print in &prints[1..3] {
        let similarity = print.as_ref().unwrap().similarity(&expected);
        assert!(similarity > 0.99, "{similarity}");
    }
    assert!(prints[3..].iter().all(Option::is_none));
}

#[test]
fn a_clip_is_split_where_the_speaker_changes_and_the_enrolled_one_is_named() {
    let mut engine = engine(&options("base"));
    let print = engine.enrol(&speak(WOMAN, LONG).unwrap()).unwrap();
    let clip = clip(&[(MAN, QUESTION), (WOMAN, ANSWER)]);
    let early = engine.early(clip.clone()).unwrap().heard;
    for heard in engine.finish(vec![clip]).unwrap().into_iter().chain(early) {
        let mut room = Room::new(
            Vec::new(),
            vec![Person {
                id: 7,
                print: print.clone(),
            }],
        );
        let turns = heard.by_speaker();
        let who = turns.iter().map(|(_, print)| room.hear(print.as_ref()?));
        assert_eq!(
            who.collect::<Vec<_>>(),
            [Some((1, None)), Some((2, Some(7)))]
        );
        assert!(turns[1].0.whole().unwrap().text.starts_with("Of course"));
    }
}

#[test]
fn a_word_or_a_noise_is_too_little_to_enrol() {
    let mut engine = engine(&options("base"));
    for samples in [
        speak(MAN, "Hello there.").unwrap(),
        testbed::noise(10_000, 0.1),
        Vec::new(),
    ] {
        assert!(matches!(
            engine.enrol(&samples),
            Err(Error::TooLittleSpeech { .. })
        ));
    }
}

#[test]
fn with_voices_off_there_are_words_and_no_prints() {
    let mut engine = engine(&SpeechOptions {
        voices: false,
        ..options("base")
    });
    let heard = engine
        .finish(vec![clip(&[(MAN, QUESTION)])])
        .unwrap()
        .remove(0);
    assert!(matches!(&heard.by_speaker()[..], [(heard, None)] if !heard.words.is_empty()));
    assert!(matches!(engine.enrol(&[]), Err(Error::NoVoices)));
}

#[test]
fn what_a_service_heard_gets_a_print_here() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let service = Service {
        url: format!("http://{}", server.server_addr()),
        model: "any".into(),
        key: None,
    };
    std::thread::spawn(move || {
        let mut request = server.recv().unwrap();
        io::copy(request.as_reader(), &mut io::sink()).unwrap();
        request.respond(tiny_http::Response::from_string(
            r#"{"text": "From afar."}"#,
        ))
    });
    let mut engine = engine(&SpeechOptions {
        service: Some(service),
        ..options("base")
    });
    let heard = engine
        .finish(vec![clip(&[(MAN, QUESTION)])])
        .unwrap()
        .remove(0);
    let [(heard, print)] = heard.by_speaker().try_into().unwrap();
    assert_eq!(heard.whole().unwrap().text, "From afar.");
    assert!(print.unwrap().seconds() > 2.0);
}

#[test]
fn the_voice_model_is_listed_but_cannot_transcribe() {
    Engine::pull(host(), &options("voices")).unwrap();
    let catalogue = Catalogue::open().unwrap();
    let listed = catalogue
        .list(&catalogue.choose("base", 1).unwrap())
        .pop()
        .unwrap();
    assert!(listed.name == "voices" && listed.installed && !listed.selected);
    let started = Engine::start(host(), &options("voices"), Urgency::Live);
    assert!(matches!(started, Err(Error::NotForWords)));
}

/// Runs itself again with no Python, and a cache whose voice model is damaged.
#[test]
fn without_pip_speech_goes_on_after_one_warning() {
    const AGAIN: &str = "TEST_WITHOUT_PIP";
    if std::env::var_os(AGAIN).is_none() {
        Engine::pull(host(), &options("base")).unwrap();
        let (cache, whisper) = (
            tempfile::tempdir().unwrap(),
            format!("whisper-base.v{}", whisper::FORMAT),
        );
        let shared = std::path::absolute(models::Cache::locate().unwrap().path(&whisper)).unwrap();
        std::os::unix::fs::symlink(shared, cache.path().join(whisper)).unwrap();
        std::fs::write(
            cache.path().join(format!("voices.v{}", voices::FORMAT)),
            "damaged",
        )
        .unwrap();
        let mut again = Command::new(host().program);
        again.arg("without_pip").env(AGAIN, "1");
        again
            .env("HEARKEN_MODELS", cache.path())
            .env("PATH", cache.path());
        return assert!(again.status().unwrap().success());
    }
    let (sender, events) = mpsc::channel();
    let report = move |event| {
        sender.send(event).unwrap();
        ControlFlow::Continue(())
    };
    let host = Host {
        report: Arc::new(report),
        ..host()
    };
    for _ in 0..2 {
        let engine = Engine::start(host.clone(), &options("base"), Urgency::Live).unwrap();
        assert!(!engine.tells_voices());
    }
    let events: Vec<_> = events.try_iter().collect();
    assert!(
        matches!(&events[..], [Event::Warning { message }] if message.contains("models pull voices"))
    );
    assert!(matches!(
        Engine::pull(host, &options("voices")),
        Err(Error::Package(_))
    ));
}
