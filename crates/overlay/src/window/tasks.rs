//! Tasks mode: the to-dos, approved, completed or dismissed in place.

use client::wording::{self, sentence, today};
use eframe::egui::Ui;
use lucide_icons::Icon;
use protocol::{Shelf, Task, TaskStatus};

use super::theme::Palette;
use super::widgets::{self, Button, Tone};
use crate::errands::Errand;
use crate::face::Face;

const MOST: usize = 5;
/// Of those, so many places are kept for suggestions.
const SUGGESTIONS: usize = 2;

pub fn show(ui: &mut Ui, face: &Face, palette: &Palette) {
    let lists = &face.lists;
    let own = lists
        .todo
        .iter()
        .take(MOST - lists.review.len().min(SUGGESTIONS));
    let listed: Vec<_> = own.chain(&lists.review).take(MOST).collect();
    if listed.is_empty() {
        widgets::small(
            ui,
            "Nothing to do. Say \"remind me to…\", and it lands here.",
            palette.muted,
        );
    }
    for task in &listed {
        ui.push_id(task.id.0, |ui| row(ui, task, face, palette));
    }
    let all = lists.overview.count(Shelf::Todo) + lists.overview.count(Shelf::Review);
    if all > listed.len() as u64
        && Button::new(&format!("All {all}"))
            .icon(Icon::ExternalLink)
            .tone(Tone::Quiet)
            .show(ui, palette)
    {
        face.errands.run(Errand::Open("/tasks".into()));
    }
}

fn row(ui: &mut Ui, task: &Task, face: &Face, palette: &Palette) {
    let offer = |ui: &mut Ui, button: Button, verb: &str, status| {
        if button
            .name(format!("{verb} {}", task.title))
            .show(ui, palette)
        {
            face.errands.run(Errand::mark(task.id, status));
        }
    };
    let left = |ui: &mut Ui| {
        offer(
            ui,
            Button::round(Icon::Circle, ""),
            "Complete",
            TaskStatus::Done,
        );
        widgets::paragraph(
            ui,
            &task.title,
            2,
            widgets::format(12.5, 460.0, palette.text),
        );
    };
    widgets::row(ui, left, |ui| {
        offer(
            ui,
            Button::round(Icon::X, ""),
            "Dismiss",
            TaskStatus::Dismissed,
        );
        if !task.kept {
            offer(
                ui,
                Button::new("Approve").tone(Tone::Chosen),
                "Approve",
                TaskStatus::Open,
            );
        } else if let Some((due, is_late)) = wording::due(task, today()) {
            widgets::small(
                ui,
                &sentence(&due),
                if is_late {
                    palette.danger
                } else {
                    palette.muted
                },
            );
        }
    });
}
