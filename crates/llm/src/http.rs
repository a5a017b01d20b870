//! One request to a route's server.
//!
//! It goes to the address that the user gave and no further: redirects are not followed, and
//! loopback is never reached through a proxy.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use models::network::{Client, Ledger};
use protocol::{Provider, Route};
use ureq::http::{HeaderValue, Method, Request};
use ureq::{Agent, BodyReader};

use crate::Error;
use crate::fault::Fault;

const CONNECT: Duration = Duration::from_secs(10);
/// A model on this machine can read a prompt for minutes without a sign of life.
const LOCAL_SILENCE: Duration = Duration::from_secs(3600);
const SILENCE: Duration = Duration::from_secs(300);
const ERROR_BYTES: u64 = 64 * 1024;

pub struct Exchange {
    pub route: Route,
    pub path: String,
    /// JSON to post. Without it, this is a GET.
    pub body: Option<String>,
    pub what: String,
    /// Where the server passes the request on to, if that is known.
    pub onward: Option<String>,
}

/// For a request that stays on this machine.
struct Unrecorded;

impl Ledger for Unrecorded {
    fn open(&self, _: &str, _: &str) -> io::Result<i64> {
        Ok(0)
    }

    fn close(&self, _: i64, _: &str) {}
}

pub struct Http {
    recorded: Client,
    unrecorded: Client,
}

impl Http {
    pub fn new(ledger: Arc<dyn Ledger>) -> Self {
        Self {
            recorded: Client::new(ledger, SILENCE),
            unrecorded: Client::new(Arc::new(Unrecorded), LOCAL_SILENCE),
        }
    }

    /// Returns the body of a successful response.
    pub fn send(&self, exchange: Exchange) -> Result<BodyReader<'static>, Fault> {
        let url = exchange.route.address.trim_end_matches('/').to_owned() + &exchange.path;
        let request = build(&exchange.route, &url, exchange.body)?;
        let loopback = exchange.route.is_loopback();
        let mut sent = false;
        let send = |agent: &Agent| {
            sent = true;
            let config = agent
                .configure_request(request)
                .max_redirects(0)
                .timeout_resolve(Some(CONNECT))
                .timeout_connect(Some(CONNECT));
            let request = if loopback { config.proxy(None) } else { config }.build();
            match *request.method() {
                Method::GET => agent.run(request.map(drop)),
                _ => agent.run(request),
            }
        };
        let (client, to) = match exchange.onward {
            _ if !loopback => (&self.recorded, url),
            Some(onward) => (&self.recorded, onward),
            None => (&self.unrecorded, url),
        };
        let response = client.request(&to, &exchange.what, send);
        let (head, body) = response.map_err(|error| fault(&error, sent))?.into_parts();
        if head.status.is_success() {
            return Ok(body.into_reader());
        }
        // The status says enough if the rest cannot be read.
        let mut words = Vec::new();
        let _ = body.into_reader().take(ERROR_BYTES).read_to_end(&mut words);
        let (status, words) = (head.status.as_u16(), String::from_utf8_lossy(&words));
        Err(Fault::of_response(
            status,
            &head.headers,
            &words,
            Timestamp::now(),
        ))
    }
}

fn build(route: &Route, url: &str, body: Option<String>) -> Result<Request<String>, Error> {
    let mut request = match body {
        Some(_) => Request::post(url).header("content-type", "application/json"),
        None => Request::get(url),
    };
    if route.provider == Provider::Anthropic {
        request = request.header("anthropic-version", "2023-06-01");
    }
    if let Some(key) = &route.key {
        let (name, value) = match route.provider {
            Provider::Anthropic => ("x-api-key", key.0.clone()),
            Provider::Gemini => ("x-goog-api-key", key.0.clone()),
            _ => ("authorization", format!("Bearer {}", key.0)),
        };
        let mut value = HeaderValue::try_from(value)
            .map_err(|_| Error::Setup("the key holds a control character; set it again".into()))?;
        value.set_sensitive(true);
        request = request.header(name, value);
    }
    let invalid = |_| Error::Setup(format!("{url} is not an address; check the url and model"));
    request.body(body.unwrap_or_default()).map_err(invalid)
}

fn fault(error: &ureq::Error, sent: bool) -> Fault {
    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let dropped = [
        BrokenPipe,
        ConnectionAborted,
        ConnectionReset,
        UnexpectedEof,
    ];
    match error {
        _ if !sent => unrecorded(error),
        ureq::Error::Io(cause) if dropped.contains(&cause.kind()) => Fault::cut(),
        ureq::Error::Protocol(_) => Fault::garbled(),
        _ => Fault::Unreachable(error.to_string()),
    }
}

pub fn unrecorded(cause: &dyn std::fmt::Display) -> Fault {
    Fault::lasting(format!(
        "was sent nothing, since it could not be recorded ({cause})"
    ))
}
