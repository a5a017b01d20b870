//! Each page's main action.

use testbed::{Answer, ModelServer, write_wav};

use super::*;

const TAB: &str = "\u{e004}";
const ENTER: &str = "\u{e007}";

fn after_a_meeting() -> Result<(Product, Browser)> {
    let product = hearken();
    tell(
        &product,
        &jiff::Timestamp::now().to_string(),
        MEETING,
        &["--project", "apollo"],
    );
    let browser = Browser::open(&product)?;
    Ok((product, browser))
}

#[test]
fn today_follows_speech_as_it_is_spoken() -> Result<()> {
    let product = hearken();
    let browser = Browser::open(&product)?;
    assert!(
        !browser
            .script("return location.href", &[])?
            .to_string()
            .contains("token")
    );
    browser.click("Start a session")?;
    browser.fill("What it is about, a line each", "Half typed")?;

    let mut listener = product.spawn(&["listen", "-", "--language", "en"])?;
    listener.wait_for("ready")?;
    listener.feed_in_real_time(&say(REMINDER))?;
    browser.wait_for("#words", "e")?;
    assert_has(&browser.text("#state")?, "The microphone is on");
    listener.finish()?;
    browser.wait_for("#heard", "call the doctor")?;
    browser.wait_for("#caught", "Call the doctor")?;
    browser
        .wait_until("document.querySelector(':popover-open textarea').value === 'Half typed'")?;

    browser.click("Cancel")?;
    browser.click("Complete Call the doctor")?;
    until(&product, &["tasks", "list", "--all"], "status", &["done"])?;
    product.json(&["stop"])?;
    browser.wait_until("!document.getElementById('offline').hidden")
}

#[test]
fn a_to_do_is_added_edited_approved_and_dismissed() -> Result<()> {
    let (product, browser) = after_a_meeting()?;
    browser.click("Tasks")?;
    browser.wait_for(
        "#shelf-waiting",
        "I'll send the contract to the lawyer on Friday",
    )?;
    browser.click("Approve Send the contract to the lawyer")?;
    until(&product, &["tasks"], "kept", &["true"])?;
    browser.script(
        "document.querySelector('#shelf-waiting .quote').click()",
        &[],
    )?;
    browser.wait_for(".line.marked", "I'll send the contract")?;

    browser.go("/tasks")?;
    browser.fill("A new to-do", &format!("Pay the rent{ENTER}"))?;
    browser.click("Edit Pay the rent")?;
    browser.fill("Title", "Pay the March rent")?;
    browser.fill("Due on", "03052031")?;
    browser.click("Save")?;
    browser.wait_for("#shelf-todo", "Wed 5 Mar 2031")?;
    browser.click("Dismiss Pay the March rent")?;
    until(
        &product,
        &["tasks", "list", "--all"],
        "status",
        &["open", "dismissed"],
    )
}

#[test]
fn words_that_were_typed_into_a_title_can_be_forgotten() -> Result<()> {
    let product = hearken();
    tell(&product, AT, "I need to call the plumber.", &[]);
    let browser = Browser::open(&product)?;
    browser.go("/tasks/1")?;
    browser.fill("Title", &format!("Call the plumber, Mr Quokka{ENTER}"))?;
    until(
        &product,
        &["tasks"],
        "title",
        &["Call the plumber, Mr Quokka"],
    )?;

    browser.go("/tasks/1")?;
    assert_eq!(
        column(
            &product,
            &["forget", "--phrase", "quokka", "--yes"],
            "tasks"
        ),
        ["1"]
    );
    browser.wait_until("document.querySelector('h1').innerText === 'Call the plumber'")?;
    assert_eq!(crate::forgetting::traces(&product, "quokka"), [""; 0]);
    Ok(())
}

