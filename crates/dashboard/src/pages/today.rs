//! Today: the live transcript, what was caught, and what waits for the user.

use anyhow::Result;
use axum::Router;
use client::Client;
use client::wording::counted;
use jiff::ZonedDateTime;
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{Browse, Event, Glance, Overview, Request, Shelf, Status, Task, Utterance};

use super::{session, tasks};
use crate::actions::{Note, Reporter, action, done};
use crate::frame::{Page, page};
use crate::parts::{
    Finding, Hues, card, clock, empty, icon, import_button, line, message, moment, post,
};
use crate::visit::Visit;

pub fn routes() -> Router<Client> {
    Router::new()
        .route("/", page(show))
        .route("/switch", action(switch))
}

fn show(visit: &Visit) -> Result<Page> {
    let (client, now) = (&visit.client, ZonedDateTime::now());
    let (overview, glance, status) = (
        client.overview()?,
        client.get(Request::Glance)?,
        client.get::<Status>(Request::Status)?,
    );
    let heard = client.list(Browse::Heard {
        since: now.start_of_day()?.timestamp(),
        limit: 40,
    })?;
    let caught = client.ask(
        &Browse::Caught {
            day: now.date(),
            limit: 12,
        }
        .into(),
    )?;
    let next = client.list(Browse::Shelf {
        shelf: Shelf::Todo,
        project: None,
        page: protocol::Page::first(4),
    })?;
    let body = html! {
        @if overview.is_empty {
            a #welcome.banner href="/setup" {
                (icon(Icon::Sparkles))
                span { strong { "Set Hearken up" } " Six short steps, which end with your first to-do." }
                (icon(Icon::ArrowRight))
            }
        }
        @if let Some(trouble) = &status.llm_trouble {
            p #trouble.banner.warning { (icon(Icon::TriangleAlert)) span { (message(trouble)) } }
        }
        @if let Some(session) = &overview.session { (session::under_way(session)) }
        div #columns.columns {
            (card("Live transcript", html! { a href="/timeline" { "Timeline" } }, transcript(&heard, &glance)))
            div.stack {
                (card("Waiting for you", html! { a href="/tasks" { "All tasks" } }, waiting(&overview, &next)))
                (card("Caught today", html! {}, findings(&caught)))
            }
        }
    };
    let tools = html! {
        (import_button())
        @if overview.session.is_none() { (session::starter(client)?) }
    };
    Ok(Page::new("Today", body)
        .subtitle(now.strftime("%A, %-d %B").to_string())
        .tools(tools))
}

fn transcript(heard: &[Utterance], glance: &Glance) -> Markup {
    let mut hues = Hues::default();
    html! {
        div #scroll.scroll tabindex="0" role="log" aria-label="What was said today" {
            div {
                @if heard.is_empty() && glance.hearing {
                    (empty(Icon::AudioLines, "Listening", "Say something, and it appears here as you speak."))
                } @else if heard.is_empty() {
                    (empty(Icon::MicOff, "Nothing has been heard today",
                        "Switch the microphone on, or drop a recording on this page."))
                    div.row.centre {
                        (post("/switch", ("hear", "true"), "primary", html! {
                            (icon(Icon::Mic)) "Start listening"
                        }))
                    }
                }
                ol #heard.transcript {
                    @for utterance in heard { (line(utterance, &mut hues, false, &moment(utterance.id), html! {})) }
                }
                p #words.words data-keep aria-hidden="true" {}
            }
        }
    }
}

fn waiting(overview: &Overview, next: &[Task]) -> Markup {
    let [review, others] = [Shelf::Review, Shelf::Waiting].map(|shelf| overview.count(shelf));
    html! {
        @if next.is_empty() && review + others == 0 {
            (empty(Icon::CircleCheck, "Nothing waits", "Say \"remind me to…\", and it lands here."))
        }
        (tasks::list("next", next, tasks::Style::Brief))
        @if review > 0 {
            a #to-review.onward href="/review" {
                (icon(Icon::Inbox)) span {
                    (counted(review, "suggestion")) " to review"
                } (icon(Icon::ChevronRight))
            }
        }
        @if others > 0 {
            a #to-waiting.onward href="/tasks?shelf=waiting" {
                (icon(Icon::Hourglass)) span {
                    "Waiting on others for " (counted(others, "thing"))
                } (icon(Icon::ChevronRight))
            }
        }
    }
}

fn findings(caught: &[Event]) -> Markup {
    html! {
        @if caught.is_empty() {
            (empty(Icon::Lightbulb, "Nothing yet", "To-dos, decisions and facts are picked out as they are said."))
        }
        ul #caught.rows {
            @for finding in caught.iter().filter_map(Finding::of) {
                li.finding {
                    (icon(finding.picture))
                    a href=(moment(finding.utterance)) dir="auto" { (finding.text) }
                    small { (finding.kind) " · " (clock(finding.at)) }
                }
            }
        }
    }
}

fn switch(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    let request = match (visit.parse("hear"), visit.parse("pause")) {
        (Ok(on), _) => Request::Hear { on: Some(on) },
        (_, Ok(true)) => Request::Pause,
        (_, Ok(false)) => Request::Resume,
        _ => Request::SetMode {
            mode: Some(visit.choice("mode")?),
        },
    };
    reporter.run(visit, &request)?;
    done("")
}
