//! Which language model does which job, as the client resolved it from the settings.

use std::fmt;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

/// The default is no model for any role.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LlmOptions {
    pub fast: Option<Route>,
    pub reasoning: Option<Route>,
    pub vision: Option<Route>,
    /// The most tokens that may be paid for in a day.
    pub daily_tokens: Option<u64>,
}

impl LlmOptions {
    pub fn route(&self, role: Role) -> Option<&Route> {
        match role {
            Role::Fast => self.fast.as_ref(),
            Role::Reasoning => self.reasoning.as_ref(),
            Role::Vision => self.vision.as_ref(),
        }
    }

    pub fn is_off(&self) -> bool {
        Role::ALL.iter().all(|role| self.route(*role).is_none())
    }

    /// Whether nothing goes anywhere that it did not under `before`, other than to this machine.
    pub fn stays_within(&self, before: &Self) -> bool {
        Role::ALL.into_iter().all(|role| {
            self.route(role).is_none_or(|new| {
                let is_same =
                    |old: &Route| (old.provider, &old.address) == (new.provider, &new.address);
                new.provider == Provider::Auto || before.route(role).is_some_and(is_same)
            })
        })
    }

    /// The form that may be stored.
    pub fn without_keys(&self) -> Self {
        let strip = |route: &Option<Route>| route.clone().map(|route| Route { key: None, ..route });
        Self {
            fast: strip(&self.fast),
            reasoning: strip(&self.reasoning),
            vision: strip(&self.vision),
            daily_tokens: self.daily_tokens,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Small jobs that someone is waiting for.
    Fast,
    /// Summaries, answers and plans.
    Reasoning,
    /// Anything with an image.
    Vision,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Fast, Self::Reasoning, Self::Vision];

    /// Its section in the settings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fast => "fast",
            Self::Reasoning => "reasoning",
            Self::Vision => "vision",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Route {
    pub provider: Provider,
    /// A server's base address, or the path of `claude` or `codex`.
    pub address: String,
    /// Absent, Ollama's installed models are looked through, and a program uses its own default.
    pub model: Option<String>,
    pub effort: Option<Effort>,
    /// The tokens that a prompt and its reply may fill. Absent, it depends on the provider.
    pub context: Option<u32>,
    pub key: Option<Secret>,
}

impl Route {
    pub fn new(provider: Provider, address: impl Into<String>) -> Self {
        Self {
            provider,
            address: address.into(),
            model: None,
            effort: None,
            context: None,
            key: None,
        }
    }

    /// Whether the address can only be this machine. In doubt, it is not.
    pub fn is_loopback(&self) -> bool {
        let Some(("http" | "https", rest)) = self.address.split_once("://") else {
            return false;
        };
        let authority = rest.split('/').next().unwrap_or_default();
        let host = match authority.rsplit_once(':') {
            Some((host, port)) if port.parse::<u16>().is_ok() => host,
            _ => authority,
        };
        let number = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host.eq_ignore_ascii_case("localhost") || number.is_ok_and(|number| number.is_loopback())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// The user has chosen none: Ollama, and only as long as nothing leaves this machine.
    Auto,
    Ollama,
    LmStudio,
    OpenAi,
    Groq,
    OpenRouter,
    /// Any other server with OpenAI's chat API.
    Compatible,
    Anthropic,
    Gemini,
    /// The user's signed-in program.
    Claude,
    /// The user's signed-in program.
    Codex,
}

impl Provider {
    pub const ALL: [Self; 11] = [
        Self::Auto,
        Self::Ollama,
        Self::LmStudio,
        Self::OpenAi,
        Self::Groq,
        Self::OpenRouter,
        Self::Compatible,
        Self::Anthropic,
        Self::Gemini,
        Self::Claude,
        Self::Codex,
    ];

    /// As it is written in the settings.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Ollama => "ollama",
            Self::LmStudio => "lmstudio",
            Self::OpenAi => "openai",
            Self::Groq => "groq",
            Self::OpenRouter => "openrouter",
            Self::Compatible => "compatible",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    /// Where a hosted service's users usually keep its key. Only these cannot do without one.
    pub fn key_variable(self) -> Option<&'static str> {
        match self {
            Self::OpenAi => Some("OPENAI_API_KEY"),
            Self::Groq => Some("GROQ_API_KEY"),
            Self::OpenRouter => Some("OPENROUTER_API_KEY"),
            Self::Anthropic => Some("ANTHROPIC_API_KEY"),
            Self::Gemini => Some("GEMINI_API_KEY"),
            _ => None,
        }
    }

    pub fn usual_address(self) -> Option<&'static str> {
        match self {
            Self::Auto | Self::Ollama => Some("http://127.0.0.1:11434"),
            Self::LmStudio => Some("http://127.0.0.1:1234/v1"),
            Self::OpenAi => Some("https://api.openai.com/v1"),
            Self::Groq => Some("https://api.groq.com/openai/v1"),
            Self::OpenRouter => Some("https://openrouter.ai/api/v1"),
            Self::Anthropic => Some("https://api.anthropic.com"),
            Self::Gemini => Some("https://generativelanguage.googleapis.com"),
            Self::Compatible | Self::Claude | Self::Codex => None,
        }
    }

    pub fn is_ollama(self) -> bool {
        matches!(self, Self::Auto | Self::Ollama)
    }

    pub fn is_program(self) -> bool {
        matches!(self, Self::Claude | Self::Codex)
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How long a model may think before it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    Off,
    Low,
    Medium,
    High,
}

impl Effort {
    pub const ALL: [Self; 4] = [Self::Off, Self::Low, Self::Medium, Self::High];

    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// A key, which `Debug` does not show.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(hidden)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_neither_printed_nor_stored() {
        let options = LlmOptions {
            vision: Some(Route {
                key: Some(Secret("sk-123".into())),
                ..Route::new(Provider::Groq, "")
            }),
            ..LlmOptions::default()
        };
        let stored = serde_json::to_string(&options.without_keys()).unwrap();
        assert!(!format!("{options:?} {stored}").contains("sk-123"));
    }

    #[test]
    fn only_this_machine_is_loopback() {
        let is_loopback = |address| Route::new(Provider::Auto, address).is_loopback();
        for address in ["http://LOCALHOST", "http://127.1.2.3:9/v1", "https://[::1]"] {
            assert!(is_loopback(address), "{address}");
        }
        for address in [
            "http://localhost.example.com",
            "http://127.0.0.1.example.com:80",
            "http://localhost:80@example.com",
            "http://example.com/localhost",
            "http://0.0.0.0:1",
            "/usr/bin/claude",
        ] {
            assert!(!is_loopback(address), "{address}");
        }
    }
}
