//! Windows and pbuffers, and swapping (GLX 1.4 §3.3.4 to §3.3.10).
//!
//! A `GLXWindow` has its X window's id, so a program may pass either. No config offers pixmaps.

use super::*;
use crate::winsys::{self, attributes};
use std::ffi::c_ulong;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Drawable {
    buffers: Arc<winsys::Drawable>,
    config: Config,
    kind: Kind,
    event_mask: AtomicUsize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Window,
    /// An X window that a context was made current on, with no `glXCreateWindow`.
    BareWindow,
    Pbuffer {
        largest: bool,
    },
}

impl Drawable {
    fn add_window(server: &Server, screen: &Screen, config: Config, id: usize, kind: Kind) -> Result<Arc<Self>> {
        // Nothing tells mgl when a bare window is destroyed.
        for (id, drawable) in server.drawables.all() {
            if drawable.kind == Kind::BareWindow && server.connection.window(id as c_ulong).is_none() {
                server.drawables.remove(id);
            }
        }
        // The device may be on another connection, which must find the window made.
        server.connection.sync();
        // SAFETY: an X window is only a number.
        let buffers = unsafe { winsys::Drawable::window(&screen.device, config.buffers, id) }?;
        Ok(server.drawables.insert(id, Self { buffers, config, kind, event_mask: 0.into() }))
    }

    /// The buffers that `context` draws into, or reads from, when it is made current on `id`.
    pub fn for_context(server: &Server, id: usize, context: &Context) -> Result<Arc<winsys::Drawable>> {
        let drawable = match server.drawables.get(id) {
            Some(drawable) => drawable,
            None => {
                let config = context.config.or(context.screen.configs.first().copied()).ok_or(BAD_MATCH)?;
                Self::add_window(server, &context.screen, config, id, Kind::BareWindow)?
            }
        };
        Ok(drawable.buffers.clone())
    }

