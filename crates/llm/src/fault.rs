//! Why one attempt failed: read from a server's status, headers and words, and then told in ours.

use std::time::Duration;

use jiff::Timestamp;
use protocol::{Provider, Role, Route};
use serde_json::Value;
use ureq::http::HeaderMap;

use crate::Error;

/// The advice after a passing failure, if the server gave none.
const PAUSE: Duration = Duration::from_secs(10);
/// How long something is left alone that only the user or the next day will mend.
pub const LONG_REST: Duration = Duration::from_secs(3600);
const LONGEST_HINT: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Unreachable(String),
    /// It may pass. `cause` goes after the provider's name.
    Busy {
        cause: String,
        hint: Option<Duration>,
        retry: bool,
    },
    /// The day's quota or the account's credit is used up.
    Quota(Option<Duration>),
    TimedOut,
    Unauthorised,
    Forbidden,
    NotFound,
    Redirected,
    OutOfMemory,
    /// The server's own code for what is wrong with the request.
    Rejected(String),
    /// Needs no more said about it.
    Plain(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Plain(error)
    }
}

impl Fault {
    pub fn passing(cause: impl Into<String>) -> Self {
        Self::Busy {
            cause: cause.into(),
            hint: None,
            retry: true,
        }
    }

    /// It may pass, but not so soon that another attempt is worth it.
    pub fn lasting(cause: impl Into<String>) -> Self {
        Self::Busy {
            cause: cause.into(),
            hint: None,
            retry: false,
        }
    }

    pub fn cut() -> Self {
        Self::passing("broke off its reply")
    }

    pub fn garbled() -> Self {
        Self::passing("sent something that is not its API's JSON")
    }

    pub fn of_response(status: u16, headers: &HeaderMap, body: &str, now: Timestamp) -> Self {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let after = |text: &str| {
            seconds(text, 1.0).or_else(|| {
                let date = jiff::fmt::rfc2822::parse(text).ok()?.timestamp();
                Some(date.duration_since(now).try_into().unwrap_or_default())
            })
        };
        let hint = header("retry-after-ms")
            .and_then(|text| seconds(text, 0.001))
            .or_else(|| after(header("retry-after")?));
        let body = serde_json::from_str(body).unwrap_or(Value::String(body.into()));
        // Gemini may wrap its error in a list.
        let body = body.get(0).unwrap_or(&body);
        let fault = Self::classify(Some(status), body.get("error").unwrap_or(body), hint);
        match (fault, header("x-should-retry")) {
            (Self::Busy { cause, hint, .. }, Some("false")) => Self::Busy {
                cause,
                hint,
                retry: false,
            },
            (Self::Rejected(code), Some("true")) => Self::passing(format!("answered {code}")),
            (fault, _) => fault,
        }
    }

    /// An error inside a stream that began with HTTP 200.
    pub fn of_event(error: &Value) -> Self {
        let code = error["code"].as_u64().or(error["status_code"].as_u64());
        let status = match error["type"].as_str() {
            Some("invalid_request_error") => Some(400),
            Some("authentication_error") => Some(401),
            Some("rate_limit_error") => Some(429),
            _ => code.and_then(|code| code.try_into().ok()),
        };
        let status = status.filter(|status| (400..600).contains(status));
        Self::classify(status, error, None)
    }

