//! Each utterance's way through the stages, and every prompt and reply word for word.

use anyhow::Result;
use axum::Router;
use client::Client;
use client::wording::{self, sentence};
use lucide_icons::Icon;
use maud::{Markup, html};
use protocol::{Browse, Call, Exchange, Request, Trace, UtteranceId};

use crate::actions::{Note, Reporter, action, done};
use crate::frame::{Page, page};
use crate::parts::{
    Finding, card, duration, empty, field, icon, moment, pager, popover, project_tag, when,
};
use crate::visit::{Visit, spelling};

const PAGE: u32 = 40;
/// The calls that an utterance's page spells out. It links to the earlier ones.
const SPELT_OUT: usize = 3;

pub fn routes() -> Router<Client> {
    Router::new()
        .route("/pipeline", page(show))
        .route("/pipeline/{id}", page(show_one).merge(action(correct)))
        .route("/pipeline/calls/{id}", page(show_call))
}

struct Stage {
    name: &'static str,
    picture: Icon,
    milliseconds: Option<f64>,
    outcome: String,
}

fn stages(trace: &Trace) -> [Stage; 3] {
    let (segment, recognition) = (&trace.utterance.segment, trace.recognition.as_ref());
    let heard = recognition.map_or("Came as text".into(), |by| {
        format!(
            "{:.1} s of speech, by {}",
            segment.end - segment.start,
            by.model
        )
    });
    let understood = match (
        trace.understanding_ms,
        trace.tasks.len() + trace.memories.len(),
    ) {
        (None, _) => "Waits for the embedded model".into(),
        (_, 0) if trace.is_flagged => "Nothing caught, but worth a closer look".into(),
        (_, 0) => "Nothing caught".into(),
        (_, count) => wording::counted(count as u64, "finding"),
    };
    let read = match trace.calls.len() {
        0 if trace.waits_for_llm => "Waits for a language model".into(),
        0 => "No prompt that is kept holds it".into(),
        count => format!("In {}", wording::counted(count as u64, "prompt")),
    };
    [
        Stage {
            name: "Speech",
            picture: Icon::AudioLines,
            milliseconds: recognition.map(|by| by.milliseconds),
            outcome: heard,
        },
        Stage {
            name: "Meaning",
            picture: Icon::Cpu,
            milliseconds: trace.understanding_ms,
            outcome: understood,
        },
        Stage {
            name: "LLM",
            picture: Icon::Sparkles,
            milliseconds: trace.calls.first().map(|call| call.milliseconds),
            outcome: read,
        },
    ]
}

fn findings(trace: &Trace) -> Markup {
    let all = trace
        .tasks
        .iter()
        .map(Finding::task)
        .chain(trace.memories.iter().map(Finding::memory));
    html! { @for finding in all { (finding.chip()) " " } }
}

fn show(visit: &Visit) -> Result<Page> {
    let page = visit.page(PAGE);
    let traces: Vec<Trace> = visit.client.list(Browse::Traces { page })?;
    let calls: Vec<Call> = visit.client.list(Browse::Calls { limit: 5 })?;
    let rows = html! {
        @if traces.is_empty() {
            (empty(Icon::Workflow, "Nothing has come through yet",
                "Each sentence shows here with what every stage made of it."))
        }
        ul.rows {
            @for trace in &traces {
                li.trace id={ "trace-" (trace.utterance.id.0) } {
                    div.what {
                        a.clamp href={ "/pipeline/" (trace.utterance.id.0) } dir="auto" {
                            (trace.utterance.segment.text)
                        }
                        span.tags { small { (when(trace.utterance.at)) } (findings(trace)) }
                    }
                    @for stage in stages(trace) {
                        span.stage.passed[stage.milliseconds.is_none()] title=(stage.outcome) {
                            small { (stage.name) } (stage.milliseconds.map_or("–".into(), duration))
                        }
                    }
                }
            }
        }
        (pager(visit, page, traces.len() == PAGE as usize))
    };
    let body = html! {
        @if !calls.is_empty() {
            div #calls {
                (card("Latest prompts", html! {}, html! { @for call in &calls { (call_link(call)) } }))
            }
        }
        div #traces { (card("Utterances", html! {}, rows)) }
    };
    Ok(Page::new("Pipeline", body)
        .subtitle("What each stage made of each sentence, and how long it took."))
}

