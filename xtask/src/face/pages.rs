//! The dashboard, with a year of data.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use fastrand::Rng;
use jiff::Timestamp;
use memory::{Effect, NewMemory, Remark, Store};
use protocol::{ME, MemoryKind, TaskStatus, UtteranceId};
use testbed::{Browser, Product, Site};

use crate::score::{percentile, report, spread, verdict};
use crate::understanding::{Desk, scale};

const UTTERANCES: usize = 1_000_000;
const TASKS: usize = 5000;
const MEMORIES: usize = 10_000;
const ROUNDS: usize = 40;
/// In place of each letter goes a number that changes from round to round, or a query.
const PAGES: [&str; 25] = [
    "/",
    "/tasks",
    "/tasks?shelf=todo&page={P}",
    "/tasks?project=apollo",
    "/tasks/{T}",
    "/review?page={P}",
    "/search",
    "/search?q={Q}",
    "/timeline?page={P}",
    "/timeline?person=Maria",
    "/timeline?project=apollo",
    "/timeline/{S}?page={P}",
    "/timeline/{S}/export?format=vtt",
    "/moments/{U}",
    "/people",
    "/projects",
    "/world",
    "/world?project=apollo",
    "/world/graph",
    "/world/edit?project=apollo",
    "/pipeline?page={P}",
    "/pipeline/{U}",
    "/privacy",
    "/settings?section=system",
    "/setup",
];
/// Pans and zooms in every frame while the layout settles, and returns the milliseconds between frames.
const FRAMES: &str = "
    const canvas = document.querySelector('canvas'), times = [];
    document.getElementById('graph-filter').dispatchEvent(new Event('input', { bubbles: true }));
    for (let frame = 0; frame < 300; frame++) {
        canvas.dispatchEvent(new KeyboardEvent('keydown', {
            key: ['ArrowLeft', '+', 'ArrowRight', '-'][frame % 4]
        }));
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, place) => (time - times[place]) / 1000)";

fn furnished(desk: &Desk, utterances: usize, memories: usize) -> Result<Product> {
    let product = desk.product()?;
    std::fs::create_dir_all(product.file("home"))?;
    let database = product.file("home/hearken.db");
    scale::fill(desk, &database, utterances)?;
    add_findings(&database, utterances, memories)?;
    // It writes the workspace's pages.
    product.json(&["memory"])?;
    product.json(&["stop"])?;
    Ok(product)
}

fn add_findings(database: &Path, utterances: usize, memories: usize) -> Result<()> {
    let (connection, mut random) = (rusqlite::Connection::open(database)?, Rng::with_seed(2));
    let spread_out = |count: usize| -> Result<Vec<(UtteranceId, String)>> {
        let text = |id: i64| {
            connection.query_row("SELECT text FROM utterances WHERE id = ?", [id], |row| {
                row.get(0)
            })
        };
        (1..=count)
            .map(|place| (place * utterances / count) as i64)
            .map(|id| Ok((UtteranceId(id), text(id)?)))
            .collect()
    };
    let (tasks, memories) = (spread_out(TASKS)?, spread_out(memories)?);
    Ok(Store::open(database)?.write(|batch| {
        for (utterance, quote) in tasks {
            let remark = Remark {
                title: Some(quote.chars().take(60).collect()),
                owner: random.choice([ME, ME, "Maria", "we"]).map(Into::into),
                confidence: 0.5 + random.f32() / 2.0,
                ..Remark::new(utterance, Effect::Said, quote)
            };
            let task = batch.remark(None, &remark, Timestamp::now())?.item;
            if random.u8(..4) == 0 {
                batch.mark_task(task.id, TaskStatus::Done)?;
            }
        }
        memories.into_iter().try_for_each(|(utterance, quote)| {
            let kind = if random.bool() {
                MemoryKind::Decision
            } else {
                MemoryKind::Project
            };
            let memory = NewMemory {
                utterance,
                reading: None,
                kind,
                text: quote.clone(),
                quote,
                confidence: 0.9,
                gist: None,
                repeats: None,
            };
            batch.remember(&memory).map(drop)
        })
    })?)
}

pub fn answers(desk: &Desk) -> Result<()> {
    let product = furnished(desk, UTTERANCES, MEMORIES)?;
    let (Site { origin, token }, mut random) = (Site::of(&product)?, Rng::with_seed(3));
    let agent: ureq::Agent = ureq::Agent::config_builder()
        .proxy(None)
        .max_redirects(0)
        .build()
        .into();
    let mut seconds = PAGES.map(|_| Vec::new());
    for round in 0..ROUNDS {
        for (page, seconds) in PAGES.iter().zip(&mut seconds) {
            let numbers = [
                ("{P}", 10),
                ("{T}", TASKS),
                ("{S}", UTTERANCES / scale::SESSION),
                ("{U}", UTTERANCES),
            ];
            let address = numbers
                .into_iter()
                .fold(page.to_string(), |page, (mark, most)| {
                    page.replace(mark, &random.usize(1..=most).to_string())
                });
            let query = scale::KEYWORDS[round % scale::KEYWORDS.len()]
                .replace(' ', "+")
                .replace('"', "%22");
            let began = Instant::now();
            let mut answer = agent
                .get(format!("{origin}{}", address.replace("{Q}", &query)))
                .query("token", &token)
                .call()?;
            std::io::copy(&mut answer.body_mut().as_reader(), &mut std::io::sink())?;
            seconds.push(began.elapsed().as_secs_f64());
        }
    }
    for (page, seconds) in PAGES.iter().zip(&seconds) {
        verdict(
            page,
            &format!(
                "{} at p50 / p95; first {:.0} ms",
                spread(seconds),
                1e3 * seconds[0]
            ),
            "100 ms",
            percentile(seconds, 95) <= 0.1,
        );
    }
    Ok(())
}

pub fn graph(desk: &Desk) -> Result<()> {
    let product = furnished(desk, 20_000, 2000)?;
    let browser = Browser::open(&product)?;
    let began = Instant::now();
    browser.go("/world")?;
    browser.wait_for("#graph-panel", " of ")?;
    let shown = began.elapsed();
    browser.wait_until("document.getElementById('graph').ariaBusy === 'false'")?;
    let (nodes, settled) = (browser.text("#graph-panel small")?, began.elapsed());
    ensure!(nodes.starts_with("20"), "the graph has {nodes} nodes");
    report(
        &format!("a graph, of {nodes} nodes"),
        &format!(
            "shown after {} ms, at rest after {} ms",
            shown.as_millis(),
            settled.as_millis()
        ),
    );
    let frames: Vec<f64> = serde_json::from_value(
        browser.script(&format!("return (async () => {{ {FRAMES} }})()"), &[])?,
    )?;
    verdict(
        "a frame, panned and zoomed while it settles",
        &format!("{} at p50 / p95", spread(&frames)),
        "34 ms",
        percentile(&frames, 95) <= 0.034,
    );
    Ok(())
}
