//! Dictation into real apps, by key and by command.

use std::thread::sleep;
use std::time::Duration;

use testbed::{Answer, Field, ModelServer, RECORDER, RIGHT_CONTROL as KEY, eventually};

use super::*;

const SNIPPET: &str = "Grüße, 你好, привет 🙂";

/// A person reading, where the shared data is at hand. It has the word "figure" in it.
fn speech() -> Vec<f32> {
    let file = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../../shared/data/speech/librispeech-clean/19-198-0008.flac"
    );
    testbed::decode(file.as_ref()).unwrap_or_else(|_| say("She had a very interesting figure."))
}

struct Desk {
    product: Product,
    sound: SoundServer,
    desktop: Desktop,
}

impl Desk {
    fn start(product: Product) -> Result<Self> {
        let (desktop, sound) = (Desktop::start()?, SoundServer::start()?);
        let product = desktop
            .serve(sound.serve(product))?
            .with("HEARKEN_LANGUAGE", "en")
            .with("HEARKEN_REVIEW_HOUR", "24");
        product.json(&["start"])?;
        Pill::find(&desktop)?.wait_for("Idle")?;
        Ok(Self {
            product,
            sound,
            desktop,
        })
    }

    fn speak(&self, samples: &[f32]) -> Result<()> {
        self.product.wait_until(|_| {
            Ok(self
                .sound
                .ask(&["list", "short", "source-outputs"])?
                .contains("16000"))
        })?;
        self.sound
            .play(&[&pause(300), samples, &pause(600)].concat())?
            .wait()?;
        Ok(())
    }

    fn hold(&self, keys: impl std::fmt::Display, samples: &[f32]) -> Result<()> {
        self.desktop.input(&format!("keydown {keys}"))?;
        self.speak(samples)?;
        self.desktop.input(&format!("keyup {keys}")).map(drop)
    }

    /// The last one was a snippet, which is then pasted again.
    fn dictate_in_other_scripts(&self) -> Result<()> {
        self.product
            .json(&["dictionary", "add", SNIPPET, "--for", "figure"])?;
        self.product
            .json(&["dictate", "again", "--level", "raw"])
            .map(drop)
    }

    fn clipboard(&self, arguments: &[&str]) -> String {
        self.desktop
            .run(
                "xclip",
                &[&["-o", "-selection", "clipboard"], arguments].concat(),
            )
            .unwrap_or_default()
    }
}

#[test]
fn held_speech_lands_in_a_gtk_field_and_a_picture_stays_on_the_clipboard() -> Result<()> {
    let mut desk = Desk::start(hearken())?;
    let (picture, field) = ("a large picture ".repeat(200_000), Field::unopened()?);
    std::fs::write(desk.product.file("picture"), &picture)?;
    desk.desktop.launch(
        "xclip",
        &[
            "-quiet",
            "-selection",
            "clipboard",
            "-t",
            "image/png",
            desk.product.file("picture").to_str().unwrap(),
        ],
    )?;
    desk.desktop.run("setxkbmap", &["dvorak"])?;
    desk.desktop.launch(
        "sh",
        &[
            "-c",
            "zenity --entry --title Field > \"$0\"",
            field.file.to_str().unwrap(),
        ],
    )?;
    desk.desktop.focus("Field")?;

    desk.hold(KEY, &speech())?;
    desk.product
        .wait_until(|product| Ok(product.json(&["dictate", "list"])?.len() == 1))?;
    assert!(
        !desk
            .sound
            .ask(&["list", "short", "source-outputs"])?
            .contains("16000"),
        "the microphone is still open"
    );
    desk.dictate_in_other_scripts()?;
    sleep(Duration::from_secs(3));
    desk.desktop.input("key Return")?;
    assert_has(&field.wait_for(SNIPPET)?, "figure");
    assert!(desk.clipboard(&["-t", "image/png"]) == picture.trim());
    assert!(desk.product.json(&["events"])?.is_empty());
    Ok(())
}

