//! Contexts, and what is current (EGL 1.5 §3.7).

use super::*;
use crate::winsys::{self, Api, Binding, Names, Request, SharedContext, attributes};
use std::sync::Arc;

thread_local! {
    static API: Cell<i32> = const { Cell::new(OPENGL_ES_API) };
}

pub struct Context {
    shared: Arc<SharedContext>,
    config_id: i32,
    api: i32,
    major_version: i32,
}

pub fn supports_api(api: i32) -> bool {
    api == OPENGL_API || (api == OPENGL_ES_API && *IN_LAUNCHER)
}

#[unsafe(no_mangle)]
pub extern "C" fn eglBindAPI(api: i32) -> u32 {
    succeeds(|| ensure(supports_api(api), BAD_PARAMETER).map(|()| API.set(api)))
}

#[unsafe(no_mangle)]
pub extern "C" fn eglQueryAPI() -> i32 {
    call(|| Ok(Some(API.get()).filter(|api| supports_api(*api)).unwrap_or(NONE)))
}

fn bound_api() -> i32 {
    #[cfg(target_os = "linux")]
    if let Some(api) = vendor::bound_api() {
        return api;
    }
    API.get()
}

fn request_from(attributes: &[(i32, i32)]) -> Result<Request> {
    const KNOWN_FLAGS: i32 =
        CONTEXT_OPENGL_DEBUG_BIT_KHR | CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR | CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR;
    let mut request = Request::default();
    for &(name, value) in attributes {
        let choice = |no: i32, yes: i32| ensure(value == no || value == yes, BAD_ATTRIBUTE).map(|()| value == yes);
        match name {
            CONTEXT_MAJOR_VERSION => request.version.0 = value,
            CONTEXT_MINOR_VERSION => request.version.1 = value,
            CONTEXT_OPENGL_PROFILE_MASK => request.profile_mask = value,
            CONTEXT_FLAGS_KHR if value & !KNOWN_FLAGS == 0 => request.add_flags(value),
            CONTEXT_OPENGL_DEBUG => request.debug = choice(0, 1)?,
            CONTEXT_OPENGL_FORWARD_COMPATIBLE => request.forward_compatible = choice(0, 1)?,
            CONTEXT_OPENGL_ROBUST_ACCESS | CONTEXT_OPENGL_ROBUST_ACCESS_EXT => request.robust = choice(0, 1)?,
            CONTEXT_OPENGL_NO_ERROR_KHR => request.no_error = choice(0, 1)?,
            CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY | CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT => {
                request.lose_on_reset = choice(NO_RESET_NOTIFICATION, LOSE_CONTEXT_ON_RESET)?;
            }
            CONTEXT_RELEASE_BEHAVIOR_KHR => {
                request.flush_on_release =
                    choice(CONTEXT_RELEASE_BEHAVIOR_NONE_KHR, CONTEXT_RELEASE_BEHAVIOR_FLUSH_KHR)?;
            }
            _ => return Err(BAD_ATTRIBUTE),
        }
    }
    Ok(request)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglCreateContext(display: usize, config: usize, share: usize, list: *const i32) -> usize {
    call(|| {
        let display = Display::get(display)?;
        let api = bound_api();
        if !supports_api(api) {
            log::error!("the program asked for an OpenGL ES context, and mgl offers only desktop OpenGL");
            return Err(BAD_MATCH);
        }
        let config_id = if config == 0 { 0 } else { Config::get(&display, config)?.id };
        let share = (share != 0).then(|| display.contexts.get(share).ok_or(BAD_CONTEXT)).transpose()?;
        // SAFETY: EGL's contract.
        let mut request = request_from(&unsafe { attributes::read(list, NONE) })?;
        let major_version = request.version.0;
        if api == OPENGL_ES_API {
            // The version is one of OpenGL ES. A legacy request gets the highest compatibility context.
            request.version = (1, 0);
        }
        let shared = SharedContext::new(&display.screen, request, share.as_ref().map(|share| &*share.shared));
        Ok(display.contexts.add(Context { shared: shared.map_err(error_of)?, config_id, api, major_version }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglDestroyContext(display: usize, context: usize) -> u32 {
    succeeds(|| Display::get(display)?.contexts.remove(context).map(drop).ok_or(BAD_CONTEXT))
}

#[unsafe(no_mangle)]
pub extern "C" fn eglMakeCurrent(display: usize, draw: usize, read: usize, context: usize) -> u32 {
    succeeds(|| {
        if (context, draw, read) == (0, 0, 0) {
            ensure(Display::exists(display), BAD_DISPLAY)?;
            winsys::release(Api::Egl);
            return Ok(());
        }
        let names = Names { api: Api::Egl, display, context, draw, read };
        let display = Display::get(display)?;
        ensure(context != 0, BAD_MATCH)?;
        let context = display.contexts.get(context).ok_or(BAD_CONTEXT)?.shared.clone();
        let drawable = |handle| Ok::<_, i32>(Surface::get(&display, handle)?.drawable.clone());
        ensure((draw == 0) == (read == 0), BAD_MATCH)?;
        let drawables = if draw == 0 { None } else { Some([drawable(draw)?, drawable(read)?]) };
        winsys::bind(Binding { context, drawables, names }).map_err(error_of)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglReleaseThread() -> u32 {
    API.set(OPENGL_ES_API);
    succeeds(|| {
        winsys::release(Api::Egl);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglGetCurrentContext() -> usize {
    call(|| Ok(Names::current(Api::Egl).context))
}

#[unsafe(no_mangle)]
pub extern "C" fn eglGetCurrentDisplay() -> usize {
    call(|| Ok(Names::current(Api::Egl).display))
}

#[unsafe(no_mangle)]
pub extern "C" fn eglGetCurrentSurface(which: i32) -> usize {
    call(|| match which {
        DRAW => Ok(Names::current(Api::Egl).draw),
        READ => Ok(Names::current(Api::Egl).read),
        _ => Err(BAD_PARAMETER),
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglQueryContext(display: usize, handle: usize, name: i32, value: *mut i32) -> u32 {
    succeeds(|| {
        let context = Display::get(display)?.contexts.get(handle).ok_or(BAD_CONTEXT)?;
        let answer = match name {
            CONFIG_ID => context.config_id,
            CONTEXT_CLIENT_TYPE => context.api,
            CONTEXT_CLIENT_VERSION => context.major_version,
            RENDER_BUFFER if context.shared.has_drawable() => BACK_BUFFER,
            RENDER_BUFFER => NONE,
            _ => return Err(BAD_ATTRIBUTE),
        };
        // SAFETY: EGL's contract.
        unsafe { store(value, answer) }
    })
}
