//! Players, by MPRIS, and apps, by their desktop entries.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use freedesktop_desktop_entry::DesktopEntry;
use zbus::blocking::fdo::DBusProxy;
use zbus::blocking::{Proxy, connection};

use super::wayland::Compositor;
use super::x11::{Failure, Server};
use crate::{Error, Session, Transport};

const PLAYERS: &str = "org.mpris.MediaPlayer2.";

impl Session {
    fn variable(&self, name: &str) -> Option<String> {
        let given = self
            .0
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value.clone());
        given
            .or_else(|| std::env::var(name).ok())
            .filter(|value| !value.is_empty())
    }

    pub(super) fn wayland_socket(&self) -> Option<PathBuf> {
        Some(
            Path::new(&self.variable("XDG_RUNTIME_DIR").unwrap_or_default())
                .join(self.variable("WAYLAND_DISPLAY")?),
        )
    }

    pub fn transport(&self, transport: Transport) -> Result<(), Error> {
        let method = match transport {
            Transport::Play => "Play",
            Transport::Pause => "Pause",
            Transport::Next => "Next",
            Transport::Previous => "Previous",
        };
        self.player()?.call(method, &()).map_err(refused)
    }

    /// In percent.
    pub fn player_volume(&self) -> Result<u8, Error> {
        Ok((100.0
            * self
                .player()?
                .get_property::<f64>("Volume")
                .map_err(refused)?)
        .round() as u8)
    }

    pub fn set_player_volume(&self, percent: u8) -> Result<(), Error> {
        self.player()?
            .set_property("Volume", f64::from(percent) / 100.0)
            .map_err(refused)
    }

    /// Returns its proper name.
    pub fn open_app(&self, name: &str) -> Result<String, Error> {
        let app = app(name).ok_or_else(|| Error::NoSuchApp(name.into()))?;
        self.launch(&app.parse_exec().map_err(refused)?)?;
        Ok(title(&app))
    }

    pub fn quit_app(&self, name: &str) -> Result<String, Error> {
        let app = app(name);
        let known = app
            .iter()
            .flat_map(|app| {
                [
                    Some(app.id()),
                    app.startup_wm_class(),
                    app.id().rsplit('.').next(),
                ]
            })
            .flatten();
        let names: Vec<_> = known.chain([name]).map(plain).collect();
        match self
            .close_windows(|class| names.contains(&plain(class)))
            .map_err(refused)?
        {
            0 => Err(Error::NotOpen(name.into())),
            _ => Ok(app.as_ref().map_or(name.into(), title)),
        }
    }

    pub fn open_url(&self, url: &str) -> Result<(), Error> {
        self.launch(&["xdg-open".into(), url.into()])
    }

    /// No program is registered for `about:`, so the one for the web is asked.
    pub fn open_tab(&self) -> Result<(), Error> {
        let usual = self
            .command("xdg-mime")
            .args(["query", "default", "x-scheme-handler/https"])
            .output()
            .map_err(refused)?;
        let browser = app(String::from_utf8_lossy(&usual.stdout)
            .trim()
            .trim_end_matches(".desktop"));
        let command = browser
            .ok_or(Error::Browser)?
            .parse_exec()
            .map_err(refused)?;
        self.launch(&[command, vec!["about:blank".into()]].concat())
    }

    /// Only macOS has a list of reminders of its own.
    pub fn add_reminder(&self, _: &str, _: Option<Duration>) {}

    fn launch(&self, words: &[String]) -> Result<(), Error> {
        let mut command = self.command(words.first().ok_or(refused("it names no program"))?);
        command
            .args(&words[1..])
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut child = command
            .spawn()
            .map_err(|cause| refused(format!("{}: {cause}", words[0])))?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.envs(self.0.iter().cloned());
        command
    }

    /// Returns how many there were.
    fn close_windows(&self, is_it: impl Fn(&str) -> bool) -> Result<usize, Failure> {
        if let Some(mut compositor) = self
            .wayland_socket()
            .and_then(|socket| Compositor::connect(&socket).ok())
            && let Ok(windows) = compositor.windows()
        {
            return windows
                .iter()
                .filter(|window| is_it(&window.app))
                .map(|window| compositor.close(window).map(|()| 1))
                .sum();
        }
        let server = Server::connect(self.variable("DISPLAY").as_deref())?;
        server
            .windows("_NET_CLIENT_LIST")?
            .iter()
            .filter(|(_, app)| is_it(app))
            .map(|(window, _)| server.close(*window).map(|()| 1))
            .sum()
    }

    /// The one that is playing, or else one that is paused.
    fn player(&self) -> Result<Proxy<'static>, Error> {
        let find = || {
            let address = self.variable("DBUS_SESSION_BUS_ADDRESS")?;
            let bus = connection::Builder::address(address.as_str())
                .ok()?
                .method_timeout(Duration::from_secs(2))
                .build()
                .ok()?;
            let names = DBusProxy::new(&bus)
                .ok()?
                .list_names()
                .ok()?
                .into_iter()
                .filter(|name| name.starts_with(PLAYERS));
            let players = names.filter_map(|name| {
                Proxy::new(
                    &bus,
                    name,
                    "/org/mpris/MediaPlayer2",
                    "org.mpris.MediaPlayer2.Player",
                )
                .ok()
            });
            players.max_by_key(|player| {
                let status = player
                    .get_property::<String>("PlaybackStatus")
                    .unwrap_or_default();
                (status == "Playing", status == "Paused")
            })
        };
        find().ok_or(Error::NoPlayer)
    }
}

fn refused(cause: impl ToString) -> Error {
    Error::Refused(cause.to_string())
}

fn plain(name: &str) -> String {
    name.chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

fn title(app: &DesktopEntry) -> String {
    app.name::<&str>(&[]).unwrap_or(app.id().into()).into()
}

/// By its whole name, or else by what it is, or else by a word of either.
fn app(name: &str) -> Option<DesktopEntry> {
    let wanted = plain(name);
    let fit = |app: &DesktopEntry| {
        let (title, kind) = (
            title(app),
            app.generic_name::<&str>(&[]).unwrap_or_default(),
        );
        let has_word = |text: &str| {
            text.split([' ', '.', '-'])
                .any(|word| plain(word) == wanted)
        };
        let initials = title
            .rsplit_once(' ')
            .map(|(first, last)| first.matches(char::is_uppercase).collect::<String>() + last);
        let wholes = [app.id(), &title, &kind, &initials.unwrap_or_default()]
            .map(|text| plain(text) == wanted);
        wholes
            .into_iter()
            .chain([has_word(&title), has_word(&kind)])
            .position(|fits| fits && !wanted.is_empty())
    };
    let shown = freedesktop_desktop_entry::desktop_entries(&[])
        .into_iter()
        .filter(|app| !app.no_display() && !app.hidden() && !app.terminal());
    shown
        .filter_map(|app| Some((fit(&app)?, app)))
        .min_by_key(|(fit, _)| *fit)
        .map(|(_, app)| app)
}
