//! The pill, worked with the real pointer and keys.

use std::time::Duration;

use testbed::eventually;

use super::*;

fn started(desktop: &Desktop, product: Product) -> Result<(Product, Pill<'_>)> {
    let product = desktop.serve(product)?.with("HEARKEN_LANGUAGE", "en");
    // Whatever the time of day, no reminder gets in the way.
    let product = product.with("HEARKEN_REVIEW_HOUR", "24");
    product.json(&["start"])?;
    let pill = Pill::find(desktop)?;
    pill.wait_for("Idle")?;
    Ok((product, pill))
}

fn until_placed(pill: &Pill, is_right: impl Fn([i32; 4]) -> bool) -> Result<()> {
    let outcome = eventually("its place", || Ok(is_right(pill.area()?).then_some(())));
    outcome.map_err(|_| anyhow::anyhow!("it is at {:?}", pill.area()))
}

#[test]
fn it_stays_on_top_never_takes_focus_and_draws_nothing_at_rest() -> Result<()> {
    let (mut desktop, product) = (Desktop::start()?, hearken());
    desktop.launch("xev", &["-geometry", "1280x800+0+0"])?;
    let other = desktop.input("search --sync --onlyvisible --name ^Event.Tester$")?;
    let (product, pill) = started(&desktop, product)?;
    desktop.input(&format!(
        "windowraise {other} windowactivate --sync {other}"
    ))?;
    pill.press("Mode: Ambient")?;
    until(&product, &["mode"], "mode", &["transcribe"])?;
    assert_eq!(desktop.input("getwindowfocus")?, other);

    desktop.input("mousemove 20 500")?;
    until_placed(&pill, |[_, _, _, height]| height == 66)?;
    let redraws = pill.redraws()?;
    redraws.settle(Duration::from_secs(3))?;
    product.json(&["mode", "code"])?;
    assert!(redraws.next(Duration::from_secs(60))?.is_some());
    Ok(())
}

#[test]
fn the_notch_opens_by_hover_pull_and_shortcut() -> Result<()> {
    let desktop = Desktop::start()?;
    desktop.input("mousemove 20 500")?;
    let (product, pill) = started(&desktop, hearken())?;
    until_placed(&pill, |[left, top, width, _]| {
        (left + width / 2, top) == (640, 0)
    })?;
    desktop.input("mousemove 600 15")?;
    pill.wait_for("New session")?;
    desktop.input("mousemove 20 500")?;
    pill.wait_until_gone("New session")?;

    pill.drag("Idle", [0, 90])?;
    desktop.input("mousemove 20 500")?;
    pill.press("Settings")?;
    pill.press("Light")?;
    pill.press("Solid")?;
    product.wait_until(|product| {
        Ok([setting(product, "ui.theme"), setting(product, "pill.style")] == ["light", "solid"])
    })?;
    pill.drag("Theme", [0, -60])?;
    pill.wait_until_gone("Theme")?;

    desktop.input("mousemove 20 500 key ctrl+alt+super+n")?;
    pill.press("Dashboard")?;
    desktop.opened("/?token=")?;
    product.json(&["notch"])?;
    pill.wait_until_gone("New session")
}

#[test]
fn dragged_it_snaps_to_an_edge_and_is_there_again_after_a_crash_or_a_restart() -> Result<()> {
    let desktop = Desktop::start()?;
    let (product, pill) = started(&desktop, hearken())?;
    pill.drag("Idle", [520, 230])?;
    let is_at_the_right =
        |[left, top, width, _]: [i32; 4]| left + width == 1272 && (200..260).contains(&top);
    until_placed(&pill, is_at_the_right)?;
    until(
        &product,
        &["config", "get", "pill.edge"],
        "value",
        &["right"],
    )?;

    product.kill(product.processes()?[1])?;
    eventually("its end", || Ok(pill.area().err()))?;
    until_placed(&Pill::find(&desktop)?, is_at_the_right)?;
    product.json(&["stop"])?;
    eventually("its end", || Ok(pill.area().err()))?;
    product.json(&["start"])?;
    until_placed(&Pill::find(&desktop)?, is_at_the_right)
}

#[test]
fn a_spoken_to_do_shows_as_words_and_then_as_a_toast() -> Result<()> {
    let (desktop, sound) = (Desktop::start()?, SoundServer::start()?);
    let (product, pill) = started(&desktop, sound.serve(hearken()))?;
    desktop.input("key ctrl+alt+super+m")?;
    until_microphone(&product, "listening")?;
    pill.wait_for("Switch the microphone off")?;
    let mut speaker = sound.play(&[pause(300), say(REMINDER), pause(1500)].concat())?;
    pill.wait_for("New to-do, due tomorrow")?;
    pill.press("Keep")?;
    desktop.input("key ctrl+alt+super+2")?;
    pill.wait_for("Mode: Transcribe")?;
    assert!(pill.shows(REMINDER));
    until(&product, &["tasks"], "kept", &["true"])?;
    pill.wait_until_gone(REMINDER)?;
    speaker.wait()?;

    sound.control(&["set-source-mute", "mic", "1"])?;
    pill.wait_for("No sound")?;
    pill.press("Switch the microphone off")?;
    until_microphone(&product, "off")?;
    pill.wait_for("Idle")
}

