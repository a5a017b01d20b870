//! Makes a title of the words of an errand.
//!
//! Free rewording could change the meaning, so a title is cut from what was said, and only its verb
//! is put into the imperative.

use std::ops::Range;

use super::Said;
use crate::verbs;

const HESITATIONS: &str = "um|uh|er|erm|uhm|hmm|mm";
const ASIDES: &str = "you know|i mean|like|basically|please";
const LEADERS: &str = "and|so|but|then|ok|okay|well|yeah|oh|right|also|just|please|to";
/// What may still stand before the verb, where the model marked too much or nothing.
const CUES: &str = "and|so|but|then|ok|okay|well|yeah|yes|yep|sure|oh|right|also|just|please|to|maybe|i think|\
    can you|could you|would you|will you|if you could|if you can|remind me|don't forget|remember to|let's|i'll|we'll|you'll|\
    i will|we will|you will|i can|you can|we should|you should|i need to|we need to|you need to|i have to|we have to|you have to|\
    i'm going to|we're going to|you're going to|i'm gonna|we're gonna|you're gonna|i want you to|i'd like you to|i need you to";
const TRAILERS: &str =
    "please|thanks|ok|okay|alright|yeah|too|also|oh|though|or|well|and|then|so|but|plus";
const TRAILING_PAIRS: &str = "as well|thank you|i think|i guess|you know|for me|or something";
/// What stands between the object and the verb in "the bins need taking out".
const PASSIVES: &str = "needs to be|need to be|has got to be|have got to be|has to be|have to be|must be|should be|\
    still needs|still need|still wants|needs|need|wants";
const PARTICLES: &str = "out|up|off|in|back|down|away";
const DETERMINERS: &str = "the|my|our|your|that|this|those|these|a|an|all";

/// `dates` are the words to leave out.
pub(super) fn imperative(
    said: &Said,
    errand: Range<usize>,
    dates: &[Range<usize>],
) -> Option<String> {
    let mut kept = worth_keeping(said, errand);
    kept.retain(|at| !dates.iter().any(|date| date.contains(at)));
    let mut kept = trimmed(said, &kept, CUES);
    // "You'll be working on it."
    if let [first, second, ..] = kept
        && said.words[*first].is("be")
        && said.words[*second].text.ends_with("ing")
    {
        kept = &kept[1..];
    }
    let verb = |at: &usize| verbs::base(&said.words[*at].text);
    let passive = |(place, at): (usize, &usize)| {
        let mut cursor = said.cursor(*at);
        cursor.need(PASSIVES)?;
        let rest = &kept[kept.iter().position(|at| *at == cursor.at)?..];
        let base = verb(&rest[0]).filter(|base| {
            *base != said.words[rest[0]].text || said.cursor(rest[0]).follows("be")
        })?;
        let particles = rest[1..]
            .iter()
            .take_while(|at| said.words[**at].is(PARTICLES))
            .count()
            .min(1);
        let object = text(said, &kept[..place]);
        let object = if said.words[kept[0]].is(DETERMINERS) {
            recased(&object, char::to_lowercase)
        } else {
            object
        };
        let is_lone = particles == 1 && rest.len() == 2;
        let (before, after) = rest[1..].split_at(usize::from(is_lone));
        Some([base.into(), text(said, before), object, text(said, after)])
    };
    let (first, rest) = kept.split_first()?;
    let parts = match (
        kept.iter().enumerate().skip(1).find_map(passive),
        verb(first),
    ) {
        (Some(parts), _) if verb(first).is_none_or(|base| base != said.words[*first].text) => {
            parts.to_vec()
        }
        (_, Some(base)) if base != said.words[*first].text => vec![base.into(), text(said, rest)],
        _ => vec![text(said, kept)],
    };
    finished(
        &parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" "),
    )
}

pub(super) fn plain(said: &Said, words: Range<usize>) -> Option<String> {
    finished(&text(
        said,
        trimmed(said, &worth_keeping(said, words), LEADERS),
    ))
}

/// The words that are no hesitation, aside or stutter.
fn worth_keeping(said: &Said, words: Range<usize>) -> Vec<usize> {
    let mut kept: Vec<usize> = Vec::new();
    let mut cursor = said.cursor(words.start);
    while cursor.at < words.end {
        let (at, is_set_off) = (cursor.at, cursor.at_pause());
        if cursor
            .attempt(|c| (is_set_off && c.eat(ASIDES) && c.at_pause()).then_some(()))
            .is_none()
        {
            let word = &said.words[at];
            let is_filler = word.is(HESITATIONS) && &said.text[word.span.clone()] != "ER";
            let is_stutter = word.is("the|a|to|on|of|and|i|we|you|with|for")
                && kept
                    .last()
                    .is_some_and(|last| said.words[*last].text == word.text);
            kept.extend((!is_filler && !is_stutter).then_some(at));
            cursor.at += 1;
        }
    }
    kept
}

fn trimmed<'a>(said: &Said, mut kept: &'a [usize], leaders: &str) -> &'a [usize] {
    let is_trailer = |at: usize| {
        said.words[at].is(TRAILERS) || said.words[at].is("right") && said.cursor(at).at_pause()
    };
    loop {
        let mut cursor = said.cursor(kept.first().copied().unwrap_or_default());
        kept = match kept {
            [.., last] if cursor.eat(leaders) && cursor.at <= *last => {
                &kept[kept.partition_point(|at| *at < cursor.at)..]
            }
            [.., _, first, _] if said.cursor(*first).sees(TRAILING_PAIRS) => {
                &kept[..kept.len() - 2]
            }
            [rest @ .., last] if is_trailer(*last) => rest,
            _ => return kept,
        }
    }
}

/// Words that stand together keep the punctuation between them.
fn text(said: &Said, kept: &[usize]) -> String {
    let run = |run: &[usize]| {
        &said.text[said.words[run[0]].span.start..said.words[run[run.len() - 1]].span.end]
    };
    kept.chunk_by(|a, b| a + 1 == *b)
        .map(run)
        .collect::<Vec<_>>()
        .join(" ")
}

fn recased<C: Iterator<Item = char>>(text: &str, case: fn(char) -> C) -> String {
    let mut letters = text.chars();
    letters
        .next()
        .into_iter()
        .flat_map(case)
        .chain(letters)
        .collect()
}

fn finished(text: &str) -> Option<String> {
    // "iPad" keeps its spelling.
    let is_mixed = text
        .split(' ')
        .next()?
        .chars()
        .skip(1)
        .any(char::is_uppercase);
    let mut title = if is_mixed {
        text.into()
    } else {
        recased(text, char::to_uppercase)
    };
    close_brackets(&mut title);
    (!title.is_empty()).then_some(title)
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
