//! The daily review: all the suggestions that did not interrupt, to be dealt with in one go.

use anyhow::{Context, Result, ensure};
use axum::Router;
use client::Client;
use client::wording::{counted, sentence};
use lucide_icons::Icon;
use maud::html;
use protocol::{Browse, Shelf, Task, TaskId};

use super::tasks::{self, Style, VERDICTS};
use crate::actions::{Note, Reporter, action};
use crate::frame::{Page, page};
use crate::parts::{empty, pager};
use crate::visit::Visit;

const PAGE: u32 = 100;

pub fn routes() -> Router<Client> {
    Router::new()
        .route("/review", page(show).merge(action(judge_selected)))
        .route("/review/clear", action(clear))
}

fn suggestions(client: &Client, page: protocol::Page) -> Result<Vec<Task>> {
    client.list(Browse::Shelf {
        shelf: Shelf::Review,
        project: None,
        page,
    })
}

fn show(visit: &Visit) -> Result<Page> {
    let (page, count) = (
        visit.page(PAGE),
        visit.client.overview()?.count(Shelf::Review),
    );
    let tasks = suggestions(&visit.client, page)?;
    let body = html! {
        section.card {
            @if count == 0 {
                (empty(Icon::Inbox, "All clear",
                    "What Hearken is less sure of, and what comes up while you are away, waits here."))
            } @else {
                form #bulk.top.bulk method="post" action="/review" {
                    label.row { input type="checkbox" data-all; "Select all" }
                    div.buttons {
                        @for (name, style) in
                            [("approve", "small soft"), ("complete", "small"), ("dismiss", "small")] {
                            button class=(style) name="verdict" value=(name) { (sentence(name)) " selected" }
                        }
                    }
                }
                (tasks::list("suggestions", &tasks, Style::Selectable))
                (pager(visit, page, u64::from(page.skip + page.limit) < count))
            }
        }
    };
    let tools = html! { @if count > 0 { form method="post" action="/review/clear" { button { "Dismiss all" } } } };
    Ok(Page::new("Review", body)
        .subtitle("Your choices teach Hearken what to catch.")
        .tools(tools))
}

fn judge_selected(visit: &Visit, _: &Reporter) -> Result<Note> {
    let verdict = VERDICTS
        .into_iter()
        .find(|(name, ..)| *name == visit.text("verdict"));
    let ids = visit
        .all("id")
        .map(|id| id.parse().map(TaskId))
        .collect::<Result<Vec<_>, _>>()?;
    ensure!(!ids.is_empty(), "select some suggestions first");
    tasks::judge(
        &visit.client,
        ids,
        verdict.context("say what to do with them")?,
    )
}

/// What comes up while the user is being asked is spared.
fn clear(visit: &Visit, _: &Reporter) -> Result<Note> {
    let mut ids: Vec<_> = suggestions(&visit.client, protocol::Page::first(u32::MAX))?
        .iter()
        .map(|task| task.id)
        .collect();
    let Ok(newest) = visit.parse::<i64>("confirmed") else {
        return Ok(Note::Confirm {
            text: format!(
                "Dismiss {}? They can be reopened under Closed.",
                counted(ids.len() as u64, "suggestion")
            ),
            button: "Dismiss them",
            confirmed: ids.first().map_or(0, |id| id.0).to_string(),
        });
    };
    ids.retain(|id| id.0 <= newest);
    tasks::judge(&visit.client, ids, VERDICTS[3])
}
