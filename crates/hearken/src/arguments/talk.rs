//! The arguments of `dictate` and `dictionary`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use protocol::{Chord, Level};

pub fn level() -> impl TypedValueParser<Value = Level> {
    one_of(Level::ALL, Level::name)
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.map(name)).map(move |given| {
        all.into_iter()
            .find(|one| name(*one) == given)
            .unwrap_or(all[0])
    })
}

#[derive(Args)]
pub struct Which {
    /// What is done with the speech
    #[arg(default_value = "dictate", value_parser = one_of(Chord::ALL, Chord::name))]
    pub chord: Chord,
}

#[derive(Subcommand)]
pub enum Dictate {
    /// Start listening, as if the key went down
    Start(Which),
    /// Stop, and put the text into the focused field
    Stop,
    /// Start, or stop if it has started
    Toggle(Which),
    /// Stop, and throw it away
    Cancel,
    /// Paste an earlier dictation
    Again {
        /// 1 is the last one
        #[arg(default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100))]
        back: u32,
        /// At another level of clean-up
        #[arg(long, value_parser = level())]
        level: Option<Level>,
        /// Print it instead
        #[arg(long)]
        print: bool,
    },
    /// Show the last dictations
    List,
}

#[derive(Subcommand)]
pub enum Dictionary {
    /// Show every entry
    List,
    /// Add a name or term, a replacement, or a snippet
    Add {
        /// As it is to be written
        written: String,
        /// In a dictation, write it in place of these words
        #[arg(long = "for", value_name = "WORDS")]
        spoken: Option<String>,
    },
    /// Remove an entry, by either of its forms
    Remove { text: String },
    /// Add a CSV file's entries: a word on each line, or what is said and then what is written
    Import { file: PathBuf },
}
