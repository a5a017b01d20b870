//! Stands before every route and stream.
//!
//! Any web page can make a browser send requests to loopback, under a name that it controls. So a
//! request needs this run's token, exactly this `Host`, and no `Origin` but this one.

use std::net::SocketAddr;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use settings::Home;
use subtle::ConstantTimeEq;

/// Nothing is loaded from elsewhere, and nothing inside a page runs.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub struct Guard {
    host: String,
    pub origin: String,
    pub token: String,
    /// Browsers share cookies between ports, so each home has a name of its own.
    cookie: String,
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Foreign,
    SignedOut,
    SignsIn,
    SignedIn,
}

impl Guard {
    pub fn new(address: SocketAddr, home: &Home) -> Result<Self> {
        let mut secret = [0; 24];
        getrandom::fill(&mut secret)?;
        Ok(Self {
            host: address.to_string(),
            origin: format!("http://{address}"),
            token: hex::encode(secret),
            cookie: format!("hearken-{}", home.path().metadata()?.ino()),
        })
    }

    fn judge(&self, request: &Request) -> Verdict {
        let all = |name: &str| request.headers().get_all(name).iter().collect::<Vec<_>>();
        let is_reading = request.method() == Method::GET || request.method() == Method::HEAD;
        let (origins, authority) = (all("origin"), request.uri().authority());
        let is_own_host =
            all("host") == [&self.host] && authority.is_none_or(|named| *named == *self.host);
        if !is_own_host || origins != [&self.origin] && !(is_reading && origins.is_empty()) {
            return Verdict::Foreign;
        }
        let is_token = |given: &str| bool::from(given.as_bytes().ct_eq(self.token.as_bytes()));
        let mut query =
            form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        if is_reading && query.any(|(name, given)| name == "token" && is_token(&given)) {
            return Verdict::SignsIn;
        }
        // A page on another port of this machine counts as the same site, and gets the cookie sent.
        if all("sec-fetch-site")
            .iter()
            .any(|site| *site != "same-origin" && *site != "none")
        {
            return Verdict::Foreign;
        }
        let cookies = all("cookie")
            .into_iter()
            .map(|line| String::from_utf8_lossy(line.as_bytes()))
            .collect::<Vec<_>>();
        let mut cookies = cookies
            .iter()
            .flat_map(|line| line.split(';'))
            .filter_map(|cookie| cookie.trim().split_once('='));
        match cookies.any(|(name, given)| name == self.cookie && is_token(given)) {
            true => Verdict::SignedIn,
            false => Verdict::SignedOut,
        }
    }
}

pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.judge(&request) {
        Verdict::Foreign => (
            StatusCode::FORBIDDEN,
            "This request did not come from Hearken's own pages.",
        )
            .into_response(),
        Verdict::SignedOut => {
            let policy = [(
                header::CONTENT_SECURITY_POLICY,
                "default-src 'none'; style-src 'unsafe-inline'",
            )];
            (
                StatusCode::UNAUTHORIZED,
                policy,
                Html(include_str!("../assets/signed-out.html")),
            )
                .into_response()
        }
        Verdict::SignsIn => {
            let cookie = format!(
                "{}={}; Path=/; HttpOnly; SameSite=Strict",
                guard.cookie, guard.token
            );
            ([(header::SET_COOKIE, cookie)], next.run(request).await).into_response()
        }
        Verdict::SignedIn => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response
            .headers_mut()
            .entry(HeaderName::from_static(name))
            .or_insert(HeaderValue::from_static(value));
    }
    response
}
