//! Words as search and matching compare them: without case, accents or endings.

use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::verbs;

static COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    include_str!("words/common.txt")
        .split_whitespace()
        .collect()
});

/// Names that are ordinary words too, besides the common words and the verbs.
const ALSO_WORDS: &str = "april art august bob chase dawn don drew earl faith frank gene grace grant guy hope iris ivy jack \
    joy june lily mark max may miles nick pat penny pm ray rich rob rose ruby sandy sue summer";

/// Each letter of a script that has no spaces is a word, so that any run of them can be found.
pub fn words(text: &str) -> Vec<String> {
    if text.is_ascii() {
        let parts = text.split(|letter: char| !letter.is_ascii_alphanumeric());
        return parts
            .filter(|part| !part.is_empty())
            .map(str::to_ascii_lowercase)
            .collect();
    }
    let mut plain = String::with_capacity(text.len());
    for letter in text.nfkd().flat_map(char::to_lowercase) {
        match letter {
            '\u{0300}'..='\u{036F}' => {}
            '\u{0E00}'..='\u{0EFF}' | '\u{1100}'..='\u{11FF}' | '\u{3040}'..='\u{9FFF}' => {
                plain.extend([' ', letter, ' '])
            }
            _ if letter.is_alphanumeric() || is_combining_mark(letter) => plain.push(letter),
            _ => plain.push(' '),
        }
    }
    plain.split_whitespace().map(String::from).collect()
}

pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English)
        .stem(verbs::regular(word))
        .into_owned()
}

/// The stem of each word. Stored indexes hold these, so a change needs a migration.
pub fn terms(text: &str) -> Vec<String> {
    words(text).iter().map(|word| stem(word)).collect()
}

pub fn is_common(word: &str) -> bool {
    COMMON.contains(word)
}

/// The stems of the words that say something.
pub fn telling(text: &str) -> Vec<String> {
    words(text)
        .iter()
        .filter(|word| !is_common(word))
        .map(|word| stem(word))
        .collect()
}

/// Whether these [`words`] stand together in the text. The last may be a plural.
pub fn holds(text: &str, phrase: &[String]) -> bool {
    let Some((last, rest)) = phrase.split_last() else {
        return false;
    };
    words(text).windows(phrase.len()).any(|run| {
        run.starts_with(rest) && matches!(run[rest.len()].strip_prefix(last), Some("" | "s"))
    })
}

/// Whether the text has this person's name in it. "Will" is not the "will" of "it will", nor of
/// "Will you come?".
pub fn names(text: &str, name: &str) -> bool {
    let parts = words(name);
    let is_ordinary = |word: &String| {
        is_common(word)
            || verbs::base(word).is_some()
            || ALSO_WORDS.split(' ').any(|other| other == word)
    };
    let is_mid_sentence = |(at, _): (usize, &str)| {
        let (before, after) = (text[..at].trim_end(), &text[at + name.len()..]);
        before.len() < at
            && !before.ends_with(['.', '!', '?'])
            && !after.starts_with(char::is_alphanumeric)
    };
    match &parts[..] {
        [only] if is_ordinary(only) => {
            text == name || text.match_indices(name).any(is_mid_sentence)
        }
        _ => holds(text, &parts),
    }
}

/// The sentences of `text` that hold a quote's words, whatever its case and punctuation. A word or
/// two would be found anywhere, so they count only as a whole sentence.
pub fn quoted<'a>(text: &'a str, quote: &str) -> Option<&'a str> {
    let (wanted, all) = (words(quote), words(text));
    let start = all
        .windows(wanted.len().max(1))
        .position(|run| run == wanted)?;
    let (mut passed, mut spans) = (0, Vec::new());
    for span in crate::sentence_spans(text) {
        let count = words(&text[span.clone()]).len();
        spans.extend((passed + count > start && passed < start + wanted.len()).then_some(span));
        passed += count;
    }
    let sentences = &text[spans.first()?.start..spans.last()?.end];
    (wanted.len() > 2 || words(sentences) == wanted).then_some(sentences)
}

/// Whether a speaker's label, such as `Speaker 2` or `SPEAKER_00`, names nobody.
pub fn is_placeholder(label: &str) -> bool {
    match &words(label)[..] {
        [word, rest @ ..]
            if rest.len() < 2 && rest.iter().all(|mark| mark.len() < 3 || mark == "speaker") =>
        {
            let word = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
            ["speaker", "spk", "unknown", "participant"].contains(&word)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_endings_do_not_count() {
        assert_eq!(terms("Zoë BOUGHT cafés"), terms("zoe buying cafe"));
        assert_eq!(words("会議 at 3"), ["会", "議", "at", "3"]);
    }

    #[test]
    fn a_phrase_is_held_only_by_whole_words() {
        let phrase = words("Blue fox");
        assert!(holds("The BLUE-foxs' den", &phrase) && holds("blue fox's", &phrase));
        assert!(!holds("blue foxglove", &phrase) && !holds("blue, red fox", &phrase));
    }

    #[test]
    fn a_quote_leads_to_the_sentences_as_they_were_said() {
        let text = "Fine. I’ll ring Zoë, today. Then lunch.";
        assert_eq!(quoted(text, "i'll ring zoe"), Some("I’ll ring Zoë, today."));
        assert_eq!(quoted(text, "fine"), Some("Fine."));
        assert_eq!(
            ["I'll ring Tom", "today", ""].map(|quote| quoted(text, quote)),
            [None; 3]
        );
    }

    #[test]
    fn a_name_that_is_a_word_counts_only_where_it_is_a_name() {
        let texts = [
            "Ask Will.",
            "It will rain.",
            "Will you come?",
            "Yes. Will it?",
            "Ask Willow.",
        ];
        assert_eq!(
            texts.map(|text| names(text, "Will")),
            [true, false, false, false, false]
        );
        assert!(names("priya's here", "Priya"));
    }

    #[test]
    fn a_label_is_told_from_a_name() {
        assert!(
            ["Speaker 2", "SPEAKER_00", "Speaker B", "Unknown speaker"].map(is_placeholder)
                == [true; 4]
        );
        assert!(["Ana", "Speaker Pelosi", "PM"].map(is_placeholder) == [false; 3]);
    }
}
