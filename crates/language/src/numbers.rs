//! Numbers, in figures or in words.
//!
//! A recogniser writes "21st" in one sentence and "twenty-first" in the next, so every rule that
//! takes a number takes both. Words go up to ninety-nine.

use crate::cursor::Cursor;

const UNITS: &str = "one two three four five six seven eight nine ten eleven twelve thirteen \
                     fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh \
                        twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth \
                        nineteenth twentieth";

fn rank(list: &str, word: &str) -> Option<i16> {
    let names = list.as_bytes().split(|&byte| byte == b' ');
    (1..)
        .zip(names)
        .find(|(_, name)| *name == word.as_bytes())
        .map(|(rank, _)| rank)
}

fn tens(word: &str) -> Option<i16> {
    Some((rank(TENS, word)? + 1) * 10)
}

pub fn is_spelled(word: &str) -> bool {
    let word = word.to_lowercase();
    [UNITS, TENS, ORDINALS]
        .iter()
        .any(|list| rank(list, &word).is_some())
}

/// Up to four figures and nothing else.
pub fn figures(word: &str) -> Option<i16> {
    let is_plain = word.len() <= 4 && word.bytes().all(|byte| byte.is_ascii_digit());
    word.parse().ok().filter(|_| is_plain)
}

pub fn cardinal(cursor: &mut Cursor) -> Option<i16> {
    if let Some(tens) = cursor.word(tens) {
        return Some(tens + last_digit(cursor, UNITS).unwrap_or(0));
    }
    cursor.word(|word| figures(word).or_else(|| rank(UNITS, word)))
}

pub fn ordinal(cursor: &mut Cursor) -> Option<i16> {
    let compound = cursor.attempt(|c| Some(c.word(tens)? + last_digit(c, ORDINALS)?));
    compound.or_else(|| {
        cursor.word(|word| {
            let stem = ["st", "nd", "rd", "th"]
                .iter()
                .find_map(|end| word.strip_suffix(end));
            (stem.and_then(figures))
                .or_else(|| rank(ORDINALS, word))
                .or((word == "thirtieth").then_some(30))
        })
    })
}

fn last_digit(cursor: &mut Cursor, list: &str) -> Option<i16> {
    if cursor.at_pause() {
        return None;
    }
    cursor.word(|word| rank(list, word).filter(|&digit| digit < 10))
}
