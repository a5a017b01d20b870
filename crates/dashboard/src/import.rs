//! A file that is dropped on a page. It lies in the home until it has been read, and no longer.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use axum::extract::{Request, State};
use axum::http::header::CONTENT_LENGTH;
use axum::response::Response;
use client::Client;
use client::wording::counted;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use protocol::Event;
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio_stream::StreamExt;

use crate::actions::{Note, Reporter, go, perform};
use crate::visit::Visit;

const LARGEST_GIGABYTES: u64 = 8;

/// The body is the file. The query gives its `name`, and when it was `saved` in Unix milliseconds.
pub async fn receive(State(client): State<Client>, request: Request) -> Response {
    let visit = Visit::new(&client, request.uri());
    let stored = store(&visit, request).await;
    perform(move |reporter| {
        let (_folder, file) = stored?;
        import(&visit, reporter, file).with_context(|| visit.text("name").to_owned())
    })
    .await
}

async fn store(visit: &Visit, request: Request) -> Result<(TempDir, PathBuf)> {
    let length = request
        .headers()
        .get(CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    ensure!(
        length.is_some_and(|length| length <= LARGEST_GIGABYTES << 30),
        "a dropped file can have up to {LARGEST_GIGABYTES} GB; `hearken import` takes any size"
    );
    let name = Path::new(visit.text("name"))
        .file_name()
        .context("the file has no name")?;
    let uploads = visit.client.home.uploads();
    tokio::fs::create_dir_all(&uploads).await?;
    let folder = tempfile::tempdir_in(uploads)?;
    let path = folder.path().join(name);
    let (mut file, mut body) = (
        tokio::fs::File::create(&path).await?,
        request.into_body().into_data_stream(),
    );
    while let Some(bytes) = body.next().await {
        file.write_all(&bytes?)
            .await
            .context("the file cannot be stored for reading")?;
    }
    file.flush().await?;
    Ok((folder, path))
}

fn import(visit: &Visit, reporter: &Reporter, file: PathBuf) -> Result<Note> {
    // "Tomorrow" in a recording means the day after it was made.
    let saved = visit
        .parse("saved")
        .ok()
        .and_then(|saved| Timestamp::from_millisecond(saved).ok());
    let request = protocol::Request::Import {
        file,
        at: saved.map(|saved| (&saved.to_zoned_datetime(TimeZone::system())).into()),
        project: None,
        again: false,
        options: visit.client.settings()?.speech(),
    };
    let Some(Event::Imported {
        session,
        utterances,
        tasks,
        known,
        ..
    }) = reporter.run(visit, &request)?
    else {
        anyhow::bail!("the import ended without a result");
    };
    let outcome = match known {
        true => "imported before, so nothing was added".into(),
        false => format!(
            "{}, {}",
            counted(utterances, "utterance"),
            counted(tasks, "to-do")
        ),
    };
    go(
        format!("/timeline/{}", session.0),
        format!("{}: {outcome}.", visit.text("name")),
    )
}
