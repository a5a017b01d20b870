//! Search in a large store.
//!
//! Reading a million utterances would take the model half an hour. So each one here is two real
//! sentences, and its vector is put together from theirs, as the product does with any two.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use memory::{Entry, NewSession, SessionKind, Store};
use minilm::Vector;
use protocol::{Moment, Origin, Setting, UtteranceId};
use trainer::data::{Part, ami, own};

use super::{Desk, recall};
use crate::bench::usage;
use crate::score::{percentile, report, spread, verdict};

pub const SESSION: usize = 2000;
const SPEAKERS: [&str; 8] = [
    "Caroline", "Melanie", "John", "Maria", "Tim", "James", "Evan", "Sam",
];
const PROJECTS: [&str; 4] = ["apollo", "kitchen", "billing", "launch"];
pub const KEYWORDS: [&str; 12] = [
    "remote",
    "remote control button",
    "dentist",
    "\"next meeting\"",
    "budget last month",
    "think",
    "pottery class",
    "Maria yesterday",
    "the",
    "batt",
    "zebra",
    "what did we decide about the battery in August",
];

pub fn search(desk: &Desk, size: usize) -> Result<()> {
    let product = desk.product()?;
    std::fs::create_dir_all(product.file("home"))?;
    let database = product.file("home/hearken.db");
    fill(desk, &database, size)?;
    let time = |arguments: &[&str]| -> Result<f64> {
        let began = Instant::now();
        anyhow::ensure!(
            product.output(arguments)?.status.success(),
            "{arguments:?} failed"
        );
        Ok(began.elapsed().as_secs_f64())
    };
    // It writes the workspace's pages.
    time(&["memory"])?;
    time(&["stop"])?;
    let first = time(&["search", "holiday"])?;

    let questions = recall::questions(desk)?;
    let queries: Vec<_> = questions
        .iter()
        .step_by(4)
        .map(|question| question.question.as_str())
        .chain(KEYWORDS)
        .collect();
    let filters: [&[&str]; 4] = [
        &[],
        &["--project", "apollo"],
        &["--person", "Maria"],
        &["--during", "last month"],
    ];
    let mut seconds = [const { Vec::new() }; 4];
    for (place, query) in queries.iter().enumerate() {
        for which in [0, 1 + place % 3] {
            seconds[which].push(time(
                &[&["search", "--json"], filters[which], &["--", query]].concat(),
            )?);
        }
    }
    let (all, megabytes) = (
        seconds.concat(),
        usage::peak_megabytes(&product.processes()?)?,
    );
    let (measure, figure) = (
        format!("search in {size} utterances"),
        format!(
            "{} at p50 / p95, of {}; {megabytes:.0} MB at most",
            spread(&all),
            all.len()
        ),
    );
    match size {
        ..=1_000_000 => verdict(
            &measure,
            &figure,
            "50 ms, 300 MB",
            percentile(&all, 95) <= 0.05 && megabytes <= 300.0,
        ),
        _ => report(&measure, &figure),
    }
    report(
        "with no filter, by project, by person, by month",
        &seconds.map(|seconds| spread(&seconds)).join("; "),
    );
    report(
        "the first, which starts the daemon",
        &format!("{:.0} ms", 1e3 * first),
    );
    let asked: Vec<_> = queries
        .iter()
        .take(20)
        .map(|query| time(&["ask", "--", query]))
        .collect::<Result<_>>()?;
    report("ask", &spread(&asked));
    report(
        "the usual hybrid on the same store",
        &spread(&usual_hybrid(&database, &queries[..10])?),
    );
    report(
        "the database",
        &format!("{:.0} MB", database.metadata()?.len() as f64 / 1e6),
    );
    report(
        "forgetting a phrase",
        &format!(
            "{:.1} s",
            time(&["forget", "--phrase", "pottery class", "--yes"])?
        ),
    );
    Ok(())
}

/// FTS5's own ranking of any of the words, and a scan of every vector, without starting a process.
fn usual_hybrid(database: &Path, queries: &[&str]) -> Result<Vec<f64>> {
    let (connection, encoder) = (rusqlite::Connection::open(database)?, testbed::encoder()?);
    let mut by_words = connection.prepare(
        "SELECT rowid FROM utterance_index WHERE utterance_index MATCH ? ORDER BY rank LIMIT 200",
    )?;
    let mut vectors = connection.prepare("SELECT vector FROM meanings")?;
    let run = |query: &&str| {
        let began = Instant::now();
        let wanted = encoder.embed(&[query]).swap_remove(0).to_bytes();
        let dot = |stored: &[u8]| {
            stored
                .iter()
                .zip(&wanted)
                .map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b.cast_signed()))
                .sum::<i32>()
        };
        std::hint::black_box(
            by_words
                .query_map([language::telling(query).join(" OR ")], |_| Ok(()))?
                .count(),
        );
        std::hint::black_box(
            vectors
                .query_map([], |row| Ok(dot(row.get_ref(0)?.as_blob()?)))?
                .flatten()
                .max(),
        );
        Ok(began.elapsed().as_secs_f64())
    };
    queries.iter().map(run).collect()
}

/// A year of talk that ends now.
pub fn fill(desk: &Desk, database: &Path, size: usize) -> Result<()> {
    let mut texts: Vec<_> = ami::meetings(&desk.shared, &[Part::Test])?
        .into_iter()
        .flat_map(|meeting| meeting.acts)
        .map(|act| act.text)
        .collect();
    texts.extend(
        own::sentences("", &[Part::Train])?
            .into_iter()
            .map(|sentence| sentence.text),
    );
    for turn in recall::turns(desk)? {
        texts.extend(language::sentence_spans(&turn.text).map(|span| turn.text[span].to_owned()));
    }
    let vectors = testbed::encoder()?.embed(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    let (mut store, mut random, now) =
        (Store::open(database)?, Rng::with_seed(1), Timestamp::now());
    let at = |place: usize| {
        Moment::from(
            &(now - SignedDuration::from_secs((365 * 86_400 * (size - place) / size) as i64))
                .to_zoned_datetime(TimeZone::UTC),
        )
    };
    for first in (0..size).step_by(SESSION) {
        let pairs: Vec<_> = (0..SESSION)
            .map(|_| [(); 2].map(|()| random.usize(..texts.len())))
            .collect();
        let mut entries: Vec<_> = (pairs.iter().zip(first..))
            .map(|([a, b], place)| {
                Entry::written(&format!("{} {}", texts[*a], texts[*b]), at(place))
            })
            .collect();
        entries
            .iter_mut()
            .for_each(|entry| entry.segment.speaker = random.choice(SPEAKERS).map(Into::into));
        let setting = Setting {
            project: random.choice(PROJECTS).map(Into::into),
            ..Setting::default()
        };
        store.write(|batch| {
            let session = batch.begin_session(&NewSession {
                kind: SessionKind::Live,
                source: "microphone".into(),
                origin: Origin::Overheard,
                at: at(first),
                setting,
            })?;
            for (stored, pair) in batch.record(session, &entries)?.iter().zip(&pairs) {
                let vector = Vector::weighted(
                    pair.iter()
                        .map(|index| (&vectors[*index], texts[*index].len())),
                );
                batch.set_meaning(stored.item.id, minilm::ENCODER.repository, &vector)?;
            }
            batch.mark_understood(session, UtteranceId((first + SESSION) as i64))?;
            batch.close_session(session)
        })?;
    }
    Ok(())
}
