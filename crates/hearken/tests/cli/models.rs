//! Fetching and converting models, from the real hub.

use std::fs;

use testbed::write_wav;

use super::*;

fn with_empty_cache() -> Product {
    let product = hearken();
    let cache = product.file("models");
    write_wav(&product.file("talk.wav"), &say(REMARK)).unwrap();
    product
        .with("HEARKEN_MODELS", cache)
        .with("HEARKEN_MODEL", "tiny")
}

fn assert_transcribes(product: &Product, flags: &[&str]) {
    assert_has(
        &printed(product, &[&["transcribe", "talk.wav"], flags].concat()),
        "interesting",
    );
}

#[test]
fn a_model_is_fetched_once_on_record_and_again_if_it_is_truncated() {
    let product = with_empty_cache();
    assert!(product.json(&["privacy"]).unwrap().is_empty());
    assert_transcribes(&product, &[]);
    let requests = product.json(&["privacy"]).unwrap();
    assert_has(
        requests.last().unwrap()["url"].as_str().unwrap(),
        "openai/whisper-tiny",
    );
    assert_transcribes(&product, &[]);
    assert_eq!(product.json(&["privacy"]).unwrap(), requests);

    fs::File::options()
        .write(true)
        .open(product.file("models/whisper-tiny.v1"))
        .unwrap()
        .set_len(9_000_000)
        .unwrap();
    assert_transcribes(&product, &[]);
    assert_eq!(
        product.json(&["models", "remove", "tiny"]).unwrap()[0]["installed"],
        false
    );
}

#[test]
fn a_checkpoint_in_a_folder_is_used_and_left_as_it_is() {
    let product = with_empty_cache();
    fs::create_dir(product.file("mine")).unwrap();
    assert_has(
        &refusal(
            &product,
            1,
            &["transcribe", "talk.wav", "--model", "./mine"],
        ),
        "must hold config.json",
    );
    let hub = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let url = format!(
        "{hub}/openai/whisper-tiny.en/resolve/main/{{config.json,generation_config.json,tokenizer.json,model.safetensors}}"
    );
    let mut curl = std::process::Command::new("curl");
    testbed::tool(
        curl.args([
            "--fail",
            "--location",
            "--retry",
            "3",
            "--remote-name-all",
            &url,
        ])
        .current_dir(product.file("mine")),
    )
    .unwrap();

    assert_transcribes(&product, &["--model", "mine"]);
    assert_eq!(fs::read_dir(product.file("mine")).unwrap().count(), 4);
    assert!(product.json(&["privacy"]).unwrap().is_empty());
    fs::write(product.file("mine/model.safetensors"), "half a download").unwrap();
    assert_has(
        &refusal(&product, 1, &["transcribe", "talk.wav", "--model", "mine"]),
        "not a Whisper checkpoint",
    );
}

#[test]
fn an_unknown_size_is_answered_with_the_known_ones() {
    assert_has(
        &refusal(&hearken(), 1, &["models", "pull", "huge"]),
        "large-v3-turbo",
    );
}
