//! Configs and visuals: their attributes, and choosing among them (GLX 1.4 §3.3.3 and §3.4).

use super::*;
use crate::winsys;
use crate::winsys::Criterion::{AtLeast, Exact, Ignored, Mask};
use crate::winsys::attributes::{self, DONT_CARE, Rule};
use std::cmp::Reverse;
use std::ffi::c_ulong;
use std::ptr::null_mut;

const RULES: &[Rule] = &[
    (ACCUM_ALPHA_SIZE, AtLeast, 0),
    (ACCUM_BLUE_SIZE, AtLeast, 0),
    (ACCUM_GREEN_SIZE, AtLeast, 0),
    (ACCUM_RED_SIZE, AtLeast, 0),
    (ALPHA_SIZE, AtLeast, 0),
    (AUX_BUFFERS, AtLeast, 0),
    (BLUE_SIZE, AtLeast, 0),
    (BUFFER_SIZE, AtLeast, 0),
    (CONFIG_CAVEAT, Exact, DONT_CARE),
    (DEPTH_SIZE, AtLeast, 0),
    (DOUBLEBUFFER, Exact, DONT_CARE),
    (DRAWABLE_TYPE, Mask, WINDOW_BIT),
    (FRAMEBUFFER_SRGB_CAPABLE_ARB, AtLeast, 0),
    (GREEN_SIZE, AtLeast, 0),
    (LEVEL, Exact, 0),
    (RED_SIZE, AtLeast, 0),
    (RENDER_TYPE, Mask, RGBA_BIT),
    (SAMPLE_BUFFERS, AtLeast, 0),
    (SAMPLES, AtLeast, 0),
    (STENCIL_SIZE, AtLeast, 0),
    (STEREO, Exact, 0),
    (TRANSPARENT_ALPHA_VALUE, Ignored, 0),
    (TRANSPARENT_BLUE_VALUE, Ignored, 0),
    (TRANSPARENT_GREEN_VALUE, Ignored, 0),
    (TRANSPARENT_INDEX_VALUE, Ignored, 0),
    (TRANSPARENT_RED_VALUE, Ignored, 0),
    (TRANSPARENT_TYPE, Exact, NONE),
    (X_RENDERABLE, Exact, DONT_CARE),
    (X_VISUAL_TYPE, Exact, DONT_CARE),
];

/// A `GLXFBConfig`. Its handle is its id, which holds its screen and its place in that screen's list.
#[derive(Clone, Copy)]
pub struct Config {
    pub id: i32,
    pub buffers: winsys::Config,
    pub visual: c_ulong,
    max_size: i32,
}

/// The compatibility layer makes an accumulation buffer when one is first used, so every config can offer it.
const ACCUM_BITS: i32 = 16;
const SCREEN_SHIFT: u32 = 12;

impl Config {
    pub fn all_of(device: &winsys::Screen, screen: i32, visuals: &[c_ulong]) -> Vec<Self> {
        let mut all = device.configs.clone();
        // The default visual gets the first, which suits most programs.
        all.sort_by_key(|it| (it.samples, it.srgb, Reverse((it.double_buffered, it.stencil, it.depth, it.color[3]))));
        let configs = all.into_iter().zip(visuals.iter().cycle()).zip((screen + 1) << SCREEN_SHIFT..);
        configs.map(|((buffers, &visual), id)| Self { id, buffers, visual, max_size: device.max_size() }).collect()
    }

    pub fn get(server: &Server, handle: usize) -> Result<(Arc<Screen>, Self)> {
        let screen = i32::try_from(handle >> SCREEN_SHIFT).ok().and_then(|number| server.screen(number - 1));
        let screen = screen.ok_or(BAD_FBCONFIG)?;
        let config = *screen.configs.get(handle % (1 << SCREEN_SHIFT)).ok_or(BAD_FBCONFIG)?;
        Ok((screen, config))
    }

    pub fn of_visual(server: &Server, visual: Option<&xlib::XVisualInfo>) -> Option<(Arc<Screen>, Self)> {
        let screen = server.screen(visual?.screen)?;
        let config = *screen.by_visual.lock().get(&visual?.visualid)?;
        Some((screen, config))
    }

    fn attribute(&self, name: i32) -> Option<i32> {
        let buffers = &self.buffers;
        Some(match name {
            RED_SIZE => buffers.color[0],
            GREEN_SIZE => buffers.color[1],
            BLUE_SIZE => buffers.color[2],
            ALPHA_SIZE => buffers.color[3],
            BUFFER_SIZE => buffers.color.iter().sum(),
            ACCUM_RED_SIZE | ACCUM_GREEN_SIZE | ACCUM_BLUE_SIZE | ACCUM_ALPHA_SIZE => ACCUM_BITS,
            DEPTH_SIZE => buffers.depth,
            STENCIL_SIZE => buffers.stencil,
            SAMPLES => buffers.samples,
            SAMPLE_BUFFERS => (buffers.samples > 0).into(),
            DOUBLEBUFFER => buffers.double_buffered.into(),
            FRAMEBUFFER_SRGB_CAPABLE_ARB => buffers.srgb.into(),
            USE_GL | RGBA | X_RENDERABLE => 1,
            RENDER_TYPE => RGBA_BIT,
            DRAWABLE_TYPE => WINDOW_BIT | PBUFFER_BIT,
            X_VISUAL_TYPE => TRUE_COLOR,
            CONFIG_CAVEAT | TRANSPARENT_TYPE => NONE,
            FBCONFIG_ID => self.id,
            VISUAL_ID => self.visual as i32,
            SCREEN => (self.id >> SCREEN_SHIFT) - 1,
            MAX_PBUFFER_WIDTH | MAX_PBUFFER_HEIGHT => self.max_size,
            MAX_PBUFFER_PIXELS => self.max_size.saturating_mul(self.max_size),
            _ if RULES.iter().any(|rule| rule.0 == name) => 0,
            _ => return None,
        })
    }

