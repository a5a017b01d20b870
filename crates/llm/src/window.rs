//! Shares a model's window between the prompt and the reply.
//!
//! No tokeniser is at hand, so tokens are reckoned from bytes, on the high side. English has about
//! four bytes a token, and most other scripts take more bytes a character.

use protocol::{Effort, Provider};

use crate::Request;

const BYTES_A_TOKEN: usize = 3;
const TOKENS_A_MESSAGE: usize = 16;
const TOKENS_AN_IMAGE: usize = 1600;

/// The tokens that a prompt and its reply may fill together.
#[derive(Clone, Copy, Debug)]
pub struct Window(pub u32);

impl Window {
    /// What the provider's models can be expected to take. Ollama's is the same for every request,
    /// because another size makes it load the model again.
    pub fn usual(provider: Provider) -> Self {
        Self(match provider {
            Provider::LmStudio => 4096,
            Provider::Compatible => 8192,
            Provider::Auto | Provider::Ollama => 16_384,
            Provider::Groq | Provider::OpenRouter => 32_768,
            _ => 128_000,
        })
    }

    /// The limit on output, which thinking counts towards. With no effort set, a model may think.
    pub fn for_reply(self, request: &Request, effort: Option<Effort>) -> u32 {
        let thinking = match effort {
            Some(Effort::Off) => 0,
            Some(Effort::Low) => 4096,
            Some(Effort::Medium) | None => 8192,
            Some(Effort::High) => 24_576,
        };
        request.max_tokens.saturating_add(thinking).min(self.0 / 2)
    }

    /// The bytes of text that could still be added, unless it is too long as it is.
    pub fn room(self, request: &Request, effort: Option<Effort>) -> Option<usize> {
        let for_prompt = (self.0 - self.for_reply(request, effort)) as usize;
        Some(for_prompt.checked_sub(prompt_tokens(request))? * BYTES_A_TOKEN)
    }
}

pub fn tokens(bytes: usize) -> usize {
    bytes.div_ceil(BYTES_A_TOKEN)
}

pub fn prompt_tokens(request: &Request) -> usize {
    tokens(request.length())
        + (request.messages.len() + 2) * TOKENS_A_MESSAGE
        + request.images().count() * TOKENS_AN_IMAGE
}
