//! The tray or menu-bar icon.

use std::sync::Arc;

use anyhow::Result;
use client::wording::sentence;
use eframe::egui::{Rect, pos2, vec2};
use protocol::{Activity, Glance, PillMode, Request};
use tray_icon::menu::{CheckMenuItem, Menu, MenuEvent, MenuItem, PredefinedMenuItem};
use tray_icon::{Icon, TrayIcon, TrayIconBuilder};

use crate::errands::{Errand, Errands};

const SIDE: u16 = 44;

pub struct Tray {
    icon: TrayIcon,
    state: MenuItem,
    /// Of each pair, only the one that applies is enabled, so that a menu which is out of date
    /// cannot switch the microphone on by mistake.
    microphone: [MenuItem; 2],
    pause: [MenuItem; 2],
    modes: [CheckMenuItem; 6],
    picture: Option<Picture>,
}

#[derive(Clone, Copy, PartialEq)]
struct Picture {
    colour: [u8; 3],
    /// The heights of its bars.
    bars: &'static [f32],
    /// A red dot, whenever the microphone is on.
    is_hearing: bool,
}

impl Tray {
    pub fn new(errands: &Errands) -> Result<Self> {
        let mut actions = Vec::new();
        let mut item = |label: &str, errand: Errand| {
            let item = MenuItem::new(label, true, None);
            actions.push((item.id().clone(), errand));
            item
        };
        let microphone = [("Start listening", true), ("Stop listening", false)]
            .map(|(label, on)| item(label, Request::Hear { on: Some(on) }.into()));
        let pause =
            [("Pause", true), ("Resume", false)].map(|(label, on)| item(label, Errand::pause(on)));
        let (dashboard, quit) = (
            item("Open the dashboard", Errand::Open("/".into())),
            item("Quit Hearken", Errand::Quit),
        );
        let modes = PillMode::ALL.map(|mode| {
            let item = CheckMenuItem::new(mode.label(), true, false, None);
            actions.push((item.id().clone(), Errand::mode(mode)));
            item
        });
        let (menu, state, line) = (
            Menu::new(),
            MenuItem::new("", false, None),
            PredefinedMenuItem::separator,
        );
        menu.append_items(&[
            &state,
            &line(),
            &microphone[0],
            &microphone[1],
            &pause[0],
            &pause[1],
            &line(),
        ])?;
        modes.iter().try_for_each(|mode| menu.append(mode))?;
        menu.append_items(&[&line(), &dashboard, &quit])?;

        let errands = errands.clone();
        MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
            if let Some((_, errand)) = actions.iter().find(|(id, _)| *id == event.id) {
                errands.run(errand.clone());
            }
        })));
        let icon = TrayIconBuilder::new()
            .with_id("hearken")
            .with_menu(Box::new(menu))
            .build()?;
        Ok(Self {
            icon,
            state,
            microphone,
            pause,
            modes,
            picture: None,
        })
    }

    pub fn show(&mut self, glance: &Glance) {
        let state = match &glance.detail {
            // A menu takes & to mark a key.
            Some(detail) => format!(
                "{}: {}",
                glance.label(),
                sentence(detail).replace('&', "&&")
            ),
            None => glance.label().into(),
        };
        self.state.set_text(state);
        for ([on, off], is_on) in [
            (&self.microphone, glance.hearing),
            (&self.pause, glance.paused),
        ] {
            on.set_enabled(!is_on);
            off.set_enabled(is_on);
        }
        for (item, mode) in self.modes.iter().zip(PillMode::ALL) {
            item.set_checked(mode == glance.mode);
        }
        // A tray that refuses these still has its menu.
        let _ = self
            .icon
            .set_tooltip(Some(format!("Hearken: {}", glance.label())));
        let picture = Picture::of(glance);
        if self.picture.replace(picture) != Some(picture) {
            let _ = self
                .icon
                .set_icon(Icon::from_rgba(picture.pixels(), SIDE.into(), SIDE.into()).ok());
        }
    }
}

impl Picture {
    /// Each state differs in shape as well as in colour.
    fn of(glance: &Glance) -> Self {
        let (colour, bars): (_, &[f32]) = match glance.activity {
            Activity::Idle => ([0x6b, 0x6c, 0x7a], &[4.0, 10.0, 10.0, 4.0]),
            Activity::Listening => ([0x4f, 0x46, 0xe5], &[9.0, 23.0, 16.0, 9.0]),
            Activity::Silent => ([0xb8, 0x6a, 0x00], &[4.0, 4.0, 4.0, 4.0]),
            Activity::Transcribing => ([0x4f, 0x46, 0xe5], &[18.0, 10.0, 23.0, 14.0]),
            Activity::Thinking => ([0x8a, 0x2b, 0xc4], &[4.0, 4.0, 4.0]),
            Activity::Working => ([0x0b, 0x5f, 0xd0], &[8.0, 15.0, 22.0]),
            Activity::Speaking => ([0x0b, 0x85, 0x7c], &[23.0, 17.0, 11.0, 5.0]),
            Activity::Paused => ([0xb8, 0x6a, 0x00], &[20.0, 20.0]),
            Activity::Error => ([0xb9, 0x22, 0x1f], &[22.0]),
        };
        Self {
            colour,
            bars,
            is_hearing: glance.hearing,
        }
    }

    fn pixels(self) -> Vec<u8> {
        let middle = f32::from(SIDE) / 2.0;
        // Each shape is what lies within a distance of a rectangle.
        let shape = |x, y, width, height, reach, colour| {
            (
                Rect::from_center_size(pos2(x, y), vec2(width, height)),
                reach,
                colour,
            )
        };
        let mut shapes = vec![shape(middle, middle, 18.0, 18.0, 11.0_f32, self.colour)];
        for (place, height) in self.bars.iter().enumerate() {
            let x = middle + 7.0 * (place as f32 - (self.bars.len() - 1) as f32 / 2.0);
            shapes.push(shape(x, middle, 0.0, height - 4.0, 2.0, [0xff; 3]));
        }
        if self.is_hearing {
            shapes.extend(
                [(8.0, [0xff; 3]), (6.0, [0xf0, 0x30, 0x30])]
                    .map(|(reach, colour)| shape(36.0, 8.0, 0.0, 0.0, reach, colour)),
            );
        }
        let pixel = |place: u16| {
            let point = pos2(f32::from(place % SIDE) + 0.5, f32::from(place / SIDE) + 0.5);
            let [red, green, blue] = self.colour;
            shapes.iter().fold(
                [red, green, blue, 0],
                |under, (core, reach, [red, green, blue])| {
                    let cover = (reach + 0.5 - core.distance_to_pos(point)).clamp(0.0, 1.0);
                    let over = [*red, *green, *blue, 0xff];
                    std::array::from_fn(|part| {
                        (f32::from(under[part]) * (1.0 - cover) + f32::from(over[part]) * cover)
                            as u8
                    })
                },
            )
        };
        (0..SIDE * SIDE).flat_map(pixel).collect()
    }
}
