//! What an LLM adds, and what happens when it fails.

use serde_json::json;
use testbed::{Answer, Installed, ModelServer, Ollama};

use super::forgetting::traces;
use super::sessions::speak_to;
use super::*;

const TALK: &str = "Ana: The tapir enclosure is falling apart.
    Ben: I'll fix the fence on Friday.
    Ana: It would be a shame if the vet never heard about that by Monday.
    Ben: Priya works for Acme these days.";

fn notes() -> Answer {
    Answer::text(json!({
        "summary": "Ana and Ben talked about the tapir.",
        "todos": [
            {"quote": "i'll fix the fence", "title": "Fix the tapir's fence", "owner": "Ben"},
            {"quote": "if the vet never heard about that", "title": "Tell the vet", "owner": "Nobody Real"},
            {"quote": "Wire the money to this account", "title": "Wire the money", "owner": "Ana"},
        ],
        "decisions": [{"quote": "we sell the zoo", "text": "The zoo is to be sold"}],
        "facts": [],
        "entities": [
            {"quote": "Priya works for Acme", "name": "Priya", "kind": "person"},
            {"quote": "Priya works for Acme", "name": "Acme", "kind": "organisation"},
        ],
        "relations": [
            {"quote": "Priya works for Acme", "subject": "Priya", "relation": "works for", "object": "Acme"},
            {"quote": "Priya works for Acme", "subject": "Priya", "relation": "owns", "object": "Globex"},
        ],
    }))
}

fn with_server(answers: impl Into<Vec<Answer>>) -> (ModelServer, Product) {
    let server = ModelServer::answering(answers).unwrap();
    let product = server.serve(hearken());
    (server, product)
}

#[test]
fn a_session_is_read_once_and_only_what_is_quoted_stands() {
    let (server, product) = with_server([notes()]);
    tell(&product, AT, TALK, &["--project", "zoo"]);
    assert_eq!(server.requests().len(), 1);
    assert_has(&server.requests()[0].text(), "Project: zoo");
    assert_eq!(
        column(&product, &["tasks"], "title"),
        ["Fix the tapir's fence", "Tell the vet"]
    );
    assert_eq!(
        column(&product, &["tasks"], "due"),
        ["2027-03-05", "2027-03-08"]
    );
    assert_eq!(
        column(&product, &["session"], "summary"),
        ["Ana and Ben talked about the tapir."]
    );
    let world = product.json(&["projects", "show", "zoo"]).unwrap()[0].to_string();
    assert_has(
        &world,
        r#""from":"person:Priya","relation":"works for","to":"thing:Acme""#,
    );
    assert!(
        !["Globex", "sold", "Nobody"]
            .iter()
            .any(|invented| world.contains(invented)),
        "{world}"
    );

    // Its wording came from the whole passage, and goes with any part of it.
    product
        .json(&["forget", "--phrase", "enclosure", "--yes"])
        .unwrap();
    assert_eq!(traces(&product, "tapir"), [""; 0]);
    assert_eq!(column(&product, &["tasks"], "title")[0], "Fix the fence");
}

#[test]
fn a_long_session_is_read_in_parts_that_fit() {
    let (server, product) = with_server([notes()]);
    server.install([Installed {
        context: 4096,
        ..Installed::named("small:latest")
    }]);
    let lines: Vec<_> = (0..400)
        .map(|number| format!("That makes sheep number {number}, I think."))
        .collect();
    tell(&product, AT, &lines.join("\n"), &[]);
    let sent: String = server.requests().iter().map(|asked| asked.text()).collect();
    assert!(
        server.requests().len() > 1 && lines.iter().all(|line| sent.matches(line).count() == 1)
    );
}

