//! Windows and pbuffers.

use super::{Config, Fault, Native, Screen, wayland};
use mgl_core::surface::Surface;
use std::sync::Arc;

pub struct Drawable {
    pub(super) surface: Surface,
    pub(super) screen: Arc<Screen>,
    kind: Kind,
}

enum Kind {
    /// With the size that was asked for, which may be zero.
    Offscreen([i32; 2]),
    /// A window whose size the device can ask for.
    Window,
    /// The address of a `wl_egl_window`, whose size the program sets.
    Wayland(usize),
}

/// # Safety
/// `window` is the address of a `wl_egl_window`.
unsafe fn read_wayland(window: usize) -> (u64, [u32; 2]) {
    // SAFETY: the caller's promise.
    let window = unsafe { &*std::ptr::with_exposed_provenance::<wayland::Window>(window) };
    (window.surface.expose_provenance() as u64, window.size.map(|length| length.max(1) as u32))
}

impl Drawable {
    /// # Safety
    /// `window` is an X window, or the address of a `wl_egl_window` or `ANativeWindow` that outlives the drawable.
    pub unsafe fn window(screen: &Arc<Screen>, config: Config, window: usize) -> Result<Arc<Self>, Fault> {
        let (kind, (native, size)) = match screen.native {
            Native::X11(connection, _) => {
                let found = connection.window(window as _).ok_or(Fault::BadWindow)?;
                (Kind::Window, (window as u64, [found.width, found.height].map(i32::unsigned_abs)))
            }
            // SAFETY: the caller's promise.
            Native::Wayland(_) => (Kind::Wayland(window), unsafe { read_wayland(window) }),
            Native::Android => (Kind::Window, (window as u64, [1, 1])),
            Native::None => return Err(Fault::BadWindow),
        };
        // SAFETY: the caller's promise.
        let surface = unsafe { Surface::from_native(&screen.display, config.into(), native, size[0], size[1]) }?;
        Ok(Arc::new(Self { surface, screen: screen.clone(), kind }))
    }

    /// With `largest`, a size past the limit is lowered to it.
    pub fn offscreen(screen: &Arc<Screen>, config: Config, size: [i32; 2], largest: bool) -> Result<Arc<Self>, Fault> {
        let allowed = size.map(|length| length.clamp(0, screen.max_size()));
        if allowed != size && !largest {
            log::error!("a pbuffer cannot be {}x{}; the limit is {}", size[0], size[1], screen.max_size());
            return Err(Fault::Device);
        }
        let [width, height] = allowed.map(|length| length.max(1) as u32);
        let surface = Surface::offscreen(&screen.display, config.into(), width, height)?;
        Ok(Arc::new(Self { surface, screen: screen.clone(), kind: Kind::Offscreen(allowed) }))
    }

    /// Takes the size that the program has given a Wayland window, and says whether that is a new one.
    pub(super) fn follow_program(&self) -> mgl_core::Result<bool> {
        let Kind::Wayland(window) = self.kind else { return Ok(false) };
        // SAFETY: `Drawable::window` was promised that it lives.
        let (_, [width, height]) = unsafe { read_wayland(window) };
        let is_new = self.surface.size() != [width, height];
        self.surface.resize(width, height).map(|()| is_new)
    }

    /// The fault behind a failure to use it.
    pub(super) fn blame(&self, fault: Fault) -> Fault {
        if self.surface.is_lost() { Fault::BadWindow } else { fault }
    }

    /// The size of its buffers, which follow a window at each swap.
    pub fn size(&self) -> [i32; 2] {
        match self.kind {
            Kind::Offscreen(size) => size,
            Kind::Window | Kind::Wayland(_) => self.surface.size().map(|length| length as i32),
        }
    }

    pub fn set_swap_interval(&self, interval: i32) {
        self.surface.set_swap_interval(interval.unsigned_abs());
    }

    pub fn swap_interval(&self) -> i32 {
        self.surface.swap_interval() as i32
    }
}
