//! Minimal clean-up: takes out what the speaker did not mean, and writes the marks that they said.
//!
//! It only ever deletes words, and a sentence that loses its meaning is worse than one that keeps
//! an "um". So the model's doubts go to keeping, and [`evidence`] overrules it where the words say otherwise.

mod evidence;
mod faithful;
mod marks;
mod terms;

use crate::model::Model;
use crate::model::talk::{Role, bare, chunks};
use crate::text::among;

pub use faithful::{Licence, is_faithful};
pub use terms::{for_a_terminal, learnt, replace};

/// The score from which a word is taken out.
const SLIP: f32 = 0.3;
/// The same, where nothing in the words shows that the speaker stumbled.
const UNEXPLAINED_SLIP: f32 = 3.0;
const MARK: f32 = 1.0;
/// A long line is read so many words at a time, with so many more on each side.
const WINDOW: usize = 36;
const MARGIN: usize = 12;

const FILLERS: &str = "um|uh|er|erm|uhm|umm|uhh|hmm|hm|mm|ah|eh";
const NEGATIONS: &str = "not|never|cannot|dont|doesnt|didnt|cant|wont|isnt|arent|wasnt|werent|shouldnt|wouldnt|\
    couldnt|havent|hasnt";
const ENGLISH: &str = "the|and|to|of|is|it|that|you|i|we|for|this|with|what|have|be|are|not|on|my|can|just|at|he|\
    she|they|when|who|how|which|where|why|did|does|were|by|from|many|sorry";
const FOREIGN: &str = "der|die|das|und|ist|ich|nicht|ein|eine|wir|uhr|zu|mit|que|de|la|el|los|las|es|en|un|una|por|\
    para|le|les|et|est|je|pas|une|des|nous|não|uma|os|com|é|eu|il|che|di|non|het|een|ik|och|att|jag";

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    Dropped,
    /// Dropped only if the words around it bear that out.
    Suspect,
    Mark,
}

impl Fate {
    fn is_slip(self) -> bool {
        matches!(self, Self::Dropped | Self::Suspect)
    }
}

impl Model {
    /// Each line is tidied by itself.
    pub fn tidy(&self, texts: &[&str]) -> Vec<String> {
        let lines: Vec<_> = texts.iter().flat_map(|text| text.split('\n')).collect();
        let mut tidied = self.tidy_all(&lines, true).into_iter();
        texts
            .iter()
            .map(|text| {
                tidied
                    .by_ref()
                    .take(text.split('\n').count())
                    .collect::<Vec<_>>()
                    .join("\n")
            })
            .collect()
    }

    /// For showing what was overheard, in which "comma" is only a word. Nothing, if it is fine as it is.
    pub fn tidy_overheard(&self, texts: &[&str]) -> Vec<Option<String>> {
        let stumbles = |text: &str| {
            let words: Vec<_> = text.split_whitespace().map(bare).collect();
            let repeats = |gap: usize| words.windows(2 * gap).any(|run| run[..gap] == run[gap..]);
            words.iter().any(|word| among(word, FILLERS)) || (1..=3).any(repeats)
        };
        let wanted: Vec<_> = texts
            .iter()
            .map(|text| if stumbles(text) { text } else { "" })
            .collect();
        let tidied = self.tidy_all(&wanted, false).into_iter().zip(wanted);
        tidied
            .map(|(tidy, text)| (tidy != text).then_some(tidy))
            .collect()
    }

