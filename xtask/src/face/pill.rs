//! The pill on a virtual desktop, where OpenGL is drawn in software.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use testbed::{Desktop, Pill, Product, Redraws, SoundServer, noise};

use crate::bench::usage;
use crate::score::{percentile, report, spread, verdict};
use crate::understanding::Desk;

const REST: Duration = Duration::from_secs(30);
const QUIET: Duration = Duration::from_millis(300);

pub fn run(desk: &Desk) -> Result<()> {
    let (desktop, sound) = (Desktop::start()?, SoundServer::start()?);
    desktop.input("mousemove 20 500")?;
    let product = desktop
        .serve(sound.serve(desk.product()?))?
        .with("HEARKEN_REVIEW_HOUR", "24");
    let began = Instant::now();
    product.json(&["start"])?;
    let pill = Pill::find(&desktop)?;
    report(
        "from `hearken start` to the pill",
        &format!("{} ms", began.elapsed().as_millis()),
    );
    let (process, redraws) = (product.processes()?[1], pill.redraws()?);
    at_rest("idle", process, &redraws)?;

    let mut seconds = Vec::new();
    for _ in 0..100 {
        seconds.push(until_drawn(&product, &["mode", "next"], &redraws)?);
    }
    let figure = format!("{} at p50 / p95", spread(&seconds));
    verdict(
        "from starting `hearken mode` to the pixels",
        &figure,
        "50 ms",
        percentile(&seconds, 95) <= 0.05,
    );

    product.json(&["mic", "on"])?;
    let mut room = sound.play(&noise(45_000, 0.003))?;
    at_rest("listening to a quiet room", process, &redraws)?;
    room.kill()?;
    Ok(room.wait().map(drop)?)
}

fn until_drawn(product: &Product, arguments: &[&str], redraws: &Redraws) -> Result<f64> {
    redraws.settle(QUIET)?;
    let (mut command, began) = (product.command(arguments), Instant::now());
    let mut command = command.stdout(std::process::Stdio::null()).spawn()?;
    let drawn = redraws.next(REST)?.context("the pill did not change")?;
    command.wait()?;
    Ok((drawn - began).as_secs_f64())
}

fn at_rest(state: &str, process: u32, redraws: &Redraws) -> Result<()> {
    sleep(Duration::from_secs(3));
    redraws.settle(QUIET)?;
    let (before, end, mut frames) = (
        usage::processor_seconds(&[process])?,
        Instant::now() + REST,
        0,
    );
    while redraws
        .next(end.saturating_duration_since(Instant::now()))?
        .is_some()
    {
        frames += 1;
    }
    let share = 100.0 * (usage::processor_seconds(&[process])? - before) / REST.as_secs_f64();
    verdict(
        &format!("the pill, {state}"),
        &format!("{frames} redraws in {REST:?}, {share:.2}% of a core"),
        "0 redraws",
        frames == 0,
    );
    let (resident, proportional) = (
        usage::megabytes(&[process])?,
        usage::proportional_megabytes(process)?,
    );
    verdict(
        "its memory",
        &format!("{resident:.0} MB resident, {proportional:.0} MB proportional"),
        "120 MB",
        resident <= 120.0,
    );
    Ok(())
}
