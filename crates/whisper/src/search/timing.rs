//! Word times, from where the decoder looked while it chose each token.

use std::ops::Range;

use crate::Token;
use crate::spec::POSITION_SAMPLES;
use crate::vocabulary::Vocabulary;

#[derive(Clone, Debug, PartialEq)]
pub struct TimedWord {
    /// With the space before it, if it has one, and the punctuation after it.
    pub text: String,
    pub samples: Range<usize>,
    /// That of its least likely token.
    pub probability: f32,
}

/// `gaze` has a row for each token and may have one more, for the ending.
pub fn words(
    vocabulary: &Vocabulary,
    tokens: &[Token],
    log_probabilities: &[f32],
    gaze: &[&[f32]],
) -> Vec<TimedWord> {
    let starts = align(gaze);
    let positions = gaze.first().map_or(0, |row| row.len());
    let sample = |token: usize| starts.get(token).unwrap_or(&positions) * POSITION_SAMPLES;
    let is_mark = |token: usize| {
        vocabulary
            .bytes(tokens[token])
            .iter()
            .all(u8::is_ascii_punctuation)
    };

    let begins = |token: &usize| *token == 0 || begins_word(vocabulary.bytes(tokens[*token]));
    let mut firsts: Vec<usize> = (0..tokens.len()).filter(begins).collect();
    firsts.push(tokens.len());
    let word = |pair: &[usize]| {
        let (first, end) = (pair[0], pair[1]);
        // A pause belongs to the punctuation that marks it, not to the word before.
        let spoken = (first..end)
            .rfind(|token| !is_mark(*token))
            .map_or(end, |last| last + 1);
        let least = log_probabilities[first..spoken]
            .iter()
            .copied()
            .fold(0.0, f32::min);
        TimedWord {
            text: vocabulary.text(&tokens[first..end]),
            samples: sample(first)..sample(spoken),
            probability: least.exp(),
        }
    };
    firsts.windows(2).map(word).collect()
}

/// A word begins with a space, or in Chinese and Japanese with any letter.
fn begins_word(bytes: &[u8]) -> bool {
    matches!(bytes, [b' ' | 0xE4..=0xE9, ..] | [0xE3, 0x81..=0x83, ..])
}

/// The position at which each row begins, on the forward-only path that gathers the most gaze.
fn align(gaze: &[&[f32]]) -> Vec<usize> {
    let Some(positions) = gaze.first().map(|row| row.len()) else {
        return Vec::new();
    };
    // `best[row][end]`: the most that rows up to this one gather from the positions before `end`.
    let mut best = vec![vec![0.0_f32; positions + 1]; gaze.len() + 1];
    for (row, weights) in gaze.iter().enumerate() {
        for (position, weight) in weights.iter().enumerate() {
            let staying = best[row + 1][position] + weight;
            best[row + 1][position + 1] = staying.max(best[row][position + 1]);
        }
    }
    let mut starts = vec![0; gaze.len()];
    let mut position = positions;
    for row in (0..gaze.len()).rev() {
        while position > 0 && best[row + 1][position] > best[row][position] {
            position -= 1;
        }
        starts[row] = position;
    }
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_begins_where_it_starts_to_look() {
        let gaze: [&[f32]; 3] = [
            &[0.5, 0.4, 0.0, 0.0, 0.1, 0.0],
            &[0.0, 0.1, 0.9, 0.0, 0.0, 0.0],
            &[0.1, 0.0, 0.0, 0.3, 0.3, 0.3],
        ];
        assert_eq!(align(&gaze), [0, 2, 3]);
    }
}
