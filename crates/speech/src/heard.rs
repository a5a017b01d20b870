//! What was heard in a clip, and how that becomes segments.

use std::ops::Range;

use protocol::{Segment, Word};
use serde::{Deserialize, Serialize};
use voices::Print;

/// A pause of this many samples ends a sentence, punctuated or not.
const LONG_PAUSE: usize = audio::samples_in(1500);
/// A sentence longer than this is also ended at a comma, so that it fits a subtitle.
const LONG_SENTENCE: usize = audio::samples_in(10_000);
const TITLES: [&str; 11] = [
    "mr", "mrs", "ms", "dr", "prof", "st", "sr", "sra", "jr", "vs", "mt",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeardWord {
    /// With the space before it, if it has one.
    pub text: String,
    /// Counted from the start of the stream.
    pub samples: Range<usize>,
    pub probability: f32,
}

/// What one person said before another spoke.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// Which of the clip's words.
    pub words: Range<usize>,
    pub print: Option<Print>,
}

/// No words means that there was no speech.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heard {
    pub words: Vec<HeardWord>,
    pub language: Option<String>,
    /// The words are whole phrases, with only the clip's times.
    pub untimed: bool,
    /// Together they cover the words. There are none unless voices are being told apart.
    pub turns: Vec<Turn>,
}

impl Heard {
    /// The words, split where the speaker changes, each part with its speaker's print.
    pub fn by_speaker(self) -> Vec<(Self, Option<Print>)> {
        if self.turns.is_empty() {
            return vec![(self, None)];
        }
        let part = |turn: Turn| {
            let heard = Self {
                words: self.words[turn.words].to_vec(),
                language: self.language.clone(),
                untimed: self.untimed,
                turns: Vec::new(),
            };
            (heard, turn.print)
        };
        self.turns.into_iter().map(part).collect()
    }

    pub fn whole(&self) -> Option<Segment> {
        self.segment(&self.words)
    }

    pub fn sentences(&self) -> Vec<Segment> {
        self.sentence_ranges()
            .into_iter()
            .filter_map(|words| self.segment(&self.words[words]))
            .collect()
    }

    pub(crate) fn sentence_ranges(&self) -> Vec<Range<usize>> {
        let (mut ranges, mut first) = (Vec::new(), 0);
        for (index, word) in self.words.iter().enumerate() {
            let is_long = word.samples.end - self.words[first].samples.start > LONG_SENTENCE;
            if self.words.get(index + 1).is_none_or(|next| {
                ends_sentence(&word.text, &next.text)
                    || next.samples.start.saturating_sub(word.samples.end) >= LONG_PAUSE
                    || is_long && ends_clause(&word.text)
            }) {
                ranges.push(first..index + 1);
                first = index + 1;
            }
        }
        ranges
    }

    fn segment(&self, words: &[HeardWord]) -> Option<Segment> {
        let timed = words.iter().filter(|_| !self.untimed).map(|word| Word {
            text: word.text.trim().into(),
            start: audio::seconds(word.samples.start),
            end: audio::seconds(word.samples.end),
        });
        Some(Segment {
            start: audio::seconds(words.first()?.samples.start),
            end: audio::seconds(words.last()?.samples.end),
            text: text_of(words),
            speaker: None,
            words: timed.collect(),
        })
    }
}

pub fn text_of(words: &[HeardWord]) -> String {
    words
        .iter()
        .map(|word| word.text.as_str())
        .collect::<String>()
        .trim()
        .into()
}

/// A word without its case and punctuation.
pub fn bare(word: &str) -> String {
    word.chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

pub fn ends_clause(word: &str) -> bool {
    word.ends_with([',', ';', '，', '、'])
}

fn ends_sentence(word: &str, next: &str) -> bool {
    let word = word.trim().trim_end_matches(['"', '”', '’']);
    let goes_on = next
        .trim_start()
        .starts_with(|letter: char| letter.is_lowercase() || letter.is_numeric());
    match word.strip_suffix('.') {
        // "p.m." and "J." end in a stop as well.
        Some(stem) => {
            !goes_on
                && !stem.contains('.')
                && !matches!(stem.as_bytes(), [b'A'..=b'Z'])
                && !TITLES.contains(&bare(stem).as_str())
        }
        None => word.ends_with(['?', '!', '。', '？', '！']) && !goes_on,
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// A word every 300 ms.
    pub fn words(text: &str, probability: f32) -> Vec<HeardWord> {
        let word = |(index, word)| HeardWord {
            text: format!(" {word}"),
            samples: index * 4800..(index + 1) * 4800,
            probability,
        };
        text.split_whitespace().enumerate().map(word).collect()
    }

    #[test]
    fn sentences_end_at_stops_but_not_at_abbreviations() {
        let heard = Heard {
            words: words(
                "Call Dr. Wu at 3 p.m. Friday. Is that right? At 3. Yes",
                1.0,
            ),
            ..Heard::default()
        };
        let sentences = heard.sentences();
        let texts: Vec<_> = sentences.iter().map(|segment| &segment.text).collect();
        assert_eq!(
            texts,
            [
                "Call Dr. Wu at 3 p.m. Friday.",
                "Is that right?",
                "At 3.",
                "Yes"
            ]
        );
        assert_eq!((sentences[1].start, sentences[1].end), (2.1, 3.0));
    }
}
