//! Answers a question from the best passages, through an LLM if there is one.
//!
//! An LLM's answer stands only if it quotes a passage. Otherwise the passages themselves do.

use anyhow::{Result, ensure};
use jiff::ZonedDateTime;
use language::Query;
use llm::{Message, Outlook, Request, Schema};
use protocol::{Answer, Event, Filter, Hit, LlmOptions, Progress, Role, Work};
use serde::Deserialize;

use crate::analyst::{self, line};
use crate::daemon::{Daemon, Report};
use crate::server::describe;

/// Passages that the second model reads, that an LLM is shown, and that stand in for an answer.
const RERANKED: usize = 20;
const SHOWN: usize = 10;
const QUOTED: usize = 3;
/// Below this score a passage answers nothing, and this far below the best it adds nothing.
const LEAST_SCORE: f32 = -7.0;
const SPREAD: f32 = 4.0;
const NOTHING: &str = "Memory holds no answer to that.";

#[derive(Deserialize)]
struct Reply {
    citations: Vec<Citation>,
    found: bool,
    answer: String,
}

#[derive(Deserialize)]
struct Citation {
    passage: usize,
    quote: String,
}

pub fn ask(
    daemon: &Daemon,
    question: &str,
    filter: &Filter,
    at: &ZonedDateTime,
    llm: &LlmOptions,
    report: Report,
) -> Result<Answer> {
    ensure!(
        question.contains(char::is_alphanumeric),
        "a question needs some words"
    );
    let (query, hits) = super::search(
        daemon,
        &format!("{question}?"),
        filter,
        at,
        RERANKED,
        report,
    )?;
    let (mut passages, answering) = rerank(daemon, question, &query, hits, report);
    let reader = daemon.reader()?;
    let mut cited = passages[..answering].to_vec();
    if query.asks_for_todos() {
        let tasks = reader.tasks(false, filter.project.as_deref())?;
        cited = reader.hits(
            tasks
                .iter()
                .take(RERANKED)
                .map(|task| task.item.source.utterance),
        )?;
        cited.dedup();
        passages.clone_from(&cited);
    }
    passages.truncate(SHOWN);
    // A decision that no longer stands never goes without the one that does.
    for list in [&mut cited, &mut passages] {
        let mut place = 0;
        while let Some(hit) = list.get(place) {
            let newer = hit
                .superseded_by
                .filter(|newer| list.iter().all(|other| other.utterance != *newer));
            list.extend(reader.hits(newer)?);
            place += 1;
        }
    }
    let mut answer = Answer {
        question: question.trim().into(),
        at: at.into(),
        answer: if cited.is_empty() {
            if query.asks_for_todos() {
                "There are no open to-dos."
            } else {
                NOTHING
            }
            .into()
        } else {
            cited
                .iter()
                .map(passage)
                .collect::<String>()
                .trim_end()
                .into()
        },
        found: !cited.is_empty(),
        model: None,
        citations: cited,
    };

    // The turn before a passage is often the question that it answers.
    for hit in passages
        .clone()
        .iter()
        .take(SHOWN / 2)
        .filter(|hit| !hit.is_note)
    {
        let before = reader
            .utterances_before(hit.session, hit.utterance, 1)?
            .into_iter()
            .map(|before| before.id);
        let unseen: Vec<_> = before
            .filter(|id| passages.iter().all(|other| other.utterance != *id))
            .collect();
        passages.extend(reader.hits(unseen)?);
    }
    if !passages.is_empty() {
        match consult(daemon, &answer, &passages, llm, report) {
            Ok(worded) => answer = worded,
            Err(error) if error.outlook() == Outlook::Absent => {}
            Err(error) => {
                report(Event::Warning {
                    message: format!("these are the passages as they were said, because {error}"),
                });
            }
        }
    }
    let grounds = if answer.model.is_some() {
        &passages
    } else {
        &answer.citations
    };
    let grounds: Vec<_> = grounds.iter().map(|hit| hit.utterance).collect();
    daemon.write(|batch| match batch.all_exist(grounds.clone())? {
        true => batch.keep_answer(&answer, &grounds),
        false => Ok(()),
    })?;
    Ok(answer)
}

