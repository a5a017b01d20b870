//! The first-run guide, which the dashboard and `hearken setup` both show.
//!
//! A step is done only if the daemon finds it so. Nothing records that it was merely clicked.

use anyhow::{Result, ensure};
use protocol::{
    Browse, Check, Event, Health, Microphone, ModelState, PeopleRequest, Request, Status, Task,
};
use serde::{Deserialize, Serialize};

use crate::{Client, Observer};

/// What the user may read aloud while their voice is learnt.
pub const PASSAGE: &str = include_str!("passage.txt").trim_ascii();
pub const FIRST_TODO: &str = "Remind me to water the plants tomorrow.";

/// A new feature adds its step here, and both guides show it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Models,
    Microphone,
    Llm,
    Voice,
    Login,
    FirstTodo,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Standing {
    pub step: Step,
    pub done: bool,
    /// What was found, if anything has been looked at.
    pub detail: Option<String>,
}

impl Step {
    pub const ALL: [Self; 6] = [
        Self::Models,
        Self::Microphone,
        Self::Llm,
        Self::Voice,
        Self::Login,
        Self::FirstTodo,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Models => "Models",
            Self::Microphone => "Microphone and permission",
            Self::Llm => "Ollama",
            Self::Voice => "Your voice",
            Self::Login => "Start at login",
            Self::FirstTodo => "Your first to-do",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Models => {
                "Speech is understood on this machine, by models that are downloaded once."
            }
            Self::Microphone => {
                "Hearken listens for half a second, and keeps nothing. Your system may ask for permission."
            }
            Self::Llm => "Optional. A local language model adds summaries and worded answers.",
            Self::Voice => {
                "Optional. Twenty seconds of your voice tell your to-dos from other people's."
            }
            Self::Login => {
                "Optional. Hearken starts with your desktop, and listens only if you left it listening."
            }
            Self::FirstTodo => "The microphone goes on, and stays on until you switch it off.",
        }
    }

    /// What its button says.
    pub fn action(self) -> &'static str {
        match self {
            Self::Models => "Download the models",
            Self::Microphone => "Test the microphone",
            Self::Llm => "Look for Ollama",
            Self::Voice => "Learn my voice",
            Self::Login => "Start at login",
            Self::FirstTodo => "Start listening",
        }
    }

    pub fn is_optional(self) -> bool {
        matches!(self, Self::Llm | Self::Voice | Self::Login)
    }

    pub fn standing(self, client: &Client) -> Result<Standing> {
        let checked = |name: &str| -> Result<_> {
            let checks: Vec<Check> = client.list(Request::Checks)?;
            let found = checks.into_iter().find(|check| check.name == name);
            Ok(found.map_or((false, None), |check| {
                (check.health == Health::Ok, Some(check.detail))
            }))
        };
        let (done, detail) = match self {
            Self::Models => match missing_models(client)?
                .iter()
                .map(|model| model.download_bytes)
                .reduce(u64::saturating_add)
            {
                None => (true, Some("installed".into())),
                Some(bytes) => (false, Some(format!("{} MB to download", bytes / 1_000_000))),
            },
            Self::Microphone => match client.get::<Status>(Request::Status)?.senses.microphone {
                Microphone::Listening { device } => (true, Some(format!("listening to {device}"))),
                _ => checked("microphone")?,
            },
            Self::Llm => match checked("llm")? {
                (_, Some(detail)) if detail.starts_with("none; ") => {
                    (false, Some(detail.replacen("none; ", "", 1)))
                }
                found => found,
            },
            Self::Voice => {
                let owner = client.overview()?.owner;
                (
                    owner.is_some(),
                    owner.map(|name| format!("known as {name}")),
                )
            }
            Self::Login => (desktop::Service::locate()?.is_installed(), None),
            Self::FirstTodo => {
                let has_caught = client.overview()?.has_caught;
                (
                    has_caught,
                    latest_task(client)?
                        .filter(|_| has_caught)
                        .map(|task| format!("caught: {}", task.title)),
                )
            }
        };
        Ok(Standing {
            step: self,
            done,
            detail,
        })
    }

    /// `name` is the user's, which only [`Self::Voice`] needs.
    pub fn take(self, client: &Client, name: &str, observe: Observer) -> Result<()> {
        let options = client.settings()?.speech();
        let check = |name: &str| Request::Doctor {
            options: options.clone(),
            only: Some(name.into()),
        };
        match self {
            Self::Models => missing_models(client)?.into_iter().try_for_each(|model| {
                let options = protocol::SpeechOptions {
                    model: model.name,
                    ..options.clone()
                };
                client.follow(&Request::PullModel { options }, observe)
            }),
            Self::Microphone => client.follow(&check("microphone"), observe),
            Self::Llm => client.follow(&check("llm"), observe),
            Self::Voice => {
                ensure!(!name.trim().is_empty(), "give your name first");
                let enrol = PeopleRequest::Enrol {
                    name: name.into(),
                    is_owner: true,
                    file: None,
                    options: options.into(),
                };
                client.follow(&Request::People(enrol), observe)
            }
            Self::Login => client.set_service(true),
            Self::FirstTodo => client.follow(&Request::Hear { on: Some(true) }, observe),
        }
    }
}

/// Of those that hearing, understanding and answering need.
fn missing_models(client: &Client) -> Result<Vec<ModelState>> {
    // Without its LLMs, since Ollama may be slow to say what it has.
    let options = protocol::SpeechOptions {
        llm: Box::default(),
        ..client.settings()?.speech()
    };
    let mut models: Vec<ModelState> = client.list(Request::Models { options })?;
    models.retain(|model| {
        !model.installed
            && (model.selected || ["meaning", "answers"].contains(&model.name.as_str()))
    });
    Ok(models)
}

fn latest_task(client: &Client) -> Result<Option<Task>> {
    let caught = client.ask(
        &Browse::Caught {
            day: crate::wording::today(),
            limit: 20,
        }
        .into(),
    )?;
    Ok(caught.into_iter().find_map(|event| match event {
        Event::Task(task) => Some(task.item),
        _ => None,
    }))
}