#[test]
fn it_lands_in_chromium_and_a_selection_is_edited_by_voice() -> Result<()> {
    let server = ModelServer::answering([Answer::text(json!({"text": "Shorter."}))])?;
    let mut desk = Desk::start(server.serve(hearken()))?;
    let page = "data:text/html;charset=utf-8,<title>Field</title>\
        <textarea autofocus oninput=\"document.title='Field '+value\"></textarea>";
    desk.desktop.launch_chromium(page)?;
    desk.desktop.focus("Field")?;
    let title = |part: &str| {
        eventually(part, || {
            Ok(desk
                .desktop
                .input("getactivewindow getwindowname")
                .ok()
                .filter(|title| title.contains(part)))
        })
    };
    desk.hold(KEY, &speech())?;
    title("figure")?;
    desk.dictate_in_other_scripts()?;
    title(SNIPPET)?;

    // The key is still a modifier.
    desk.desktop.input(&format!(
        "keydown {KEY} sleep 0.1 key a keyup {KEY} sleep 0.5"
    ))?;
    desk.hold("ctrl+alt+super+v", &say("Make this shorter."))?;
    assert_eq!(title("Shorter.")?, "Field Shorter.");
    assert_has(&server.requests()[0].text(), SNIPPET);
    Ok(())
}

#[test]
fn a_terminal_sees_no_key_and_no_stop_and_nothing_becomes_a_to_do() -> Result<()> {
    let mut desk = Desk::start(hearken())?;
    let field = Field::terminal(&mut desk.desktop)?;
    desk.product.json(&["mic", "on"])?;
    let pill = Pill::find(&desk.desktop)?;
    let go_hands_free = || {
        desk.desktop
            .input(&format!("key {KEY} sleep 0.1 key {KEY} sleep 1"))
            .and_then(|_| pill.wait_for("Dictating"))
    };
    go_hands_free()?;
    desk.speak(&say(REMARK))?;
    desk.desktop.input("key Escape")?;
    pill.wait_until_gone("Dictating")?;

    go_hands_free()?;
    desk.speak(&say(REMINDER))?;
    desk.desktop.input(&format!("key {KEY}"))?;
    assert_eq!(
        field.wait_for("tomorrow")?,
        REMINDER.to_lowercase().trim_end_matches('.')
    );
    desk.desktop
        .input(&format!("keydown {KEY} sleep 0.5 click 4"))?;
    pill.wait_until_gone("Dictating")?;
    desk.desktop.input(&format!("keyup {KEY} sleep 0.5"))?;
    desk.hold(KEY, &speech())?;
    field.wait_for("figure")?;
    desk.product.json(&["mic", "off"])?;
    assert!(
        desk.product
            .json(&["events"])?
            .iter()
            .all(|event| event["type"] == "gap")
    );
    assert_eq!(desk.product.json(&["dictate", "list"])?.len(), 2);
    Ok(())
}

#[test]
fn a_key_that_cannot_be_taken_is_listened_for_and_that_is_said() -> Result<()> {
    let mut desk = Desk::start(hearken())?;
    let field = Field::terminal(&mut desk.desktop)?;
    desk.product.json(&["stop"])?;
    let _other_program = eventually("the key", || Ok(desk.desktop.take_right_control().ok()))?;
    desk.product.json(&["start"])?;
    Pill::find(&desk.desktop)?.wait_for("cannot intercept")?;
    desk.hold(KEY, &speech())?;
    field.wait_for("figure").map(drop)
}

