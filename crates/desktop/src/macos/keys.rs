//! Keys that are held, through an event tap. That needs the Accessibility permission, and without it
//! only the Fn key can be watched.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use handy_keys::{BlockingHotkeys, Hotkey, KeyboardListener, Modifiers};
use objc2_app_kit::{NSEvent, NSEventModifierFlags};

use crate::Key;

pub struct Keys {
    taken: BlockingHotkeys,
    /// The places of those that the focused app sees too, because they could not be taken.
    pub shared: Vec<usize>,
    /// The places of those that cannot be watched at all.
    pub missing: Vec<usize>,
}

impl Keys {
    pub fn watch(all: &[&str], tell: impl Fn(Key) + Send + 'static) -> Option<Self> {
        // The library has `ctrl_right` for `right_ctrl`.
        let parse = |keys: &&str| {
            keys.split_once('_')
                .map_or((*keys).into(), |(side, key)| format!("{key}_{side}"))
                .parse()
                .ok()
        };
        let keys: Vec<Option<Hotkey>> = all.iter().map(parse).collect();
        let taken = Arc::new(Mutex::new(
            keys.iter().flatten().copied().collect::<HashSet<_>>(),
        ));
        let Ok(listener) = KeyboardListener::new_with_blocking(Arc::clone(&taken)) else {
            let (shared, missing): (Vec<_>, _) =
                (0..all.len()).partition(|place| all[*place] == "fn");
            shared
                .first()
                .copied()
                .map(|place| thread::spawn(move || follow_fn(place, tell)));
            return Some(Self {
                taken,
                shared,
                missing,
            });
        };
        let missing = (0..all.len())
            .filter(|place| keys[*place].is_none())
            .collect();
        thread::spawn(move || follow(&listener, &keys, tell));
        Some(Self {
            taken,
            shared: Vec::new(),
            missing,
        })
    }

    /// Escape is taken only while there is something to call off.
    pub fn take_escape(&self, on: bool) {
        if let (Ok(mut taken), Ok(escape)) = (
            self.taken.lock(),
            Hotkey::new(Modifiers::empty(), handy_keys::Key::Escape),
        ) {
            let _ = if on {
                taken.insert(escape)
            } else {
                taken.remove(&escape)
            };
        }
    }
}

fn follow(listener: &KeyboardListener, all: &[Option<Hotkey>], tell: impl Fn(Key)) {
    let mut held = None::<(usize, Hotkey)>;
    while let Ok(event) = listener.recv() {
        let is_it =
            |keys: &Hotkey| keys.key == event.key && keys.modifiers.matches(event.modifiers);
        match held {
            _ if event.is_key_down && event.key == Some(handy_keys::Key::Escape) => {
                tell(Key::Escape)
            }
            Some((place, keys))
                if !event.is_key_down && (event.key.is_none() || event.key == keys.key) =>
            {
                held = None;
                tell(Key::Up(place));
            }
            Some((_, keys)) if event.is_key_down && keys.key.is_none() => {
                held = None;
                tell(Key::Other);
            }
            None if event.is_key_down => {
                held = all
                    .iter()
                    .enumerate()
                    .find_map(|(place, keys)| Some((place, keys.filter(is_it)?)));
                held.inspect(|(place, _)| tell(Key::Down(*place)));
            }
            _ => {}
        }
    }
}

fn follow_fn(place: usize, tell: impl Fn(Key)) {
    let mut was_down = false;
    loop {
        let is_down = NSEvent::modifierFlags_class().contains(NSEventModifierFlags::Function);
        if std::mem::replace(&mut was_down, is_down) != is_down {
            tell(if is_down {
                Key::Down(place)
            } else {
                Key::Up(place)
            });
        }
        thread::sleep(Duration::from_millis(30));
    }
}
