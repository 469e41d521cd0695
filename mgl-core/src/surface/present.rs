//! Drawing to surfaces, and showing them.

use std::sync::Arc;

use mgl_hal as hal;
use mgl_state::{gl_error, require};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::Surface;
use crate::context::Dirty;
use crate::{Context, CreateError, FixedFunction, Result};

impl Context {
    /// Chooses the default framebuffers to draw to and to read from. The first surface that a context draws to sets
    /// its viewport and scissor box. Nothing of the context or of a surface is lost by a change.
    ///
    /// # Errors
    /// If a surface is another display's, or [is lost](Surface::is_lost).
    pub fn set_surfaces(&mut self, draw: Option<&Surface>, read: Option<&Surface>) -> Result<()> {
        for surface in draw.iter().chain(&read) {
            require!(
                Arc::ptr_eq(&surface.0.device, &self.device),
                InvalidOperation,
                "the surface is another display's"
            );
            surface.follow_window()?;
        }
        // The window may be gone, which is no reason to stay with it.
        let _ = self.present_front_buffer();
        if self.surface.as_ref().is_some_and(|old| old.0.window.is_some() && Some(old) != draw) {
            // The queue may hold the window that it presented to last.
            let _ = self.queue.release_thread();
        }
        let framebuffer = |surface: Option<&Surface>| surface.map(|surface| surface.0.framebuffer.clone());
        self.bind_default_framebuffers(framebuffer(draw), framebuffer(read));
        let old = std::mem::replace(&mut self.surface, draw.cloned());
        self.last_surface = old.map(|old| (old.config(), old.swap_interval())).or(self.last_surface);
        self.dirty |= Dirty::TARGETS;
        if let Some(surface) = draw.filter(|_| self.last_surface.is_none()) {
            let [width, height] = surface.size();
            self.viewport(0, 0, width, height)?;
            self.scissor(0, 0, width, height)?;
        }
        Ok(())
    }

    /// Draws to another window of the same window system, with the config and swap interval of the last surface. The
    /// size is the window's inner size in pixels. The viewport stays as it is.
    ///
    /// # Errors
    /// As [`Surface::for_window`]. The context then has no surface.
    pub fn set_window<W>(&mut self, window: W, width: u32, height: u32) -> Result<(), CreateError>
    where
        W: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    {
        // A window has only one surface at a time, and this may be the same window.
        self.set_surfaces(None, None)?;
        let (config, interval) = self.last_surface.unwrap_or((Default::default(), 1));
        let surface = Surface::for_window(&self.display(), config, window, width, height)?;
        surface.set_swap_interval(interval);
        Ok(self.set_surfaces(Some(&surface), Some(&surface))?)
    }

    /// The surface that the context draws to.
    pub fn surface(&self) -> Option<&Surface> {
        self.surface.as_ref()
    }

    /// Changes the size of the surface that the context draws to. The viewport stays as it is.
    pub fn resize(&mut self, width: u32, height: u32) -> Result<()> {
        self.dirty |= Dirty::TARGETS;
        self.drawn_surface()?.resize(width, height)
    }

    /// Shows the back buffer of the surface that the context draws to.
    ///
    /// # Errors
    /// If there is none, and as [`present`](Self::present).
    pub fn swap_buffers(&mut self) -> Result<()> {
        self.present(&self.drawn_surface()?)
    }

    /// Shows a surface's back buffer, and then gives the surface its window's size. Except on X11, its depth and
    /// stencil are undefined afterwards.
    ///
    /// # Errors
    /// If the surface is another display's or [is lost](Surface::is_lost), or the device is lost.
    pub fn present(&mut self, surface: &Surface) -> Result<()> {
        require!(Arc::ptr_eq(&surface.0.device, &self.device), InvalidOperation, "the surface is another display's");
        self.take_front_drawn();
        self.show(surface, surface.config().double_buffered)?;
        if surface.0.window.is_some() && self.surface.as_ref() != Some(surface) {
            self.device.check(self.queue.release_thread())?;
        }
        self.dirty |= Dirty::TARGETS;
        self.save_programs_soon();
        surface.follow_window()
    }

    /// Shows the front buffer, if it was drawn to since it was last shown.
    pub(crate) fn present_front_buffer(&mut self) -> Result<()> {
        match (self.take_front_drawn(), self.surface.clone()) {
            (Some(_), Some(surface)) if surface.0.window.is_some() => self.show(&surface, false),
            _ => Ok(()),
        }
    }

    fn drawn_surface(&self) -> Result<Surface> {
        self.surface.clone().ok_or_else(|| gl_error!(InvalidOperation, "the context has no surface"))
    }

    fn show(&mut self, surface: &Surface, swap: bool) -> Result<()> {
        self.end_capture()?;
        let Some(window) = &surface.0.window else { return self.device.check(self.queue.flush()) };
        let texture = self.frame_to_present(&surface.0.framebuffer, swap)?;
        self.write_hud(texture, surface.size())?;
        let interval = if swap { surface.swap_interval() } else { 0 };
        window.check(self.queue.present(window.handle, &hal::Present { texture, interval }))
    }
}
