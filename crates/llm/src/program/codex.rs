//! `codex exec`. It has no switch for all tools, so each is named, and one that runs all the same
//! is confined to reading and ends the request.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use protocol::Effort;
use serde::Deserialize;
use serde_json::Value;

use crate::Error;
use crate::fault::Fault;
use crate::wire::{Draft, Job, typed};

const ARGUMENTS: &[&str] = &[
    "exec",
    "--json",
    "--ephemeral",
    "--ignore-user-config",
    "--ignore-rules",
    "--skip-git-repo-check",
    "--sandbox=read-only",
];

const SETTINGS: &[&str] = &[
    "agents.enabled=false",
    "analytics.enabled=false",
    "approval_policy=never",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "web_search=disabled",
];

const FEATURES_OFF: &[&str] = &[
    "apps",
    "browser_use",
    "code_mode_host",
    "computer_use",
    "daemon_auto_start",
    "goals",
    "hooks",
    "image_generation",
    "memories",
    "multi_agent",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unbounded_connection_retries",
    "unified_exec",
    "view_image",
];

/// Returns its input.
pub fn prepare(command: &mut Command, job: &Job, instructions: &Path) -> io::Result<String> {
    // A JSON string is also a TOML string.
    let file = format!(
        "model_instructions_file={}",
        serde_json::to_string(instructions)?
    );
    // Not all of its models can do without thinking.
    let effort = job.effort.map(|effort| match effort {
        Effort::Off => "model_reasoning_effort=low".into(),
        level => format!("model_reasoning_effort={}", level.name()),
    });
    // Unlike `--disable`, this does not fail on a version that lacks the feature.
    let features = FEATURES_OFF
        .iter()
        .map(|name| format!("features.{name}=false"));
    let settings = SETTINGS.iter().map(ToString::to_string);
    command.args(ARGUMENTS);
    for setting in settings.chain(features).chain(effort).chain([file]) {
        command.args(["-c", &setting]);
    }
    if let Some(schema) = job.request.schema.iter().find(|schema| schema.is_strict()) {
        let file = instructions.with_file_name("schema.json");
        fs::write(&file, schema.text())?;
        command.arg("--output-schema").arg(file);
    }
    for (number, image) in job.request.images().enumerate() {
        let file = instructions.with_file_name(format!("{number}.{}", image.format()));
        fs::write(&file, image.bytes())?;
        command.arg("--image").arg(file);
    }
    Ok(super::prompt(job.request))
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Line {
    #[serde(rename = "item.started")]
    Started { item: Item },
    #[serde(rename = "item.completed")]
    Completed { item: Item },
    #[serde(rename = "turn.completed")]
    Finished { usage: Counts },
    #[serde(rename = "turn.failed")]
    Failed { error: Failure },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    AgentMessage {
        text: String,
    },
    #[serde(alias = "file_change", alias = "mcp_tool_call", alias = "web_search")]
    CommandExecution,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Counts {
    input_tokens: u64,
    output_tokens: u64,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

pub fn read(line: Value, draft: &mut Draft) -> Result<(), Fault> {
    match typed(line)? {
        Line::Completed {
            item: Item::AgentMessage { text },
        } => draft.text = text,
        Line::Started {
            item: Item::CommandExecution,
        }
        | Line::Completed {
            item: Item::CommandExecution,
        } => {
            let message = "codex used a tool although they are off; choose another provider";
            return Err(Error::Setup(message.into()).into());
        }
        Line::Finished { usage } => {
            draft.usage.input_tokens = usage.input_tokens;
            draft.usage.output_tokens = usage.output_tokens;
            (draft.ending, draft.closed) = (Some(Ok(())), true);
        }
        Line::Failed { error } => return Err(fault(&error.message)),
        _ => {}
    }
    Ok(())
}

/// All that it gives is a sentence, such as `unexpected status 401 Unauthorized`.
fn fault(message: &str) -> Fault {
    if message.contains("max_output_tokens") {
        return Error::Truncated.into();
    } else if message.contains("content_filter") {
        return Error::Refused.into();
    }
    let after = message.split_once("status").map(|(_, rest)| rest);
    let digits = after.and_then(|rest| rest.trim_start_matches([':', ' ', '"']).get(..3));
    let status = digits.and_then(|digits| digits.parse().ok());
    Fault::classify(status, &message.into(), None)
}
