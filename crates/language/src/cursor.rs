//! A place in a sentence, from which the grammars read.
//!
//! Rules try one reading after another, so a rule that fails must leave the cursor where it was:
//! [`Cursor::attempt`] sees to that.

use crate::text::Word;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    words: &'a [Word],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(words: &'a [Word], at: usize) -> Self {
        Self { words, at }
    }

    pub fn peek(&self) -> Option<&'a Word> {
        self.words.get(self.at)
    }

    /// The words already passed, nearest first.
    pub fn behind(&self) -> impl Iterator<Item = &'a Word> + use<'a> {
        self.words.iter().take(self.at).rev()
    }

    /// Whether the word just passed is one of `a|b|c`, with no punctuation after it.
    pub fn follows(&self, choices: &str) -> bool {
        self.behind()
            .next()
            .is_some_and(|word| !word.ends_clause && word.is(choices))
    }

    /// Whether punctuation, or either end of the sentence, is here.
    pub fn at_pause(&self) -> bool {
        self.peek().is_none() || self.behind().next().is_none_or(|word| word.ends_clause)
    }

    /// Runs `rule`, and moves on only if it finds something.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = *self;
        let found = rule(&mut trial)?;
        *self = trial;
        Some(found)
    }

    /// Passes one word, if `read` makes something of it.
    pub fn word<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let found = read(&self.peek()?.text)?;
        self.at += 1;
        Some(found)
    }

    /// Passes the first of the phrases in `a b|c` that is here.
    pub fn eat(&mut self, phrases: &str) -> bool {
        let Some(first) = self.peek() else {
            return false;
        };
        let ahead = &self.words[self.at..];
        let length = (phrases.as_bytes().split(|&byte| byte == b'|'))
            .filter(|phrase| phrase.starts_with(first.text.as_bytes()))
            .find_map(|phrase| {
                let mut parts = phrase.split(|&byte| byte == b' ');
                parts.try_fold(0, |n, part| {
                    (ahead.get(n)?.text.as_bytes() == part).then_some(n + 1)
                })
            });
        self.at += length.unwrap_or(0);
        length.is_some()
    }

    /// [`Cursor::eat`], for a rule that cannot do without.
    pub fn need(&mut self, phrases: &str) -> Option<()> {
        self.eat(phrases).then_some(())
    }

    pub fn sees(mut self, phrases: &str) -> bool {
        self.eat(phrases)
    }

    /// Passes the first phrase in the table that is here, and gives its meaning.
    pub fn choose<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table
            .iter()
            .find(|(phrases, _)| self.eat(phrases))
            .map(|&(_, meaning)| meaning)
    }
}
