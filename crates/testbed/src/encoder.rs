//! The real text encoder, for code that uses it without the program.

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use minilm::{ENCODER, Encoder};
use models::Cache;
use models::network::Ledger;

/// For tests and chores, which say what they fetch and keep no record.
pub struct Printed;

impl Ledger for Printed {
    fn open(&self, url: &str, _: &str) -> io::Result<i64> {
        println!("fetching {url}");
        Ok(0)
    }

    fn close(&self, _: i64, _: &str) {}
}

pub fn encoder() -> Result<Encoder> {
    let path = ENCODER.install(&Cache::locate()?, Arc::new(Printed), &mut |_| {
        ControlFlow::Continue(())
    })?;
    Ok(Encoder::open(&path)?)
}
