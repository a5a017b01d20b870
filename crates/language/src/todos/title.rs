//! Makes a title of the words of an errand.
//!
//! Rewording could change the meaning, so a title is only ever cut from what was said.

use std::ops::Range;

use super::Said;
use super::vocabulary::CONNECTIVES;
use crate::dates::Phrase;

const HESITATIONS: &str = "um|uh|er|erm|uhm|hmm|mm";
const ASIDES: &str = "you know|i mean|like|basically|please";
const EMPTY_WORDS: &str = "it|that|this|these|those|out|up|down|in|into|on|to|the|a";
const TRAILERS: &str = "please|thanks|ok|okay|alright|yeah|too|also|oh|though|or|well";
const TRAILING_PAIRS: &str = "as well|thank you|i think|i guess|you know|for me|or something";

/// The title of a spoken errand, and how many of its words say something.
pub(super) fn spoken(
    said: &Said,
    body: Range<usize>,
    dates: &[&Phrase],
) -> Option<(String, usize)> {
    let mut kept: Vec<usize> = Vec::new();
    let mut cursor = said.cursor(body.start);
    while cursor.at < body.end {
        let at = cursor.at;
        let is_set_off = cursor.at_pause();
        if cursor
            .attempt(|c| (is_set_off && c.eat(ASIDES) && c.at_pause()).then_some(()))
            .is_none()
        {
            let word = &said.words[at];
            let is_filler = word.is(HESITATIONS) && &said.text[word.span.clone()] != "ER";
            if !is_filler && !dates.iter().any(|date| date.words.contains(&at)) {
                kept.push(at);
            }
            cursor.at += 1;
        }
    }
    loop {
        match kept[..] {
            [.., _, first, _] if said.cursor(first).sees(TRAILING_PAIRS) => {
                kept.truncate(kept.len() - 2)
            }
            [.., last] if is_trailer(said, last) => kept.truncate(kept.len() - 1),
            _ => break,
        }
    }

    let runs: Vec<_> = (kept.chunk_by(|a, b| a + 1 == *b))
        .filter_map(|run| {
            Some(
                &said.text[said.words[*run.first()?].span.start..said.words[*run.last()?].span.end],
            )
        })
        .collect();
    let mut title = runs.join(" ");
    close_brackets(&mut title);
    let mut letters = title.chars();
    let title = letters.next()?.to_uppercase().chain(letters).collect();
    let substance = kept.iter().filter(|&&at| !said.words[at].is(EMPTY_WORDS));
    Some((title, substance.count()))
}

fn is_trailer(said: &Said, at: usize) -> bool {
    let word = &said.words[at];
    word.is(TRAILERS) || word.is(CONNECTIVES) || (word.is("right") && said.cursor(at).at_pause())
}

/// Words are cut without their punctuation, which can leave a bracket or a quotation open.
fn close_brackets(title: &mut String) {
    for (open, close) in [('(', ')'), ('“', '”')] {
        if title.matches(open).count() > title.matches(close).count() {
            title.push(close);
        }
    }
    if title.matches('"').count() % 2 == 1 {
        title.push('"');
    }
}

/// The text with the `cuts` taken out, along with the punctuation that set them off.
pub fn without(text: &str, mut cuts: Vec<Range<usize>>) -> String {
    cuts.sort_by_key(|cut| cut.start);
    let mut title = String::new();
    let mut from = 0;
    for cut in cuts {
        append(&mut title, text.get(from..cut.start).unwrap_or_default());
        from = cut.end;
        if text[cut].to_lowercase().ends_with(".m") && text[from..].starts_with('.') {
            from += 1;
        }
        if title.ends_with('(') && text[from..].starts_with(')') {
            title.pop();
            from += 1;
        }
    }
    append(&mut title, &text[from..]);
    title.trim().to_owned()
}

fn append(title: &mut String, piece: &str) {
    let is_joint = |c: char| c.is_whitespace() || ",;:–—".contains(c);
    title.truncate(title.trim_end_matches(|c| is_joint(c) || c == '-').len());
    let piece = piece.trim_start_matches(is_joint);
    let piece = piece.strip_prefix("- ").unwrap_or(piece);
    if !piece.starts_with(['.', '!', '?', ')']) {
        title.push(' ');
    }
    title.push_str(piece);
}
