//! The first-run guide.

use anyhow::Result;
use axum::Router;
use client::Client;
use client::guide::{FIRST_TODO, PASSAGE, Standing, Step};
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{Glance, Request};

use crate::actions::{Note, Reporter, action, done};
use crate::frame::{Page, page};
use crate::parts::{icon, message};
use crate::visit::{Visit, spelling};

pub fn routes() -> Router<Client> {
    Router::new().route("/setup", page(show).merge(action(take)))
}

fn show(visit: &Visit) -> Result<Page> {
    let standings = Step::ALL
        .into_iter()
        .map(|step| step.standing(&visit.client))
        .collect::<Result<Vec<_>>>()?;
    let next = standings
        .iter()
        .find(|standing| !standing.done && !standing.step.is_optional())
        .map(|standing| standing.step);
    let glance: Glance = visit.client.get(Request::Glance)?;
    let body = html! {
        ol #steps.card.steps {
            @for standing in &standings { (step(standing, next == Some(standing.step), glance.hearing)) }
        }
        @if standings.last().is_some_and(|last| last.done) {
            a #ready.banner href="/" {
                (icon(Icon::PartyPopper)) span {
                    strong { "That is all." } " From now on the pill tells you when it catches a to-do."
                } (icon(Icon::ArrowRight))
            }
        }
    };
    Ok(Page::new("Welcome to Hearken", body).subtitle(
        "It hears what is said, remembers it, and catches the to-dos. All on this machine.",
    ))
}

fn step(Standing { step, done, detail }: &Standing, is_next: bool, is_hearing: bool) -> Markup {
    let is_waiting = *step == Step::FirstTodo && is_hearing;
    html! {
        li.step.done[*done] id={ "step-" (spelling(step)) } {
            span.number aria-hidden="true" { @if *done { (icon(Icon::Check)) } }
            div.what {
                h2 { (step.title()) @if *done { span.unseen { ", done" } } }
                @if !done { p.muted { (step.purpose()) } }
                @if let Some(detail) = detail { p.found { (message(detail)) } }
                @if *step == Step::Voice && !done {
                    details.aloud open { summary { "Something to read aloud" } blockquote { (PASSAGE) } }
                }
                @if is_waiting && !done {
                    p { "Now say: " strong { q { (FIRST_TODO) } } }
                    p #words.words data-keep aria-hidden="true" {}
                }
            }
            @if !done && !is_waiting {
                form.row method="post" action="/setup" {
                    @if *step == Step::Voice {
                        input name="name" required placeholder="Your name" aria-label="Your name";
                    }
                    button.primary[is_next] name="step" value=(spelling(step)) { (step.action()) }
                }
            }
        }
    }
}

fn take(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    visit
        .choice::<Step>("step")?
        .take(&visit.client, visit.text("name"), &mut |event| {
            reporter.observe(event)
        })?;
    done("")
}
