//! Contexts that C holds, which any thread may bind, one at a time.

use super::{Fault, Screen};
use crate::compat;
use crate::current::Current;
use mgl_core::{Context, Profile, ShareGroup, State, Version, gl};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The bits of the profile mask, which are the same in EGL and GLX.
const CORE_PROFILE: i32 = 1;
const COMPATIBILITY_PROFILE: i32 = 2;

/// The attributes of a new context. The default is a legacy one.
#[derive(Clone, Copy)]
pub struct Request {
    pub version: (i32, i32),
    pub profile_mask: i32,
    pub debug: bool,
    pub forward_compatible: bool,
    pub robust: bool,
    pub lose_on_reset: bool,
    pub no_error: bool,
    pub flush_on_release: bool,
}

impl Default for Request {
    fn default() -> Self {
        let [debug, forward_compatible, robust, lose_on_reset, no_error] = [false; 5];
        let (version, profile_mask) = ((1, 0), CORE_PROFILE);
        Self {
            version,
            profile_mask,
            debug,
            forward_compatible,
            robust,
            lose_on_reset,
            no_error,
            flush_on_release: true,
        }
    }
}

impl Request {
    /// Takes the context flags, whose bits are the same in EGL and GLX.
    pub fn add_flags(&mut self, flags: i32) {
        self.debug |= flags & 1 != 0;
        self.forward_compatible |= flags & 2 != 0;
        self.robust |= flags & 4 != 0;
    }

    fn version_and_profile(&self) -> Option<(Version, Profile)> {
        let version = Version::new(self.version.0.try_into().ok()?, self.version.1.try_into().ok()?);
        let profile = match self.profile_mask {
            _ if self.version < (3, 0) && self.forward_compatible => return None,
            // Before 3.2 there are no profiles, and only forward compatibility removes anything.
            _ if self.version < (3, 2) && self.forward_compatible => Profile::Core,
            _ if self.version < (3, 2) => Profile::Compatibility,
            CORE_PROFILE => Profile::Core,
            COMPATIBILITY_PROFILE => Profile::Compatibility,
            _ => return None,
        };
        (version.exists() && !(self.no_error && (self.debug || self.robust))).then_some((version, profile))
    }
}

pub struct SharedContext {
    pub(super) current: Current,
    pub(super) screen: Arc<Screen>,
    pub(super) request: Request,
    /// Whether a thread has it, and so has the sole use of `current`.
    pub(super) is_bound: AtomicBool,
    pub(super) has_drawable: AtomicBool,
    /// Kept apart, since a context may be shared with while another thread uses it.
    share_group: ShareGroup,
}

// SAFETY: only the thread that set `is_bound` touches `current`, which releases its device's thread when unbound.
unsafe impl Sync for SharedContext {}
// SAFETY: as for `Sync`; the debug callback's pointer is the program's to look after.
unsafe impl Send for SharedContext {}

impl SharedContext {
    pub fn new(screen: &Arc<Screen>, request: Request, share: Option<&Self>) -> Result<Arc<Self>, Fault> {
        let (version, profile) = request.version_and_profile().ok_or(Fault::Mismatch)?;
        let mut builder = Context::builder().display(&screen.display).version(version).profile(profile);
        if let Some(share) = share {
            let manner = |request: &Request| (request.lose_on_reset, request.no_error);
            if manner(&share.request) != manner(&request) {
                return Err(Fault::Mismatch);
            }
            builder = builder.share(&share.share_group);
        }
        let builder =
            builder.debug(request.debug).forward_compatible(request.forward_compatible).no_error(request.no_error);
        let builder = builder.robust_access(request.robust).lose_context_on_reset(request.lose_on_reset);
        let mut gl = builder.flush_on_release(request.flush_on_release).build()?;
        // SAFETY: GL has a C program vouch for the addresses that it draws from.
        unsafe { gl.trust_addresses() };
        let compat = (profile == Profile::Compatibility).then(|| compat::create(&mut gl)).transpose()?;
        gl.release_thread()?;
        log::info!(
            "OpenGL {} {profile:?}, GL_RENDERER: {}",
            gl.version(),
            gl.get_string(gl::RENDERER)?.to_string_lossy()
        );

        let (share_group, screen) = (gl.share_group(), screen.clone());
        let (is_bound, has_drawable) = (false.into(), false.into());
        Ok(Arc::new(Self { current: Current::new(gl, compat), screen, request, is_bound, has_drawable, share_group }))
    }

    /// Whether it is current on a drawable.
    pub fn has_drawable(&self) -> bool {
        self.has_drawable.load(Ordering::Relaxed)
    }
}
