//! Dictation, the wake phrase and the voice.

use protocol::{Chord, Level, Secret, Synthesiser, Voicing, Wake};

use crate::Settings;
use crate::values::variable;

/// Modifiers that can be a key by themselves.
const LONE: [&str; 9] = [
    "fn",
    "right_ctrl",
    "right_alt",
    "right_super",
    "right_shift",
    "left_ctrl",
    "left_alt",
    "left_super",
    "left_shift",
];
/// By a word of their names in lower case. One that ends in "term" or "terminal" counts too.
const TERMINALS: &str = "konsole|alacritty|kitty|foot|footclient|ghostty|tilix|rxvt|urxvt|guake|yakuake|ptyxis|\
    console|kgx|warp|tabby|hyper|st|terminator|terminology|termite";

#[derive(Clone, Debug, PartialEq)]
pub struct DictationOptions {
    /// Absent, it is the one that transcribes everything else.
    pub model: Option<String>,
    pub quick_model: String,
    pub level: Level,
    pub has_sounds: bool,
    /// Each press starts or ends it.
    pub toggles: bool,
    pub keys: Vec<(Chord, String)>,
    /// A part of an app's name, and a level or `terminal`.
    pub apps: Vec<(String, String)>,
}

impl DictationOptions {
    /// The level that is set for this app, if one is, and whether it is a terminal.
    pub fn for_app(&self, app: &str) -> (Option<Level>, bool) {
        let app = app.to_lowercase();
        let is_terminal = |word: &str| {
            word.ends_with("term")
                || word.ends_with("terminal")
                || TERMINALS.split('|').any(|name| name == word)
        };
        match self.apps.iter().find(|(part, _)| app.contains(part)) {
            Some((_, style)) => (level(style), style == "terminal"),
            None => (
                None,
                app.split(|letter: char| !letter.is_alphabetic())
                    .any(is_terminal),
            ),
        }
    }
}

fn level(name: &str) -> Option<Level> {
    Level::ALL.into_iter().find(|level| level.name() == name)
}

pub(crate) fn is_held_key(keys: &str) -> bool {
    LONE.contains(&keys) || crate::face::chord(keys).is_some()
}

/// Reads `slack=raw`.
pub(crate) fn app_style(entry: &str) -> Option<(String, String)> {
    let (app, style) = entry.split_once('=')?;
    let (app, style) = (app.trim().to_lowercase(), style.trim().to_lowercase());
    (!app.is_empty() && (style == "terminal" || level(&style).is_some())).then_some((app, style))
}

impl Settings {
    pub fn dictation(&self) -> DictationOptions {
        let keys = Chord::ALL.map(|chord| (chord, self.text(&format!("keys.{}", chord.name()))));
        let model = |name| crate::values::model(&self.text(name));
        DictationOptions {
            model: Some(model("dictation.model")).filter(|model| model != "same"),
            quick_model: model("dictation.quick_model"),
            level: level(&self.text("dictation.level")).unwrap_or(Level::Minimal),
            has_sounds: self.text("dictation.sounds") == "on",
            toggles: self.text("keys.style") == "toggle",
            keys: keys.into_iter().filter(|(_, keys)| keys != "off").collect(),
            apps: self
                .list("dictation.apps")
                .iter()
                .filter_map(|entry| app_style(entry))
                .collect(),
        }
    }

    pub(crate) fn wake(&self) -> Option<Wake> {
        let listening = self.text("wake.listening");
        (listening != "off").then(|| Wake {
            phrase: self.text("wake.phrase"),
            only: listening == "only",
            sensitivity: self.number("wake.sensitivity") as u8,
            follow_up_seconds: self.number("wake.follow_up_seconds") as u32,
        })
    }

    pub fn voicing(&self) -> Voicing {
        let (synthesiser, key) = match self.text("voice.engine").as_str() {
            "off" => (Synthesiser::Off, ""),
            "piper" => (Synthesiser::Piper, ""),
            "openai" if !self.embedded_only() => (Synthesiser::Openai, "OPENAI_API_KEY"),
            "elevenlabs" if !self.embedded_only() => {
                (Synthesiser::Elevenlabs, "ELEVENLABS_API_KEY")
            }
            "fish" if !self.embedded_only() => (Synthesiser::Fish, "FISH_API_KEY"),
            _ => (Synthesiser::System, ""),
        };
        let is_as_set = synthesiser != Synthesiser::System || self.text("voice.engine") == "system";
        Voicing {
            synthesiser,
            name: Some(self.text("voice.name")).filter(|name| name != "auto" && is_as_set),
            url: Some(self.text("voice.url")).filter(|url| !url.is_empty()),
            key: Some(key)
                .filter(|key| !key.is_empty())
                .and_then(variable)
                .map(Secret),
        }
    }
}