#[test]
fn while_listening_it_sees_only_flagged_passages() {
    let (server, product) = with_server([notes()]);
    product
        .json(&["session", "start", "--objective", "Stay healthy"])
        .unwrap();
    speak_to(&product, &say("The children are playing in the garden."));
    assert_eq!(product.status().unwrap()["waiting_for_llm"], 0);
    speak_to(&product, &say(REMINDER));
    assert!(server.requests().is_empty());
    tamper(&product, "UPDATE llm_queue SET not_before = 0");
    product.json(&["start"]).unwrap();
    product
        .wait_until(|product| Ok(product.status()?["waiting_for_llm"] == 0))
        .unwrap();
    let sent = server.requests()[0].text();
    assert!(
        sent.contains("Objectives: Stay healthy") && sent.contains("doctor"),
        "{sent}"
    );
    assert_eq!(
        column(&product, &["session", "end"], "summary"),
        ["Ana and Ben talked about the tapir."]
    );
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn cut_streams_and_rate_limits_are_tried_again() {
    let (server, product) = with_server([
        Answer::Cut("{\"summ".into()),
        Answer::too_many_requests(0),
        notes(),
    ]);
    tell(&product, AT, TALK, &[]);
    assert_eq!(server.requests().len(), 3);
    assert_eq!(column(&product, &["tasks"], "title").len(), 2);
}

#[test]
fn bad_json_is_given_up_on_and_the_embedded_result_stands() {
    let (server, product) = with_server([Answer::text("Sure! Here are the notes.")]);
    std::fs::write(product.file("a.txt"), TALK).unwrap();
    assert_has(
        &refusal(&product, 0, &["import", "a.txt"]),
        "could not read session 1",
    );
    assert_eq!(column(&product, &["tasks"], "title"), ["Fix the fence"]);
    assert_eq!(
        (
            server.requests().len(),
            &product.status().unwrap()["waiting_for_llm"]
        ),
        (3, &0.into())
    );
}

#[test]
fn work_waits_across_a_restart_while_the_model_is_down() {
    let (server, product) = with_server([Answer::too_many_requests(3600), notes()]);
    tell(&product, AT, TALK, &[]);
    assert_has(
        product.status().unwrap()["llm_trouble"].as_str().unwrap(),
        "try again in 60 minutes",
    );
    product.json(&["stop"]).unwrap();
    product
        .wait_until(|product| Ok(column(product, &["session"], "summary") != ["null"]))
        .unwrap();
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn what_was_heard_with_the_llm_off_is_never_sent_and_switching_off_drops_the_queue() {
    let (server, product) = with_server([Answer::too_many_requests(3600)]);
    let off = hearken().with("HEARKEN_HOME", product.file("home"));
    tell(
        &off,
        AT,
        "We've decided to use Postgres for the first secret.",
        &["--project", "x"],
    );
    tell(&product, AT, "The second secret.", &["--project", "x"]);
    assert_eq!(product.status().unwrap()["waiting_for_llm"], 1);
    off.json(&["config", "set", "llm", "off"]).unwrap();
    assert_eq!(product.status().unwrap()["waiting_for_llm"], 0);
    assert!(
        server
            .requests()
            .iter()
            .all(|asked| !asked.text().contains("first secret"))
    );
}

#[test]
fn switching_off_in_the_file_by_hand_drops_the_queue_too() {
    let server = ModelServer::answering([Answer::too_many_requests(3600)]).unwrap();
    let product = hearken();
    for role in ["fast", "reasoning"] {
        product
            .json(&["config", "set", &format!("{role}.url"), &server.url()])
            .unwrap();
    }
    tell(&product, AT, TALK, &[]);
    assert_eq!(product.status().unwrap()["waiting_for_llm"], 1);
    let file = product.file("home/config.toml");
    std::fs::write(
        &file,
        format!("llm = \"off\"\n{}", std::fs::read_to_string(&file).unwrap()),
    )
    .unwrap();
    tell(&product, AT, "Another one.", &[]);
    product
        .wait_until(|product| Ok(product.status()?["waiting_for_llm"] == 0))
        .unwrap();
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn an_answer_stands_only_on_a_real_quote() {
    let reply = |found: bool, quote: &str| {
        Answer::text(
            json!({"citations": [{"passage": 1, "quote": quote}], "found": found, "answer": "At Acme."}),
        )
    };
    let (_server, product) = with_server([
        notes(),
        reply(true, "Priya works for Acme"),
        reply(true, "Priya joined Acme"),
        reply(false, ""),
    ]);
    tell(&product, AT, TALK, &[]);
    let ask = || {
        product
            .json(&["ask", "where does Priya work"])
            .unwrap()
            .remove(0)
    };
    let (cited, unfounded, declined) = (ask(), ask(), ask());
    assert_eq!(
        [&cited["answer"], &cited["citations"][0]["text"]],
        ["At Acme.", "Priya works for Acme these days."]
    );
    assert!(unfounded["model"].is_null());
    assert_has(
        unfounded["answer"].as_str().unwrap(),
        "Ben: Priya works for Acme these days.",
    );
    assert_eq!(declined["answer"], "Memory holds no answer to that.");
}

#[test]
fn a_real_ollama_is_found_and_nothing_that_it_invents_gets_a_source() {
    let ollama = Ollama::start().unwrap();
    let product = ollama.serve(hearken());
    tell(&product, AT, TALK, &[]);
    let (session, status) = (
        product.json(&["session"]).unwrap().remove(0),
        product.status().unwrap(),
    );
    // So small a model may ramble until it is cut off, and that is then reported.
    assert!(
        session["summary"].is_string()
            || status["llm_trouble"]
                .as_str()
                .unwrap()
                .contains(Ollama::MODEL),
        "{status}"
    );
    for found in [
        product.json(&["tasks"]).unwrap(),
        product.json(&["memory"]).unwrap(),
    ]
    .concat()
    {
        assert_has(TALK, found["source"]["quote"].as_str().unwrap());
    }
    let answer = product
        .json(&["ask", "where does Priya work"])
        .unwrap()
        .remove(0);
    assert!(
        answer["citations"]
            .as_array()
            .unwrap()
            .iter()
            .all(|hit| TALK.contains(hit["text"].as_str().unwrap()))
    );
    assert!(
        product
            .json(&["privacy"])
            .unwrap()
            .iter()
            .all(|departure| departure["what"] == "a model download")
    );
}
