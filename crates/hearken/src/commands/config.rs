//! `config`, which works on the file.

use anyhow::Result;
use console::style;
use protocol::{Event, Microphone, Request};
use serde::Serialize;
use settings::{KEYS, Layer, Settings, Value};

use super::Shell;
use crate::arguments::{Config, Speech};
use crate::connection::Connection;

#[derive(Serialize)]
struct Setting<'a> {
    key: &'a str,
    value: &'a Value,
    from: Layer,
}

#[derive(Serialize)]
struct Location {
    path: String,
}

impl Shell<'_> {
    pub(super) fn config(&mut self, action: Config) -> Result<()> {
        match action {
            Config::List => {
                let settings = Settings::load(&self.home)?;
                KEYS.iter().try_for_each(|key| {
                    let setting = setting(&settings, key.name)?;
                    let help = match setting.from {
                        Layer::Environment => format!("set by {}", key.variable()),
                        _ => key.help.into(),
                    };
                    let text = format!(
                        "{:22}{:21} {}",
                        key.name,
                        setting.value.to_string(),
                        style(help).dim()
                    );
                    self.view.print(&setting, &text)
                })
            }
            Config::Get { key } => {
                let settings = Settings::load(&self.home)?;
                let setting = setting(&settings, &key)?;
                self.view.print(&setting, &setting.value.to_string())
            }
            Config::Set { key, value } => self.change(&key, Some(&value)),
            Config::Unset { key } => self.change(&key, None),
            Config::Path => {
                let path = self.home.config().display().to_string();
                self.view.print(&Location { path: path.clone() }, &path)
            }
        }
    }

    fn change(&mut self, key: &str, value: Option<&str>) -> Result<()> {
        if key == "model" && value.is_some() {
            // Only the daemon knows the sizes, and it refuses to list them beside an unknown one.
            let options = self.options(&Speech {
                model: value.map(Into::into),
                ..Speech::default()
            })?;
            let mut connection = Connection::open(&self.home)?;
            connection.send(&Request::Models { options })?;
            connection.next()?;
        }
        Settings::save(&self.home, key, value)?;
        if key.starts_with("service.")
            && let Some(connection) = Connection::find(&self.home)?
        {
            self.show_answer(connection, &Request::RevokeService)?;
        }

        let settings = Settings::load(&self.home)?;
        if let Ok(setting) = setting(&settings, key) {
            self.view
                .print(&setting, &format!("{key} = {}", setting.value))?;
            if setting.from == Layer::Environment {
                self.view
                    .note("That value comes from the environment, which overrides the file.");
            }
        }
        if let Some(mut connection) = Connection::find(&self.home)? {
            connection.send(&Request::Status)?;
            if let Some(Event::Status(status)) = connection.next()?
                && status.senses.microphone != Microphone::Off
            {
                self.view
                    .note("`hearken start` applies this to the microphone that is on.");
            }
        }
        Ok(())
    }
}

fn setting<'a>(settings: &'a Settings, key: &'a str) -> Result<Setting<'a>> {
    let (value, from) = settings.get(key)?;
    Ok(Setting {
        key,
        value,
        from: *from,
    })
}
