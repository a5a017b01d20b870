//! `tasks`.

use super::*;

fn titles(product: &Product, flags: &[&str]) -> Vec<Value> {
    let tasks = product.json(&[&["tasks", "list"], flags].concat()).unwrap();
    tasks.iter().map(|task| task["title"].clone()).collect()
}

#[test]
fn a_typed_to_do_has_its_date_and_the_fields_that_scripts_rely_on() {
    let product = hearken();
    let task = &product
        .json(&["tasks", "add", "Pay the rent on Friday at 3pm", "--at", AT])
        .unwrap()[0];
    assert_eq!(
        [
            &task["title"],
            &task["due"],
            &task["mode"],
            &task["status"],
            &task["source"]["origin"]
        ],
        [
            "Pay the rent",
            "2027-03-05T15:00:00+01:00",
            "user",
            "open",
            "owner"
        ]
    );
    assert!(task["id"].is_i64() && task.get("branch") == Some(&Value::Null));
    assert_eq!(
        product.json(&["search", "rent"]).unwrap()[0]["tasks"][0],
        task["id"]
    );
}

#[test]
fn done_and_dismissed_to_dos_leave_the_list_but_are_kept() {
    let product = hearken();
    for text in [
        "Buy milk",
        "Fix the gate next week",
        "Book flights tomorrow",
        "Sort the attic",
    ] {
        product.json(&["tasks", "add", text, "--at", AT]).unwrap();
    }
    assert_eq!(
        product.json(&["tasks", "done", "1"]).unwrap()[0]["status"],
        "done"
    );
    assert_eq!(
        product.json(&["tasks", "dismiss", "4"]).unwrap()[0]["status"],
        "dismissed"
    );
    assert_eq!(titles(&product, &[]), ["Book flights", "Fix the gate"]);
    assert_eq!(titles(&product, &["--all"]).len(), 4);
    product.json(&["tasks", "reopen", "1"]).unwrap();
    assert_eq!(titles(&product, &[])[2], "Buy milk");
}

#[test]
fn mistakes_get_their_cause_and_the_right_exit_code() {
    let product = hearken();
    assert_has(
        &refusal(&product, 1, &["tasks", "done", "7"]),
        "there is no task 7",
    );
    assert_has(
        &refusal(&product, 1, &["tasks", "add", " "]),
        "needs some text",
    );
    assert_has(
        &refusal(&product, 2, &["tasks", "add", "x", "--at", "noonish"]),
        "2027-03-05T09:30",
    );
}
