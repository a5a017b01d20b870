//! The world model: a graph of people, projects, decisions and facts, and each project's page.

use std::collections::HashMap;

use anyhow::{Context, Result};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use client::Client;
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{Browse, Graph, Markdown, Node, NodeKind, Project, Request};
use serde::Serialize;

use crate::actions::{Note, Reporter, action, go};
use crate::frame::{Page, page, raw};
use crate::markdown;
use crate::parts::{card, empty, icon, moment, project_filter};
use crate::visit::{Visit, address, spelling};

const KINDS: [(NodeKind, &str); 5] = [
    (NodeKind::Project, "Projects"),
    (NodeKind::Person, "People"),
    (NodeKind::Decision, "Decisions"),
    (NodeKind::Fact, "Facts"),
    (NodeKind::Thing, "Things"),
];

#[derive(Serialize)]
struct Drawing<'a> {
    nodes: Vec<Dot<'a>>,
    /// The places of two nodes, and how the first bears on the second.
    links: Vec<(usize, usize, &'a str)>,
    cut: bool,
}

#[derive(Serialize)]
struct Dot<'a> {
    kind: NodeKind,
    label: &'a str,
    href: String,
}

pub fn routes() -> Router<Client> {
    Router::new()
        .route("/world", page(show))
        .route("/world/graph", raw(graph))
        .route("/world/edit", page(edit).merge(action(save)))
}

fn show(visit: &Visit) -> Result<Page> {
    let projects: Vec<Project> = visit.client.list(Request::Projects)?;
    let of = |path| address(path, &[("project", visit.text("project"))]);
    let body = html! {
        (explorer(&of("/world/graph")))
        @if let Some(key) = visit.given("project") {
            @let page: Markdown = visit.client.get(Browse::Markdown { key })?;
            (card("Page", html! { a.button.small href=(of("/world/edit")) { (icon(Icon::Pencil)) "Edit" } }, html! {
                article.padded.prose { (markdown::render(&page.text)) }
            }))
        } @else if !projects.is_empty() {
            (card("Pages", html! {}, html! {
                @for Project { key, .. } in &projects {
                    a.onward href=(visit.with("project", key)) {
                        (icon(Icon::FileText)) span { (key) } (icon(Icon::ChevronRight))
                    }
                }
            }))
        }
    };
    let page =
        Page::new("World model", body).subtitle("What Hearken knows, and where it learnt it.");
    Ok(page.tools(project_filter(visit, &projects, &[])).still())
}

fn explorer(source: &str) -> Markup {
    html! {
        section #graph.card.graph data-source=(source) data-keep aria-label="Graph" {
            div.top {
                input #graph-filter type="search" placeholder="Filter" aria-label="Filter the graph";
                div.legend {
                    @for (kind, label) in KINDS {
                        label.row.(spelling(kind)) { input type="checkbox" checked value=(spelling(kind)); (label) }
                    }
                }
            }
            div.stage {
                canvas tabindex="0" role="application"
                    aria-label="The graph. Arrow keys pan it, plus and minus zoom, and 0 fits it." {}
                div.zoom {
                    @for (key, picture, label) in
                        [("+", Icon::Plus, "Zoom in"), ("-", Icon::Minus, "Zoom out"),
                            ("0", Icon::Scan, "Fit")] {
                        button.square data-key=(key) aria-label=(label) title=(label) { (icon(picture)) }
                    }
                }
                div #graph-empty hidden {
                    (empty(Icon::Waypoints, "Nothing is known yet",
                        "Decisions and facts appear here as they are said."))
                }
            }
            div #graph-panel.panel {}
        }
    }
}

fn graph(visit: &Visit) -> Result<Response> {
    let Graph {
        nodes,
        edges,
        is_cut,
    } = visit.client.get(Browse::Graph {
        project: visit.given("project"),
    })?;
    let places: HashMap<_, _> = nodes
        .iter()
        .enumerate()
        .map(|(place, node)| (&node.id, place))
        .collect();
    let links = edges.iter().filter_map(|edge| {
        Some((
            *places.get(&edge.from)?,
            *places.get(&edge.to)?,
            edge.relation.as_str(),
        ))
    });
    let dots = nodes.iter().map(|node| Dot {
        kind: node.kind,
        label: &node.label,
        href: source(node),
    });
    Ok(Json(Drawing {
        nodes: dots.collect(),
        links: links.collect(),
        cut: is_cut,
    })
    .into_response())
}

fn source(node: &Node) -> String {
    match (node.utterance, node.kind) {
        (Some(utterance), _) => moment(utterance),
        (_, NodeKind::Project) => address("/world", &[("project", &node.label)]),
        (_, NodeKind::Person) => address("/timeline", &[("person", &node.label)]),
        _ => address("/search", &[("q", &node.label)]),
    }
}

fn edit(visit: &Visit) -> Result<Page> {
    let Markdown { key, text } = visit.client.get(Browse::Markdown {
        key: visit.text("project").into(),
    })?;
    let body = html! {
        form.card.padded.editor method="post" action="/world/edit" data-guard {
            input type="hidden" name="project" value=(key);
            input type="hidden" name="before" value=(text);
            // A browser drops one line break at the start.
            textarea name="after" aria-label="The page, in Markdown" autofocus { "\n" (text) }
            div.row.end {
                a.button href=(address("/world", &[("project", &key)])) { "Cancel" } button.primary { "Save" }
            }
        }
    };
    Ok(Page::new(format!("Edit {key}"), body)
        .subtitle("What you write or change is yours. Hearken adds to it, and never rewrites it.")
        .still())
}

fn save(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    // A form sends every line break as CRLF.
    let text = |name| {
        Ok::<_, anyhow::Error>(
            visit
                .all(name)
                .next()
                .context("the form is incomplete")?
                .replace("\r\n", "\n"),
        )
    };
    let key = visit.text("project");
    reporter.run(
        visit,
        &Request::WriteWorld {
            key: key.into(),
            before: text("before")?,
            after: text("after")?,
        },
    )?;
    go(address("/world", &[("project", key)]), "The page is saved.")
}
