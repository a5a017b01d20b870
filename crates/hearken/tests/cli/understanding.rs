//! What comes of talk: to-dos and their fates, decisions and facts.

use super::*;

const LATER: &str = "2027-03-04T09:00:00+01:00";

fn statuses(product: &Product) -> Vec<String> {
    let mut tasks = product.json(&["tasks", "list", "--all"]).unwrap();
    tasks.sort_by_key(|task| task["id"].as_i64());
    tasks
        .iter()
        .map(|task| {
            format!(
                "{} {}",
                task["title"].as_str().unwrap(),
                task["status"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn a_meeting_yields_findings_with_their_sources() {
    let product = hearken();
    let events = tell(
        &product,
        AT,
        "Ana: Okay, we're going with Postgres for the ledger.
        Ben: If we had time we could rewrite the exporter.
        Ana: Ben, can you email Priya about the audit?
        Ben: Sure, I'll do that tomorrow.
        Ana: The staging server runs on port 5433, by the way.",
        &[],
    );
    let (decision, fact) = (of_type(&events, "decision")[0], of_type(&events, "fact")[0]);
    assert_eq!(
        [&decision["text"], &decision["owner"]],
        ["We're going with Postgres for the ledger", "Ana"]
    );
    assert_eq!(
        fact["source"]["quote"],
        "The staging server runs on port 5433, by the way."
    );
    assert!(fact["confidence"].as_f64().unwrap() > 0.5);
    let tasks = product.json(&["tasks", "list"]).unwrap();
    assert_eq!(tasks.len(), 1, "{tasks:?}");
    assert_eq!(
        [&tasks[0]["title"], &tasks[0]["owner"], &tasks[0]["due"]],
        ["Email Priya about the audit", "Ben", "2027-03-04"]
    );
}

#[test]
fn repeats_merge_and_later_words_complete_cancel_and_move() {
    let product = hearken();
    let lines = "I need to call the dentist.\nI have to book the van.\n\
        I must remember to call the dentist.\nI'll pay the gas bill on Friday.";
    tell(&product, AT, lines, &[]);
    let lines = "I've already called the dentist.\nNo need to book the van after all.\nLet's push the gas bill to next Monday.";
    tell(&product, LATER, lines, &[]);
    assert_eq!(
        statuses(&product),
        [
            "Call the dentist done",
            "Book the van cancelled",
            "Pay the gas bill open"
        ]
    );
    let moved = &product.json(&["tasks", "list"]).unwrap()[0];
    assert_eq!(
        [&moved["due"], &moved["changed_by"]["quote"]],
        ["2027-03-08", "Let's push the gas bill to next Monday."]
    );

    // Each task is what is left of the words about it.
    product
        .json(&["forget", "--session", "2", "--yes"])
        .unwrap();
    assert_eq!(
        column(&product, &["tasks", "list"], "due"),
        ["2027-03-05", "null", "null"]
    );
}

#[test]
fn overheard_words_do_not_close_what_the_user_kept_or_what_came_after_them() {
    let product = hearken();
    product
        .json(&["tasks", "add", "Pay the rent", "--at", AT])
        .unwrap();
    tell(
        &product,
        "2027-03-09T09:00:00Z",
        "I need to renew my passport.",
        &[],
    );
    tell(
        &product,
        LATER,
        "I've already paid the rent.\nI've renewed my passport.",
        &[],
    );
    assert_eq!(
        statuses(&product),
        ["Pay the rent open", "Renew my passport open"]
    );
}

#[test]
fn each_speaker_closes_only_their_own() {
    let product = hearken();
    let talk = "Ana: I'll submit my expenses by Friday.\nBen: I'll submit my expenses by Friday too.\n\
        Ana: Lovely weather.\nAna: I've already submitted my expenses.\nBen: Good.";
    tell(&product, AT, talk, &[]);
    assert_eq!(column(&product, &["tasks"], "owner"), ["Ben"]);
}

#[test]
fn what_the_user_dismisses_is_no_longer_suggested() {
    let product = hearken();
    for (id, text) in [
        "I need to water the plants.",
        "I have to water the plants.",
        "I must water the plants.",
    ]
    .iter()
    .enumerate()
    {
        tell(&product, AT, text, &[]);
        // It may have learnt already.
        product
            .output(&["tasks", "dismiss", &(id + 1).to_string()])
            .unwrap();
        // For a day, the very same errand does not come back anyway.
        tamper(&product, "UPDATE tasks SET heard = heard - 2 * 86400");
    }
    tell(
        &product,
        LATER,
        "I should water the plants.\nI need to pay the rent.",
        &[],
    );
    assert_eq!(
        column(&product, &["tasks", "list"], "title"),
        ["Pay the rent"]
    );
}

#[test]
fn untouched_suggestions_expire_unless_they_are_due_later() {
    let product = hearken();
    tell(
        &product,
        AT,
        "I need to oil the gate.\nI need to clean the oven.\nI have to renew the lease by 1 June 2099.",
        &[],
    );
    product.json(&["tasks", "keep", "2"]).unwrap();
    tamper(&product, "UPDATE tasks SET heard = heard - 15 * 86400");
    assert_eq!(
        statuses(&product),
        [
            "Oil the gate expired",
            "Clean the oven open",
            "Renew the lease open"
        ]
    );
}

#[test]
fn a_newer_decision_supersedes_in_whatever_order_they_are_imported() {
    let product = hearken();
    tell(
        &product,
        LATER,
        "We've decided to use SQLite instead of Postgres for the ledger.",
        &["--project", "apollo"],
    );
    tell(
        &product,
        AT,
        "Okay, we're going with Postgres for the ledger.",
        &["--project", "apollo"],
    );
    let standing = column(&product, &["memory", "list"], "text");
    assert!(
        standing.len() == 1 && standing[0].contains("SQLite"),
        "{standing:?}"
    );
    let world = &product.json(&["projects", "show", "apollo"]).unwrap()[0];
    assert_has(
        world["markdown"].as_str().unwrap(),
        "  - Superseded: [We're going with Postgres",
    );
    let edges = world["edges"].as_array().unwrap();
    assert!(
        edges
            .iter()
            .any(|edge| [&edge["from"], &edge["relation"], &edge["to"]]
                == ["decision:1", "supersedes", "decision:2"])
    );
}

#[test]
fn speech_is_filed_under_the_project_that_it_is_about() {
    let product = hearken();
    std::fs::create_dir(product.file("Web Shop")).unwrap();
    let readme = "\u{feff}# Shop\r\n\r\n[![ci](x)](y)\r\n\r\nAn online store with a basket,\r\ncheckout and card payments.\r\n";
    std::fs::write(product.file("Web Shop/README.md"), readme).unwrap();
    assert_eq!(
        column(
            &product,
            &["projects", "add", "Web Shop", "--agent", "codex"],
            "about"
        ),
        ["An online store with a basket, checkout and card payments."]
    );
    product
        .json(&["projects", "add", "--key", "k2", "--alias", "the kitchen"])
        .unwrap();
    let lines = "I need to buy stamps.\nI have to fix the card payments in the checkout.\n\
        For the kitchen, I must order the tiles.";
    tell(&product, AT, lines, &[]);
    assert_eq!(
        column(&product, &["tasks", "list"], "project"),
        ["null", "web-shop", "k2"]
    );
    assert_has(
        &refusal(&product, 1, &["projects", "add", "--key", "../x"]),
        "cannot be a project's key",
    );
    assert_has(
        &refusal(&product, 1, &["tasks", "list", "--project", "shop"]),
        "there is no project",
    );
}

#[test]
fn words_stored_without_the_model_are_understood_once_it_is_there() {
    let nowhere = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let offline = hearken();
    let (home, cache) = (offline.file("home"), offline.file("cache"));
    let offline = offline
        .with("HEARKEN_MODELS", cache)
        .with("HF_ENDPOINT", format!("http://{nowhere}"));
    std::fs::write(offline.file("a.txt"), REMINDER).unwrap();
    assert_has(
        &refusal(&offline, 0, &["import", "a.txt"]),
        "to-dos and meanings wait",
    );
    assert_eq!(column(&offline, &["search", "doctor"], "text"), [REMINDER]);
    offline.json(&["stop"]).unwrap();
    let online = hearken().with("HEARKEN_HOME", home);
    online.json(&["models", "pull", "meaning"]).unwrap();
    assert_eq!(
        column(&online, &["tasks", "list"], "title"),
        ["Call the doctor"]
    );
}
