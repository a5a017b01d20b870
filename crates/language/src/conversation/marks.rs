//! From the model's marks on tokens to runs of words.

use std::ops::Range;

use crate::model::{Sentence, Tag};
use crate::text::Word;

/// Each word takes the score of its first token.
fn scores(sentence: &Sentence, words: &[Word], tag: Tag) -> Vec<f32> {
    let score = |word: &Word| {
        let first = sentence
            .tags
            .partition_point(|(bytes, _)| bytes.end <= word.span.start);
        let token = sentence
            .tags
            .get(first)
            .filter(|(bytes, _)| !bytes.is_empty());
        token.map_or(-9.0, |(_, scores)| scores[tag as usize])
    };
    words.iter().map(score).collect()
}

fn runs(marked: &[bool]) -> Vec<Range<usize>> {
    let mut at = 0;
    let runs = marked.chunk_by(|a, b| a == b).map(|run| {
        at += run.len();
        (run[0], at - run.len()..at)
    });
    runs.filter_map(|(is_marked, run)| is_marked.then_some(run))
        .collect()
}

/// The runs that name an errand or make a statement.
pub fn titles(sentence: &Sentence, words: &[Word]) -> Vec<Range<usize>> {
    /// What a run's scores must add up to, unless it is the only one.
    const LEAST: f32 = 4.0;
    let scores = scores(sentence, words, Tag::Title);
    let mut joined: Vec<Range<usize>> = Vec::new();
    for run in runs(&scores.iter().map(|score| *score > 0.0).collect::<Vec<_>>()) {
        // A short gap parts two errands only if a second verb follows it.
        let opens = |gap: Range<usize>| {
            let is_joint = words[gap.start - 1].ends_clause
                || words[gap.clone()]
                    .iter()
                    .any(|word| word.is("and|then|plus|also|or|but"));
            gap.len() > 3
                || is_joint
                    && (crate::verbs::base(&words[gap.end].text).is_some()
                        || scores[gap].iter().sum::<f32>() < -1.5)
        };
        match joined.last_mut() {
            Some(last) if !opens(last.end..run.start) => last.end = run.end,
            _ => joined.push(run),
        }
    }
    let weight = |run: &Range<usize>| scores[run.clone()].iter().sum::<f32>();
    let heaviest = joined.iter().map(weight).fold(f32::MIN, f32::max);
    joined.retain(|run| weight(run) >= LEAST.min(heaviest));
    joined
}

/// Names, without a possessive. `text` is the sentence's.
pub fn names(sentence: &Sentence, words: &[Word], text: &str, tag: Tag) -> Vec<String> {
    let is_name = |(word, score): (&Word, f32)| {
        score > 0.0 && word.is_capitalised && !word.is("i|i'm|i'll|i've|i'd")
    };
    let marked: Vec<_> = words
        .iter()
        .zip(scores(sentence, words, tag))
        .map(is_name)
        .collect();
    let name = |run: &[Word]| {
        let name = &text[run[0].span.start..run[run.len() - 1].span.end];
        let endings = ["'s", "’s", "'ll", "’ll"];
        endings
            .iter()
            .find_map(|ending| name.strip_suffix(ending))
            .unwrap_or(name)
            .to_owned()
    };
    let apart = runs(&marked)
        .into_iter()
        .flat_map(|run| words[run].split_inclusive(|word| word.ends_clause));
    apart.map(name).collect()
}
