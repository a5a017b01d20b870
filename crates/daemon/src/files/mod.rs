//! Recordings and transcripts on disk: `import` stores what is in them, `transcribe` does not.

mod import;
mod recording;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use audio::Recording;
use protocol::{Activity, Event, Segment, SpeechOptions, Transcript};

pub use import::{import, resume_imports};

use crate::client::Client;
use crate::daemon::{Announcer, Daemon, Job};
use crate::people::Turn;

/// Segments of a transcript that are stored at a time.
const PAGE: usize = 500;

/// The next stretch of a file.
struct Part {
    turns: Vec<Turn>,
    /// Where to carry on after it.
    position: usize,
}

enum Contents {
    Recording(Box<Recording>),
    Transcript(Vec<Segment>),
}

struct Reading<'a> {
    daemon: &'a Arc<Daemon>,
    path: &'a Path,
    options: &'a SpeechOptions,
    report: Announcer,
}

impl<'a> Reading<'a> {
    fn for_client(
        daemon: &'a Arc<Daemon>,
        client: &Client,
        path: &'a Path,
        options: &'a SpeechOptions,
    ) -> Self {
        let report = Arc::new(client.reporter());
        Self {
            daemon,
            path,
            options,
            report,
        }
    }

    fn open(&self) -> Result<File> {
        // Checked first, because opening a pipe would wait for its writer.
        let about = std::fs::metadata(self.path)?;
        ensure!(!about.is_dir(), "it is a folder; name the files in it");
        ensure!(
            about.is_file(),
            "it is not a file; `hearken listen -` takes a stream"
        );
        ensure!(about.len() > 0, "it is empty");
        Ok(File::open(self.path)?)
    }

    fn contents(&self) -> Result<Contents> {
        let file = self.open()?;
        if transcript::is_transcript(self.path) {
            let mut bytes = Vec::new();
            file.take(transcript::MAX_BYTES + 1)
                .read_to_end(&mut bytes)?;
            Ok(Contents::Transcript(transcript::read(&bytes)?))
        } else {
            Ok(Contents::Recording(Box::new(Recording::open(file)?)))
        }
    }

    /// Hands over everything after `position`, part by part.
    fn read(
        &self,
        contents: Contents,
        position: usize,
        take: &mut dyn FnMut(Part) -> Result<()>,
    ) -> Result<()> {
        let _busy = self.daemon.face.busy(
            Activity::Working,
            Some(format!("reading {}", self.short_name())),
        );
        match contents {
            Contents::Recording(recording) => self.recognise(*recording, position, take),
            Contents::Transcript(segments) => {
                self.tell(Event::Ready { model: None })?;
                let mut position = position.min(segments.len());
                segments[position..].chunks(PAGE).try_for_each(|page| {
                    position += page.len();
                    let turns = vec![Turn {
                        segments: page.to_vec(),
                        language: None,
                        print: None,
                        recognition: None,
                    }];
                    take(Part { turns, position })
                })
            }
        }
    }

    fn tell(&self, event: Event) -> Result<()> {
        ensure!((self.report)(event), "it was called off");
        ensure!(
            !self.daemon.stopping.is_set(),
            "Hearken was stopped before the end"
        );
        Ok(())
    }

    fn short_name(&self) -> String {
        self.path
            .file_name()
            .unwrap_or_default()
            .display()
            .to_string()
    }

    fn name(&self) -> String {
        self.path.display().to_string()
    }
}

pub fn transcribe(
    daemon: &Arc<Daemon>,
    client: &Client,
    path: &Path,
    options: &SpeechOptions,
) -> Result<()> {
    let options = &SpeechOptions {
        voices: false,
        ..options.clone()
    };
    let reading = Reading::for_client(daemon, client, path, options);
    let _listed = daemon.list(Job {
        file: Some(reading.name()),
        ..Job::default()
    });
    let mut all = Vec::new();
    let result = reading.read(reading.contents()?, 0, &mut |part| {
        for Turn {
            segments, language, ..
        } in part.turns
        {
            all.extend(
                segments
                    .into_iter()
                    .map(|segment| (segment, language.clone())),
            );
        }
        Ok(())
    });
    // A file that is damaged near its end still gives what came before.
    if result.is_ok() || !all.is_empty() {
        let language = main_language(&all).or(options.language.clone());
        let segments: Vec<_> = all.into_iter().map(|(segment, _)| segment).collect();
        let texts: Vec<_> = segments
            .iter()
            .map(|segment| segment.text.as_str())
            .collect();
        client.send(&Event::Transcript(Transcript {
            file: reading.name(),
            text: texts.join(" "),
            language,
            segments,
        }))?;
    }
    result
}

fn main_language(segments: &[(Segment, Option<String>)]) -> Option<String> {
    let mut lengths = std::collections::BTreeMap::new();
    for (segment, language) in segments {
        *lengths.entry(language).or_insert(0) += segment.text.len();
    }
    lengths
        .into_iter()
        .max_by_key(|(_, length)| *length)?
        .0
        .clone()
}
