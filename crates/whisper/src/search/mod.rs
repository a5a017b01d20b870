//! Greedy decoding.
//!
//! A draft changes how many passes the search takes and never which tokens it picks: drafted
//! tokens are checked in one pass, and accepted only while they are the best choice anyway.

mod draft;
mod loops;
mod timing;

use rayon::prelude::*;

pub use timing::TimedWord;

use crate::net::{Encoded, Feed, Sequence};
use crate::spec::{CONTEXT, Special};
use crate::{Model, Token};
use kernel::{exponentiate, float};

/// A language that a model knows. An English-only model has no token for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(pub(crate) Option<Token>);

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub clip: &'a Encoded,
    pub language: Language,
    /// By how much, in log-probability, another language must win to be taken instead.
    /// Infinity fixes the language.
    pub loyalty: f32,
    /// Text that is taken to precede the clip, which makes its words more likely.
    pub prompt: &'a [Token],
    /// A guess at the result.
    pub draft: &'a [Token],
    /// So many tokens at its start are taken as certain, and not checked.
    pub trusted: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// The model said so.
    Finished,
    /// It began to repeat itself. The repeats have been removed.
    Looped,
    /// It wrote more than the clip could hold, or than the decoder can.
    Overran,
}

#[derive(Clone, Debug)]
pub struct Hypothesis {
    pub tokens: Vec<Token>,
    pub words: Vec<TimedWord>,
    pub language: Language,
    /// The mean log-probability of the tokens and the ending.
    pub confidence: f32,
    /// The probability that the clip holds no speech, or only a sound that subtitles would name.
    pub no_speech: f32,
    pub ending: Ending,
}

/// The best next token, by one row of scores.
#[derive(Clone, Copy)]
struct Choice {
    token: Token,
    log_probability: f32,
}

struct Search<'a> {
    request: Request<'a>,
    special: &'a Special,
    sequence: Sequence<'a>,
    /// The prompt, then the tokens chosen so far.
    tokens: Vec<Token>,
    prompt_length: usize,
    /// One for each chosen token, and for the ending.
    log_probabilities: Vec<f32>,
    /// Drafted tokens in the pass that is under way.
    guess: &'a [Token],
    no_speech: f32,
    ending: Option<Ending>,
}

pub fn run(model: &Model, requests: &[Request]) -> Vec<Hypothesis> {
    let mut searches: Vec<_> = requests
        .iter()
        .map(|request| Search::new(model, *request))
        .collect();
    loop {
        let mut open: Vec<_> = searches
            .iter_mut()
            .filter(|search| search.ending.is_none())
            .collect();
        if open.is_empty() {
            return searches
                .into_iter()
                .map(|search| search.finish(model))
                .collect();
        }
        let mut feeds: Vec<_> = open.iter_mut().map(|search| search.feed()).collect();
        let mut scores = model.decoder.step(&mut feeds);
        let counts: Vec<_> = feeds.iter().map(|feed| feed.scored.len()).collect();
        let mut rows = scores.chunks_mut(model.decoder.choices());
        let shares: Vec<Vec<_>> = counts
            .iter()
            .map(|count| rows.by_ref().take(*count).collect())
            .collect();
        open.into_par_iter()
            .zip(shares)
            .for_each(|(search, mut rows)| search.advance(&mut rows));
    }
}

pub fn likelihoods(
    model: &Model,
    clip: &Encoded,
    language: Language,
    texts: &[Vec<Token>],
) -> Vec<f32> {
    let request = Request {
        clip,
        language,
        loyalty: f32::INFINITY,
        prompt: &[],
        draft: &[],
        trusted: 0,
    };
    let mut searches: Vec<_> = texts.iter().map(|_| Search::new(model, request)).collect();
    let mut feeds: Vec<_> = (searches.iter_mut().zip(texts))
        .map(|(search, text)| Feed {
            scored: (search.prompt_length - 1..).take(text.len()).collect(),
            tokens: [&search.tokens[..], text].concat(),
            sequence: &mut search.sequence,
        })
        .collect();
    let mut scores = model.decoder.step(&mut feeds);
    let mut rows = scores.chunks_mut(model.decoder.choices());
    let log_probability = |(token, row): (&Token, &mut [f32])| {
        let total = exponentiate(&mut row[..=model.tokens.end.index()]);
        (row[token.index()] / total).ln()
    };
    texts
        .iter()
        .map(|text| text.iter().zip(&mut rows).map(log_probability).sum())
        .collect()
}

impl<'a> Search<'a> {
    fn new(model: &'a Model, request: Request<'a>) -> Self {
        let special = &model.tokens;
        let mut tokens = Vec::new();
        if !request.prompt.is_empty() {
            tokens.push(special.previous);
            tokens.extend(request.prompt);
        }
        tokens.push(special.start);
        if let Language(Some(language)) = request.language {
            tokens.extend([language, special.transcribe]);
        }
        tokens.push(special.no_timestamps);
        let prompt_length = tokens.len();
        tokens.extend(&request.draft[..request.trusted]);
        Self {
            request,
            special,
            sequence: model.decoder.begin(request.clip),
            prompt_length,
            tokens,
            log_probabilities: vec![0.0; request.trusted],
            guess: &[],
            no_speech: 0.0,
            ending: None,
        }
    }

