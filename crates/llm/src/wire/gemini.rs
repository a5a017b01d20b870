//! Gemini's `streamGenerateContent`. Any part may carry a signature, so all are sent back.

use protocol::Effort;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Draft, Job, OWN_ID, Wire, typed};
use crate::fault::Fault;
use crate::{Error, Message, Schema, ToolResult};

pub const WIRE: Wire = Wire { write, read };

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Content>,
    contents: Vec<Content>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Tools<'a>; 1]>,
    generation_config: Config<'a>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Content {
    role: String,
    parts: Vec<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Tools<'a> {
    FunctionDeclarations(Vec<Declaration<'a>>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Declaration<'a> {
    name: &'a str,
    description: &'a str,
    parameters_json_schema: &'a Schema,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Config<'a> {
    max_output_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_mime_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_json_schema: Option<&'a Schema>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_config: Option<Thinking>,
}

#[derive(Serialize)]
enum Thinking {
    #[serde(rename = "thinkingLevel")]
    Level(&'static str),
    /// Gemini 2 knows no levels.
    #[serde(rename = "thinkingBudget")]
    Budget(u32),
}

fn thinking(model: &str, effort: Effort) -> Thinking {
    let (level, budget) = match effort {
        Effort::Off => ("minimal", 0),
        Effort::Low => ("low", 1024),
        Effort::Medium => ("medium", 8192),
        Effort::High => ("high", 24_576),
    };
    if model.starts_with("gemini-2") {
        Thinking::Budget(budget)
    } else {
        Thinking::Level(level)
    }
}

fn response(result: &ToolResult) -> Value {
    let field = if result.failed { "error" } else { "output" };
    let mut response = json!({"name": result.call.name, "response": {field: result.text}});
    if !result.call.id.starts_with(OWN_ID) {
        response["id"] = result.call.id.as_str().into();
    }
    json!({"functionResponse": response})
}

fn content(job: &Job, message: &Message) -> Content {
    let words = |text: &str| (!text.is_empty()).then(|| json!({"text": text}));
    let (role, parts) = match message {
        Message::User { text, images } => {
            let pictures = images.iter().map(
                |image| json!({"inlineData": {"mimeType": image.media_type(), "data": image.base64()}}),
            );
            ("user", pictures.chain(words(text)).collect())
        }
        Message::Assistant(reply) => {
            let calls = reply.calls.iter();
            let calls = calls
                .map(|call| json!({"functionCall": {"name": call.name, "args": call.arguments}}));
            let rebuilt = || words(&reply.text).into_iter().chain(calls).collect();
            ("model", job.native(reply).map_or_else(rebuilt, Vec::from))
        }
        Message::Results(results) => ("user", results.iter().map(response).collect()),
    };
    let role = role.into();
    Content { role, parts }
}

fn write(job: &Job) -> serde_json::Result<(String, String)> {
    let request = job.request;
    let model = job.about.model.trim_start_matches("models/");
    let system = content(job, &Message::user(request.instructions()));
    let declarations = request.tools.iter().map(|tool| Declaration {
        name: &tool.name,
        description: &tool.description,
        parameters_json_schema: &tool.parameters,
    });
    let messages = request.messages.iter();
    let body = Body {
        system_instruction: Some(system).filter(|system| !system.parts.is_empty()),
        contents: messages.map(|message| content(job, message)).collect(),
        tools: (!request.tools.is_empty())
            .then(|| [Tools::FunctionDeclarations(declarations.collect())]),
        generation_config: Config {
            max_output_tokens: job.max_tokens,
            response_mime_type: request.schema.as_ref().map(|_| "application/json"),
            response_json_schema: request.schema.as_ref(),
            thinking_config: job.effort.map(|effort| thinking(model, effort)),
        },
    };
    let path = format!("/v1beta/models/{model}:streamGenerateContent?alt=sse");
    Ok((path, serde_json::to_string(&body)?))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    candidates: Vec<Candidate>,
    prompt_feedback: Value,
    usage_metadata: Option<Counts>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate {
    content: Content,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    #[serde(rename = "promptTokenCount")]
    prompt: u64,
    #[serde(rename = "candidatesTokenCount")]
    reply: u64,
    #[serde(rename = "thoughtsTokenCount")]
    thoughts: u64,
}

#[derive(Deserialize)]
struct Call {
    id: Option<String>,
    name: String,
    #[serde(default)]
    args: Value,
}

fn read(event: Value, draft: &mut Draft) -> Result<(), Fault> {
    let event: Event = typed(event)?;
    if let Some(counts) = event.usage_metadata {
        draft.usage.input_tokens = counts.prompt;
        draft.usage.output_tokens = counts.reply.saturating_add(counts.thoughts);
    }
    if event.prompt_feedback["blockReason"].is_string() {
        return Err(Error::Refused.into());
    }
    let candidate = event.candidates.into_iter().next().unwrap_or_default();
    for part in candidate.content.parts {
        if let Some(call) = part.get("functionCall") {
            let Call { id, name, args } = typed(call.clone())?;
            draft.call(id, name, &args);
        } else if part["thought"] != true {
            draft.text += part["text"].as_str().unwrap_or_default();
        }
        if part != json!({"text": ""}) {
            draft.native.push(part);
        }
    }
    if let Some(reason) = candidate.finish_reason {
        draft.end(&reason);
    }
    Ok(())
}
