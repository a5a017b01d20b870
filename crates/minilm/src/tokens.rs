//! Cuts text into the model's word pieces, each of which knows the word that it came from.
//!
//! The library's own offsets drift after an accented letter, so it is given one word at a time.

use std::ops::Range;

use rten_text::models::{Model, WordPiece};
use rten_text::normalizers::{self, BertOptions, Normalizer};
use rten_text::pre_tokenizers::{self, PreTokenizer};

const OPENING: u32 = 101;
const CLOSING: u32 = 102;
/// The rest of a longer text is not read.
const MOST: usize = 128;

#[derive(Clone, Debug, Default)]
pub struct Tokens {
    pub ids: Vec<u32>,
    /// The bytes of each token's word. Those of the two marks at the ends are empty.
    pub words: Vec<Range<usize>>,
    /// How many tokens at the end belong to the second text of a pair.
    pub(crate) second: usize,
}

impl Tokens {
    /// The two as one input.
    pub fn followed_by(&self, other: &Self) -> Self {
        Self {
            ids: [&self.ids, &other.ids[1..]].concat(),
            words: [&self.words, &other.words[1..]].concat(),
            second: other.ids.len() - 1,
        }
    }
}

pub struct Tokenizer {
    pieces: WordPiece,
    normalizer: normalizers::Bert,
}

impl Tokenizer {
    /// `vocabulary` has one piece on each line.
    pub fn new(vocabulary: &str) -> Self {
        let ids = vocabulary.lines().map(String::from).zip(0..).collect();
        Self {
            pieces: WordPiece::from_vocab(ids, Default::default()),
            normalizer: normalizers::Bert::new(BertOptions {
                lowercase: true,
                strip_accents: true,
            }),
        }
    }

    pub fn cut(&self, text: &str) -> Tokens {
        let (mut ids, mut words) = (vec![OPENING], Vec::new());
        words.push(0..0);
        let splitter = pre_tokenizers::Bert::new();
        for word in splitter.pre_tokenize(text).unwrap_or_default() {
            if ids.len() >= MOST - 1 {
                break;
            }
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            let spelling = if word == "’" { "'" } else { word };
            let (plain, _) = self.normalizer.normalize(spelling).unwrap_or_default();
            // This fails only for a vocabulary that has no piece for unknown words.
            ids.extend(self.pieces.encode(&plain).unwrap_or_default());
            ids.truncate(MOST - 1);
            words.resize(ids.len(), start..start + word.len());
        }
        ids.push(CLOSING);
        words.push(text.len()..text.len());
        Tokens {
            ids,
            words,
            second: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_point_at_their_words_after_an_accent() {
        let text = "Zoë’s  calling";
        let tokens = Tokenizer::new("[UNK]\nzoe\n'\ns\ncall\n##ing").cut(text);
        let words: Vec<_> = tokens.words.iter().map(|at| &text[at.clone()]).collect();
        assert_eq!(tokens.ids, [OPENING, 1, 2, 3, 4, 5, CLOSING]);
        assert_eq!(words, ["", "Zoë", "’", "s", "calling", "calling", ""]);
    }
}
