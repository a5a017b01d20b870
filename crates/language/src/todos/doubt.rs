//! Reasons not to believe a cue.
//!
//! "I'll send it" is a promise, but not after "she said" or "if we had time". When the words
//! around a cue could take it back, they are taken to.

use super::Said;
use super::cue::{Cue, Force};
use crate::text::Word;

/// How many words back a condition or a quotation still reaches.
const REACH: usize = 15;
const CONDITIONS: &str = "if|unless|suppose|supposing|imagine|assuming|ideally|whether|wish";
const REPORTS: &str = "said|says|saying|told|tells|asked|asks|wrote|thought|thinks|claims";
const HEDGES: &str = "maybe|perhaps|don't|doesn't|didn't|not|never|doubt|wonder|wondering|what|\
                      why|how|where|which|who|when|whenever|sometimes|usually";
const AUXILIARIES: &str =
    "do|does|did|will|would|won't|shall|should|can|am|are|always|to|they|you|i";
const TAGS: &str = "ok|okay|right|alright|yeah";

pub(super) fn is_doubtful(said: &Said, cue: &Cue, taken: usize, end: usize) -> bool {
    let start = said.cursor(cue.words.start);
    let reach = REACH.min(cue.words.start.saturating_sub(taken));
    let before: Vec<&Word> = start
        .behind()
        .take(reach)
        .take_while(|word| !word.is("but|so|forget"))
        .collect();
    let is_own = |at: usize| before.get(at + 1).is_some_and(|word| word.is("i"));
    let is_reported = (before.iter().enumerate())
        .any(|(at, word)| word.is(REPORTS) && (!is_own(at) || word.is("thought")));
    let mut same_clause = before.iter().take(3).take_while(|word| !word.ends_clause);
    let is_hedged = same_clause.any(|word| word.is(HEDGES)) || start.follows(AUXILIARIES);
    let is_question = said.quote.ends_with('?')
        && !cue.is_request
        && !said.words.last().is_some_and(|word| word.is(TAGS));
    if is_reported || is_hedged || is_question {
        return true;
    }

    let is_conditional = before.iter().any(|word| word.is(CONDITIONS));
    let is_taken_back = (cue.words.end..=end).any(|at| {
        said.cursor(at)
            .sees("if we had|if i had|but i already|but i've already|but we already|but i won't")
    });
    cue.force != Force::Explicit && (is_conditional || is_taken_back)
}
