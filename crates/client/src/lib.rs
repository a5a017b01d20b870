//! What the command line, the dashboard and the pill share: the way to the daemon, changing
//! settings, the first-run guide and the wording of times. It opens no database and no device.

mod answers;
mod configure;
mod connection;
pub mod guide;
mod launch;
mod terms;
pub mod wording;

use anyhow::{Context, Result};
use protocol::{Browse, Event, Overview, Request};
use settings::{Home, Settings};

pub use answers::{Carried, pick};
pub use configure::{Reach, is_for_the_face};
pub use connection::Connection;
pub use terms::read_terms;

/// Is shown each event of an answer as it comes. An error calls the request off.
pub type Observer<'a> = &'a mut dyn FnMut(&Event) -> Result<()>;

/// Asks the daemon that is running, and never starts one.
#[derive(Clone)]
pub struct Client {
    pub home: Home,
}

impl Client {
    pub fn settings(&self) -> Result<Settings> {
        Ok(Settings::load(&self.home)?)
    }

    pub fn follow(&self, request: &Request, observe: Observer) -> Result<()> {
        self.each(request, |event| observe(&event))
    }

    pub fn ask(&self, request: &Request) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        self.each(request, |event| {
            events.push(event);
            Ok(())
        })?;
        Ok(events)
    }

    /// Every `T` in the answer.
    pub fn list<T: Carried>(&self, request: impl Into<Request>) -> Result<Vec<T>> {
        Ok(pick(self.ask(&request.into())?))
    }

    pub fn get<T: Carried>(&self, request: impl Into<Request>) -> Result<T> {
        self.list(request)?.pop().context("Hearken gave no answer")
    }

    pub fn overview(&self) -> Result<Overview> {
        self.get(Browse::Overview { project: None })
    }

    /// A link that signs a browser in, at this page of the dashboard.
    pub fn link(&self, path: &str) -> Result<String> {
        let request = Request::Dashboard {
            path: path.into(),
            desktop: desktop::variables(),
        };
        let link = self
            .ask(&request)?
            .into_iter()
            .find_map(|event| match event {
                Event::Link { url } => Some(url),
                _ => None,
            });
        link.context("Hearken gave no link")
    }

    /// Starts Hearken at login, or stops doing so.
    pub fn set_service(&self, on: bool) -> Result<()> {
        let service = desktop::Service::locate()?;
        if on {
            service.install(
                &std::env::current_exe()?,
                self.home.path(),
                desktop::is_present(),
            )?;
        } else {
            service.uninstall()?;
        }
        Ok(())
    }

    fn each(&self, request: &Request, mut take: impl FnMut(Event) -> Result<()>) -> Result<()> {
        let mut connection = Connection::find(&self.home)?
            .context("Hearken is not running, or is too busy to answer")?;
        connection.send(request)?;
        while let Some(event) = connection.next_event()? {
            take(event)?;
        }
        Ok(())
    }
}
