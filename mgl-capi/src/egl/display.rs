//! Displays, the platforms that they are on, and the one device.

use super::*;
use crate::winsys::x11::Connection;
use crate::winsys::{Handles, Native, Screen, attributes, wayland};
use parking_lot::Mutex;
use std::ffi::CStr;
use std::sync::Arc;

macro_rules! platform_extensions {
    () => {
        "EGL_EXT_platform_device EGL_EXT_platform_wayland EGL_EXT_platform_x11 EGL_KHR_platform_android \
         EGL_KHR_platform_wayland EGL_KHR_platform_x11 EGL_MESA_platform_surfaceless\0"
    };
}
#[cfg(target_os = "linux")]
pub const PLATFORM_EXTENSIONS: &str = platform_extensions!();
const CLIENT_EXTENSIONS: &str = concat!(
    "EGL_EXT_client_extensions EGL_EXT_device_base EGL_EXT_device_enumeration EGL_EXT_device_query \
     EGL_EXT_platform_base EGL_KHR_client_get_all_proc_addresses ",
    platform_extensions!()
);
const DISPLAY_EXTENSIONS: &CStr = c"EGL_EXT_create_context_robustness EGL_KHR_context_flush_control \
    EGL_KHR_create_context EGL_KHR_create_context_no_error EGL_KHR_get_all_proc_addresses EGL_KHR_gl_colorspace \
    EGL_KHR_no_config_context EGL_KHR_surfaceless_context EGL_MESA_configless_context";

static DISPLAYS: Handles<Slot> = Handles::new();

/// An `EGLDisplay`, which lives for good and is initialised and terminated many times.
struct Slot {
    key: (i32, usize, Option<i32>),
    native: Native,
    display: Mutex<Option<Arc<Display>>>,
}

/// An initialised display. Terminating it drops all this, but what is current lives until it is released.
pub struct Display {
    pub screen: Arc<Screen>,
    pub configs: Vec<Config>,
    pub contexts: Handles<Context>,
    pub surfaces: Handles<Surface>,
    pub syncs: Handles<()>,
}

impl Display {
    pub fn get(handle: usize) -> Result<Arc<Self>> {
        DISPLAYS.get(handle).ok_or(BAD_DISPLAY)?.display.lock().clone().ok_or(NOT_INITIALIZED)
    }

    pub fn exists(handle: usize) -> bool {
        DISPLAYS.get(handle).is_some()
    }
}

/// The handle of the only device, which stands for the adapter that mgl chooses.
fn device() -> usize {
    (&raw const DISPLAYS).addr()
}

