//! The pill's buttons and text. Each has a name for screen readers.

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align, Align2, Color32, FontId, Label, Layout, Response, RichText, Role, Sense, TextFormat, Ui,
    WidgetInfo, vec2,
};
use lucide_icons::Icon;

use super::theme::{self, Palette};

pub const HEIGHT: f32 = 26.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Quiet,
    Plain,
    /// One of several, and the one in force.
    Chosen,
    Strong,
}

pub struct Button<'a> {
    icon: Option<Icon>,
    text: &'a str,
    name: String,
    tone: Tone,
    width: f32,
    repeats: bool,
}

impl<'a> Button<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            icon: None,
            text,
            name: text.into(),
            tone: Tone::Plain,
            width: HEIGHT,
            repeats: false,
        }
    }

    /// A round one, with no text.
    pub fn round(icon: Icon, name: impl Into<String>) -> Self {
        Self::new("").icon(icon).name(name).tone(Tone::Quiet)
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self {
            icon: Some(icon),
            ..self
        }
    }

    pub fn name(self, name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..self
        }
    }

    pub fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub fn chosen(self, is_chosen: bool) -> Self {
        if is_chosen {
            self.tone(Tone::Chosen)
        } else {
            self
        }
    }

    /// Each click of a double click counts.
    pub fn repeating(self) -> Self {
        Self {
            repeats: true,
            ..self
        }
    }

    /// At least.
    pub fn width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// Returns whether it was pressed.
    pub fn show(self, ui: &mut Ui, palette: &Palette) -> bool {
        let (fill, ink) = match self.tone {
            Tone::Quiet => (Color32::TRANSPARENT, palette.muted),
            Tone::Plain => (palette.raised, palette.text),
            Tone::Chosen => (palette.accent.gamma_multiply(0.18), palette.accent),
            Tone::Strong => (palette.accent, palette.on_accent),
        };
        let mut job = LayoutJob::default();
        job.append(self.text, 0.0, format(12.0, 540.0, ink));
        job.wrap = TextWrapping::truncate_at_width(180.0);
        let text = ui.painter().layout_job(job);
        let (before, padding) = if self.text.is_empty() {
            (14.0, 0.0)
        } else {
            (self.icon.map_or(0.0, |_| 19.0), 20.0)
        };
        let content = before + text.size().x;
        let (_, rect) = ui.allocate_space(vec2(self.width.max(content + padding), HEIGHT));
        // Known by its name, so that a press never passes to a button that has taken its place.
        let response = ui.interact(rect, ui.scope_id().with(&self.name), Sense::CLICK);
        response.widget_info(|| match self.tone {
            Tone::Chosen => WidgetInfo::selected(Role::Button, true, true, &self.name),
            _ => WidgetInfo::labeled(Role::Button, true, &self.name),
        });

        let (painter, start) = (ui.painter(), rect.center() - vec2(content / 2.0, 0.0));
        painter.rect_filled(rect, HEIGHT / 2.0, fill);
        if response.hovered() {
            painter.rect_filled(rect, HEIGHT / 2.0, palette.raised);
        }
        if let Some(icon) = self.icon {
            painter.text(
                start,
                Align2::LEFT_CENTER,
                icon.unicode(),
                theme::icons(14.0),
                ink,
            );
        }
        painter.galley(start + vec2(before, -text.size().y / 2.0), text, ink);
        // A row or a toast that has just taken the place of another must not get the second click.
        response.clicked()
            && (self.repeats || !response.double_clicked() && !response.triple_clicked())
    }
}

pub fn format(size: f32, weight: f32, colour: Color32) -> TextFormat {
    let mut format = TextFormat::simple(FontId::proportional(size), colour);
    format.coords.push("wght", weight);
    format
}

pub fn small(ui: &mut Ui, text: &str, colour: Color32) -> Response {
    ui.add(
        Label::new(RichText::new(text).size(11.5).color(colour))
            .truncate()
            .show_tooltip_when_elided(false),
    )
}

/// Cut short after so many rows.
pub fn paragraph(ui: &mut Ui, text: &str, rows: usize, format: TextFormat) -> Response {
    let mut job = LayoutJob::single_section(text.chars().take(400).collect(), format);
    job.wrap = TextWrapping {
        max_width: ui.available_width(),
        max_rows: rows,
        ..TextWrapping::default()
    };
    ui.add(Label::new(ui.painter().layout_job(job)).show_tooltip_when_elided(false))
}

pub fn icon(ui: &mut Ui, icon: Icon, colour: Color32) {
    let (_, rect) = ui.allocate_space(vec2(16.0, 16.0));
    ui.painter().text(
        rect.center(),
        Align2::CENTER_CENTER,
        icon.unicode(),
        theme::icons(15.0),
        colour,
    );
}

/// `right` is laid out from the right, and `left` has the room that remains.
pub fn row(ui: &mut Ui, left: impl FnOnce(&mut Ui), right: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), HEIGHT),
        Layout::right_to_left(Align::Center),
        |ui| {
            right(ui);
            ui.with_layout(Layout::left_to_right(Align::Center), left);
        },
    );
}

pub fn rule(ui: &mut Ui, palette: &Palette) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 5.0));
    ui.painter()
        .hline(rect.x_range(), rect.center().y, (1.0, palette.raised));
}
