//! `service`, and `mode` with no desktop.

use super::*;

#[test]
fn the_login_item_runs_hearken_and_is_removed_whole() -> Result<()> {
    let product = hearken();
    let path = column(&product, &["service", "install"], "path").concat();
    let unit = std::fs::read_to_string(&path)?;
    let command = unit
        .lines()
        .find_map(|line| line.strip_prefix("ExecStart="))
        .unwrap();
    assert_has(command, product.file("home").to_str().unwrap());
    assert!(
        command.ends_with("/hearken\" start --foreground"),
        "{command}"
    );

    let mut service = product.spawn(&["start", "--foreground"])?;
    product.wait_until(|product| Ok(product.status()?["dashboard_url"].is_string()))?;
    assert_eq!(product.status()?["pid"], service.id());
    product.json(&["stop"])?;
    service.wait()?;

    assert_eq!(
        column(&product, &["service", "uninstall"], "installed"),
        ["false"]
    );
    assert!(
        walkdir::WalkDir::new(product.file("config"))
            .into_iter()
            .flatten()
            .all(|entry| entry.file_type().is_dir())
    );
    Ok(())
}

#[test]
fn a_microphone_that_was_last_seen_off_stays_off() -> Result<()> {
    let sound = SoundServer::start()?;
    let product = sound.serve(hearken());
    for command in ["mic on", "stop", "ui --print-url", "stop", "start"] {
        product.json(&command.split(' ').collect::<Vec<_>>())?;
    }
    assert_eq!(product.status()?["senses"]["microphone"]["state"], "off");
    Ok(())
}

#[test]
fn the_mode_outlasts_a_restart_and_needs_no_desktop() -> Result<()> {
    let product = hearken();
    assert_eq!(printed(&product, &["mode"]), "ambient\n");
    product.json(&["mode", "call"])?;
    product.json(&["stop"])?;
    assert_eq!(printed(&product, &["mode"]), "call\n");
    assert_eq!(printed(&product, &["mode", "next"]), "ambient\n");
    assert_has(&refusal(&product, 2, &["mode", "disco"]), "transcribe");
    Ok(())
}
