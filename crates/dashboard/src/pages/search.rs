//! Ask and search. Every passage opens its source.

use anyhow::Result;
use axum::Router;
use client::Client;
use client::wording;
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{Answer, Browse, Filter, Hit, Project, Request};

use crate::actions::{Note, Reporter, action, go};
use crate::frame::{Page, page};
use crate::parts::{card, empty, hue, icon, moment, project_choice, project_tag, tag, when};
use crate::visit::{Visit, address};

pub fn routes() -> Router<Client> {
    Router::new()
        .route("/search", page(show))
        .route("/search/ask", action(ask))
}

fn filter(visit: &Visit) -> Filter {
    Filter {
        project: visit.given("project"),
        person: visit.given("person"),
        ..Filter::default()
    }
}

fn show(visit: &Visit) -> Result<Page> {
    let (client, query) = (&visit.client, visit.text("q"));
    let projects: Vec<Project> = client.list(Request::Projects)?;
    let mut answers: Vec<Answer> = client.list(Browse::Answers { limit: 10 })?;
    let is_asked = visit.given("asked").is_some();
    let body = html! {
        form.add.search role="search" method="get" action="/search" {
            input type="search" name="q" value=(query) required autofocus autocomplete="off"
                aria-label="Words or a question"
                placeholder="Words to find, or a question to ask";
            @if let Some(person) = visit.given("person") { input type="hidden" name="person" value=(person); }
            @if !projects.is_empty() {
                select name="project" aria-label="Project" {
                    (project_choice(&projects, visit.given("project").as_deref(), "All projects"))
                }
            }
            button.primary { (icon(Icon::Search)) "Search" }
            button formmethod="post" formaction="/search/ask" { (icon(Icon::Sparkles)) "Ask" }
        }
        @if query.is_empty() {
            @if answers.is_empty() {
                section.card { (empty(Icon::Search, "Everything that was said can be found", ADVICE)) }
            }
            @for earlier in &answers { (answer(earlier)) }
        } @else {
            @if let Some(fresh) =
                answers.drain(..).find(|answer| is_asked && answer.question == query) { (answer(&fresh)) }
            @let hits: Vec<Hit> = client.list(Request::Search {
                query: query.into(), limit: 30, filter: filter(visit), at: None
            })?;
            (card("Moments", html! {}, html! {
                @if hits.is_empty() { (empty(Icon::SearchX, "Nothing was found", ADVICE)) }
                ul #hits.rows { @for hit in &hits { (passage(hit)) } }
            }))
        }
    };
    let subtitle = visit
        .given("person")
        .map_or("By words and by meaning.".into(), |name| {
            format!("In what {name} said, or what mentions them.")
        });
    Ok(Page::new("Ask and search", body).subtitle(subtitle).still())
}

const ADVICE: &str = "Name a person or a time, as in \"Ana yesterday\". Words between double quotes must stand together.";

fn answer(answer: &Answer) -> Markup {
    html! {
        section.card.answer {
            div.top { h2 dir="auto" { (answer.question) } small { (when(answer.at)) } }
            // Without an LLM, the answer is the passages themselves.
            @if answer.model.is_some() || !answer.found { p.padded.worded dir="auto" { (answer.answer) } }
            ol.rows.citations { @for hit in &answer.citations { (passage(hit)) } }
            @if let Some(model) = &answer.model { p.padded.muted { small { "Worded by " (model) } } }
        }
    }
}

fn passage(hit: &Hit) -> Markup {
    html! {
        li.passage {
            a href=(moment(hit.utterance)) {
                @if let Some(name) = &hit.speaker { strong.speaker.(hue(name)) { bdi { (name) } } " " }
                span dir="auto" { (hit.text) }
            }
            span.tags {
                small { (when(hit.at)) " · " (wording::source(&hit.source)) }
                (project_tag(&hit.project))
                @if hit.is_decision { (tag(Icon::Gavel, "Decision")) }
                @if let Some(newer) = hit.superseded_by { a.tag.late href=(moment(newer)) { "Since superseded" } }
            }
        }
    }
}

fn ask(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    let llm = visit.client.settings()?.llm().into();
    reporter.run(
        visit,
        &Request::Ask {
            question: visit.text("q").into(),
            filter: filter(visit),
            at: None,
            llm,
        },
    )?;
    let kept = ["q", "project", "person"].map(|name| (name, visit.text(name)));
    go(
        address("/search", &[&kept[..], &[("asked", "yes")]].concat()),
        "",
    )
}
