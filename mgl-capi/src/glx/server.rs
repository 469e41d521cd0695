//! What mgl keeps for each connection to an X server, and the queries about it.

use super::*;
use crate::winsys::{self, Api, Handles, Names, Native};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_ulong};

const EXTENSION_LIST: &CStr = c"GLX_ARB_context_flush_control GLX_ARB_create_context \
    GLX_ARB_create_context_no_error GLX_ARB_create_context_profile GLX_ARB_create_context_robustness \
    GLX_ARB_framebuffer_sRGB GLX_ARB_get_proc_address GLX_ARB_multisample GLX_EXT_framebuffer_sRGB \
    GLX_EXT_no_config_context GLX_EXT_swap_control GLX_EXT_visual_info GLX_EXT_visual_rating GLX_MESA_swap_control \
    GLX_SGI_swap_control ";

static SERVERS: Mutex<BTreeMap<usize, Arc<Server>>> = Mutex::new(BTreeMap::new());

pub struct Server {
    pub connection: Connection,
    screens: Mutex<BTreeMap<i32, Arc<Screen>>>,
    /// By their X ids.
    pub drawables: Handles<Drawable>,
}

pub struct Screen {
    pub number: i32,
    pub device: Arc<winsys::Screen>,
    pub configs: Vec<Config>,
    /// The config that each visual stands for. A server may have fewer visuals than mgl has configs, and then a
    /// visual stands for the config that it was last handed out for.
    pub by_visual: Mutex<BTreeMap<c_ulong, Config>>,
}

impl Server {
    pub fn of(connection: Connection) -> Arc<Self> {
        let mut servers = SERVERS.lock();
        let server = servers.entry(connection.display.addr()).or_insert_with(|| {
            connection.on_close(forget);
            Arc::new(Self { connection, screens: Mutex::default(), drawables: Handles::new() })
        });
        server.clone()
    }

    /// Nothing if there is no such screen, or no device to draw on it with.
    pub fn screen(&self, number: i32) -> Option<Arc<Screen>> {
        let mut screens = self.screens.lock();
        if !screens.contains_key(&number) && self.connection.has_screen(number) {
            let device = winsys::Screen::open(Native::X11(self.connection, number)).ok()?;
            let configs = Config::all_of(&device, number, &self.connection.visuals(number));
            let by_visual = Mutex::new(configs.iter().rev().map(|config| (config.visual, *config)).collect());
            screens.insert(number, Arc::new(Screen { number, device, configs, by_visual }));
        }
        screens.get(&number).cloned()
    }
}

/// Lets go of a display's windows and devices while its connection still works.
extern "C" fn forget(display: *mut Display, _: *mut xlib::XExtCodes) -> i32 {
    crate::guard(|| {
        if Names::current(Api::Glx).display == display.addr() {
            winsys::release(Api::Glx);
        }
        forget_contexts_of(display.addr());
        let _server = SERVERS.lock().remove(&display.addr());
    });
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn glXQueryExtension(display: Dpy, first_error: Option<&mut i32>, first_event: Option<&mut i32>) -> i32 {
    call(display, |server| {
        let [_, event, error] = server.connection.glx_codes();
        store(first_error, error);
        store(first_event, event);
        Ok(1)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glXQueryVersion(_: Dpy, major: Option<&mut i32>, minor: Option<&mut i32>) -> i32 {
    store(major, 1);
    store(minor, 4);
    1
}

#[unsafe(no_mangle)]
pub extern "C" fn glXGetClientString(_: Dpy, name: i32) -> *const c_char {
    match name {
        VENDOR => c"mgl".as_ptr(),
        VERSION => c"1.4".as_ptr(),
        EXTENSIONS => EXTENSION_LIST.as_ptr(),
        _ => std::ptr::null(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glXQueryServerString(display: Dpy, _screen: i32, name: i32) -> *const c_char {
    glXGetClientString(display, name)
}

#[unsafe(no_mangle)]
pub extern "C" fn glXQueryExtensionsString(display: Dpy, _screen: i32) -> *const c_char {
    glXGetClientString(display, EXTENSIONS)
}

#[unsafe(no_mangle)]
pub extern "C" fn glXWaitGL() {
    crate::guard(winsys::finish);
}

#[unsafe(no_mangle)]
pub extern "C" fn glXWaitX() {
    call(glXGetCurrentDisplay(), |server| {
        server.connection.sync();
        Ok(())
    });
}
