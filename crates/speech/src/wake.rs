//! Hears a wake phrase that is any text, with no training.
//!
//! A transcript of one odd word is often misspelt. So the decoder is made to read the phrase against
//! the start of a clip, and says how likely it finds that.

use audio::{Clip, samples_in};
use protocol::Wake;
use whisper::{Language, Model, Token, Window};

const LEAD_IN: usize = samples_in(300);

pub struct Spotter {
    /// The ways in which Whisper might write it.
    spellings: Vec<Vec<Token>>,
    least: f32,
}

/// The part of the clip that would hold the phrase, and whether all of that has been spoken yet.
pub fn opening(clip: &Clip, wake: &Wake) -> (Clip, bool) {
    let letters = wake.phrase.chars().count();
    let (start, length) = (
        clip.lead.saturating_sub(LEAD_IN),
        samples_in((800 + 70 * letters).clamp(1200, 4000)),
    );
    let samples: Vec<_> = clip
        .samples
        .iter()
        .skip(start)
        .take(length)
        .copied()
        .collect();
    let is_whole = samples.len() == length;
    (
        Clip {
            samples,
            ..Clip::default()
        },
        is_whole,
    )
}

impl Spotter {
    pub fn new(model: &Model, wake: &Wake) -> Self {
        let words: Vec<_> = wake
            .phrase
            .split_whitespace()
            .map(crate::heard::bare)
            .collect();
        let capital = |word: &String| {
            word.chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(word.chars().skip(1))
                .collect::<String>()
        };
        let titled: Vec<_> = words.iter().map(capital).collect();
        let mut texts = vec![
            titled.join(" "),
            words.join(" "),
            capital(&words.join(" ")),
            titled.join(" ").replacen(' ', ", ", 1),
            wake.phrase.clone(),
        ];
        texts.sort();
        texts.dedup();
        let spellings: Vec<_> = texts.iter().map(|text| model.prompt(text)).collect();
        // A long or a rare phrase is less likely however well it is said.
        let tokens = spellings.iter().map(Vec::len).min().unwrap_or_default();
        Self {
            spellings,
            least: -1.0 - f32::from(wake.sensitivity) - tokens.saturating_sub(2) as f32,
        }
    }

    pub fn hears(&self, model: &Model, language: Language, opening: &Clip) -> bool {
        let encoded = model.encode(&opening.samples, Window::Short);
        let likelihoods = model.likelihoods(&encoded, language, &self.spellings);
        likelihoods
            .iter()
            .map(|likelihood| likelihood.exp())
            .sum::<f32>()
            .ln()
            > self.least
    }
}
