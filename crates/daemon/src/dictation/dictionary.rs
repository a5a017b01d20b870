//! The personal dictionary, and corrections, which feed it.

use std::collections::HashSet;
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use protocol::{DictionaryRequest, Event, SpeechOptions, Term, UtteranceId};

use crate::client::Client;
use crate::daemon::Daemon;
use crate::{people, understanding};

const MOST_TERMS: usize = 20_000;
const LONGEST_BYTES: usize = 10_000;
/// Anything longer is a snippet, which is no guide to spelling.
const LONGEST_NAME: usize = 30;
const MOST_GUIDING: usize = 60;

/// What recognition leans towards, most important first.
pub fn vocabulary(daemon: &Daemon, options: &SpeechOptions) -> Vec<String> {
    let store = daemon.store();
    let terms = store
        .dictionary()
        .unwrap_or_default()
        .into_iter()
        .map(|term| term.written);
    let names = terms
        .filter(|name| name.len() <= LONGEST_NAME && !name.contains(['\n', '@', '/']))
        .take(MOST_GUIDING);
    let (all, mut seen) = (
        options.vocabulary.iter().cloned().chain(names),
        HashSet::new(),
    );
    // The names of people and projects are not what a transcription service was agreed to be sent.
    let familiar = store
        .familiar_names()
        .unwrap_or_default()
        .into_iter()
        .filter(|_| options.service.is_none());
    all.chain(familiar)
        .filter(|name| seen.insert(name.to_lowercase()))
        .collect()
}

pub fn answer(daemon: &Daemon, client: &Client, request: DictionaryRequest) -> Result<()> {
    match request {
        DictionaryRequest::List => {
            client.send_all(daemon.reader()?.dictionary()?.into_iter().map(Event::Term))
        }
        DictionaryRequest::Add { terms } => {
            add(daemon, &terms).and_then(|()| client.send_all(terms.into_iter().map(Event::Term)))
        }
        DictionaryRequest::Remove { text } => {
            ensure!(
                daemon.write(|batch| batch.remove_term(&text))?,
                "\"{text}\" is not in the dictionary"
            );
            daemon.dictations.revisions.fetch_add(1, Ordering::SeqCst);
            Ok(())
        }
    }
}

fn add(daemon: &Daemon, terms: &[Term]) -> Result<()> {
    let fits = |term: &Term| {
        let can_be_said = term.spoken.as_ref().is_none_or(|spoken| {
            spoken.contains(char::is_alphanumeric) && spoken.len() <= LONGEST_BYTES
        });
        can_be_said && (1..=LONGEST_BYTES).contains(&term.written.trim().len())
    };
    ensure!(
        terms.iter().all(fits),
        "an entry needs some text, of up to {LONGEST_BYTES} bytes, and what is said for it needs a word"
    );
    ensure!(
        daemon.store().dictionary()?.len() + terms.len() <= MOST_TERMS,
        "the dictionary can have up to {MOST_TERMS} entries"
    );
    daemon.write(|batch| terms.iter().try_for_each(|term| batch.add_term(term)))?;
    daemon.dictations.revisions.fetch_add(1, Ordering::SeqCst);
    Ok(())
}

pub fn correct(
    daemon: &Daemon,
    client: &Client,
    id: UtteranceId,
    text: Option<&str>,
    speaker: Option<&str>,
) -> Result<()> {
    let text = text.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    ensure!(
        text.iter()
            .all(|text| (1..=LONGEST_BYTES).contains(&text.len())),
        "it needs some text, of up to {LONGEST_BYTES} bytes; `hearken forget` removes words"
    );
    let (speaker, model) = (
        speaker.map(people::checked).transpose()?,
        daemon.encoders.model(&client.reporter())?,
    );
    let before = daemon.store().utterance(id)?.item;
    let events = daemon.write(|batch| {
        let findings =
            understanding::redo(batch, &model, &batch.correct(id, text.as_deref(), speaker)?)?;
        Ok([vec![Event::Utterance(batch.utterance(id)?)], findings].concat())
    })?;
    daemon.queued.set(true);
    let learnt =
        language::learnt(&before.segment.text, text.as_deref().unwrap_or_default()).into_iter();
    let terms: Vec<_> = learnt
        .map(|written| Term {
            written,
            spoken: None,
        })
        .collect();
    add(daemon, &terms)?;
    daemon.sync_or_warn(&client.reporter());
    client.send_all(events.into_iter().chain(terms.into_iter().map(Event::Term)))
}
