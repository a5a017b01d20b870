//! Registers projects, and shows what is known of one.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use protocol::{Project, World};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::daemon::{Daemon, Report};

const LONGEST_BYTES: usize = 2000;
const MOST_ALIASES: usize = 50;

fn check(project: &Project) -> Result<()> {
    let mut texts = project
        .about
        .iter()
        .chain(&project.aliases)
        .chain(&project.test);
    ensure!(
        project.aliases.len() <= MOST_ALIASES && texts.all(|text| text.len() <= LONGEST_BYTES),
        "a project can have up to {MOST_ALIASES} aliases, and each of its texts up to {LONGEST_BYTES} bytes"
    );
    if let Some(path) = &project.path {
        ensure!(path.is_dir(), "{} is not a folder", path.display());
    }
    Ok(())
}

pub fn edit(daemon: &Daemon, given: Project, report: Report) -> Result<Project> {
    check(&given)?;
    let Project {
        key,
        path,
        about,
        aliases,
        ..
    } = given;
    let project = daemon.write(|batch| {
        batch.put_project(Project {
            path,
            about,
            aliases,
            ..batch.project(&key)?
        })
    })?;
    daemon.sync_or_warn(report);
    Ok(project)
}

pub fn add(daemon: &Daemon, mut project: Project, report: Report) -> Result<Project> {
    check(&project)?;
    let known = daemon.store().project(&project.key).unwrap_or_default();
    if let Some(path) = &project.path {
        if let Some(other) = known.path.filter(|other| other != path && other.exists()) {
            anyhow::bail!(
                "\"{}\" is the key of {} already; choose another with --key",
                known.key,
                other.display()
            );
        }
        project.about = project.about.or(known.about).or_else(|| description(path));
    }
    let project = daemon.write(|batch| batch.add_project(project))?;
    daemon.sync_or_warn(report);
    Ok(project)
}

/// The first paragraph of prose in its README.
fn description(folder: &Path) -> Option<String> {
    let is_readme = |entry: &fs::DirEntry| {
        entry.path().is_file()
            && entry
                .path()
                .file_stem()
                .is_some_and(|stem| stem.eq_ignore_ascii_case("readme"))
    };
    let readme = fs::read_dir(folder)
        .ok()?
        .flatten()
        .filter(is_readme)
        .map(|entry| entry.path())
        .min()?;
    let mut bytes = Vec::new();
    File::open(readme)
        .ok()?
        .take(1 << 16)
        .read_to_end(&mut bytes)
        .ok()?;
    first_paragraph(&encoding_rs::UTF_8.decode(&bytes).0)
}

/// Badges and other lines of a word or two do not count.
fn first_paragraph(markdown: &str) -> Option<String> {
    let (mut text, mut in_image) = (String::new(), false);
    for event in Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
        match event {
            Event::Start(Tag::Paragraph) => text.clear(),
            Event::Start(Tag::Image { .. }) => in_image = true,
            Event::End(TagEnd::Image) => in_image = false,
            Event::Text(part) | Event::Code(part) if !in_image => text += &part,
            Event::SoftBreak | Event::HardBreak => text += " ",
            Event::End(TagEnd::Paragraph) if text.split_whitespace().count() > 2 => {
                let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
                return Some(text[..text.floor_char_boundary(500)].into());
            }
            _ => {}
        }
    }
    None
}

pub fn world(daemon: &Daemon, key: &str, report: Report) -> Result<World> {
    let (project, markdown) = page(daemon, key, report)?;
    Ok(daemon.reader()?.world(project, markdown)?)
}

/// The project, and its page as the user may have edited it.
pub fn page(daemon: &Daemon, key: &str, report: Report) -> Result<(Project, String)> {
    daemon.sync_or_warn(report);
    let reader = daemon.reader()?;
    let project = reader.project(key)?;
    let file = daemon.workspace.path(page_of(&project));
    let markdown = match fs::read(&file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            reader.page(&page_of(&project))?
        }
        other => encoding_rs::UTF_8
            .decode(&other.with_context(|| file.display().to_string())?)
            .0
            .into(),
    };
    Ok((project, markdown))
}

pub fn save_page(daemon: &Daemon, key: &str, before: &str, after: &str) -> Result<()> {
    let project = daemon.reader()?.project(key)?;
    daemon.workspace.save(&page_of(&project), before, after)?;
    daemon.sync()?;
    daemon.face.tell(&protocol::Event::Changed);
    Ok(())
}

fn page_of(project: &Project) -> String {
    format!("projects/{}.md", project.key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_is_the_first_paragraph_of_prose() {
        for readme in [
            "My Shop Online\n=======\n\n`shop` sells [hats](x).",
            "---\ntitle: My Own Shop\n---\n# Shop\n\n> shop sells\n> hats.\n\nMore about it.",
            "[![the build status](a)](b)\n\n```\nnpm install shop\n```\n\nshop **sells** hats.",
        ] {
            assert_eq!(first_paragraph(readme).unwrap(), "shop sells hats.");
        }
    }
}
