//! People, and the voices that still have no name.

use anyhow::Result;
use axum::Router;
use client::Client;
use client::wording::counted;
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{Browse, PeopleRequest, Person, Request, Voice, VoiceId};

use crate::actions::{Note, Reporter, action, confirm, done};
use crate::frame::{Page, page};
use crate::parts::{avatar, card, empty, pager, post, tag, when};
use crate::visit::{Visit, address};

const PAGE: u32 = 60;

pub fn routes() -> Router<Client> {
    Router::new()
        .route("/people", page(show))
        .route("/people/name", action(name))
        .route("/people/print", action(delete_print))
}

fn show(visit: &Visit) -> Result<Page> {
    let (mut people, page): (Vec<Person>, _) = (
        visit.client.list(Request::People(PeopleRequest::List))?,
        visit.page(PAGE),
    );
    // Not by when they last spoke, which would move buttons from under the pointer.
    people.sort_by_cached_key(|person| (!person.is_owner, person.name.to_lowercase()));
    let voices: Vec<Voice> = visit.client.list(Browse::Voices { limit: 6 })?;
    let body = html! {
        @if !voices.is_empty() {
            div #voices {
                (card("Who was this?", html! {}, html! {
                    ul.rows { @for voice in &voices { (nameless(voice)) } }
                }))
            }
        }
        @if people.is_empty() {
            section.card {
                (empty(Icon::Users, "Nobody is known yet", html! {
                    "People appear as they speak or are mentioned. " a href="/setup" {
                        "Start with your own voice."
                    }
                }))
            }
        }
        ul #people.grid {
            @for person in people.iter().skip(page.skip as usize).take(PAGE as usize) { (tile(person)) }
        }
        (pager(visit, page, people.len() > (page.skip + PAGE) as usize))
    };
    Ok(Page::new("People", body).subtitle("Whoever spoke or was mentioned."))
}

fn nameless(voice: &Voice) -> Markup {
    html! {
        li.voice id={ "voice-" (voice.id.0) } {
            a.quote href={ "/timeline/" (voice.session.0) } {
                q.clamp dir="auto" { (voice.sample) } " "
                small { (voice.label) " · " (counted(voice.utterances, "line")) }
            }
            form.row method="post" action="/people/name" {
                input type="hidden" name="voice" value=(voice.id.0);
                input name="name" required autocomplete="off" placeholder="Name"
                    aria-label={ "The name of " (voice.label) };
                label.row { input type="checkbox" name="owner"; "Me" }
                button { "Name" }
            }
        }
    }
}

fn tile(person: &Person) -> Markup {
    let name = person.name.as_str();
    html! {
        li.card.tile id={ "person-" (hex::encode(name)) } {
            div.row {
                (avatar(name))
                h2 { a href=(address("/timeline", &[("person", name)])) { bdi { (name) } } }
                @if person.is_owner { span.tag.due { "You" } }
                @if person.has_voice { (tag(Icon::AudioWaveform, "Voice")) }
            }
            p.muted {
                (counted(person.utterances, "line")) ", " (counted(person.mentions, "mention")) ", "
                    (counted(person.sessions, "session"))
                @if let Some(last) = person.last { br; (when(last)) }
            }
            div.buttons {
                a.button.small href=(address("/search", &[("person", name)])) { "Search" }
                @if person.has_voice { (post("/people/print", ("name", name), "small quiet", "Delete voice")) }
                (post("/privacy/forget", ("person", name), "small quiet", "Forget"))
            }
        }
    }
}

fn name(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    let (voice, name) = (VoiceId(visit.parse("voice")?), visit.text("name"));
    reporter.run(
        visit,
        &Request::People(PeopleRequest::Name {
            voice,
            name: name.into(),
            is_owner: visit.given("owner").is_some(),
        }),
    )?;
    done(format!("That voice is now {name}."))
}

fn delete_print(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    let name = visit.text("name");
    if visit.given("confirmed").is_none() {
        return confirm(
            format!("Delete the voice print of {name}? What they said stays."),
            "Delete",
        );
    }
    reporter.run(
        visit,
        &Request::People(PeopleRequest::DeletePrints {
            name: Some(name.into()),
        }),
    )?;
    done("The voice print is deleted.")
}
