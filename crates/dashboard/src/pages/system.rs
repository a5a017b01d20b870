//! The settings' last section: starting at login, the models, and `doctor`'s checks.

use anyhow::Result;
use axum::Router;
use client::Client;
use client::wording::sentence;
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{Check, Health, ModelState, Request, SpeechOptions};

use crate::actions::{Note, Reporter, action, confirm, done};
use crate::parts::{card, icon, message, post};
use crate::visit::{Visit, spelling};

pub fn routes() -> Router<Client> {
    Router::new()
        .route("/settings/login", action(login))
        .route("/settings/models", action(model))
        .route("/settings/doctor", action(doctor))
}

pub fn show(client: &Client) -> Result<Markup> {
    let models: Vec<ModelState> = client.list(Request::Models {
        options: client.settings()?.speech(),
    })?;
    let checks: Vec<Check> = client.list(Request::Checks)?;
    let at_login = desktop::Service::locate()?.is_installed();
    let (state, change) = if at_login {
        ("Hearken starts at login.", "Stop starting at login")
    } else {
        ("Hearken does not start by itself.", "Start at login")
    };
    Ok(html! {
        (card("Login", post("/settings/login", ("on", &(!at_login).to_string()), "small", change), html! {
            p.padded.muted { (state) }
        }))
        (card("Checks", post("/settings/doctor", ("run", "yes"), "small", "Run the checks"), html! {
            @if checks.is_empty() { p.padded.muted { "Tries the microphone, the models and the database." } }
            dl.facts {
                @for check in &checks {
                    @let picture = if check.health == Health::Ok { Icon::CircleCheck } else { Icon::TriangleAlert };
                    div {
                        dt.(spelling(check.health)) {
                            (icon(picture)) " " (sentence(&check.name))
                        } dd { (message(&check.detail)) }
                    }
                }
            }
        }))
        (card("Models", html! {}, html! { ul.rows { @for model in &models { (model_row(model)) } } }))
    })
}

fn model_row(model: &ModelState) -> Markup {
    let (bytes, state, verb) = if model.installed {
        (model.disk_bytes, "installed", "remove")
    } else {
        (model.download_bytes, "to fetch", "download")
    };
    html! {
        li.departure {
            div.what {
                span { (model.name) @if model.selected { " " span.tag.due { "In use" } } }
                small { (bytes / 1_000_000) " MB " (state) }
            }
            (post("/settings/models", (verb, &model.name), "small", sentence(verb)))
        }
    }
}

fn login(visit: &Visit, _: &Reporter) -> Result<Note> {
    visit.client.set_service(visit.parse("on")?)?;
    done("Saved.")
}

fn model(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    let named = |model| {
        Ok::<_, anyhow::Error>(SpeechOptions {
            model,
            ..visit.client.settings()?.speech()
        })
    };
    if let (Some(model), None) = (visit.given("remove"), visit.given("confirmed")) {
        return confirm(
            format!("Remove {model}? It is downloaded again when it is next needed."),
            "Remove",
        );
    }
    let (request, outcome) = match visit.given("remove") {
        Some(model) => (
            Request::RemoveModel {
                options: named(model)?,
            },
            "The model is removed.",
        ),
        None => (
            Request::PullModel {
                options: named(visit.text("download").into())?,
            },
            "The model is installed.",
        ),
    };
    reporter.run(visit, &request)?;
    done(outcome)
}

fn doctor(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    reporter.run(
        visit,
        &Request::Doctor {
            options: visit.client.settings()?.speech(),
            only: None,
        },
    )?;
    done("The checks have run.")
}
