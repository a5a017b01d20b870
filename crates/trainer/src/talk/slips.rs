//! Puts slips of the tongue and spoken punctuation into fluent sentences.

use std::collections::HashMap;

use fastrand::Rng;
use language::capitalised;
use language::model::talk::{Role, bare};

/// Each word, and what it is if it is not plain text.
pub type Marked = Vec<(String, Option<Role>)>;

const EDITS: &str = "no|no|no wait|no wait|no I mean|no, I mean|I mean|I mean|I meant|sorry|sorry|sorry, I mean|\
    no sorry|or rather|rather|actually|actually no|no actually|wait no|wait|oh no|oops|uh no|um no|uh I mean|er|uh|\
    scratch that|no scratch that|no make that|make that|I mean to say|or actually|correction|sorry I meant|no no|\
    hold on|or wait|or better yet|or no|oh wait|excuse me|or should I say|nope|or uh";
const RESTARTS: &str = "no wait|no|scratch that|never mind|actually no|no sorry|sorry|wait|I mean|or rather|\
    let me start again|no hold on|or better yet|no tell me|oh no|uh no|hmm no|no I want to know|or instead|\
    no wait, I mean|actually|um|strike that|let me rephrase|or tell me";
const FILLERS: &str = "um|uh|um|uh|er|erm|uhm|hmm|ah";
/// A word that is put right is mostly replaced by one of its own kind.
const KINDS: [&str; 7] = [
    "monday|tuesday|wednesday|thursday|friday|saturday|sunday|tomorrow|today|tonight",
    "january|february|april|june|july|august|september|october|november|december",
    "two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty|fifty",
    "2|3|4|5|6|7|8|9|10|11|12|15|20|30|100|1990|2011",
    "morning|afternoon|evening|night|week|month|year",
    "red|blue|green|black|white|yellow",
    "first|second|third|last|next",
];
const MARKS: [(char, &str); 6] = [
    (',', "comma"),
    (
        '.',
        "period|full stop|period|period new line|new line|new paragraph|full stop new paragraph",
    ),
    ('?', "question mark"),
    ('!', "exclamation mark|exclamation point"),
    (':', "colon|colon new line"),
    (';', "semicolon"),
];

pub struct Slips {
    sentences: Vec<Vec<String>>,
    /// For each word, where in those it stands.
    places: HashMap<String, Vec<(usize, usize)>>,
    names: Vec<String>,
}

fn pick<'a>(choices: &'a str, random: &mut Rng) -> &'a str {
    random
        .choice(choices.split('|').collect::<Vec<_>>())
        .unwrap_or_default()
}

pub fn plain(text: &str) -> Marked {
    text.split_whitespace()
        .map(|word| (word.into(), None))
        .collect()
}

fn marked(text: &str, role: Role) -> Marked {
    text.split_whitespace()
        .map(|word| (word.into(), Some(role)))
        .collect()
}

fn unpunctuated(words: &[String]) -> String {
    words
        .join(" ")
        .trim_end_matches(|mark: char| mark.is_ascii_punctuation())
        .into()
}