    fn tidy_all(&self, lines: &[&str], with_marks: bool) -> Vec<String> {
        let words: Vec<Vec<_>> = lines
            .iter()
            .map(|line| chunks(line).map(|span| &line[span]).collect())
            .collect();
        let mut windows = Vec::new();
        for (line, words) in words
            .iter()
            .enumerate()
            .filter(|(_, words)| is_english(words))
        {
            let step = if words.len() > WINDOW + 2 * MARGIN {
                WINDOW
            } else {
                WINDOW + 2 * MARGIN
            };
            for start in (0..words.len()).step_by(step) {
                let (from, to) = (
                    start.saturating_sub(MARGIN),
                    words.len().min(start + step + MARGIN),
                );
                windows.push((line, start - from, step, words[from..to].join(" ")));
            }
        }
        let hearings = self.hear(
            &windows
                .iter()
                .map(|(.., text)| text.as_str())
                .collect::<Vec<_>>(),
        );
        let mut fates = vec![Vec::new(); lines.len()];
        for ((line, lead, step, _), hearing) in windows.iter().zip(hearings) {
            fates[*line].extend(hearing.roles.iter().skip(*lead).take(*step).map(|scores| {
                match scores {
                    _ if with_marks && scores[Role::Mark as usize] > MARK => Fate::Mark,
                    _ if scores[Role::Slip as usize] > UNEXPLAINED_SLIP => Fate::Dropped,
                    _ if scores[Role::Slip as usize] > SLIP => Fate::Suspect,
                    _ => Fate::Kept,
                }
            }));
        }
        let write = |((line, words), mut fates): ((&&str, &Vec<&str>), Vec<Fate>)| {
            evidence::weigh(words, &mut fates);
            match fates.iter().all(|fate| *fate == Fate::Kept) {
                true => (*line).to_owned(),
                false => marks::write(words, &fates),
            }
        };
        lines.iter().zip(&words).zip(fates).map(write).collect()
    }
}

/// "Um" is a word in German and in Portuguese.
fn is_english(words: &[&str]) -> bool {
    let count = |list| words.iter().filter(|word| among(&bare(word), list)).count();
    let is_latin = |word: &&&str| {
        word.chars()
            .all(|letter| !letter.is_alphabetic() || letter < 'ɐ')
    };
    count(FOREIGN) <= count(ENGLISH) && 2 * words.iter().filter(is_latin).count() > words.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// `[` is before a word that the model would drop, `(` one that it suspects, and `{` one that names a mark.
    fn tidied(marked: &str) -> String {
        let words: Vec<_> = marked
            .split(' ')
            .map(|word| word.trim_start_matches(['[', '(', '{']))
            .collect();
        let fate = |word: &str| match word.chars().next() {
            Some('[') => Fate::Dropped,
            Some('(') => Fate::Suspect,
            Some('{') => Fate::Mark,
            _ => Fate::Kept,
        };
        let mut fates: Vec<_> = marked.split(' ').map(fate).collect();
        evidence::weigh(&words, &mut fates);
        marks::write(&words, &fates)
    }

    #[test]
    fn what_is_left_is_punctuated_as_a_sentence() {
        for (marked, expected) in [
            ("[Um, so I think, [uh, we should.", "So I think we should."),
            ("Meet at [3. [No, [I [mean 4.", "Meet at 4."),
            ("Do it, [um. Then rest.", "Do it. Then rest."),
            ("Yes, [um, iPhones work.", "Yes, iPhones work."),
            (
                "Hi Ana, {comma, {new {line. thanks {period. {New {paragraph Ben",
                "Hi Ana,\nThanks.\n\nBen",
            ),
            ("a {new idea", "a new idea"),
        ] {
            assert_eq!(tidied(marked), expected);
        }
    }

    #[test]
    fn a_negation_or_a_figure_goes_only_if_it_is_taken_back() {
        assert_eq!(tidied("do [uh [not send it"), "do not send it");
        assert_eq!(tidied("[I [don't I don't know"), "I don't know");
        assert_eq!(tidied("the code is [4 4 7"), "the code is 4 4 7");
        assert_eq!(tidied("[Hmm."), "Hmm.");
        assert_eq!(
            tidied("I can't [come, [sorry, I am ill."),
            "I can't come, sorry, I am ill."
        );
    }

    #[test]
    fn a_suspect_goes_only_if_it_is_said_again_or_taken_back() {
        assert_eq!(
            tidied("we fly (on (Friday from Oslo"),
            "we fly on Friday from Oslo"
        );
        assert_eq!(tidied("we fly (on (uh on Friday"), "we fly on Friday");
        assert_eq!(
            tidied("we fly to Rome (today (sorry we fly to Oslo"),
            "we fly to Oslo"
        );
        assert_eq!(tidied("we fly (Monday (sorry Friday"), "we fly Friday");
    }

    proptest! {
        #[test]
        fn no_word_is_ever_added(marked in r"([\[({]?(a|B|new|line|not|é|comma)[,.?]? ){0,12}end") {
            let (mut said, tidy) = (marked.split(' ').map(bare), tidied(&marked));
            let mut written = tidy.split_whitespace().map(bare).filter(|word| !word.is_empty());
            prop_assert!(written.all(|word| said.any(|known| known == word)));
        }
    }
}
