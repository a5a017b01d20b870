//! Keys that are held, taken from the X server before any app sees them.
//!
//! A modifier that is a key by itself still has to work in shortcuts. So while it is down the keyboard
//! is let on one event at a time, and any other key is handed back to the app, modifier and all.

use std::sync::Arc;
use std::thread;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{self, ConnectionExt as _, XIEventMask};
use x11rb::protocol::xkb::{self, ConnectionExt as _, PerClientFlag};
use x11rb::protocol::xproto::{Allow, ConnectionExt, GrabMode, ModMask};

use super::x11::{Failure, Server};
use crate::Key;

const ESCAPE: u32 = 0xff1b;
const LONE: [(&str, u32); 8] = [
    ("left_shift", 0xffe1),
    ("right_shift", 0xffe2),
    ("left_ctrl", 0xffe3),
    ("right_ctrl", 0xffe4),
    ("left_alt", 0xffe9),
    ("right_alt", 0xffea),
    ("left_super", 0xffeb),
    ("right_super", 0xffec),
];

pub struct Keys {
    server: Arc<Server>,
    escape: u8,
    /// The places of those that the focused app sees too, because they could not be taken.
    pub shared: Vec<usize>,
    /// The places of those that this keyboard does not have.
    pub missing: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Binding {
    place: usize,
    code: u8,
    modifiers: u16,
    is_lone: bool,
    is_taken: bool,
}

impl Keys {
    /// `tell` must not wait, since the keyboard may be waiting for it.
    pub fn watch(all: &[&str], tell: impl Fn(Key) + Send + 'static) -> Option<Self> {
        let server = Arc::new(Server::connect(None).ok()?);
        let (bindings, escape) = (bind(&server, all).ok()?, server.keycode(ESCAPE)?);
        let place = |is_taken| {
            bindings
                .iter()
                .filter(move |binding| binding.is_taken == is_taken)
                .map(|binding| binding.place)
        };
        let keys = Self {
            server: Arc::clone(&server),
            escape,
            shared: place(false).collect(),
            missing: (0..all.len())
                .filter(|wanted| bindings.iter().all(|binding| binding.place != *wanted))
                .collect(),
        };
        thread::spawn(move || follow(&server, &bindings, escape, tell).is_ok());
        Some(keys)
    }

