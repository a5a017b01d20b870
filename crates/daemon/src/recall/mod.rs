//! `search`, and what `ask` builds on it.

mod answer;

use anyhow::{Result, ensure};
use jiff::ZonedDateTime;
use language::Query;
use protocol::{Filter, Hit};

pub use answer::ask;

use crate::daemon::{Daemon, Report};
use crate::understanding;

const MOST_WORDS: usize = 200;
const LONGEST_BYTES: usize = 10_000;

pub fn search(
    daemon: &Daemon,
    text: &str,
    filter: &Filter,
    at: &ZonedDateTime,
    limit: usize,
    report: Report,
) -> Result<(Query, Vec<Hit>)> {
    ensure!(
        text.len() <= LONGEST_BYTES && language::words(text).len() <= MOST_WORDS,
        "a query can have up to {MOST_WORDS} words"
    );
    daemon.sync_or_warn(report);
    let warm = daemon.warm_reader.lock().take();
    let reader = warm.map_or_else(|| daemon.reader(), Ok)?;
    let model = (!reader.is_empty()?)
        .then(|| daemon.encoders.model_or_warn(report))
        .flatten();
    understanding::catch_up(daemon, false)?;
    let query = Query::new(text, at, &reader.speakers()?);
    let meaning = model
        .filter(|_| !query.subject.is_empty())
        .and_then(|model| model.encoder.embed(&[&query.subject]).pop());
    let hits = reader.search(&daemon.sketches, &query, meaning.as_ref(), filter, limit)?;
    *daemon.warm_reader.lock() = Some(reader);
    Ok((query, hits))
}
