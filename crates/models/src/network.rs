//! The one way out of the machine. A request is written down first, or it is not sent.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, ResponseExt};

/// The record that `hearken privacy` shows.
pub trait Ledger: Send + Sync {
    /// Returns the entry's number.
    fn open(&self, url: &str, what: &str) -> io::Result<i64>;
    fn close(&self, entry: i64, outcome: &str);
}

pub struct Client {
    agent: Agent,
    ledger: Arc<dyn Ledger>,
}

impl Client {
    /// Gives up on a server that says nothing for as long as `patience`.
    pub fn new(ledger: Arc<dyn Ledger>, patience: Duration) -> Self {
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("hearken/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .timeout_resolve(Some(patience))
            .timeout_connect(Some(patience))
            .timeout_per_read(Some(patience))
            .timeout_per_write(Some(patience));
        Self {
            agent: config.build().into(),
            ledger,
        }
    }

    /// Records the request that `send` makes to `url`. `what` says what it carries or asks for.
    pub fn request(
        &self,
        url: &str,
        what: &str,
        send: impl FnOnce(&Agent) -> Result<Response<Body>, ureq::Error>,
    ) -> Result<Response<Body>, ureq::Error> {
        let entry = self.ledger.open(url, what)?;
        let result = send(&self.agent);
        let outcome = match &result {
            Ok(response) => match response.get_uri().host() {
                Some(host) if !url.contains(host) => format!("{}, from {host}", response.status()),
                _ => response.status().to_string(),
            },
            Err(error) => error.to_string(),
        };
        self.ledger.close(entry, &outcome);
        result
    }
}
