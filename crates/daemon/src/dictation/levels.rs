//! The three levels of a dictation. Whatever fails, the plainer one stands, and the raw text is kept.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use language::Licence;
use llm::{Request, Schema};
use protocol::{Dictation, DictationId, Event, Level, LlmOptions, Role};
use serde::Deserialize;

use crate::analyst;
use crate::daemon::{Daemon, Report};
use crate::server::describe;

const LONGEST_BYTES: usize = 4 << 20;
const PATIENCE: Duration = Duration::from_secs(60);
const TERMS_SHOWN: usize = 60;

#[derive(Deserialize)]
struct Rewrite {
    text: String,
}

pub fn relevel(
    daemon: &Daemon,
    id: DictationId,
    level: Level,
    llm: &LlmOptions,
    report: Report,
) -> Result<Dictation> {
    let source = daemon.store().dictation(id)?;
    // The raw level is stored before the dictionary has had its say.
    let known = daemon
        .store()
        .dictation_at(id, level)?
        .filter(|_| level != Level::Raw);
    let (text, level) = match known {
        Some(text) => (text, level),
        None => {
            let (text, level) = clean(daemon, &[&source.raw], level, llm, report)?.swap_remove(0);
            (
                language::replace(&text, &daemon.store().dictionary()?),
                level,
            )
        }
    };
    let dictation = daemon.write(|batch| batch.set_level(&source, level, &text))?;
    if *daemon.dictations.draft.lock() == Some(id) {
        daemon.face.tell(&Event::Draft {
            dictation: Some(dictation.clone()),
        });
    }
    Ok(dictation)
}

/// Each text, with the level that it reached.
pub fn clean(
    daemon: &Daemon,
    texts: &[&str],
    level: Level,
    llm: &LlmOptions,
    report: Report,
) -> Result<Vec<(String, Level)>> {
    ensure!(
        texts.iter().all(|text| text.len() <= LONGEST_BYTES),
        "a text can have up to {LONGEST_BYTES} bytes"
    );
    let warn = |what: &str, error: &anyhow::Error| {
        report(Event::Warning {
            message: format!("{what}, because {}", describe(error)),
        })
    };
    let model = (level != Level::Raw).then(|| {
        daemon
            .encoders
            .model(report)
            .inspect_err(|error| _ = warn("the text is raw", error))
            .ok()
    });
    let Some(model) = model.flatten() else {
        return Ok(texts
            .iter()
            .map(|text| ((*text).into(), Level::Raw))
            .collect());
    };
    let mut has_warned = false;
    let polish = |minimal: String| {
        if level == Level::Polished && minimal.contains(char::is_alphanumeric) {
            match rewrite(daemon, &minimal, Licence::Polish, llm) {
                Ok(polished) => return (polished, level),
                Err(error) if !std::mem::replace(&mut has_warned, true) => {
                    _ = warn("the text is only tidied", &error)
                }
                Err(_) => {}
            }
        }
        (minimal, Level::Minimal)
    };
    Ok(model.tidy(texts).into_iter().map(polish).collect())
}

/// With a selection, the dictation says how to change that.
pub fn structure(
    daemon: &Daemon,
    id: DictationId,
    selection: Option<&str>,
    llm: &LlmOptions,
    report: Report,
) -> Result<Dictation> {
    let minimal = relevel(daemon, id, Level::Minimal, llm, report)?;
    let text = match selection {
        Some(selected) => {
            let prompt = format!("Instruction: {}\n\nText:\n{selected}", minimal.text);
            consult(
                daemon,
                Request::new("an edit", include_str!("edit.md"), prompt),
                llm,
            )
            .context("the selection is as it was")?
        }
        None => match rewrite(daemon, &minimal.text, Licence::Restructure, llm) {
            Ok(text) => text,
            Err(error) => {
                report(Event::Warning {
                    message: format!("the text is only tidied, because {}", describe(&error)),
                });
                return Ok(minimal);
            }
        },
    };
    Ok(daemon.write(|batch| batch.set_level(&minimal, Level::Polished, &text))?)
}

fn rewrite(daemon: &Daemon, text: &str, licence: Licence, llm: &LlmOptions) -> Result<String> {
    let prompt = format!("{}Dictated:\n{text}", context(daemon)?);
    let request = match licence {
        Licence::Polish => Request::new("polishing a dictation", include_str!("polish.md"), prompt),
        Licence::Restructure => Request::new(
            "structuring a dictation",
            include_str!("structure.md"),
            prompt,
        ),
    };
    let rewritten = consult(daemon, request, llm)?;
    ensure!(
        language::is_faithful(text, &rewritten, licence),
        "the language model changed what it says"
    );
    Ok(rewritten)
}

/// What the session under way is about, and how the user spells things.
fn context(daemon: &Daemon) -> Result<String> {
    let store = daemon.store();
    let setting = store
        .overview(None)?
        .session
        .map(|session| session.setting)
        .unwrap_or_default();
    let terms = store
        .dictionary()?
        .into_iter()
        .filter(|term| term.spoken.is_none())
        .map(|term| term.written);
    let lines = [
        ("Project", Vec::from_iter(setting.project)),
        ("People", setting.people),
        ("About", setting.objectives),
        ("Spellings", terms.take(TERMS_SHOWN).collect()),
    ];
    Ok(lines
        .iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(name, items)| format!("{name}: {}\n", items.join(", ")))
        .collect())
}

fn consult(daemon: &Daemon, request: Request, llm: &LlmOptions) -> Result<String> {
    let stop = || daemon.stopping.is_set();
    let model = daemon.llm.model(llm, Role::Fast)?.until(&stop);
    let request = Request {
        timeout: PATIENCE,
        ..request.with_schema(Schema::parse(include_str!("rewrite.json"))?)
    };
    match analyst::consult::<Rewrite>(daemon, &model, &request, &[])?
        .text
        .trim()
    {
        "" => bail!("the language model wrote nothing"),
        text => Ok(text.into()),
    }
}
