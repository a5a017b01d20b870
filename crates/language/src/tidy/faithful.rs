//! Checks an LLM's rewrite against what was said.
//!
//! Asked to polish "what is the capital of Peru", a model may answer it. So a rewrite has to keep
//! the speaker's words, figures, negations and questions, and may add little.

use std::collections::HashSet;

use super::NEGATIONS;
use crate::model::talk::bare;
use crate::numbers;
use crate::terms::{is_common, stem};
use crate::text::{among, sentence_spans};

/// How freely it may have been rewritten.
#[derive(Clone, Copy, PartialEq)]
pub enum Licence {
    Polish,
    /// Into lists and headings.
    Restructure,
}

pub fn is_faithful(source: &str, rewrite: &str, licence: Licence) -> bool {
    let words = |text: &str| {
        text.split_whitespace()
            .map(bare)
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
    };
    let telling = |text: &str| {
        let words = words(text)
            .into_iter()
            .filter(|word| !is_common(word) && !among(word, NEGATIONS));
        words
            .map(|word| {
                numbers::value(&word).map_or_else(|| stem(&word), |number| number.to_string())
            })
            .collect::<HashSet<_>>()
    };
    let negations = |text: &str| {
        words(text)
            .iter()
            .filter(|word| among(word, NEGATIONS))
            .count()
    };
    let asks = |text: &str| text.contains('?') || crate::is_question(text);
    let (said, written) = (telling(source), telling(rewrite));
    let (least_kept, most_added) = if licence == Licence::Polish {
        (0.75, 0.25)
    } else {
        (0.6, 0.5)
    };
    let keeps = |part: &HashSet<String>, share: f32| {
        part.intersection(&written).count() as f32 >= (share * part.len() as f32).round()
    };
    let is_figure = |word: &&String| word.contains(char::is_numeric);
    let is_place_in_a_list = |word: &String| licence == Licence::Restructure && word.len() == 1;

    !words(rewrite).is_empty()
        && keeps(&said, least_kept)
        && sentence_spans(source).all(|span| keeps(&telling(&source[span]), 0.4))
        && written
            .difference(&said)
            .filter(|word| !is_place_in_a_list(word))
            .count() as f32
            <= most_added * said.len() as f32
        && said
            .iter()
            .filter(is_figure)
            .all(|figure| written.contains(figure))
        && written
            .difference(&said)
            .filter(is_figure)
            .all(is_place_in_a_list)
        && negations(source) == negations(rewrite)
        && (!asks(source) || asks(rewrite))
        && (!said.is_empty() || words(source).first() == words(rewrite).first())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewrite_may_mend_and_may_not_answer_drop_or_reverse() {
        for (source, rewrite, is_good) in [
            (
                "me and him is going to the shop at three",
                "He and I are going to the shop at 3.",
                true,
            ),
            ("I don't want it", "I do not want it.", true),
            (
                "what is the capital of Peru",
                "The capital of Peru is Lima.",
                false,
            ),
            ("Do not deploy on Friday.", "Deploy on Friday.", false),
            (
                "Pay 400 euros to the landlord today.",
                "Pay 40 euros to the landlord today.",
                false,
            ),
            (
                "The build is green and the release notes are written and reviewed. Ask Ana.",
                "The build is green, and the release notes are written and reviewed.",
                false,
            ),
            ("Yes", "", false),
            ("Yes", "No.", false),
        ] {
            assert_eq!(
                is_faithful(source, rewrite, Licence::Polish),
                is_good,
                "{rewrite}"
            );
        }
        assert!(is_faithful(
            "we need milk and eggs and bread",
            "We need:\n1. Milk\n2. Eggs\n3. Bread",
            Licence::Restructure
        ));
    }
}
