//! The records that other crates keep in the database: what left the machine, and what it cost.

use std::io;
use std::sync::Arc;

use jiff::civil::Date;
use llm::Meter;
use memory::Store;
use models::network::Ledger;
use parking_lot::Mutex;

use crate::clock::now;

pub struct Accounts(pub Arc<Mutex<Store>>);

impl Ledger for Accounts {
    fn open(&self, url: &str, what: &str) -> io::Result<i64> {
        let at = (&now()).into();
        self.0
            .lock()
            .write(|batch| batch.open_departure(at, url, what))
            .map_err(io::Error::other)
    }

    fn close(&self, entry: i64, outcome: &str) {
        if let Err(error) = self
            .0
            .lock()
            .write(|batch| batch.close_departure(entry, outcome))
        {
            log::warn!("{error}");
        }
    }
}

impl Meter for Accounts {
    fn spent(&self, day: Date) -> io::Result<u64> {
        self.0.lock().spent(day).map_err(io::Error::other)
    }

    fn spend(&self, day: Date, tokens: u64) {
        if let Err(error) = self.0.lock().write(|batch| batch.spend(day, tokens)) {
            log::warn!("{error}");
        }
    }
}
