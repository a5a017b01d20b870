//! X11's clipboard and primary selection, with everything that is on them.
//!
//! They hold no data: their owner hands it over on request. That is how it is known when an app has
//! read a paste, and so when the old contents can go back.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt, CreateWindowAux, EventMask, GetPropertyReply, PropMode, Property,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::x11::{Failure, Server};

const TEXT: [&str; 3] = ["UTF8_STRING", "text/plain;charset=utf-8", "text/plain"];
/// Asks clipboard managers to keep no copy.
const SECRET: &str = "x-kde-passwordManagerHint";
const NOT_DATA: [&str; 7] = [
    "TARGETS",
    "MULTIPLE",
    "TIMESTAMP",
    "SAVE_TARGETS",
    "DELETE",
    "INSERT_SELECTION",
    "INSERT_PROPERTY",
];
const PATIENCE: Duration = Duration::from_secs(1);
const PIECE: usize = 1 << 17;

/// Each form of what was copied, by its name.
pub type Contents = Arc<Vec<(u32, Form)>>;

#[derive(Clone)]
pub struct Form {
    kind: u32,
    format: u8,
    bytes: Vec<u8>,
}

pub struct Selections {
    pub server: Arc<Server>,
    window: u32,
    pub clipboard: u32,
    offers: Arc<Mutex<Vec<(u32, Contents)>>>,
    /// Those about this window, and each request that was answered with data.
    events: Receiver<Event>,
}

impl Selections {
    pub const PRIMARY: u32 = 1;

    pub fn open() -> Result<Self, Failure> {
        let server = Arc::new(Server::connect(None)?);
        let (window, watched) = (
            server.x.generate_id()?,
            CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE),
        );
        server
            .x
            .create_window(
                0,
                window,
                server.root,
                0,
                0,
                1,
                1,
                0,
                WindowClass::INPUT_ONLY,
                0,
                &watched,
            )?
            .check()?;
        let (offers, (sender, events)) = (
            Arc::<Mutex<Vec<(u32, Contents)>>>::default(),
            mpsc::sync_channel(256),
        );
        let selections = Self {
            clipboard: server.atom("CLIPBOARD")?,
            server: Arc::clone(&server),
            window,
            offers: Arc::clone(&offers),
            events,
        };
        thread::spawn(move || {
            while let Ok(event) = server.x.wait_for_event() {
                if let Event::SelectionRequest(request) = &event
                    && !answer(&server, request, &offered(&offers, request.selection))
                        .unwrap_or_default()
                {
                    continue;
                }
                let _ = sender.try_send(event);
            }
        });
        Ok(selections)
    }

    pub fn owner(&self, selection: u32) -> Result<u32, Failure> {
        Ok(self.server.x.get_selection_owner(selection)?.reply()?.owner)
    }

    pub fn is_ours(&self, selection: u32) -> bool {
        self.owner(selection)
            .is_ok_and(|owner| owner == self.window)
    }

    pub fn contents(&self, selection: u32) -> Result<Contents, Failure> {
        match self.owner(selection)? {
            NONE => return Ok(Contents::default()),
            owner if owner == self.window => return Ok(offered(&self.offers, selection)),
            _ => {}
        }
        let (mut named, targets) = (
            Vec::new(),
            self.fetch(selection, self.server.atom("TARGETS")?)?,
        );
        for target in targets
            .iter()
            .flat_map(|form| form.bytes.as_chunks().0)
            .map(|bytes| u32::from_ne_bytes(*bytes))
        {
            named.push((
                target,
                String::from_utf8(self.server.x.get_atom_name(target)?.reply()?.name)?,
            ));
        }
        // A toolkit offers a picture in a dozen encodings, and would take seconds to make them all.
        let has_png = named.iter().any(|(_, name)| name == "image/png");
        let is_spare = |name: &str| {
            has_png && name.starts_with("image/") && !["image/png", "image/svg+xml"].contains(&name)
        };
        let mut forms = Vec::new();
        for (target, _) in named
            .iter()
            .filter(|(_, name)| !NOT_DATA.contains(&name.as_str()) && !is_spare(name))
        {
            forms.extend(self.fetch(selection, *target)?.map(|form| (*target, form)));
        }
        Ok(forms.into())
    }

    pub fn text(&self, selection: u32) -> Result<Option<String>, Failure> {
        Ok(self
            .fetch(selection, self.server.atom(TEXT[0])?)?
            .map(|form| String::from_utf8_lossy(&form.bytes).into()))
    }

    pub fn of_text(&self, text: &str, is_passing: bool) -> Result<Contents, Failure> {
        let forms = TEXT
            .map(|name| (name, text))
            .into_iter()
            .chain(is_passing.then_some((SECRET, "secret")));
        let form = |(name, text): (&str, &str)| {
            self.server.atom(name).map(|kind| {
                (
                    kind,
                    Form {
                        kind,
                        format: 8,
                        bytes: text.into(),
                    },
                )
            })
        };
        Ok(forms.map(form).collect::<Result<Vec<_>, _>>()?.into())
    }

    pub fn offer(&self, selection: u32, contents: Contents) -> Result<(), Failure> {
        let owner = if contents.is_empty() {
            NONE
        } else {
            self.window
        };
        if let Ok(mut offers) = self.offers.lock() {
            offers.retain(|(known, _)| *known != selection);
            offers.push((selection, contents));
        }
        self.events.try_iter().for_each(drop);
        Ok(self
            .server
            .x
            .set_selection_owner(owner, selection, CURRENT_TIME)?
            .check()?)
    }

    /// Waits until a program for which `counts` holds has been handed what is on offer.
    pub fn is_read(&self, counts: impl Fn(u32) -> bool, within: Duration) -> bool {
        self.wait(
            within,
            |event| matches!(event, Event::SelectionRequest(request) if counts(request.requestor)),
        )
        .is_some()
    }

    fn wait(&self, within: Duration, is_it: impl Fn(&Event) -> bool) -> Option<Event> {
        let end = Instant::now() + within;
        std::iter::from_fn(|| {
            self.events
                .recv_timeout(end.saturating_duration_since(Instant::now()))
                .ok()
        })
        .find(is_it)
    }

    /// Nothing if the owner refuses, and an error if it says nothing.
    fn fetch(&self, selection: u32, target: u32) -> Result<Option<Form>, Failure> {
        let (x, slot) = (&self.server.x, self.server.atom("HEARKEN_SELECTION")?);
        self.events.try_iter().for_each(drop);
        x.convert_selection(self.window, selection, target, slot, CURRENT_TIME)?
            .check()?;
        let answer = self.wait(
            PATIENCE,
            |event| matches!(event, Event::SelectionNotify(answer) if answer.target == target),
        );
        if matches!(answer.ok_or("the clipboard's owner does not answer")?, Event::SelectionNotify(answer) if
            answer.property == NONE)
        {
            return Ok(None);
        }
        let take = || {
            Ok::<GetPropertyReply, Failure>(
                x.get_property(true, self.window, slot, AtomEnum::ANY, 0, u32::MAX / 4)?
                    .reply()?,
            )
        };
        let first = take()?;
        let mut form = Form {
            kind: first.type_,
            format: first.format,
            bytes: first.value,
        };
        if form.kind == self.server.atom("INCR")? {
            // Something large comes a piece at a time, each once the last has been taken.
            form.bytes.clear();
            loop {
                let is_piece = |event: &Event| matches!(event, Event::PropertyNotify(change) if change.state == Property::NEW_VALUE);
                self.wait(PATIENCE, is_piece)
                    .ok_or("the clipboard's owner broke off")?;
                let piece = take()?;
                if piece.value.is_empty() {
                    break;
                }
                (form.kind, form.format) = (piece.type_, piece.format);
                form.bytes.extend(piece.value);
            }
        }
        Ok(Some(form).filter(|form| form.format > 0))
    }
}

