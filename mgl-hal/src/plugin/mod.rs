//! The plugin ABI: how a [`Backend`] in another library, perhaps from another compiler, is reached.
//!
//! A plugin exports one function, which describes it. Each trait object crosses as a pointer and a table of C
//! functions, which `seam!` makes from the trait itself, so static and dynamic linking cannot drift apart.
//!
//! A host loads plugins of its own release or an older one, never a newer. So what the host passes is at least as
//! long as the plugin expects, and the sizes need to be compared only once, at load, and not at each draw. What a
//! plugin returns may be shorter, and is padded with zeros: an absent operation, an absent capability.

mod bypass;
mod logging;
pub(crate) mod object;
pub(crate) mod table;
#[cfg(test)]
mod tests;
pub(crate) mod wire;

use std::mem::offset_of;
use std::path::Path;

use crate::*;
#[doc(hidden)]
pub use bypass::Bypassed;
use logging::HostLog;
pub use object::DirectQueue;
use object::Lost;
use wire::{Failure, Reply};

/// The revision of the ABI. It rises whenever a table or a structure grows.
pub const ABI_VERSION: u32 = 1;

const MAGIC: [u8; 8] = *b"mgl-plug";

/// The function that [`export_plugin!`](crate::export_plugin) defines.
pub type Entry = unsafe extern "C" fn() -> *const Plugin;

/// What a plugin says of itself.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Plugin {
    magic: [u8; 8],
    version: u32,
    size_count: u32,
    /// In the order of `STRUCTURES`.
    sizes: *const u32,
    open: unsafe extern "C" fn(&HostLog, Constructor, *mut ()) -> Failure,
    constructor: Constructor,
}

/// A Rust function of the plugin's, which only the plugin calls.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Constructor(*const ());

// SAFETY: the pointers are to constants and to code.
unsafe impl Sync for Plugin {}

macro_rules! structures {
    ($($name:ident: $grows:literal,)+) => {
        /// Each structure that crosses, and whether it may grow. One that lies in an array, or in the middle of
        /// another, may not. An adapter grows by its limits, which end it.
        const STRUCTURES: &[(&str, bool)] = &[$((stringify!($name), $grows)),+];
        const SIZES: &[u32] = &[$(size_of::<$name>() as u32),+];
    };
}

structures! {
    Adapter: true, Blit: true, BufferDesc: true, Clear: true, Counters: true, Dispatch: true, Draw: true,
    Feedback: true, IndirectDraw: true, MemoryLayout: true, NativeDisplay: true, Present: true, ProgramDesc: true,
    SamplerDesc: true, State: true, SurfaceDesc: true, TextureDesc: true, TextureRegion: true, Update: true,
    ViewDesc: true, Assembly: false, Binding: false, Blend: false, BufferOffset: false, BufferRange: false,
    DepthStencil: false, DrawRange: false, FormatSupport: false, ProgramLayout: false, Raster: false,
    SampledView: false, StageLimits: false, Targets: false, Values: false, VertexLayout: false, Viewport: false,
}

// A new limit must not lie in an older plugin's padding, whose bytes are undefined. So the last one ends the adapter.
const _: () = assert!(offset_of!(Adapter, capabilities.limits.samplers) + size_of::<u32>() == size_of::<Adapter>());

impl Plugin {
    #[doc(hidden)]
    pub const fn new(constructor: fn() -> Box<dyn Backend>) -> Self {
        Self {
            magic: MAGIC,
            version: ABI_VERSION,
            size_count: SIZES.len() as u32,
            sizes: SIZES.as_ptr(),
            open,
            constructor: Constructor(constructor as *const ()),
        }
    }
}

unsafe extern "C" fn open(log: &HostLog, constructor: Constructor, out: *mut ()) -> Failure {
    // SAFETY: `Plugin::new`, in this library, made it from such a function.
    let constructor: fn() -> Box<dyn Backend> = unsafe { std::mem::transmute(constructor.0) };
    // SAFETY: `load` passes room for this reply.
    unsafe {
        wire::answer(out, || {
            log.install();
            Ok(constructor())
        })
    }
}

/// Makes this crate a plugin. The argument is a `fn() -> Box<dyn Backend>`.
///
/// The exported symbol carries the crate's name, so that several plugins can be linked into one library. The host
/// derives it from the file's name with [`entry_symbol`], so the file must keep the name that Cargo gives it.
#[macro_export]
macro_rules! export_plugin {
    ($constructor:expr) => {
        /// The [`Entry`](mgl_hal::plugin::Entry) of this plugin.
        #[unsafe(export_name = concat!(env!("CARGO_CRATE_NAME"), "_entry"))]
        pub extern "C" fn plugin_entry() -> *const $crate::plugin::Plugin {
            static PLUGIN: $crate::plugin::Plugin = $crate::plugin::Plugin::new($constructor);
            &PLUGIN
        }
    };
}

/// The name of the [`Entry`] in a plugin's file.
///
/// ```
/// let symbol = mgl_hal::plugin::entry_symbol("lib/libmgl_backend_vk.so".as_ref());
/// assert_eq!(symbol, "mgl_backend_vk_entry");
/// ```
pub fn entry_symbol(file: &Path) -> String {
    let name = file.file_prefix().unwrap_or_default().to_string_lossy();
    format!("{}_entry", name.strip_prefix("lib").unwrap_or(&name))
}

/// Starts a plugin, or says why it is foreign or too new. Its log records go to this side's logger, up to the level
/// that is on now.
///
/// # Safety
/// `entry` is safe to call, and returns null or the address of at least eight bytes. Its library is never unloaded.
pub unsafe fn load(entry: Entry) -> Result<Box<dyn Backend>> {
    // SAFETY: as the caller promises.
    let plugin = unsafe { entry() };
    // SAFETY: as the caller promises.
    if plugin.is_null() || unsafe { plugin.cast::<[u8; 8]>().read() } != MAGIC {
        return Err(Error::refused("it is not an mgl plugin: its entry function does not answer as one"));
    }
    // SAFETY: in every release, the magic number is followed by these fields.
    let plugin = unsafe { &*plugin };
    if plugin.version > ABI_VERSION {
        let version = plugin.version;
        return Err(Error::refused(format!(
            "it is too new: it needs plugin ABI {version}, and this mgl has {ABI_VERSION}; update mgl"
        )));
    }
    // SAFETY: `Plugin::new` made them from a static slice.
    check_sizes(unsafe { std::slice::from_raw_parts(plugin.sizes, plugin.size_count as usize) })?;
    // SAFETY: `open` answers with this type.
    unsafe { Reply::receive(&Lost::default(), |out| (plugin.open)(&HostLog::current(), plugin.constructor, out)) }
}

fn check_sizes(sizes: &[u32]) -> Result<()> {
    for ((&(name, grows), &ours), &theirs) in STRUCTURES.iter().zip(SIZES).zip(sizes) {
        if theirs > ours || (theirs < ours && !grows) {
            return Err(Error::refused(format!(
                "it was built for another mgl: its {name} has {theirs} bytes, and this mgl's has {ours}"
            )));
        }
    }
    Ok(())
}
