//! An initialised EGL display, and fences, which EGL lets any thread wait for.

use std::ptr::{null, null_mut};
use std::sync::Arc;

use mgl_hal::{Error, NativeDisplay, Platform, Result};
use parking_lot::Mutex;

use super::{Egl, Handle, Library, NONE};
use crate::ffi::text;

const PLATFORM_DEVICE: u32 = 0x313F;
const PLATFORM_SURFACELESS: u32 = 0x31DD;
const PLATFORM_WAYLAND: u32 = 0x31D8;
const PLATFORM_X11: u32 = 0x31D5;
const PLATFORM_X11_SCREEN: isize = 0x31D6;
const PLATFORM_XCB: u32 = 0x31DC;
const PLATFORM_XCB_SCREEN: isize = 0x31DE;
const EXTENSIONS: i32 = 0x3055;
const ALPHA_SIZE: i32 = 0x3021;
const BLUE_SIZE: i32 = 0x3022;
const GREEN_SIZE: i32 = 0x3023;
const RED_SIZE: i32 = 0x3024;
const SURFACE_TYPE: i32 = 0x3033;
const PBUFFER_BIT: i32 = 1;
const WINDOW_BIT: i32 = 4;
const RENDERABLE_TYPE: i32 = 0x3040;
const OPENGL_ES3_BIT: i32 = 0x40;
const SYNC_FENCE: u32 = 0x30F9;
const CONDITION_SATISFIED: i32 = 0x30F6;

/// A handle for each [`Display`]. EGL has one display for a connection, and does not count who has initialised it.
static USERS: Mutex<Vec<Handle>> = Mutex::new(Vec::new());

pub(crate) struct Display {
    pub(super) egl: &'static Egl,
    pub(super) handle: Handle,
    pub(super) platform: Platform,
    /// Of every context and surface: 8 bits a channel, and opaque if that is on offer.
    pub(super) config: Handle,
    extensions: String,
}

impl Display {
    /// # Safety
    /// The connection outlives the display.
    pub(crate) unsafe fn open(library: &'static Library, native: &NativeDisplay) -> Result<Arc<Self>> {
        let (egl, mut users) = (&library.egl, USERS.lock());
        let initialised =
            |handle: Handle| (handle != 0 && egl.Initialize(handle, &mut 0, &mut 0) != 0).then_some(handle);
        let on = |platform, connection, attributes: &[isize]| {
            // SAFETY: the connection is of that platform, and the list is ended.
            initialised(unsafe { egl.GetPlatformDisplay(platform, connection, attributes.as_ptr()) })
        };
        let (connection, screen, end) = (native.connection, native.screen as isize, NONE as isize);
        let handle = match native.platform {
            // SAFETY: as the caller promises.
            _ if !library.has_platforms => initialised(unsafe { egl.GetDisplay(connection) }),
            Platform::Xlib => on(PLATFORM_X11, connection, &[PLATFORM_X11_SCREEN, screen, end]),
            Platform::Xcb => on(PLATFORM_XCB, connection, &[PLATFORM_XCB_SCREEN, screen, end]),
            Platform::Wayland => on(PLATFORM_WAYLAND, connection, &[end]),
            _ => on(PLATFORM_SURFACELESS, null_mut(), &[end])
                .or_else(|| {
                    let (mut device, mut count) = (null_mut(), 0);
                    // SAFETY: there is room for one.
                    unsafe { egl.QueryDevicesEXT(1, &mut device, &mut count) };
                    (count > 0).then(|| on(PLATFORM_DEVICE, device, &[end]))?
                })
                // SAFETY: null asks for the default display.
                .or_else(|| initialised(unsafe { egl.GetDisplay(null_mut()) })),
        };
        let handle = handle.ok_or_else(|| egl.failure(&format!("opening a {:?} display", native.platform)))?;
        users.push(handle);
        drop(users);
        // SAFETY: EGL returns a C string.
        let extensions = unsafe { text(egl.QueryString(handle, EXTENSIONS)) };
        let mut display = Self { egl, handle, platform: native.platform, config: 0, extensions };
        if !display.has("EGL_KHR_fence_sync") {
            return Err(Error::refused("it lacks EGL_KHR_fence_sync"));
        }
        display.config = display.choose_config()?;
        Ok(Arc::new(display))
    }

    pub(super) fn has(&self, extension: &str) -> bool {
        self.extensions.split(' ').any(|name| name == extension)
    }

    pub(super) fn is_surfaceless(&self) -> bool {
        self.has("EGL_KHR_surfaceless_context")
    }

    fn choose_config(&self) -> Result<Handle> {
        let windows = if self.platform == Platform::Headless { 0 } else { WINDOW_BIT };
        let surfaces = windows | if self.is_surfaceless() { 0 } else { PBUFFER_BIT };
        let wanted = [SURFACE_TYPE, surfaces, RENDERABLE_TYPE, OPENGL_ES3_BIT, RED_SIZE, 8, NONE];
        let (mut configs, mut count) = ([0; 512], 0);
        // SAFETY: the list is ended, and the room is as stated.
        unsafe { self.egl.ChooseConfig(self.handle, wanted.as_ptr(), configs.as_mut_ptr(), 512, &mut count) };
        let bits = |config, channel| {
            let mut bits = 0;
            self.egl.GetConfigAttrib(self.handle, config, channel, &mut bits);
            bits
        };
        // EGL sorts those without depth, stencil and samples first.
        let configs = configs.into_iter().take(count as usize);
        configs
            .filter(|&config| [RED_SIZE, GREEN_SIZE, BLUE_SIZE].iter().all(|&channel| bits(config, channel) == 8))
            .min_by_key(|&config| bits(config, ALPHA_SIZE))
            .ok_or_else(|| Error::refused("it has no 8-bit RGB configuration for OpenGL ES 3"))
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        let mut users = USERS.lock();
        if let Some(position) = users.iter().position(|&handle| handle == self.handle) {
            users.swap_remove(position);
        }
        if !users.contains(&self.handle) {
            self.egl.Terminate(self.handle);
        }
    }
}

pub(crate) struct Fence {
    display: Arc<Display>,
    handle: Handle,
}

impl Fence {
    /// A fence after the current context's commands. It signals only once those are flushed.
    pub(crate) fn new(display: &Arc<Display>) -> Result<Self> {
        // SAFETY: the list may be null.
        let handle = unsafe { display.egl.CreateSyncKHR(display.handle, SYNC_FENCE, null()) };
        Ok(Self { handle: display.egl.check("eglCreateSyncKHR", handle)?, display: display.clone() })
    }

    /// Whether it signals within this many nanoseconds.
    pub(crate) fn wait(&self, timeout: u64) -> Result<bool> {
        let egl = self.display.egl;
        let status = egl.ClientWaitSyncKHR(self.display.handle, self.handle, 0, timeout);
        Ok(egl.check("eglClientWaitSyncKHR", status)? == CONDITION_SATISFIED)
    }

    /// Makes the current context's later commands wait.
    pub(crate) fn order(&self) -> Result<()> {
        let egl = self.display.egl;
        if self.display.has("EGL_KHR_wait_sync") {
            egl.check("eglWaitSyncKHR", egl.WaitSyncKHR(self.display.handle, self.handle, 0)).map(drop)
        } else {
            self.wait(u64::MAX).map(drop)
        }
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        self.display.egl.DestroySyncKHR(self.display.handle, self.handle);
    }
}