#[test]
fn the_review_is_done_in_bulk_and_by_keyboard_alone() -> Result<()> {
    let product = hearken();
    let browser = Browser::open(&product)?;
    ["Rotate the keys", "Renew the domain", "Order toner"]
        .iter()
        .try_for_each(|text| suggest(&product, text))?;
    let tab_to = |name: &str| -> Result<()> {
        let focused = "const { ariaLabel, innerText } = document.activeElement; return ariaLabel ?? innerText.split('\\n')[0]";
        for _ in 0..60 {
            browser.keys(TAB)?;
            if browser.script(focused, &[])? == name {
                return Ok(());
            }
        }
        anyhow::bail!("Tab never reaches {name}")
    };
    tab_to("Review")?;
    browser.keys(ENTER)?;
    browser.wait_for("#suggestions", "Order toner")?;
    for name in ["Select Order toner", "Select Renew the domain"] {
        tab_to(name)?;
        browser.keys(" ")?;
    }
    tab_to("Approve selected")?;
    browser.keys(ENTER)?;
    until(&product, &["tasks"], "shelf", &["review", "todo", "todo"])?;
    browser.click("Dismiss all")?;
    browser.click("Dismiss them")?;
    browser.wait_for("main", "All clear")
}

#[test]
fn a_dropped_recording_is_imported_named_and_exported() -> Result<()> {
    let product = hearken().with("HEARKEN_LANGUAGE", "en");
    let browser = Browser::open(&product)?;
    std::fs::write(product.file("broken.wav"), b"RIFF\0\0\0\0WAVE")?;
    browser.drop_file(&product.file("broken.wav"))?;
    browser.wait_for(".note.failed", "roken.wav")?;

    let long = "The children are playing in the garden, and I think this is a very interesting question for all of us.";
    write_wav(
        &product.file("Monday & more.wav"),
        &[say(long), pause(1000), say(REMINDER)].concat(),
    )?;
    browser.drop_file(&product.file("Monday & more.wav"))?;
    browser.wait_until("document.querySelector('.note progress')")?;
    browser.wait_for("#transcript", "To-do: Call the doctor")?;
    assert_eq!(browser.text("h1")?, "Monday & more.wav");
    assert_eq!(std::fs::read_dir(product.file("home/uploads"))?.count(), 0);

    browser.click("People")?;
    browser.fill("The name of Speaker 1", &format!("Oskar{ENTER}"))?;
    browser.wait_for("#people", "Oskar")?;
    browser.click("Oskar")?;
    browser.click("Monday & more.wav")?;
    browser.devtools(
        "Browser.setDownloadBehavior",
        json!({"behavior": "allow", "downloadPath": product.file("")}),
    )?;
    browser.click("VTT")?;
    let saved = || std::fs::read_to_string(product.file("session-1.vtt")).unwrap_or_default();
    product.wait_until(|_| Ok(saved().contains("call the doctor")))?;
    assert_has(&saved(), "<v Oskar>");
    Ok(())
}

#[test]
fn a_citation_opens_its_moment() -> Result<()> {
    let (_product, browser) = after_a_meeting()?;
    browser.click("Ask and search")?;
    browser.fill("Words or a question", &format!("lawyer{ENTER}"))?;
    browser.wait_for("#hits", "the contract")?;
    browser.fill("Words or a question", "What do we use for the ledger?")?;
    browser.click("Ask")?;
    browser.click("Ana We've decided to use SQLite for the ledger.")?;
    browser.wait_for(".line.marked", "SQLite")
}

#[test]
fn a_project_is_added_and_its_page_edited() -> Result<()> {
    let product = hearken();
    let browser = Browser::open(&product)?;
    browser.click("Projects")?;
    browser.click("Add a project")?;
    browser.fill("Name", "garden")?;
    browser.fill("Also called", "the yard")?;
    browser.click("Add")?;
    browser.click("Edit")?;
    browser.fill("Also called", "")?;
    browser.click("Save")?;
    until(&product, &["projects"], "aliases", &["[]"])?;
    browser.click("garden")?;
    browser.wait_for(".prose", "garden")?;
    browser.click("Edit")?;
    browser.wait_until("document.activeElement.name === 'after'")?;
    browser.script("document.activeElement.setSelectionRange(1e6, 1e6)", &[])?;
    browser.keys(&format!("{ENTER}The gate code is **4711**."))?;
    product.json(&[
        "memory",
        "add",
        "The shed is painted green",
        "--project",
        "garden",
    ])?;
    browser.click("Save")?;
    browser.wait_for(".prose strong", "4711")?;
    let page = column(&product, &["projects", "show", "garden"], "markdown").concat();
    assert_has(&page, "The gate code is **4711**.");
    assert_has(&page, "The shed is painted green");
    Ok(())
}

