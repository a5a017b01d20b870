//! `models`: those for speech, those for text, and Ollama's.

use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::{Result, bail};
use minilm::Published;
use protocol::{Activity, Event, ModelState, Progress, SpeechOptions, Work};
use speech::{Catalogue, Engine};

use crate::client::Client;
use crate::daemon::Daemon;
use crate::encoders::{self, PUBLISHED};
use crate::understanding;

/// What the user calls the recommended local LLM.
const LLM: &str = "llm";

fn published(options: &SpeechOptions) -> Option<&'static Published> {
    PUBLISHED
        .into_iter()
        .find(|published| published.name == options.model)
}

fn for_speech(options: &SpeechOptions) -> Result<Vec<ModelState>> {
    let catalogue = Catalogue::open()?;
    Ok(catalogue.list(&catalogue.choose(&options.model, options.threads)?))
}

fn recommended(daemon: &Daemon, options: &SpeechOptions) -> ModelState {
    let installed = daemon.llm.installed(&options.llm).unwrap_or_default();
    let installed = installed.iter().any(|model| model.name == llm::RECOMMENDED);
    ModelState {
        name: LLM.into(),
        installed,
        selected: false,
        download_bytes: llm::RECOMMENDED_BYTES,
        disk_bytes: if installed { llm::RECOMMENDED_BYTES } else { 0 },
    }
}

pub fn list(daemon: &Daemon, options: &SpeechOptions) -> Result<Vec<ModelState>> {
    let mut models = for_speech(options)?;
    for published in PUBLISHED {
        models.push(encoders::state(published)?);
    }
    models.push(recommended(daemon, options));
    Ok(models)
}

pub fn pull(
    daemon: &Arc<Daemon>,
    client: &Client,
    options: &SpeechOptions,
) -> Result<Vec<ModelState>> {
    let report = client.reporter();
    let _busy = daemon
        .face
        .busy(Activity::Working, Some("downloading a model".into()));
    if let Some(published) = published(options) {
        daemon.encoders.install(published, &report)?;
        understanding::catch_up(daemon, true)?;
        return Ok(vec![encoders::state(published)?]);
    }
    if options.model == LLM {
        daemon.llm.pull(
            &options.llm,
            llm::RECOMMENDED,
            &mut |done, total| match report(Event::Progress(Progress {
                work: Work::Download,
                name: llm::RECOMMENDED.into(),
                done,
                total: Some(total),
            })) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            },
        )?;
        daemon.analyst.consent(&options.llm);
        return Ok(vec![recommended(daemon, options)]);
    }
    match Engine::pull(daemon.host(report), options) {
        Err(error @ speech::Error::UnknownModel { .. }) => {
            bail!("{error}, or one of meaning, answers, voices and llm")
        }
        other => other?,
    }
    Ok(for_speech(options)?
        .into_iter()
        .filter(|model| model.selected)
        .collect())
}

pub fn remove(options: &SpeechOptions) -> Result<Vec<ModelState>> {
    if let Some(published) = published(options) {
        encoders::remove(published)?;
        return Ok(vec![encoders::state(published)?]);
    }
    if options.model == LLM {
        bail!(
            "Ollama keeps that one; `ollama rm {}` removes it",
            llm::RECOMMENDED
        );
    }
    let catalogue = Catalogue::open()?;
    catalogue.remove(&catalogue.choose(&options.model, options.threads)?)?;
    Ok(for_speech(options)?
        .into_iter()
        .filter(|model| model.selected)
        .collect())
}
