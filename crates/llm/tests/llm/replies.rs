//! What each provider is sent, and what comes of a good answer.

use hearken_llm::ToolResult;

use super::*;

#[test]
fn text_streams_and_its_tokens_are_reported() {
    for provider in SERVERS {
        let (rig, server) = Rig::scripted(provider, [Answer::text("Grüße aus Köln")]);
        let (pieces, text) = rig.stream(&question());
        assert_eq!(pieces.concat(), "Grüße aus Köln", "{provider}");
        assert_eq!(text.unwrap(), "Grüße aus Köln");
        let usage = rig.model().complete(&question()).unwrap().usage;
        assert_eq!((usage.input_tokens, usage.output_tokens), (100, 20));

        let asked = &server.requests()[0];
        assert_has(asked.text(), "Be brief.");
        assert_has(asked.text(), PROMPT);
        let header = match provider {
            Provider::Anthropic => "x-api-key",
            Provider::Gemini => "x-goog-api-key",
            _ => "authorization",
        };
        assert_has(&asked.headers[header], KEY);
        assert!(!asked.path.contains(KEY) && rig.ledger().is_empty());
    }
}

#[test]
fn a_tools_result_goes_back_with_the_signed_thought() {
    for provider in SERVERS {
        let arguments = json!({"urgent": true, "about": "work"});
        let call = Answer::Call("note".into(), arguments.clone());
        let (mut rig, server) = Rig::scripted(provider, [call, Answer::text("Noted.")]);
        let mut request = question_with_tool();
        let reply = rig.model().complete(&request).unwrap();
        assert_eq!(reply.calls[0].arguments, arguments, "{provider}");
        let result = ToolResult {
            call: reply.calls[0].clone(),
            text: "kept as number 7".into(),
            failed: false,
        };
        request.messages.push(Message::Assistant(reply));
        request.messages.push(Message::Results(vec![result]));
        assert_eq!(rig.model().complete(&request).unwrap().text, "Noted.");
        for part in ["Keeps a verdict", "signed", "kept as number 7"] {
            assert_has(server.requests()[1].text(), part);
        }

        server.install([Installed::named("another")]);
        rig.route.model = Some("another".into());
        rig.model().complete(&request).unwrap();
        assert!(
            !server.requests()[2].text().contains("signed"),
            "{provider}"
        );
    }
}

#[test]
fn a_call_to_an_unknown_tool_or_without_an_object_is_an_error() {
    for provider in SERVERS {
        for (name, arguments) in [("erase", json!({})), ("note", json!([1]))] {
            let (rig, _server) = Rig::scripted(provider, [Answer::Call(name.into(), arguments)]);
            let reply = rig.model().complete(&question_with_tool());
            assert_eq!(reply, Err(Error::Malformed), "{provider}");
        }
    }
}

#[test]
fn schema_effort_and_image_are_put_where_each_provider_wants_them() {
    let places = [
        ["/format", "/think", "/messages/1/images/0"],
        [
            "/response_format/json_schema/schema",
            "/reasoning/effort",
            "/messages/1/content/0/image_url/url",
        ],
        [
            "/output_config/format/schema",
            "/output_config/effort",
            "/messages/0/content/0/source/data",
        ],
        [
            "/generationConfig/responseJsonSchema",
            "/generationConfig/thinkingConfig/thinkingLevel",
            "/contents/0/parts/0/inlineData/data",
        ],
    ];
    for (provider, [schema, effort, image]) in SERVERS.into_iter().zip(places) {
        let answer = Answer::text("```json\n{\"urgent\": true, \"about\": \"work\"}\n```");
        let (mut rig, server) = Rig::scripted(provider, [answer]);
        rig.route.effort = Some(Effort::Low);
        let request = question_with_image().with_schema(verdict_schema());
        assert!(rig.model().extract::<Verdict>(&request).unwrap().urgent);
        let body = &server.requests()[0].body;
        assert_eq!(body.pointer(schema).unwrap()["required"][0], "urgent");
        assert_eq!(body.pointer(effort).unwrap(), "low");
        assert_has(body.pointer(image).unwrap(), PNG);
    }
}

#[test]
fn openai_gets_its_own_names_and_is_strict_only_where_it_can_be() {
    let (mut rig, server) = Rig::scripted(Provider::OpenAi, [Answer::text("{}")]);
    rig.route.effort = Some(Effort::Off);
    let open = Schema::parse(r#"{"type": "array", "items": {"type": "object"}}"#).unwrap();
    for (schema, strict) in [(verdict_schema(), true), (open, false)] {
        rig.model()
            .complete(&question().with_schema(schema))
            .unwrap();
        let body = server.requests().pop().unwrap().body;
        assert_eq!(body["response_format"]["json_schema"]["strict"], strict);
        assert_eq!(body["max_completion_tokens"], 2048);
        assert_eq!(body["reasoning_effort"], "none");
    }
}

#[test]
fn output_that_does_not_parse_is_never_a_result() {
    for text in [
        "",
        "Yes!",
        "{\"urgent\": tr",
        "{\"urgent\": \"Priya\"}",
        "{} {}",
    ] {
        let (rig, _server) = Rig::scripted(Provider::Auto, [Answer::text(text)]);
        let request = question().with_schema(verdict_schema());
        assert_eq!(
            rig.model().extract::<Verdict>(&request),
            Err(Error::Malformed)
        );
    }
}

#[test]
fn ollama_is_given_a_window_that_it_may_not_slide() {
    let (rig, server) = Rig::scripted(Provider::Auto, [Answer::text("Fine.")]);
    let model = rig.model();
    let room = model.prompt_chars(&Request::new("a test", "", ""));
    assert!((35_000..49_152).contains(&room), "{room}");
    let filled = |bytes| model.complete(&Request::new("a test", "", "a".repeat(bytes)));
    assert_eq!(filled(room + 1), Err(Error::TooLong));
    filled(room).unwrap();
    let [asked] = server.requests().try_into().unwrap();
    assert_eq!(asked.body["options"]["num_ctx"], 16_384);
    for field in ["truncate", "shift", "think"] {
        assert_eq!(asked.body[field], false);
    }
}

#[test]
fn the_caller_can_leave_a_stream_and_a_silent_server() {
    let (rig, server) = Rig::scripted(Provider::Auto, [Answer::text("a b"), Answer::Silence]);
    let left = rig
        .model()
        .stream(&question(), &mut |_| ControlFlow::Break(()));
    assert_eq!(left, Err(Error::Cancelled));
    let asked_twice = || server.requests().len() == 2;
    let model = rig.model().until(&asked_twice);
    assert_eq!(model.complete(&question()), Err(Error::Cancelled));
}
