//! The pill on a [`Desktop`]: read as a screen reader reads it, and pressed with the real pointer.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, poll};
use x11rb::connection::Connection as _;
use x11rb::protocol::Event;
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::xproto::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use zbus::blocking::{Connection, connection};
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue};

use crate::{Desktop, eventually};

const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
/// AT-SPI's number for coordinates within the window.
const IN_WINDOW: u32 = 1;

/// A program's name on the bus, and an object of it.
type Node = (String, OwnedObjectPath);

pub struct Pill<'a> {
    desktop: &'a Desktop,
    pub window: u32,
    reader: Connection,
    server: RustConnection,
}

impl<'a> Pill<'a> {
    /// Waits for it to appear.
    pub fn find(desktop: &'a Desktop) -> Result<Self> {
        let window = eventually("the pill", || {
            Ok(desktop.input("search --onlyvisible --name ^Hearken$").ok())
        })?;
        let reply = desktop.bus()?.call_method(
            Some("org.a11y.Bus"),
            "/org/a11y/bus",
            Some("org.a11y.Bus"),
            "GetAddress",
            &(),
        )?;
        Ok(Self {
            desktop,
            window: window.parse()?,
            reader: connection::Builder::address(reply.body().deserialize::<&str>()?)?.build()?,
            server: x11rb::connect(Some(desktop.display()))?.0,
        })
    }

    /// Left, top, width and height.
    pub fn area(&self) -> Result<[i32; 4]> {
        let area = self.server.get_geometry(self.window)?.reply()?;
        Ok([
            area.x.into(),
            area.y.into(),
            area.width.into(),
            area.height.into(),
        ])
    }

    /// Every label and button.
    pub fn names(&self) -> Vec<String> {
        self.nodes().into_iter().map(|(name, _)| name).collect()
    }

    pub fn shows(&self, part: &str) -> bool {
        self.names()
            .iter()
            .any(|name| name.to_lowercase().contains(&part.to_lowercase()))
    }

    pub fn wait_for(&self, part: &str) -> Result<()> {
        eventually(part, || Ok(self.shows(part).then_some(())))
            .with_context(|| format!("it shows {:?}", self.names()))
    }

    pub fn wait_until_gone(&self, part: &str) -> Result<()> {
        eventually(&format!("the end of {part}"), || {
            Ok((!self.shows(part)).then_some(()))
        })
    }

    /// The middle of what has this name, on the screen, once it has stopped moving.
    pub fn middle(&self, name: &str) -> Result<[i32; 2]> {
        let place = || {
            let (_, node) = self.nodes().into_iter().find(|(known, _)| known == name)?;
            let reply = self.call(&node, "org.a11y.atspi.Component", "GetExtents", &IN_WINDOW)?;
            let ((x, y, width, height), [left, top, ..]): ((i32, i32, i32, i32), _) =
                (reply.body().deserialize().ok()?, self.area().ok()?);
            Some([left + x + width / 2, top + y + height / 2])
        };
        let mut last = None;
        eventually(name, || {
            Ok(std::mem::replace(&mut last, place()).filter(|before| Some(*before) == last))
        })
        .with_context(|| format!("it shows {:?}", self.names()))
    }

    pub fn press(&self, name: &str) -> Result<()> {
        // Any sooner, it could be the second half of a double click.
        sleep(Duration::from_millis(500));
        let [x, y] = self.middle(name)?;
        self.desktop
            .input(&format!("mousemove {x} {y} click 1"))
            .map(drop)
    }

    /// Takes it by what has this name, and moves it so far.
    pub fn drag(&self, name: &str, [right, down]: [i32; 2]) -> Result<()> {
        let [x, y] = self.middle(name)?;
        self.desktop
            .input(&format!("mousemove {x} {y} mousedown 1"))?;
        for step in 1..=8 {
            sleep(Duration::from_millis(60));
            self.desktop.input(&format!(
                "mousemove {} {}",
                x + right * step / 8,
                y + down * step / 8
            ))?;
        }
        sleep(Duration::from_millis(200));
        self.desktop.input("mouseup 1").map(drop)
    }

    /// Begins to watch for its pixels being drawn.
    pub fn redraws(&self) -> Result<Redraws> {
        let server = x11rb::connect(Some(self.desktop.display()))?.0;
        server.damage_query_version(1, 1)?.reply()?;
        server
            .damage_create(
                server.generate_id()?,
                self.window,
                ReportLevel::RAW_RECTANGLES,
            )?
            .check()?;
        Ok(Redraws(server))
    }

    fn nodes(&self) -> Vec<(String, Node)> {
        let root = OwnedObjectPath::try_from("/org/a11y/atspi/accessible/root");
        let mut programs: Vec<_> = root
            .into_iter()
            .flat_map(|root| self.children(&("org.a11y.atspi.Registry".into(), root)))
            .collect();
        programs.retain(|program| {
            self.name(program)
                .is_some_and(|name| name.starts_with("hearken"))
        });
        let (mut waiting, mut found) = (programs, Vec::new());
        while let Some(node) = waiting.pop() {
            waiting.extend(self.children(&node).into_iter().rev());
            found.extend(
                self.name(&node)
                    .filter(|name| !name.is_empty())
                    .map(|name| (name, node)),
            );
        }
        found
    }

    fn children(&self, node: &Node) -> Vec<Node> {
        let reply = self.call(node, ACCESSIBLE, "GetChildren", &());
        reply
            .and_then(|reply| reply.body().deserialize().ok())
            .unwrap_or_default()
    }

    fn name(&self, node: &Node) -> Option<String> {
        let reply = self.call(
            node,
            "org.freedesktop.DBus.Properties",
            "Get",
            &(ACCESSIBLE, "Name"),
        )?;
        reply
            .body()
            .deserialize::<OwnedValue>()
            .ok()?
            .try_into()
            .ok()
    }

    /// A node may be gone by the time it is asked.
    fn call(
        &self,
        (program, path): &Node,
        interface: &str,
        method: &str,
        body: &(impl serde::Serialize + DynamicType),
    ) -> Option<zbus::Message> {
        self.reader
            .call_method(Some(program.as_str()), path, Some(interface), method, body)
            .ok()
    }
}

pub struct Redraws(RustConnection);

impl Redraws {
    /// When the next one was, if there is one in this time.
    pub fn next(&self, within: Duration) -> Result<Option<Instant>> {
        let end = Instant::now() + within;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            match self.0.poll_for_event()? {
                Some(Event::DamageNotify(_)) => return Ok(Some(Instant::now())),
                Some(_) => {}
                None => drop(poll(
                    &mut [PollFd::new(self.0.stream(), PollFlags::IN)],
                    Some(&left.try_into()?),
                )?),
            }
        }
        Ok(None)
    }

    /// Waits until there has been none for this long.
    pub fn settle(&self, quiet: Duration) -> Result<()> {
        let began = Instant::now();
        while self.next(quiet)?.is_some() {
            anyhow::ensure!(
                began.elapsed() < Duration::from_secs(60),
                "the pill never stops drawing"
            );
        }
        Ok(())
    }
}
