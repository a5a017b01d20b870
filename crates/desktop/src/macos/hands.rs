//! Puts text into the focused field. A key event can carry any text, so this needs no clipboard and
//! does not depend on the layout.

use enigo::{Enigo, Keyboard, Settings};
use objc2_app_kit::NSWorkspace;

use super::control::script;
use crate::{Error, Focus};

#[derive(Default)]
pub struct Hands(());

impl Hands {
    pub fn focus(&self) -> Option<Focus> {
        let app = NSWorkspace::sharedWorkspace().frontmostApplication()?;
        Some(Focus {
            window: app.processIdentifier().cast_unsigned(),
            app: app.localizedName()?.to_string(),
        })
    }

    pub fn get_ready(&mut self) {}

    pub fn insert(&mut self, text: &str, _: bool) -> Result<(), Error> {
        let denied = |_| {
            Error::Refused("Hearken needs the Accessibility permission, in System Settings".into())
        };
        let mut keyboard = Enigo::new(&Settings::default()).map_err(denied)?;
        keyboard
            .text(text)
            .map_err(|cause| Error::Refused(cause.to_string()))
    }

    pub fn copy(&mut self, text: &str) -> Result<(), Error> {
        let copied = arboard::Clipboard::new().and_then(|mut clipboard| clipboard.set_text(text));
        copied.map_err(|cause| Error::Refused(cause.to_string()))
    }

    pub fn selection(&mut self) -> Option<String> {
        let lines = "tell application \"System Events\" to tell (first process whose frontmost is true)
            return value of attribute \"AXSelectedText\" of (value of attribute \"AXFocusedUIElement\")
            end tell";
        script(lines, &[])
            .ok()
            .filter(|text| !text.is_empty() && text != "missing value")
    }
}
