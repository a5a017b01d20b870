//! Turns a run of changing guesses into a line that only grows.
//!
//! The model revises its last words as more sound arrives, and text that changes under the eye
//! cannot be read. So a word is shown once it is likely to stay, and is then left alone until the
//! final text replaces the whole line.

use crate::HeardWord;
use crate::heard::bare;

/// How probable the last word of a guess must be to be shown, then the one before it, and so on:
/// at first sight, and if the guess before had it too. The last is often only half heard.
const SURE: [(f32, f32); 3] = [(0.95, 0.6), (0.7, 0.25), (0.3, 0.0)];
/// How far a word's start may move between two guesses.
const DRIFT: usize = audio::samples_in(500);

#[derive(Default)]
pub struct Steady {
    line: String,
    /// The last shown word, and the sample at which it starts.
    last: Option<(String, usize)>,
    /// The latest guess's words that were not shown.
    waiting: Vec<String>,
}

impl Steady {
    /// Returns the line if it grew. `complete` says that the speaker has paused.
    pub fn observe(&mut self, guess: &[HeardWord], complete: bool) -> Option<&str> {
        let words: Vec<_> = guess.iter().map(|word| bare(&word.text)).collect();
        // The last shown word is either still there, or was replaced by the one nearest in time.
        let place = self.last.as_ref().and_then(|(last, start)| {
            (0..words.len()).min_by_key(|index| {
                guess[*index].samples.start.abs_diff(*start)
                    + if words[*index] == *last { 0 } else { DRIFT }
            })
        });
        let first = place.map_or(0, |index| index + 1);

        // A doubtful word cannot hold back a later one that has settled.
        let stays = |index: &usize| {
            let (fresh, again) = SURE.get(words.len() - 1 - index).unwrap_or(&(0.0, 0.0));
            let needed = if self.waiting.contains(&words[*index]) {
                again
            } else {
                fresh
            };
            complete || guess[*index].probability >= *needed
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
        self.last = Some((words[end - 1].clone(), guess[end - 1].samples.start));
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
            .filter_map(|guess| Some(steady.observe(&words(guess, 0.65), false)?.to_owned()));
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
