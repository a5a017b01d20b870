//! `ui`, `mode`, `mic`, `service`, and `start --foreground`.

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use client::Connection;
use protocol::{Event, Glance, PillMode, Request};
use serde::Serialize;

use super::Shell;
use crate::arguments::{Service, Switch};

#[derive(Serialize)]
struct ModeInForce {
    mode: PillMode,
}

#[derive(Serialize)]
struct LoginItem {
    installed: bool,
    path: PathBuf,
}

impl Shell<'_> {
    pub(super) fn ui(&mut self, print_url: bool) -> Result<()> {
        Connection::open(&self.home)?;
        let client = self.client();
        let is_new = !print_url && client.overview()?.is_empty;
        let url = client.link(if is_new { "/setup" } else { "/" })?;
        if print_url || !desktop::is_present() {
            return self.view.show(&Event::Link { url });
        }
        desktop::open_in_browser(&url)?;
        self.view.note("The dashboard is opening in your browser. If it does not, `hearken ui --print-url` prints the link.");
        Ok(())
    }

    pub(super) fn mode(&mut self, mode: Option<String>) -> Result<()> {
        Connection::open(&self.home)?;
        if let Some(name) = mode {
            // With none, it is the next.
            let mode = PillMode::ALL
                .into_iter()
                .find(|mode| mode.label().eq_ignore_ascii_case(&name));
            self.client().ask(&Request::SetMode { mode })?;
        }
        let mode = self.client().get::<Glance>(Request::Glance)?.mode;
        self.view
            .print(&ModeInForce { mode }, &mode.label().to_lowercase())
    }

    pub(super) fn mic(&mut self, switch: Switch) -> Result<()> {
        self.settle()?;
        self.ask(&Request::Hear {
            on: (switch != Switch::Toggle).then_some(switch == Switch::On),
        })
    }

    /// For a command that opens the microphone.
    pub(super) fn show_pill(&self) -> Result<()> {
        Connection::open(&self.home)?;
        let desktop = desktop::variables();
        self.client().ask(&Request::ShowPill { desktop }).map(drop)
    }

    /// Has Hearken stay running, with its pill, and with the senses as they are.
    pub(super) fn settle(&self) -> Result<()> {
        Connection::open(&self.home)?;
        self.client().link("/").map(drop)
    }

    pub(super) fn service(&mut self, action: Service) -> Result<()> {
        if action != Service::Status {
            self.client().set_service(action == Service::Install)?;
        }
        let service = desktop::Service::locate()?;
        let item = LoginItem {
            installed: service.is_installed(),
            path: service.path(),
        };
        let text = match item.installed {
            true => format!("Hearken starts at login, by {}.", item.path.display()),
            false => "Hearken does not start at login.".into(),
        };
        self.view.print(&item, &text)
    }

    /// Takes the place of any daemon that is running.
    pub(super) fn run_in_foreground(&mut self, start: Request) -> Result<()> {
        Connection::find(&self.home)?.map_or(Ok(()), |running| running.stop(&self.home))?;
        let client = self.client();
        thread::spawn(move || {
            while Connection::find(&client.home).is_ok_and(|daemon| daemon.is_none()) {
                thread::sleep(Duration::from_millis(20));
            }
            if let Err(error) = client.ask(&start) {
                eprintln!("error: {}", daemon::describe(&error));
                // It stays, so that the pill can be used to try again.
                let _ = client.link("/");
            }
        });
        daemon::run(self.home.clone())
    }
}
