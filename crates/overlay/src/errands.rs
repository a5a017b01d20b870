//! What the user can ask for, from the pill, the tray, a shortcut or a notification.
//!
//! Each runs on a thread of its own, so that "pause" never waits behind a model's download.

use std::thread;

use anyhow::{Result, anyhow};
use client::{Client, Connection, Reach};
use jiff::ZonedDateTime;
use protocol::{
    DictationId, Event, Level, PillMode, Request, SessionRequest, Setting, TaskId, TaskStatus,
};
use settings::Dock;

use crate::feed::{Input, Post};
use crate::toasts::Toast;

#[derive(Clone)]
pub enum Errand {
    Ask(Box<Request>),
    /// A page of the dashboard.
    Open(String),
    Set(Vec<(&'static str, String)>),
    Relevel(DictationId, Level),
    Quit,
}

impl From<Request> for Errand {
    fn from(request: Request) -> Self {
        Self::Ask(request.into())
    }
}

impl Errand {
    pub fn mark(id: TaskId, status: TaskStatus) -> Self {
        Request::MarkTasks {
            ids: vec![id],
            status,
        }
        .into()
    }

    pub fn mode(mode: PillMode) -> Self {
        Request::SetMode { mode: Some(mode) }.into()
    }

    pub fn start_session(setting: Setting) -> Self {
        let at = (&ZonedDateTime::now()).into();
        Request::Session(SessionRequest::Start {
            setting,
            at,
            listen: true,
        })
        .into()
    }

    pub fn pause(on: bool) -> Self {
        if on { Request::Pause } else { Request::Resume }.into()
    }

    pub fn dock(
        Dock {
            screen,
            edge,
            offset,
        }: Dock,
    ) -> Self {
        Self::Set(vec![
            ("pill.screen", screen.to_string()),
            ("pill.edge", edge.name().into()),
            ("pill.offset", offset.to_string()),
        ])
    }
}

#[derive(Clone)]
pub struct Errands {
    pub client: Client,
    pub post: Post,
}

impl Errands {
    pub fn run(&self, errand: impl Into<Errand>) {
        let (errands, errand) = (self.clone(), errand.into());
        thread::spawn(move || {
            if let Err(error) = perform(&errands.client, errand) {
                errands.post.send(Input::Toast(Toast::trouble(
                    "That did not work",
                    &format!("{error:#}"),
                )));
            }
        });
    }
}

fn perform(client: &Client, errand: Errand) -> Result<()> {
    match errand {
        Errand::Ask(request) => client.ask(&request).map(drop),
        Errand::Open(path) => Ok(desktop::open_in_browser(&client.link(&path)?)?),
        Errand::Set(values) => {
            let changes: Vec<_> = values
                .iter()
                .map(|(key, value)| (*key, Some(value.as_str())))
                .collect();
            client.configure(&changes, Reach::Consent, &mut |_| Ok(()))
        }
        Errand::Relevel(id, level) => {
            let events = client.ask(&Request::Relevel {
                id,
                level,
                llm: client.settings()?.llm().into(),
            })?;
            events.into_iter().try_for_each(|event| {
                if let Event::Warning { message } = event {
                    Err(anyhow!(message))
                } else {
                    Ok(())
                }
            })
        }
        Errand::Quit => {
            Connection::find(&client.home)?.map_or(Ok(()), |daemon| daemon.stop(&client.home))
        }
    }
}
