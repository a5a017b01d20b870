//! Transcribes a recording. One thread decodes and cuts it, a batch ahead of the recogniser.

use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use anyhow::{Context, Result};
use audio::{Clip, Cutting, Recording, Segmenter, VoiceDetector, samples_in};
use protocol::{Event, Progress, Work};
use speech::Urgency;

use super::{Part, Reading};
use crate::daemon::Job;
use crate::people::{self, Turn};

/// Clips are decoded together until they hold this much sound, or are this many.
const BATCH_SAMPLES: usize = samples_in(75_000);
const BATCH_CLIPS: usize = 12;
/// After this much of the recording a batch goes as it is, so that progress shows in silence too.
const BATCH_SPAN: usize = samples_in(300_000);

/// Clips, and how far into the recording the cutting has got.
type Batch = (Vec<Clip>, usize);

impl Reading<'_> {
    pub(super) fn recognise(
        &self,
        mut recording: Recording,
        done: usize,
        take: &mut dyn FnMut(Part) -> Result<()>,
    ) -> Result<()> {
        let total = recording.duration().map(|seconds| seconds.ceil() as u64);
        let progress = |samples| {
            let name = self.short_name();
            let done = audio::seconds(samples) as u64;
            self.tell(Event::Progress(Progress {
                work: Work::Transcribe,
                name,
                done,
                total,
            }))
        };
        thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(0);
            let cutter = scope.spawn(|| cut(&mut recording, done, sender));
            let report = Arc::clone(&self.report);
            let mut engine =
                self.daemon
                    .engine(self.options, Urgency::Background, move |event| {
                        report(event)
                    })?;
            let model = Some(engine.model().to_owned());
            let _listed = self.daemon.list(Job {
                model: model.clone(),
                ..Job::default()
            });
            self.tell(Event::Ready { model })?;
            progress(done)?;
            for (clips, reached) in batches {
                if let Some(position) = clips.last().map(Clip::end) {
                    let mut turns = Vec::new();
                    for (heard, took) in people::recognise(&mut engine, clips)? {
                        turns.extend(heard.by_speaker().into_iter().map(|(part, print)| Turn {
                            segments: part.sentences(),
                            language: part.language,
                            print,
                            recognition: Some(people::recognition(&engine, took)),
                        }));
                    }
                    take(Part { turns, position })?;
                }
                progress(reached)?;
            }
            cutter
                .join()
                .ok()
                .context("it is damaged in a way that its decoder cannot handle")?
        })?;
        let flaw = match recording.bad_packets() {
            0 if recording.owes_more() => {
                "it is shorter than it says, so its end may be missing".into()
            }
            0 => return Ok(()),
            count => format!("{count} damaged pieces of sound were left out"),
        };
        self.tell(Event::Warning {
            message: format!("{}: {flaw}", self.name()),
        })
    }
}

/// The cuts fall in the same places every time, so clips that end by `done` are simply left out.
fn cut(recording: &mut Recording, done: usize, sender: SyncSender<Batch>) -> Result<()> {
    let (mut detector, mut segmenter) =
        (VoiceDetector::default(), Segmenter::new(Cutting::Recording));
    let (mut clips, mut samples, mut sent) = (Vec::<Clip>::new(), Vec::new(), 0);
    loop {
        samples.clear();
        let outcome = recording.read(&mut samples);
        let is_last = !matches!(outcome, Ok(true));
        let mut frames = detector.judge(&samples);
        if is_last {
            frames.extend(detector.finish());
        }
        clips.extend(
            frames
                .iter()
                .filter_map(|(frame, voice)| segmenter.push(frame, *voice)),
        );
        if is_last {
            clips.extend(segmenter.interrupt(0));
        }
        clips.retain(|clip| clip.end() > done);

        let reached = segmenter.position();
        let held: usize = clips.iter().map(|clip| clip.samples.len()).sum();
        if is_last
            || held >= BATCH_SAMPLES
            || clips.len() >= BATCH_CLIPS
            || reached - sent >= BATCH_SPAN
        {
            sent = reached;
            if sender
                .send((std::mem::take(&mut clips), reached.max(done)))
                .is_err()
                || is_last
            {
                let seconds = audio::seconds(reached) as u64;
                return match outcome {
                    Err(error) if reached > 0 => {
                        Err(error).context(format!("after {}:{:02}", seconds / 60, seconds % 60))
                    }
                    other => Ok(other.map(drop)?),
                };
            }
        }
    }
}