    /// The drawable; for an X window that mgl has not met, one with its visual's config.
    fn get(server: &Server, id: usize) -> Result<Arc<Self>> {
        if let Some(drawable) = server.drawables.get(id) {
            return Ok(drawable);
        }
        let (xlib, window) = (server.connection.xlib, server.connection.window(id as c_ulong).ok_or(BAD_DRAWABLE)?);
        // SAFETY: Xlib gave these pointers.
        let (screen, visual) =
            unsafe { ((xlib.XScreenNumberOfScreen)(window.screen), (xlib.XVisualIDFromVisual)(window.visual)) };
        let screen = server.screen(screen).ok_or(BAD_DRAWABLE)?;
        let config = screen.by_visual.lock().get(&visual).copied().ok_or(BAD_DRAWABLE)?;
        Self::add_window(server, &screen, config, id, Kind::BareWindow)
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glXCreateWindow(display: Dpy, config: usize, window: usize, _list: *const i32) -> usize {
    call(display, |server| {
        let (screen, config) = Config::get(server, config)?;
        server.connection.window(window as c_ulong).ok_or(BAD_WINDOW)?;
        ensure(server.drawables.get(window).is_none_or(|drawable| drawable.kind == Kind::BareWindow), BAD_ALLOC)?;
        server.drawables.remove(window);
        Drawable::add_window(server, &screen, config, window, Kind::Window).map(|_| window)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glXDestroyWindow(display: Dpy, window: usize) {
    call(display, |server| server.drawables.remove(window).map(drop).ok_or(BAD_GLX_WINDOW));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glXCreatePbuffer(display: Dpy, config: usize, list: *const i32) -> usize {
    call(display, |server| {
        let (screen, config) = Config::get(server, config)?;
        // SAFETY: GLX's contract.
        let attributes = unsafe { attributes::read(list, 0) };
        let [width, height, largest] = [PBUFFER_WIDTH, PBUFFER_HEIGHT, LARGEST_PBUFFER]
            .map(|name| attributes::find(&attributes, name).unwrap_or(0));
        let buffers = winsys::Drawable::offscreen(&screen.device, config.buffers, [width, height], largest != 0)?;
        let Connection { xlib, display } = server.connection;
        // The pixmap only holds an id that no window can have.
        // SAFETY: the connection is open, and has this screen.
        let id = unsafe { (xlib.XCreatePixmap)(display, (xlib.XRootWindow)(display, screen.number), 1, 1, 1) } as usize;
        let kind = Kind::Pbuffer { largest: largest != 0 };
        server.drawables.insert(id, Drawable { buffers, config, kind, event_mask: 0.into() });
        Ok(id)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glXDestroyPbuffer(display: Dpy, id: usize) {
    call(display, |server| {
        ensure(
            server.drawables.get(id).is_some_and(|drawable| matches!(drawable.kind, Kind::Pbuffer { .. })),
            BAD_PBUFFER,
        )?;
        server.drawables.remove(id);
        // SAFETY: the connection is open.
        unsafe { (server.connection.xlib.XFreePixmap)(display.0, id as c_ulong) };
        Ok(())
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn glXQueryDrawable(display: Dpy, id: usize, name: i32, value: Option<&mut i32>) {
    call(display, |server| {
        let drawable = Drawable::get(server, id)?;
        let answer = match name {
            WIDTH => drawable.buffers.size()[0],
            HEIGHT => drawable.buffers.size()[1],
            FBCONFIG_ID => drawable.config.id,
            PRESERVED_CONTENTS | MAX_SWAP_INTERVAL_EXT => 1,
            LARGEST_PBUFFER => (drawable.kind == Kind::Pbuffer { largest: true }).into(),
            SWAP_INTERVAL_EXT => drawable.buffers.swap_interval(),
            _ => return Ok(()),
        };
        store(value, answer);
        Ok(())
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn glXSwapBuffers(display: Dpy, id: usize) {
    call(display, |server| {
        // An X error would end the program. It learns of a loss from GL, and of a closed window from its events.
        let _ = winsys::swap(&Drawable::get(server, id)?.buffers);
        Ok(())
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn glXSwapIntervalEXT(display: Dpy, id: usize, interval: i32) {
    call(display, |server| {
        ensure(interval >= 0, BAD_VALUE)?;
        Drawable::get(server, id).map(|drawable| drawable.buffers.set_swap_interval(interval.min(1)))
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn glXSwapIntervalMESA(interval: i32) -> i32 {
    const STATUS_BAD_VALUE: i32 = 6;
    match glXGetCurrentDrawable() {
        _ if interval < 0 => return STATUS_BAD_VALUE,
        0 => return STATUS_BAD_CONTEXT,
        drawable => glXSwapIntervalEXT(glXGetCurrentDisplay(), drawable, interval),
    }
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn glXSwapIntervalSGI(interval: i32) -> i32 {
    glXSwapIntervalMESA(if interval == 0 { -1 } else { interval })
}

#[unsafe(no_mangle)]
pub extern "C" fn glXGetSwapIntervalMESA() -> i32 {
    call(glXGetCurrentDisplay(), |server| {
        Ok(server.drawables.get(glXGetCurrentDrawable()).map_or(0, |drawable| drawable.buffers.swap_interval()))
    })
}

/// The only event is the loss of a pbuffer's contents, which never happens.
#[unsafe(no_mangle)]
pub extern "C" fn glXSelectEvent(display: Dpy, id: usize, mask: usize) {
    call(display, |server| {
        Drawable::get(server, id).map(|drawable| drawable.event_mask.store(mask, Ordering::Relaxed))
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn glXGetSelectedEvent(display: Dpy, id: usize, mask: Option<&mut usize>) {
    call(display, |server| {
        Drawable::get(server, id).map(|drawable| store(mask, drawable.event_mask.load(Ordering::Relaxed)))
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn glXCreatePixmap(display: Dpy, _config: usize, _pixmap: usize, _list: *const i32) -> usize {
    log::error!("mgl cannot draw into X pixmaps");
    call(display, |_| Err(BAD_MATCH))
}

#[unsafe(no_mangle)]
pub extern "C" fn glXCreateGLXPixmap(display: Dpy, _visual: *const c_void, pixmap: usize) -> usize {
    glXCreatePixmap(display, 0, pixmap, std::ptr::null())
}

#[unsafe(no_mangle)]
pub extern "C" fn glXDestroyPixmap(display: Dpy, _pixmap: usize) {
    call::<()>(display, |_| Err(BAD_PIXMAP));
}

#[unsafe(no_mangle)]
pub extern "C" fn glXDestroyGLXPixmap(display: Dpy, pixmap: usize) {
    glXDestroyPixmap(display, pixmap);
}
