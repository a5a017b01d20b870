//! Which model is taken, and what may leave the machine.

use hearken_llm::RECOMMENDED;

use super::*;

fn model(name: &str, gigabytes: u64, capabilities: &[&'static str]) -> Installed {
    Installed {
        bytes: gigabytes * 1_000_000_000,
        capabilities: capabilities.into(),
        ..Installed::named(name)
    }
}

fn forwarded(name: &str) -> Installed {
    Installed {
        remote_host: Some("https://hosted.example".into()),
        ..Installed::named(name)
    }
}

#[test]
fn no_model_is_a_normal_state() {
    let (rig, server) = Rig::scripted(Provider::Auto, [Answer::text("Hi")]);
    let off = rig.llm.describe(&LlmOptions::default(), Role::Fast);
    assert_eq!(off, Err(Error::Off(Role::Fast)));
    server.install([model("embedder", 1, &["embedding"]), forwarded("big")]);
    let error = rig.ask().unwrap_err();
    assert_eq!(error.outlook(), Outlook::Absent);
    assert_has(error, RECOMMENDED);

    // Nothing can listen on port 0.
    let absent = Rig::at(Provider::Auto, "http://127.0.0.1:0");
    assert_eq!(absent.ask().unwrap_err().outlook(), Outlook::Absent);
    let named = Rig::at(Provider::Ollama, "http://127.0.0.1:0");
    assert!(matches!(named.ask(), Err(Error::Busy { .. })));
}

#[test]
fn the_best_modest_local_model_is_taken() {
    let (rig, server) = Rig::scripted(Provider::Auto, [Answer::text("Hi")]);
    let chosen = |role| rig.llm.describe(&rig.options(), role).unwrap();
    server.install([
        model("huge", 40, &["completion", "tools", "vision"]),
        model("base", 9, &["completion"]),
        model("good", 5, &["completion", "tools"]),
        model("small", 1, &["completion", "tools", "vision"]),
        forwarded("hosted"),
    ]);
    assert_eq!(
        chosen(Role::Fast).to_string(),
        "good through ollama, on this machine"
    );
    assert_eq!(chosen(Role::Vision).model, "small");
    assert!(
        server
            .all_requests()
            .iter()
            .all(|asked| asked.body["model"] != "hosted")
    );
    assert_has(
        rig.model().complete(&question_with_image()).unwrap_err(),
        "see images",
    );

    let mut steps = Vec::new();
    let mut note = |done, total| {
        steps.push((done, total));
        ControlFlow::Continue(())
    };
    rig.llm
        .pull(&rig.options(), RECOMMENDED, &mut note)
        .unwrap();
    assert_eq!(steps, [(0, 0), (0, 90), (90, 90), (100, 100)]);
    assert_eq!(chosen(Role::Fast).model, RECOMMENDED);
    assert_eq!(rig.llm.installed(&rig.options()).unwrap().len(), 6);
    let [download] = rig.ledger().try_into().unwrap();
    assert_has(download, RECOMMENDED);
}

#[test]
fn a_forwarded_model_needs_consent_and_goes_on_record() {
    for name in ["alias", "not-installed:120b-cloud"] {
        let (mut rig, server) = Rig::scripted(Provider::Auto, [brief(503), Answer::text("Hi")]);
        server.install([forwarded("alias:latest")]);
        rig.route.model = Some(name.into());
        assert_has(rig.ask().unwrap_err(), "fast.provider");
        assert!(server.requests().is_empty());

        rig.route.provider = Provider::Ollama;
        assert!(!rig.model().description().local);
        rig.ask().unwrap();
        let [first, second] = rig.ledger().try_into().unwrap();
        assert_has(first, "36 bytes of text, for a test: 503");
        assert!(second.starts_with("https://") && !second.contains("Priya"));
        assert_eq!(rig.spent(), 120);

        rig.books.full.store(true, Ordering::SeqCst);
        assert_has(rig.ask().unwrap_err(), "could not be recorded");
        assert_eq!(server.requests().len(), 2);
    }
}

#[test]
fn what_is_wrong_with_the_settings_is_said_before_anything_is_sent() {
    let groq = Provider::Groq.usual_address().unwrap();
    for (provider, address, model, remedy) in [
        (
            Provider::Auto,
            "http://other.invalid",
            None,
            "fast.provider",
        ),
        (Provider::Compatible, "", None, "fast.url"),
        (Provider::Groq, groq, None, "fast.model"),
        (Provider::Groq, groq, Some("any"), "GROQ_API_KEY"),
        (Provider::Claude, "claude", None, "PATH"),
    ] {
        let mut rig = Rig::at(provider, address);
        // A full ledger lets nothing out, whatever else goes wrong.
        rig.books.full.store(true, Ordering::SeqCst);
        rig.route.model = model.map(Into::into);
        let error = rig.try_model().err().unwrap();
        assert_eq!(error.outlook(), Outlook::NeedsUser);
        assert_has(error, remedy);
    }
}

#[test]
fn nothing_goes_beyond_loopback_unrecorded() {
    let mut rig = Rig::at(Provider::Compatible, "https://service.invalid/v1");
    rig.route.model = Some("any".into());
    rig.books.full.store(true, Ordering::SeqCst);
    assert!(!rig.model().description().local);
    assert_has(rig.ask().unwrap_err(), "could not be recorded");
}

#[test]
fn loopback_is_not_reached_through_a_proxy() {
    // The variables are read once for the process, so another test is run under them.
    let proxy = ModelServer::answering([Answer::status(502)]).unwrap();
    let run = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "failures::a_local_model_costs_nothing"])
        .env_clear()
        .envs(["ALL_PROXY", "HTTP_PROXY"].map(|name| (name, proxy.url())))
        .output();
    assert_has(String::from_utf8_lossy(&run.unwrap().stdout), " 1 passed");
    assert!(proxy.all_requests().is_empty());
}
