//! Tells a speaker's name from other words before a colon.
//!
//! `Ana:` and `Groceries:` look alike on one line, so the whole file decides: names come back,
//! and they come in files where other lines have names. A label that fails stays in the text.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

/// In bytes. Searches for a label stop here, which keeps long lines cheap.
pub const LONGEST_LABEL: usize = 120;
const MOST_WORDS: usize = 6;
const PARTICLES: &str = "al bin da de del della den der di dos du el la le ten ter van von y";

static HEADINGS: LazyLock<HashSet<&str>> = LazyLock::new(|| list(include_str!("headings.txt")));
static GRAMMAR: LazyLock<HashSet<&str>> = LazyLock::new(|| list(include_str!("grammar.txt")));

fn list(file: &str) -> HashSet<&str> {
    let lines = file.lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(|line| line.split(", ")).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// `Ana Silva`, `Okafor, Ben (Acme)`, `Speaker 2`, `王芳`.
    Name,
    /// `ana`, `Ben's iPhone`: what people type into a meeting's name field.
    Handle,
    Prose,
}

pub fn likeness(label: &str) -> Likeness {
    if label.len() > LONGEST_LABEL || label.contains(['!', '?', '"', ';', '=', '<']) {
        return Likeness::Prose;
    }
    let name = label.split(['(', '[']).next().unwrap_or(label).trim();
    let words: Vec<_> = name.split_whitespace().collect();
    let lowercase = name.to_lowercase();
    let unnumbered = lowercase.trim_end_matches(|c: char| !c.is_alphabetic());
    if !name.starts_with(char::is_alphabetic)
        || words.len() > MOST_WORDS
        || HEADINGS.contains(unnumbered)
    {
        return Likeness::Prose;
    }

    let fits = |word: &&str| {
        !word.starts_with(char::is_lowercase) || PARTICLES.split(' ').any(|p| p == *word)
    };
    let has_grammar = lowercase.split(' ').any(|word| GRAMMAR.contains(word));
    if words.iter().all(fits) && !(has_grammar && words.len() > 3) {
        Likeness::Name
    } else if has_grammar || words.len() > 4 {
        Likeness::Prose
    } else {
        Likeness::Handle
    }
}

/// Splits `Label: text` where the label could be someone's name.
pub fn labelled(text: &str) -> Option<(&str, &str)> {
    let head = &text[..text.floor_char_boundary(LONGEST_LABEL)];
    let (at, colon) = head.match_indices([':', '：']).next()?;
    let (label, rest) = (text[..at].trim(), &text[at + colon.len()..]);
    // `Ana:Hello` has lost a space; `10:30`, `https://` and `std::fs` never had one.
    let detached = rest.is_empty() || rest.starts_with(|c: char| c.is_whitespace());
    let glued_sentence = rest.starts_with(char::is_uppercase) && label.len() > 2;
    let label = enclosed(label, '[', ']').unwrap_or(label);
    let is_label = detached || glued_sentence || colon == "：";
    (is_label && likeness(label) != Likeness::Prose).then(|| (label, rest.trim_start()))
}

pub fn enclosed(text: &str, open: char, close: char) -> Option<&str> {
    Some(text.strip_prefix(open)?.strip_suffix(close)?.trim())
}

/// The labels of one file that are taken for speakers.
pub struct Cast<'a>(HashSet<&'a str>);

impl<'a> Cast<'a> {
    /// Takes the label, if any, of every line or cue.
    pub fn new(labels: impl Iterator<Item = Option<&'a str>>) -> Self {
        let mut labels = labels.peekable();
        let opens_with_label = labels.peek().is_some_and(Option::is_some);
        let mut counts = HashMap::<&str, usize>::new();
        let mut lines = 0;
        for label in labels {
            lines += 1;
            if let Some(label) = label {
                *counts.entry(label).or_default() += 1;
            }
        }
        let labelled: usize = counts.values().sum();
        let is_dialogue = opens_with_label || labelled > 1 || labelled * 3 >= lines;
        let nearly_all_labelled = labelled * 4 >= lines * 3;

        counts.retain(|label, count| match likeness(label) {
            Likeness::Name => is_dialogue,
            Likeness::Handle => *count > 1 || (nearly_all_labelled && !is_sentence_case(label)),
            Likeness::Prose => false,
        });
        Self(counts.into_keys().collect())
    }

    pub fn has(&self, label: &str) -> bool {
        self.0.contains(label)
    }
}

fn is_sentence_case(label: &str) -> bool {
    label.starts_with(char::is_uppercase) && !label.chars().skip(1).any(char::is_uppercase)
}
