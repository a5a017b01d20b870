//! `listen -`.

use std::f32::consts::TAU;

use super::*;

fn listen(product: &Product, flags: &[&str], samples: &[f32]) -> Vec<Value> {
    let mut listening = product.spawn(&[&["listen", "-"], flags].concat()).unwrap();
    listening.feed(samples).unwrap();
    listening.finish().unwrap()
}

#[test]
fn speech_becomes_utterances_and_a_dated_to_do() {
    let product = hearken();
    let events = listen(
        &product,
        &["--at", AT],
        &[pause(2000), say(REMARK), pause(2000), say(REMINDER)].concat(),
    );
    assert_eq!(events[0]["type"], "ready");
    let utterances = of_type(&events, "utterance");
    assert_eq!(utterances.len(), 2, "{events:?}");
    assert!((1.5..2.3).contains(&utterances[0]["start"].as_f64().unwrap()));

    let task = of_type(&events, "task")[0];
    assert_eq!(
        (&task["title"], &task["due"]),
        (&"Call the doctor".into(), &"2027-03-04".into())
    );
    assert_eq!(task["source"]["quote"], utterances[1]["text"]);
    assert_eq!(task["source"]["origin"], "overheard");
    assert_eq!(
        product.json(&["search", "question"]).unwrap()[0]["text"],
        utterances[0]["text"]
    );
}

#[test]
fn words_appear_while_speaking_and_are_never_taken_back() {
    let product = hearken();
    let mut listening = product.spawn(&["listen", "-"]).unwrap();
    listening.wait_for("ready").unwrap();
    listening
        .feed_in_real_time(&say(
            "I think this is a very interesting question and the children are playing in the garden",
        ))
        .unwrap();
    listening.wait_for("partial").unwrap();
    let events = listening.finish().unwrap();
    let lines: Vec<_> = of_type(&events, "partial")
        .iter()
        .map(|event| event["text"].as_str().unwrap())
        .collect();
    assert!(
        lines.windows(2).all(|pair| pair[1].starts_with(pair[0])),
        "{lines:?}"
    );
    assert_has(&heard(&events), "playing in the garden");
}

#[test]
fn a_first_word_on_the_first_sample_is_heard_even_in_a_whisper() {
    let mut faint: Vec<_> = say(REMARK)
        .into_iter()
        .map(|sample| sample * 0.01)
        .collect();
    faint.drain(..faint.iter().position(|sample| sample.abs() > 1e-4).unwrap());
    assert_has(&heard(&listen(&hearken(), &[], &faint)), "i think this is");
}

#[test]
fn under_a_held_key_a_long_pause_does_not_cut() {
    let events = listen(
        &hearken(),
        &["--hold"],
        &[say(REMARK), pause(2500), say(REMINDER)].concat(),
    );
    assert_eq!(of_type(&events, "utterance").len(), 1);
    assert_has(&heard(&events), "interesting question");
    assert_has(&heard(&events), "call the doctor");
}

#[test]
fn speech_longer_than_the_window_loses_no_words_at_the_cuts() {
    let things = [
        "garden", "kitchen", "window", "table", "letter", "picture", "river", "mountain",
        "station", "market", "island", "hospital",
    ];
    let talk = things
        .map(|thing| format!("Yesterday morning we were talking about the {thing},"))
        .join(" ");
    let samples = say(&talk);
    assert!(samples.len() > audio::samples_in(31_000));
    let text = heard(&listen(&hearken(), &[], &samples));
    assert_eq!(
        text.matches("talking about").count(),
        things.len(),
        "{text}"
    );
}

#[test]
fn silence_noise_and_music_give_no_words_and_no_session() {
    let product = hearken().with("HEARKEN_VOCABULARY", "Kubernetes, Priya Raman");
    let note = |index: usize| {
        let (time, pitch) = (
            audio::seconds(index) as f32,
            [220.0, 277.0, 330.0, 440.0][index / 8000 % 4],
        );
        (1..5)
            .map(|k| (TAU * pitch * k as f32 * time).sin() / (8.0 * k as f32))
            .sum::<f32>()
    };
    let cough = [pause(500), noise(150, 0.6), pause(500)].concat();
    for sound in [
        vec![0.0; 48_000],
        pause(3000),
        noise(3000, 0.4),
        (0..96_000).map(note).collect(),
        cough,
    ] {
        for flags in [&[][..], &["--hold"]] {
            assert_eq!(heard(&listen(&product, flags, &sound)), "");
        }
    }
    assert!(product.json(&["session", "list"]).unwrap().is_empty());
}

#[test]
fn one_word_is_written_once() {
    let product = hearken();
    for word in ["yes", "hello", "computer"] {
        assert_eq!(
            heard(&listen(&product, &[], &say(word))).trim_end_matches(['.', '!', '?']),
            word
        );
    }
}

