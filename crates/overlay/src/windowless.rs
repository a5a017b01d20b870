//! With no pill, the tray icon and desktop notifications say what it would.

use std::sync::mpsc::Receiver;
use std::time::Instant;

use desktop::Screen;
use settings::PillOptions;

use crate::errands::{Errand, Errands};
use crate::face::Face;
use crate::feed::Input;
use crate::notch::Panel;

/// Returns once a window that is wanted can be had, as when a login has got as far as the desktop.
pub fn run(options: PillOptions, errands: Errands, inputs: Receiver<Input>, wants_window: bool) {
    let mut face = Face::new(options, errands, false);
    for input in inputs {
        if wants_window && matches!(input, Input::Options(_)) && Screen::find().is_some() {
            return;
        }
        face.take(input, Instant::now());
        if std::mem::take(&mut face.panel) == Panel::Pinned {
            face.errands.run(Errand::Open("/".into()));
        }
    }
}
