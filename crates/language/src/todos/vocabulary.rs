//! What the detector knows about single words.
//!
//! The lists are about errands in general, never about a field of work, so that they serve every
//! user alike.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::cursor::Cursor;
use crate::text::Word;

pub const CONNECTIVES: &str = "and|then|so|but|also|plus";
pub const FILLERS: &str =
    "um|uh|er|erm|oh|ok|okay|well|yeah|yes|hey|hi|hello|now|just|please|actually|alright";

type List = LazyLock<HashSet<&'static str>>;

static ERRANDS: List = LazyLock::new(|| list(include_str!("words/errands.txt")));
static ACTIONS: List = LazyLock::new(|| list(include_str!("words/actions.txt")));
static IDLE: List = LazyLock::new(|| list(include_str!("words/idle.txt")));
static NOT_NAMES: List = LazyLock::new(|| list(include_str!("words/not-names.txt")));

fn list(file: &str) -> HashSet<&str> {
    let lines = file.lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(|line| line.split(", ")).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    /// Done later, away from the conversation: "email", "renew".
    Errand,
    /// As often done here and now: "check", "take".
    Action,
    /// A state, a figure of speech or a negation: "be", "call it a day", "not".
    Idle,
    Unknown,
}

impl Verb {
    /// The longest listed phrase decides, so "call it" outweighs "call".
    pub fn read(mut cursor: Cursor) -> Self {
        let mut verb = Self::Unknown;
        let mut phrase = String::new();
        for _ in 0..4 {
            let Some(word) = cursor.word(Some) else { break };
            phrase.push_str(word);
            let lists = [
                (&ERRANDS, Self::Errand),
                (&ACTIONS, Self::Action),
                (&IDLE, Self::Idle),
            ];
            if let Some((_, kind)) = lists
                .iter()
                .find(|(list, _)| list.contains(phrase.as_str()))
            {
                verb = *kind;
            }
            phrase.push(' ');
        }
        verb
    }
}

pub fn may_be_name(word: &Word) -> bool {
    let text = word.text.as_str();
    word.is_capitalised
        && text.chars().all(|c| c.is_alphabetic() || c == '-')
        && !word.is(CONNECTIVES)
        && !word.is(FILLERS)
        && [&NOT_NAMES, &ERRANDS, &ACTIONS, &IDLE]
            .iter()
            .all(|list| !list.contains(text))
}
