//! The context: all of one GL's state, and its queue on a device.

mod builder;
pub(crate) mod debug_log;
mod device;
mod dirty;
mod extensions;
pub(crate) mod features;
mod limits;
mod share;
mod target;
mod version;

use std::ffi::CString;
use std::sync::Arc;

pub(crate) use builder::ContextFlags;
pub use builder::{ContextBuilder, CreateError};
pub(crate) use device::{Device, Owner};
pub(crate) use dirty::Dirty;
use mgl_hal as hal;
use mgl_state::pipeline::PipelineState;
pub use share::ShareGroup;
pub use version::{Profile, Version};

use crate::commands::{BufferState, FeedbackState, FenceObject, QueryState, VertexState};
use crate::draw::DrawState;
use crate::image::ImageState;
use crate::program::ProgramState;
use crate::surface::{Display, FramebufferConfig, Hud, Surface};
use crate::{ErrorCode, Gl};

/// An OpenGL context. [`Context::builder`] makes one, and [`Gl`] is what it can do.
///
/// There is no current context: each call names its own, and several may be used on one thread. Before a context is
/// used on another thread, call [`release_thread`](Self::release_thread) on the one that used it last.
pub struct Context {
    pub(crate) dirty: Dirty,
    /// The share group's epoch when this context last looked at its shared objects.
    pub(crate) seen_epoch: u64,
    pub(crate) draw: DrawState,
    pub(crate) pipeline: PipelineState,
    pub(crate) buffers: BufferState,
    pub(crate) vertices: VertexState,
    pub(crate) programs: ProgramState,
    pub(crate) images: ImageState,
    pub(crate) feedback: FeedbackState,
    pub(crate) queries: QueryState,
    pub(crate) spare_fences: Vec<Arc<FenceObject>>,
    pub(crate) debug: debug_log::DebugLog,
    pub(crate) error: Option<ErrorCode>,
    pub(crate) reported_loss: bool,
    pub(crate) layer_is_busy: bool,
    /// Whether an offset with no buffer bound is an address.
    pub(crate) trusts_addresses: bool,
    pub(crate) surface: Option<Surface>,
    /// The config and swap interval of the last surface that it stopped drawing to.
    pub(crate) last_surface: Option<(FramebufferConfig, u32)>,
    pub(crate) hud: Option<Hud>,
    pub(crate) profile: Profile,
    pub(crate) version: Version,
    pub(crate) flags: ContextFlags,
    pub(crate) strings: Strings,
    pub(crate) queue: hal::plugin::DirectQueue,
    pub(crate) share: ShareGroup,
    pub(crate) device: Arc<Device>,
}

/// What `glGetString` answers, apart from the device's name.
pub(crate) struct Strings {
    pub version: CString,
    pub glsl_version: CString,
    pub glsl_versions: Vec<CString>,
    pub extensions: Vec<CString>,
    pub joined_extensions: CString,
}

impl Gl for Context {}

impl Context {
    /// Starts to describe a context.
    pub fn builder() -> ContextBuilder {
        ContextBuilder::default()
    }

    /// The version of GL that the context offers.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The context's profile.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// The display that it is on.
    pub fn display(&self) -> Display {
        Display { device: self.device.clone() }
    }

    /// The objects that it shares, for [`ContextBuilder::share`].
    pub fn share_group(&self) -> ShareGroup {
        self.share.clone()
    }

    /// Submits the commands so far and lets go of this thread, so that another may use the context next.
    pub fn release_thread(&mut self) -> crate::Result<()> {
        let presented = self.present_front_buffer();
        self.device.check(self.queue.release_thread()).and(presented)
    }

    #[inline]
    pub(crate) fn is_compatibility(&self) -> bool {
        self.profile == Profile::Compatibility
    }

    /// Makes the next draw hand all its state to the queue again, after a draw of mgl's own.
    pub(crate) fn disturb_device_state(&mut self) {
        self.draw.changed = hal::Changed::all();
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // Other contexts may still use what this one wrote. A failure has nobody left to be told.
        let _ = self.end_capture();
        let _ = self.queue.flush();
        self.finish_programs();
        self.share.leave();
    }
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Context");
        fields.field("renderer", &self.device.renderer).field("version", &self.version);
        fields.field("profile", &self.profile).finish_non_exhaustive()
    }
}