    /// Escape is taken only while there is something to call off.
    pub fn take_escape(&self, on: bool) {
        let Server { x, root, .. } = &*self.server;
        for locks in with_locks(0) {
            // Without it, the key that started a dictation still ends it.
            let _ = match on {
                true => x.grab_key(
                    false,
                    *root,
                    locks,
                    self.escape,
                    GrabMode::ASYNC,
                    GrabMode::ASYNC,
                ),
                false => x.ungrab_key(self.escape, *root, locks),
            }
            .map(|sent| sent.check());
        }
    }
}

/// Whether or not Caps Lock and Num Lock are on.
fn with_locks(modifiers: u16) -> [ModMask; 4] {
    [0, 2, 16, 18].map(|locks| (modifiers | locks).into())
}

/// The key's symbol, and the modifiers that go with it.
fn parse(keys: &str) -> Option<(u32, u16)> {
    let keys = keys.to_lowercase().replace(' ', "");
    let mut parts = keys.rsplit('+');
    let last = parts.next()?;
    let symbol = match last
        .trim_start_matches("key")
        .trim_start_matches("digit")
        .as_bytes()
    {
        [letter] => (*letter).into(),
        b"space" => 0x20,
        [b'f', b'1'..=b'9', ..] => 0xffbd + last[1..].parse::<u32>().ok()?,
        _ => LONE.into_iter().find(|(name, _)| *name == last)?.1,
    };
    let mask = |name| match name {
        "shift" => 1,
        "alt" | "option" => 8,
        "super" | "cmd" | "command" => 64,
        _ => 4,
    };
    Some((symbol, parts.map(mask).fold(0, |all, mask| all | mask)))
}

fn bind(server: &Server, all: &[&str]) -> Result<Vec<Binding>, Failure> {
    let Server { x, root, .. } = server;
    // Otherwise a key that repeats seems to be let go each time.
    let (flag, none) = (
        PerClientFlag::DETECTABLE_AUTO_REPEAT,
        xkb::BoolCtrl::default(),
    );
    x.xkb_use_extension(1, 0)?.reply()?;
    x.xkb_per_client_flags(xkb::ID::USE_CORE_KBD.into(), flag, flag, none, none, none)?
        .reply()?;
    let bind = |(place, keys): (usize, &&str)| {
        let (symbol, modifiers) = parse(keys)?;
        let (code, is_lone) = (
            server.keycode(symbol)?,
            LONE.iter().any(|lone| lone.1 == symbol),
        );
        let mode = if is_lone {
            GrabMode::SYNC
        } else {
            GrabMode::ASYNC
        };
        let grab = |mask| {
            x.grab_key(false, *root, mask, code, GrabMode::ASYNC, mode)
                .is_ok_and(|sent| sent.check().is_ok())
        };
        Some(Binding {
            place,
            code,
            modifiers,
            is_lone,
            is_taken: with_locks(modifiers).into_iter().all(grab),
        })
    };
    let bindings: Vec<_> = all.iter().enumerate().filter_map(bind).collect();
    x.xinput_xi_query_version(2, 1)?.reply()?;
    overhear(server, &bindings, false)?;
    Ok(bindings)
}

/// Listens for the keys that could not be taken and, while a lone modifier is held, for Ctrl+click and the like.
fn overhear(server: &Server, bindings: &[Binding], buttons: bool) -> Result<(), Failure> {
    let mut mask = if buttons {
        XIEventMask::RAW_BUTTON_PRESS
    } else {
        XIEventMask::default()
    };
    if bindings.iter().any(|binding| !binding.is_taken) {
        mask |= XIEventMask::RAW_KEY_PRESS | XIEventMask::RAW_KEY_RELEASE;
    }
    let events = xinput::EventMask {
        deviceid: xinput::Device::ALL_MASTER.into(),
        mask: vec![mask],
    };
    Ok(server
        .x
        .xinput_xi_select_events(server.root, &[events])?
        .check()?)
}

fn follow(
    server: &Server,
    bindings: &[Binding],
    escape: u8,
    tell: impl Fn(Key),
) -> Result<(), Failure> {
    let (x, mut held) = (&server.x, None::<Binding>);
    loop {
        let (code, is_down, is_taken, modifiers) = match x.wait_for_event()? {
            Event::KeyPress(key) => (key.detail, true, true, key.state.into()),
            Event::KeyRelease(key) => (key.detail, false, true, 0),
            Event::XinputRawKeyPress(key) => (key.detail as u8, true, false, server.modifiers()?),
            Event::XinputRawKeyRelease(key) => (key.detail as u8, false, false, 0),
            Event::XinputRawButtonPress(_) => {
                tell(Key::Other);
                continue;
            }
            _ => continue,
        };
        let is_it = |binding: &&Binding| {
            (binding.code, binding.is_taken) == (code, is_taken)
                && (binding.is_lone || binding.modifiers == modifiers & Server::MODIFIERS)
        };
        let (mut next, was_lone) = (
            Allow::SYNC_KEYBOARD,
            held.is_some_and(|binding| binding.is_lone),
        );
        match held {
            Some(binding) if binding.is_taken != is_taken => {}
            Some(binding) if binding.code == code && !is_down => {
                held = None;
                tell(Key::Up(binding.place));
            }
            _ if is_down && code == escape => tell(Key::Escape),
            Some(binding) if is_down && binding.is_lone && binding.code != code => {
                (held, next) = (None, Allow::REPLAY_KEYBOARD);
                tell(Key::Other);
            }
            None if is_down => {
                held = bindings.iter().find(is_it).copied();
                held.inspect(|binding| tell(Key::Down(binding.place)));
            }
            _ => {}
        }
        x.allow_events(next, x11rb::CURRENT_TIME)?;
        x.flush()?;
        if was_lone != held.is_some_and(|binding| binding.is_lone) {
            overhear(server, bindings, !was_lone)?;
        }
    }
}
