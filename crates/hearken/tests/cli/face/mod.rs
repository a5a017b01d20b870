//! The dashboard in Chromium, and the pill and the tray on a virtual desktop.

mod dictation;
mod every_page;
mod login;
mod pages;
mod pill;
mod preferences;
mod shortcuts;
mod tray;

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use anyhow::Result;
use serde_json::json;
use testbed::{Browser, Desktop, Pill, SoundServer};

use super::sessions::speak_to;
use super::*;

const MEETING: &str = "Ana: We've decided to use SQLite for the ledger.
    Ben: I'll send the contract to the lawyer on Friday.
    Ana: The office is on the third floor.";

/// As another program does it, so that it waits for the user's approval.
fn suggest(product: &Product, text: &str) -> Result<()> {
    let mut socket = UnixStream::connect(product.file("home/guests.sock"))?;
    let mut lines = BufReader::new(socket.try_clone()?)
        .lines()
        .map(Result::unwrap);
    writeln!(
        socket,
        "{}\n{}",
        lines.next().unwrap(),
        json!({"type": "add_task", "text": text})
    )?;
    assert!(lines.any(|line| line.contains(r#""type":"done""#)));
    Ok(())
}

/// Waits until that field of the command's lines reads so.
fn until(product: &Product, arguments: &[&str], field: &str, expected: &[&str]) -> Result<()> {
    let outcome = product.wait_until(|product| Ok(column(product, arguments, field) == expected));
    outcome.map_err(|_| {
        anyhow::anyhow!(
            "{field} is {:?}, not {expected:?}",
            column(product, arguments, field)
        )
    })
}

fn until_microphone(product: &Product, state: &str) -> Result<()> {
    product.wait_until(|product| Ok(product.status()?["senses"]["microphone"]["state"] == state))
}

fn setting(product: &Product, key: &str) -> String {
    column(product, &["config", "get", key], "value").concat()
}
