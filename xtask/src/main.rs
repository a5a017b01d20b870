//! Chores that need real data or other products: `cargo xtask bench` and `cargo xtask eval`.

mod bench;
mod corpus;
mod eval;
mod lab;
mod peers;
mod score;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser, ValueEnum};

use lab::Lab;

#[derive(Parser)]
enum Chore {
    /// Measure speed beside other products, and then quality
    Bench(Options),
    /// Measure quality
    Eval(Options),
}

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    Speech,
}

#[derive(Args)]
pub struct Options {
    #[arg(default_value = "speech")]
    subject: Subject,
    /// The folder that holds `data/speech` and the peers' converters in `tools`
    #[arg(long, value_name = "FOLDER", default_value = "../shared")]
    shared: PathBuf,
    /// The size of Whisper, for Hearken and the peers alike
    #[arg(long, default_value = "base")]
    model: String,
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Use only every Nth clip
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    every: u8,
    /// Leave the peers out
    #[arg(long)]
    alone: bool,
    /// Measure this program, in place of a new release build
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Clips,
    Long,
    Microphone,
    Contention,
    Noise,
    Suppression,
    Silence,
    Soft,
    Words,
    Languages,
}

type Measure = fn(&mut Lab) -> Result<()>;

const SPEED: &[(Part, Measure)] = &[
    (Part::Clips, bench::clips),
    (Part::Long, bench::long),
    (Part::Microphone, bench::microphone),
    (Part::Contention, bench::contention),
    (Part::Noise, eval::noise),
    (Part::Silence, eval::silence),
];

const QUALITY: &[(Part, Measure)] = &[
    (Part::Noise, eval::noise),
    (Part::Suppression, eval::suppression),
    (Part::Silence, eval::silence),
    (Part::Soft, eval::soft),
    (Part::Words, eval::words),
    (Part::Languages, eval::languages),
];

fn main() -> Result<()> {
    let (options, parts) = match Chore::parse() {
        Chore::Bench(options) => (options, SPEED),
        Chore::Eval(options) => (options, QUALITY),
    };
    let Subject::Speech = options.subject;
    let only = options.only.clone();
    let mut lab = Lab::new(options)?;
    let mut wanted = parts
        .iter()
        .filter(|(part, _)| only.is_empty() || only.contains(part));
    wanted.try_for_each(|(_, measure)| measure(&mut lab))
}