fn offered(offers: &Mutex<Vec<(u32, Contents)>>, selection: u32) -> Contents {
    let found = offers.lock().ok().and_then(|offers| {
        Some(Arc::clone(
            &offers.iter().find(|(known, _)| *known == selection)?.1,
        ))
    });
    found.unwrap_or_default()
}

/// Returns whether it was answered with data.
fn answer(
    server: &Server,
    request: &SelectionRequestEvent,
    contents: &Contents,
) -> Result<bool, Failure> {
    let &SelectionRequestEvent {
        time,
        requestor,
        selection,
        target,
        property,
        ..
    } = request;
    let (x, form) = (
        &server.x,
        contents.iter().find(|(known, _)| *known == target),
    );
    let is_listing = target == server.atom("TARGETS")?;
    if is_listing {
        let targets: Vec<_> = contents
            .iter()
            .map(|(target, _)| *target)
            .chain([target])
            .collect();
        x.change_property32(
            PropMode::REPLACE,
            requestor,
            property,
            AtomEnum::ATOM,
            &targets,
        )?;
    } else if let Some((
        _,
        Form {
            kind,
            format,
            bytes,
        },
    )) = form
    {
        x.change_property(
            PropMode::REPLACE,
            requestor,
            property,
            *kind,
            *format,
            0,
            &[],
        )?;
        for piece in bytes.chunks(PIECE) {
            let count = (piece.len() * 8 / usize::from(*format)) as u32;
            x.change_property(
                PropMode::APPEND,
                requestor,
                property,
                *kind,
                *format,
                count,
                piece,
            )?;
        }
    }
    let property = if is_listing || form.is_some() {
        property
    } else {
        NONE
    };
    let answer = SelectionNotifyEvent {
        response_type: SELECTION_NOTIFY_EVENT,
        sequence: 0,
        time,
        requestor,
        selection,
        target,
        property,
    };
    x.send_event(false, requestor, EventMask::NO_EVENT, answer)?
        .check()?;
    Ok(form.is_some() && target != server.atom(SECRET)?)
}
