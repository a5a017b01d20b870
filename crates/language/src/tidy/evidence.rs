//! Holds the model's slips against the words around them.

use super::{FILLERS, Fate, NEGATIONS};
use crate::model::talk::bare;
use crate::terms::is_common;
use crate::text::among;

/// So many words may be taken back at once.
const FURTHEST_BACK: usize = 20;
const QUESTIONS: &str = "what|who|when|where|why|how|which";
/// One of these in a slip shows that the speaker broke off, as a filler does.
const BREAKS: &str = "or|make|say|first|tell|ask|shoot|ugh|oh|ooh|know";
const SUBJECTS: &str = "i|im|ill|ive|we|you|youre|he|hes|she|shes|they|theyre|its";
const NEVER_TWICE: &str = "the|an|of|and|we|but";
const ASIDES: &str = "know|mean|like|well|sort|kind|okay|yeah|basically|rather";
/// After these, "period" and "colon" are only words.
const QUALIFIERS: &str = "a|the|grace|trial|notice|waiting|same|my|your";
/// With these a speaker takes something back.
const EDITS: &str = "no|nope|wait|sorry|mean|meant|rather|actually|scratch|strike|correction|oops|mind|nevermind|instead";

/// Leaves no word a suspect, and never leaves nothing.
pub fn weigh(words: &[&str], fates: &mut [Fate]) {
    let plain: Vec<_> = words.iter().map(|word| bare(word)).collect();
    for (at, fate) in fates.iter_mut().enumerate() {
        if among(&plain[at], NEVER_TWICE) && words.get(at + 1) == Some(&words[at]) {
            *fate = Fate::Dropped;
        }
    }
    widen(words, &plain, fates);
    let mut start = 0;
    for run in fates.chunk_by_mut(|first, second| first.is_slip() == second.is_slip()) {
        if run[0].is_slip() {
            let opening =
                opens_a_question(&plain[start..], run.len()).then_some(start + run.len() - 1);
            let goes = is_borne_out(&words[start..], &plain[start..], run);
            for (at, fate) in (start..).zip(run.iter_mut()) {
                let is_plain_slip = among(&plain[at], FILLERS) || is_stutter(&plain[at..]);
                *fate = if goes && opening != Some(at) || is_plain_slip {
                    Fate::Dropped
                } else {
                    Fate::Kept
                };
            }
        }
        start += run.len();
    }
    for (pair, fate) in plain.windows(2).zip(fates.iter_mut().skip(1)) {
        if *fate == Fate::Mark && among(&pair[0], QUALIFIERS) && among(&pair[1], "period|colon") {
            *fate = Fate::Kept;
        }
    }
    if fates.iter().all(|fate| *fate == Fate::Dropped) {
        fates.fill(Fate::Kept);
    }
}

/// Whoever corrects themselves and goes back some words has taken back all of those.
fn widen(words: &[&str], plain: &[String], fates: &mut [Fate]) {
    let is_inside = |at: &usize| !words[*at].ends_with(['.', '?', '!']);
    for end in (1..fates.len())
        .filter(|end| !fates[*end].is_slip())
        .collect::<Vec<_>>()
    {
        let start = end
            - fates[..end]
                .iter()
                .rev()
                .take_while(|fate| fate.is_slip())
                .count();
        if !plain[start..end].iter().any(|word| among(word, EDITS)) {
            continue;
        }
        // A few words do not stand in for many.
        let rest = 1
            + (end..words.len())
                .take(FURTHEST_BACK)
                .take_while(is_inside)
                .count();
        let sentence = (0..start)
            .rev()
            .take(FURTHEST_BACK.min(3 * rest / 2))
            .take_while(is_inside);
        let resumes = |at: &usize| {
            let asks_anew = *at == 0 && [*at, end].iter().all(|at| among(&plain[*at], QUESTIONS));
            asks_anew || plain.get(end..end + 2) == plain.get(*at..at + 2)
        };
        if let Some(from) = (start..end)
            .chain(sentence)
            .find(resumes)
            .filter(|from| *from < start)
        {
            fates[from..start].fill(Fate::Suspect);
        }
    }
}

/// In "no, tell me what it costs" the model can take "what" for a part of the apology.
fn opens_a_question(plain: &[String], length: usize) -> bool {
    let asks = |at: usize| plain.get(at).is_some_and(|word| among(word, QUESTIONS));
    plain[..length].iter().any(|word| among(word, EDITS)) && asks(length - 1) && !asks(length)
}

fn is_stutter(plain: &[String]) -> bool {
    !plain[0].contains(char::is_numeric) && plain.get(1) == Some(&plain[0])
}

/// Whether a run at the start of these words may go. A name, a figure or a negation goes only if it is
/// taken back or said again.
fn is_borne_out(words: &[&str], plain: &[String], run: &[Fate]) -> bool {
    let (gone, after) = plain.split_at(run.len());
    let has_cue = |cues| !after.is_empty() && gone.iter().skip(1).any(|word| among(word, cues));
    let is_said_again = |word: &String| {
        after
            .iter()
            .take(gone.len() + 4)
            .any(|later| later.starts_with(word))
    };
    let is_lost = |word: &String| match among(word, NEGATIONS) {
        true => !after.iter().take(8).any(|later| among(later, NEGATIONS)),
        false => word.contains(char::is_numeric),
    };
    let first = gone.iter().find(|word| !among(word, FILLERS));
    let restarts = first
        .zip(after.first())
        .is_some_and(|(first, next)| next.starts_with(first));
    let breaks_off = (has_cue(FILLERS) || has_cue(BREAKS)) && run.contains(&Fate::Dropped);
    let is_needless = |((word, written), fate): ((&String, &&str), &Fate)| {
        let is_slight =
            is_said_again(word) || is_common(word) || word.len() <= 2 || among(word, ASIDES);
        let is_sure = *fate == Fate::Dropped;
        let is_name = written.starts_with(char::is_uppercase);
        among(word, FILLERS)
            || (restarts || is_sure) && is_slight
            || is_sure && !is_name && gone.iter().any(is_said_again)
    };
    // In "I can't come, sorry, I am ill" a new clause begins, and nothing is taken back.
    let is_clause = |word: Option<&String>| word.is_some_and(|word| among(word, SUBJECTS));
    let is_anew = has_cue("no|wait|scratch|strike|correction") || gone.get(1) == after.get(1);
    if has_cue(EDITS)
        && is_clause(after.first())
        && !(is_clause(first) && is_anew)
        && !has_cue("scratch|strike|wait")
    {
        return false;
    }
    has_cue(EDITS)
        || (breaks_off || gone.iter().zip(words).zip(run).all(is_needless))
            && !gone.iter().any(is_lost)
}
