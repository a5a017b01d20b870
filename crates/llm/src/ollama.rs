//! Ollama's own business: which models it has, which one to take, and fetching another.
//!
//! Ollama can forward a model to a hosted service. Even a question about such a model is passed on,
//! so none is asked.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::time::Duration;

use protocol::{Role, Route};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::fault::Fault;
use crate::http::Exchange;
use crate::wire::{Framer, parse_event, typed};
use crate::{Error, Llm};

/// One model for all three roles, so that Ollama never swaps: it reads images, calls tools, can
/// think, knows many languages, is Apache-licensed, and fits a machine with 8 GB.
pub const RECOMMENDED: &str = "qwen3.5:4b";
/// About as much is downloaded.
pub const RECOMMENDED_BYTES: u64 = 3_400_000_000;

/// A larger model is too heavy to be run all day without being asked for.
const MODEST_BYTES: u64 = 10_000_000_000;
const CLOUD: &str = "https://ollama.com";
const REGISTRY: &str = "registry.ollama.ai";
const LOOKUP: Duration = Duration::from_secs(30);
const LIST_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Installed {
    pub name: String,
    pub bytes: u64,
    /// The hosted service that really runs it. Nothing more is known of such a model.
    pub forwarded_to: Option<String>,
    /// Such as `completion`, `tools`, `vision`, `thinking` and `embedding`.
    pub capabilities: Vec<String>,
    /// The longest window that it was trained for.
    pub context: Option<u32>,
}

impl Installed {
    pub fn can(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|other| other == capability)
    }
}

#[derive(Deserialize)]
struct Tags {
    models: Option<Vec<Tag>>,
}

#[derive(Deserialize)]
struct Tag {
    name: String,
    size: u64,
    digest: String,
    remote_host: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Shown {
    capabilities: Vec<String>,
    model_info: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pulling {
    status: String,
    digest: String,
    total: u64,
    completed: u64,
}

/// Ollama forwards a model with such a name, whether it is installed or not.
pub fn forwarded_by_name(model: &str) -> Option<String> {
    let model = model.to_lowercase();
    let (_, tag) = model.rsplit_once(':')?;
    (tag == "cloud" || tag.ends_with("-cloud")).then(|| CLOUD.into())
}

/// The recommended model, or else the largest modest one, or else the smallest. One that takes
/// tools goes first, as a sign that it was trained to follow instructions.
pub fn choose(models: Vec<Installed>, role: Role) -> Option<Installed> {
    let fits = |model: &Installed| {
        model.forwarded_to.is_none()
            && model.can("completion")
            && (role != Role::Vision || model.can("vision"))
    };
    models.into_iter().filter(fits).max_by_key(|model| {
        let modest = model.bytes <= MODEST_BYTES;
        let size = (modest.then_some(model.bytes), Reverse(model.bytes));
        let name = Reverse(model.name.clone());
        (
            model.name == RECOMMENDED,
            modest,
            model.can("tools"),
            size,
            name,
        )
    })
}

pub fn list(llm: &Llm, route: &Route) -> Result<Vec<Installed>, Fault> {
    let tags: Tags = ask(llm, route, "/api/tags", None)?;
    let describe = |tag: Tag| {
        let host = tag.remote_host.clone().filter(|host| !host.is_empty());
        let forwarded_to = host.or(forwarded_by_name(&tag.name));
        let shown = match forwarded_to {
            Some(_) => Shown::default(),
            None => show(llm, route, &tag)?,
        };
        let family = shown.model_info["general.architecture"].as_str();
        let context = &shown.model_info[format!("{}.context_length", family.unwrap_or_default())];
        Ok(Installed {
            name: tag.name,
            bytes: tag.size,
            forwarded_to,
            context: context.as_u64().and_then(|tokens| tokens.try_into().ok()),
            capabilities: shown.capabilities,
        })
    };
    tags.models.into_iter().flatten().map(describe).collect()
}

fn show(llm: &Llm, route: &Route, tag: &Tag) -> Result<Shown, Fault> {
    if let Some(shown) = llm.shown.lock().get(&tag.digest) {
        return Ok(shown.clone());
    }
    match ask::<Shown>(llm, route, "/api/show", Some(json!({"model": tag.name}))) {
        Ok(shown) => {
            llm.shown.lock().insert(tag.digest.clone(), shown.clone());
            Ok(shown)
        }
        // One damaged model does not hide the others.
        Err(Fault::NotFound | Fault::Rejected(_) | Fault::Busy { retry: true, .. }) => {
            Ok(Shown::default())
        }
        Err(fault) => Err(fault),
    }
}

fn exchange(route: &Route, path: &str, body: Option<Value>, what: &str) -> Exchange {
    Exchange {
        route: route.clone(),
        path: path.into(),
        body: body.map(|body| body.to_string()),
        what: what.into(),
        onward: None,
    }
}

fn ask<T: DeserializeOwned>(
    llm: &Llm,
    route: &Route,
    path: &str,
    body: Option<Value>,
) -> Result<T, Fault> {
    let exchange = exchange(route, path, body, "a question about its models");
    let feed = llm.fetch(exchange, LOOKUP, &|| false);
    let mut bytes = Vec::new();
    while let Some(piece) = feed.next_piece()?.filter(|_| bytes.len() < LIST_BYTES) {
        bytes.extend(piece);
    }
    typed(parse_event(&bytes)?)
}

pub fn pull(
    llm: &Llm,
    route: &Route,
    model: &str,
    progress: &mut dyn FnMut(u64, u64) -> ControlFlow<()>,
) -> Result<(), Fault> {
    let host = model.split_once('/').map(|(first, _)| first);
    let host = host.filter(|first| first.contains(['.', ':']));
    let (body, what) = (
        json!({"model": model}),
        format!("Ollama's download of {model}"),
    );
    let exchange = Exchange {
        onward: Some(format!("https://{}", host.unwrap_or(REGISTRY))),
        ..exchange(route, "/api/pull", Some(body), &what)
    };
    let feed = llm.fetch(exchange, Duration::MAX, &|| false);
    let (mut framer, mut layers) = (Framer::default(), HashMap::new());
    let failed = || {
        let remedy = "check the name, the connection and the disk, and try again, which resumes it";
        Error::Setup(format!("Ollama could not download {model}; {remedy}"))
    };
    loop {
        let piece = feed.next_piece()?;
        for line in framer.push(piece.as_deref()) {
            let step: Pulling = typed(parse_event(&line).map_err(|_| failed())?)?;
            if step.status == "success" {
                return Ok(());
            }
            layers.insert(step.digest, (step.completed, step.total));
            let done = layers.values().map(|layer| layer.0).sum();
            if progress(done, layers.values().map(|layer| layer.1).sum()).is_break() {
                return Err(Error::Cancelled.into());
            }
        }
        if piece.is_none() {
            return Err(failed().into());
        }
    }
}