#[test]
fn only_what_is_the_users_own_or_asked_for_interrupts() -> Result<()> {
    let desktop = Desktop::start()?;
    let (product, pill) = started(&desktop, hearken())?;
    speak_to(&product, &say("Peter will send the report on Friday."));
    tell(&product, AT, "I need to buy stamps.", &[]);
    assert_ne!(column(&product, &["tasks"], "shelf"), ["todo", "todo"]);
    assert_eq!(product.json(&["tasks"])?.len(), 2);
    suggest(&product, "Rotate the keys")?;
    pill.wait_for("Another program asks")?;
    assert!(
        !pill.shows(" more") && !pill.shows("New to-do"),
        "{:?}",
        pill.names()
    );
    pill.press("Approve")?;
    product
        .wait_until(|product| Ok(column(product, &["tasks"], "kept").contains(&"true".into())))?;

    testbed::write_wav(&product.file("memo.wav"), &say(REMARK))?;
    product.json(&["import", "memo.wav"])?;
    pill.wait_for("memo.wav")?;
    pill.press("Open")?;
    desktop.opened("/timeline/").map(drop)
}

#[test]
fn what_comes_up_while_the_user_is_away_waits_for_review() -> Result<()> {
    let desktop = Desktop::start()?;
    let (product, pill) = started(&desktop, hearken().with("HEARKEN_AWAY_SECONDS", "5"))?;
    std::thread::sleep(Duration::from_secs(5));
    speak_to(&product, &say(REMINDER));
    until(&product, &["tasks"], "shelf", &["review"])?;
    assert!(!pill.shows("New to-do") && !pill.shows("Your review"));
    desktop.input("mousemove 20 500")?;
    pill.wait_for("1 suggestion to look over")?;
    pill.press("Review")?;
    desktop.opened("/review?token=").map(drop)
}

#[test]
fn tasks_mode_lists_and_approves_in_place() -> Result<()> {
    let desktop = Desktop::start()?;
    let (product, pill) = started(&desktop, hearken())?;
    product.json(&["tasks", "add", "Pay the rent"])?;
    tell(
        &product,
        &jiff::Timestamp::now().to_string(),
        "I need to buy stamps.",
        &[],
    );
    desktop.input("key ctrl+alt+super+4")?;
    pill.press("Approve Buy stamps")?;
    until(&product, &["tasks"], "kept", &["true", "true"])?;
    pill.press("Complete Pay the rent")?;
    desktop.input("sleep 0.15 click 1")?;
    until(&product, &["tasks"], "title", &["Buy stamps"])?;
    pill.wait_until_gone("Pay the rent")?;
    assert_eq!(column(&product, &["tasks"], "title"), ["Buy stamps"]);
    Ok(())
}

#[test]
fn a_session_is_set_up_paused_and_ended() -> Result<()> {
    let (desktop, sound) = (Desktop::start()?, SoundServer::start()?);
    let (product, pill) = started(&desktop, sound.serve(hearken()))?;
    product.json(&["projects", "add", "--key", "apollo"])?;
    tell(&product, AT, MEETING, &[]);
    product.json(&["notch"])?;
    for button in [
        "New session",
        "Project: apollo",
        "Who is there: Ana",
        "Start, and listen",
    ] {
        pill.press(button)?;
    }
    until_microphone(&product, "listening")?;
    let session = product.json(&["session"])?.pop().unwrap();
    assert_eq!(
        (&session["project"], &session["people"]),
        (&json!("apollo"), &json!(["Ana"]))
    );
    pill.press("Pause")?;
    pill.wait_for("Paused")?;
    until(&product, &["session"], "state", &["ended", "paused"])?;
    pill.press("Resume")?;
    until_microphone(&product, "listening")?;
    pill.press("End the session")?;
    until(&product, &["session"], "state", &["ended", "ended"])?;
    until_microphone(&product, "off")
}

#[test]
fn listening_in_a_terminal_shows_too() -> Result<()> {
    let (desktop, sound) = (Desktop::start()?, SoundServer::start()?);
    let product = desktop.serve(sound.serve(hearken()))?;
    let _listening = product.spawn(&["listen"])?;
    Pill::find(&desktop)?.wait_for("Switch the microphone off")
}
