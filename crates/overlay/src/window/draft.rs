//! Transcribe mode: talk at length, pick the level, paste.

use client::wording::sentence;
use eframe::egui::Ui;
use lucide_icons::Icon;
use protocol::{Level, Request, Stroke};

use super::theme::Palette;
use super::widgets::{self, Button, Tone};
use crate::errands::Errand;
use crate::face::Face;

pub fn show(ui: &mut Ui, face: &Face, palette: &Palette) {
    let Some(draft) = &face.draft else {
        let advice = if face.glance.hearing {
            "Speak. It is written down here, and nowhere else."
        } else {
            "Switch the microphone on, and speak."
        };
        widgets::small(ui, advice, palette.muted);
        return;
    };
    let levels = |ui: &mut Ui| {
        for level in Level::ALL {
            if Button::new(&sentence(level.name()))
                .tone(Tone::Quiet)
                .chosen(level == draft.level)
                .show(ui, palette)
            {
                face.errands.run(Errand::Relevel(draft.id, level));
            }
        }
    };
    widgets::row(ui, levels, |ui| {
        let text = draft.text.clone();
        if Button::new("Paste").tone(Tone::Strong).show(ui, palette) {
            face.errands.run(Request::Stroke(Stroke::Paste { text }));
            face.errands.run(Request::CloseDraft);
        } else if Button::round(Icon::Copy, "Copy").show(ui, palette) {
            face.errands.run(Request::Stroke(Stroke::Copy { text }));
        } else if Button::round(Icon::Eraser, "Start afresh").show(ui, palette) {
            face.errands.run(Request::CloseDraft);
        }
    });
}
