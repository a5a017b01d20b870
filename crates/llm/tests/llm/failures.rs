//! Servers that fail, and the limits on asking them again.

use super::*;

fn http(status: u16, error: serde_json::Value) -> Answer {
    Answer::Http(status, Vec::new(), json!({"error": error}).to_string())
}

fn wait_of(error: &Error) -> u64 {
    match error.outlook() {
        Outlook::Later(wait) => wait.as_secs_f64().round() as u64,
        other => panic!("{other:?}: {error}"),
    }
}

#[test]
fn a_passing_failure_is_tried_again() {
    for provider in SERVERS {
        let (cut, failure) = (Answer::Cut("Half ".into()), Answer::Failure("Half ".into()));
        for setback in [cut, failure, Answer::Garbled, brief(429), brief(529)] {
            let (rig, server) = Rig::scripted(provider, [setback, Answer::text("Whole.")]);
            assert_eq!(rig.ask().unwrap(), "Whole.", "{provider}");
            assert_eq!(server.requests().len(), 2);
        }
    }
}

#[test]
fn text_that_was_shown_is_not_shown_twice_and_is_no_reply() {
    for provider in SERVERS {
        let (rig, server) = Rig::scripted(provider, [Answer::Cut("Half of it".into())]);
        let (pieces, reply) = rig.stream(&question());
        assert_eq!(pieces.concat(), "Half of it", "{provider}");
        assert_has(reply.unwrap_err(), "broke off");
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn truncation_and_refusal_are_final_but_not_held_against_the_server() {
    for provider in SERVERS {
        for (answer, expected) in [
            (Answer::Truncated("So far".into()), Error::Truncated),
            (Answer::Refusal, Error::Refused),
            (
                http(400, json!("prompt is too long: 9 > 8")),
                Error::TooLong,
            ),
        ] {
            let (rig, server) = Rig::scripted(provider, [answer]);
            for _ in 0..5 {
                assert_eq!(rig.ask().as_ref(), Err(&expected), "{provider}");
            }
            assert_eq!(expected.outlook(), Outlook::Never);
            assert_eq!(server.requests().len(), 5);
        }
    }
}

#[test]
fn attempts_are_bounded() {
    let (rig, server) = Rig::scripted(Provider::Groq, [brief(503)]);
    assert_has(rig.ask().unwrap_err(), "HTTP 503");
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_long_hint_is_passed_on_and_kept_to() {
    let in_body = http(429, json!({"details": [{"retryDelay": "600.1s"}]}));
    let in_header = SERVERS.map(|provider| (provider, Answer::too_many_requests(600)));
    for (provider, answer) in in_header.into_iter().chain([(Provider::Gemini, in_body)]) {
        let (rig, server) = Rig::scripted(provider, [answer]);
        assert_eq!(wait_of(&rig.ask().unwrap_err()), 600, "{provider}");
        assert!(wait_of(&rig.ask().unwrap_err()) <= 600);
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_spent_quota_is_not_tried_again() {
    let daily = json!([{"violations": [{"quotaId": "RequestsPerDay"}]}, {"retryDelay": "1s"}]);
    for answer in [
        http(429, json!({"code": "insufficient_quota"})),
        http(
            429,
            json!({"message": "Rate limit reached on tokens per day (TPD)"}),
        ),
        http(429, json!({"details": daily})),
        http(400, json!({"message": "Your credit balance is too low"})),
        Answer::status(402),
    ] {
        let (rig, server) = Rig::scripted(Provider::Groq, [answer]);
        assert_eq!(wait_of(&rig.ask().unwrap_err()), 3600);
        assert_has(rig.ask().unwrap_err(), "quota");
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_refused_key_is_never_sent_again_but_a_new_one_is() {
    for provider in SERVERS {
        let (mut rig, server) = Rig::scripted(provider, [Answer::status(401), Answer::text("Hi")]);
        for _ in 0..3 {
            assert_eq!(rig.ask().unwrap_err().outlook(), Outlook::NeedsUser);
        }
        assert_eq!(server.requests().len(), 1, "{provider}");
        rig.route.key = Some(Secret("sk-new".into()));
        assert_eq!(rig.ask().unwrap(), "Hi");
    }
}

#[test]
fn a_server_that_keeps_failing_is_left_alone() {
    let no = Answer::Http(500, vec![("x-should-retry", "false".into())], String::new());
    let (rig, server) = Rig::scripted(Provider::Anthropic, [no]);
    let model = rig.model();
    let waits = [(); 3].map(|()| wait_of(&model.complete(&question()).unwrap_err()));
    assert_eq!(waits, [10, 10, 30]);
    assert!(model.complete(&question()).is_err());
    assert_eq!(server.requests().len(), 3);
    rig.llm.forget_failures();
    assert!(rig.ask().is_err());
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_silent_server_is_given_up_on() {
    let (rig, _server) = Rig::scripted(Provider::Compatible, [Answer::Silence]);
    let request = Request {
        timeout: Duration::from_millis(1),
        ..question()
    };
    assert_has(rig.model().complete(&request).unwrap_err(), "in time");
}

#[test]
fn neither_key_nor_prompt_follows_a_redirect() {
    let elsewhere = ModelServer::answering([Answer::text("Caught.")]).unwrap();
    for (provider, status) in SERVERS.into_iter().zip([301, 302, 307, 308]) {
        let location = ("location", elsewhere.url() + "/api/chat");
        let redirect = Answer::Http(status, vec![location], String::new());
        let (rig, _server) = Rig::scripted(provider, [redirect]);
        assert_has(rig.ask().unwrap_err(), "redirects");
    }
    assert!(elsewhere.all_requests().is_empty());
}

#[test]
fn an_error_repeats_nothing_that_the_server_quotes() {
    for status in [200, 400, 401, 403, 404, 422] {
        let quoted = json!({"message": format!("{KEY} {PROMPT}"), "type": KEY, "code": 400});
        let (rig, _server) = Rig::scripted(Provider::Groq, [http(status, quoted)]);
        let error = rig.ask().unwrap_err();
        let told = format!("{error} {error:?}");
        assert!(
            !told.contains("secret") && !told.contains("Priya"),
            "{told}"
        );
    }
}

#[test]
fn the_budget_stops_paid_models_and_counts_cut_replies() {
    let answers = [Answer::text("Hi"), Answer::Cut("Half of it".into())];
    let (mut rig, server) = Rig::scripted(Provider::Groq, answers);
    rig.daily_tokens = Some(200);
    rig.ask().unwrap();
    assert_eq!(rig.spent(), 120);
    let error = rig.ask().unwrap_err();
    assert!(matches!(error, Error::Budget { .. }), "{error}");
    assert!(rig.spent() > 120 && wait_of(&error) <= 25 * 3600);
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_local_model_costs_nothing() {
    let (mut rig, _server) = Rig::scripted(Provider::Auto, [Answer::text("Hi")]);
    rig.daily_tokens = Some(1);
    rig.ask().unwrap();
    assert_eq!(rig.spent(), 0);
}
