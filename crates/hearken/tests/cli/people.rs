//! `people`, with the real voice model.

use testbed::write_wav;

use super::forgetting::traces;
use super::sessions::speak_to;
use super::*;

const FIRST: &str = "The children are playing in the garden, and I think this is a very interesting question for all of us.";
const SECOND: &str = "We walked along the river for a long time, and then we came home and had something to eat together.";

fn speakers(events: &[Value]) -> Vec<&str> {
    let mut speakers: Vec<_> = of_type(events, "utterance")
        .iter()
        .filter_map(|event| event["speaker"].as_str())
        .collect();
    speakers.dedup();
    speakers
}

#[test]
fn voices_are_told_apart_named_recognised_and_deleted() {
    let product = hearken();
    let (man, woman) = (
        |text| speak("en-us", text).unwrap(),
        |text| speak("en-us+f5", text).unwrap(),
    );
    write_wav(
        &product.file("talk.wav"),
        &[
            man(FIRST),
            pause(1500),
            woman(SECOND),
            pause(1500),
            man(SECOND),
        ]
        .concat(),
    )
    .unwrap();
    let events = product
        .json(&["import", "talk.wav", "--language", "en"])
        .unwrap();
    assert_eq!(speakers(&events), ["Speaker 1", "Speaker 2", "Speaker 1"]);

    product.json(&["people", "name", "1", "Oskar"]).unwrap();
    assert_eq!(
        column(&product, &["people", "voices"], "label"),
        ["Speaker 2"]
    );
    assert_eq!(
        column(&product, &["search", "garden"], "speaker")[0],
        "Oskar"
    );
    let later =
        "My brother is coming to visit us in the summer, and he would like to see the mountains.";
    assert_eq!(speakers(&speak_to(&product, &man(later))), ["Oskar"]);

    product.json(&["people", "delete-voice", "Oskar"]).unwrap();
    assert_eq!(speakers(&speak_to(&product, &man(later))), ["Speaker 1"]);
}

#[test]
fn the_owner_enrols_and_then_owns_what_they_promise() {
    let product = hearken();
    write_wav(&product.file("short.wav"), &say(REMARK)).unwrap();
    assert_has(
        &refusal(&product, 1, &["people", "enrol", "Quentin", "short.wav"]),
        "speech",
    );
    write_wav(
        &product.file("me.wav"),
        &[say(FIRST), pause(500), say(SECOND)].concat(),
    )
    .unwrap();
    let person = &product
        .json(&["people", "enrol", "Quentin", "me.wav", "--owner"])
        .unwrap()[0];
    assert_eq!([&person["is_owner"], &person["has_voice"]], [true, true]);
    let events = speak_to(&product, &say(&format!("{FIRST} {REMINDER}")));
    assert_eq!(speakers(&events), ["Quentin"]);
    assert_eq!(of_type(&events, "task")[0]["owner"], "me");
    product
        .json(&["forget", "--person", "Quentin", "--yes"])
        .unwrap();
    assert_eq!(traces(&product, "quentin"), [""; 0]);
}

#[test]
fn a_transcripts_label_can_be_named_and_mentions_are_tracked() {
    let product = hearken();
    let talk = "Speaker 1: I'll send Priya the budget on Friday.\nSpeaker 2: Thanks.\nSpeaker 1: Good.\nSpeaker 2: Bye.";
    tell(&product, AT, talk, &[]);
    tell(&product, AT, "I had lunch with Priya.", &[]);
    assert_eq!(column(&product, &["tasks"], "owner"), ["Speaker 1"]);
    product.json(&["people", "name", "1", "Ana"]).unwrap();
    assert_eq!(column(&product, &["tasks"], "owner"), ["Ana"]);
    assert_eq!(column(&product, &["people"], "name"), ["Ana", "Priya"]);
    assert_eq!(column(&product, &["people"], "sessions"), ["1", "2"]);
}
