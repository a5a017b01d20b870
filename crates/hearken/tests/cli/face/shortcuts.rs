//! Shortcuts that reach the desktop, and replies that reach the loudspeaker.

use std::sync::{Arc, Mutex};

use testbed::{Answer, ModelServer, eventually, write_wav};

use super::*;

fn reply(product: &Product, request: &str) -> String {
    testbed::text_of(&product.json(&["do", request]).unwrap(), "reply")
}

/// No real player runs here without a file to play and a window, so this one is scripted.
struct Player(Arc<Mutex<Vec<String>>>);

#[zbus::interface(name = "org.mpris.MediaPlayer2.Player")]
impl Player {
    fn pause(&self) {
        self.0.lock().unwrap().push("pause".into());
    }

    fn next(&self) {
        self.0.lock().unwrap().push("next".into());
    }

    #[zbus(property)]
    fn volume(&self) -> f64 {
        0.5
    }

    #[zbus(property)]
    fn set_volume(&mut self, volume: f64) {
        self.0.lock().unwrap().push(volume.to_string());
    }
}

#[test]
fn the_volume_the_player_and_apps_obey() -> Result<()> {
    let (desktop, sound, calls) = (Desktop::start()?, SoundServer::start()?, Arc::default());
    let product = desktop.serve(sound.serve(hearken()))?;
    let apps = product.file("data/applications");
    let product = product.with("XDG_DATA_HOME", apps.parent().unwrap());
    reply(&product, "set the volume to 40 percent");
    assert_eq!(reply(&product, "a bit louder please"), "Volume 50 percent.");
    assert_has(&sound.ask(&["get-sink-volume", "speaker"])?, " 50%");
    reply(&product, "mute the sound");
    assert_has(&sound.ask(&["get-sink-mute", "speaker"])?, "yes");

    assert_has(
        &refusal(&product, 1, &["do", "pause the music"]),
        "no player is running",
    );
    let bus = desktop.bus()?;
    bus.object_server()
        .at("/org/mpris/MediaPlayer2", Player(Arc::clone(&calls)))?;
    bus.request_name("org.mpris.MediaPlayer2.test")?;
    ["pause the music", "skip this song", "turn the music down"]
        .iter()
        .for_each(|request| drop(reply(&product, request)));
    assert_eq!(*calls.lock().unwrap(), ["pause", "next", "0.4"]);

    std::fs::create_dir_all(&apps)?;
    std::fs::write(
        apps.join("notes.desktop"),
        "[Desktop Entry]\nType=Application\nName=Notes\nExec=xterm -class Notes -title Jotter\n",
    )?;
    assert_eq!(reply(&product, "could you open notes"), "Opening Notes.");
    desktop.focus("Jotter")?;
    assert_eq!(reply(&product, "quit notes"), "Closing Notes.");
    eventually("its end", || {
        Ok(desktop.input("search --name Jotter").err())
    })?;
    assert_has(
        &refusal(&product, 1, &["do", "open Photoshop"]),
        "no app is called Photoshop",
    );
    reply(&product, "go to example.org");
    desktop.opened("https://example.org").map(drop)
}

#[test]
fn a_timer_and_a_reminder_ring_after_a_restart() -> Result<()> {
    let desktop = Desktop::start()?;
    let product = desktop.serve(hearken())?.with("HEARKEN_REVIEW_HOUR", "24");
    assert_eq!(reply(&product, "set a timer"), "For how long?");
    assert_eq!(reply(&product, "three seconds"), "Timer set for 3 seconds.");
    product.kill(product.processes()?[0])?;
    std::thread::sleep(std::time::Duration::from_secs(3));
    product.json(&["start"])?;
    let pill = Pill::find(&desktop)?;
    pill.wait_for("Your timer for 3 seconds is up")?;
    pill.press("Close the toast")?;

    let earlier = (jiff::Timestamp::now() - jiff::SignedDuration::from_mins(11)).to_string();
    product.json(&[
        "do",
        "remind me in ten minutes to stretch",
        "--at",
        &earlier,
    ])?;
    pill.press("Done")?;
    until(&product, &["tasks", "list", "--all"], "status", &["done"])
}

