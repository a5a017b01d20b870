//! Joins the phrases of a clip into turns.
//!
//! One phrase is too short to judge well, so the most alike neighbours are joined first, and the
//! doubtful joints are judged last, on all the speech to either side.

use std::ops::Range;

use crate::Print;

/// The likeness from which neighbours are one speaker: between sentences, and within one.
const ACROSS_SENTENCES: f32 = 0.82;
const WITHIN_A_SENTENCE: f32 = 0.72;

#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    pub words: Range<usize>,
    pub opens_sentence: bool,
    pub print: Option<Print>,
}

/// Joins phrases until every joint that is left is a change of speaker.
pub fn join_into_turns(mut phrases: Vec<Phrase>) -> Vec<Phrase> {
    loop {
        let joints = phrases.windows(2).map(|pair| bond(&pair[0], &pair[1]));
        let strongest = joints.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, 0.0..)) = strongest else {
            return phrases;
        };
        let next = phrases.remove(index + 1);
        let phrase = &mut phrases[index];
        phrase.words.end = next.words.end;
        phrase.print = Print::merge_all(phrase.print.iter().chain(&next.print));
    }
}

/// Negative if the speaker changes. A phrase with no print is no proof of that.
fn bond(before: &Phrase, after: &Phrase) -> f32 {
    let needed = if after.opens_sentence {
        ACROSS_SENTENCES
    } else {
        WITHIN_A_SENTENCE
    };
    match (&before.print, &after.print) {
        (Some(before), Some(after)) => before.likeness(after) - needed,
        _ => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::print::tests::{any_print, voice};

    fn turns(prints: Vec<Option<Print>>) -> Vec<Range<usize>> {
        let phrase = |(index, print)| Phrase {
            words: index..index + 1,
            opens_sentence: true,
            print,
        };
        let turns = join_into_turns(prints.into_iter().enumerate().map(phrase).collect());
        turns.into_iter().map(|turn| turn.words).collect()
    }

    #[test]
    fn a_turn_ends_where_the_voice_changes() {
        let speakers = [Some(0), None, Some(0), Some(1), Some(1), Some(0)];
        let prints = speakers.map(|number| Some(voice(number?, 2.0)));
        assert_eq!(turns(prints.into()), [0..3, 3..5, 5..6]);
    }

    proptest! {
        #[test]
        fn turns_hold_every_word_once(
            prints in proptest::collection::vec(proptest::option::of(any_print()), 0..12),
        ) {
            let count = prints.len();
            prop_assert!(turns(prints).into_iter().flatten().eq(0..count));
        }
    }
}
