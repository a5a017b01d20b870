//! Starting, pausing, and switching the microphone on and off.

use std::sync::Arc;

use anyhow::Result;
use memory::{Mark, Switch};
use protocol::{DesktopVariables, Event, LlmOptions, Outlets, SpeechOptions};
use settings::Settings;

use crate::client::Client;
use crate::daemon::Daemon;
use crate::server::describe;
use crate::{analyst, chores};

pub fn start(
    daemon: &Arc<Daemon>,
    client: &Client,
    listen: Option<bool>,
    options: SpeechOptions,
    desktop: DesktopVariables,
) -> Result<()> {
    let left_on = daemon.store().is_on(Switch::Microphone)?;
    // The pill comes first, so that it can show the microphone going on.
    daemon.residents.show_pill(daemon, desktop, true);
    daemon.face.tell(&Event::Reconfigured);
    switch(daemon, client, listen.unwrap_or(left_on), options)?;
    if let Err(error) = daemon.residents.link(daemon, "/") {
        client.send(&Event::Warning {
            message: describe(&error),
        })?;
    }
    Ok(())
}

/// Returns a link to that page.
pub fn open_dashboard(
    daemon: &Arc<Daemon>,
    path: &str,
    desktop: DesktopVariables,
) -> Result<String> {
    let link = daemon.residents.link(daemon, path)?;
    if !daemon.resident.is_set() {
        // The user now sees it off, so that is how it was left.
        daemon.write(|batch| batch.set(Switch::Microphone, false))?;
    }
    daemon.resident.set(true);
    daemon.residents.show_pill(daemon, desktop, false);
    Ok(link)
}

/// "Off" has to mean that nothing hears. So where another client holds the microphone, it pauses.
pub fn hear(daemon: &Arc<Daemon>, client: &Client, on: Option<bool>) -> Result<()> {
    let on = on.unwrap_or(!daemon.face.glance().hearing);
    daemon.hears_for_session.set(false);
    let wish = daemon.microphone.wish();
    let options = match wish.in_force() {
        Some(options) => options,
        None if on => Settings::load(&daemon.home)?.speech(),
        None => Settings::defaults()?.speech(),
    };
    if on {
        set_paused(daemon, client, false)?;
    }
    if wish.background || on && wish.listeners == 0 {
        switch(daemon, client, on, options)?;
    } else if !on {
        daemon.write(|batch| batch.set(Switch::Microphone, false))?;
    }
    if !on && daemon.face.glance().hearing {
        set_paused(daemon, client, true)?;
    }
    Ok(())
}

/// What the microphone hears with, or would if it were on.
pub fn in_force(daemon: &Daemon) -> Result<SpeechOptions> {
    let in_force = daemon.microphone.wish().in_force();
    Ok(in_force.map_or_else(
        || Settings::load(&daemon.home).map(|settings| settings.speech()),
        Ok,
    )?)
}

pub fn outlets(daemon: &Daemon) -> Result<Outlets> {
    let options = in_force(daemon)?;
    Ok(Outlets {
        service: options.service.map(|service| service.url),
        llm: options.llm.without_keys(),
        voices: options.voices,
    })
}

fn switch(daemon: &Arc<Daemon>, client: &Client, on: bool, options: SpeechOptions) -> Result<()> {
    daemon.microphone.update(daemon, Some(client), |wish| {
        wish.background = on;
        wish.standing = Some(options.clone());
        wish.options = Some(options);
        wish.at = None;
    })?;
    daemon.write(|batch| batch.set(Switch::Microphone, on))?;
    daemon.resident.set(true);
    Ok(())
}

pub fn set_paused(daemon: &Arc<Daemon>, client: &Client, paused: bool) -> Result<()> {
    // The microphone closes even if the disk is full.
    daemon.paused.set(paused);
    daemon.face.set_paused(paused);
    let updated = daemon.microphone.update(daemon, Some(client), |_| ());
    daemon.write(|batch| {
        batch
            .set(Switch::Paused, paused)
            .and(batch.clear_mark(Mark::PausedUntil))
    })?;
    updated
}

pub fn reconfigure(
    daemon: &Arc<Daemon>,
    client: &Client,
    llm: Option<&LlmOptions>,
    speech: Option<SpeechOptions>,
) -> Result<()> {
    if let Some(llm) = llm {
        analyst::change_settings(daemon, llm)?;
        daemon.microphone.change_llm(llm);
    }
    daemon.microphone.update(daemon, Some(client), |wish| {
        wish.standing = None;
        if wish.background && speech.is_some() {
            wish.options = speech;
        }
    })?;
    chores::sweep(daemon)
}
