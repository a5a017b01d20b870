//! One session: its transcript and export, and starting, describing and ending it.

use anyhow::{Context, Result, bail};
use axum::Router;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Redirect, Response};
use client::wording::{self, counted};
use client::{Client, pick};
use jiff::ZonedDateTime;
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{
    Browse, Event, Origin, Place, Project, Request, Session, SessionId, SessionRequest,
    SessionState, Setting, Utterance, UtteranceId,
};
use transcript::Format;

use super::timeline;
use crate::actions::{Note, Reporter, action, done};
use crate::frame::{Page, page, raw};
use crate::parts::{
    Finding, Hues, card, empty, field, icon, line, pager, popover, post, project_choice, when,
};
use crate::visit::Visit;

const PAGE: u32 = 200;
const FORMATS: [(&str, Format); 3] = [
    ("txt", Format::Text),
    ("srt", Format::Srt),
    ("vtt", Format::Vtt),
];

pub fn routes() -> Router<Client> {
    Router::new()
        .route("/timeline/{id}", page(show).merge(action(describe)))
        .route("/timeline/{id}/export", raw(export))
        .route("/moments/{id}", raw(find))
        .route("/session", action(control))
}

fn show(visit: &Visit) -> Result<Page> {
    let (id, page) = (SessionId(visit.parse("id")?), visit.page(PAGE));
    let events = visit
        .client
        .ask(&Browse::Transcript { session: id, page }.into())?;
    let Some(Event::Session(session)) = events.first() else {
        bail!("there is no such session")
    };
    let (findings, marked): (Vec<_>, _) = (
        events.iter().filter_map(Finding::of).collect(),
        visit.parse("at").ok(),
    );
    let mut hues = Hues::default();
    let lines = html! {
        @if session.utterances == 0 {
            (empty(Icon::AudioLines, "Nothing has been said yet",
                "Words appear here while the microphone is on."))
        }
        ol.transcript {
            @for event in &events {
                @if let Event::Utterance(said) = event {
                    @let id = said.item.id;
                    @let caught = html! {
                        @for finding in findings.iter().filter(|finding| finding.utterance == id) {
                            " " (finding.chip())
                        }
                    };
                    (line(&said.item, &mut hues, marked == Some(id.0), &format!("/pipeline/{}", id.0), caught))
                } @else if let Event::Gap(gap) = event {
                    li.gap { (icon(Icon::TriangleAlert)) (wording::gap(&gap.item)) }
                }
            }
        }
        (pager(visit, page, u64::from(page.skip + page.limit) < session.utterances))
    };
    let exports = html! {
        div.row {
            small { "Export" }
            @for (name, _) in FORMATS {
                a.button.small href={ (visit.path) "/export?format=" (name) } download { (name.to_uppercase()) }
            }
        }
    };
    let body = html! {
        @if session.source == "session" && session.state != SessionState::Ended { (under_way(session)) }
        @if let Some(summary) = &session.summary {
            (card("Summary", html! {}, html! { p.padded dir="auto" { (summary) } }))
        }
        div #transcript { (card("Transcript", exports, lines)) }
    };
    let subtitle = html! {
        span { (when(session.at)) " · " (counted(session.utterances, "line")) } (timeline::tags(session))
    };
    let tools = html! {
        @if session.origin == Origin::Overheard {
            (popover("describe", Icon::Pencil, "Details", &visit.path, fields(&visit.client, &session.setting)?,
                "Save"))
        }
        (post("/privacy/forget", ("session", &id.0.to_string()), "", html! { (icon(Icon::Trash2)) "Forget" }))
    };
    Ok(Page::new(wording::title(session), body)
        .subtitle(subtitle)
        .tools(tools))
}

fn fields(client: &Client, setting: &Setting) -> Result<Markup> {
    let projects: Vec<Project> = client.list(Request::Projects)?;
    Ok(html! {
        (field("What it is about, a line each", html! {
            textarea name="objectives" rows="3" autofocus { (setting.objectives.join("\n")) }
        }))
        (field("Who is there", html! {
            input name="people" value=(setting.people.join(", ")) placeholder="Ana, Ben";
        }))
        (field("Project", html! {
            select name="project" {
                (project_choice(&projects, setting.project.as_deref(), "Tell from what is said"))
            }
        }))
    })
}

fn setting(visit: &Visit) -> Setting {
    Setting {
        project: visit.given("project"),
        people: visit.list("people", ','),
        objectives: visit.list("objectives", '\n'),
    }
}

pub fn starter(client: &Client) -> Result<Markup> {
    Ok(popover(
        "start",
        Icon::CirclePlay,
        "Start a session",
        "/session",
        fields(client, &Setting::default())?,
        "Start, and listen",
    ))
}

pub fn under_way(session: &Session) -> Markup {
    let is_paused = session.state == SessionState::Paused;
    html! {
        div #under-way.banner {
            (icon(Icon::Radio))
            span {
                a href={ "/timeline/" (session.id.0) } { strong { (wording::title(session)) } }
                @if is_paused { " is paused." } @else { " is under way." }
            }
            (post("/switch", ("pause", if is_paused { "false" } else { "true" }), "small", if
                is_paused { "Resume" } else { "Pause" }))
            (post("/session", ("end", "yes"), "small primary", "End the session"))
        }
    }
}

fn control(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    if visit.given("end").is_some() {
        reporter.run(visit, &Request::Session(SessionRequest::End))?;
        return done("The session has ended.");
    }
    reporter.run(
        visit,
        &Request::Session(SessionRequest::Start {
            setting: setting(visit),
            listen: true,
            at: (&ZonedDateTime::now()).into(),
        }),
    )?;
    done("The session has begun.")
}

fn describe(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    let id = Some(SessionId(visit.parse("id")?));
    reporter.run(
        visit,
        &Request::Session(SessionRequest::Configure {
            id,
            setting: setting(visit),
        }),
    )?;
    done("Saved.")
}

fn export(visit: &Visit) -> Result<Response> {
    let (name, format) = FORMATS
        .into_iter()
        .find(|(name, _)| *name == visit.text("format"))
        .context("the format is txt, srt or vtt")?;
    let (session, mut segments) = (SessionId(visit.parse("id")?), Vec::new());
    let whole = Browse::Transcript {
        session,
        page: protocol::Page::first(u32::MAX),
    };
    segments.extend(
        pick::<Utterance>(visit.client.ask(&whole.into())?)
            .into_iter()
            .map(|utterance| utterance.segment),
    );
    let file = format!("attachment; filename=\"session-{}.{name}\"", session.0);
    Ok((
        [
            (CONTENT_TYPE, "text/plain; charset=utf-8"),
            (CONTENT_DISPOSITION, &file),
        ],
        transcript::write(&segments, format),
    )
        .into_response())
}

fn find(visit: &Visit) -> Result<Response> {
    let id = visit.parse("id")?;
    let Place { session, position } = visit.client.get(Browse::Place {
        utterance: UtteranceId(id),
    })?;
    Ok(Redirect::to(&format!(
        "/timeline/{}?page={}&at={id}#u{id}",
        session.0,
        position / PAGE + 1
    ))
    .into_response())
}
