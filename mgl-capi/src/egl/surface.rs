//! Windows and pbuffers, and posting them (EGL 1.5 §3.5, §3.6 and §3.10).
//!
//! No config offers pixmaps or binding to a texture, so those functions only give their errors.

use super::*;
use crate::winsys::{self, Api, Drawable, Names, Native, attributes};
use parking_lot::Mutex;
use std::sync::Arc;

pub struct Surface {
    pub drawable: Arc<Drawable>,
    config: Config,
    /// The native window; zero for a pbuffer.
    window: usize,
    /// Those given at creation, then those set since.
    attributes: Mutex<Vec<(i32, i32)>>,
}

impl Surface {
    pub fn get(display: &Display, handle: usize) -> Result<Arc<Self>> {
        display.surfaces.get(handle).ok_or(BAD_SURFACE)
    }
}

/// Checks the attributes of a new surface, and gives the buffers that it has.
fn buffers_for(config: &Config, attributes: &[(i32, i32)], is_window: bool) -> Result<winsys::Config> {
    for &pair in attributes {
        match pair {
            (GL_COLORSPACE, GL_COLORSPACE_LINEAR | GL_COLORSPACE_SRGB) => {}
            (VG_COLORSPACE | VG_ALPHA_FORMAT, _) => {}
            (RENDER_BUFFER, BACK_BUFFER | SINGLE_BUFFER) if is_window => {}
            _ if is_window => return Err(BAD_ATTRIBUTE),
            (WIDTH | HEIGHT, size) => ensure(size >= 0, BAD_PARAMETER)?,
            (LARGEST_PBUFFER | MIPMAP_TEXTURE, _) | (TEXTURE_FORMAT | TEXTURE_TARGET, NO_TEXTURE) => {}
            _ => return Err(BAD_ATTRIBUTE),
        }
    }
    let srgb = attributes::find(attributes, GL_COLORSPACE) == Some(GL_COLORSPACE_SRGB);
    Ok(winsys::Config { srgb, ..config.buffers })
}

