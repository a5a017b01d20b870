//! Answers each kind of request.

use std::io::{ErrorKind, Read};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use memory::Switch;
use protocol::{Event, ModelState, Request, SessionId, SpeechOptions};
use speech::{Catalogue, Urgency};

use crate::client::{Client, Input};
use crate::daemon::Daemon;
use crate::{doctor, files, live, microphone, pipeline};

pub fn answer(daemon: &Arc<Daemon>, client: &Client, request: Request, input: Input) -> Result<()> {
    match request {
        Request::Status => client.send(&Event::Status(daemon.status())),
        Request::Start { listen, options } => start(daemon, client, listen, options),
        Request::RevokeService => {
            daemon.revoke_service();
            Ok(())
        }
        Request::Pause => set_paused(daemon, client, true),
        Request::Resume => set_paused(daemon, client, false),
        Request::Doctor { options } => doctor::examine(daemon, client, &options),
        Request::Listen {
            input: source,
            at,
            options,
        } => match source {
            protocol::Input::Microphone => microphone::listen(daemon, client, input, options, at),
            protocol::Input::Stream { held } => {
                live::listen(daemon, client, input, &options, at, held)
            }
        },
        Request::Import {
            file,
            at,
            project,
            again,
            options,
        } => files::import(daemon, client, &file, at, project, again, &options),
        Request::Transcribe { file, options } => files::transcribe(daemon, client, &file, &options),
        Request::Tasks { all } => {
            client.send_all(daemon.reader()?.tasks(all)?.into_iter().map(Event::Task))
        }
        Request::AddTask { text, at, project } => {
            client.send_all(pipeline::add_task(daemon, &text, at, project)?)
        }
        Request::MarkTask { id, status } => {
            let task = daemon.store().mark_task(id, status)?;
            client.send(&Event::Task(task))
        }
        Request::Search { query, limit } => client.send_all(
            daemon
                .reader()?
                .search(&query, limit)?
                .into_iter()
                .map(Event::Hit),
        ),
        Request::Sessions => {
            client.send_all(daemon.reader()?.sessions()?.into_iter().map(Event::Session))
        }
        Request::Events {
            after,
            session,
            follow,
        } => replay(daemon, client, after, session, follow.then_some(input)),
        Request::Models { options } => list_models(client, &options, |_| true),
        Request::PullModel { options } => {
            daemon.engine(&options, Urgency::Background, client.reporter())?;
            list_models(client, &options, |model| model.selected)
        }
        Request::RemoveModel { options } => {
            let catalogue = Catalogue::open()?;
            catalogue.remove(&catalogue.choose(&options.model, options.threads)?)?;
            list_models(client, &options, |model| model.selected)
        }
        Request::Microphones { options } => client.send_all(microphone::devices(&options)?),
        Request::Privacy => client.send_all(
            daemon
                .reader()?
                .departures()?
                .into_iter()
                .map(Event::Departure),
        ),
    }
}

fn list_models(
    client: &Client,
    options: &SpeechOptions,
    wanted: fn(&ModelState) -> bool,
) -> Result<()> {
    let catalogue = Catalogue::open()?;
    let models = catalogue.list(&catalogue.choose(&options.model, options.threads)?);
    client.send_all(models.into_iter().filter(wanted).map(Event::Model))
}

fn start(
    daemon: &Arc<Daemon>,
    client: &Client,
    listen: Option<bool>,
    options: SpeechOptions,
) -> Result<()> {
    let left_on = daemon.store().is_on(Switch::Microphone)?;
    let on = listen.unwrap_or(left_on);
    daemon.microphone.update(daemon, Some(client), |wish| {
        wish.background = on;
        wish.options = Some(options);
        wish.at = None;
    })?;
    daemon.store().set(Switch::Microphone, on)?;
    daemon.resident.set(true);
    client.send(&Event::Status(daemon.status()))
}

fn set_paused(daemon: &Arc<Daemon>, client: &Client, paused: bool) -> Result<()> {
    // The microphone closes even if the disk is full.
    daemon.paused.set(paused);
    let updated = daemon.microphone.update(daemon, Some(client), |_| ());
    daemon.store().set(Switch::Paused, paused)?;
    updated?;
    client.send(&Event::Status(daemon.status()))
}

/// Reads from the store even when following, so a client can be as slow as it likes.
fn replay(
    daemon: &Daemon,
    client: &Client,
    mut after: i64,
    session: Option<SessionId>,
    mut follow: Option<Input>,
) -> Result<()> {
    let reader = daemon.reader()?;
    loop {
        let events = reader.events(after, session)?;
        match (events.last().and_then(Event::seq), &mut follow) {
            (Some(last), _) => after = last,
            (None, Some(input)) => {
                input
                    .get_ref()
                    .set_read_timeout(Some(Duration::from_millis(200)))?;
                if !input
                    .read(&mut [0])
                    .is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
                {
                    return Ok(());
                }
            }
            (None, None) => return Ok(()),
        }
        client.send_all(events)?;
    }
}
