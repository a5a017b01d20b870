//! Puts right the spaces of a typed date: `4 / 22` is one word, and `Friday(3pm)` is two.
//!
//! The rules read whole words, so that no part of a file name is taken for a date. A word is
//! therefore cut only at marks that such names lack, or where both sides are parts of a time.

use super::calendar::month;
use super::day::weekday_named;
use super::length::is_unit;
use crate::numbers::{figures, is_spelled, ordinal_in_figures};
use crate::text::Word;

/// Nothing longer is a date, and looking for one would cost more than linear time.
const LONGEST_BYTES: usize = 48;
/// With numbers, these make up the likes of `half-past-nine` and `day-after-tomorrow`.
const HYPHENATED: &str = "half quarter past o'clock ish am pm day after before tomorrow yesterday";

fn is_figure(c: char) -> bool {
    c.is_ascii_digit()
}

/// The words in a run of characters that has no space in it.
pub fn apart(chunk: &str) -> Vec<&str> {
    let is_link = |part: &str| {
        HYPHENATED
            .split(' ')
            .any(|link| link.eq_ignore_ascii_case(part))
    };
    if chunk.contains('-') && (chunk.split('-')).all(|part| is_spelled(part) || is_link(part)) {
        return chunk.split('-').collect();
    }
    let mut words = Vec::new();
    let mut start = 0;
    for (at, mark) in chunk.char_indices() {
        let (left, right) = (&chunk[start..at], &chunk[at..]);
        let is_short = !left.is_empty() && chunk.len() <= LONGEST_BYTES;
        if is_list_comma(left, right) || (is_short && is_seam(left, mark, right)) {
            words.push(left);
            start = at;
        }
    }
    words.push(&chunk[start..]);
    words
}

/// `5,2027` is a day and a year, since thousands come in threes.
fn is_list_comma(left: &str, right: &str) -> bool {
    right.strip_prefix(',').is_some_and(|right| {
        let figures = right.chars().take_while(|&c| is_figure(c)).count();
        !left.ends_with(is_figure) || figures == 0 || figures == 4
    })
}

/// Whether a new word begins with `mark`, the first character of `right`.
fn is_seam(left: &str, mark: char, right: &str) -> bool {
    let after = &right[mark.len_utf8()..];
    let is_label = left.chars().all(char::is_alphabetic);
    let is_date = left.starts_with(is_figure)
        && (left.splitn(3, ['/', '-', '.']).nth(2)).is_some_and(|last| figures(last).is_some());
    let is_clock = after
        .split_once(':')
        .is_some_and(|(hour, _)| hour.len() <= 2 && figures(hour).is_some());
    let lower = left.to_ascii_lowercase();
    let unit = lower.trim_start_matches(is_figure);
    let has_meridiem = is_time(left);
    match mark {
        '(' | '[' | '（' | '，' | ';' => after.starts_with(char::is_alphanumeric),
        ')' | ']' => after.starts_with(char::is_alphanumeric),
        ':' | '-' | '_' | '@' if is_date => is_clock,
        ':' | '=' => is_label && left.len() > 2 && after.starts_with(char::is_alphanumeric),
        '@' => is_label && after.starts_with(is_figure) && after.matches('.').count() < 2,
        '\'' | '’' => figures(left).and(figures(after)).is_some() && after.len() == 2,
        '½' => figures(left).is_some(),
        '-' if has_meridiem && after == "ish" => true,
        '-' if figures(left).is_some() => after.len() > 1 && after.ends_with('s') && is_unit(after),
        '-' | '/' => is_calendar_name(left) && is_time(after),
        // "Thanks.Friday is fine."
        '.' => {
            is_label
                && left.len() > 3
                && after.starts_with(char::is_uppercase)
                && is_calendar_name(after)
        }
        'i' => right == "ish" && (has_meridiem || is_spelled(left)),
        'A'..='Z' => has_meridiem && right.len() == 3 && right.ends_with('T'),
        // `2h30m`.
        '0'..='9' => {
            let next_unit = right.trim_start_matches(is_figure);
            let next_unit = next_unit.split(is_figure).next().unwrap_or_default();
            unit.len() < left.len() && is_unit(unit) && is_unit(next_unit)
        }
        _ => false,
    }
}

/// `3pm`.
fn is_time(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    word.starts_with(is_figure) && (word.ends_with("am") || word.ends_with("pm"))
}

fn is_calendar_name(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    month(&word).is_some() || weekday_named(&word).is_some() || word == "tomorrow"
}

/// Joins the words that stray spaces have parted.
pub fn together(text: &str, words: impl Iterator<Item = Word>) -> impl Iterator<Item = Word> {
    let mut words = words.peekable();
    let mut is_introduced = false;
    std::iter::from_fn(move || {
        let mut word = words.next()?;
        while let Some(next) = words.peek() {
            let gap = &text[word.span.end..next.span.start];
            if !is_one_word(&word.text, gap, &next.text, is_introduced) {
                break;
            }
            word.text = [&word.text, gap.trim(), &next.text].concat();
            word.span.end = next.span.end;
            words.next();
        }
        is_introduced = word.is("at|by|on");
        Some(word)
    })
}

fn is_one_word(left: &str, gap: &str, right: &str, is_introduced: bool) -> bool {
    if left.len() > LONGEST_BYTES {
        return false;
    }
    let is_field = |field: &str| figures(field).or(month(field)).is_some();
    let are_fields = |mark| left.split(mark).chain(right.split(mark)).all(is_field);
    match gap.trim_matches(' ') {
        "" => {
            right.len() == 2
                && ordinal_in_figures(&[left, right].concat()).is_some_and(|day| {
                    // "22 St" may be a street.
                    right != "st" || day % 10 == 1
                })
        }
        "/" => are_fields('/'),
        "-" => is_introduced && are_fields('-') && left.starts_with(is_figure),
        "." => is_introduced && are_fields('.') && right.len() <= 4 && left.starts_with(is_figure),
        // "Step 1: 30 eggs."
        ":" => {
            let has_minutes = right.chars().take_while(|&c| is_figure(c)).count() == 2;
            let is_hour = (left.split(':')).all(|part| part.len() <= 2 && figures(part).is_some());
            is_hour
                && has_minutes
                && (is_introduced || gap.starts_with(' ') || right.ends_with('m'))
        }
        _ => false,
    }
}

/// The "22." of "22. April", which ends no sentence.
pub fn is_dotted_day(text: &str, word: &Word, next: &Word) -> bool {
    let day = figures(&word.text).or(ordinal_in_figures(&word.text));
    let is_day = day.is_some_and(|day| (1..=31).contains(&day));
    // "We sold 20. March was better."
    let goes_on = || {
        text[next.span.end..]
            .trim_start()
            .starts_with(char::is_alphabetic)
    };
    is_day && month(&next.text).is_some() && !goes_on()
}
