//! Memory as text for a person.

use client::wording::{self, counted, minutes};
use console::style;
use protocol::{
    Answer, Forgotten, Hit, ME, Memory, MemoryKind, Person, Project, Session, SessionState, Voice,
    World,
};

use super::lines::{date_and_time, printable, said};

pub fn hit(hit: &Hit) -> String {
    let mut about = vec![match hit.source.rsplit_once('/') {
        _ if hit.is_note => format!("your note {}", printable(&hit.source)),
        Some((_, file)) => format!(
            "{} at {}, session {}",
            printable(file),
            minutes(hit.start),
            hit.session.0
        ),
        None => format!("{}, session {}", printable(&hit.source), hit.session.0),
    }];
    about.extend(hit.project.as_deref().map(printable));
    about.extend(hit.tasks.iter().map(|id| format!("to-do #{}", id.0)));
    about.extend(hit.superseded_by.map(|_| "since superseded".into()));
    let about = format!("{}  {}", date_and_time(hit.at), about.join(", "));
    format!(
        "{}\n  {}",
        said(hit.speaker.as_deref(), &hit.text),
        style(about).dim()
    )
}

/// Without an LLM the passages are the answer.
pub fn answer(answer: &Answer) -> String {
    let worded = answer
        .answer
        .lines()
        .map(|line| style(printable(line)).bold().to_string());
    let mut lines: Vec<_> = worded
        .filter(|_| answer.model.is_some() || !answer.found)
        .collect();
    if !lines.is_empty() && !answer.citations.is_empty() {
        lines.push(String::new());
    }
    lines.extend(answer.citations.iter().map(hit));
    lines.join("\n")
}

pub fn earlier_answer(earlier: &Answer) -> String {
    let question = style(printable(&earlier.question)).yellow();
    format!(
        "{}  {question}\n{}\n",
        style(date_and_time(earlier.at)).dim(),
        answer(earlier)
    )
}

pub fn memory(memory: &Memory) -> String {
    let mark = if memory.kind == MemoryKind::Decision {
        style("◆").magenta()
    } else {
        style("●").blue()
    };
    let mut about = vec![
        memory.kind.name().to_owned(),
        memory.source.at.wall().date().to_string(),
    ];
    about.extend(
        Some(&memory.owner)
            .filter(|owner| *owner != ME)
            .into_iter()
            .chain(&memory.project)
            .map(|name| printable(name)),
    );
    about.extend(memory.superseded_by.map(|_| "superseded".into()));
    about.extend(memory.repeats.map(|_| "already known".into()));
    format!(
        "{mark} {}  {}",
        printable(&memory.text),
        style(about.join(", ")).dim()
    )
}

pub fn session(session: &Session) -> String {
    let Session {
        id,
        source,
        at,
        state,
        setting,
        utterances,
        summary,
        ..
    } = session;
    let mut line = format!(
        "{:>4}  {}  {}",
        id.0,
        style(date_and_time(*at)).dim(),
        printable(source)
    );
    for name in setting
        .project
        .iter()
        .cloned()
        .chain((!setting.people.is_empty()).then(|| setting.people.join(", ")))
    {
        line += &format!("  {}", style(printable(&name)).cyan());
    }
    line += &format!("  {}", style(counted(*utterances, "utterance")).dim());
    line += &match state {
        SessionState::Open => format!("  {}", style("under way").green()),
        SessionState::Paused => format!("  {}", style("paused").yellow()),
        SessionState::Ended => String::new(),
    };
    let notes = setting
        .objectives
        .iter()
        .map(|aim| format!("Objective: {aim}"))
        .chain(summary.clone());
    notes.fold(line, |text, note| {
        format!("{text}\n      {}", printable(&note))
    })
}

pub fn project(project: &Project) -> String {
    let path = project.path.iter().map(|path| path.display().to_string());
    let details: Vec<_> = path
        .chain(
            project
                .aliases
                .iter()
                .map(|alias| format!("also \"{alias}\"")),
        )
        .collect();
    let line = format!(
        "{}  {}",
        style(&project.key).cyan(),
        style(printable(&details.join(", "))).dim()
    );
    project.about.iter().fold(line, |line, about| {
        format!(
            "{line}\n  {}",
            console::truncate_str(&printable(about), 160, "…")
        )
    })
}

/// Its page, without the marks that only a Markdown reader needs.
pub fn world(world: &World) -> String {
    let line = |line: &str| {
        let mut line = printable(line);
        if let Some((before, rest)) = line
            .split_once('[')
            .filter(|(before, _)| !before.ends_with('\\'))
            && let Some((text, after)) = rest
                .rsplit_once("](../")
                .and_then(|(text, link)| Some((text, link.split_once(')')?.1)))
        {
            line = format!("{before}{text}{}", style(after).dim());
        }
        let line = line
            .split("\\\\")
            .map(|part| part.replace('\\', ""))
            .collect::<Vec<_>>()
            .join("\\");
        if line.starts_with('#') {
            style(line.trim_start_matches(['#', ' ']))
                .bold()
                .to_string()
        } else {
            line
        }
    };
    world
        .markdown
        .lines()
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn person(person: &Person) -> String {
    let counts = [
        (person.utterances, "utterance"),
        (person.mentions, "mention"),
        (person.sessions, "session"),
    ];
    let mut about: Vec<_> = [(person.is_owner, "you"), (person.has_voice, "voice known")]
        .iter()
        .filter(|(is, _)| *is)
        .map(|(_, text)| (*text).to_owned())
        .collect();
    about.extend(
        counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(*count, noun)),
    );
    about.extend(
        person
            .last
            .map(|at| format!("last on {}", at.wall().date())),
    );
    format!(
        "{:20} {}",
        style(printable(&person.name)).cyan(),
        style(about.join(", ")).dim()
    )
}

pub fn voice(voice: &Voice) -> String {
    let about = format!(
        "session {}, {}",
        voice.session.0,
        counted(voice.utterances, "utterance")
    );
    let (name, sample) = (
        printable(voice.person.as_ref().unwrap_or(&voice.label)),
        printable(&voice.sample),
    );
    format!(
        "{:>4}  {}  {}\n      “{}”",
        voice.id.0,
        style(name).cyan(),
        style(about).dim(),
        console::truncate_str(&sample, 100, "…")
    )
}

pub fn forgotten(forgotten: &Forgotten) -> String {
    let (mut text, edited_files) = (wording::forgotten(forgotten), &forgotten.edited_files);
    if !edited_files.is_empty() {
        text += "\nWhat you wrote yourself is never changed, and may still hold the words:";
    }
    edited_files.iter().fold(text, |text, file| {
        format!("{text}\n  {}", printable(&file.display().to_string()))
    })
}
