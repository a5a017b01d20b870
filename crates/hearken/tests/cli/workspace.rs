//! The Markdown files, and what becomes of the user's edits.

use std::fs;
use std::path::PathBuf;

use super::*;

fn page(product: &Product, path: &str) -> PathBuf {
    product.file("home/workspace").join(path)
}

fn read(product: &Product, path: &str) -> String {
    fs::read_to_string(page(product, path)).unwrap()
}

/// Returns the fact's file.
fn with_fact() -> (Product, String) {
    let product = hearken();
    tell(
        &product,
        AT,
        "The staging server runs on port 5433.\nI need to buy stamps.",
        &["--project", "apollo"],
    );
    let file = column(&product, &["memory"], "file").remove(0);
    (product, file)
}

#[test]
fn every_kind_of_page_is_written() {
    let (product, file) = with_fact();
    assert!(
        read(&product, &file).starts_with("---\nid: 1\ntype: reference\nproject: \"apollo\"\n")
    );
    for path in ["MEMORY.md", "memory/2027-03-03.md", "projects/apollo.md"] {
        assert_has(&read(&product, path), &file);
    }
    assert_has(
        &read(&product, "projects/apollo.md"),
        "- Buy stamps (to-do 1)",
    );
}

#[test]
fn the_users_lines_are_indexed_and_survive_updates() {
    let (product, _) = with_fact();
    let edited = read(&product, "projects/apollo.md").replace("- Buy stamps (to-do 1)\n", "")
        + "\nOur mascot is a wombat.\n";
    fs::write(
        page(&product, "projects/apollo.md"),
        edited.replace('\n', "\r\n"),
    )
    .unwrap();
    tell(
        &product,
        AT,
        "I need to order envelopes.",
        &["--project", "apollo"],
    );
    let text = read(&product, "projects/apollo.md");
    assert!(
        text.contains("wombat.\r\n")
            && text.contains("Order envelopes")
            && !text.contains("stamps"),
        "{text}"
    );
    let hit = &product
        .json(&["search", "wombat", "--project", "apollo"])
        .unwrap()[0];
    assert_eq!(
        [&hit["text"], &hit["source"]],
        ["Our mascot is a wombat.", "projects/apollo.md"]
    );

    fs::write(
        page(&product, "projects/apollo.md"),
        text.replace("wombat", "walrus"),
    )
    .unwrap();
    assert!(column(&product, &["search", "\"wombat\""], "text").is_empty());
}

#[test]
fn a_facts_file_is_the_truth_about_it() {
    let (product, file) = with_fact();
    let edited = read(&product, &file).replacen("5433", "6000", 1);
    fs::write(page(&product, &file), &edited).unwrap();
    assert_eq!(
        column(&product, &["memory"], "text"),
        ["The staging server runs on port 6000"]
    );
    assert_has(&read(&product, "MEMORY.md"), "port 6000]");
    assert_eq!(read(&product, &file), edited);

    fs::remove_file(page(&product, &file)).unwrap();
    fs::write(
        page(&product, "memory/wifi.md"),
        "---\ntype: user\n---\n# Wifi\n\nThe guest network is called Heron.\n",
    )
    .unwrap();
    assert_eq!(
        column(&product, &["memory"], "text"),
        ["The guest network is called Heron."]
    );
    assert!(!page(&product, &file).exists());
}

#[test]
fn a_workspace_that_was_moved_away_is_written_again() {
    let (product, file) = with_fact();
    fs::rename(page(&product, ""), product.file("elsewhere")).unwrap();
    assert_eq!(column(&product, &["memory"], "file"), [file.as_str()]);
    assert_has(&read(&product, &file), "port 5433");
}

#[test]
fn bytes_that_are_not_text_stay_as_they_are() {
    let (product, _) = with_fact();
    fs::write(page(&product, "MEMORY.md"), b"caf\xe9").unwrap();
    product
        .json(&["memory", "add", "Ana takes no sugar"])
        .unwrap();
    let bytes = fs::read(page(&product, "MEMORY.md")).unwrap();
    let rest = bytes.strip_prefix(b"caf\xe9\n").unwrap();
    assert_has(str::from_utf8(rest).unwrap(), "- [Ana takes no sugar]");
}

#[test]
fn a_fact_is_forgotten_even_after_its_file_was_renamed_or_added_to() {
    for new_name in [Some("memory/ports.md"), None] {
        let (product, file) = with_fact();
        match new_name {
            Some(name) => fs::rename(page(&product, &file), page(&product, name)).unwrap(),
            None => fs::write(
                page(&product, &file),
                read(&product, &file) + "\nAsk Kim.\n",
            )
            .unwrap(),
        }
        assert_eq!(
            column(&product, &["memory"], "file"),
            [new_name.unwrap_or(&file)]
        );
        product
            .json(&["forget", "--session", "1", "--yes"])
            .unwrap();
        assert_eq!(super::forgetting::traces(&product, "staging"), [""; 0]);
        assert_eq!(
            page(&product, "memory/note-1.md").exists(),
            new_name.is_none()
        );
    }
}

#[test]
fn history_comes_back_with_a_file_that_was_away() {
    let product = hearken();
    product
        .json(&["memory", "add", "The launch is on March 3rd"])
        .unwrap();
    let newer = column(
        &product,
        &["memory", "add", "The launch moves to April 10th"],
        "file",
    )
    .remove(0);
    for (from, to, standing) in [
        (page(&product, &newer), product.file("away"), "1"),
        (product.file("away"), page(&product, &newer), "2"),
    ] {
        fs::rename(from, to).unwrap();
        assert_eq!(column(&product, &["memory"], "id"), [standing]);
    }
}