    pub fn classify(status: Option<u16>, error: &Value, hint: Option<Duration>) -> Self {
        let words = error.to_string().to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let mut details = error["details"].as_array().into_iter().flatten();
        let hint = hint.or_else(|| {
            details
                .find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?, 1.0))
        });
        let hint = hint.map(|hint| hint.min(LONGEST_HINT));
        let spent = [
            "insufficient_quota",
            "perday",
            "per day",
            "per-day",
            "usage limit",
            "credit balance",
        ];
        let too_long = [
            "context length",
            "context_length",
            "context window",
            "context size",
            "prompt is too long",
            "prompt too long",
            "input token count",
        ];
        match status {
            Some(300..400) => Self::Redirected,
            Some(401) => Self::Unauthorised,
            Some(402) => Self::Quota(hint),
            Some(413) => Error::TooLong.into(),
            // These quote the model's output, in which any other phrase might be.
            _ if says(&["tool_use_failed", "json_validate_failed"]) => Error::Malformed.into(),
            Some(400 | 403) if says(&["flagged", "content_filter", "content_policy"]) => {
                Error::Refused.into()
            }
            Some(400) if says(&["api_key_invalid"]) => Self::Unauthorised,
            Some(400 | 403 | 429) | None if says(&spent) => Self::Quota(hint),
            Some(400 | 422 | 500) | None if says(&too_long) => Error::TooLong.into(),
            Some(500) if says(&["more system memory"]) => Self::OutOfMemory,
            Some(403) => Self::Forbidden,
            Some(404 | 405) => Self::NotFound,
            Some(400)
                if says(&[
                    "model_not_found",
                    "model_decommissioned",
                    "not a valid model",
                ]) =>
            {
                Self::NotFound
            }
            Some(status @ (408 | 409 | 429 | 500..)) => Self::Busy {
                cause: format!("is busy or failing (HTTP {status})"),
                hint,
                retry: true,
            },
            Some(status) => Self::Rejected(format!("HTTP {status}{}", codes(error))),
            None => Self::passing("reported an error during its reply"),
        }
    }

    pub fn explain(self, role: Role, route: &Route) -> Error {
        let Route {
            provider, address, ..
        } = route;
        let who = match provider {
            Provider::Auto | Provider::Ollama => format!("Ollama at {address}"),
            Provider::Compatible => format!("the server at {address}"),
            _ => provider.to_string(),
        };
        let busy = |cause: &str, wait| Error::Busy {
            cause: format!("{who} {cause}"),
            wait,
        };
        let setup = |trouble: String| Error::Setup(format!("{who} {trouble}"));
        match self {
            Self::Unreachable(_) if *provider == Provider::Auto => Error::Unavailable(format!(
                "Ollama is not running at {address}; start it, or set {role}.provider"
            )),
            Self::Unreachable(cause) => busy(&format!("cannot be reached ({cause})"), PAUSE),
            Self::TimedOut => busy("did not finish in time", PAUSE),
            Self::Busy { cause, hint, .. } => busy(&cause, hint.unwrap_or(PAUSE)),
            // Gemini's hint is under a minute also when the quota is the day's.
            Self::Quota(hint) => busy(
                "has no quota or credit left for this account",
                hint.unwrap_or_default().max(LONG_REST),
            ),
            Self::Unauthorised if provider.is_program() => {
                setup(format!("is not signed in; run `{provider}` and sign in"))
            }
            Self::Unauthorised if provider.is_ollama() && route.key.is_none() => {
                setup("is not signed in; run `ollama signin`".into())
            }
            Self::Unauthorised => setup(format!(
                "wants a valid key; put one in the keychain or in {role}.key_variable's variable"
            )),
            Self::Forbidden => setup("denies this account access; check its permissions".into()),
            Self::NotFound => setup(format!(
                "has no such model or path; check {role}.model and {role}.url"
            )),
            Self::Redirected => setup(format!(
                "redirects elsewhere, where nothing is sent; set {role}.url to the final address"
            )),
            Self::OutOfMemory => setup(format!(
                "lacks the memory for this model; lower {role}.context, or choose a smaller one"
            )),
            Self::Rejected(code) => Error::Rejected(format!(
                "{who} rejected the request ({code}); check that {role}.model can do this, \
                 and takes {role}.effort"
            )),
            Self::Plain(error) => error,
        }
    }
}

fn seconds(text: &str, unit: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse::<f64>().ok()? * unit).ok()
}

/// Names such as `unsupported_parameter`, which have no room for a sentence or a key.
fn codes(error: &Value) -> String {
    let is_name = |text: &&str| {
        let letter = |c: char| c.is_ascii_lowercase() || c == '_' || c == '.';
        (1..=40).contains(&text.len()) && text.chars().all(letter)
    };
    let fields = ["type", "code", "param"].map(|field| error[field].as_str());
    let names = fields.into_iter().flatten().filter(is_name);
    names.map(|name| format!(", {name}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_hint_is_read_and_none_is_endless() {
        let now = "2027-01-02T10:00:00Z".parse().unwrap();
        for (name, value, expected) in [
            ("retry-after", "7", Some(7000)),
            ("retry-after-ms", "250", Some(250)),
            ("retry-after", "Sat, 02 Jan 2027 10:01:00 GMT", Some(60_000)),
            ("retry-after", "Sat, 02 Jan 2027 09:00:00 GMT", Some(0)),
            ("retry-after", "99999999", Some(86_400_000)),
            ("retry-after", "-1", None),
            ("retry-after", "NaN", None),
        ] {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            let Fault::Busy { hint, .. } = Fault::of_response(429, &headers, "", now) else {
                panic!("{value}");
            };
            assert_eq!(hint, expected.map(Duration::from_millis), "{value}");
        }
    }
}
