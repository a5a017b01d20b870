//! Ollama's `/api/chat`. Left to itself it drops the start of a long prompt and answers 200.

use protocol::Effort;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Draft, Function, Job, Wire, append, functions, typed};
use crate::fault::Fault;
use crate::{Image, Message, Schema};

pub const WIRE: Wire = Wire { write, read };

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    messages: Vec<Turn>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<&'a Schema>,
    #[serde(skip_serializing_if = "Option::is_none")]
    think: Option<Value>,
    stream: bool,
    truncate: bool,
    shift: bool,
    options: Options,
}

#[derive(Serialize)]
struct Options {
    num_ctx: u32,
    num_predict: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f32>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Turn {
    role: String,
    content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    images: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_calls: Option<Vec<Call>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Call {
    id: Option<String>,
    function: Called,
}

#[derive(Serialize, Deserialize)]
struct Called {
    name: String,
    #[serde(default)]
    arguments: Value,
}

fn turn(role: &str, content: &str) -> Turn {
    Turn {
        role: role.into(),
        content: content.into(),
        ..Turn::default()
    }
}

fn write(job: &Job) -> serde_json::Result<(String, String)> {
    let request = job.request;
    let mut messages = vec![turn("system", &request.instructions())];
    messages.retain(|system| !system.content.is_empty());
    for message in &request.messages {
        match message {
            Message::User { text, images } => messages.push(Turn {
                images: Some(images.iter().map(Image::base64).collect()),
                ..turn("user", text)
            }),
            Message::Assistant(reply) => {
                let calls = reply.calls.iter().cloned().map(|call| Call {
                    id: Some(call.id),
                    function: Called {
                        name: call.name,
                        arguments: call.arguments,
                    },
                });
                let thought = job.native(reply).and_then(|native| native[0].as_str());
                messages.push(Turn {
                    thinking: thought.map(Into::into),
                    tool_calls: Some(calls.collect()),
                    ..turn("assistant", &reply.text)
                });
            }
            Message::Results(results) => messages.extend(results.iter().map(|result| Turn {
                tool_name: Some(result.call.name.clone()),
                tool_call_id: Some(result.call.id.clone()),
                ..turn("tool", &result.text)
            })),
        }
    }
    let plain = job.effort == Some(Effort::Off);
    let body = Body {
        model: &job.about.model,
        messages,
        tools: functions(request),
        format: request.schema.as_ref(),
        think: job.effort.map(|effort| match effort {
            Effort::Off => false.into(),
            level => level.name().into(),
        }),
        stream: true,
        truncate: false,
        shift: false,
        options: Options {
            num_ctx: job.about.context,
            num_predict: job.max_tokens,
            // Extraction wants the likeliest words, but thinking goes round in circles on them.
            temperature: (plain && request.schema.is_some()).then_some(0.0),
        },
    };
    Ok(("/api/chat".into(), serde_json::to_string(&body)?))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    message: Turn,
    done: bool,
    done_reason: String,
    prompt_eval_count: u64,
    eval_count: u64,
}

fn read(event: Value, draft: &mut Draft) -> Result<(), Fault> {
    let event: Event = typed(event)?;
    draft.text += &event.message.content;
    if let Some(thought) = event.message.thinking {
        draft.native.resize(1, Value::Null);
        append(&mut draft.native[0], &thought);
    }
    for Call { id, function } in event.message.tool_calls.into_iter().flatten() {
        draft.call(id, function.name, &function.arguments);
    }
    if event.done {
        draft.usage.input_tokens = event.prompt_eval_count;
        draft.usage.output_tokens = event.eval_count;
        draft.end(&event.done_reason);
        draft.closed = true;
    }
    Ok(())
}
