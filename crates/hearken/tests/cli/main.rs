//! Runs the real program, with the real whisper-base, on synthesised speech.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod daemon;
mod listening;
#[cfg(target_os = "linux")]
mod microphone;
mod models;
mod recordings;
mod service;
mod settings;
mod tasks;
mod transcripts;

use serde_json::Value;
use testbed::{Product, noise, speak};

/// A Wednesday.
const AT: &str = "2027-03-03T09:00:00+01:00";
const REMINDER: &str = "Remind me to call the doctor tomorrow.";
const REMARK: &str = "I think this is a very interesting question.";

fn hearken() -> Product {
    Product::new(env!("CARGO_BIN_EXE_hearken")).unwrap()
}

fn say(text: &str) -> Vec<f32> {
    speak("en-us", text).unwrap()
}

/// The faint sound of a room.
fn pause(milliseconds: usize) -> Vec<f32> {
    noise(milliseconds, 0.001)
}

fn of_type<'a>(events: &'a [Value], kind: &str) -> Vec<&'a Value> {
    events
        .iter()
        .filter(|event| event["type"] == kind)
        .collect()
}

/// What was said, in lower case.
fn heard(events: &[Value]) -> String {
    testbed::text_of(events, "utterance").to_lowercase()
}

/// Runs a command that must exit with `code`, and returns its message.
fn refusal(product: &Product, code: i32, arguments: &[&str]) -> String {
    let output = product.output(arguments).unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(code), "{message}");
    message
}

fn printed(product: &Product, arguments: &[&str]) -> String {
    let output = product.output(arguments).unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
