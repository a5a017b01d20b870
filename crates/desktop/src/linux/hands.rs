//! Puts text into the focused field.
//!
//! Under X11 it is pasted with Shift+Insert, which is the same key in every layout and works in
//! terminals too. Under Wayland it is typed, if the compositor allows that.

use std::io::Read;
use std::thread::sleep;
use std::time::{Duration, Instant};

use wl_clipboard_rs::{copy, paste};

use super::selections::{Contents, Selections};
use super::wayland::{Compositor, Keyboard};
use super::x11::Failure;
use crate::{Error, Focus, Session};

const SHIFT: u32 = 0xffe1;
const CONTROL: u32 = 0xffe3;
const INSERT: u32 = 0xff63;
/// For a slow app to read a paste, and then for it to ask again in another form.
const READ_WITHIN: Duration = Duration::from_secs(5);
const AFTERTHOUGHT: Duration = Duration::from_millis(150);
const COPIED_WITHIN: Duration = Duration::from_millis(300);

pub struct Hands {
    keyboard: Option<Keyboard>,
    selections: Option<Selections>,
    /// What was on the clipboard and the primary selection when [`Self::get_ready`] was called, and their owners.
    saved: Vec<(u32, u32, Contents)>,
}

impl Default for Hands {
    fn default() -> Self {
        let keyboard = compositor().and_then(|compositor| Keyboard::plug_in(compositor).ok());
        Self {
            selections: Selections::open().ok().filter(|_| keyboard.is_none()),
            keyboard,
            saved: Vec::new(),
        }
    }
}

fn compositor() -> Option<Compositor> {
    Compositor::connect(&Session::default().wayland_socket()?).ok()
}

fn until<T>(within: Duration, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let end = Instant::now() + within;
    loop {
        match look() {
            None if Instant::now() < end => sleep(Duration::from_millis(4)),
            found => return found,
        }
    }
}

impl Hands {
    pub fn focus(&self) -> Option<Focus> {
        if let Some(selections) = &self.selections {
            let (window, app) = selections
                .server
                .windows("_NET_ACTIVE_WINDOW")
                .ok()?
                .pop()?;
            return Some(Focus { window, app });
        }
        let mut windows = compositor()?.windows().ok()?.into_iter().zip(0..);
        windows
            .find(|(window, _)| window.is_active)
            .map(|(found, window)| Focus {
                window,
                app: found.app,
            })
    }

    /// Does the slow part of [`Self::insert`] while the text is still being recognised.
    pub fn get_ready(&mut self) {
        let save = |selections: &Selections, which| {
            Some((
                which,
                selections.owner(which).ok()?,
                selections.contents(which).ok()?,
            ))
        };
        let both = self.selections.iter().flat_map(|selections| {
            [selections.clipboard, Selections::PRIMARY].map(|which| save(selections, which))
        });
        self.saved = both.flatten().collect();
    }

    pub fn insert(&mut self, text: &str, is_terminal: bool) -> Result<(), Error> {
        let outcome = match &mut self.keyboard {
            Some(keyboard) => keyboard.type_text(text),
            None => self.paste(text, is_terminal),
        };
        self.saved.clear();
        outcome.map_err(|cause| Error::Refused(cause.to_string()))
    }

    pub fn copy(&mut self, text: &str) -> Result<(), Error> {
        let outcome = match &self.selections {
            Some(selections) => selections
                .of_text(text, false)
                .and_then(|text| selections.offer(selections.clipboard, text)),
            None => copy::Options::new()
                .copy(
                    copy::Source::Bytes(text.as_bytes().into()),
                    copy::MimeType::Text,
                )
                .map_err(Into::into),
        };
        outcome.map_err(|cause| Error::Refused(cause.to_string()))
    }

    /// Has the app copy it, and puts the clipboard back.
    pub fn selection(&mut self) -> Option<String> {
        let text = match (&self.selections, &mut self.keyboard) {
            (Some(selections), _) => copied_on_x11(selections),
            (_, keyboard) => copied_on_wayland(keyboard.as_mut()?),
        };
        text.ok()?.filter(|text| !text.trim().is_empty())
    }

