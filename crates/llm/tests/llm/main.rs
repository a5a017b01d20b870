//! The crate as the daemon uses it, against a scripted server and the real peers.

#![allow(clippy::unwrap_used)]

mod failures;
mod programs;
mod real_ollama;
mod replies;
mod routing;

use std::collections::HashMap;
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hearken_llm::{Error, Image, Llm, Message, Meter, Model, Outlook, Request, Schema, Tool};
use jiff::civil::Date;
use models::network::Ledger;
use parking_lot::Mutex;
use protocol::{Effort, LlmOptions, Provider, Role, Route, Secret};
use serde::Deserialize;
use serde_json::json;
use testbed::{Answer, Installed, ModelServer};

const KEY: &str = "sk-secret-123";
const PROMPT: &str = "Priya said the launch slips";

/// One provider for each wire format.
const SERVERS: [Provider; 4] = [
    Provider::Ollama,
    Provider::OpenRouter,
    Provider::Anthropic,
    Provider::Gemini,
];

/// The daemon's database.
#[derive(Default)]
struct Books {
    entries: Mutex<Vec<String>>,
    tokens: Mutex<HashMap<Date, u64>>,
    full: AtomicBool,
}

impl Ledger for Books {
    fn open(&self, url: &str, what: &str) -> io::Result<i64> {
        if self.full.load(Ordering::SeqCst) {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let mut entries = self.entries.lock();
        entries.push(format!("{url}: {what}"));
        Ok(entries.len() as i64 - 1)
    }

    fn close(&self, entry: i64, outcome: &str) {
        self.entries.lock()[entry as usize] += &format!(": {outcome}");
    }
}

/// It adds up all days, so that midnight cannot upset a test.
impl Meter for Books {
    fn spent(&self, _: Date) -> io::Result<u64> {
        Ok(self.tokens.lock().values().sum())
    }

    fn spend(&self, day: Date, tokens: u64) {
        *self.tokens.lock().entry(day).or_default() += tokens;
    }
}

struct Rig {
    llm: Llm,
    books: Arc<Books>,
    route: Route,
    daily_tokens: Option<u64>,
}

impl Rig {
    fn at(provider: Provider, address: impl Into<String>) -> Self {
        let books = Arc::new(Books::default());
        Self {
            llm: Llm::new(books.clone(), books.clone()),
            books,
            route: Route::new(provider, address),
            daily_tokens: None,
        }
    }

    fn scripted(provider: Provider, answers: impl Into<Vec<Answer>>) -> (Self, ModelServer) {
        let server = ModelServer::answering(answers).unwrap();
        let mut rig = Self::at(provider, server.url());
        if provider != Provider::Auto {
            rig.route.model = Some("scripted".into());
            rig.route.key = Some(Secret(KEY.into()));
        }
        (rig, server)
    }

    fn options(&self) -> LlmOptions {
        LlmOptions {
            fast: Some(self.route.clone()),
            reasoning: None,
            vision: Some(self.route.clone()),
            daily_tokens: self.daily_tokens,
        }
    }

    fn try_model(&self) -> Result<Model<'_>, Error> {
        self.llm.model(&self.options(), Role::Fast)
    }

    fn model(&self) -> Model<'_> {
        self.try_model().unwrap()
    }

    fn ask(&self) -> Result<String, Error> {
        Ok(self.try_model()?.complete(&question())?.text)
    }

    /// Returns the pieces that were shown, and how it ended.
    fn stream(&self, request: &Request) -> (Vec<String>, Result<String, Error>) {
        let mut pieces = Vec::new();
        let reply = self.model().stream(request, &mut |piece| {
            pieces.push(piece.into());
            ControlFlow::Continue(())
        });
        (pieces, reply.map(|reply| reply.text))
    }

    fn ledger(&self) -> Vec<String> {
        self.books.entries.lock().clone()
    }

    fn spent(&self) -> u64 {
        self.books.spent(Date::MIN).unwrap()
    }
}

/// A failure that may be tried again at once.
fn brief(status: u16) -> Answer {
    Answer::Http(status, vec![("retry-after-ms", "0".into())], "{}".into())
}

fn question() -> Request {
    Request::new("a test", "Be brief.", PROMPT)
}

#[derive(Debug, PartialEq, Deserialize)]
struct Verdict {
    urgent: bool,
    about: String,
}

fn verdict_schema() -> Schema {
    let text = r#"{
        "type": "object",
        "properties": {
            "urgent": {"type": "boolean"},
            "about": {"type": "string", "enum": ["work", "home"]}
        },
        "required": ["urgent", "about"],
        "additionalProperties": false
    }"#;
    Schema::parse(text).unwrap()
}

fn question_with_tool() -> Request {
    let tool = Tool {
        name: "note".into(),
        description: "Keeps a verdict".into(),
        parameters: verdict_schema(),
    };
    Request {
        tools: vec![tool],
        ..question()
    }
}

/// One pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

fn question_with_image() -> Request {
    use base64::prelude::*;
    let message = Message::User {
        text: PROMPT.into(),
        images: vec![Image::Png(BASE64_STANDARD.decode(PNG).unwrap())],
    };
    Request {
        messages: vec![message],
        ..question()
    }
}

#[track_caller]
fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in {text}");
}