    /// Stores an attribute, and gives the status that both queries return.
    fn report(&self, name: i32, value: Option<&mut i32>) -> i32 {
        self.attribute(name).map(|found| store(value, found)).map_or(BAD_ATTRIBUTE, |()| 0)
    }

    fn hand_out_visual(&self, server: &Server, screen: &Screen) -> *mut xlib::XVisualInfo {
        screen.by_visual.lock().insert(self.visual, *self);
        server.connection.visual_info(self.visual)
    }
}

/// The configs that satisfy `wanted`, the best first.
fn choose(screen: &Screen, wanted: &[(i32, i32)]) -> Vec<Config> {
    // Programs ask for every kind of drawable and then use a window. One that makes a pixmap is refused there.
    let offered = |config: &Config, name| {
        config.attribute(name).map(|value| if name == DRAWABLE_TYPE { value | PIXMAP_BIT } else { value })
    };
    let mut configs = screen.configs.clone();
    match attributes::find(wanted, FBCONFIG_ID).filter(|id| *id != DONT_CARE) {
        Some(id) => configs.retain(|config| config.id == id),
        None => configs.retain(|config| attributes::satisfies(RULES, wanted, |name| offered(config, name))),
    }
    configs.sort_by_key(|Config { buffers, .. }| {
        let color = attributes::color_rank(buffers, [RED_SIZE, GREEN_SIZE, BLUE_SIZE, ALPHA_SIZE], wanted);
        // No depth buffer if none is needed, and otherwise the deepest.
        let depth = (buffers.depth > 0, Reverse(buffers.depth));
        (color, buffers.double_buffered, buffers.samples, depth, buffers.stencil)
    });
    configs
}

/// An array of handles that the program frees with `XFree`.
fn hand_over(configs: &[Config], count: Option<&mut i32>) -> *mut usize {
    // SAFETY: `calloc` takes any size.
    let allocate = || unsafe { libc::calloc(configs.len(), size_of::<usize>()) };
    let list: *mut usize = if configs.is_empty() { null_mut() } else { allocate().cast() };
    let configs = if list.is_null() { &[] } else { configs };
    for (index, config) in configs.iter().enumerate() {
        // SAFETY: the list has room for every config.
        unsafe { list.add(index).write(config.id as usize) };
    }
    store(count, configs.len() as i32);
    list
}

#[unsafe(no_mangle)]
pub extern "C" fn glXGetFBConfigs(display: Dpy, screen: i32, count: Option<&mut i32>) -> *mut usize {
    call(display, |server| Ok(hand_over(server.screen(screen).as_ref().map_or(&[], |screen| &screen.configs), count)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glXChooseFBConfig(
    display: Dpy,
    screen: i32,
    list: *const i32,
    count: Option<&mut i32>,
) -> *mut usize {
    call(display, |server| {
        // SAFETY: GLX's contract.
        let wanted = unsafe { attributes::read(list, 0) };
        Ok(hand_over(&server.screen(screen).map(|screen| choose(&screen, &wanted)).unwrap_or_default(), count))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glXChooseVisual(display: Dpy, screen: i32, mut list: *const i32) -> *mut xlib::XVisualInfo {
    call(display, |server| {
        let Some(screen) = server.screen(screen).filter(|_| !list.is_null()) else { return Ok(null_mut()) };
        let mut next = || {
            list = list.wrapping_add(1);
            // SAFETY: reading stops at the end of the list.
            unsafe { *list.sub(1) }
        };
        let mut wanted = vec![(DOUBLEBUFFER, 0), (RENDER_TYPE, COLOR_INDEX_BIT)];
        loop {
            match next() {
                0 => break,
                RGBA => wanted.push((RENDER_TYPE, RGBA_BIT)),
                // In this older kind of list, a flag has no value.
                flag @ (USE_GL | DOUBLEBUFFER | STEREO) => wanted.push((flag, 1)),
                name => wanted.push((name, next())),
            }
        }
        Ok(choose(&screen, &wanted).first().map_or(null_mut(), |config| config.hand_out_visual(server, &screen)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glXGetVisualFromFBConfig(display: Dpy, config: usize) -> *mut xlib::XVisualInfo {
    call(display, |server| {
        Ok(Config::get(server, config).map_or(null_mut(), |(screen, config)| config.hand_out_visual(server, &screen)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glXGetFBConfigAttrib(display: Dpy, config: usize, name: i32, value: Option<&mut i32>) -> i32 {
    call(display, |server| Ok(Config::get(server, config).map_or(BAD_VISUAL, |(_, config)| config.report(name, value))))
}

#[unsafe(no_mangle)]
pub extern "C" fn glXGetConfig(
    display: Dpy,
    visual: Option<&xlib::XVisualInfo>,
    name: i32,
    value: Option<&mut i32>,
) -> i32 {
    call(display, |server| {
        Ok(match Config::of_visual(server, visual) {
            Some((_, config)) => config.report(name, value),
            None if name == USE_GL => {
                store(value, 0);
                0
            }
            None => BAD_VISUAL,
        })
    })
}
