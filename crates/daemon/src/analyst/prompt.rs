//! What an LLM is shown of a session.

use anyhow::Result;
use llm::{Message, Model, Request, Schema};
use memory::{Reader, Standing, Waiting};
use protocol::{Utterance, UtteranceId};

/// Utterances on each side of a flagged passage.
const MARGIN: u32 = 4;
/// The project's latest decisions and facts.
const BELIEFS: usize = 20;
/// No model is given more at once, however wide its window.
const MOST_UTTERANCES: u32 = 3000;

pub struct Prompt {
    pub request: Request,
    pub utterances: Vec<Utterance>,
    pub background: Vec<UtteranceId>,
}

/// As much of what is waiting as fits. After a failure it is half as much.
pub fn compose(
    reader: &Reader,
    session: &Standing,
    waiting: &Waiting,
    model: &Model,
) -> Result<Prompt> {
    let purpose = if waiting.is_whole {
        "a session's words, for a summary"
    } else {
        "a passage of speech"
    };
    let schema = Schema::parse(include_str!("schema.json"))?;
    let mut request =
        Request::new(purpose, include_str!("instructions.md"), "").with_schema(schema);
    let room = model.prompt_chars(&request) >> waiting.failures;

    let (first, last) = (*waiting.utterances.start(), *waiting.utterances.end());
    let mut utterances = reader.utterances(session.id, first..=last, MOST_UTTERANCES)?;
    if !waiting.is_whole && !utterances.is_empty() {
        utterances.splice(
            ..0,
            reader.utterances_before(session.id, UtteranceId(first), MARGIN)?,
        );
        utterances.extend(reader.utterances(session.id, last + 1..=i64::MAX, MARGIN)?);
    }

    let mut text = String::from("Background:\n");
    let project = session.setting.project.clone().or(reader
        .hits(utterances.last().map(|last| last.id))?
        .pop()
        .and_then(|last| last.project));
    let setting = &session.setting;
    let about = project
        .as_deref()
        .and_then(|key| reader.project(key).ok()?.about);
    let facts = [
        ("Project", project.as_slice()),
        ("About it", about.as_slice()),
        ("Present", &setting.people),
        ("Objectives", &setting.objectives),
    ];
    for (name, values) in facts.into_iter().filter(|(_, values)| !values.is_empty()) {
        text += &line(name, &values.join("; "));
    }
    let mut background = Vec::new();
    let known = project
        .map(|key| reader.memories(Some(&key), false))
        .transpose()?
        .unwrap_or_default();
    let is_elsewhere = |id: UtteranceId| utterances.iter().all(|utterance| utterance.id != id);
    for memory in known
        .iter()
        .rev()
        .map(|stored| &stored.item)
        .filter(|memory| is_elsewhere(memory.source.utterance))
    {
        if background.len() == BELIEFS || text.len() + memory.text.len() > room / 4 {
            break;
        }
        if may_see(reader, memory.source.utterance, session, model)? {
            text += &line("Known", &memory.text);
            background.push(memory.source.utterance);
        }
    }

    text += "\nTranscript:\n";
    let mut count = 0;
    for utterance in &utterances {
        let next = line(
            utterance.segment.speaker.as_deref().unwrap_or("Speaker"),
            &utterance.segment.text,
        );
        if count > 0 && text.len() + next.len() > room {
            break;
        }
        text += &next;
        count += 1;
    }
    utterances.truncate(count);
    // A small model may ramble, and a short passage gives it less to ramble on.
    request.max_tokens = request.max_tokens.min(400 + text.len() as u32 / 2);
    request.messages = vec![Message::user(text)];
    Ok(Prompt {
        request,
        utterances,
        background,
    })
}

/// Speech is background only for the LLMs that were allowed when it was heard, and what the user
/// wrote only for one on this machine.
fn may_see(
    reader: &Reader,
    utterance: UtteranceId,
    session: &Standing,
    model: &Model,
) -> Result<bool> {
    let source = reader
        .hits([utterance])?
        .pop()
        .map(|said| reader.standing(said.session))
        .transpose()?
        .flatten();
    Ok(
        source.is_some_and(|source| match (&session.llm, &source.llm) {
            (Some(now), Some(then)) => now.stays_within(then),
            _ => !source.kind.is_spoken() && model.description().local,
        }),
    )
}

/// Text cannot pass for a line of its own.
pub fn line(label: &str, text: &str) -> String {
    format!("{label}: {text}").replace(char::is_control, " ") + "\n"
}