#[test]
fn the_graph_pans_zooms_filters_and_leads_to_the_source() -> Result<()> {
    let (_product, browser) = after_a_meeting()?;
    browser.click("World model")?;
    let picture = || {
        browser.wait_until("document.getElementById('graph').ariaBusy === 'false'")?;
        let script = "return new Promise(requestAnimationFrame).then(() => document.querySelector('canvas').toDataURL())";
        browser.script(script, &[])
    };
    let mouse = |kind: &str, x: u32| {
        let event = json!({"type": kind, "x": x, "y": 230, "button": "left", "buttons": 1, "deltaX": 0,
            "deltaY": -200});
        browser.devtools("Input.dispatchMouseEvent", event)
    };
    let before = picture()?;
    for (kind, x) in [
        ("mousePressed", 300),
        ("mouseMoved", 360),
        ("mouseReleased", 360),
    ] {
        mouse(kind, x)?;
    }
    let panned = picture()?;
    mouse("mouseWheel", 360)?;
    testbed::eventually("a zoom", || Ok((picture()? != panned).then_some(())))?;
    browser.click("Fit")?;
    assert!(panned != before && picture()? == before);

    browser.wait_for("#graph-panel", "Ben")?;
    browser.fill("Filter the graph", "sqlite")?;
    browser.wait_for("#graph-panel", "1 of")?;
    browser.script(
        "document.querySelector('#graph-panel .decision').click()",
        &[],
    )?;
    browser.click("Open the source")?;
    browser.wait_for(".line.marked", "SQLite")
}

#[test]
fn the_pipeline_shows_the_timings_and_the_exact_exchange() -> Result<()> {
    let reply = json!({"summary": "A call is due.", "todos": [], "decisions": [], "facts": [], "entities": [],
        "relations": []});
    let server = ModelServer::answering([Answer::text(&reply)])?;
    let product = server.serve(hearken());
    write_wav(&product.file("note.wav"), &say(REMINDER))?;
    product.json(&["import", "note.wav", "--language", "en"])?;
    let browser = Browser::open(&product)?;
    browser.click("Pipeline")?;
    browser.click(REMINDER)?;
    browser.wait_for(".stages", "of speech, by")?;
    let shown = |selector| {
        browser.script(
            "return [...document.querySelectorAll(arguments[0])].map((part) => part.textContent)",
            &[selector],
        )
    };
    assert!(
        shown(".figure".into())?
            .as_array()
            .unwrap()
            .iter()
            .all(|time| time.as_str().unwrap().ends_with('s'))
    );
    let (texts, messages) = (shown("pre".into())?, &server.requests()[0].body["messages"]);
    assert_eq!(
        texts,
        json!([
            messages[0]["content"],
            messages[1]["content"],
            reply.to_string()
        ])
    );
    Ok(())
}

#[test]
fn privacy_pauses_and_forgets() -> Result<()> {
    let (product, browser) = after_a_meeting()?;
    browser.click("Privacy")?;
    browser.click("Pause everything")?;
    browser.wait_for("#state", "Paused")?;
    browser.fill("Containing", &format!("lawyer{ENTER}"))?;
    browser.wait_for("dialog[open]", "This would remove 1 utterance, 1 to-do")?;
    browser.click("Cancel")?;
    assert_eq!(product.json(&["tasks"])?.len(), 1);
    browser.click("Forget")?;
    browser.click("Forget for good")?;
    browser.wait_for("#notes", "Forgot 1 utterance")?;
    assert_eq!(crate::forgetting::traces(&product, "lawyer"), [""; 0]);
    Ok(())
}
