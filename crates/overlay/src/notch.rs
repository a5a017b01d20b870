//! Whether the panel is open, and what a drag means.
//!
//! Docked as the notch, a short pull down or up works the panel, and only a longer drag takes the
//! pill away. Anywhere else every drag carries it.

use std::time::{Duration, Instant};

use eframe::egui::Vec2;

/// A pointer that is only passing opens nothing.
const OPENS_AFTER: Duration = Duration::from_millis(250);
const CLOSES_AFTER: Duration = Duration::from_millis(400);
const PULL: f32 = 12.0;
const TEARS_OFF: Vec2 = Vec2::new(70.0, 170.0);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Panel {
    #[default]
    Closed,
    Opening(Instant),
    Hovered,
    Closing(Instant),
    /// Opened on purpose, so it stays.
    Pinned,
    /// Closed on purpose, so the pointer has to leave before it can open it again.
    Shut,
}

impl Panel {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Hovered | Self::Closing(_) | Self::Pinned)
    }

    pub fn toggle(&mut self) {
        *self = if self.is_open() {
            Self::Shut
        } else {
            Self::Pinned
        };
    }

    /// Returns when to call it again.
    pub fn hover(&mut self, is_over: bool, now: Instant) -> Option<Instant> {
        *self = match (*self, is_over) {
            (Self::Closed, true) => Self::Opening(now + OPENS_AFTER),
            (Self::Opening(time), true) if time <= now => Self::Hovered,
            (Self::Closing(_), true) => Self::Hovered,
            (Self::Hovered, false) => Self::Closing(now + CLOSES_AFTER),
            (Self::Closing(time), false) if time <= now => Self::Closed,
            (Self::Opening(_) | Self::Shut, false) => Self::Closed,
            (same, _) => same,
        };
        match *self {
            Self::Opening(time) | Self::Closing(time) => Some(time),
            _ => None,
        }
    }

    /// `moved` is the whole way since the press. Returns whether the pill has come away.
    pub fn drag(&mut self, moved: Vec2, is_notch: bool) -> bool {
        let is_carried = !is_notch || moved.x.abs() > TEARS_OFF.x || moved.y > TEARS_OFF.y;
        if is_carried || moved.y < -PULL {
            *self = Self::Shut;
        } else if moved.y > PULL {
            *self = Self::Pinned;
        }
        is_carried
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::vec2;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_pull_works_the_notch_and_a_longer_drag_takes_it_away() {
        let mut panel = Panel::default();
        assert!(!panel.drag(vec2(5.0, 60.0), true) && panel.is_open());
        assert!(!panel.drag(vec2(5.0, -200.0), true) && !panel.is_open());
        assert!(panel.drag(vec2(5.0, 300.0), true) && !panel.is_open());
        assert!(panel.drag(vec2(5.0, 20.0), false));
    }

    #[test]
    fn closed_under_the_pointer_it_stays_closed() {
        let (mut panel, now) = (Panel::Pinned, Instant::now());
        panel.toggle();
        assert_eq!(panel.hover(true, now), None);
        assert!(!panel.is_open());
    }

    proptest! {
        #[test]
        fn hovering_alone_leaves_it_open_only_under_a_resting_pointer(moves in
            prop::collection::vec((any::<bool>(), 0_u64..600), 1..20)) {
            let (mut panel, mut now) = (Panel::default(), Instant::now());
            for (is_over, milliseconds) in &moves {
                now += Duration::from_millis(*milliseconds);
                panel.hover(*is_over, now);
            }
            let is_over = moves[moves.len() - 1].0;
            prop_assert_eq!(panel.hover(is_over, now + Duration::from_secs(1)), None);
            prop_assert_eq!(panel.is_open(), is_over);
        }
    }
}
