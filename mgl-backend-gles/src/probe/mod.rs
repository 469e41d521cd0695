//! Finds out what a host can do.
//!
//! That takes a display and a context, which are most of the cost of starting. So a headless host is kept for the
//! life of the process, and its context goes to the first device. A host on a window system's connection is kept only
//! while a device uses it, since the connection may then be closed.

mod features;
mod limits;
pub(crate) mod parts;
mod quirks;

use std::sync::{Arc, Weak};

use mgl_hal::*;
use parking_lot::Mutex;

use crate::egl::{Context, Display, Library};
use crate::ffi::text;
use crate::gl::Gl;
use parts::Parts;

/// One library on one display.
pub(crate) struct Host {
    pub(crate) display: Arc<Display>,
    pub(crate) gl: Gl,
    pub(crate) parts: Parts,
    pub(crate) adapter: Adapter,
    spare: Mutex<Option<Context>>,
}

struct Known {
    library: &'static Library,
    native: NativeDisplay,
    host: Weak<Host>,
}

impl Host {
    /// # Safety
    /// The connection outlives the host.
    pub(crate) unsafe fn get(library: &'static Library, native: &NativeDisplay) -> Result<Arc<Self>> {
        static KNOWN: Mutex<Vec<Known>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock();
        known.retain(|it| it.host.strong_count() > 0);
        let mut same = known.iter().filter(|it| std::ptr::eq(it.library, library) && it.native == *native);
        if let Some(host) = same.find_map(|it| it.host.upgrade()) {
            return Ok(host);
        }
        // SAFETY: as the caller promises.
        let host = Arc::new(Self::probe(library, unsafe { Display::open(library, native) }?)?);
        known.push(Known { library, native: *native, host: Arc::downgrade(&host) });
        if native.connection.is_null() {
            std::mem::forget(host.clone());
        }
        Ok(host)
    }

    fn probe(library: &'static Library, display: Arc<Display>) -> Result<Self> {
        let context = Context::new(&display)?;
        let (gl, parts, adapter) = context.visit(|| {
            // SAFETY: the library gives GLES's functions by name.
            let load = |find: &dyn Fn(&str, Option<parts::Part>) -> Option<String>| unsafe {
                Gl::load(&|name, part| find(name, part).map_or(std::ptr::null(), |name| library.function(&name)))
            };
            let gl = load(&|name, _| (name == "GetString").then(|| "glGetString".into()));
            // SAFETY: GLES returns C strings.
            let [version, renderer, extensions] =
                [glow::VERSION, glow::RENDERER, glow::EXTENSIONS].map(|name| unsafe { text(gl.GetString(name)) });
            let parts = Parts::parse(&version, &extensions).filter(|parts| parts.has(parts::ES30));
            let parts = parts.ok_or_else(|| Error::refused(format!("it has \"{version}\", not OpenGL ES 3.0")))?;
            let gl = load(&|name, part| Some(format!("gl{name}{}", parts.suffix(part.unwrap_or(parts::ES30))?)));
            let capabilities = capabilities(&gl, &parts, quirks::of(&renderer, &version), context.robust);
            gl.forgive();
            let (name, driver) = (Name::new(&renderer), Name::new(&version));
            Ok((gl, parts, Adapter { index: 0, kind: kind(&renderer), name, driver, capabilities }))
        })?;
        Ok(Self { display, gl, parts, adapter, spare: Mutex::new(Some(context)) })
    }

    /// The first context of a new share group.
    pub(crate) fn new_group(&self) -> Result<Context> {
        let spare = self.spare.lock().take();
        spare.map_or_else(|| Context::new(&self.display), Ok)
    }
}

fn capabilities(gl: &Gl, parts: &Parts, quirks: Quirks, robust: bool) -> Capabilities {
    let limits = limits::query(gl, parts);
    let mut features = features::of(gl, parts, &limits);
    features.set(Features::ROBUST_ACCESS, robust && parts.has(parts::ROBUST_BEHAVIOR));
    let (language, minor) = match parts.version {
        30 => (ShaderLanguage::Essl300, 0),
        31 => (ShaderLanguage::Essl310, 1),
        _ => (ShaderLanguage::Essl320, 2),
    };
    let mut capabilities =
        Capabilities { features, quirks, api_version: [3, minor], language, limits, ..Capabilities::default() };
    for &format in Format::ALL {
        capabilities.formats[format as usize] = crate::formats::support(gl, parts, format);
    }
    for format in VertexFormat::all() {
        // GLES has fixed point, but Mesa refuses it in `glVertexAttribFormat`, and no program's speed rests on it.
        let is_absent = format.bgra || matches!(format.ty, VertexType::F11F11F10 | VertexType::Fixed);
        capabilities.vertex_formats[format.index()] = !is_absent;
    }
    capabilities.follow_features();
    capabilities
}

/// GLES does not say, so this goes by the name.
fn kind(renderer: &str) -> AdapterKind {
    let names = |words: &[&str]| words.iter().any(|word| renderer.contains(word));
    if names(&["llvmpipe", "softpipe", "SwiftShader"]) {
        AdapterKind::Software
    } else if names(&["NVIDIA", "Radeon RX", "Radeon Pro"]) && !names(&["Tegra"]) {
        AdapterKind::Discrete
    } else {
        AdapterKind::Integrated
    }
}
