//! Claude Code in print mode.

use std::io;
use std::path::Path;
use std::process::Command;

use protocol::Effort;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Error;
use crate::fault::Fault;
use crate::wire::{Draft, Job, anthropic, typed};

const ARGUMENTS: &[&str] = &[
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--include-partial-messages",
    "--tools=",
    "--safe-mode",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--permission-mode=dontAsk",
    "--no-session-persistence",
    "--max-turns=3",
];

const VARIABLES: [(&str, &str); 3] = [
    // Otherwise `@path` in a prompt sends that file along, even with no tools.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    // It would try ten times, also after a 401.
    ("CLAUDE_CODE_MAX_RETRIES", "0"),
];

/// Returns its input.
pub fn prepare(command: &mut Command, job: &Job, instructions: &Path) -> io::Result<String> {
    command.args(ARGUMENTS).envs(VARIABLES);
    command.arg("--system-prompt-file").arg(instructions);
    if let Some(schema) = &job.request.schema {
        command.args(["--json-schema", schema.text()]);
    }
    match job.effort {
        Some(Effort::Off) => command.env("MAX_THINKING_TOKENS", "0"),
        Some(level) => command.args(["--effort", level.name()]),
        None => command,
    };
    let turn = anthropic::user(&super::prompt(job.request), job.request.images());
    let message = serde_json::to_value(turn)?;
    Ok(format!("{}\n", json!({"type": "user", "message": message})))
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    StreamEvent {
        event: Value,
    },
    Result {
        is_error: bool,
        subtype: String,
        result: Option<String>,
        structured_output: Option<Value>,
        api_error_status: Option<u16>,
        usage: Option<anthropic::Counts>,
    },
    #[serde(other)]
    Other,
}

pub fn read(line: Value, draft: &mut Draft) -> Result<(), Fault> {
    match typed(line)? {
        // It would go on by itself after these, and then report only the last part.
        Line::StreamEvent { event } => match event["delta"]["stop_reason"].as_str() {
            Some("max_tokens") => return Err(Error::Truncated.into()),
            Some("refusal") => return Err(Error::Refused.into()),
            _ => draft.text += event["delta"]["text"].as_str().unwrap_or_default(),
        },
        Line::Result {
            is_error,
            subtype,
            result,
            structured_output,
            api_error_status,
            usage,
        } => {
            anthropic::count(usage, &mut draft.usage);
            let text = result.unwrap_or_default();
            if subtype.starts_with("error_max") {
                return Err(Error::Malformed.into());
            } else if is_error && text.contains("/login") {
                return Err(Fault::Unauthorised);
            } else if is_error {
                return Err(Fault::classify(api_error_status, &text.into(), None));
            }
            draft.text = structured_output.map_or(text, |value| value.to_string());
            (draft.ending, draft.closed) = (Some(Ok(())), true);
        }
        Line::Other => {}
    }
    Ok(())
}
