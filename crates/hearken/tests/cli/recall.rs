//! `search` and `ask`, with no LLM.

use super::*;

/// A Friday.
const ASKED: &str = "2027-03-12T12:00:00Z";

fn with_talk() -> Product {
    let product = hearken();
    let august = "Ana: Okay, we're going with Postgres for the database.
        Ben: Where did you go on holiday?
        Ana: Lisbon, and it rained all week.
        Ben: My car broke down on the motorway.";
    tell(
        &product,
        "2026-08-12T10:00:00Z",
        august,
        &["--project", "apollo"],
    );
    let tuesday = "Ben: We've decided to use SQLite instead of Postgres for the database.
        Ana: My car is at the garage.
        Ben: Priya has a new car too.
        Ana: That's nice.";
    tell(
        &product,
        "2027-03-09T10:00:00Z",
        tuesday,
        &["--project", "apollo"],
    );
    product
}

fn found(product: &Product, query: &[&str]) -> Vec<String> {
    column(
        product,
        &[&["search", "--at", ASKED], query].concat(),
        "text",
    )
}

#[test]
fn meaning_neighbours_speaker_and_time_all_count() {
    let product = with_talk();
    assert_has(
        &found(&product, &["vehicle trouble on the highway"])[0],
        "broke down",
    );
    assert!(
        found(&product, &["where did Ana go on holiday?"])[..2]
            .concat()
            .contains("Lisbon")
    );
    assert_has(&found(&product, &["Ana's car"])[0], "garage");
    assert_has(&found(&product, &["car in August"])[0], "broke down");
    assert_eq!(found(&product, &["last Tuesday"]).len(), 4);
    let said = found(&product, &["what did Ana say last Tuesday"]);
    assert_eq!(said, ["My car is at the garage.", "That's nice."]);
}

#[test]
fn filters_leave_out_everything_else() {
    let product = with_talk();
    tell(
        &product,
        AT,
        "The car needs petrol.",
        &["--project", "home"],
    );
    assert_eq!(
        found(&product, &["car", "--project", "HOME"]),
        ["The car needs petrol."]
    );
    assert_eq!(
        found(&product, &["car", "--person", "priya"]),
        ["Priya has a new car too."]
    );
    assert_eq!(
        found(&product, &["car", "--until", "2026-08-12"]),
        ["My car broke down on the motorway."]
    );
    assert_eq!(
        found(
            &product,
            &["car", "--during", "last Tuesday", "--person", "Ana"]
        ),
        ["My car is at the garage."]
    );
    assert_has(
        &refusal(&product, 1, &["search", "car", "--person", "Zed"]),
        "nobody is called",
    );
    assert_has(
        &refusal(&product, 2, &["search", "car", "--since", "whenever"]),
        "not a past time",
    );
}

#[test]
fn ask_gives_the_words_that_were_said_and_keeps_them() {
    let product = with_talk();
    let ask = |question| {
        product
            .json(&["ask", question, "--at", ASKED])
            .unwrap()
            .remove(0)
    };
    let then = ask("what did we decide about the database in August");
    assert_has(
        then["citations"][0]["text"].as_str().unwrap(),
        "going with Postgres",
    );
    assert_has(then["answer"].as_str().unwrap(), "since superseded");
    assert_has(
        ask("what did we decide about the database")["citations"][0]["text"]
            .as_str()
            .unwrap(),
        "SQLite",
    );
    assert_eq!(
        ask("what did we say about the car in January")["found"],
        false
    );
    let unknown = ask("what is the capital of Peru");
    assert_eq!(
        (&unknown["found"], &unknown["citations"]),
        (&false.into(), &Value::Array(Vec::new()))
    );
    assert_eq!(product.json(&["ask", "--history"]).unwrap()[0], then);
}
