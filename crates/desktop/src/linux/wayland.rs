//! Compositors of the wlroots family, such as sway: a virtual keyboard, and the list of windows.
//!
//! Text is typed on a keyboard whose layout is made for it, so it needs no clipboard and does not
//! depend on the user's layout.

use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

use wayland_client::globals::{GlobalList, GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_registry::WlRegistry;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{
    Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop, event_created_child,
};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_handle_v1::{
    self as window, ZwlrForeignToplevelHandleV1,
};
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_manager_v1::{
    self as windows, ZwlrForeignToplevelManagerV1,
};

use super::x11::Failure;

/// The kernel's numbers of the keys that type a character. Chromium gives any other key its usual meaning.
const TYPING_KEYS: [std::ops::RangeInclusive<u32>; 4] = [2..=13, 16..=27, 30..=41, 44..=53];
const ENTER: u32 = 28;
const INSERT: u32 = 110;
const SHIFT: u32 = 1;
const CONTROL: u32 = 4;

pub struct Window {
    handle: ZwlrForeignToplevelHandleV1,
    pub app: String,
    pub is_active: bool,
}

#[derive(Default)]
struct Windows(Vec<Window>);

pub struct Compositor {
    globals: GlobalList,
    queue: EventQueue<Windows>,
}

pub struct Keyboard(Compositor, ZwpVirtualKeyboardV1);

impl Compositor {
    pub fn connect(socket: &Path) -> Result<Self, Failure> {
        let (globals, queue) =
            registry_queue_init(&Connection::from_socket(UnixStream::connect(socket)?)?)?;
        Ok(Self { globals, queue })
    }

    pub fn windows(&mut self) -> Result<Vec<Window>, Failure> {
        let mut windows = Windows::default();
        self.globals
            .bind::<ZwlrForeignToplevelManagerV1, _, _>(&self.queue.handle(), 1..=1, ())?;
        self.queue.roundtrip(&mut windows)?;
        Ok(windows.0)
    }

    pub fn close(&mut self, window: &Window) -> Result<(), Failure> {
        window.handle.close();
        self.settle()
    }

    fn settle(&mut self) -> Result<(), Failure> {
        Ok(self.queue.roundtrip(&mut Windows::default()).map(drop)?)
    }
}

impl Keyboard {
    pub fn plug_in(compositor: Compositor) -> Result<Self, Failure> {
        let (globals, queue) = (&compositor.globals, compositor.queue.handle());
        let manager: ZwpVirtualKeyboardManagerV1 = globals.bind(&queue, 1..=1, ())?;
        let keyboard =
            manager.create_virtual_keyboard(&globals.bind(&queue, 1..=1, ())?, &queue, ());
        let mut keyboard = Self(compositor, keyboard);
        keyboard.lay_out(&[])?;
        Ok(keyboard)
    }

    pub fn type_text(&mut self, text: &str) -> Result<(), Failure> {
        let mut letters = text
            .chars()
            .filter(|letter| *letter == '\n' || !letter.is_control())
            .peekable();
        while letters.peek().is_some() {
            let (mut layout, mut strokes, mut free) = (
                vec![('\n', ENTER)],
                Vec::new(),
                TYPING_KEYS.into_iter().flatten(),
            );
            while let Some(&letter) = letters.peek() {
                let known = layout
                    .iter()
                    .find(|(known, _)| *known == letter)
                    .map(|(_, key)| *key);
                let Some(key) =
                    known.or_else(|| free.next().inspect(|key| layout.push((letter, *key))))
                else {
                    break;
                };
                strokes.push(key);
                letters.next();
            }
            self.lay_out(&layout[1..])?;
            // Enter by itself would send a chat message.
            strokes
                .into_iter()
                .try_for_each(|key| self.press(key, if key == ENTER { SHIFT } else { 0 }))?;
        }
        Ok(())
    }

    pub fn copy(&mut self) -> Result<(), Failure> {
        self.press(INSERT, CONTROL)
    }

    fn press(&mut self, key: u32, modifiers: u32) -> Result<(), Failure> {
        self.1.modifiers(modifiers, 0, 0, 0);
        self.1.key(0, key, 1);
        self.1.key(0, key, 0);
        self.1.modifiers(0, 0, 0, 0);
        self.0.settle()
    }

    fn lay_out(&mut self, letters: &[(char, u32)]) -> Result<(), Failure> {
        let typing = letters
            .iter()
            .map(|(letter, key)| (format!("U{:04X}", u32::from(*letter)), *key));
        let (mut codes, mut symbols) = (String::new(), String::new());
        for (symbol, key) in typing.chain([("Return".into(), ENTER), ("Insert".into(), INSERT)]) {
            codes += &format!("<K{key}> = {};", key + 8);
            symbols += &format!("key <K{key}> {{ [{symbol}] }};");
        }
        let layout = format!(
            "xkb_keymap {{ xkb_keycodes {{ minimum = 8; maximum = 255; {codes} }}; xkb_types {{ include \"complete\" }}; \
             xkb_compatibility {{ include \"complete\" }}; xkb_symbols {{ {symbols} }}; }};\0"
        );
        let mut file = std::fs::File::from(rustix::fs::memfd_create(
            "layout",
            rustix::fs::MemfdFlags::CLOEXEC,
        )?);
        file.write_all(layout.as_bytes())?;
        self.1.keymap(1, file.as_fd(), layout.len() as u32);
        self.0.settle()
    }
}

delegate_noop!(Windows: ignore WlSeat);
delegate_noop!(Windows: ZwpVirtualKeyboardManagerV1);
delegate_noop!(Windows: ZwpVirtualKeyboardV1);

impl Dispatch<WlRegistry, GlobalListContents> for Windows {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: <WlRegistry as Proxy>::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

impl Dispatch<ZwlrForeignToplevelManagerV1, ()> for Windows {
    fn event(
        known: &mut Self,
        _: &ZwlrForeignToplevelManagerV1,
        event: windows::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let windows::Event::Toplevel { toplevel } = event {
            known.0.push(Window {
                handle: toplevel,
                app: String::new(),
                is_active: false,
            });
        }
    }

    event_created_child!(Windows, ZwlrForeignToplevelManagerV1,
        [windows::EVT_TOPLEVEL_OPCODE => (ZwlrForeignToplevelHandleV1, ())]);
}

impl Dispatch<ZwlrForeignToplevelHandleV1, ()> for Windows {
    fn event(
        known: &mut Self,
        handle: &ZwlrForeignToplevelHandleV1,
        event: window::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match (
            known.0.iter_mut().find(|window| window.handle == *handle),
            event,
        ) {
            (Some(window), window::Event::AppId { app_id }) => window.app = app_id,
            (Some(window), window::Event::State { state }) => {
                window.is_active = state
                    .as_chunks()
                    .0
                    .contains(&(window::State::Activated as u32).to_ne_bytes());
            }
            _ => {}
        }
    }
}
