//! `import` and `transcribe`. A file that fails is named, and the others go on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use client::Connection;
use protocol::{Event, Moment, Request};

use super::Shell;
use crate::arguments::{Format, Speech};
use crate::view::{View, is_broken_pipe, printable};

impl Shell<'_> {
    pub(super) fn import(
        &mut self,
        files: &[PathBuf],
        at: Option<Moment>,
        project: Option<String>,
        again: bool,
        speech: &Speech,
    ) -> Result<()> {
        let options = self.options(speech)?;
        let request = |file| Request::Import {
            file,
            at,
            project: project.clone(),
            again,
            options: options.clone(),
        };
        let mut ready = false;
        self.view.count_from_start();
        self.each(files, request, |view, path, mut event| {
            match &mut event {
                Event::Ready { .. } if std::mem::replace(&mut ready, true) => return Ok(()),
                Event::Imported { file, .. } => *file = path.display().to_string(),
                _ => {}
            }
            // The import goes on when nobody reads what it prints any more.
            view.show(&event).or_else(|error| {
                if is_broken_pipe(&error) {
                    Ok(())
                } else {
                    Err(error)
                }
            })
        })
    }

    pub(super) fn transcribe(
        &mut self,
        files: &[PathBuf],
        format: Format,
        speech: &Speech,
    ) -> Result<()> {
        let options = self.options(speech)?;
        let format = match format {
            Format::Txt => transcript::Format::Text,
            Format::Srt => transcript::Format::Srt,
            Format::Vtt => transcript::Format::Vtt,
        };
        let request = |file| Request::Transcribe {
            file,
            options: options.clone(),
        };
        self.each(files, request, |view, path, event| match event {
            Event::Transcript(mut transcript) => {
                transcript.file = path.display().to_string();
                if transcript.segments.is_empty() {
                    view.note(&format!("{}: no speech was heard.", transcript.file));
                } else if files.len() > 1 {
                    view.note(&transcript.file);
                }
                let text = transcript::write(&transcript.segments, format);
                let lines: Vec<_> = text.lines().map(printable).collect();
                view.print(&transcript, &lines.join("\n"))
            }
            Event::Ready { .. } => Ok(()),
            other => view.show(&other),
        })
    }

    fn each(
        &mut self,
        files: &[PathBuf],
        request: impl Fn(PathBuf) -> Request,
        mut show: impl FnMut(&mut View, &Path, Event) -> Result<()>,
    ) -> Result<()> {
        let mut failures = 0;
        for path in files {
            let mut connection = Connection::open(&self.home)?;
            let sent = resolve(path).and_then(|file| connection.send(&request(file)));
            let mut next = sent.and_then(|_| connection.next_event());
            while let Ok(Some(event)) = next {
                show(self.view, path, event)?;
                next = connection.next_event();
            }
            match next.with_context(|| path.display().to_string()) {
                Err(error) if files.len() == 1 => return Err(error),
                Err(error) => {
                    self.view.error(&daemon::describe(&error));
                    failures += 1;
                }
                Ok(_) => {}
            }
        }
        ensure!(
            failures == 0,
            "{failures} of the {} files failed",
            files.len()
        );
        Ok(())
    }
}

/// The daemon has another working folder, and its own `/dev/stdin`.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    ensure!(
        path.is_dir() || path.metadata()?.is_file(),
        "it is not a file; `hearken listen -` takes a stream"
    );
    let path = if path.starts_with("/dev") {
        path.canonicalize()?
    } else {
        std::path::absolute(path)?
    };
    ensure!(
        path.to_str().is_some(),
        "its name is not valid UTF-8; rename it"
    );
    Ok(path)
}
