//! `forget` and retention.

use std::fs;

use super::*;

const TALK: &str = "Ana: The safe's code word is kumquat, by the way.
    Ben: I need to buy a kumquat tree tomorrow.
    Ana: I have to ring Zebedee about the lease.
    Ben: The weather is lovely.";

fn with_talk() -> Product {
    let product = hearken();
    // Enough for the index and the tables to span several pages.
    let filler: String = (0..300)
        .map(|number| format!("Cy: That makes {number} so far.\n"))
        .collect();
    tell(&product, "2027-01-01T09:00:00Z", &filler, &[]);
    tell(&product, AT, TALK, &["--project", "house"]);
    product.json(&["ask", "what is the code word"]).unwrap();
    product
}

/// The files in the home that hold the word, in their names or their bytes.
pub fn traces(product: &Product, word: &str) -> Vec<String> {
    let files = walkdir::WalkDir::new(product.file("home"))
        .into_iter()
        .flatten();
    let holds = |file: &walkdir::DirEntry| {
        let bytes = [
            file.file_name().as_encoded_bytes(),
            &fs::read(file.path()).unwrap(),
        ]
        .concat();
        String::from_utf8_lossy(&bytes)
            .to_lowercase()
            .contains(word)
    };
    files
        .filter(|file| file.file_type().is_file())
        .filter(holds)
        .map(|file| file.file_name().to_string_lossy().into())
        .collect()
}

#[test]
fn a_phrase_leaves_no_trace_in_any_file() {
    let product = with_talk();
    assert!(traces(&product, "kumquat").len() > 3);
    assert_eq!(
        column(
            &product,
            &["forget", "--phrase", "Kumquat", "--dry-run"],
            "utterances"
        ),
        ["2"]
    );
    assert_has(
        &refusal(&product, 2, &["forget", "--phrase", "kumquat"]),
        "--yes",
    );
    let forgotten = &product
        .json(&["forget", "--phrase", "kumquat", "--yes"])
        .unwrap()[0];
    assert_eq!(
        ["utterances", "tasks", "memories", "answers"].map(|field| &forgotten[field]),
        [2, 1, 1, 1]
    );
    assert_eq!(traces(&product, "kumquat"), [""; 0]);
    assert_eq!(
        column(&product, &["tasks"], "title"),
        ["Ring Zebedee about the lease"]
    );
    assert_eq!(column(&product, &["search", "weather"], "speaker"), ["Ben"]);
}

#[test]
fn a_person_goes_with_what_they_said_and_what_was_said_of_them() {
    let product = with_talk();
    product
        .json(&["forget", "--person", "zebedee", "--yes"])
        .unwrap();
    product
        .json(&["forget", "--person", "Ben", "--yes"])
        .unwrap();
    assert_eq!(
        [traces(&product, "zebede"), traces(&product, "lovely")].concat(),
        [""; 0]
    );
    assert_eq!(column(&product, &["people"], "name"), ["Ana", "Cy"]);
}

#[test]
fn a_span_or_a_session_takes_nothing_beside_it() {
    let product = with_talk();
    product
        .json(&[
            "forget",
            "--since",
            "2027-03-03",
            "--until",
            "2027-03-03",
            "--yes",
        ])
        .unwrap();
    assert_eq!(traces(&product, "kumquat"), [""; 0]);
    assert_eq!(column(&product, &["session"], "utterances"), ["300"]);
    assert_has(
        &refusal(&product, 1, &["forget", "--session", "2", "--yes"]),
        "no session 2",
    );
    assert_has(
        &refusal(&product, 1, &["forget", "--phrase", "?", "--yes"]),
        "say what to forget",
    );
    product
        .json(&["forget", "--session", "1", "--yes"])
        .unwrap();
    assert_eq!(traces(&product, "so far"), [""; 0]);
}

#[test]
fn the_users_own_note_is_named_and_not_changed() {
    let product = with_talk();
    let note = product.file("home/workspace/garden.md");
    fs::write(&note, "Plant the kumquat.\n").unwrap();
    let forgotten = &product
        .json(&["forget", "--phrase", "kumquat", "--yes"])
        .unwrap()[0];
    assert_eq!(forgotten["edited_files"][0], note.to_str().unwrap());
    assert!(column(&product, &["search", "\"kumquat\""], "text").is_empty());
    assert_eq!(traces(&product, "kumquat"), ["garden.md"]);
}

#[test]
fn nothing_is_deleted_until_retention_is_set_and_then_not_what_was_kept() {
    let product = hearken();
    tell(&product, "2020-01-01T09:00:00Z", TALK, &[]);
    product.json(&["tasks", "keep", "2"]).unwrap();
    product.json(&["stop"]).unwrap();
    assert_eq!(column(&product, &["session"], "utterances"), ["4"]);
    product
        .json(&["config", "set", "retention_days", "30"])
        .unwrap();
    assert_eq!(traces(&product, "kumquat"), [""; 0]);
    assert_eq!(
        column(&product, &["tasks"], "title"),
        ["Ring Zebedee about the lease"]
    );
}

#[test]
fn a_phrase_is_found_across_a_pause_and_a_name_is_not_a_word() {
    let product = hearken();
    let talk = "Will: We decided to give the wombat contract to\nWill: the Lisbon office.\nAna: The train will leave at nine.\nAna: Fine.";
    tell(&product, AT, talk, &[]);
    let count = |scope: [&str; 2]| {
        column(
            &product,
            &["forget", scope[0], scope[1], "--dry-run"],
            "utterances",
        )
    };
    assert_eq!(
        [
            count(["--phrase", "nine. Fine"]),
            count(["--person", "Will"])
        ]
        .concat(),
        ["2", "2"]
    );
    product
        .json(&[
            "forget",
            "--phrase",
            "give the",
            "--until",
            "2099-01-01",
            "--yes",
        ])
        .unwrap();
    assert_eq!(traces(&product, "wombat"), [""; 0]);
}
