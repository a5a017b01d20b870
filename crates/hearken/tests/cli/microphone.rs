//! Listening to a real sound server's virtual microphone.

use testbed::SoundServer;

use super::*;

fn speak_into(server: &SoundServer, text: &str) {
    server
        .play(&[pause(300), say(text), pause(1500)].concat())
        .unwrap()
        .wait()
        .unwrap();
}

fn wait_for_state(product: &Product, field: &str, value: &str) {
    product
        .wait_until(|product| Ok(product.status()?["senses"]["microphone"][field] == value))
        .unwrap();
}

fn wait_for_hit(product: &Product, word: &str) {
    product
        .wait_until(|product| Ok(!product.json(&["search", word])?.is_empty()))
        .unwrap();
}

#[test]
fn a_to_do_spoken_into_the_microphone_is_found_afterwards() {
    let server = SoundServer::start().unwrap();
    let product = server.serve(hearken());
    let mut listening = product.spawn(&["listen", "--at", AT]).unwrap();
    listening.wait_for("ready").unwrap();
    speak_into(&server, REMINDER);
    listening.wait_for("task").unwrap();
    listening.interrupt().unwrap();
    listening.wait().unwrap();
    assert_eq!(
        product.status().unwrap()["senses"]["microphone"]["state"],
        "off"
    );

    product.json(&["stop"]).unwrap();
    let task = &product.json(&["tasks", "list"]).unwrap()[0];
    assert_eq!(
        (&task["title"], &task["due"]),
        (&"Call the doctor".into(), &"2027-03-04".into())
    );
    assert_eq!(
        product.json(&["search", "doctor"]).unwrap()[0]["source"],
        "microphone"
    );
}

#[test]
fn ctrl_c_lets_the_sentence_finish() {
    let server = SoundServer::start().unwrap();
    let product = server.serve(hearken());
    let mut listening = product.spawn(&["listen"]).unwrap();
    listening.wait_for("ready").unwrap();
    let mut speaker = server
        .play(&say(
            "I think this is a very interesting question for the children",
        ))
        .unwrap();
    listening.wait_for("partial").unwrap();
    listening.interrupt().unwrap();
    assert_has(&heard(&listening.wait().unwrap()), "for the children");
    speaker.wait().unwrap();
}

#[test]
fn a_restarted_sound_server_is_survived_and_shown_as_a_gap() {
    let mut server = SoundServer::start().unwrap();
    let product = server.serve(hearken());
    product.json(&["start", "--listen"]).unwrap();
    server.kill().unwrap();
    wait_for_state(&product, "state", "lost");
    server.revive().unwrap();
    wait_for_state(&product, "device", "Desk");
    speak_into(&server, REMARK);
    wait_for_hit(&product, "question");
    let events = product.json(&["events"]).unwrap();
    assert_eq!(
        (&events[0]["type"], &events[0]["cause"]),
        (&"gap".into(), &"microphone".into())
    );
}

#[test]
fn a_stream_of_zeros_is_not_called_listening() {
    let server = SoundServer::start().unwrap();
    let product = server.serve(hearken());
    product.json(&["start", "--listen"]).unwrap();
    wait_for_state(&product, "state", "silent");
    let mut room = server.play(&pause(60_000)).unwrap();
    wait_for_state(&product, "state", "listening");
    room.kill().unwrap();
    room.wait().unwrap();
}

#[test]
fn a_headset_is_used_only_on_request_and_may_come_and_go() {
    let server = SoundServer::start().unwrap();
    let product = server.serve(hearken());
    let properties = "source_properties=\"device.description=Headset device.bus=bluetooth\"";
    server
        .control(&["load-module", "module-null-source", "source_name=headset"])
        .unwrap();
    server
        .control(&[
            "load-module",
            "module-virtual-source",
            "source_name=bt",
            "master=headset",
            properties,
        ])
        .unwrap();
    server.control(&["set-default-source", "bt"]).unwrap();
    assert_eq!(
        product.json(&["start", "--listen"]).unwrap()[0]["senses"]["microphone"]["device"],
        "Desk"
    );

    product
        .json(&["config", "set", "microphones", "bt, desk"])
        .unwrap();
    product.json(&["start"]).unwrap();
    assert_ne!(
        product.status().unwrap()["senses"]["microphone"]["device"],
        "Desk"
    );
    server
        .control(&["unload-module", "module-virtual-source"])
        .unwrap();
    wait_for_state(&product, "device", "Desk");
}

#[test]
fn start_restores_the_microphone_and_other_commands_do_not() {
    let server = SoundServer::start().unwrap();
    let product = server.serve(hearken());
    let state = |command: &[&str]| {
        product.json(command).unwrap()[0]["senses"]["microphone"]["state"].clone()
    };
    assert_eq!(state(&["start", "--listen"]), "listening");
    product.json(&["stop"]).unwrap();
    product.json(&["tasks", "list"]).unwrap();
    assert_eq!(state(&["status"]), "off");
    assert_eq!(state(&["start"]), "listening");

    assert_eq!(state(&["pause"]), "paused");
    speak_into(&server, REMINDER);
    assert_eq!(state(&["resume"]), "listening");
    speak_into(&server, REMARK);
    wait_for_hit(&product, "question");
    assert!(product.json(&["search", "doctor"]).unwrap().is_empty());
}

#[test]
fn with_no_sound_server_it_says_what_to_do() {
    assert_has(
        &refusal(&hearken(), 1, &["listen"]),
        "no sound server is running; start",
    );
}