#[test]
fn the_vocabulary_decides_a_spelling() {
    let sentence = say("I had a long talk with Catherine this morning.");
    assert!(!heard(&listen(&hearken(), &[], &sentence)).contains("kathryn"));
    assert_has(
        &heard(&listen(
            &hearken().with("HEARKEN_VOCABULARY", "Kathryn"),
            &[],
            &sentence,
        )),
        "kathryn",
    );
}

#[test]
fn ctrl_c_keeps_the_sentence_under_way() {
    let product = hearken();
    let mut listening = product.spawn(&["listen", "-"]).unwrap();
    listening.wait_for("ready").unwrap();
    listening.feed(&say(REMINDER)).unwrap();
    listening.wait_for("partial").unwrap();
    listening.interrupt().unwrap();
    assert_has(&heard(&listening.wait().unwrap()), "remind me to call");
    assert_eq!(product.json(&["tasks", "list"]).unwrap().len(), 1);
}

#[test]
fn every_reported_utterance_survives_a_kill_in_mid_speech() {
    let product = hearken();
    let mut listening = product.spawn(&["listen", "-"]).unwrap();
    listening
        .feed(
            &[
                say(REMARK),
                pause(1500),
                say(REMINDER),
                pause(1500),
                say(REMARK),
            ]
            .concat(),
        )
        .unwrap();
    listening.wait_for("task").unwrap();
    listening.wait_for("partial").unwrap();
    product.kill(product.processes().unwrap()[0]).unwrap();
    assert_has(
        &listening.wait().unwrap_err().to_string(),
        "ended unexpectedly",
    );

    let reported: Vec<_> = listening
        .events
        .iter()
        .map(|(_, event)| event.clone())
        .filter(|event| event["seq"].is_i64())
        .collect();
    assert_eq!(reported.len(), 3);
    assert_eq!(product.json(&["events"]).unwrap(), reported);
    assert_eq!(
        product.json(&["events", "--after", "2"]).unwrap(),
        reported[2..]
    );
}

#[test]
fn a_killed_recogniser_costs_only_a_retry() {
    let product = hearken();
    let mut listening = product.spawn(&["listen", "-"]).unwrap();
    listening.wait_for("ready").unwrap();
    product.kill(product.processes().unwrap()[1]).unwrap();
    listening.feed(&say(REMARK)).unwrap();
    assert_has(&heard(&listening.finish().unwrap()), "interesting question");
    assert_eq!(
        product.processes().unwrap().len(),
        1,
        "the worker outlived its work"
    );
}

#[test]
fn speech_is_held_while_another_program_has_the_database_locked() {
    let product = hearken();
    let mut listening = product.spawn(&["listen", "-"]).unwrap();
    listening.wait_for("ready").unwrap();
    let other = rusqlite::Connection::open(product.file("home/hearken.db")).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    listening
        .feed(&[say(REMARK), pause(1500)].concat())
        .unwrap();
    let log = product.file("home/logs/hearken_rCURRENT.log");
    product
        .wait_until(|_| Ok(std::fs::read_to_string(&log)?.contains("is being held")))
        .unwrap();
    drop(other);
    assert_has(&heard(&listening.finish().unwrap()), "interesting question");
    assert!(!std::fs::read_to_string(log).unwrap().contains("question"));
}

#[test]
fn nothing_is_taken_in_while_paused_even_after_a_restart() {
    let product = hearken();
    product.json(&["pause"]).unwrap();
    product.json(&["stop"]).unwrap();
    let mut listening = product.spawn(&["listen", "-"]).unwrap();
    listening.feed(&say(REMARK)).unwrap();
    assert_has(
        &listening.finish().unwrap_err().to_string(),
        "left out during a pause",
    );
    assert!(product.json(&["events"]).unwrap().is_empty());
    product.json(&["resume"]).unwrap();
    assert_has(&heard(&listen(&product, &[], &say(REMARK))), "question");
}

#[test]
fn a_hesitation_loses_neither_the_to_do_nor_its_date() {
    let product = hearken();
    let parts = ["Remind me to", "call my sister", "tomorrow morning"]
        .map(|part| [say(part), pause(1200)].concat());
    let events = listen(&product, &["--at", AT], &parts.concat());
    assert_eq!(of_type(&events, "utterance").len(), 3);
    let tasks = product.json(&["tasks", "list"]).unwrap();
    assert_eq!(tasks.len(), 1, "{events:?}");
    assert_eq!(
        [&tasks[0]["title"], &tasks[0]["due"]],
        ["Call my sister", "2027-03-04"]
    );
}
