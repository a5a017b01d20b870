//! Answers each kind of request.

use std::io::{ErrorKind, Read};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use memory::Switch;
use protocol::{Event, LlmOptions, Origin, Request, SessionId, SpeechOptions};

use crate::client::{Client, Input};
use crate::clock::{local, now};
use crate::daemon::Daemon;
use crate::typed::Typed;
use crate::{
    analyst, catalogue, chores, doctor, files, forgetting, live, microphone, people, projects,
    recall, sessions,
};

/// A connection that is not the owner's may read memory and add to it, and nothing else.
fn is_open_to_guests(request: &Request) -> bool {
    matches!(
        request,
        Request::Search { .. }
            | Request::Ask { .. }
            | Request::Projects
            | Request::World { .. }
            | Request::Tasks { .. }
            | Request::AddTask { .. }
            | Request::Remember { .. }
    )
}

/// A guest cannot name an address or a program. It gets the owner's LLM, or none.
fn for_guest(daemon: &Daemon, wished: &LlmOptions) -> LlmOptions {
    Some(analyst::own_settings(daemon))
        .filter(|own| !wished.is_off() && own.stays_within(wished))
        .unwrap_or_default()
}

/// `origin` is that of whatever the client types.
pub fn answer(
    daemon: &Arc<Daemon>,
    client: &Client,
    origin: Origin,
    request: Request,
    input: Input,
) -> Result<()> {
    ensure!(
        origin == Origin::Owner || is_open_to_guests(&request),
        "only the owner can ask for that"
    );
    let (report, status) = (client.reporter(), || {
        client.send(&Event::Status(daemon.status()?))
    });
    match request {
        Request::Status => status(),
        Request::Start { listen, options } => {
            start(daemon, client, listen, options).and_then(|()| status())
        }
        Request::RevokeService => {
            daemon.revoke_service();
            Ok(())
        }
        Request::Reconfigure { llm } => {
            if let Some(llm) = llm {
                analyst::change_settings(daemon, &llm)?;
                daemon.microphone.change_llm(&llm);
            }
            chores::sweep(daemon)
        }
        Request::Pause => set_paused(daemon, client, true).and_then(|()| status()),
        Request::Resume => set_paused(daemon, client, false).and_then(|()| status()),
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
        Request::Tasks { all, project } => {
            let reader = daemon.reader()?;
            project
                .as_deref()
                .map(|key| reader.project(key))
                .transpose()?;
            client.send_all(
                reader
                    .tasks(all, project.as_deref())?
                    .into_iter()
                    .map(Event::Task),
            )
        }
        Request::AddTask { text, at, project } => {
            client.send(&Typed::new(daemon, &text, origin, at, project)?.add_task(daemon)?)
        }
        Request::MarkTask { id, status } => client.send(&Event::Task(
            daemon.write(|batch| batch.mark_task(id, status))?,
        )),
        Request::Search {
            query,
            limit,
            filter,
            at,
        } => {
            let (_, hits) = recall::search(
                daemon,
                &query,
                &filter,
                &at.map_or_else(now, local),
                limit as usize,
                &report,
            )?;
            client.send_all(hits.into_iter().map(Event::Hit))
        }
        Request::Ask {
            question,
            filter,
            at,
            llm,
        } => {
            let llm = if origin == Origin::Owner {
                *llm
            } else {
                for_guest(daemon, &llm)
            };
            client.send(&Event::Answer(recall::ask(
                daemon,
                &question,
                &filter,
                &at.map_or_else(now, local),
                &llm,
                &report,
            )?))
        }
        Request::Answers => {
            client.send_all(daemon.reader()?.answers()?.into_iter().map(Event::Answer))
        }
        Request::Remember {
            text,
            kind,
            at,
            project,
        } => client
            .send(&Typed::new(daemon, &text, origin, at, project)?.remember(daemon, client, kind)?),
        Request::Memories { project, all } => {
            daemon.sync_or_warn(&report);
            let reader = daemon.reader()?;
            project
                .as_deref()
                .map(|key| reader.project(key))
                .transpose()?;
            client.send_all(
                reader
                    .memories(project.as_deref(), all)?
                    .into_iter()
                    .map(Event::from),
            )
        }
        Request::Forget { scope, dry_run } => client.send(&Event::Forgotten(forgetting::forget(
            daemon, &scope, dry_run,
        )?)),
        Request::Projects => {
            client.send_all(daemon.reader()?.projects()?.into_iter().map(Event::Project))
        }
        Request::AddProject { project } => {
            client.send(&Event::Project(projects::add(daemon, project, &report)?))
        }
        Request::RemoveProject { key } => {
            let project = daemon.write(|batch| batch.remove_project(&key))?;
            daemon.sync_or_warn(&report);
            client.send(&Event::Project(project))
        }
        Request::World { key } => {
            client.send(&Event::World(projects::world(daemon, &key, &report)?))
        }
        Request::People(request) => people::answer(daemon, client, request),
        Request::Session(request) => sessions::answer(daemon, client, request),
        Request::Events {
            after,
            session,
            follow,
        } => replay(daemon, client, after, session, follow.then_some(input)),
        Request::Models { options } => client.send_all(
            catalogue::list(daemon, &options)?
                .into_iter()
                .map(Event::Model),
        ),
        Request::PullModel { options } => client.send_all(
            catalogue::pull(daemon, client, &options)?
                .into_iter()
                .map(Event::Model),
        ),
        Request::RemoveModel { options } => {
            client.send_all(catalogue::remove(&options)?.into_iter().map(Event::Model))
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
    daemon.write(|batch| batch.set(Switch::Microphone, on))?;
    daemon.resident.set(true);
    Ok(())
}

pub fn set_paused(daemon: &Arc<Daemon>, client: &Client, paused: bool) -> Result<()> {
    // The microphone closes even if the disk is full.
    daemon.paused.set(paused);
    let updated = daemon.microphone.update(daemon, Some(client), |_| ());
    daemon.write(|batch| batch.set(Switch::Paused, paused))?;
    updated
}

/// Reads from the store even when following, so a client can be as slow as it likes.
pub fn replay(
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