    fn chosen(&self) -> &[Token] {
        &self.tokens[self.prompt_length..]
    }

    /// The index of the start token, whose scores tell the language and whether there is speech.
    fn start(&self) -> usize {
        self.request.prompt.len() + usize::from(!self.request.prompt.is_empty())
    }

    /// The most tokens, prompt included. Some scripts take two dozen for a second of speech.
    fn limit(&self) -> usize {
        (self.prompt_length + 12 + self.request.clip.positions / 2).min(CONTEXT - 1)
    }

    fn feed(&mut self) -> Feed<'_, 'a> {
        let guess = draft::continuation(self.request.draft, self.chosen());
        self.guess = &guess[..guess
            .len()
            .min(self.limit().saturating_sub(self.tokens.len()))];
        let tokens = [&self.tokens[self.sequence.len()..], self.guess].concat();
        let opening = (self.sequence.len() == 0).then(|| self.start());
        let choices = tokens.len() - self.guess.len() - 1..tokens.len();
        Feed {
            scored: opening.into_iter().chain(choices).collect(),
            tokens,
            sequence: &mut self.sequence,
        }
    }

    fn advance(&mut self, rows: &mut [&mut [f32]]) {
        let (opening, rows) = rows.split_at_mut(rows.len() - self.guess.len() - 1);
        if let [opening] = opening
            && self.read_opening(opening)
        {
            return;
        }
        let (special, chosen) = (self.special, self.chosen().len());
        if chosen == 0 {
            self.no_speech = self.no_speech.max(names_a_sound(special, rows[0]));
        }
        let rows = rows.par_iter_mut().enumerate();
        let choices: Vec<_> = rows
            .map(|(index, row)| choose(special, row, chosen + index == 0))
            .collect();
        for (index, choice) in choices.into_iter().enumerate() {
            self.accept(choice);
            if self.ending.is_some() || self.guess.get(index) != Some(&choice.token) {
                break;
            }
        }
        // Forget the drafted tokens that were wrong. The last choice has not been fed yet.
        self.sequence
            .truncate(self.tokens.len() - usize::from(self.ending.is_none()));
    }

    /// Returns whether the language changed, which makes the rest of this pass worthless.
    fn read_opening(&mut self, scores: &mut [f32]) -> bool {
        let score = |token: Token| scores[token.index()];
        let languages = self.special.languages.values().copied();
        let best = languages.max_by(|a, b| score(*a).total_cmp(&score(*b)));
        let switch = best
            .zip(self.request.language.0)
            .filter(|(best, assumed)| score(*best) - score(*assumed) > self.request.loyalty);

        let scores = &mut scores[..=self.special.no_timestamps.index()];
        let total = exponentiate(scores);
        self.no_speech = scores[self.special.no_speech.index()] / total;

        if let Some((language, _)) = switch {
            let place = self.start() + 1;
            self.request.language = Language(Some(language));
            self.tokens[place] = language;
            self.tokens.truncate(self.prompt_length);
            self.log_probabilities.clear();
            self.sequence.truncate(place);
        }
        switch.is_some()
    }

    fn accept(&mut self, choice: Choice) {
        self.log_probabilities.push(choice.log_probability);
        if choice.token == self.special.end {
            self.ending = Some(Ending::Finished);
            return;
        }
        self.tokens.push(choice.token);
        if let Some(repeats) = loops::repeated_tail(self.chosen()) {
            self.tokens.truncate(self.tokens.len() - repeats);
            self.ending = Some(Ending::Looped);
        } else if self.tokens.len() >= self.limit() {
            self.ending = Some(Ending::Overran);
        }
    }

    fn finish(self, model: &Model) -> Hypothesis {
        let gaze = self.sequence.gaze(self.prompt_length - 1);
        let total: f32 = self.log_probabilities.iter().sum();
        Hypothesis {
            words: timing::words(
                &model.vocabulary,
                self.chosen(),
                &self.log_probabilities,
                &gaze,
            ),
            tokens: self.chosen().to_vec(),
            language: self.request.language,
            confidence: total / self.log_probabilities.len() as f32,
            no_speech: self.no_speech,
            ending: self.ending.unwrap_or(Ending::Finished),
        }
    }
}

/// The probability that the text would open like "[Music]", were that allowed.
fn names_a_sound(special: &Special, scores: &[f32]) -> f32 {
    let mut weights = scores[..=special.end.index()].to_vec();
    let total = exponentiate(&mut weights);
    special
        .sound_marks
        .iter()
        .map(|token| weights[token.index()])
        .sum::<f32>()
        / total
}

fn choose(special: &Special, scores: &mut [f32], first: bool) -> Choice {
    let scores = &mut scores[..=special.end.index()];
    let at_first = special.suppressed_first.iter().filter(|_| first);
    for token in special.suppressed.iter().chain(at_first) {
        scores[token.index()] = f32::MIN;
    }
    let best = float::indices_from(scores, float::max(scores));
    Choice {
        token: best
            .first()
            .map_or(special.end, |index| Token(*index as u16)),
        log_probability: -exponentiate(scores).ln(),
    }
}
