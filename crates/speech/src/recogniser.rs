//! Decides how hard to listen, and what to believe.
//!
//! The short window is many times faster and as good on clear speech. In noise, or when its result
//! looks doubtful, the full window has the last word. No clip's text is ever fed to the next, so
//! a bad one cannot spread.

use std::path::Path;

use audio::{Clip, samples_in};
use protocol::SpeechOptions;
use whisper::{Encoded, Ending, Hypothesis, Language, Model, Request, Token, Window};

use crate::heard::bare;
use crate::wake::Spotter;
use crate::{Heard, HeardWord};

/// Down to this many dB of signal to noise, the short window has been measured to be as good.
const NOISY: f32 = 9.0;
/// A mean log-probability below this is doubtful.
const DOUBTFUL: f32 = -0.8;
/// How far back a partial pass revises what it heard, and what it wrote.
const REVISED: usize = samples_in(1000);
const REVISED_TOKENS: usize = 6;
/// If the words end this long before the clip does, the decoder gave up early.
const UNHEARD: usize = samples_in(2_500);

/// What Whisper says to noise, having learnt from subtitles.
const STOCK_PHRASES: [&str; 7] = [
    "you",
    "bye",
    "music",
    "thankyou",
    "thanks",
    "thanksforwatching",
    "thankyouforwatching",
];

/// The clip that is being spoken.
struct Growing {
    start: usize,
    encoded: Encoded,
    language: Language,
    draft: Vec<Token>,
}

pub struct Recogniser {
    model: Model,
    vocabulary: Vec<String>,
    prompt: Vec<Token>,
    always_full: bool,
    /// The language that was set, or else the one last heard at some length.
    language: Language,
    detects_language: bool,
    growing: Option<Growing>,
    spotter: Option<Spotter>,
}

impl Recogniser {
    pub fn open(path: &Path, options: &SpeechOptions) -> Result<Self, whisper::Error> {
        let model = Model::open(path)?;
        let words = &options.vocabulary;
        Ok(Self {
            vocabulary: words
                .iter()
                .flat_map(|entry| entry.split_whitespace())
                .map(bare)
                .collect(),
            prompt: if words.is_empty() {
                Vec::new()
            } else {
                model.prompt(&format!("{}.", words.join(", ")))
            },
            always_full: options.window == protocol::Window::Full,
            language: model.language(options.language.as_deref().unwrap_or("en"))?,
            detects_language: options.language.is_none(),
            growing: None,
            spotter: None,
            model,
        })
    }

    pub fn wakes(&mut self, opening: &Clip, wake: &protocol::Wake) -> bool {
        let spotter = self
            .spotter
            .get_or_insert_with(|| Spotter::new(&self.model, wake));
        spotter.hears(&self.model, self.language, opening)
    }

    /// A quick guess at a clip that is still being spoken.
    pub fn partial(&mut self, clip: &Clip) -> Heard {
        let guess = self.follow(clip, REVISED, REVISED_TOKENS);
        self.believe(clip, &guess)
    }

    /// The final text, if the short window is enough for it. If the clip goes on after all, the
    /// next guesses gain from this fresh look at all of it.
    pub fn early(&mut self, clip: &Clip) -> Option<Heard> {
        if self.window(clip) == Window::Full {
            return None;
        }
        let guess = self.follow(clip, clip.samples.len(), usize::MAX);
        (!is_doubtful(&guess) && unheard_rest(clip, &guess).is_none())
            .then(|| self.conclude(clip, &guess))
    }

    pub fn finish(&mut self, clips: &[Clip]) -> Vec<Heard> {
        let attempts: Vec<_> = clips.iter().map(|clip| (clip, self.window(clip))).collect();
        let guesses = self.hear(&attempts);
        let mut results = Vec::new();
        for ((clip, window), mut guess) in attempts.into_iter().zip(guesses) {
            if window == Window::Short && is_doubtful(&guess) {
                guess = self.hear(&[(clip, Window::Full)]).remove(0);
            }
            let mut heard = self.conclude(clip, &guess);
            if let Some(rest) = unheard_rest(clip, &guess).filter(|_| !heard.words.is_empty()) {
                heard.words.extend(self.finish(&[rest]).remove(0).words);
            }
            results.push(heard);
        }
        self.growing = None;
        results
    }

