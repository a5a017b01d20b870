//! The screens and the pointer, from the X server.

use winit::window::Window;
use x11rb::connection::Connection;
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::xproto::{AtomEnum, ConfigureWindowAux, ConnectionExt, PropMode, StackMode};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::Area;

pub struct Screen {
    server: RustConnection,
    number: usize,
}

impl Screen {
    /// Nothing, where no window can float above the others.
    pub fn find() -> Option<Self> {
        let (server, number) = x11rb::connect(None).ok()?;
        Some(Self { server, number })
    }

    /// Each screen less its panels, the main one first.
    pub fn areas(&self, window: &Window) -> Vec<Area> {
        let root = &self.server.setup().roots[self.number];
        let whole = [
            0,
            0,
            root.width_in_pixels.into(),
            root.height_in_pixels.into(),
        ];
        let (free, scale) = (
            self.work_area().unwrap_or(whole),
            window.scale_factor() as f32,
        );
        let monitors = self
            .monitors()
            .filter(|all| !all.is_empty())
            .unwrap_or(vec![whole]);
        let within = |monitor: [i32; 4]| {
            let start = [0, 1].map(|axis| monitor[axis].max(free[axis]));
            let end = [0, 1]
                .map(|axis| (monitor[axis] + monitor[axis + 2]).min(free[axis] + free[axis + 2]));
            let common = [start[0], start[1], end[0] - start[0], end[1] - start[1]];
            // Some desktops give the work area of the main screen alone.
            let [x, y, width, height] = if common[2].min(common[3]) > 0 {
                common
            } else {
                monitor
            }
            .map(|pixels| pixels as f32 / scale);
            Area {
                corner: [x, y],
                size: [width, height],
            }
        };
        monitors.into_iter().map(within).collect()
    }

    pub fn pointer(&self, window: &Window) -> Option<[f32; 2]> {
        let pointer = self.server.query_pointer(self.root()).ok()?.reply().ok()?;
        Some(
            [pointer.root_x, pointer.root_y]
                .map(|pixels| f32::from(pixels) / window.scale_factor() as f32),
        )
    }

    /// Without a compositor, what should be clear is black.
    pub fn has_transparency(&self) -> bool {
        let owner = || {
            self.server
                .get_selection_owner(self.atom(&format!("_NET_WM_CM_S{}", self.number))?)
                .ok()?
                .reply()
                .ok()
        };
        owner().is_some_and(|reply| reply.owner != x11rb::NONE)
    }

    /// The window is override-redirect, so the window manager never covers it or gives it focus.
    pub fn float(&self, _: &Window) {}

    /// Moves and resizes it in one step, so that no frame shows only one of the two.
    pub fn place(&self, window: &Window, Area { corner, size }: Area) {
        let pixels = |points: f32| (f64::from(points) * window.scale_factor()).round() as i32;
        let ([x, y], [width, height]) =
            (corner.map(pixels), size.map(|points| pixels(points) as u32));
        let area = ConfigureWindowAux::new()
            .x(x)
            .y(y)
            .width(width)
            .height(height)
            .stack_mode(StackMode::ABOVE);
        // If the server has gone, so has the window.
        let _ = self
            .server
            .configure_window(u64::from(window.id()) as u32, &area)
            .map(|sent| sent.check());
    }

    /// Asks for a blur behind the window, which KWin gives.
    pub fn frost(&self, window: &Window, on: bool) {
        let id = u64::from(window.id()) as u32;
        let request = self
            .atom("_KDE_NET_WM_BLUR_BEHIND_REGION")
            .map(|blur| match on {
                true => self.server.change_property32(
                    PropMode::REPLACE,
                    id,
                    blur,
                    AtomEnum::CARDINAL,
                    &[],
                ),
                false => self.server.delete_property(id, blur),
            });
        // It is only decoration.
        let _ = request.map(|request| request.map(|sent| sent.check()));
    }

    fn root(&self) -> u32 {
        self.server.setup().roots[self.number].root
    }

    fn atom(&self, name: &str) -> Option<u32> {
        Some(
            self.server
                .intern_atom(false, name.as_bytes())
                .ok()?
                .reply()
                .ok()?
                .atom,
        )
    }

    fn monitors(&self) -> Option<Vec<[i32; 4]>> {
        let mut monitors = self
            .server
            .randr_get_monitors(self.root(), true)
            .ok()?
            .reply()
            .ok()?
            .monitors;
        monitors.sort_by_key(|monitor| (!monitor.primary, monitor.x, monitor.y));
        Some(
            monitors
                .iter()
                .map(|one| {
                    [
                        one.x.into(),
                        one.y.into(),
                        one.width.into(),
                        one.height.into(),
                    ]
                })
                .collect(),
        )
    }

    fn work_area(&self) -> Option<[i32; 4]> {
        let request = self.server.get_property(
            false,
            self.root(),
            self.atom("_NET_WORKAREA")?,
            AtomEnum::CARDINAL,
            0,
            4,
        );
        let numbers: Vec<_> = request
            .ok()?
            .reply()
            .ok()?
            .value32()?
            .map(u32::cast_signed)
            .collect();
        numbers.try_into().ok()
    }
}