#[test]
fn structured_text_goes_to_the_clipboard_and_transcribe_mode_pastes_at_a_level() -> Result<()> {
    let list = "- I think this is\n- a very interesting question";
    let server = ModelServer::answering([Answer::text(json!({"text": list}))])?;
    let mut desk = Desk::start(server.serve(hearken()))?;
    let field = Field::terminal(&mut desk.desktop)?;
    desk.hold("ctrl+alt+super+v", &say(REMARK))?;
    let pill = Pill::find(&desk.desktop)?;
    pill.wait_for("On the clipboard")?;
    assert_eq!(
        desk.clipboard(&[]),
        list,
        "{:?}",
        desk.product.json(&["dictate", "list"])?
    );

    ["mode transcribe", "mic on"].iter().try_for_each(|line| {
        desk.product
            .json(&line.split(' ').collect::<Vec<_>>())
            .map(drop)
    })?;
    desk.speak(&[say(REMINDER), pause(1500), say(REMARK), pause(1500)].concat())?;
    pill.wait_for("tomorrow. I think this is a very interesting question.")?;
    pill.press("Raw")?;
    until(
        &desk.product,
        &["dictate", "list"],
        "level",
        &["raw", "polished"],
    )?;
    pill.press("Paste")?;
    assert!(field.wait_for("question")?.starts_with("remind me"));
    assert!(desk.product.json(&["tasks"])?.is_empty());
    eventually("the clipboard", || {
        Ok((desk.clipboard(&[]) == list).then_some(()))
    })
}

#[test]
fn toggled_keys_paste_quickly_and_take_a_request_and_search_mode_answers() -> Result<()> {
    let product = hearken()
        .with("HEARKEN_KEYS_STYLE", "toggle")
        .with("HEARKEN_DICTATION_QUICK_MODEL", "base");
    let mut desk = Desk::start(product.with("HEARKEN_VOICE_ENGINE", "off"))?;
    let (field, pill) = (
        Field::terminal(&mut desk.desktop)?,
        Pill::find(&desk.desktop)?,
    );
    let toggle = |letter: char, samples: &[f32]| {
        let press = || desk.desktop.input(&format!("key ctrl+alt+super+{letter}"));
        press()?;
        desk.speak(samples)?;
        press()
    };
    toggle('q', &speech())?;
    field.wait_for("figure")?;
    assert_eq!(
        column(&desk.product, &["dictate", "list"], "level"),
        ["raw"]
    );
    toggle('a', &say(REMINDER))?;
    pill.wait_for("I'll remind you tomorrow")?;

    desk.product.json(&["mode", "search"])?;
    desk.product.json(&["mic", "on"])?;
    desk.speak(&[say("When do I need to call the doctor?"), pause(1500)].concat())?;
    pill.wait_for("Today, ").map(drop)
}

#[test]
fn under_sway_a_command_dictates_into_a_terminal_and_a_gtk_field() -> Result<()> {
    let mut desk = Desk {
        product: hearken(),
        sound: SoundServer::start()?,
        desktop: Desktop::sway()?,
    };
    desk.product = desk
        .desktop
        .serve_wayland(desk.sound.serve(hearken()))
        .with("HEARKEN_LANGUAGE", "en");
    desk.product.json(&["start"])?;
    let (terminal, entry) = (Field::unopened()?, Field::unopened()?);
    let focus = |desktop: &Desktop, app: &str| {
        eventually(app, || {
            Ok(desktop
                .run("swaymsg", &[&format!("[app_id={app}]"), "focus"])
                .ok())
        })
    };
    let dictate = |desk: &Desk| -> Result<()> {
        desk.product.json(&["dictate", "start"])?;
        desk.speak(&speech())?;
        desk.product.json(&["dictate", "toggle"]).map(drop)
    };
    desk.desktop.launch(
        "foot",
        &["sh", "-c", RECORDER, terminal.file.to_str().unwrap()],
    )?;
    focus(&desk.desktop, "foot")?;
    dictate(&desk)?;
    assert!(terminal.wait_for("figure")?.starts_with("she had") && !terminal.text().ends_with('.'));

    desk.desktop.launch(
        "sh",
        &[
            "-c",
            "zenity --entry --timeout 15 > \"$0\"",
            entry.file.to_str().unwrap(),
        ],
    )?;
    focus(&desk.desktop, "zenity")?;
    desk.product
        .json(&["dictionary", "add", SNIPPET, "--for", "figure"])?;
    dictate(&desk)?;
    assert!(entry.wait_for(SNIPPET)?.starts_with("She had"));
    Ok(())
}
