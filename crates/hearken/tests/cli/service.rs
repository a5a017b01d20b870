//! A hosted transcription service, played by a scripted server on loopback.

use std::sync::mpsc::{self, Receiver};

use tiny_http::{Response, Server};

use super::*;

/// Returns Hearken set up to use a service with one fixed answer, and the requests that it gets.
fn with_service(status: u16, body: &'static str) -> (Product, Receiver<String>) {
    let server = Server::http("127.0.0.1:0").unwrap();
    let product = hearken().with("SOME_KEY", "secret-123");
    product
        .json(&[
            "config",
            "set",
            "service.url",
            &format!("http://{}/v1/", server.server_addr()),
        ])
        .unwrap();
    product
        .json(&["config", "set", "service.key_variable", "SOME_KEY"])
        .unwrap();
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let headers: Vec<_> = request.headers().iter().map(ToString::to_string).collect();
            let mut text = format!("{} {}\n", request.url(), headers.join("\n")).into_bytes();
            request.as_reader().read_to_end(&mut text).unwrap();
            sender.send(String::from_utf8_lossy(&text).into()).unwrap();
            request
                .respond(Response::from_string(body).with_status_code(status))
                .unwrap();
        }
    });
    (product, requests)
}

fn listen_to_two_sentences(product: &Product) -> Vec<Value> {
    let mut listening = product.spawn(&["listen", "-", "--language", "en"]).unwrap();
    listening
        .feed(&[pause(3000), say(REMARK), pause(3000), say(REMINDER)].concat())
        .unwrap();
    listening.finish().unwrap()
}

#[test]
fn only_speech_is_sent_and_every_request_is_on_record() {
    let (product, requests) = with_service(200, r#"{"text": " From afar."}"#);
    assert_eq!(
        heard(&listen_to_two_sentences(&product)),
        "from afar. from afar."
    );
    let requests: Vec<_> = requests.try_iter().collect();
    assert_eq!(requests.len(), 2);
    for part in [
        "/v1/audio/transcriptions ",
        "Bearer secret-123",
        "\r\n\r\nwhisper-1\r\n",
        "\r\n\r\nen\r\n",
        "filename=\"speech.wav\"",
        "WAVEfmt",
    ] {
        assert_has(&requests[0], part);
    }
    let record = product.json(&["privacy"]).unwrap();
    let sent: Vec<_> = record
        .iter()
        .filter(|entry| entry["what"].as_str().unwrap().ends_with("s of audio"))
        .collect();
    assert_eq!((sent.len(), &sent[0]["outcome"]), (2, &"200 OK".into()));
    assert!(!format!("{record:?}").contains("secret"));
}

#[test]
fn when_it_fails_the_local_model_takes_over_and_it_is_left_alone() {
    for (status, body) in [
        (401, "{}"),
        (429, "{}"),
        (500, ""),
        (307, ""),
        (200, "<html>"),
    ] {
        let (product, requests) = with_service(status, body);
        let text = heard(&listen_to_two_sentences(&product));
        assert!(
            text.contains("question") && text.contains("doctor"),
            "{status}: {text}"
        );
        assert_eq!(requests.try_iter().count(), 1, "{status}");
    }
}

#[test]
fn nothing_is_sent_when_kept_to_the_embedded_tier() {
    let (product, requests) = with_service(200, r#"{"text": "From afar."}"#);
    assert_has(
        &heard(&listen_to_two_sentences(
            &product.with("HEARKEN_LLM", "off"),
        )),
        "question",
    );
    assert_eq!(requests.try_iter().count(), 0);
}

#[test]
fn unsetting_it_stops_a_stream_that_is_under_way_from_sending() {
    let (product, requests) = with_service(200, r#"{"text": "From afar."}"#);
    let mut listening = product.spawn(&["listen", "-"]).unwrap();
    listening.wait_for("ready").unwrap();
    product.json(&["config", "unset", "service.url"]).unwrap();
    listening.feed(&say(REMARK)).unwrap();
    assert_has(&heard(&listening.finish().unwrap()), "question");
    assert_eq!(requests.try_iter().count(), 0);
}
