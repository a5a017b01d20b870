//! The personal dictionary at work, and what differs from app to app.

use protocol::Term;

use crate::model::talk::{bare, chunks};
use crate::terms::is_common;
use crate::text::among;

const CALENDAR: &str = "monday|tuesday|wednesday|thursday|friday|saturday|sunday|january|february|march|april|may|june|\
    july|august|september|october|november|december|yesterday|afternoon";

/// Puts the written form in place of the spoken one, the longest first. A snippet that is said by
/// itself comes without the recogniser's full stop.
pub fn replace(text: &str, terms: &[Term]) -> String {
    let spans: Vec<_> = chunks(text).collect();
    let words: Vec<_> = spans.iter().map(|span| bare(&text[span.clone()])).collect();
    let rule = |term: &'_ Term| {
        Some(
            term.spoken
                .as_ref()?
                .split_whitespace()
                .map(bare)
                .collect::<Vec<_>>(),
        )
    };
    let rules: Vec<_> = terms
        .iter()
        .filter_map(|term| Some((rule(term)?, &term.written)))
        .collect();
    let (mut result, mut copied, mut at) = (String::new(), 0, 0);
    while at < words.len() {
        let fitting = rules
            .iter()
            .filter(|(spoken, _)| !spoken.concat().is_empty() && words[at..].starts_with(spoken));
        let Some((spoken, written)) = fitting.max_by_key(|(spoken, _)| spoken.len()) else {
            at += 1;
            continue;
        };
        if spoken.len() == words.len() {
            return (*written).clone();
        }
        let (whole, is_mark) = (
            spans[at].start..spans[at + spoken.len() - 1].end,
            |letter: char| !letter.is_alphanumeric(),
        );
        result += &text[copied..whole.end - text[whole.clone()].trim_start_matches(is_mark).len()];
        result += written;
        (copied, at) = (
            whole.start + text[whole].trim_end_matches(is_mark).len(),
            at + spoken.len(),
        );
    }
    result + &text[copied..]
}

/// The names and terms that a correction brought in.
pub fn learnt(before: &str, after: &str) -> Vec<String> {
    let known: Vec<_> = before.split_whitespace().map(bare).collect();
    let words: Vec<_> = after.split_whitespace().collect();
    let is_term = |at: &usize| {
        let opens = *at == 0 || words[at - 1].ends_with(['.', '?', '!']);
        let has_capital = words[*at]
            .chars()
            .skip(usize::from(opens))
            .any(char::is_uppercase);
        (has_capital || words[*at].len() > 8)
            && !known.contains(&bare(words[*at]))
            && !is_common(&bare(words[*at]))
            && !among(&bare(words[*at]), CALENDAR)
    };
    let trimmed = |at: usize| {
        words[at]
            .trim_matches(|letter: char| !letter.is_alphanumeric())
            .trim_end_matches("'s")
            .to_owned()
    };
    (0..words.len())
        .filter(is_term)
        .map(trimmed)
        .filter(|word| word.len() > 2)
        .take(5)
        .collect()
}

/// A shell takes a full stop or a capital literally, and runs a line that ends.
pub fn for_a_terminal(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = line
        .strip_suffix('.')
        .filter(|rest| !rest.ends_with(['.', ' ']))
        .unwrap_or(&line);
    let (first, rest) = line.split_at(line.find(' ').unwrap_or(line.len()));
    let is_only_a_capital =
        !first.chars().skip(1).any(char::is_uppercase) && first != "I" && !first.starts_with("I'");
    format!(
        "{}{rest}",
        if is_only_a_capital {
            first.to_lowercase()
        } else {
            first.into()
        }
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn terms() -> Vec<Term> {
        let pairs = [
            ("cube control", "kubectl"),
            ("cube", "Kube"),
            ("my address", "1 High St\nLeeds"),
        ];
        pairs
            .map(|(spoken, written)| Term {
                written: written.into(),
                spoken: Some(spoken.into()),
            })
            .into()
    }

    #[test]
    fn whole_words_are_replaced_and_their_punctuation_stays() {
        assert_eq!(
            replace("Run \"Cube, control\", not cubes or cube.", &terms()),
            "Run \"kubectl\", not cubes or Kube."
        );
        assert_eq!(replace("My address.", &terms()), "1 High St\nLeeds");
    }

    #[test]
    fn a_correction_teaches_only_its_new_names() {
        assert_eq!(
            learnt(
                "Ask prayer about cooper netties.",
                "Tell Priya about kubernetes."
            ),
            ["Priya", "kubernetes"]
        );
    }

    #[test]
    fn a_terminal_gets_one_line_and_no_stop() {
        assert_eq!(
            ["Git status.", "cd ..", "README.md\nls"].map(for_a_terminal),
            ["git status", "cd ..", "README.md ls"]
        );
    }

    proptest! {
        #[test]
        fn text_without_a_term_is_untouched(text in "[a-bé日 ,.\n]{0,40}") {
            prop_assert_eq!(replace(&text, &terms()), text);
        }
    }
}