/// Best first, and how many of them answer the question.
fn rerank(
    daemon: &Daemon,
    question: &str,
    query: &Query,
    hits: Vec<Hit>,
    report: Report,
) -> (Vec<Hit>, usize) {
    let quoted = hits.len().min(QUOTED);
    if hits.is_empty() || query.subject.is_empty() {
        return (hits, quoted);
    }
    let reranker = match daemon.encoders.reranker(report) {
        Ok(reranker) => reranker,
        Err(error) => {
            report(Event::Warning {
                message: format!(
                    "the passages are in the order of a search: {}",
                    describe(&error)
                ),
            });
            return (hits, quoted);
        }
    };
    // People rarely say "decide" when they do.
    let said = |hit: &Hit| {
        let who = hit.speaker.iter().map(|name| format!("{name}: "));
        format!(
            "{}{}{}",
            who.collect::<String>(),
            if hit.is_decision { "We decided: " } else { "" },
            hit.text
        )
    };
    let texts: Vec<_> = hits.iter().map(said).collect();
    let scores = reranker.score(
        &query.without_period(question),
        &texts.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    let mut scored: Vec<_> = (hits.into_iter().zip(scores).enumerate())
        .map(|(place, (hit, score))| {
            let is_admitted = query.admits(
                hit.speaker.as_deref(),
                hit.at.instant().as_second(),
                &hit.text,
            );
            let score = if is_admitted {
                score
            } else {
                score.min(LEAST_SCORE - 1.0)
            };
            (
                query.blend(
                    score,
                    place,
                    hit.at.instant().as_second(),
                    hit.superseded_by.is_some(),
                ),
                score,
                hit,
            )
        })
        .collect();
    scored.sort_by(|a, b| {
        (b.1 >= LEAST_SCORE)
            .cmp(&(a.1 >= LEAST_SCORE))
            .then(b.0.total_cmp(&a.0))
    });
    let answering = scored
        .iter()
        .take(QUOTED)
        .take_while(|(blend, score, _)| *score >= LEAST_SCORE && *blend >= scored[0].0 - SPREAD)
        .count();
    (scored.into_iter().map(|(.., hit)| hit).collect(), answering)
}

fn passage(hit: &Hit) -> String {
    let who = hit.speaker.iter().map(|name| format!(", {name}"));
    let fate = if hit.superseded_by.is_some() {
        ", since superseded"
    } else {
        ""
    };
    line(
        &format!(
            "{}{}{fate}",
            hit.at.wall().strftime("%a %-d %b %Y"),
            who.collect::<String>()
        ),
        &hit.text,
    )
}

fn consult(
    daemon: &Daemon,
    plain: &Answer,
    passages: &[Hit],
    llm: &LlmOptions,
    report: Report,
) -> Result<Answer, llm::Error> {
    let stop = || daemon.stopping.is_set();
    let model = daemon.llm.model(llm, Role::Reasoning)?.until(&stop);
    let name = model.description().model.clone();
    report(Event::Progress(Progress {
        work: Work::Think,
        name: name.clone(),
        done: 0,
        total: None,
    }));
    let asked = line(
        &format!(
            "\nQuestion, asked on {}",
            plain.at.wall().strftime("%a %-d %b %Y")
        ),
        &plain.question,
    );
    let schema = Schema::parse(include_str!("schema.json"))?;
    let mut request = Request::new(
        "a question and passages of memory",
        include_str!("instructions.md"),
        &asked,
    )
    .with_schema(schema);
    request.max_tokens = 1024;
    let (room, mut text) = (model.prompt_chars(&request), String::new());
    for next in passages
        .iter()
        .zip(1..)
        .map(|(hit, number)| format!("[{number}] {}", passage(hit)))
    {
        if text.len() + next.len() < room {
            text += &next;
        }
    }
    request.messages = vec![Message::user(text + &asked)];

    let shown: Vec<_> = passages.iter().map(|hit| hit.utterance).collect();
    let reply: Reply = analyst::consult(daemon, &model, &request, &shown)?;
    let mut citations = Vec::new();
    for Citation { passage, quote } in &reply.citations {
        let mut likely = passages
            .get(passage.wrapping_sub(1))
            .into_iter()
            .chain(passages);
        let quoted = likely.find(|hit| language::quoted(&hit.text, quote).is_some());
        citations.extend(quoted.filter(|hit| !citations.contains(*hit)).cloned());
    }
    let (answer, citations) = match reply.answer.trim() {
        _ if !reply.found => (NOTHING, Vec::new()),
        answer if !answer.is_empty() && !citations.is_empty() => (answer, citations),
        _ => {
            return Err(llm::Error::Rejected(format!(
                "{name}'s answer quoted none of them"
            )));
        }
    };
    Ok(Answer {
        answer: answer.into(),
        found: reply.found,
        model: Some(name),
        citations,
        ..plain.clone()
    })
}
