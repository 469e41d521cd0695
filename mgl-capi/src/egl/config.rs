//! Configs: their attributes, and choosing among them (EGL 1.5 §3.4).

use super::*;
use crate::winsys::Criterion::{AtLeast, Exact, Ignored, Mask};
use crate::winsys::{self, Native, Screen, attributes};
use attributes::{DONT_CARE, Rule};

const RULES: &[Rule] = &[
    (ALPHA_MASK_SIZE, AtLeast, 0),
    (ALPHA_SIZE, AtLeast, 0),
    (BIND_TO_TEXTURE_RGB, Exact, DONT_CARE),
    (BIND_TO_TEXTURE_RGBA, Exact, DONT_CARE),
    (BLUE_SIZE, AtLeast, 0),
    (BUFFER_SIZE, AtLeast, 0),
    (COLOR_BUFFER_TYPE, Exact, RGB_BUFFER),
    (CONFIG_CAVEAT, Exact, DONT_CARE),
    (CONFIG_ID, Exact, DONT_CARE),
    (CONFORMANT, Mask, 0),
    (DEPTH_SIZE, AtLeast, 0),
    (GREEN_SIZE, AtLeast, 0),
    (LEVEL, Exact, 0),
    (LUMINANCE_SIZE, AtLeast, 0),
    (MATCH_NATIVE_PIXMAP, Exact, NONE),
    (MAX_PBUFFER_HEIGHT, Ignored, 0),
    (MAX_PBUFFER_PIXELS, Ignored, 0),
    (MAX_PBUFFER_WIDTH, Ignored, 0),
    (MAX_SWAP_INTERVAL, Exact, DONT_CARE),
    (MIN_SWAP_INTERVAL, Exact, DONT_CARE),
    (NATIVE_RENDERABLE, Exact, DONT_CARE),
    (NATIVE_VISUAL_ID, Ignored, 0),
    (NATIVE_VISUAL_TYPE, Exact, DONT_CARE),
    (RED_SIZE, AtLeast, 0),
    // EGL's default is OpenGL ES 1. Programs that leave it out count on Mesa's configs, which serve every API.
    (RENDERABLE_TYPE, Mask, 0),
    (SAMPLE_BUFFERS, AtLeast, 0),
    (SAMPLES, AtLeast, 0),
    (STENCIL_SIZE, AtLeast, 0),
    (SURFACE_TYPE, Mask, WINDOW_BIT),
    (TRANSPARENT_BLUE_VALUE, Ignored, 0),
    (TRANSPARENT_GREEN_VALUE, Ignored, 0),
    (TRANSPARENT_RED_VALUE, Ignored, 0),
    (TRANSPARENT_TYPE, Exact, NONE),
];

/// An `EGLConfig`, whose handle is its id.
#[derive(Clone, Copy)]
pub struct Config {
    pub id: i32,
    pub buffers: winsys::Config,
    has_windows: bool,
    /// The native visual's id and type.
    visual: (i32, i32),
    max_size: i32,
}

impl Config {
    pub fn all_of(screen: &Screen) -> Vec<Self> {
        let x11_visual = match screen.native {
            Native::X11(connection, screen) => connection.visuals(screen).first().copied(),
            _ => None,
        };
        // In EGL the colour space is the surface's.
        let double_buffered = screen.configs.iter().filter(|buffers| buffers.double_buffered && !buffers.srgb);
        let configs = double_buffered.zip(1..).map(|(&buffers, id)| {
            let visual = match (screen.native, x11_visual) {
                (_, Some(visual)) => (visual as i32, x11_dl::xlib::TrueColor),
                // `WINDOW_FORMAT_RGBA_8888` and `WINDOW_FORMAT_RGBX_8888`.
                (Native::Android, _) => (if buffers.color[3] > 0 { 1 } else { 2 }, NONE),
                _ => (0, NONE),
            };
            Self {
                id,
                buffers,
                has_windows: !matches!(screen.native, Native::None),
                visual,
                max_size: screen.max_size(),
            }
        });
        configs.collect()
    }

    pub fn get(display: &Display, handle: usize) -> Result<Self> {
        display.configs.get(handle.wrapping_sub(1)).copied().ok_or(BAD_CONFIG)
    }

