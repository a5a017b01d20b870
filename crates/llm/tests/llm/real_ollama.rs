//! The real Ollama, through all three of its APIs. It starts once, as that takes seconds.

use testbed::Ollama;

use super::*;

fn story(max_tokens: u32) -> Request {
    Request {
        max_tokens,
        ..Request::new("a test", "", "Tell a long story about a fox.")
    }
}

#[test]
fn the_real_ollama_is_understood() {
    let ollama = Ollama::start().unwrap();
    is_found_by_itself_and_keeps_to_a_schema(&ollama);
    answers_in_the_other_dialects(&ollama);
    does_not_shorten_a_prompt(&ollama);
}

fn is_found_by_itself_and_keeps_to_a_schema(ollama: &Ollama) {
    let mut rig = Rig::at(Provider::Auto, ollama.url());
    // It would answer 400 if this reached a model that cannot think.
    rig.route.effort = Some(Effort::High);
    let about = rig.model().description().clone();
    assert_eq!((about.model.as_str(), about.context), (Ollama::MODEL, 8192));

    let (pieces, text) = rig.stream(&question().with_schema(verdict_schema()));
    let text = text.unwrap();
    assert_eq!(pieces.concat(), text);
    serde_json::from_str::<Verdict>(&text).unwrap();
    assert!(text.find("urgent") < text.find("about"), "{text}");

    assert_eq!(rig.model().complete(&story(1)), Err(Error::Truncated));
    assert_has(
        rig.model().complete(&question_with_tool()).unwrap_err(),
        "tools",
    );
    let blind = rig.llm.describe(&rig.options(), Role::Vision).unwrap_err();
    assert_eq!(blind.outlook(), Outlook::Absent);
    assert!(rig.ledger().is_empty());
}

fn answers_in_the_other_dialects(ollama: &Ollama) {
    // These APIs sample, so a copy of the model is made to take the likeliest words and stop early.
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("Modelfile");
    let stops = ["fox", " the", ",", "."].map(|stop| format!("PARAMETER stop \"{stop}\"\n"));
    let recipe = format!(
        "FROM {}\nPARAMETER top_k 1\n{}",
        Ollama::MODEL,
        stops.concat()
    );
    std::fs::write(&file, recipe).unwrap();
    ollama
        .run(&["create", "terse", "-f", file.to_str().unwrap()])
        .unwrap();

    for (provider, path) in [(Provider::Compatible, "/v1"), (Provider::Anthropic, "")] {
        let mut rig = Rig::at(provider, ollama.url() + path);
        rig.route.model = Some("terse".into());
        rig.route.effort = Some(Effort::Off);
        let reply = rig.model().complete(&story(200)).unwrap();
        assert!(
            !reply.text.is_empty() && reply.usage.input_tokens > 5,
            "{reply:?}"
        );
        assert_eq!(rig.model().complete(&story(1)), Err(Error::Truncated));
        rig.route.model = Some("absent".into());
        assert_has(rig.ask().unwrap_err(), "fast.model");
    }
}

fn does_not_shorten_a_prompt(ollama: &Ollama) {
    let mut rig = Rig::at(Provider::Auto, ollama.url());
    rig.route.model = Some(Ollama::MODEL.into());
    rig.route.context = Some(512);
    // Each digit is a token, so this passes for short enough and only Ollama can tell.
    let figures = Request {
        max_tokens: 8,
        ..Request::new("a test", "", "1234567890".repeat(100))
    };
    assert!(rig.model().prompt_chars(&figures) > 0);
    assert_eq!(rig.model().complete(&figures), Err(Error::TooLong));
}