impl Slips {
    pub fn new<'a>(texts: impl Iterator<Item = &'a String>) -> Self {
        let sentences: Vec<Vec<String>> = texts
            .map(|text| text.split_whitespace().map(Into::into).collect())
            .collect();
        let (mut places, mut names) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (sentence, words) in sentences.iter().enumerate() {
            for (place, word) in words.iter().enumerate() {
                places
                    .entry(bare(word))
                    .or_default()
                    .push((sentence, place));
                names.extend(
                    is_name(words, place).then(|| unpunctuated(std::slice::from_ref(word))),
                );
            }
        }
        Self {
            sentences,
            places,
            names,
        }
    }

    /// "Send it to Ben, no, to Ana."
    pub fn correct(&self, text: &str, random: &mut Rng) -> Option<Marked> {
        let words: Vec<String> = text.split_whitespace().map(Into::into).collect();
        let kind = |at: usize| {
            KINDS
                .into_iter()
                .find(|kind| kind.split('|').any(|word| word == bare(&words[at])))
        };
        let notable: Vec<_> = (1..words.len())
            .filter(|at| kind(*at).is_some() || is_name(&words, *at))
            .collect();
        let (at, wrong) = match random.choice(notable).filter(|_| random.f32() < 0.6) {
            Some(at) => (
                at,
                kind(at)
                    .map_or(random.choice(&self.names)?.as_str(), |kind| {
                        pick(kind, random)
                    })
                    .to_owned(),
            ),
            None => {
                let at = random.choice(
                    (1..words.len())
                        .filter(|at| words[*at].len() > 3)
                        .collect::<Vec<_>>(),
                )?;
                (at, self.alternative(&words, at, random)?)
            }
        };
        let wrong = if words[at].starts_with(char::is_uppercase) {
            capitalised(&wrong)
        } else {
            wrong
        };
        // The speaker may go back a little, and may have gone on a little.
        let from = at - [0, 0, 0, 1, 1, 2, 3][random.usize(..7)].min(at);
        let further =
            &words[at + 1..(at + 1 + [0, 0, 0, 0, 1, 2, 4][random.usize(..7)]).min(words.len())];
        let said =
            unpunctuated(&[&words[from..at], std::slice::from_ref(&wrong), further].concat());
        let mut whole = plain(text);
        whole.splice(from..from, broken_off(&said, pick(EDITS, random), random));
        (bare(&wrong) != bare(&words[at])).then_some(whole)
    }

    /// What else is said after the same word, if possible before the same word too.
    fn alternative(&self, words: &[String], at: usize, random: &mut Rng) -> Option<String> {
        let (places, next) = (
            self.places.get(&bare(&words[at - 1]))?,
            words.get(at + 1).map(|word| bare(word)),
        );
        let mut found = None;
        for _ in 0..40 {
            let (sentence, place) = *random.choice(places)?;
            let (rest, length) = (
                &self.sentences[sentence][place + 1..],
                [1, 1, 2][random.usize(..3)],
            );
            if let Some(run) = rest.get(..length).filter(|run| run[length - 1].len() > 3) {
                found = Some(unpunctuated(run));
                if rest.get(length).map(|word| bare(word)) == next {
                    break;
                }
            }
        }
        found
    }

    /// "Where did the, no wait, who won?"
    pub fn restart(&self, text: &str, other: &str, random: &mut Rng) -> Marked {
        let other: Vec<String> = other
            .split_whitespace()
            .take(random.usize(1..7))
            .map(Into::into)
            .collect();
        [
            broken_off(&unpunctuated(&other), pick(RESTARTS, random), random),
            plain(text),
        ]
        .concat()
    }
}

fn is_name(words: &[String], at: usize) -> bool {
    at > 0
        && words[at].len() > 2
        && words[at].starts_with(char::is_uppercase)
        && !words[at].contains('\'')
        && !words[at - 1].ends_with(['.', '?', '!'])
}

/// Punctuated in one of the ways that a recogniser has.
fn broken_off(said: &str, edit: &str, random: &mut Rng) -> Marked {
    let text = match random.usize(..10) {
        0..3 => format!("{said} {}", edit.replace(',', "")),
        3..7 => format!("{said}, {edit},"),
        7 => format!("{said}, {edit}"),
        8 => format!("{said}. {},", capitalised(edit)),
        _ => format!("{said}... {edit}"),
    };
    marked(&text, Role::Slip)
}

/// Adds a filler, a repeat or a broken word.
pub fn stumble(words: &mut Marked, random: &mut Rng) {
    let (at, comma) = (random.usize(..words.len()), pick("|,", random));
    let run: Vec<_> = words[at..]
        .iter()
        .take([1, 1, 2, 2, 3][random.usize(..5)])
        .map(|(word, _)| word.clone())
        .collect();
    let slip = match random.usize(..10) {
        0..3 if run[0].len() < 6
            && !run[0].contains(|letter: char| letter.is_numeric())
            && at < words.len() - 1 =>
        {
            unpunctuated(&run) + comma
        }
        3 if run[0].len() > 5 => {
            run[0].chars().take(random.usize(1..4)).collect::<String>() + pick("-|-|", random)
        }
        _ => {
            if let Some((before, _)) = words[..at]
                .last_mut()
                .filter(|(word, _)| word.ends_with(char::is_alphanumeric))
            {
                *before += comma;
            }
            format!("{}{comma}", pick(FILLERS, random))
        }
    };
    words.splice(at..at, marked(&slip, Role::Slip));
}

/// Says the marks aloud. A recogniser then punctuates their names in any way.
pub fn dictate(text: &str, random: &mut Rng) -> Marked {
    let style = random.usize(..4);
    let say = |word: &str| match MARKS.into_iter().find(|(mark, _)| word.ends_with(*mark)) {
        Some((mark, names)) if random.f32() < 0.85 => {
            let (stem, name) = (word.trim_end_matches(mark), pick(names, random));
            let (before, name) = match style {
                0 | 1 => (stem.into(), name.into()),
                2 => (
                    format!("{stem}{}", pick(",|", random)),
                    format!("{name}{mark}"),
                ),
                _ => (
                    word.into(),
                    format!(
                        "{}{mark}",
                        if mark == ',' {
                            name.into()
                        } else {
                            capitalised(name)
                        }
                    ),
                ),
            };
            [plain(&before), marked(&name, Role::Mark)].concat()
        }
        _ => plain(word),
    };
    text.split_whitespace().flat_map(say).collect()
}
