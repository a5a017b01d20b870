//! The settings page, keys, and the first-run guide.

use super::*;

#[test]
fn the_look_follows_the_settings_at_once() -> Result<()> {
    let product = hearken();
    let browser = Browser::open(&product)?;
    let style = |name: &str, value: &str| {
        browser.wait_until(&format!(
            "getComputedStyle(document.querySelector('.primary')).{name} === '{value}'"
        ))
    };
    browser.click("Settings")?;
    browser.darken(true)?;
    style("backgroundColor", "rgb(165, 168, 255)")?;
    browser.fill("Theme", "Light")?;
    browser.fill("Font size", "Larger")?;
    browser.click("Rose")?;
    browser.click("Save Look")?;
    style("backgroundColor", "rgb(188, 26, 91)")?;
    style("fontSize", "18.72px")?;
    assert_eq!(setting(&product, "ui.theme"), "light");
    product.json(&["config", "set", "ui.theme", "dark"])?;
    style("backgroundColor", "rgb(255, 155, 189)")?;

    browser.fill("Microphone", "m")?;
    browser.click("Save Shortcuts")?;
    browser.wait_for(".note.failed", "hortcuts.microphone")?;
    assert_eq!(
        setting(&product, "shortcuts.microphone"),
        "ctrl+alt+super+m"
    );
    Ok(())
}

#[test]
fn a_key_goes_to_the_keychain_and_nowhere_else() -> Result<()> {
    let mut desktop = Desktop::start()?;
    let keychain = desktop.launch(
        "gnome-keyring-daemon",
        &["--foreground", "--unlock", "--components=secrets"],
    )?;
    keychain.stdin.take().unwrap().write_all(b"password")?;
    let bus = zbus::blocking::fdo::DBusProxy::new(&desktop.bus()?)?;
    testbed::eventually("the keychain", || {
        Ok(bus
            .name_has_owner("org.freedesktop.secrets".try_into()?)?
            .then_some(()))
    })?;
    let server = testbed::ModelServer::start(|_| testbed::Answer::text("{}"))?;
    let product = desktop
        .serve_bus(server.serve(hearken()))
        .with("HEARKEN_FAST_PROVIDER", "openai")
        .with("HEARKEN_FAST_MODEL", "small");
    let browser = Browser::open(&product)?;
    browser.go("/settings?section=llm")?;
    browser.fill("Key", "sk-quokka")?;
    browser.click("Store")?;
    browser.wait_for("#notes", "is in the keychain")?;
    assert_eq!(
        browser.script("return document.getElementById('fast-key').value", &[])?,
        ""
    );
    assert_eq!(crate::forgetting::traces(&product, "quokka"), [""; 0]);
    browser.click("Delete")?;
    browser.wait_for("#notes", "The key is deleted")
}

#[test]
fn the_guide_ends_with_a_first_to_do() -> Result<()> {
    let sound = SoundServer::start()?;
    let product = sound.serve(hearken()).with("HEARKEN_LANGUAGE", "en");
    ["base", "meaning", "answers"]
        .iter()
        .try_for_each(|model| product.json(&["models", "pull", model]).map(drop))?;
    let browser = Browser::open(&product)?;
    browser.script("document.getElementById('welcome').click()", &[])?;
    let done =
        |step: &str| browser.wait_until(&format!("document.querySelector('#step-{step}.done')"));
    done("models")?;
    browser.click("Look for Ollama")?;
    browser.wait_until("document.querySelector('#step-llm .found')")?;

    let passage = say(
        &"The children are playing in the garden, and we walked along the river for a long time. "
            .repeat(12),
    );
    let mut speaker = sound.play(&passage)?;
    browser.click("Test the microphone")?;
    done("microphone")?;
    browser.fill("Your name", "Oskar")?;
    browser.click("Learn my voice")?;
    browser.wait_until("document.querySelector('#state[data-hearing]')")?;
    done("voice")?;
    speaker.kill()?;
    speaker.wait()?;
    browser.click("Start at login")?;
    done("login")?;

    browser.click("Start listening")?;
    until_microphone(&product, "listening")?;
    sound
        .play(&[pause(300), say(REMINDER), pause(1500)].concat())?
        .wait()?;
    browser.wait_for("#step-first_todo.done", "Call the doctor")?;
    assert_eq!(
        column(&product, &["setup"], "done"),
        ["true", "true", "false", "true", "true", "true"]
    );
    Ok(())
}
