//! How the pill and the dashboard look and behave.

use std::time::Duration;

use global_hotkey::hotkey::{HotKey, Modifiers};
use protocol::PillMode;

use crate::Settings;

/// Each has enough contrast for text, on the light ground and on the dark one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accent {
    pub name: &'static str,
    pub on_light: [u8; 3],
    pub on_dark: [u8; 3],
}

pub const ACCENTS: [Accent; 6] = [
    Accent::new("indigo", [0x4f, 0x46, 0xe5], [0xa5, 0xa8, 0xff]),
    Accent::new("blue", [0x0b, 0x5f, 0xd0], [0x7d, 0xb8, 0xff]),
    Accent::new("teal", [0x0b, 0x6f, 0x68], [0x5e, 0xd8, 0xc8]),
    Accent::new("green", [0x1a, 0x70, 0x35], [0x7c, 0xd9, 0x92]),
    Accent::new("amber", [0x96, 0x50, 0x00], [0xf7, 0xbd, 0x63]),
    Accent::new("rose", [0xbc, 0x1a, 0x5b], [0xff, 0x9b, 0xbd]),
];

impl Accent {
    const fn new(name: &'static str, on_light: [u8; 3], on_dark: [u8; 3]) -> Self {
        Self {
            name,
            on_light,
            on_dark,
        }
    }
}

pub const FONT_SIZES: [(&str, f32); 4] = [
    ("small", 0.9),
    ("medium", 1.0),
    ("large", 1.15),
    ("larger", 1.3),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// Absent, it follows the system.
    pub dark: Option<bool>,
    pub accent: Accent,
    /// Of all text, as a factor.
    pub scale: f32,
    pub frosted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Top,
    Bottom,
    Left,
    Right,
}

impl Edge {
    pub const ALL: [Self; 4] = [Self::Top, Self::Bottom, Self::Left, Self::Right];
    pub(crate) const NAMES: [&str; 4] = ["top", "bottom", "left", "right"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// Where the pill rests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dock {
    /// Counted from 1, the main one.
    pub screen: usize,
    pub edge: Edge,
    /// In percent along the edge, from the left or the top.
    pub offset: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcut {
    Microphone,
    Notch,
    Mode(PillMode),
}

#[derive(Clone, Debug, PartialEq)]
pub struct PillOptions {
    pub is_shown: bool,
    pub look: Look,
    pub dock: Dock,
    pub shortcuts: Vec<(Shortcut, HotKey)>,
    /// With no key or pointer touched for this long, the user is away.
    pub away_after: Duration,
    pub dictation: crate::DictationOptions,
}

impl Settings {
    pub fn look(&self) -> Look {
        let mut accents = ACCENTS.into_iter();
        Look {
            dark: Some(self.text("ui.theme"))
                .filter(|theme| theme != "system")
                .map(|theme| theme == "dark"),
            accent: accents
                .find(|accent| accent.name == self.text("ui.accent"))
                .unwrap_or(ACCENTS[0]),
            scale: FONT_SIZES
                .into_iter()
                .find(|(name, _)| *name == self.text("ui.font_size"))
                .map_or(1.0, |(_, scale)| scale),
            frosted: self.text("pill.style") == "frosted",
        }
    }

    pub fn pill(&self) -> PillOptions {
        let modes = PillMode::ALL.into_iter().zip(1..);
        let modes = modes.map(|(mode, digit)| {
            (
                Shortcut::Mode(mode),
                format!("{}+{digit}", self.text("shortcuts.modes")),
            )
        });
        let others = [
            (Shortcut::Microphone, self.text("shortcuts.microphone")),
            (Shortcut::Notch, self.text("shortcuts.notch")),
        ];
        let mut edges = Edge::ALL.into_iter();
        PillOptions {
            is_shown: self.text("pill.show") == "on",
            look: self.look(),
            dock: Dock {
                screen: self.number("pill.screen"),
                edge: edges
                    .find(|edge| edge.name() == self.text("pill.edge"))
                    .unwrap_or(Edge::Top),
                offset: self.number("pill.offset") as u8,
            },
            shortcuts: others
                .into_iter()
                .chain(modes)
                .filter_map(|(what, keys)| Some((what, chord(&keys)?)))
                .collect(),
            dictation: self.dictation(),
            away_after: Duration::from_secs(self.number("away_seconds") as u64),
        }
    }

    /// Zero takes any that is free.
    pub fn dashboard_port(&self) -> u16 {
        self.number("ui.port") as u16
    }

    pub fn review_hour(&self) -> i8 {
        self.number("review_hour") as i8
    }
}

/// A global shortcut takes its keys from every app, so it cannot be one that types a character.
pub(crate) fn chord(text: &str) -> Option<HotKey> {
    let keys: HotKey = text.parse().ok()?;
    let is_function_key = keys
        .key
        .to_string()
        .strip_prefix('F')
        .is_some_and(|number| number.parse::<u8>().is_ok());
    (is_function_key || !keys.mods.difference(Modifiers::SHIFT).is_empty()).then_some(keys)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_default_shortcut_is_an_editing_key() {
        let shortcuts = Settings::defaults().unwrap().pill().shortcuts;
        assert_eq!(shortcuts.len(), 2 + PillMode::ALL.len());
        assert!(
            shortcuts
                .iter()
                .all(|(_, keys)| keys.mods.iter().count() == 3)
        );
    }

    #[test]
    fn a_shortcut_cannot_be_a_character() {
        let mut settings = Settings::defaults().unwrap();
        for (keys, is_taken) in [
            ("m", false),
            ("shift+m", false),
            ("ctrl+", false),
            ("F9", true),
            ("alt+m", true),
            ("off", true),
        ] {
            assert_eq!(
                settings.flag("shortcuts.notch", keys).is_ok(),
                is_taken,
                "{keys}"
            );
        }
        settings.flag("shortcuts.modes", "off").unwrap();
        assert_eq!(settings.pill().shortcuts.len(), 1);
    }
}