#[test]
fn each_local_voice_can_be_understood_and_a_failing_service_gives_way() -> Result<()> {
    let (sound, server) = (
        SoundServer::start()?,
        ModelServer::answering([Answer::status(401)])?,
    );
    for engine in ["system", "piper", "openai"] {
        let product = server
            .serve(sound.serve(hearken()))
            .with("HEARKEN_VOICE_ENGINE", engine)
            .with("HEARKEN_VOICE_URL", server.url());
        let (mut loudspeaker, mut saying) = (sound.overhear()?, product.spawn(&["say", REMARK])?);
        write_wav(&product.file("said.wav"), &loudspeaker.record()?)?;
        saying.finish()?;
        assert_has(
            &printed(&product, &["transcribe", "said.wav", "--language", "en"]),
            "interesting question",
        );
        let sent = column(&product, &["privacy"], "what");
        assert_eq!(
            sent.iter().any(|what| what.contains("to be spoken")),
            engine == "openai"
        );
    }
    Ok(())
}

#[test]
fn it_answers_aloud_never_answers_itself_and_stops_when_told() -> Result<()> {
    let story = "The children are playing in the garden. ".repeat(40);
    let server = ModelServer::answering([
        Answer::text("Hey Jarvis is my name. What time is it where you are?"),
        Answer::text(story),
    ])?;
    let sound = SoundServer::start()?;
    // The microphone hears the loudspeaker.
    sound.control(&["set-default-sink", "room"])?;
    let product = server
        .serve(sound.serve(hearken()))
        .with("HEARKEN_LANGUAGE", "en");
    let mut listening = product.spawn(&["listen"])?;
    listening.wait_for("ready")?;
    let speak = |text| {
        sound
            .play(&[pause(300), say(text), pause(1200)].concat())?
            .wait()
            .map_err(anyhow::Error::from)
    };
    let until_speaking = |is_so| {
        product.wait_until(|product| Ok((product.status()?["activity"] == "speaking") == is_so))
    };

    speak("Hey Jarvis, what is your name?")?;
    until_speaking(true)?;
    until_speaking(false)?;
    std::thread::sleep(std::time::Duration::from_secs(4));
    sound.control(&["set-default-sink", "speaker"])?;
    speak("Can you tell me a story?")?;
    until_speaking(true)?;
    let began = std::time::Instant::now();
    speak("Please stop talking.")?;
    until_speaking(false)?;
    assert!(began.elapsed().as_secs() < 60, "it told the whole story");

    listening.interrupt()?;
    let events = listening.wait()?;
    assert_eq!(
        ["wake", "reply", "utterance"].map(|kind| of_type(&events, kind).len()),
        [1, 2, 0],
        "{events:?}"
    );
    assert_has(&server.requests()[1].text(), "is my name");
    Ok(())
}

#[test]
fn the_dashboard_keeps_the_dictionary_and_corrects_a_line() -> Result<()> {
    let product = hearken();
    tell(
        &product,
        AT,
        "Ana: So, um, I need to call call prayer tomorrow.",
        &[],
    );
    let browser = Browser::open(&product)?;
    browser.go("/timeline/1")?;
    browser.wait_for(".line", "So, I need to call prayer tomorrow.")?;
    browser.go("/pipeline/1")?;
    browser.click("Correct")?;
    browser.fill("What was said", "I need to call Priya tomorrow.")?;
    browser.click("Save")?;
    until(&product, &["tasks"], "title", &["Call Priya"])?;
    browser.click("Dictation")?;
    browser.wait_for("#terms", "Priya")?;
    browser.click("Add a word")?;
    browser.fill("As it is written", "kubectl")?;
    browser.click("Add")?;
    until(&product, &["dictionary"], "written", &["kubectl", "Priya"])
}
