//! The screens, the pointer, and a window that never takes focus.
//!
//! AppKit counts upwards from the bottom of the main screen, and everything else here downwards.
#![expect(unsafe_code, reason = "calls into AppKit")]

use objc2::runtime::{AnyObject, Bool, Imp, NSObjectProtocol, Sel};
use objc2::{AnyThread, MainThreadMarker, msg_send, sel};
use objc2_app_kit::{
    NSEvent, NSScreen, NSStatusWindowLevel, NSTrackingArea, NSTrackingAreaOptions, NSView,
    NSWindowCollectionBehavior,
};
use objc2_foundation::NSRect;
use winit::dpi::{LogicalPosition, LogicalSize};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

use crate::Area;

pub struct Screen(MainThreadMarker);

impl Screen {
    pub fn find() -> Option<Self> {
        MainThreadMarker::new().map(Self)
    }

    /// Each screen less the menu bar and the Dock, the main one first.
    pub fn areas(&self, _: &Window) -> Vec<Area> {
        let area = |NSRect { origin, size }| Area {
            corner: [
                origin.x as f32,
                (self.height() - origin.y - size.height) as f32,
            ],
            size: [size.width as f32, size.height as f32],
        };
        NSScreen::screens(self.0)
            .iter()
            .map(|screen| area(screen.visibleFrame()))
            .collect()
    }

    pub fn pointer(&self, _: &Window) -> Option<[f32; 2]> {
        let point = NSEvent::mouseLocation();
        Some([point.x as f32, (self.height() - point.y) as f32])
    }

    pub fn has_transparency(&self) -> bool {
        true
    }

    /// Makes it behave as a non-activating panel, which winit cannot create.
    pub fn float(&self, window: &Window) {
        let Ok(RawWindowHandle::AppKit(handle)) =
            window.window_handle().map(|handle| handle.as_raw())
        else {
            return;
        };
        // SAFETY: the handle is that of a live NSView, and this is the main thread.
        let view: &NSView = unsafe { handle.ns_view.cast().as_ref() };
        let Some(panel) = view.window() else { return };
        panel.setLevel(NSStatusWindowLevel);
        panel.setCollectionBehavior(
            NSWindowCollectionBehavior::CanJoinAllSpaces
                | NSWindowCollectionBehavior::FullScreenAuxiliary
                | NSWindowCollectionBehavior::IgnoresCycle,
        );
        extern "C-unwind" fn never(_: &AnyObject, _: Sel) -> Bool {
            Bool::NO
        }
        let methods = [sel!(canBecomeKeyWindow), sel!(canBecomeMainWindow)];
        for method in methods
            .into_iter()
            .filter_map(|name| panel.class().instance_method(name))
        {
            // SAFETY: both take no argument and return a BOOL. This process has no other window.
            unsafe {
                method.set_implementation(std::mem::transmute::<
                    extern "C-unwind" fn(&AnyObject, Sel) -> Bool,
                    Imp,
                >(never))
            };
        }
        if panel.respondsToSelector(sel!(_setPreventsActivation:)) {
            // SAFETY: it exists, takes a BOOL and returns nothing.
            let () = unsafe { msg_send![&*panel, _setPreventsActivation: true] };
        }
        // Otherwise only the key window hears of the pointer's moves.
        let options = NSTrackingAreaOptions::MouseMoved
            | NSTrackingAreaOptions::MouseEnteredAndExited
            | NSTrackingAreaOptions::ActiveAlways
            | NSTrackingAreaOptions::InVisibleRect;
        // SAFETY: the owner is the view that keeps the area.
        let area = unsafe {
            NSTrackingArea::initWithRect_options_owner_userInfo(
                NSTrackingArea::alloc(),
                NSRect::ZERO,
                options,
                Some(view),
                None,
            )
        };
        view.addTrackingArea(&area);
    }

    pub fn place(&self, window: &Window, Area { corner, size }: Area) {
        let _ = window.request_inner_size(LogicalSize::<f32>::from(size));
        window.set_outer_position(LogicalPosition::<f32>::from(corner));
    }

    pub fn frost(&self, window: &Window, on: bool) {
        window.set_blur(on);
    }

    fn height(&self) -> f64 {
        NSScreen::screens(self.0)
            .firstObject()
            .map_or(0.0, |main| main.frame().size.height)
    }
}