    /// Catches up with the clip under way, going back over so much of its sound and its tokens.
    fn follow(&mut self, clip: &Clip, samples: usize, tokens: usize) -> Hypothesis {
        let known = self
            .growing
            .take()
            .filter(|growing| growing.start == clip.start);
        let mut growing = known.unwrap_or_else(|| Growing {
            start: clip.start,
            encoded: self.model.silence(),
            language: self.language,
            draft: Vec::new(),
        });
        self.model
            .extend(&mut growing.encoded, &clip.samples, samples);
        let trusted = growing.draft.len().saturating_sub(tokens);
        let request = Request {
            trusted,
            // The language that the trusted tokens are in.
            language: if trusted > 0 {
                growing.language
            } else {
                self.language
            },
            ..self.request(clip, &growing.encoded, &growing.draft)
        };
        let guess = self.model.decode(&[request]).remove(0);
        (growing.language, growing.draft) = (guess.language, guess.tokens.clone());
        self.growing = Some(growing);
        guess
    }

    fn window(&self, clip: &Clip) -> Window {
        if self.always_full || audio::signal_to_noise(&clip.samples) < NOISY {
            Window::Full
        } else {
            Window::Short
        }
    }

    fn hear(&self, attempts: &[(&Clip, Window)]) -> Vec<Hypothesis> {
        let encode = |(clip, window): &(&Clip, Window)| self.model.encode(&clip.samples, *window);
        let encodings: Vec<_> = attempts.iter().map(encode).collect();
        let requests = attempts.iter().zip(&encodings).map(|((clip, _), encoded)| {
            let growing = self
                .growing
                .as_ref()
                .filter(|growing| growing.start == clip.start);
            self.request(clip, encoded, growing.map_or(&[], |growing| &growing.draft))
        });
        self.model.decode(&requests.collect::<Vec<_>>())
    }

    fn request<'a>(&'a self, clip: &Clip, encoded: &'a Encoded, draft: &'a [Token]) -> Request<'a> {
        // A word or two can sound like any language, so short clips need more proof.
        let proof = (6.0 / audio::seconds(clip.voiced) as f32).min(8.0);
        Request {
            clip: encoded,
            language: self.language,
            loyalty: if self.detects_language {
                proof
            } else {
                f32::INFINITY
            },
            prompt: &self.prompt,
            draft,
            trusted: 0,
        }
    }

    fn conclude(&mut self, clip: &Clip, guess: &Hypothesis) -> Heard {
        let heard = self.believe(clip, guess);
        if !heard.words.is_empty() && clip.voiced >= samples_in(2_000) {
            self.language = guess.language;
        }
        heard
    }

    fn believe(&self, clip: &Clip, guess: &Hypothesis) -> Heard {
        if is_invented(clip, guess) || self.recites_the_vocabulary(clip, guess) {
            return Heard::default();
        }
        let place = |sample: usize| clip.start + sample.max(clip.lead).min(clip.samples.len());
        let words = guess.words.iter().map(|word| HeardWord {
            text: word.text.clone(),
            samples: place(word.samples.start)..place(word.samples.end),
            probability: word.probability,
        });
        Heard {
            words: words.collect(),
            language: Some(self.model.language_code(guess.language).into()),
            ..Heard::default()
        }
    }

    /// Given noise and a prompt, Whisper tends to read the prompt back.
    fn recites_the_vocabulary(&self, clip: &Clip, guess: &Hypothesis) -> bool {
        let is_listed = |word: &whisper::TimedWord| self.vocabulary.contains(&bare(&word.text));
        guess.words.iter().all(is_listed) && clip.voiced < guess.words.len() * samples_in(200)
    }
}

/// A word or two is improbable just for its capital and its stop, so a few free tokens are counted in.
fn is_doubtful(guess: &Hypothesis) -> bool {
    let count = guess.tokens.len() as f32 + 1.0;
    guess.ending != Ending::Finished || guess.confidence * count / (count + 5.0) < DOUBTFUL
}

/// Whisper writes something for any sound. Its own doubts and the voice detector's add up.
fn is_invented(clip: &Clip, guess: &Hypothesis) -> bool {
    let letters: String = guess.words.iter().map(|word| bare(&word.text)).collect();
    let signs = [
        clip.voiced < samples_in(200),
        STOCK_PHRASES.contains(&letters.as_str()),
    ];
    let signs = signs.iter().filter(|sign| **sign).count() as f32;
    let suspicion = guess.no_speech - guess.confidence.max(-1.6) / 2.0 + 0.25 * signs;
    letters.is_empty() || guess.no_speech + 0.25 * signs > 0.5 && suspicion > 1.2
}

/// The end of the clip, if the decoder stopped or lost its way well before it.
fn unheard_rest(clip: &Clip, guess: &Hypothesis) -> Option<Clip> {
    let heard = guess.words.last()?.samples.end;
    let rest = clip.samples.get(heard..)?;
    (heard >= samples_in(500) && rest.len() >= UNHEARD).then(|| Clip {
        start: clip.start + heard,
        samples: rest.to_vec(),
        voiced: clip.voiced.saturating_sub(heard),
        lead: 0,
    })
}
