//! Pieces that several pages show. maud escapes whatever is put into them.

use client::wording::{self, day_and_time, local, today};
use lucide_icons::Icon;
use maud::{Markup, Render, html};
use protocol::{Event, Memory, MemoryKind, Moment, Page, Project, Task, Utterance, UtteranceId};

use crate::visit::{Visit, address};

pub fn icon(icon: Icon) -> Markup {
    html! { span.icon aria-hidden="true" data-icon=(icon.unicode()) {} }
}

pub fn card(title: &str, aside: Markup, body: Markup) -> Markup {
    html! { section.card { div.top { h2 { (title) } (aside) } (body) } }
}

pub fn empty(picture: Icon, title: &str, advice: impl Render) -> Markup {
    html! { div.empty { (icon(picture)) strong { (title) } p { (advice) } } }
}

pub fn field(label: &str, control: Markup) -> Markup {
    html! { label.field { span { (label) } (control) } }
}

/// A button that posts one field.
pub fn post(action: &str, (name, value): (&str, &str), style: &str, label: impl Render) -> Markup {
    html! { form method="post" action=(action) { button class=(style) name=(name) value=(value) { (label) } } }
}

/// A form that opens from a button.
pub fn popover(
    id: &str,
    picture: Icon,
    title: &str,
    action: &str,
    fields: Markup,
    submit: &str,
) -> Markup {
    html! {
        button type="button" popovertarget=(id) { (icon(picture)) (title) }
        form.sheet id=(id) popover method="post" action=(action) aria-label=(title) {
            h2 { (title) }
            (fields)
            div.row.end {
                button type="button" popovertarget=(id) popovertargetaction="hide" { "Cancel" }
                button.primary { (submit) }
            }
        }
    }
}

pub fn import_button() -> Markup {
    html! {
        button type="button" data-import { (icon(Icon::Upload)) "Import" }
        input #files type="file" multiple hidden;
    }
}

pub fn moment(utterance: UtteranceId) -> String {
    format!("/moments/{}", utterance.0)
}

pub fn when(at: Moment) -> Markup {
    html! { time datetime=(at) { (wording::sentence(&day_and_time(at, today()))) } }
}

pub fn clock(at: Moment) -> Markup {
    html! { time datetime=(at) { (local(at).strftime("%H:%M")) } }
}

const HUES: usize = 8;

/// Each name has a colour of its own choosing. In one transcript, a later speaker makes way.
#[derive(Default)]
pub struct Hues<'a>([Option<&'a str>; HUES]);

impl<'a> Hues<'a> {
    pub fn of(&mut self, name: &'a str) -> String {
        let own = name
            .bytes()
            .fold(0, |sum, byte| (sum * 31 + usize::from(byte)) % 1009);
        let mut places = (0..HUES).map(|step| (own + 3 * step) % HUES);
        let place = places.find(|place| *self.0[*place].get_or_insert(name) == name);
        format!("hue-{}", place.unwrap_or(own % HUES))
    }
}

pub fn hue(name: &str) -> String {
    Hues::default().of(name)
}

pub fn avatar(name: &str) -> Markup {
    let initial: String = name.chars().take(1).flat_map(char::to_uppercase).collect();
    html! { span.avatar.(hue(name)) aria-hidden="true" data-initial=(initial) {} }
}

pub fn tag(picture: Icon, text: impl Render) -> Markup {
    html! { span.tag { (icon(picture)) (text) } }
}

pub fn project_tag(project: &Option<String>) -> Markup {
    html! {
        @if let Some(key) = project {
            a.tag href=(address("/world", &[("project", key)])) { (icon(Icon::Folder)) (key) }
        }
    }
}

pub fn project_choice(projects: &[Project], chosen: Option<&str>, none: &str) -> Markup {
    html! {
        option value="" { (none) }
        @for Project { key, .. } in projects {
            option value=(key) selected[chosen == Some(key)] { (key) }
        }
    }
}

/// Narrows the page to one project, if there are any.
pub fn project_filter(visit: &Visit, projects: &[Project], kept: &[&str]) -> Markup {
    html! {
        @if !projects.is_empty() {
            form method="get" action=(visit.path) {
                @for name in kept { input type="hidden" name=(name) value=(visit.text(name)); }
                select name="project" aria-label="Project" data-submit {
                    (project_choice(projects, visit.given("project").as_deref(), "All projects"))
                }
            }
        }
    }
}

pub fn pager(visit: &Visit, page: Page, has_more: bool) -> Markup {
    let number = page.skip / page.limit + 1;
    html! {
        @if number > 1 || has_more {
            nav.pager aria-label="More" {
                @if number > 1 {
                    a.button href=(visit.with("page", &(number - 1).to_string())) rel="prev" { "Previous" }
                }
                span { "Page " (number) }
                @if has_more { a.button href=(visit.with("page", &(number + 1).to_string())) rel="next" { "Next" } }
            }
        }
    }
}

/// One line of a transcript, with what was `caught` in it.
pub fn line<'a>(
    utterance: &'a Utterance,
    hues: &mut Hues<'a>,
    is_marked: bool,
    link: &str,
    caught: Markup,
) -> Markup {
    html! {
        li.line.marked[is_marked] id={ "u" (utterance.id.0) } {
            a.stamp href=(link) { (clock(utterance.at)) }
            div {
                @if let Some(name) = &utterance.segment.speaker {
                    strong.speaker.(hues.of(name)) { bdi { (name) } } " "
                }
                span dir="auto" { (utterance.tidy.as_ref().unwrap_or(&utterance.segment.text)) }
                (caught)
            }
        }
    }
}

/// A to-do, decision or fact, in brief.
pub struct Finding<'a> {
    pub picture: Icon,
    pub kind: &'static str,
    pub text: &'a str,
    pub link: String,
    pub utterance: UtteranceId,
    pub at: Moment,
}

impl<'a> Finding<'a> {
    pub fn task(task: &'a Task) -> Self {
        let (link, source) = (format!("/tasks/{}", task.id.0), &task.source);
        Self {
            picture: Icon::SquareCheck,
            kind: "To-do",
            text: &task.title,
            link,
            utterance: source.utterance,
            at: source.at,
        }
    }

    pub fn memory(
        Memory {
            kind, text, source, ..
        }: &'a Memory,
    ) -> Self {
        let (picture, kind) = if *kind == MemoryKind::Decision {
            (Icon::Gavel, "Decision")
        } else {
            (Icon::Lightbulb, "Fact")
        };
        Self {
            picture,
            kind,
            text,
            link: moment(source.utterance),
            utterance: source.utterance,
            at: source.at,
        }
    }

    pub fn of(event: &'a Event) -> Option<Self> {
        match event {
            Event::Task(stored) => Some(Self::task(&stored.item)),
            Event::Decision(stored) | Event::Fact(stored) => Some(Self::memory(&stored.item)),
            _ => None,
        }
    }

    /// A decision's or a fact's text is mostly the words beside it, and is left out.
    pub fn chip(&self) -> Markup {
        html! {
            a.chip href=(self.link) {
                (icon(self.picture)) (self.kind)
                @if self.link != moment(self.utterance) { ": " (self.text) }
            }
        }
    }
}

pub fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..10.0 => format!("{milliseconds:.1} ms"),
        ..1000.0 => format!("{milliseconds:.0} ms"),
        _ => format!("{:.1} s", milliseconds / 1e3),
    }
}

/// A message's `commands` in their own type.
pub fn message(text: &str) -> Markup {
    html! {
        @for (place, part) in wording::sentence(text).split('`').enumerate() {
            @if place % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}