    fn paste(&self, text: &str, is_terminal: bool) -> Result<(), Failure> {
        let selections = self
            .selections
            .as_ref()
            .ok_or("this desktop lets no program type")?;
        let (server, window) = (&selections.server, self.focus().map(|focus| focus.window));
        if window.is_none() && compositor().is_some() {
            return Err("this desktop lets no program type into that window".into());
        }
        let is_the_app = |other| window.is_none_or(|window| server.is_same_client(window, other));
        // Terminals paste the primary selection. Any other app that loses it lets go of the text that is to be replaced.
        let takes_primary = is_terminal || !is_the_app(selections.owner(Selections::PRIMARY)?);
        let mut taken = Vec::new();
        for which in [selections.clipboard]
            .into_iter()
            .chain(takes_primary.then_some(Selections::PRIMARY))
        {
            let owner = selections.owner(which)?;
            let saved = self
                .saved
                .iter()
                .find(|saved| (saved.0, saved.1) == (which, owner));
            taken.push((
                which,
                saved.map_or_else(|| selections.contents(which), |saved| Ok(saved.2.clone()))?,
            ));
        }
        let_go(selections)?;
        let text = selections.of_text(text, true)?;
        taken
            .iter()
            .try_for_each(|(which, _)| selections.offer(*which, text.clone()))?;
        let is_read =
            server.press([SHIFT, INSERT]).is_ok() && selections.is_read(is_the_app, READ_WITHIN);
        sleep(AFTERTHOUGHT);
        // What the user has copied meanwhile stays.
        for (which, before) in taken
            .into_iter()
            .filter(|(which, _)| selections.is_ours(*which))
        {
            selections.offer(which, before)?;
        }
        is_read.then_some(()).ok_or("no field took it".into())
    }
}

/// With the chord's modifiers still down, an app would see another shortcut.
fn let_go(selections: &Selections) -> Result<(), Failure> {
    until(Duration::from_secs(3), || {
        selections.server.modifiers().ok().filter(|down| *down == 0)
    })
    .ok_or("a key is still held")?;
    Ok(())
}

fn copied_on_x11(selections: &Selections) -> Result<Option<String>, Failure> {
    let (clipboard, before) = (
        selections.clipboard,
        selections.contents(selections.clipboard)?,
    );
    let_go(selections)?;
    selections.offer(clipboard, selections.of_text("", true)?)?;
    let is_copied = selections.server.press([CONTROL, INSERT]).is_ok()
        && until(COPIED_WITHIN, || {
            (!selections.is_ours(clipboard)).then_some(())
        })
        .is_some();
    let text = if is_copied {
        selections.text(clipboard)
    } else {
        Ok(None)
    };
    selections.offer(clipboard, before).and(text)
}

fn copied_on_wayland(keyboard: &mut Keyboard) -> Result<Option<String>, Failure> {
    let (clipboard, seat) = (paste::ClipboardType::Regular, paste::Seat::Unspecified);
    let read = |kind: paste::MimeType| {
        let mut bytes = Vec::new();
        paste::get_contents(clipboard, seat, kind)
            .ok()?
            .0
            .read_to_end(&mut bytes)
            .ok()
            .map(|_| bytes)
    };
    let form = |kind: String| {
        let source = copy::Source::Bytes(read(paste::MimeType::Specific(&kind))?.into());
        Some(copy::MimeSource {
            source,
            mime_type: copy::MimeType::Specific(kind),
        })
    };
    let before: Vec<_> = paste::get_mime_types_ordered(clipboard, seat)
        .unwrap_or_default()
        .into_iter()
        .filter_map(form)
        .collect();
    let clear = || copy::clear(copy::ClipboardType::Regular, copy::Seat::All);
    clear()?;
    let text = keyboard
        .copy()
        .ok()
        .and_then(|()| until(COPIED_WITHIN, || read(paste::MimeType::Text)));
    if before.is_empty() {
        clear()
    } else {
        copy::Options::new().copy_multi(before)
    }?;
    Ok(text.map(|bytes| String::from_utf8_lossy(&bytes).into()))
}
