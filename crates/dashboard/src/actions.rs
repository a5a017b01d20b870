//! Whatever changes something. The answer is JSON, a note a line: any progress, then how it ended.

use std::convert::Infallible;

use anyhow::Result;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, post};
use client::Client;
use client::wording::sentence;
use protocol::{Event, Progress, Request, Work};
use serde::Serialize;
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

use crate::visit::Visit;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Note {
    Progress {
        text: String,
        share: Option<f64>,
    },
    Warning {
        text: String,
    },
    /// Nothing was done. With the user's yes, the form comes again with this as `confirmed`.
    Confirm {
        text: String,
        button: &'static str,
        confirmed: String,
    },
    Done {
        text: String,
        go: Option<String>,
    },
    Failed {
        text: String,
    },
}

pub fn done(text: impl Into<String>) -> Result<Note> {
    Ok(Note::Done {
        text: text.into(),
        go: None,
    })
}

pub fn go(address: String, text: impl Into<String>) -> Result<Note> {
    Ok(Note::Done {
        text: text.into(),
        go: Some(address),
    })
}

pub fn confirm(text: impl Into<String>, button: &'static str) -> Result<Note> {
    Ok(Note::Confirm {
        text: text.into(),
        button,
        confirmed: "yes".into(),
    })
}

/// Passes progress on to the page. The work goes on if the page is closed.
pub struct Reporter(mpsc::Sender<Note>);

impl Reporter {
    pub fn observe(&self, event: &Event) -> Result<()> {
        let note = match event {
            Event::Warning { message } => Note::Warning {
                text: sentence(message),
            },
            Event::Progress(Progress {
                work,
                name,
                done,
                total,
            }) => Note::Progress {
                text: match work {
                    Work::Download => format!("Downloading {name}"),
                    Work::Convert => format!("Preparing {name}"),
                    Work::Transcribe => format!("Listening to {name}"),
                    Work::Think => format!("{name} is thinking"),
                },
                share: total
                    .filter(|total| *total > 0)
                    .map(|total| *done as f64 / total as f64),
            },
            _ => return Ok(()),
        };
        // A page that is slow misses some.
        let _ = self.0.try_send(note);
        Ok(())
    }

    /// Returns the last event of the answer.
    pub fn run(&self, visit: &Visit, request: &Request) -> Result<Option<Event>> {
        let mut last = None;
        visit.client.follow(request, &mut |event| {
            last = Some(event.clone());
            self.observe(event)
        })?;
        Ok(last)
    }
}

pub fn action(handler: fn(&Visit, &Reporter) -> Result<Note>) -> MethodRouter<Client> {
    post(move |visit: Visit| perform(move |reporter| handler(&visit, reporter)))
}

pub async fn perform(work: impl FnOnce(&Reporter) -> Result<Note> + Send + 'static) -> Response {
    let (sender, mut notes) = mpsc::channel(64);
    tokio::task::spawn_blocking(move || {
        let reporter = Reporter(sender);
        let ending = work(&reporter).unwrap_or_else(|error| Note::Failed {
            text: sentence(&format!("{error:#}")),
        });
        reporter.0.blocking_send(ending).is_ok()
    });
    let first = notes.recv().await;
    let status = match first {
        Some(Note::Failed { .. }) => StatusCode::BAD_REQUEST,
        Some(_) => StatusCode::OK,
        None => StatusCode::INTERNAL_SERVER_ERROR,
    };
    let lines = tokio_stream::iter(first).chain(ReceiverStream::new(notes));
    let lines = lines
        .map(|note| Ok::<_, Infallible>(serde_json::to_string(&note).unwrap_or_default() + "\n"));
    (
        status,
        [(header::CONTENT_TYPE, "application/x-ndjson")],
        Body::from_stream(lines),
    )
        .into_response()
}
