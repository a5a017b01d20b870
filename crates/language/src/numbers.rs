//! Numbers, in figures or in words.
//!
//! A recogniser writes "21st" in one sentence and "twenty-first" in the next, so every rule that
//! takes a number takes both. Words go up to the hundreds.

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

/// Of one word.
pub fn value(word: &str) -> Option<i16> {
    figures(word).or(rank(UNITS, word)).or(tens(word))
}

/// Up to four figures and nothing else.
pub fn figures(word: &str) -> Option<i16> {
    let is_plain = word.len() <= 4 && word.bytes().all(|byte| byte.is_ascii_digit());
    word.parse().ok().filter(|_| is_plain)
}

pub fn cardinal(cursor: &mut Cursor) -> Option<i16> {
    if let Some(number) = cursor.word(figures) {
        return Some(number);
    }
    let number = if cursor.sees("a hundred") && cursor.eat("a") {
        1
    } else {
        below_a_hundred(cursor)?
    };
    if !cursor.eat("hundred") {
        return Some(number);
    }
    let rest = cursor.attempt(|c| {
        c.eat("and");
        below_a_hundred(c)
    });
    Some(number * 100 + rest.unwrap_or(0))
}

fn below_a_hundred(cursor: &mut Cursor) -> Option<i16> {
    match cursor.word(tens) {
        Some(tens) => Some(tens + last_digit(cursor, UNITS).unwrap_or(0)),
        None => cursor.word(|word| rank(UNITS, word)),
    }
}

/// The second half of a time or a year: "oh five", "forty-five".
pub fn two_digits(cursor: &mut Cursor, most: i16) -> Option<i16> {
    let is_padded = cursor.eat("oh|o") || cursor.peek()?.text.starts_with('0');
    let range = if is_padded { 0..=9 } else { 10..=most };
    cardinal(cursor).filter(|number| range.contains(number))
}

pub fn ordinal(cursor: &mut Cursor) -> Option<i16> {
    let compound = cursor.attempt(|c| Some(c.word(tens)? + last_digit(c, ORDINALS)?));
    compound.or_else(|| {
        cursor.word(|word| {
            ordinal_in_figures(word)
                .or_else(|| rank(ORDINALS, word))
                .or((word == "thirtieth").then_some(30))
        })
    })
}

/// `21st`.
pub fn ordinal_in_figures(word: &str) -> Option<i16> {
    let endings = ["st", "nd", "rd", "th"];
    figures(endings.iter().find_map(|end| word.strip_suffix(end))?)
}

fn last_digit(cursor: &mut Cursor, list: &str) -> Option<i16> {
    if cursor.at_pause() {
        return None;
    }
    cursor.word(|word| rank(list, word).filter(|&digit| digit < 10))
}