/// # Safety
/// `window` is a native window of the display's platform; behind a pointer, on X11, if `is_indirect`.
unsafe fn create_window(
    display: usize,
    config: usize,
    window: usize,
    is_indirect: bool,
    attributes: Vec<(i32, i32)>,
) -> Result<usize> {
    let display = Display::get(display)?;
    let config = Config::get(&display, config)?;
    ensure(window != 0 && !matches!(display.screen.native, Native::None), BAD_NATIVE_WINDOW)?;
    let window = match display.screen.native {
        // SAFETY: the caller's promise.
        Native::X11(..) if is_indirect => unsafe { *std::ptr::with_exposed_provenance::<usize>(window) },
        _ => window,
    };
    let buffers = buffers_for(&config, &attributes, true)?;
    ensure(display.surfaces.all().iter().all(|(_, surface)| surface.window != window), BAD_ALLOC)?;
    // SAFETY: the caller's promise.
    let drawable = unsafe { Drawable::window(&display.screen, buffers, window) }.map_err(error_of)?;
    Ok(display.surfaces.add(Surface { drawable, config, window, attributes: attributes.into() }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglCreateWindowSurface(
    display: usize,
    config: usize,
    window: usize,
    list: *const i32,
) -> usize {
    // SAFETY: EGL's contract.
    call(|| unsafe { create_window(display, config, window, false, attributes::read(list, NONE)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglCreatePlatformWindowSurface(
    display: usize,
    config: usize,
    window: usize,
    list: *const isize,
) -> usize {
    // SAFETY: EGL's contract.
    call(|| unsafe { create_window(display, config, window, true, attributes::read(list, NONE)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglCreatePlatformWindowSurfaceEXT(
    display: usize,
    config: usize,
    window: usize,
    list: *const i32,
) -> usize {
    // SAFETY: EGL's contract.
    call(|| unsafe { create_window(display, config, window, true, attributes::read(list, NONE)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglCreatePbufferSurface(display: usize, config: usize, list: *const i32) -> usize {
    call(|| {
        let display = Display::get(display)?;
        let config = Config::get(&display, config)?;
        // SAFETY: EGL's contract.
        let attributes = unsafe { attributes::read(list, NONE) };
        let buffers = buffers_for(&config, &attributes, false)?;
        let [width, height, largest] =
            [WIDTH, HEIGHT, LARGEST_PBUFFER].map(|name| attributes::find(&attributes, name).unwrap_or(0));
        let drawable =
            Drawable::offscreen(&display.screen, buffers, [width, height], largest != 0).map_err(error_of)?;
        Ok(display.surfaces.add(Surface { drawable, config, window: 0, attributes: attributes.into() }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglDestroySurface(display: usize, surface: usize) -> u32 {
    succeeds(|| Display::get(display)?.surfaces.remove(surface).map(drop).ok_or(BAD_SURFACE))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglQuerySurface(display: usize, surface: usize, name: i32, value: *mut i32) -> u32 {
    succeeds(|| {
        let surface = Surface::get(&*Display::get(display)?, surface)?;
        let default = match name {
            LARGEST_PBUFFER | TEXTURE_FORMAT | TEXTURE_TARGET | MIPMAP_TEXTURE | MIPMAP_LEVEL
                if surface.window != 0 =>
            {
                return Ok(());
            }
            WIDTH => surface.drawable.size()[0],
            HEIGHT => surface.drawable.size()[1],
            CONFIG_ID => surface.config.id,
            LARGEST_PBUFFER | MIPMAP_TEXTURE | MIPMAP_LEVEL => 0,
            TEXTURE_FORMAT | TEXTURE_TARGET => NO_TEXTURE,
            GL_COLORSPACE => GL_COLORSPACE_LINEAR,
            VG_COLORSPACE => VG_COLORSPACE_sRGB,
            VG_ALPHA_FORMAT => VG_ALPHA_FORMAT_NONPRE,
            RENDER_BUFFER => BACK_BUFFER,
            SWAP_BEHAVIOR => BUFFER_DESTROYED,
            MULTISAMPLE_RESOLVE => MULTISAMPLE_RESOLVE_DEFAULT,
            HORIZONTAL_RESOLUTION | VERTICAL_RESOLUTION | PIXEL_ASPECT_RATIO => UNKNOWN,
            _ => return Err(BAD_ATTRIBUTE),
        };
        let given = attributes::find(&surface.attributes.lock(), name).filter(|_| name != WIDTH && name != HEIGHT);
        // SAFETY: EGL's contract.
        unsafe { store(value, given.unwrap_or(default)) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglSurfaceAttrib(display: usize, surface: usize, name: i32, value: i32) -> u32 {
    succeeds(|| {
        let surface = Surface::get(&*Display::get(display)?, surface)?;
        match (name, value) {
            (SWAP_BEHAVIOR, BUFFER_DESTROYED) | (MULTISAMPLE_RESOLVE, MULTISAMPLE_RESOLVE_DEFAULT) => Ok(()),
            (SWAP_BEHAVIOR, BUFFER_PRESERVED) | (MULTISAMPLE_RESOLVE, MULTISAMPLE_RESOLVE_BOX) => Err(BAD_MATCH),
            (SWAP_BEHAVIOR | MULTISAMPLE_RESOLVE, _) => Err(BAD_PARAMETER),
            (MIPMAP_LEVEL, _) => {
                let mut attributes = surface.attributes.lock();
                attributes.retain(|pair| pair.0 != name);
                attributes.push((name, value));
                Ok(())
            }
            _ => Err(BAD_ATTRIBUTE),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglSwapBuffers(display: usize, handle: usize) -> u32 {
    succeeds(|| {
        let surface = Surface::get(&*Display::get(display)?, handle)?;
        ensure(Names::current(Api::Egl).draw == handle, BAD_SURFACE)?;
        if surface.window == 0 { Ok(()) } else { winsys::swap(&surface.drawable).map_err(error_of) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglSwapInterval(display: usize, interval: i32) -> u32 {
    succeeds(|| {
        let (display, current) = (Display::get(display)?, Names::current(Api::Egl));
        ensure(current.context != 0, BAD_CONTEXT)?;
        Surface::get(&display, current.draw).map(|surface| surface.drawable.set_swap_interval(interval.clamp(0, 1)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglCreatePixmapSurface(display: usize, config: usize, _pixmap: usize, _list: *const c_void) -> usize {
    call(|| Config::get(&*Display::get(display)?, config).and(Err(BAD_MATCH)))
}

#[unsafe(no_mangle)]
pub extern "C" fn eglCreatePlatformPixmapSurface(
    display: usize,
    config: usize,
    pixmap: usize,
    list: *const c_void,
) -> usize {
    eglCreatePixmapSurface(display, config, pixmap, list)
}

#[unsafe(no_mangle)]
pub extern "C" fn eglCreatePlatformPixmapSurfaceEXT(
    display: usize,
    config: usize,
    pixmap: usize,
    list: *const c_void,
) -> usize {
    eglCreatePixmapSurface(display, config, pixmap, list)
}

#[unsafe(no_mangle)]
pub extern "C" fn eglCreatePbufferFromClientBuffer(
    display: usize,
    _kind: i32,
    _buffer: usize,
    _config: usize,
    _list: *const i32,
) -> usize {
    call(|| Display::get(display).and(Err(BAD_PARAMETER)))
}

#[unsafe(no_mangle)]
pub extern "C" fn eglCopyBuffers(display: usize, surface: usize, _pixmap: usize) -> u32 {
    succeeds(|| Surface::get(&*Display::get(display)?, surface).and(Err(BAD_NATIVE_PIXMAP)))
}

#[unsafe(no_mangle)]
pub extern "C" fn eglBindTexImage(display: usize, surface: usize, _buffer: i32) -> u32 {
    succeeds(|| Surface::get(&*Display::get(display)?, surface).and(Err(BAD_MATCH)))
}

#[unsafe(no_mangle)]
pub extern "C" fn eglReleaseTexImage(display: usize, surface: usize, buffer: i32) -> u32 {
    eglBindTexImage(display, surface, buffer)
}