fn call_link(call: &Call) -> Markup {
    html! {
        a.onward href={ "/pipeline/calls/" (call.id) } {
            (icon(if call.failure.is_some() { Icon::TriangleAlert } else { Icon::Sparkles }))
            span { (sentence(&call.purpose)) " " (about(call)) }
            (icon(Icon::ChevronRight))
        }
    }
}

fn about(call: &Call) -> Markup {
    html! {
        small {
            (call.model) " · " (duration(call.milliseconds)) " · " (when(call.at))
            @if call.failure.is_some() { " · failed" }
        }
    }
}

fn show_one(visit: &Visit) -> Result<Page> {
    let trace: Trace = visit.client.get(Browse::Trace {
        utterance: UtteranceId(visit.parse("id")?),
    })?;
    let (utterance, (earlier, latest)) = (
        &trace.utterance,
        trace
            .calls
            .split_at(trace.calls.len().saturating_sub(SPELT_OUT)),
    );
    let body = html! {
        (card("What was said", html! { a href=(moment(utterance.id)) { "Open the moment" } }, html! {
            div.padded {
                p.worded dir="auto" { (utterance.segment.text) }
                span.tags {
                    span.tag { "Origin: " (spelling(trace.origin)) }
                    span.tag { "Speaker: " bdi { (utterance.segment.speaker.as_deref().unwrap_or("unknown")) } }
                    @if let Some(language) = &utterance.language { span.tag { "Language: " (language) } }
                    (project_tag(&trace.project))
                    (findings(&trace))
                }
            }
        }))
        ol.grid.stages {
            @for stage in stages(&trace) {
                li.card.tile {
                    div.row { (icon(stage.picture)) h2 { (stage.name) } }
                    strong.figure { (stage.milliseconds.map_or("–".into(), duration)) }
                    p.muted { (stage.outcome) }
                }
            }
        }
        @if !earlier.is_empty() {
            (card("Earlier prompts", html! {}, html! { @for call in earlier { (call_link(call)) } }))
        }
        @for call in latest { (exchange(&visit.client.get(Browse::Exchange { id: call.id })?)) }
    };
    let subtitle = html! { span { (when(utterance.at)) " · " (wording::source(&trace.source)) } };
    let fields = html! {
        (field("What was said", html! { textarea name="text" rows="3" required autofocus { (utterance.segment.text) } }))
        (field("Who said it", html! { input name="speaker" value=[&utterance.segment.speaker] autocomplete="off"; }))
    };
    let tools = popover(
        "correct",
        Icon::Pencil,
        "Correct",
        &visit.path,
        fields,
        "Save",
    );
    Ok(Page::new("One utterance", body)
        .subtitle(subtitle)
        .tools(tools))
}

fn correct(visit: &Visit, reporter: &Reporter) -> Result<Note> {
    let id = UtteranceId(visit.parse("id")?);
    let before = visit
        .client
        .get::<Trace>(Browse::Trace { utterance: id })?
        .utterance
        .segment;
    let text = visit.given("text").filter(|text| *text != before.text);
    let speaker = visit
        .given("speaker")
        .filter(|name| Some(name) != before.speaker.as_ref());
    reporter.run(visit, &Request::Correct { id, text, speaker })?;
    done("Corrected, and what came of it is redone.")
}

fn show_call(visit: &Visit) -> Result<Page> {
    let body = exchange(&visit.client.get(Browse::Exchange {
        id: visit.parse("id")?,
    })?);
    Ok(Page::new("One prompt", body).subtitle("As it was sent, and as it was answered."))
}

fn exchange(
    Exchange {
        call,
        instructions,
        prompt,
        reply,
    }: &Exchange,
) -> Markup {
    let parts = [
        ("Instructions", Some(instructions)),
        ("Prompt", Some(prompt)),
        ("Reply", reply.as_ref()),
        ("Failure", call.failure.as_ref()),
    ];
    let body = html! {
        @for (name, text) in parts {
            @if let Some(text) = text {
                // A browser drops one line break at the start.
                details.exact open[name != "Instructions"] { summary { (name) } pre { "\n" (text) } }
            }
        }
    };
    card(&sentence(&call.purpose), about(call), body)
}
