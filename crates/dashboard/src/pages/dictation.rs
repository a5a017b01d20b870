//! The last dictations at any level, and the personal dictionary.

use anyhow::Result;
use axum::Router;
use client::Client;
use client::wording::{counted, sentence};
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{Dictation, DictationId, DictionaryRequest, Level, Request, Term};

use crate::actions::{Note, Reporter, action, done};
use crate::frame::{Page, page};
use crate::parts::{card, empty, field, icon, pager, popover, post, when};
use crate::visit::Visit;

const PAGE: u32 = 50;

pub fn routes() -> Router<Client> {
    Router::new()
        .route("/dictation", page(show).merge(action(relevel)))
        .route("/dictation/dictionary", action(change))
}

fn show(visit: &Visit) -> Result<Page> {
    let (client, page) = (&visit.client, visit.page(PAGE));
    let dictations: Vec<Dictation> = client.list(Request::Dictations { limit: 20 })?;
    let terms: Vec<Term> = client.list(Request::Dictionary(DictionaryRequest::List))?;
    let how = match client.settings()?.dictation().keys.first() {
        Some((_, keys)) => format!(
            "Hold {} in any app, speak, and let go.",
            sentence(&keys.replace('_', " "))
        ),
        None => "Choose a key for it in the settings.".into(),
    };
    let history = html! {
        @if dictations.is_empty() { (empty(Icon::Speech, "Nothing has been dictated yet", &how)) }
        ul #dictations.rows { @for dictation in &dictations { (row(dictation)) } }
    };
    let dictionary = html! {
        @if terms.is_empty() {
            (empty(Icon::BookA, "No words yet",
                "Names and terms that you add, or correct in a transcript, are recognised better."))
        }
        ul #terms.rows { @for term in terms.iter().skip(page.skip as usize).take(PAGE as usize) { (entry(term)) } }
        (pager(visit, page, terms.len() > (page.skip + PAGE) as usize))
    };
    let body = html! {
        div.columns {
            (card("The last dictations", html! {}, history)) (card("Dictionary", tools(), dictionary))
        }
    };
    Ok(Page::new("Dictation", body).subtitle(how))
}

fn row(dictation: &Dictation) -> Markup {
    html! {
        li.passage id={ "dictation-" (dictation.id.0) } {
            p.dictated dir="auto" { (dictation.text) }
            form.buttons method="post" action="/dictation" {
                input type="hidden" name="id" value=(dictation.id.0);
                small { (when(dictation.at)) }
                @for level in Level::ALL {
                    @let is_it = level == dictation.level;
                    button.small.soft[is_it].quiet[!is_it] name="level" value=(level.name()) aria-pressed=(is_it) {
                        (sentence(level.name()))
                    }
                }
                button.small type="button" data-copy=(dictation.text) { (icon(Icon::Copy)) "Copy" }
            }
        }
    }
}

fn entry(Term { written, spoken }: &Term) -> Markup {
    let key = spoken.as_ref().unwrap_or(written);
    html! {
        li.departure id={ "term-" (hex::encode(key)) } {
            div.what {
                span.clamp dir="auto" { (written) } @if let Some(spoken) = spoken {
                    small { "For " q { (spoken) } }
                }
            }
            (post("/dictation/dictionary", ("remove", key), "small quiet", html! {
                "Remove" span.unseen { " " (key) }
            }))
        }
    }
}

fn tools() -> Markup {
    let one = html! {
        (field("As it is written", html! { textarea name="written" rows="2" required autofocus {} }))
        (field("In place of these words, if any", html! {
            input name="spoken" autocomplete="off" placeholder="my address";
        }))
    };
    let many = field(
        "A word on each line, or what is said, a comma, and what is written",
        html! {
            textarea name="csv" rows="8" required autofocus {}
        },
    );
    html! {
        div.buttons.small {
            (popover("add-term", Icon::Plus, "Add a word", "/dictation/dictionary", one, "Add"))
            (popover("add-terms", Icon::Table, "Paste a list", "/dictation/dictionary", many, "Add them"))
        }
    }
}

fn relevel(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    let llm = visit.client.settings()?.llm().into();
    reporter.run(
        visit,
        &Request::Relevel {
            id: DictationId(visit.parse("id")?),
            level: visit.choice("level")?,
            llm,
        },
    )?;
    done("")
}

fn change(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    if let Some(text) = visit.given("remove") {
        reporter.run(
            visit,
            &Request::Dictionary(DictionaryRequest::Remove { text }),
        )?;
        return done("Removed.");
    }
    let terms = match visit.all("csv").next() {
        Some(list) => client::read_terms(list.as_bytes())?,
        None => vec![Term {
            written: visit.text("written").replace("\r\n", "\n"),
            spoken: visit.given("spoken"),
        }],
    };
    let added: Vec<Term> = visit
        .client
        .list(Request::Dictionary(DictionaryRequest::Add { terms }))?;
    done(format!("Added {}.", counted(added.len() as u64, "word")))
}
