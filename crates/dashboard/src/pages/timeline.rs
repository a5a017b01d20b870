//! Sessions, by day.

use anyhow::Result;
use axum::Router;
use client::Client;
use client::wording::{self, counted, sentence};
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{Browse, Project, Request, Session, SessionState};

use crate::frame::{Page, page};
use crate::parts::{avatar, card, clock, empty, import_button, pager, project_filter, project_tag};
use crate::visit::{Visit, address, spelling};

const PAGE: u32 = 50;
const MOST_NAMES: usize = 8;

pub fn routes() -> Router<Client> {
    Router::new().route("/timeline", page(show))
}

fn show(visit: &Visit) -> Result<Page> {
    let (page, person) = (visit.page(PAGE), visit.given("person"));
    let with_next = protocol::Page {
        limit: PAGE + 1,
        ..page
    };
    let all: Vec<Session> = visit.client.list(Browse::Sessions {
        project: visit.given("project"),
        person: person.clone(),
        page: with_next,
    })?;
    let (sessions, day) = (&all[..all.len().min(PAGE as usize)], |session: &Session| {
        session.at.wall().date()
    });
    let body = html! {
        @if sessions.is_empty() && (person.is_some() || visit.given("project").is_some()) {
            section.card {
                (empty(Icon::CalendarDays, "No session matches", html! { a href="/timeline" { "Show all" } }))
            }
        } @else if sessions.is_empty() {
            section.card {
                (empty(Icon::CalendarDays, "No sessions yet",
                    "Switch the microphone on, or drop a recording on this page."))
            }
        }
        @for sessions in sessions.chunk_by(|first, second| day(first) == day(second)) {
            (card(&sentence(&wording::day(day(&sessions[0]), wording::today())), html! {}, html! {
                ul.rows { @for session in sessions { (row(session)) } }
            }))
        }
        (pager(visit, page, all.len() > sessions.len()))
    };
    let projects: Vec<Project> = visit.client.list(Request::Projects)?;
    let subtitle = match person {
        Some(name) => {
            html! { "Sessions with or about " bdi { (name) } ". " a href=(visit.with("person", "")) { "Show all" } }
        }
        None => html! { "Everything that was heard or imported." },
    };
    Ok(Page::new("Timeline", body)
        .subtitle(subtitle)
        .tools(html! { (project_filter(visit, &projects, &["person"])) (import_button()) }))
}

fn row(session: &Session) -> Markup {
    html! {
        li.session id={ "session-" (session.id.0) } {
            span.stamp { (clock(session.at)) }
            div.what {
                a.title href={ "/timeline/" (session.id.0) } dir="auto" { (wording::title(session)) }
                @if let Some(summary) = &session.summary { p.muted.clamp { (summary) } }
                (tags(session))
            }
            small { (counted(session.utterances, "line")) }
        }
    }
}

/// Its state, its project, and who spoke or was there.
pub fn tags(session: &Session) -> Markup {
    let listed = session
        .setting
        .people
        .iter()
        .filter(|name| !session.speakers.contains(name));
    let names: Vec<_> = session.speakers.iter().chain(listed).collect();
    html! {
        span.tags {
            @if session.state != SessionState::Ended { span.tag.due { (sentence(&spelling(session.state))) } }
            (project_tag(&session.setting.project))
            @for name in names.iter().take(MOST_NAMES) {
                a.tag href=(address("/timeline", &[("person", name)])) { (avatar(name)) bdi { (name) } }
            }
            @if names.len() > MOST_NAMES { span.tag { "and " (names.len() - MOST_NAMES) " more" } }
        }
    }
}
