//! The projects that speech is filed under.

use anyhow::{Context, Result, ensure};
use axum::Router;
use client::Client;
use client::wording::counted;
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{Browse, Project, ProjectSummary, Request};

use crate::actions::{Note, Reporter, action, confirm, done};
use crate::frame::{Page, page};
use crate::parts::{empty, field, icon, popover, post};
use crate::visit::{Visit, address};

pub fn routes() -> Router<Client> {
    Router::new()
        .route("/projects", page(show).merge(action(add)))
        .route("/projects/edit", action(edit))
        .route("/projects/remove", action(remove))
}

fn show(visit: &Visit) -> Result<Page> {
    let projects: Vec<ProjectSummary> = visit.client.list(Browse::Projects)?;
    let body = html! {
        @if projects.is_empty() {
            section.card {
                (empty(Icon::Folder, "No projects yet",
                    "Add one, and whatever is said about it is filed there by itself."))
            }
        }
        ul #projects.grid { @for (place, summary) in projects.iter().enumerate() { (tile(place, summary)) } }
    };
    let fields = html! {
        (field("Name", html! { input name="key" required autofocus autocomplete="off" placeholder="website"; }))
        (details(&Project::default()))
    };
    let tools = popover(
        "add",
        Icon::Plus,
        "Add a project",
        "/projects",
        fields,
        "Add",
    );
    Ok(Page::new("Projects", body)
        .subtitle("Speech is filed by a project's name, and by what it is about.")
        .tools(tools))
}

fn details(project: &Project) -> Markup {
    html! {
        (field("What it is about", html! {
            textarea name="about" rows="2" { (project.about.as_deref().unwrap_or_default()) }
        }))
        (field("Also called", html! {
            input name="aliases" value=(project.aliases.join(", ")) placeholder="the site, the shop";
        }))
        (field("Folder, if it has one", html! {
            input name="path" value=[project.path.as_ref().map(|path| path.display())]
                placeholder="~/code/website";
        }))
    }
}

fn tile(place: usize, summary: &ProjectSummary) -> Markup {
    let (project, key) = (&summary.project, summary.project.key.as_str());
    let link = |path| address(path, &[("project", key)]);
    let fields = html! { input type="hidden" name="key" value=(key); (details(project)) };
    html! {
        li.card.tile id={ "project-" (key) } {
            div.row { (icon(Icon::Folder)) h2 { a href=(link("/world")) { (key) } } }
            p.muted.clamp dir="auto" { (project.about.as_deref().unwrap_or("No description yet.")) }
            span.tags {
                a.tag href=(link("/tasks")) { (counted(summary.open_tasks, "to-do")) }
                a.tag href=(link("/timeline")) { (counted(summary.sessions, "session")) }
                a.tag href=(link("/world")) { (counted(summary.memories, "memory note")) }
            }
            div.buttons.small {
                (popover(&format!("edit-{place}"), Icon::Pencil, "Edit", "/projects/edit", fields, "Save"))
                (post("/projects/remove", ("key", key), "quiet", "Remove"))
            }
        }
    }
}

fn given(visit: &Visit) -> Result<Project> {
    let folder = |typed: String| {
        let in_home = typed.strip_prefix("~/").zip(std::env::home_dir());
        let path = in_home.map_or(typed.as_str().into(), |(rest, home)| home.join(rest));
        ensure!(
            path.is_absolute(),
            "give the folder's whole path, beginning with / or ~/"
        );
        path.canonicalize()
            .with_context(|| format!("{typed} is not a folder"))
    };
    let key = visit
        .text("key")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join("-");
    Ok(Project {
        key,
        path: visit.given("path").map(folder).transpose()?,
        about: visit.given("about"),
        aliases: visit.list("aliases", ','),
        ..Project::default()
    })
}

fn add(visit: &Visit, _: &Reporter) -> Result<Note> {
    let (project, known): (_, Vec<Project>) =
        (given(visit)?, visit.client.list(Request::Projects)?);
    let is_new = !known
        .iter()
        .any(|other| other.key.eq_ignore_ascii_case(&project.key));
    ensure!(is_new, "there is a project named {} already", project.key);
    let Project { key, .. } = visit.client.get(Request::AddProject { project })?;
    done(format!("Added {key}."))
}

fn edit(visit: &Visit, _: &Reporter) -> Result<Note> {
    let Project { key, .. } = visit.client.get(Request::EditProject {
        project: given(visit)?,
    })?;
    done(format!("Saved {key}."))
}

fn remove(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    let key = visit.text("key");
    if visit.given("confirmed").is_none() {
        return confirm(
            format!("Remove {key}? What was said about it stays, under no project."),
            "Remove",
        );
    }
    reporter.run(visit, &Request::RemoveProject { key: key.into() })?;
    done(format!("Removed {key}."))
}
