//! The Settings tab: how the pill looks, and where it is.

use client::wording::sentence;
use eframe::egui::{Role, Sense, Ui, Vec2, WidgetInfo};
use lucide_icons::Icon;
use settings::{ACCENTS, Edge, FONT_SIZES};

use super::theme::Palette;
use super::widgets::{self, Button, Tone};
use crate::docking;
use crate::errands::Errand;
use crate::face::Face;

pub fn show(ui: &mut Ui, face: &Face, palette: &Palette) {
    let (look, dock) = (&face.options.look, face.options.dock);
    let set = |key, value: &str| Errand::Set(vec![(key, value.into())]);
    let choices = |ui: &mut Ui, title: &str, choices: &[(&str, bool, Errand)]| {
        setting(ui, title, palette, |ui| {
            for (name, is_chosen, errand) in choices.iter().rev() {
                if Button::new(&sentence(name))
                    .chosen(*is_chosen)
                    .show(ui, palette)
                {
                    face.errands.run(errand.clone());
                }
            }
        });
    };
    let themes = [
        ("system", None),
        ("light", Some(false)),
        ("dark", Some(true)),
    ];
    choices(
        ui,
        "Theme",
        &themes.map(|(name, dark)| (name, dark == look.dark, set("ui.theme", name))),
    );
    setting(ui, "Accent", palette, |ui| {
        for accent in ACCENTS.into_iter().rev() {
            let (rect, response) = ui.allocate_exact_size(Vec2::splat(24.0), Sense::CLICK);
            let (colour, is_chosen) = (
                Palette::shade(accent, palette.is_dark),
                accent == look.accent,
            );
            response.widget_info(|| {
                WidgetInfo::selected(Role::Button, true, is_chosen, sentence(accent.name))
            });
            ui.painter()
                .circle_filled(rect.center(), if is_chosen { 7.0 } else { 9.0 }, colour);
            if is_chosen {
                ui.painter()
                    .circle_stroke(rect.center(), 10.0, (1.5, colour));
            }
            if response.clicked() {
                face.errands.run(set("ui.accent", accent.name));
            }
        }
    });
    choices(
        ui,
        "Text",
        &FONT_SIZES.map(|(name, scale)| (name, scale == look.scale, set("ui.font_size", name))),
    );
    let styles = [("frosted", true), ("solid", false)];
    choices(
        ui,
        "Pill",
        &styles.map(|(name, frosted)| (name, frosted == look.frosted, set("pill.style", name))),
    );
    choices(
        ui,
        "Edge",
        &Edge::ALL.map(|edge| {
            (
                edge.name(),
                edge == dock.edge,
                Errand::dock(docking::middle(dock, edge)),
            )
        }),
    );

    widgets::rule(ui, palette);
    let offer = |ui: &mut Ui, label, icon, errand| {
        if Button::new(label)
            .icon(icon)
            .tone(Tone::Quiet)
            .show(ui, palette)
        {
            face.errands.run(errand);
        }
    };
    widgets::row(
        ui,
        |ui| {
            offer(
                ui,
                "All settings",
                Icon::ExternalLink,
                Errand::Open("/settings".into()),
            )
        },
        |ui| offer(ui, "Quit Hearken", Icon::Power, Errand::Quit),
    );
}

fn setting(ui: &mut Ui, title: &str, palette: &Palette, controls: impl FnOnce(&mut Ui)) {
    widgets::row(
        ui,
        |ui| drop(widgets::small(ui, title, palette.muted)),
        controls,
    );
}
