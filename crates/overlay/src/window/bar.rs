//! The part that is always there: the microphone, its level, the state and the mode.

use eframe::egui::{Align, Color32, Layout, Rect, Ui, UiBuilder, vec2};
use lucide_icons::Icon;
use protocol::{Activity, Request};

use super::theme::Palette;
use super::widgets::{self, Button, Tone};
use crate::errands::Errand;
use crate::face::Face;
use crate::feed::LOUDEST;

pub fn show(ui: &mut Ui, rect: Rect, opens_upwards: bool, face: &mut Face, palette: &Palette) {
    let (glance, is_open) = (&face.glance, face.panel.is_open());
    let inside = UiBuilder::new()
        .id_salt("bar")
        .max_rect(rect.shrink(5.0))
        .layout(Layout::left_to_right(Align::Center));
    let ui = &mut ui.new_child(inside);
    let microphone = match glance.hearing {
        true => Button::round(Icon::Mic, "Switch the microphone off").tone(Tone::Strong),
        false => Button::round(Icon::MicOff, "Switch the microphone on").tone(Tone::Plain),
    };
    if microphone.show(ui, palette) {
        face.errands.run(Request::Hear {
            on: Some(!glance.hearing),
        });
    }
    let (picture, colour) = match glance.activity {
        Activity::Idle => (None, palette.muted),
        Activity::Listening | Activity::Transcribing => (None, palette.text),
        Activity::Silent => (None, palette.warning),
        Activity::Thinking => (Some(Icon::Sparkles), palette.text),
        Activity::Speaking => (Some(Icon::Volume2), palette.text),
        Activity::Working => (Some(Icon::Cog), palette.text),
        Activity::Paused => (Some(Icon::Pause), palette.warning),
        Activity::Error => (Some(Icon::TriangleAlert), palette.danger),
    };
    match picture {
        _ if glance.hearing && glance.activity != Activity::Error => {
            meter(ui, face.level, palette.accent)
        }
        Some(picture) => widgets::icon(ui, picture, colour),
        None => {}
    }
    widgets::paragraph(ui, glance.label(), 1, widgets::format(12.5, 580.0, colour));

    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let arrow = if is_open == opens_upwards {
            Icon::ChevronDown
        } else {
            Icon::ChevronUp
        };
        if Button::round(
            arrow,
            if is_open {
                "Close the panel"
            } else {
                "Open the panel"
            },
        )
        .show(ui, palette)
        {
            face.panel.toggle();
        }
        let mode = glance.mode;
        if Button::new(mode.label())
            .repeating()
            .name(format!("Mode: {}", mode.label()))
            .show(ui, palette)
        {
            face.errands.run(Errand::mode(mode.next()));
        }
    });
}

fn meter(ui: &mut Ui, level: u8, colour: Color32) {
    let (_, rect) = ui.allocate_space(vec2(22.0, 20.0));
    for (place, reach) in [0.35, 0.7, 1.0, 0.6, 0.4].into_iter().enumerate() {
        let height = 2.5 + reach * (4.5 + 13.0 * f32::from(level) / f32::from(LOUDEST));
        let centre = rect.left_center() + vec2(2.0 + 4.5 * place as f32, 0.0);
        ui.painter()
            .rect_filled(Rect::from_center_size(centre, vec2(2.5, height)), 2, colour);
    }
}
