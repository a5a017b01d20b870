//! `session`, with live speech.

use super::*;

pub fn speak_to(product: &Product, samples: &[f32]) -> Vec<Value> {
    let mut listener = product.spawn(&["listen", "-", "--language", "en"]).unwrap();
    listener.feed(samples).unwrap();
    listener.finish().unwrap()
}

#[test]
fn a_session_gathers_live_speech_from_its_start_to_its_end() {
    let product = hearken();
    assert_has(
        &refusal(&product, 1, &["session", "end"]),
        "no session is under way",
    );
    product
        .json(&[
            "session",
            "start",
            "--people",
            "Ana, Ben",
            "--objective",
            "Plan the move",
        ])
        .unwrap();
    assert_has(
        &refusal(&product, 1, &["session", "start"]),
        "session 1 is under way",
    );
    speak_to(&product, &say(REMINDER));
    product
        .json(&["session", "configure", "--project", "move"])
        .unwrap();
    assert_eq!(column(&product, &["session", "pause"], "state"), ["paused"]);
    product.json(&["stop"]).unwrap();
    assert_eq!(column(&product, &["session", "resume"], "state"), ["open"]);
    speak_to(&product, &say(REMARK));
    let ended = &product.json(&["session", "end"]).unwrap()[0];
    assert_eq!(
        [
            &ended["state"],
            &ended["people"][1],
            &ended["objectives"][0]
        ],
        ["ended", "Ben", "Plan the move"]
    );
    assert_eq!(column(&product, &["tasks"], "project"), ["move"]);
    speak_to(&product, &say(REMARK));
    assert_eq!(column(&product, &["session"], "utterances"), ["2", "1"]);
}

#[test]
fn silence_splits_sessions() {
    let product = hearken().with("HEARKEN_SESSION_GAP_MINUTES", "1");
    let mut listener = product.spawn(&["listen", "-", "--at", AT]).unwrap();
    listener
        .feed(
            &[
                say(REMARK),
                pause(3000),
                say(REMARK),
                pause(65_000),
                say(REMINDER),
            ]
            .concat(),
        )
        .unwrap();
    listener.finish().unwrap();
    assert_eq!(column(&product, &["session"], "utterances"), ["2", "1"]);
    assert_eq!(column(&product, &["session"], "state"), ["ended", "ended"]);
}
