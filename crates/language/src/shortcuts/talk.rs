//! The small words of a conversation: waking, going on, stopping and leaving.

use crate::model::talk::{bare, chunks};
use crate::text::{among, sentence_spans};

const STOPS: &str = "stop|stop it|stop talking|quiet|be quiet|enough|thats enough|shut up|cancel|never mind|\
    nevermind|forget it|hush";
const DISMISSALS: &str = "bye|bye bye|goodbye|good bye|good night|see you|thats all|thats it|that will be all|\
    thatll be all|thats all for now|go to sleep|dismissed|were done|im done|nothing|nothing else|no";
const COURTESIES: &str = "ok|okay|thanks|thank|please|now|alright|great|oh|just";
const OPENINGS: &str = "what|whats|who|whos|when|where|wheres|why|how|which|is|are|was|does|did|can|could|would|\
    will|should|tell|explain|give|say|repeat|list|show|describe|translate|spell|write|summarize|summarise|continue";

fn plain(text: &str) -> Vec<String> {
    text.split_whitespace()
        .map(bare)
        .filter(|word| !word.is_empty())
        .collect()
}

/// The whole of it has to be one of these, or "say goodbye to Ana" would end the conversation.
pub(super) fn is_only(text: &str, phrases: &str, name: &str) -> bool {
    let (name, text) = (
        plain(name),
        plain(text).join(" ").replace("thank you", "thanks"),
    );
    let words: Vec<_> = text
        .split(' ')
        .filter(|word| !among(word, COURTESIES) && !name.iter().any(|known| known == word))
        .collect();
    among(&words.join(" "), phrases)
}

pub fn is_stop(text: &str, wake_phrase: &str) -> bool {
    is_only(text, STOPS, wake_phrase)
}

pub fn is_dismissal(text: &str, wake_phrase: &str) -> bool {
    is_only(text, DISMISSALS, wake_phrase)
        || matches!(
            plain(text).join(" ").as_str(),
            "thanks" | "thank you" | "no thanks"
        )
}

pub fn is_question(text: &str) -> bool {
    let opens = plain(text)
        .first()
        .is_some_and(|word| among(word, "what|whats|who|whos|where|wheres|why|how|which"));
    opens || text.trim_end().ends_with('?')
}

/// Without the wake phrase, only a question or a request is meant for Hearken.
pub fn follows_up(text: &str) -> bool {
    let words = plain(text);
    let first = words
        .iter()
        .find(|word| !among(word, "and|so|ok|okay|now|please|also|then"));
    text.trim_end().ends_with('?') || first.is_some_and(|word| among(word, OPENINGS))
}

/// What follows the phrase, which was heard at the start, however the recogniser has spelt it.
/// Nothing, if it was only the start of a longer word, as "computer" is of "computers".
pub fn after_wake_phrase<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let (wanted, spans): (Vec<char>, Vec<_>) = (
        plain(phrase).concat().chars().collect(),
        chunks(text).collect(),
    );
    let heard = |count: usize| bare(&text[..spans[count - 1].end]);
    let counts = 1..=spans.len().min(plain(phrase).len() + 2);
    let Some(count) = counts.min_by_key(|count| distance(&wanted, &heard(*count))) else {
        return Some("");
    };
    let is_longer = heard(count)
        .strip_prefix(&plain(phrase).concat())
        .is_some_and(|rest| !rest.is_empty());
    (!is_longer || count == spans.len()).then(|| text[spans[count - 1].end..].trim())
}

/// Whether the text could be a mishearing that begins with the phrase.
pub fn opens_like(text: &str, phrase: &str) -> bool {
    let (wanted, words): (Vec<char>, _) = (plain(phrase).concat().chars().collect(), plain(text));
    (1..=words.len().min(plain(phrase).len() + 2))
        .any(|count| 10 * distance(&wanted, &words[..count].concat()) <= 6 * wanted.len())
}

/// Where a later sentence begins with exactly the phrase. One word would be found too often.
pub fn wake_phrase_within(text: &str, phrase: &str) -> Option<usize> {
    let phrase = Some(plain(phrase)).filter(|phrase| phrase.len() > 1)?;
    sentence_spans(text)
        .map(|span| span.start)
        .find(|start| plain(&text[*start..]).starts_with(&phrase))
}

fn distance(first: &[char], second: &str) -> usize {
    let mut row: Vec<_> = (0..=first.len()).collect();
    for letter in second.chars() {
        let mut diagonal = row[0];
        row[0] += 1;
        for at in 1..row.len() {
            let best = (diagonal + usize::from(first[at - 1] != letter))
                .min(row[at] + 1)
                .min(row[at - 1] + 1);
            diagonal = std::mem::replace(&mut row[at], best);
        }
    }
    row[first.len()]
}

/// Of what was `heard` while Hearken `said` this, whether each word is the user's own. An echo that
/// is misheard is still near a word that was said.
pub fn own_words<'a>(heard: impl Iterator<Item = &'a str>, said: &str) -> Vec<bool> {
    let said: Vec<Vec<char>> = plain(said)
        .iter()
        .map(|word| word.chars().collect())
        .collect();
    let is_near = |word: &str| {
        said.iter()
            .any(|known| distance(known, word) <= known.len() / 3)
    };
    heard
        .map(bare)
        .map(|word| !word.contains(char::is_numeric) && !is_near(&word))
        .collect()
}

/// The length of the first sentence of a reply that is still coming, once another has begun.
pub fn first_sentence(text: &str) -> Option<usize> {
    let mut sentences = sentence_spans(text);
    let first = sentences.next()?;
    sentences.next().map(|_| first.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_is_what_follows_however_the_name_was_spelt() {
        for text in [
            "Hey Jarvis, set a timer.",
            "Hey, Jervis. set a timer.",
            "A jar vis set a timer.",
        ] {
            assert_eq!(after_wake_phrase(text, "hey Jarvis"), Some("set a timer."));
        }
        assert_eq!(after_wake_phrase("Jarvis!", "Jarvis"), Some(""));
        assert_eq!(after_wake_phrase("Computers are fast.", "computer"), None);
        assert_eq!(
            wake_phrase_within("Fine. Hey, Jarvis, stop.", "hey Jarvis"),
            Some(6)
        );
    }

    #[test]
    fn a_dismissal_is_the_whole_utterance() {
        assert!(
            ["Goodbye.", "Okay, that's all, thanks Jarvis.", "Thank you."]
                .iter()
                .all(|text| is_dismissal(text, "hey Jarvis"))
        );
        assert!(!is_dismissal(
            "Say goodbye to Ana in the email.",
            "hey Jarvis"
        ));
        assert!(
            is_stop("Jarvis, stop!", "hey Jarvis") && !is_stop("Stop the music.", "hey Jarvis")
        );
    }
}
