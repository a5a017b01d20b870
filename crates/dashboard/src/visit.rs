//! One request: the way to the daemon, and the fields of its path, query and form.

use std::str::FromStr;

use anyhow::{Context, Result};
use axum::body::to_bytes;
use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request};
use axum::http::StatusCode;
use client::Client;
use protocol::Page;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

/// Room for a large page of the workspace, twice over and percent-encoded.
const LARGEST_FORM: usize = 32 << 20;

pub struct Visit {
    pub client: Client,
    pub path: String,
    fields: Vec<(String, String)>,
}

impl FromRequest<Client> for Visit {
    type Rejection = (StatusCode, &'static str);

    async fn from_request(request: Request, client: &Client) -> Result<Self, Self::Rejection> {
        let (mut head, body) = request.into_parts();
        let too_large = (
            StatusCode::PAYLOAD_TOO_LARGE,
            "That is more than 32 MB, which no form takes.",
        );
        let form = to_bytes(body, LARGEST_FORM).await.map_err(|_| too_large)?;
        let named = RawPathParams::from_request_parts(&mut head, client).await;
        let mut visit = Self::new(client, &head.uri);
        visit.fields.splice(
            ..0,
            named
                .iter()
                .flatten()
                .map(|(name, value)| (name.into(), value.into())),
        );
        visit
            .fields
            .extend(form_urlencoded::parse(&form).into_owned());
        Ok(visit)
    }
}

impl Visit {
    pub fn new(client: &Client, uri: &axum::http::Uri) -> Self {
        let fields =
            form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned();
        Self {
            client: client.clone(),
            path: uri.path().into(),
            fields: fields.collect(),
        }
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.fields
            .iter()
            .filter(move |(known, _)| known == name)
            .map(|(_, value)| value.as_str())
    }

    /// Trimmed, and empty if it is absent.
    pub fn text(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default().trim()
    }

    pub fn given(&self, name: &str) -> Option<String> {
        Some(self.text(name))
            .filter(|text| !text.is_empty())
            .map(Into::into)
    }

    /// One for each line, or for each part between commas.
    pub fn list(&self, name: &str, separator: char) -> Vec<String> {
        self.text(name)
            .split(separator)
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(Into::into)
            .collect()
    }

    pub fn parse<T: FromStr>(&self, name: &str) -> Result<T> {
        let text = self.text(name);
        text.parse()
            .ok()
            .with_context(|| format!("\"{text}\" will not do as the {name}"))
    }

    /// One of an enum's values, spelt as [`spelling`] has it.
    pub fn choice<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        T::deserialize(StrDeserializer::<Error>::new(self.text(name)))
            .with_context(|| format!("that is no {name}"))
    }

    /// The one that `page` names, counted from 1.
    pub fn page(&self, size: u32) -> Page {
        let number = self
            .parse("page")
            .unwrap_or(1_u32)
            .clamp(1, u32::MAX / size);
        Page {
            skip: (number - 1) * size,
            limit: size,
        }
    }

    /// This address with one field changed, back at its first page. An empty value removes it.
    pub fn with(&self, name: &str, value: &str) -> String {
        let kept = self
            .fields
            .iter()
            .map(|(known, value)| (known.as_str(), value.as_str()));
        let kept = kept.filter(|(known, _)| ![name, "page", "token", "id", "at"].contains(known));
        address(&self.path, &kept.chain([(name, value)]).collect::<Vec<_>>())
    }
}

/// Empty fields are left out.
pub fn address(path: &str, fields: &[(&str, &str)]) -> String {
    let given = fields.iter().filter(|(_, value)| !value.is_empty());
    match form_urlencoded::Serializer::new(String::new())
        .extend_pairs(given)
        .finish()
    {
        query if query.is_empty() => path.into(),
        query => format!("{path}?{query}"),
    }
}

/// An enum's value as the protocol spells it.
pub fn spelling(value: impl Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|value| value.as_str().map(Into::into))
        .unwrap_or_default()
}
