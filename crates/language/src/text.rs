//! Cuts text into sentences and words.
//!
//! Titles and quotes must be the speaker's own characters, so every word keeps its place in the
//! text, and the lower-case form is only for matching.

use std::ops::Range;

use crate::dates::spacing;

/// Text with no punctuation is cut here, so that the work on a sentence is bounded.
const LONGEST_SENTENCE_BYTES: usize = 2000;
const TITLES: &str = "dr|mr|mrs|ms|prof|jr|st|vs|e.g|i.e|approx";
const SHORT_MONTHS: &str = "jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec";
const SHORT_FORMS: &str = "etc|mon|tue|tues|wed|thu|thur|thurs|fri";
const DAYS: &str = "monday|tuesday|wednesday|thursday|friday|saturday|sunday";
const AFTER_A_TIME: &str = "january|february|march|april|june|july|august|september|october|\
    november|december|eastern|central|pacific|et|est|edt|ct|cst|cdt|pt|pst|pdt|utc|gmt|cet";

pub struct Word {
    /// In lower case, with straight apostrophes.
    pub text: String,
    pub span: Range<usize>,
    pub is_capitalised: bool,
    /// Punctuation follows.
    pub ends_clause: bool,
}

impl Word {
    /// Whether this is one of the words in `a|b|c`.
    pub fn is(&self, choices: &str) -> bool {
        among(&self.text, choices)
    }
}

pub fn capitalised(text: &str) -> String {
    text.chars()
        .take(1)
        .flat_map(char::to_uppercase)
        .chain(text.chars().skip(1))
        .collect()
}

pub fn among(word: &str, choices: &str) -> bool {
    choices
        .as_bytes()
        .split(|&byte| byte == b'|')
        .any(|choice| choice == word.as_bytes())
}

pub struct Sentence {
    pub span: Range<usize>,
    pub words: Vec<Word>,
}

/// Where the sentences are.
pub fn sentence_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    sentences(text).map(|sentence| sentence.span)
}

pub fn sentences(text: &str) -> impl Iterator<Item = Sentence> {
    let mut words = words(text).peekable();
    let mut start = 0;
    std::iter::from_fn(move || {
        let mut sentence = Vec::new();
        let mut end = text.len();
        while let Some(mut word) = words.next() {
            let next = words.peek();
            let gap = &text[word.span.end..next.map_or(text.len(), |next| next.span.start)];
            let marks = match next {
                Some(next)
                    if is_abbreviated(&word, next) || spacing::is_dotted_day(text, &word, next) =>
                {
                    gap.trim_start_matches(' ').strip_prefix('.').unwrap_or(gap)
                }
                _ => gap,
            };
            word.ends_clause = marks != "-" && marks.contains(|c| ",;:.!?…—–-()\n".contains(c));
            let is_last = closes_sentence(marks) || word.span.end - start > LONGEST_SENTENCE_BYTES;
            let gap_start = word.span.end;
            sentence.push(word);
            if is_last && next.is_some() {
                end = gap_start + gap.rfind(char::is_whitespace).unwrap_or(gap.len());
                break;
            }
        }
        let whole = &text[start..end];
        let span = end - whole.trim_start().len()..start + whole.trim_end().len();
        start = end;
        (!sentence.is_empty()).then_some(Sentence {
            span,
            words: sentence,
        })
    })
}

/// Three dots are a hesitation, and a dot with no space after it is part of a name like `.env`.
fn closes_sentence(marks: &str) -> bool {
    let has_stop = marks.contains('.') && !marks.contains("..") && !marks.ends_with('.');
    has_stop || marks.contains(['!', '?', '\n'])
}

/// Whether a dot between these words belongs to the first, and ends no sentence.
fn is_abbreviated(word: &Word, next: &Word) -> bool {
    let opens_a_date = next.is(SHORT_MONTHS) || next.text.starts_with(|c: char| c.is_ascii_digit());
    let runs_on = !next.is_capitalised || next.is(DAYS) || next.is(AFTER_A_TIME) || opens_a_date;
    word.is(TITLES)
        || (runs_on && (word.is(SHORT_FORMS) || word.is(SHORT_MONTHS)))
        || (opens_a_date && word.is("sat|sun"))
        || (runs_on && (word.text.ends_with("a.m") || word.text.ends_with("p.m")))
        || (word.is("a|p") && next.is("m"))
}

/// Words keep the punctuation inside them (`3:30`, `friday's`, `notes-2027-03-05.md`), so that a
/// part of one is never taken for a date. [`spacing`] has the exceptions.
fn words(text: &str) -> impl Iterator<Item = Word> {
    let place = move |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let words = text
        .split(|c: char| c.is_whitespace() || "—…".contains(c))
        .flat_map(|chunk| chunk.split("..."))
        .map(trimmed)
        .flat_map(spacing::apart)
        .map(trimmed)
        .filter(|word| !word.is_empty())
        .map(move |word| Word {
            text: word.to_lowercase().replace('’', "'"),
            span: place(word)..place(word) + word.len(),
            is_capitalised: word.starts_with(char::is_uppercase),
            ends_clause: false,
        });
    spacing::together(text, words)
}

fn trimmed(chunk: &str) -> &str {
    chunk.trim_matches(|c: char| !c.is_alphanumeric() && !"$€£#%@&+".contains(c))
}