    pub fn attribute(&self, name: i32) -> Option<i32> {
        let buffers = &self.buffers;
        Some(match name {
            RED_SIZE => buffers.color[0],
            GREEN_SIZE => buffers.color[1],
            BLUE_SIZE => buffers.color[2],
            ALPHA_SIZE => buffers.color[3],
            BUFFER_SIZE => buffers.color.iter().sum(),
            DEPTH_SIZE => buffers.depth,
            STENCIL_SIZE => buffers.stencil,
            SAMPLES => buffers.samples,
            SAMPLE_BUFFERS => (buffers.samples > 0).into(),
            COLOR_BUFFER_TYPE => RGB_BUFFER,
            CONFIG_ID => self.id,
            RENDERABLE_TYPE | CONFORMANT if *IN_LAUNCHER => OPENGL_BIT | OPENGL_ES2_BIT | OPENGL_ES3_BIT,
            RENDERABLE_TYPE | CONFORMANT => OPENGL_BIT,
            SURFACE_TYPE if self.has_windows => PBUFFER_BIT | WINDOW_BIT,
            SURFACE_TYPE => PBUFFER_BIT,
            NATIVE_VISUAL_ID => self.visual.0,
            NATIVE_VISUAL_TYPE => self.visual.1,
            MAX_PBUFFER_WIDTH | MAX_PBUFFER_HEIGHT => self.max_size,
            MAX_PBUFFER_PIXELS => self.max_size.saturating_mul(self.max_size),
            MAX_SWAP_INTERVAL => 1,
            CONFIG_CAVEAT | TRANSPARENT_TYPE | MATCH_NATIVE_PIXMAP => NONE,
            _ if is_known(name) => 0,
            _ => return None,
        })
    }
}

fn is_known(name: i32) -> bool {
    RULES.iter().any(|rule| rule.0 == name)
}

/// # Safety
/// `handles` is null or has `room` items, and `count` is null or writable.
unsafe fn hand_over(configs: &[Config], handles: *mut usize, room: i32, count: *mut i32) -> Result<()> {
    let given = if handles.is_null() { configs.len() } else { configs.len().min(room.max(0) as usize) };
    // SAFETY: the caller's promise.
    unsafe {
        store(count, given as i32)?;
        for (index, config) in configs[..given].iter().enumerate().filter(|_| !handles.is_null()) {
            handles.add(index).write(config.id as usize);
        }
    }
    Ok(())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglGetConfigs(display: usize, handles: *mut usize, room: i32, count: *mut i32) -> u32 {
    // SAFETY: EGL's contract.
    succeeds(|| unsafe { hand_over(&Display::get(display)?.configs, handles, room, count) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglChooseConfig(
    display: usize,
    list: *const i32,
    handles: *mut usize,
    room: i32,
    count: *mut i32,
) -> u32 {
    succeeds(|| {
        let mut configs = Display::get(display)?.configs.clone();
        // SAFETY: EGL's contract.
        let wanted = unsafe { attributes::read(list, NONE) };
        ensure(wanted.iter().all(|&(name, value)| is_known(name) && value >= DONT_CARE), BAD_ATTRIBUTE)?;
        match attributes::find(&wanted, CONFIG_ID).filter(|id| *id != DONT_CARE) {
            Some(id) => configs.retain(|config| config.id == id),
            None => configs.retain(|config| attributes::satisfies(RULES, &wanted, |name| config.attribute(name))),
        }
        configs.sort_by_key(|Config { buffers, .. }| {
            let color = attributes::color_rank(buffers, [RED_SIZE, GREEN_SIZE, BLUE_SIZE, ALPHA_SIZE], &wanted);
            (color, buffers.samples, buffers.depth, buffers.stencil)
        });
        // SAFETY: EGL's contract.
        unsafe { hand_over(&configs, handles, room, count) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglGetConfigAttrib(display: usize, config: usize, name: i32, value: *mut i32) -> u32 {
    succeeds(|| {
        let found = Config::get(&*Display::get(display)?, config)?.attribute(name);
        // SAFETY: EGL's contract.
        unsafe { store(value, found.filter(|_| name != MATCH_NATIVE_PIXMAP).ok_or(BAD_ATTRIBUTE)?) }
    })
}
