//! Where the pill goes. All of it is in the desktop's points.
//!
//! The bar stays exactly where it is when the card grows around it, so that a button never moves
//! from under the pointer.

use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};
use settings::{Dock, Edge};

const MARGIN: f32 = 8.0;
const MIDDLE: u8 = 50;
/// Dropped within so many percent of an edge's middle, it goes there.
const PULL: u8 = 7;

pub fn is_notch(dock: Dock) -> bool {
    dock.edge == Edge::Top && dock.offset == MIDDLE
}

/// The middle of that edge, on the same screen.
pub fn middle(dock: Dock, edge: Edge) -> Dock {
    Dock {
        edge,
        offset: MIDDLE,
        ..dock
    }
}

/// A screen that has gone gives way to the main one.
pub fn screen(screens: &[Rect], dock: Dock) -> Option<Rect> {
    screens
        .get(dock.screen.wrapping_sub(1))
        .or(screens.first())
        .copied()
}

pub fn bar(screen: Rect, dock: Dock, size: Vec2) -> Rect {
    let (room, along) = (room(screen, size), f32::from(dock.offset) / 100.0);
    let centre = room.lerp_inside(match dock.edge {
        Edge::Top => vec2(along, 0.0),
        Edge::Bottom => vec2(along, 1.0),
        Edge::Left => vec2(0.0, along),
        Edge::Right => vec2(1.0, along),
    });
    let lift = vec2(0.0, if is_notch(dock) { MARGIN } else { 0.0 });
    Rect::from_min_size((centre - size / 2.0 - lift).round(), size)
}

/// It grows away from the nearer of the screen's top and bottom.
pub fn card(screen: Rect, bar: Rect, size: Vec2) -> Rect {
    let left = (bar.center().x - size.x / 2.0)
        .min(screen.right() - MARGIN - size.x)
        .max(screen.left() + MARGIN)
        .min(bar.left())
        .max(bar.right() - size.x);
    let top = if grows_upwards(screen, bar) {
        bar.bottom() - size.y
    } else {
        bar.top()
    };
    Rect::from_min_size(pos2(left.round(), top), size)
}

pub fn grows_upwards(screen: Rect, bar: Rect) -> bool {
    bar.center().y > screen.center().y + 1.0
}

/// The nearest edge of the nearest screen.
pub fn snap(screens: &[Rect], bar: Rect) -> Option<Dock> {
    let distance = |screen: &Rect| screen.distance_to_pos(bar.center());
    let (screen, number) = screens
        .iter()
        .zip(1..)
        .min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))?;
    let room = room(*screen, bar.size());
    let Pos2 { x, y } = room.clamp(bar.center());
    let [across, down] = [
        (x - room.left()) / room.width(),
        (y - room.top()) / room.height(),
    ];
    let edges = [
        (y - room.top(), Edge::Top, across),
        (room.bottom() - y, Edge::Bottom, across),
        (x - room.left(), Edge::Left, down),
        (room.right() - x, Edge::Right, down),
    ];
    let (_, edge, along) = edges.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    let offset = (100.0 * along).round() as u8;
    Some(Dock {
        screen: number,
        edge,
        offset: if offset.abs_diff(MIDDLE) <= PULL {
            MIDDLE
        } else {
            offset
        },
    })
}

/// Where the bar's centre can be.
fn room(screen: Rect, bar: Vec2) -> Rect {
    Rect::from_center_size(
        screen.center(),
        (screen.size() - bar - Vec2::splat(2.0 * MARGIN)).max(Vec2::splat(1.0)),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const BAR: Vec2 = vec2(260.0, 36.0);
    const SCREENS: [Rect; 2] = [
        Rect::from_min_max(pos2(0.0, 24.0), pos2(1280.0, 800.0)),
        Rect::from_min_max(pos2(-1920.0, -200.0), pos2(0.0, 880.0)),
    ];

    fn dropped(x: f32, y: f32) -> Dock {
        snap(&SCREENS, Rect::from_center_size(pos2(x, y), BAR)).unwrap()
    }

    #[test]
    fn near_the_top_centre_it_becomes_the_notch() {
        assert!(is_notch(dropped(680.0, 150.0)));
        assert_eq!(
            bar(SCREENS[0], dropped(680.0, 150.0), BAR).center_top(),
            pos2(640.0, 24.0)
        );
        assert!(!is_notch(dropped(900.0, 60.0)));
        assert_eq!(
            (dropped(-1900.0, 300.0).screen, dropped(-1900.0, 300.0).edge),
            (2, Edge::Left)
        );
    }

    proptest! {
        #[test]
        fn wherever_it_is_dropped_all_of_it_is_on_a_screen(x in -3000_f32..3000.0, y in -900_f32..1500.0, tall
            in 36_u16..380) {
            let dock = dropped(x, y);
            let screen = screen(&SCREENS, dock).unwrap();
            let bar = bar(screen, dock, BAR);
            let card = card(screen, bar, vec2(380.0, tall.into()));
            prop_assert!(screen.contains_rect(card) && card.contains_rect(bar));
            prop_assert_eq!(super::card(screen, bar, BAR), bar);
        }
    }
}
