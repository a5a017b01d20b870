//! The pill, the tray icon and the shortcuts: a process of its own, and a client like any other.
//!
//! It holds no state that matters. It ends with the daemon, and may end at any time to start afresh.

mod caption;
mod dictation;
mod docking;
mod errands;
mod face;
mod feed;
mod notch;
mod shortcuts;
mod toasts;
mod tray;
mod window;
mod windowless;

use anyhow::Result;
use client::Client;
use desktop::Screen;
use settings::{Home, Settings};

pub fn run(home: Home, may_have_window: bool) -> Result<()> {
    // A sense that is on has to show, even while the settings file is broken.
    let options = Settings::load(&home)
        .or_else(|_| Settings::defaults())?
        .pill();
    let (errands, inputs) = feed::start(Client { home }, &options)?;
    // On macOS the tray icon too needs a window's event loop.
    let wants_window = may_have_window && (options.is_shown || cfg!(target_os = "macos"));
    match Screen::find().filter(|_| wants_window) {
        Some(screen) => window::run(screen, options, errands, inputs),
        None => {
            windowless::run(options, errands, inputs, wants_window);
            Ok(())
        }
    }
}
