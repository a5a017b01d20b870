//! OpenAI's `/chat/completions`, which many servers speak, each with an accent.

use protocol::{Effort, Provider};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Draft, DraftCall, Function, Job, Wire, append, functions, typed};
use crate::fault::Fault;
use crate::{Error, Image, Message, Reply, Schema};

pub const WIRE: Wire = Wire { write, read };

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    messages: Vec<Turn<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<Format<'a>>,
    #[serde(flatten)]
    limit: Limit,
    #[serde(flatten)]
    reasoning: Option<Reasoning>,
    stream: bool,
    stream_options: Value,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Limit {
    MaxTokens(u32),
    /// OpenAI's reasoning models reject the older name, and small servers ignore this one.
    MaxCompletionTokens(u32),
}

#[derive(Serialize)]
enum Reasoning {
    #[serde(rename = "reasoning_effort")]
    Flat(&'static str),
    #[serde(rename = "reasoning")]
    Nested { effort: &'static str },
}

#[derive(Serialize)]
#[serde(tag = "type", content = "json_schema", rename_all = "snake_case")]
enum Format<'a> {
    JsonSchema {
        name: &'static str,
        strict: bool,
        schema: &'a Schema,
    },
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Turn<'a> {
    System {
        content: String,
    },
    User {
        content: Value,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Value>,
        /// OpenRouter's way to carry other providers' signatures.
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_details: Option<&'a [Value]>,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
}

fn user(text: &str, images: &[Image]) -> Turn<'static> {
    let pictures = images.iter().map(|image| {
        let url = format!("data:{};base64,{}", image.media_type(), image.base64());
        json!({"type": "image_url", "image_url": {"url": url}})
    });
    let parts = pictures.chain([json!({"type": "text", "text": text})]);
    Turn::User {
        content: match images {
            [] => text.into(),
            _ => parts.collect(),
        },
    }
}

fn assistant<'a>(job: &Job, reply: &'a Reply) -> Turn<'a> {
    let calls = reply.calls.iter().map(|call| {
        let function = json!({"name": call.name, "arguments": call.arguments.to_string()});
        json!({"id": call.id, "type": "function", "function": function})
    });
    Turn::Assistant {
        content: &reply.text,
        tool_calls: calls.collect(),
        reasoning_details: job.native(reply),
    }
}

fn write(job: &Job) -> serde_json::Result<(String, String)> {
    let (request, provider) = (job.request, job.about.provider);
    let system = Some(request.instructions()).filter(|text| !text.is_empty());
    let mut messages = Vec::from_iter(system.map(|content| Turn::System { content }));
    for message in &request.messages {
        match message {
            Message::User { text, images } => messages.push(user(text, images)),
            Message::Assistant(reply) => messages.push(assistant(job, reply)),
            Message::Results(results) => messages.extend(results.iter().map(|result| Turn::Tool {
                tool_call_id: &result.call.id,
                content: &result.text,
            })),
        }
    }
    let effort = job.effort.map(|effort| match effort {
        Effort::Off => "none",
        level => level.name(),
    });
    let body = Body {
        model: &job.about.model,
        messages,
        tools: functions(request),
        response_format: request.schema.as_ref().map(|schema| Format::JsonSchema {
            name: "answer",
            strict: schema.is_strict(),
            schema,
        }),
        limit: match provider {
            Provider::OpenAi | Provider::Groq => Limit::MaxCompletionTokens(job.max_tokens),
            _ => Limit::MaxTokens(job.max_tokens),
        },
        reasoning: effort.map(|effort| match provider {
            Provider::OpenRouter => Reasoning::Nested { effort },
            _ => Reasoning::Flat(effort),
        }),
        stream: true,
        stream_options: json!({"include_usage": true}),
    };
    Ok(("/chat/completions".into(), serde_json::to_string(&body)?))
}

#[derive(Deserialize)]
struct Event {
    choices: Option<Vec<Choice>>,
    usage: Option<Counts>,
    x_groq: Option<Box<Event>>,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct Choice {
    /// A server that cannot stream sends the whole message.
    #[serde(alias = "message")]
    delta: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallDelta>>,
    reasoning_details: Option<Vec<Map<String, Value>>>,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<usize>,
    id: Option<String>,
    function: Option<FunctionDelta>,
}

#[derive(Default, Deserialize)]
struct FunctionDelta {
    name: Option<String>,
    arguments: Option<String>,
}

fn read(event: Value, draft: &mut Draft) -> Result<(), Fault> {
    let event: Event = typed(event)?;
    if let Some(counts) = event.usage.or(event.x_groq.and_then(|groq| groq.usage)) {
        draft.usage.input_tokens = counts.prompt_tokens.unwrap_or_default();
        draft.usage.output_tokens = counts.completion_tokens.unwrap_or_default();
    }
    let Some(choice) = event.choices.into_iter().flatten().next() else {
        return Ok(());
    };
    let delta = choice.delta.unwrap_or_default();
    if delta.refusal.is_some_and(|words| !words.is_empty()) {
        return Err(Error::Refused.into());
    }
    draft.text += &delta.content.unwrap_or_default();
    for call in delta.tool_calls.into_iter().flatten() {
        add_to_call(&mut draft.calls, call);
    }
    for detail in delta.reasoning_details.into_iter().flatten() {
        add_to_reasoning(&mut draft.native, detail);
    }
    if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
        draft.end(&reason);
    }
    Ok(())
}

/// Some servers give every call the same index, or none, so a new id also begins a new call.
fn add_to_call(calls: &mut Vec<DraftCall>, delta: CallDelta) {
    let (index, id) = (
        delta.index.unwrap_or_default(),
        delta.id.unwrap_or_default(),
    );
    let function = delta.function.unwrap_or_default();
    let arguments = function.arguments.unwrap_or_default();
    match calls.iter_mut().rfind(|call| call.index == index) {
        Some(call) if id.is_empty() || id == call.id => call.arguments += &arguments,
        _ => calls.push(DraftCall {
            index,
            id,
            name: function.name.unwrap_or_default(),
            arguments,
        }),
    }
}

/// A thought comes in pieces, and its signature is for the whole.
fn add_to_reasoning(details: &mut Vec<Value>, piece: Map<String, Value>) {
    let continued = details.last_mut().filter(|last| {
        let same = |field| last.get(field) == piece.get(field);
        same("type") && same("index") && !piece.contains_key("data")
    });
    let Some(whole) = continued else {
        return details.push(piece.into());
    };
    for (field, value) in piece {
        match (field.as_str(), &value) {
            ("text" | "summary", Value::String(text)) => append(&mut whole[&field], text),
            _ if value.is_null() || value == "" => {}
            _ => whole[&field] = value,
        }
    }
}
