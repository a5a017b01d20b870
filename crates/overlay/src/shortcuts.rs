//! The global shortcuts.

use global_hotkey::hotkey::HotKey;
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager, HotKeyState};
use protocol::Request;
use settings::Shortcut;

use crate::errands::{Errand, Errands};

/// They work for as long as it lives.
pub struct Shortcuts {
    _manager: GlobalHotKeyManager,
}

impl Shortcuts {
    /// Also returns those that another program has taken. Nothing, where keys cannot be taken at all.
    pub fn register(all: &[(Shortcut, HotKey)], errands: &Errands) -> Option<(Self, Vec<String>)> {
        desktop::Screen::find().filter(|_| !all.is_empty())?;
        let manager = GlobalHotKeyManager::new().ok()?;
        let taken = all
            .iter()
            .filter(|(_, keys)| manager.register(*keys).is_err());
        let taken = taken
            .map(|(_, keys)| keys.to_string().replace("Key", "").replace("Digit", ""))
            .collect();
        let (all, errands) = (all.to_vec(), errands.clone());
        GlobalHotKeyEvent::set_event_handler(Some(move |event: GlobalHotKeyEvent| {
            match all
                .iter()
                .find(|(_, keys)| event.state == HotKeyState::Pressed && keys.id() == event.id)
            {
                Some((Shortcut::Microphone, _)) => errands.run(Request::Hear { on: None }),
                Some((Shortcut::Notch, _)) => errands.run(Request::Notch),
                Some((Shortcut::Mode(mode), _)) => errands.run(Errand::mode(*mode)),
                None => {}
            }
        }));
        Some((Self { _manager: manager }, taken))
    }
}
