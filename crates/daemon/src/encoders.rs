//! The two text models, fetched and loaded when first needed.
//!
//! Words are stored whether or not these are there, and understood once they are.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use language::model::Model;
use minilm::{ENCODER, Encoder, Published, RERANKER, Reranker};
use models::Cache;
use models::network::Ledger;
use protocol::{Event, ModelState, Progress, Work};

use crate::daemon::Report;
use crate::server::describe;

pub static PUBLISHED: [&Published; 2] = [&ENCODER, &RERANKER];

pub struct Encoders {
    ledger: Arc<dyn Ledger>,
    model: OnceLock<Arc<Model>>,
}

impl Encoders {
    pub fn new(ledger: Arc<dyn Ledger>) -> Self {
        Self {
            ledger,
            model: OnceLock::new(),
        }
    }

    /// Fetches nothing.
    pub fn installed_model(&self) -> Option<Arc<Model>> {
        let is_there =
            self.model.get().is_some() || state(&ENCODER).is_ok_and(|state| state.installed);
        is_there.then(|| self.model(&|_| true).ok())?
    }

    pub fn model(&self, report: Report) -> Result<Arc<Model>> {
        if let Some(model) = self.model.get() {
            return Ok(Arc::clone(model));
        }
        let model = Model::new(self.open(&ENCODER, Encoder::open, report)?)?;
        Ok(Arc::clone(self.model.get_or_init(|| model.into())))
    }

    pub fn model_or_warn(&self, report: Report) -> Option<Arc<Model>> {
        let warn = |error: &anyhow::Error| {
            let message = format!(
                "to-dos and meanings wait until `hearken models pull meaning` succeeds: {}",
                describe(error)
            );
            report(Event::Warning { message });
        };
        self.model(report).inspect_err(warn).ok()
    }

    /// It is mapped for one question, which gives its memory back afterwards.
    pub fn reranker(&self, report: Report) -> Result<Reranker> {
        self.open(&RERANKER, Reranker::open, report)
    }

    /// A damaged file is fetched again.
    fn open<T>(
        &self,
        published: &Published,
        open: fn(&std::path::Path) -> Result<T, minilm::Error>,
        report: Report,
    ) -> Result<T> {
        match open(&self.install(published, report)?) {
            Err(minilm::Error::Damaged(_)) => {
                remove(published)?;
                Ok(open(&self.install(published, report)?)?)
            }
            other => Ok(other?),
        }
    }

    pub fn install(&self, published: &Published, report: Report) -> Result<PathBuf> {
        let mut progress = |done| {
            let (name, total) = (
                format!("the model for {}", published.name),
                Some(published.download_bytes()),
            );
            match report(Event::Progress(Progress {
                work: Work::Download,
                name,
                done,
                total,
            })) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        };
        Ok(published.install(&Cache::locate()?, Arc::clone(&self.ledger), &mut progress)?)
    }
}

pub fn state(published: &Published) -> Result<ModelState> {
    let file = Cache::locate()?.path(&published.file_name()).metadata();
    Ok(ModelState {
        name: published.name.into(),
        installed: file.is_ok(),
        selected: false,
        download_bytes: published.download_bytes(),
        disk_bytes: file.map_or(0, |about| about.len()),
    })
}

pub fn remove(published: &Published) -> Result<()> {
    Ok(Cache::locate()?.reserve(&published.file_name())?.remove()?)
}
