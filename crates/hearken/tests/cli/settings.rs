//! `config`.

use std::fs;

use super::*;

#[test]
fn a_variable_beats_the_file_and_a_flag_beats_both() {
    let product = hearken().with("HEARKEN_MODEL", "");
    let selected = |product: &Product| {
        let models = product.json(&["models", "list"]).unwrap();
        models
            .into_iter()
            .find(|model| model["selected"] == true)
            .unwrap()["name"]
            .clone()
    };
    product.json(&["config", "set", "model", "medium"]).unwrap();
    assert_eq!(selected(&product), "medium");
    let product = product.with("HEARKEN_MODEL", "small");
    assert_eq!(selected(&product), "small");
    assert_eq!(
        product.json(&["listen", "-", "--model", "base"]).unwrap()[0]["model"],
        "base"
    );
}

#[test]
fn a_change_keeps_the_rest_of_a_hand_written_file() {
    let product = hearken();
    let path = product.file("home/config.toml");
    fs::create_dir(product.file("home")).unwrap();
    fs::write(
        &path,
        "\u{feff}# Mine\r\nthreads = 3 # for now\r\nvocabulary = 'Priya, Kubernetes'\r\n",
    )
    .unwrap();
    product.json(&["config", "set", "threads", "2"]).unwrap();
    product
        .json(&["config", "set", "service.model", "a \"b\"\\"])
        .unwrap();
    assert_has(&fs::read_to_string(path).unwrap(), "threads = 2 # for now");
    assert_eq!(
        printed(&product, &["config", "get", "service.model"]),
        "a \"b\"\\\n"
    );
    assert_eq!(
        product.json(&["config", "get", "vocabulary"]).unwrap()[0]["value"][1],
        "Kubernetes"
    );
}

#[test]
fn a_wrong_setting_is_named_and_can_be_undone() {
    let product = hearken();
    assert_has(
        &refusal(&product, 1, &["config", "set", "pause_ms", "5"]),
        "from 250 to 5000",
    );
    assert_has(
        &refusal(
            &product,
            1,
            &["config", "set", "service.key_variable", "sk-secret"],
        ),
        "and not the key",
    );
    assert_has(
        &refusal(&product, 2, &["listen", "-", "--threads", "many"]),
        "--threads must be",
    );

    assert_has(
        &refusal(&product, 1, &["config", "set", "model", "bse"]),
        "no model \"bse\"",
    );
    assert!(!product.file("home/config.toml").exists());

    product.json(&["tasks", "add", "Buy milk"]).unwrap();
    fs::write(product.file("home/config.toml"), "langauge = 'de'\n").unwrap();
    assert_has(
        &refusal(&product, 1, &["listen", "-"]),
        "config.toml: langauge must be removed",
    );
    assert_eq!(product.json(&["tasks", "list"]).unwrap().len(), 1);
    product.json(&["config", "unset", "langauge"]).unwrap();
    assert_eq!(printed(&product, &["config", "get", "language"]), "auto\n");
}
