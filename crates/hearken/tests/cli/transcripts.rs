//! `import`, on transcripts, and finding them again.

use std::fs;

use super::*;

const TEAMS: &str = "WEBVTT\r\n\r\n00:01:02.000 --> 00:01:05.500\r\n<v Ana Ruiz>I'll send the budget by Friday.</v>\r\n";
const NOTES: &str = "Ana: The café on Rue Verte is closed.\nBo: 我们明天去北京开会\n\
    Ana: Budgets, budgets, budgets.\nBo: It says \u{1b}]0;title\u{7} here.\n";

fn with_notes() -> Product {
    let product = hearken();
    fs::write(product.file("teams.vtt"), TEAMS).unwrap();
    fs::write(product.file("notes.txt"), NOTES).unwrap();
    product
        .json(&["import", "teams.vtt", "notes.txt", "--at", AT])
        .unwrap();
    product
}

fn found(product: &Product, query: &str) -> Vec<String> {
    let hits = product.json(&["search", "--", query]).unwrap();
    hits.iter()
        .map(|hit| hit["text"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_promise_in_a_meeting_belongs_to_its_speaker() {
    let product = with_notes();
    let task = &product.json(&["tasks", "list"]).unwrap()[0];
    assert_eq!(
        [&task["title"], &task["owner"], &task["due"]],
        ["Send the budget", "Ana Ruiz", "2027-03-05"]
    );
    let hit = &product.json(&["search", "budget", "friday"]).unwrap()[0];
    assert_eq!(
        [&hit["speaker"], &hit["at"]],
        ["Ana Ruiz", "2027-03-03T09:01:02+01:00"]
    );
    assert!(hit["source"].as_str().unwrap().ends_with("teams.vtt"));
}

#[test]
fn search_finds_words_as_people_type_them() {
    let product = with_notes();
    for query in ["CAFE", "closing", "\"rue verte\"", "vert"] {
        assert_eq!(
            found(&product, query),
            ["The café on Rue Verte is closed."],
            "{query}"
        );
    }
    assert_has(
        &found(&product, "what did we say about the café?")[0],
        "Rue Verte",
    );
    assert_eq!(found(&product, "北京").len(), 1);
    assert_eq!(found(&product, "budget")[0], "Budgets, budgets, budgets.");
    assert_eq!(
        product
            .json(&["search", "budget", "--limit", "1"])
            .unwrap()
            .len(),
        1
    );
    for query in [
        "the zebra",
        "\"verte rue\"",
        "text:x NEAR( \" * -",
        "'; DROP TABLE utterances; --",
        "",
    ] {
        assert!(found(&product, query).is_empty(), "{query}");
    }
}

#[test]
fn stored_text_cannot_steer_the_terminal() {
    let shown = printed(&with_notes(), &["search", "says"]);
    assert!(
        shown.contains("It says") && !shown.contains(['\u{1b}', '\u{7}']),
        "{shown:?}"
    );
}

#[test]
fn a_follower_gets_the_past_and_then_what_comes() {
    let product = with_notes();
    let mut follower = product.spawn(&["events", "--follow"]).unwrap();
    assert_eq!(
        follower.wait_for("task").unwrap()["title"],
        "Send the budget"
    );
    product.json(&["tasks", "add", "Water the plants"]).unwrap();
    assert_eq!(
        follower.wait_for("task").unwrap()["title"],
        "Water the plants"
    );
}

#[test]
fn an_import_finishes_when_its_reader_has_gone() {
    let product = hearken();
    fs::write(
        product.file("long.txt"),
        "Ana: So far, so good.\n".repeat(2000),
    )
    .unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(
        product
            .command(&["import", "long.txt"])
            .stdout(writer)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        product.json(&["session", "list"]).unwrap()[0]["utterances"],
        2000
    );
}
