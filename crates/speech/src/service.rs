//! An OpenAI-compatible transcription service.
//!
//! After a failure it is left alone for a while, and after a refusal of the key for good, so that
//! speech is not sent again and again to a service that cannot use it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use audio::Clip;
use models::network::{Client, Ledger};
use protocol::{Service, SpeechOptions};
use serde::Deserialize;
use ureq::unversioned::multipart::{Form, Part};

use crate::{Heard, HeardWord};

const PATIENCE: Duration = Duration::from_secs(15);
const REST: Duration = Duration::from_secs(60);
/// Groq takes 224 tokens of prompt, and no token is shorter than a byte.
const PROMPT_BYTES: usize = 224;

#[derive(Deserialize)]
struct Reply {
    text: String,
}

enum State {
    Working,
    Resting { until: Instant },
    Refused,
}

pub struct Remote {
    service: Service,
    language: Option<String>,
    prompt: String,
    client: Client,
    state: State,
}

impl Remote {
    pub fn new(service: &Service, options: &SpeechOptions, ledger: Arc<dyn Ledger>) -> Self {
        let mut prompt = options.vocabulary.join(", ");
        prompt.truncate(prompt.floor_char_boundary(PROMPT_BYTES));
        Self {
            service: service.clone(),
            language: options.language.clone(),
            prompt,
            client: Client::new(ledger, PATIENCE),
            state: State::Working,
        }
    }

    pub fn is_available(&self, now: Instant) -> bool {
        match self.state {
            State::Working => true,
            State::Resting { until } => now >= until,
            State::Refused => false,
        }
    }

    /// The error is a sentence for the user.
    pub fn transcribe(&mut self, clip: &Clip) -> Result<Heard, String> {
        let text = self.post(clip).map_err(|error| {
            let (state, remedy) = match error {
                ureq::Error::StatusCode(401 | 403) => (State::Refused, "check its key"),
                _ => (State::Resting { until: Instant::now() + REST }, "it is tried again in a minute"),
            };
            self.state = state;
            format!("the transcription service failed ({error}), so the local model takes over; {remedy}")
        })?;
        let phrase = HeardWord {
            text: text.split_whitespace().collect::<Vec<_>>().join(" "),
            samples: clip.start..clip.end(),
            probability: 1.0,
        };
        Ok(Heard {
            words: if phrase.text.is_empty() {
                Vec::new()
            } else {
                vec![phrase]
            },
            language: self.language.clone(),
            untimed: true,
            turns: Vec::new(),
        })
    }

    fn post(&self, clip: &Clip) -> Result<String, ureq::Error> {
        let wav = audio::to_wav(&clip.samples).map_err(std::io::Error::other)?;
        // Plain `json` is the one format that every model of every service answers in.
        let mut form = Form::new()
            .text("model", &self.service.model)
            .text("response_format", "json")
            .part(
                "file",
                Part::bytes(&wav)
                    .file_name("speech.wav")
                    .mime_str("audio/wav")?,
            );
        let mut what = format!("{:.1} s of audio", audio::seconds(clip.samples.len()));
        if let Some(language) = &self.language {
            form = form.text("language", language);
        }
        if !self.prompt.is_empty() {
            form = form.text("prompt", &self.prompt);
            what += " and the vocabulary";
        }
        let url = format!(
            "{}/audio/transcriptions",
            self.service.url.trim_end_matches('/')
        );
        let mut response = self.client.request(&url, &what, |agent| {
            // Speech goes to the address that the user gave, and is not passed on from there.
            let request = agent
                .post(&url)
                .config()
                .max_redirects(0)
                .timeout_global(Some(4 * PATIENCE))
                .build();
            match &self.service.key {
                Some(key) => request
                    .header("Authorization", format!("Bearer {key}"))
                    .send(form),
                None => request.send(form),
            }
        })?;
        if !response.status().is_success() {
            return Err(ureq::Error::StatusCode(response.status().as_u16()));
        }
        let reply: Result<Reply, _> = serde_json::from_slice(&response.body_mut().read_to_vec()?);
        Ok(reply
            .map_err(|_| std::io::Error::other("its reply holds no text"))?
            .text)
    }
}
