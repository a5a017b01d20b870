//! `mcp`, with the real Claude Code as its client.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use serde_json::json;
use testbed::{Agent, Answer, ModelServer, isolated};

use super::*;

#[test]
fn claude_code_uses_every_tool() {
    // Nothing can be fetched in isolation.
    for model in ["meaning", "answers"] {
        hearken().json(&["models", "pull", model]).unwrap();
    }
    isolated(|| {
        let product = hearken();
        tell(
            &product,
            AT,
            "We've decided to use SQLite for the ledger.\nI need to buy stamps.",
            &["--project", "apollo"],
        );
        product.json(&["stop"]).unwrap();
        let calls = [
            (
                "search",
                json!({"query": "database", "project": "apollo"}),
                "SQLite for the ledger",
            ),
            (
                "ask",
                json!({"question": "what do we use for the ledger?"}),
                r#""found":true"#,
            ),
            ("world_model", json!({"project": "apollo"}), "## Decisions"),
            (
                "world_model",
                json!({"project": "zeus"}),
                "there is no project",
            ),
            ("tasks", json!({}), "Buy stamps"),
            (
                "add_task",
                json!({"text": "Rotate the keys"}),
                r#""kept":false"#,
            ),
            (
                "remember",
                json!({"text": "The tests need Redis", "project": "apollo"}),
                r#""origin":"content""#,
            ),
        ];
        let script: Vec<_> = calls
            .iter()
            .map(|(tool, input, _)| Answer::Call(format!("mcp__hearken__{tool}"), input.clone()))
            .collect();
        // By the results so far, since Claude Code also makes requests of its own.
        let server = ModelServer::start(move |asked| {
            let done = asked.body["messages"]
                .to_string()
                .matches(r#""type":"tool_result""#)
                .count();
            script.get(done).cloned().unwrap_or(Answer::text("Done."))
        })
        .unwrap();
        let launch = product.command(&["mcp"]);
        let variables: serde_json::Map<_, _> = launch
            .get_envs()
            .filter_map(|(name, value)| Some((name.to_str()?.into(), value?.to_str()?.into())))
            .collect();
        let config = json!({"mcpServers": {
            "hearken": {"command": launch.get_program().to_str(), "args": ["mcp"], "env": variables}
        }});
        let claude = Agent::claude(&server).unwrap();
        let mut command = claude.command();
        command.args([
            "-p",
            "Look around.",
            "--setting-sources",
            "user",
            "--max-turns",
            "10",
        ]);
        command.args([
            "--strict-mcp-config",
            "--allowedTools",
            "mcp__hearken",
            "--mcp-config",
        ]);
        let output = command
            .arg(config.to_string())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");

        let results = server.requests().pop().unwrap().text();
        for (tool, _, expected) in &calls {
            assert!(results.contains(expected), "{tool} did not give {expected}");
        }
        assert!(column(&product, &["memory"], "text").contains(&"The tests need Redis".into()));
    })
    .unwrap();
}

#[test]
fn a_guest_can_neither_forget_nor_decide() {
    let product = hearken();
    product.json(&["tasks", "add", "Pay the rent"]).unwrap();
    for request in [
        json!({"type": "forget", "scope": {"phrase": "rent"}, "dry_run": false}),
        json!({"type": "mark_tasks", "ids": [1], "status": "done"}),
    ] {
        let mut socket = UnixStream::connect(product.file("home/guests.sock")).unwrap();
        let mut lines = BufReader::new(socket.try_clone().unwrap())
            .lines()
            .map(Result::unwrap);
        writeln!(socket, "{}\n{request}", lines.next().unwrap()).unwrap();
        assert_has(&lines.next().unwrap(), "only the owner");
    }
    assert_eq!(column(&product, &["tasks"], "title"), ["Pay the rent"]);
}
