//! A loaded model.

use std::path::Path;

use kernel::Weights;

use crate::net::{Decoder, Encoded, Encoder, Window};
use crate::search::{self, Hypothesis, Language, Request};
use crate::spec::{CONTEXT, POSITION_SAMPLES, Spec, Special};
use crate::vocabulary::Vocabulary;
use crate::{Error, Token};

pub struct Model {
    encoder: Encoder,
    pub(crate) decoder: Decoder,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) tokens: Special,
}

impl Model {
    /// Maps a file that [`crate::convert`] wrote.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let weights = Weights::new(kernel::map(path).map_err(Error::at(path))?)?;
        Ok(Self {
            encoder: Encoder::load(&weights)?,
            decoder: Decoder::load(&weights)?,
            vocabulary: Vocabulary::load(&weights)?,
            tokens: weights.spec::<Spec>()?.tokens,
        })
    }

    /// Hears up to 30 s of 16 kHz audio.
    pub fn encode(&self, samples: &[f32], window: Window) -> Encoded {
        self.encoder.run_once(samples, window)
    }

    /// A clip of no length, for [`Self::extend`].
    pub fn silence(&self) -> Encoded {
        self.encoder.silence()
    }

    /// Hears a clip that has grown to `samples`, going back over only its last `redone` samples.
    ///
    /// What lies before that is not revised in the light of what follows, so the result is a
    /// little worse than [`Self::encode`]'s.
    pub fn extend(&self, clip: &mut Encoded, samples: &[f32], redone: usize) {
        let known = clip.positions.min(samples.len() / POSITION_SAMPLES);
        let kept = known.saturating_sub(redone.div_ceil(POSITION_SAMPLES));
        self.encoder.run(clip, samples, kept, Window::Short);
    }

    /// Transcribes several clips together, which is faster than one by one.
    pub fn decode(&self, requests: &[Request]) -> Vec<Hypothesis> {
        search::run(self, requests)
    }

    /// For each text, the log of the probability that the clip begins with it.
    pub fn likelihoods(
        &self,
        clip: &Encoded,
        language: Language,
        texts: &[Vec<Token>],
    ) -> Vec<f32> {
        search::likelihoods(self, clip, language, texts)
    }

    /// Looks up a code such as `de`.
    pub fn language(&self, code: &str) -> Result<Language, Error> {
        let languages = &self.tokens.languages;
        match languages.get(code) {
            Some(token) => Ok(Language(Some(*token))),
            None if languages.is_empty() && code == "en" => Ok(Language(None)),
            None => {
                let known: Vec<_> = languages.keys().map(String::as_str).collect();
                Err(Error::Language {
                    code: code.into(),
                    known: if known.is_empty() {
                        "en".into()
                    } else {
                        known.join(" ")
                    },
                })
            }
        }
    }

    pub fn language_code(&self, language: Language) -> &str {
        let mut languages = self.tokens.languages.iter();
        let found = languages.find(|(_, token)| language.0 == Some(**token));
        found.map_or("en", |(code, _)| code)
    }

    /// Tokens for [`Request::prompt`]. Text beyond a third of the decoder's context is left out.
    pub fn prompt(&self, text: &str) -> Vec<Token> {
        let mut tokens = self.vocabulary.tokens(text);
        tokens.truncate(CONTEXT / 3);
        tokens
    }
}