/// # Safety
/// `native` is what `platform` takes, and outlives the display's use.
unsafe fn open(platform: i32, native: *mut c_void, attributes: &[(i32, i32)]) -> Result<usize> {
    static OPENING: Mutex<()> = Mutex::new(());
    ensure(
        attributes.iter().all(|pair| (platform, pair.0) == (PLATFORM_X11_KHR, PLATFORM_X11_SCREEN_KHR)),
        BAD_ATTRIBUTE,
    )?;
    let screen = attributes::find(attributes, PLATFORM_X11_SCREEN_KHR);
    let key = (platform, native.addr(), screen);
    let _opening = OPENING.lock();
    if let Some((handle, _)) = DISPLAYS.all().into_iter().find(|(_, slot)| slot.key == key) {
        return Ok(handle);
    }
    let native = match platform {
        PLATFORM_SURFACELESS_MESA if native.is_null() => Native::None,
        PLATFORM_DEVICE_EXT if native.addr() == device() => Native::None,
        PLATFORM_ANDROID_KHR if cfg!(target_os = "android") && native.is_null() => Native::Android,
        // With no connection of the program's there can be no window of the program's.
        PLATFORM_WAYLAND_KHR if native.is_null() => Native::None,
        PLATFORM_WAYLAND_KHR => Native::Wayland(native.expose_provenance()),
        PLATFORM_X11_KHR => {
            // SAFETY: the caller's promise.
            let Some(connection) = unsafe { Connection::new(native.cast()) }.or_else(Connection::shared) else {
                return Ok(0);
            };
            let screen = screen.unwrap_or_else(|| connection.default_screen());
            ensure(connection.has_screen(screen), BAD_ATTRIBUTE)?;
            Native::X11(connection, screen)
        }
        _ => return Err(BAD_PARAMETER),
    };
    Ok(DISPLAYS.add(Slot { key, native, display: Mutex::new(None) }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglGetDisplay(native: *mut c_void) -> usize {
    call(|| {
        let platform = match native.is_null() {
            _ if cfg!(target_os = "android") => PLATFORM_ANDROID_KHR,
            true if Connection::shared().is_none() => PLATFORM_SURFACELESS_MESA,
            // SAFETY: a native display is at least a pointer long.
            false if unsafe { wayland::is_display(native) } => PLATFORM_WAYLAND_KHR,
            _ => PLATFORM_X11_KHR,
        };
        // SAFETY: the platform is the native display's.
        unsafe { open(platform, native, &[]) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglGetPlatformDisplay(platform: i32, native: *mut c_void, list: *const isize) -> usize {
    // SAFETY: EGL's contract.
    call(|| unsafe { open(platform, native, &attributes::read(list, NONE)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglGetPlatformDisplayEXT(platform: i32, native: *mut c_void, list: *const i32) -> usize {
    // SAFETY: EGL's contract.
    call(|| unsafe { open(platform, native, &attributes::read(list, NONE)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglInitialize(display: usize, major: *mut i32, minor: *mut i32) -> u32 {
    succeeds(|| {
        let slot = DISPLAYS.get(display).ok_or(BAD_DISPLAY)?;
        let mut display = slot.display.lock();
        if display.is_none() {
            let screen = Screen::open(slot.native).map_err(|_| NOT_INITIALIZED)?;
            let configs = Config::all_of(&screen);
            let (contexts, surfaces, syncs) = (Handles::new(), Handles::new(), Handles::new());
            *display = Some(Arc::new(Display { screen, configs, contexts, surfaces, syncs }));
        }
        // SAFETY: EGL's contract, in which either may be null.
        let _ = unsafe { (store(major, 1), store(minor, 5)) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglTerminate(display: usize) -> u32 {
    succeeds(|| {
        let _terminated = DISPLAYS.get(display).ok_or(BAD_DISPLAY)?.display.lock().take();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglQueryString(display: usize, name: i32) -> *const c_char {
    call(|| {
        if (display, name) == (0, EXTENSIONS) {
            return Ok(CLIENT_EXTENSIONS.as_ptr().cast());
        } else if (display, name) != (0, VERSION) {
            Display::get(display)?;
        }
        let text = match name {
            CLIENT_APIS if *IN_LAUNCHER => c"OpenGL OpenGL_ES",
            CLIENT_APIS => c"OpenGL",
            EXTENSIONS => DISPLAY_EXTENSIONS,
            VENDOR => c"mgl",
            VERSION => c"1.5 mgl",
            _ => return Err(BAD_PARAMETER),
        };
        Ok(text.as_ptr())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglQueryDevicesEXT(room: i32, devices: *mut usize, count: *mut i32) -> u32 {
    succeeds(|| {
        ensure(devices.is_null() || room > 0, BAD_PARAMETER)?;
        // SAFETY: EGL's contract, in which `devices` may be null.
        unsafe { store(count, 1).map(|()| _ = store(devices, device())) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglQueryDeviceStringEXT(handle: usize, name: i32) -> *const c_char {
    call(|| {
        ensure(handle == device(), BAD_DEVICE_EXT)?;
        ensure(name == EXTENSIONS, BAD_PARAMETER).map(|()| c"".as_ptr())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglQueryDeviceAttribEXT(handle: usize, _name: i32, _value: *mut isize) -> u32 {
    succeeds(|| Err(if handle == device() { BAD_ATTRIBUTE } else { BAD_DEVICE_EXT }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglQueryDisplayAttribEXT(display: usize, name: i32, value: *mut usize) -> u32 {
    succeeds(|| {
        Display::get(display)?;
        ensure(name == DEVICE_EXT, BAD_ATTRIBUTE)?;
        // SAFETY: EGL's contract.
        unsafe { store(value, device()) }
    })
}
