//! Turns a run of changing guesses into a line that only grows.
//!
//! The model revises its last words as more sound arrives, and text that changes under the eye
//! cannot be read. So a word is shown once it is likely to stay, and is then left alone until the
//! final text replaces the whole line.

use crate::HeardWord;
use crate::heard::bare;

/// A word this probable is shown at first sight, if another follows it.
const SURE: f32 = 0.5;
/// How many words earlier or later a revised guess may have the last shown word.
const DRIFT: usize = 3;

#[derive(Default)]
pub struct Steady {
    line: String,
    /// The last shown word, and how many words of the latest guess it accounts for.
    last: String,
    covered: usize,
    /// The latest guess's words that were not shown.
    waiting: Vec<String>,
}

impl Steady {
    /// Returns the line if it grew. `complete` says that the speaker has paused.
    pub fn observe(&mut self, guess: &[HeardWord], complete: bool) -> Option<&str> {
        let words: Vec<_> = guess.iter().map(|word| bare(&word.text)).collect();
        let near =
            self.covered.saturating_sub(DRIFT).max(1)..=words.len().min(self.covered + DRIFT);
        let same = near.filter(|count| self.covered > 0 && words[count - 1] == self.last);
        self.covered = same
            .min_by_key(|count| count.abs_diff(self.covered))
            .unwrap_or(self.covered);
        let first = self.covered.min(words.len());

        // A doubtful word cannot hold back a later one that has settled.
        let stays = |index: &usize| {
            let followed = index + 1 < words.len();
            let seen_before = self.waiting.contains(&words[*index]);
            complete
                || seen_before
                || followed && guess[*index].probability >= SURE
                || index + 2 < words.len()
        };
        let end = (first..words.len())
            .rfind(stays)
            .map_or(first, |index| index + 1);
        self.waiting = words[end..].to_vec();
        if end == first {
            return None;
        }
        self.line
            .extend(guess[first..end].iter().map(|word| word.text.as_str()));
        // The model closes every guess with a stop, whether or not the sentence is over.
        if end == words.len() {
            self.line.truncate(
                self.line
                    .trim_end_matches(['.', ',', '-', '…', '?', '!', '。'])
                    .len(),
            );
        }
        (self.last, self.covered) = (words[end - 1].clone(), end);
        Some(self.line.trim_start())
    }

    pub fn is_empty(&self) -> bool {
        self.line.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::heard::tests::words;

    fn shown(guesses: &[&str]) -> Vec<String> {
        let mut steady = Steady::default();
        let lines = guesses
            .iter()
            .filter_map(|guess| Some(steady.observe(&words(guess, 0.3), false)?.to_owned()));
        lines.collect()
    }

    #[test]
    fn a_half_heard_word_is_held_back() {
        assert_eq!(
            shown(&[
                "Call.",
                "Call the den.",
                "Call the dentist.",
                "Call the dentist."
            ]),
            ["Call", "Call the", "Call the dentist"]
        );
    }

    #[test]
    fn a_revision_further_back_neither_repeats_nor_skips_words() {
        let lines = shown(&[
            "a shop boy was",
            "a shop boy was",
            "a shopboy was here",
            "a shopboy was here",
        ]);
        assert_eq!(lines.last().unwrap(), "a shop boy was here");
    }

    proptest! {
        #[test]
        fn the_line_only_grows(guesses in prop::collection::vec("([abc]{1,2}[.,]? ){0,8}", 1..12)) {
            let lines = shown(&guesses.iter().map(String::as_str).collect::<Vec<_>>());
            prop_assert!(lines.windows(2).all(|pair| pair[1].starts_with(&pair[0])));
        }
    }
}
