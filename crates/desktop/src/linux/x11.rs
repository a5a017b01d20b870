//! A connection to the X server, and what is asked of it about keys and windows.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, KEY_PRESS_EVENT, KEY_RELEASE_EVENT,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

pub type Failure = Box<dyn std::error::Error>;

pub struct Server {
    pub x: RustConnection,
    pub root: u32,
}

impl Server {
    /// Shift, Control, Alt and Super.
    pub const MODIFIERS: u16 = 1 | 4 | 8 | 64;

    pub fn connect(display: Option<&str>) -> Result<Self, Failure> {
        let (x, screen) = x11rb::connect(display)?;
        Ok(Self {
            root: x.setup().roots[screen].root,
            x,
        })
    }

    pub fn atom(&self, name: &str) -> Result<u32, Failure> {
        Ok(self.x.intern_atom(false, name.as_bytes())?.reply()?.atom)
    }

    /// The key that gives this symbol in the present layout, or else in any.
    pub fn keycode(&self, symbol: u32) -> Option<u8> {
        let (first, last) = (self.x.setup().min_keycode, self.x.setup().max_keycode);
        let map = self
            .x
            .get_keyboard_mapping(first, last - first + 1)
            .ok()?
            .reply()
            .ok()?;
        let keys = map
            .keysyms
            .chunks(map.keysyms_per_keycode.into())
            .zip(first..=last);
        let found = keys.filter_map(|(symbols, code)| {
            Some((symbols.iter().position(|known| *known == symbol)?, code))
        });
        Some(found.min()?.1)
    }

    /// Those that are down.
    pub fn modifiers(&self) -> Result<u16, Failure> {
        Ok(u16::from(self.x.query_pointer(self.root)?.reply()?.mask) & Self::MODIFIERS)
    }

    /// Presses them in order, and lets them go.
    pub fn press(&self, symbols: [u32; 2]) -> Result<(), Failure> {
        let [first, second] =
            symbols.map(|symbol| self.keycode(symbol).ok_or("the keyboard lacks a key"));
        let (down, up) = (KEY_PRESS_EVENT, KEY_RELEASE_EVENT);
        for (kind, code) in [(down, first?), (down, second?), (up, second?), (up, first?)] {
            self.x
                .xtest_fake_input(kind, code, x11rb::CURRENT_TIME, self.root, 0, 0, 0)?;
        }
        Ok(self.x.flush()?)
    }

    /// `list` is `_NET_ACTIVE_WINDOW` or `_NET_CLIENT_LIST`. Each window comes with its app's name.
    pub fn windows(&self, list: &str) -> Result<Vec<(u32, String)>, Failure> {
        let read = |window, name| {
            Ok::<_, Failure>(
                self.x
                    .get_property(false, window, name, AtomEnum::ANY, 0, 4096)?
                    .reply()?,
            )
        };
        let named = |window| {
            let class = read(window, AtomEnum::WM_CLASS.into()).ok()?.value;
            Some((
                window,
                String::from_utf8_lossy(&class)
                    .split_terminator('\0')
                    .next_back()
                    .unwrap_or_default()
                    .into(),
            ))
        };
        Ok(read(self.root, self.atom(list)?)?
            .value32()
            .into_iter()
            .flatten()
            .filter_map(named)
            .collect())
    }

    /// As its close button would, so that the app can ask about unsaved work.
    pub fn close(&self, window: u32) -> Result<(), Failure> {
        let message =
            ClientMessageEvent::new(32, window, self.atom("_NET_CLOSE_WINDOW")?, [0, 2, 0, 0, 0]);
        let to_the_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self
            .x
            .send_event(false, self.root, to_the_manager, message)?
            .check()?)
    }

    pub fn is_same_client(&self, first: u32, second: u32) -> bool {
        (first ^ second) & !self.x.setup().resource_id_mask == 0
    }
}
