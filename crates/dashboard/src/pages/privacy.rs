//! What is on, what left the machine and to whom, and forgetting.

use anyhow::{Context, Result};
use axum::Router;
use client::Client;
use client::wording::{self, counted, sentence};
use jiff::{SignedDuration, Timestamp};
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{
    Browse, Departure, Forgotten, Glance, Provider, Recipient, Request, Role, Scope, SessionId,
};

use crate::actions::{Note, Reporter, action, done, go};
use crate::frame::{Page, page};
use crate::parts::{card, empty, field, icon, pager, post, when};
use crate::visit::Visit;

const PAGE: u32 = 20;
const SPANS: [(u32, &str); 5] = [
    (5, "5 minutes"),
    (15, "15 minutes"),
    (60, "hour"),
    (1440, "24 hours"),
    (10_080, "7 days"),
];

pub fn routes() -> Router<Client> {
    Router::new()
        .route("/privacy", page(show))
        .route("/privacy/forget", action(forget))
}

fn show(visit: &Visit) -> Result<Page> {
    let glance: Glance = visit.client.get(Request::Glance)?;
    let body = html! {
        div.columns.even {
            (card("What is on", html! { a href="/settings" { "Settings" } }, senses(&visit.client, &glance)?))
            (card("Forget", html! {}, forgetting()))
        }
        (card("What left this machine", html! {}, departures(visit)?))
    };
    let pause = match glance.paused {
        true => post(
            "/switch",
            ("pause", "false"),
            "primary",
            html! { (icon(Icon::Play)) "Resume" },
        ),
        false => post(
            "/switch",
            ("pause", "true"),
            "primary",
            html! { (icon(Icon::Pause)) "Pause everything" },
        ),
    };
    Ok(Page::new("Privacy", body)
        .subtitle("Live audio is never stored, and there is no telemetry.")
        .tools(pause))
}

/// As the daemon has them in force, which flags and variables may have set apart from the file.
fn senses(client: &Client, glance: &Glance) -> Result<Markup> {
    let (settings, outlets) = (
        client.settings()?,
        client.get::<protocol::Outlets>(Request::Outlets)?,
    );
    let microphone = if glance.hearing {
        "On"
    } else if glance.paused {
        "Paused"
    } else {
        "Off"
    };
    let mut rows = vec![
        (
            "Microphone".to_owned(),
            microphone.to_owned(),
            glance.hearing,
        ),
        match &outlets.service {
            Some(url) => ("Speech is transcribed".into(), format!("By {url}"), true),
            None => (
                "Speech is transcribed".into(),
                "On this machine".into(),
                false,
            ),
        },
    ];
    for role in Role::ALL {
        let (text, leaves) = match outlets.llm.route(role) {
            None => ("Off".into(), false),
            Some(route) if route.provider == Provider::Auto => {
                ("Ollama on this machine, if it runs".into(), false)
            }
            Some(route) if route.provider.is_program() => {
                (format!("The service behind {}", route.provider), true)
            }
            Some(route) => (
                format!("{} at {}", route.provider, route.address),
                !route.is_loopback(),
            ),
        };
        rows.push((
            format!("{} language model", sentence(role.name())),
            text,
            leaves,
        ));
    }
    rows.push((
        "Voice prints".into(),
        if outlets.voices {
            "Taken, and kept here"
        } else {
            "Off"
        }
        .into(),
        false,
    ));
    let kept = settings
        .memory()
        .retention_days
        .map_or("Until you forget it".into(), |days| {
            format!("For {}", counted(days.into(), "day"))
        });
    rows.push(("Text is kept".into(), kept, false));
    Ok(html! {
        dl.facts {
            @for (name, text, is_notable) in rows {
                div { dt { (name) } dd.notable[is_notable] { (text) } }
            }
        }
    })
}

fn forgetting() -> Markup {
    html! {
        form.fields method="post" action="/privacy/forget" data-reset {
            p.wide.muted {
                "Removes the words that meet every condition, and all that came of them. You see how much before it goes."
            }
            div.wide {
                (field("Containing", html! {
                    input name="phrase" autocomplete="off" placeholder="A word or a phrase";
                }))
            }
            (field("By or about", html! { input name="person" autocomplete="off" placeholder="A name"; }))
            (field("When", html! {
                select name="minutes" {
                    option value="" { "At any time" }
                    @for (minutes, name) in SPANS { option value=(minutes) { "In the last " (name) } }
                }
            }))
            div.wide.row.end { button.danger { (icon(Icon::Trash2)) "Forget" } }
        }
    }
}

fn departures(visit: &Visit) -> Result<Markup> {
    let page = visit.page(PAGE);
    let recipients: Vec<Recipient> = visit.client.list(Browse::Recipients)?;
    let requests: Vec<Departure> = visit.client.list(Browse::Departures { page })?;
    let total: u64 = recipients.iter().map(|recipient| recipient.requests).sum();
    Ok(html! {
        @if total == 0 {
            (empty(Icon::ShieldCheck, "Nothing has left this machine",
                "Every request is listed here before it is sent, model downloads too."))
        }
        dl.facts {
            @for Recipient { host, requests, last } in &recipients {
                div { dt { strong { (host) } } dd { (counted(*requests, "request")) " · " (when(*last)) } }
            }
        }
        ul.rows {
            @for request in &requests {
                li.departure {
                    div.what { span { (sentence(&request.what)) } small { (request.url) } }
                    small { (when(request.at)) br; (request.outcome.as_deref().unwrap_or("No answer yet")) }
                }
            }
        }
        (pager(visit, page, u64::from(page.skip + PAGE) < total))
    })
}

/// "The last five minutes" count from when the user was shown what would go.
fn forget(visit: &Visit, _: &Reporter) -> Result<Note> {
    let asked = visit.parse::<Timestamp>("confirmed").ok();
    let now = asked.unwrap_or(Timestamp::now());
    let since = |_| {
        now.checked_sub(SignedDuration::from_mins(
            visit.parse::<u32>("minutes")?.into(),
        ))
        .context("that is too long ago")
    };
    let scope = Scope {
        from: visit.given("minutes").map(since).transpose()?,
        until: None,
        session: visit
            .given("session")
            .map(|_| visit.parse("session").map(SessionId))
            .transpose()?,
        person: visit.given("person"),
        phrase: visit.given("phrase"),
    };
    let forgotten: Forgotten = visit.client.get(Request::Forget {
        scope: scope.clone(),
        dry_run: asked.is_none(),
    })?;
    let mut text = wording::forgotten(&forgotten);
    for file in &forgotten.edited_files {
        text += &format!(
            " What you wrote in {} is not changed, and may still hold the words.",
            file.display()
        );
    }
    match (asked, scope.session) {
        (None, _) => Ok(Note::Confirm {
            text: format!("{} {text} It cannot be undone.", question(&scope)),
            button: "Forget for good",
            confirmed: now.to_string(),
        }),
        (_, Some(_)) => go("/timeline".into(), text),
        _ => done(text),
    }
}

fn question(scope: &Scope) -> String {
    let conditions = [
        scope.session.map(|_| "in this session".into()),
        scope
            .person
            .as_ref()
            .map(|name| format!("by or about {name}")),
        scope
            .phrase
            .as_ref()
            .map(|phrase| format!("with \"{phrase}\" in it")),
        scope.from.map(|_| "in that time".into()),
    ];
    format!(
        "Forget what was said {}?",
        conditions
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(", ")
    )
}
