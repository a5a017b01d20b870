//! Text to tokens and back.

use std::collections::HashMap;

use kernel::{Tensor, Weights};
use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Token(pub(crate) u16);

impl Token {
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// The bytes of every text token, end to end.
pub struct Vocabulary {
    bytes: Tensor<u8>,
    /// One more than there are tokens.
    offsets: Tensor<u32>,
}

impl Vocabulary {
    pub fn load(weights: &Weights) -> Result<Self, Error> {
        Ok(Self {
            bytes: weights.get("vocabulary.bytes")?,
            offsets: weights.get("vocabulary.offsets")?,
        })
    }

    /// A token can end in the middle of a character.
    pub fn bytes(&self, token: Token) -> &[u8] {
        &self.bytes[self.offsets[token.index()] as usize..self.offsets[token.index() + 1] as usize]
    }

    pub fn text(&self, tokens: &[Token]) -> String {
        let bytes: Vec<u8> = tokens
            .iter()
            .flat_map(|token| self.bytes(*token))
            .copied()
            .collect();
        bytes.utf8_chunks().map(|chunk| chunk.valid()).collect()
    }

    /// Byte-pair encoding, word by word. A token's number is also the rank of its merge.
    pub fn tokens(&self, text: &str) -> Vec<Token> {
        let all = (0..self.offsets.len() - 1).map(|index| Token(index as u16));
        let known: HashMap<&[u8], Token> = all.map(|token| (self.bytes(token), token)).collect();
        let mut tokens = Vec::new();
        for word in text.split_whitespace() {
            let word = format!(" {word}").into_bytes();
            let mut cuts: Vec<usize> = (0..=word.len()).collect();
            let merged = |cuts: &[usize], at: usize| {
                Some((known.get(&word[cuts[at - 1]..cuts[at + 1]])?.0, at))
            };
            while let Some((_, at)) = (1..cuts.len() - 1).filter_map(|at| merged(&cuts, at)).min() {
                cuts.remove(at);
            }
            tokens.extend(
                cuts.windows(2)
                    .filter_map(|cut| known.get(&word[cut[0]..cut[1]])),
            );
        }
        tokens
    }
}
