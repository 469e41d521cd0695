//! Contexts, and what is current (GLX 1.4 §3.3.7, and `GLX_ARB_create_context`).

use super::*;
use crate::winsys::{self, Api, Binding, Handles, Names, Request, SharedContext, attributes};

/// The status `GLX_BAD_CONTEXT`, which is not the error of that name.
pub const STATUS_BAD_CONTEXT: i32 = 5;

/// Not for each server, since a program may use a context with another connection than the one that made it.
static CONTEXTS: Handles<Context> = Handles::new();

pub struct Context {
    shared: Arc<SharedContext>,
    display: usize,
    pub screen: Arc<Screen>,
    pub config: Option<Config>,
}

pub fn forget_contexts_of(display: usize) {
    for (handle, _) in CONTEXTS.all().into_iter().filter(|(_, context)| context.display == display) {
        CONTEXTS.remove(handle);
    }
}

fn create(
    server: &Server,
    screen: Arc<Screen>,
    config: Option<Config>,
    share: usize,
    request: Request,
) -> Result<usize> {
    let share = (share != 0).then(|| CONTEXTS.get(share).ok_or(BAD_CONTEXT)).transpose()?;
    // Contexts that share objects are on one device, even when their connections differ.
    let device = share.as_ref().map_or(&screen.device, |share| &share.screen.device);
    let shared = SharedContext::new(device, request, share.as_ref().map(|share| &*share.shared))?;
    let screen = share.map_or(screen, |share| share.screen.clone());
    Ok(CONTEXTS.add(Context { shared, display: server.connection.display.addr(), screen, config }))
}

#[unsafe(no_mangle)]
pub extern "C" fn glXCreateContext(
    display: Dpy,
    visual: Option<&xlib::XVisualInfo>,
    share: usize,
    _direct: i32,
) -> usize {
    call(display, |server| {
        let (screen, config) = Config::of_visual(server, visual).ok_or(BAD_VALUE)?;
        create(server, screen, Some(config), share, Request::default())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glXCreateNewContext(
    display: Dpy,
    config: usize,
    render_type: i32,
    share: usize,
    _direct: i32,
) -> usize {
    call(display, |server| {
        let (screen, config) = Config::get(server, config)?;
        create(server, screen, Some(config), share, request_from(&[(RENDER_TYPE, render_type)])?)
    })
}

fn request_from(attributes: &[(i32, i32)]) -> Result<Request> {
    const KNOWN_FLAGS: i32 = CONTEXT_DEBUG_BIT_ARB | CONTEXT_FORWARD_COMPATIBLE_BIT_ARB | CONTEXT_ROBUST_ACCESS_BIT_ARB;
    let mut request = Request::default();
    for &(name, value) in attributes {
        match (name, value) {
            (CONTEXT_MAJOR_VERSION_ARB, _) => request.version.0 = value,
            (CONTEXT_MINOR_VERSION_ARB, _) => request.version.1 = value,
            (CONTEXT_FLAGS_ARB, _) if value & !KNOWN_FLAGS == 0 => request.add_flags(value),
            (CONTEXT_PROFILE_MASK_ARB, CONTEXT_CORE_PROFILE_BIT_ARB | CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB) => {
                request.profile_mask = value;
            }
            (CONTEXT_PROFILE_MASK_ARB, _) => return Err(BAD_PROFILE),
            (CONTEXT_OPENGL_NO_ERROR_ARB, _) => request.no_error = value != 0,
            (CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB, NO_RESET_NOTIFICATION_ARB | LOSE_CONTEXT_ON_RESET_ARB) => {
                request.lose_on_reset = value == LOSE_CONTEXT_ON_RESET_ARB;
            }
            (CONTEXT_RELEASE_BEHAVIOR_ARB, CONTEXT_RELEASE_BEHAVIOR_NONE_ARB | CONTEXT_RELEASE_BEHAVIOR_FLUSH_ARB) => {
                request.flush_on_release = value == CONTEXT_RELEASE_BEHAVIOR_FLUSH_ARB;
            }
            (RENDER_TYPE, RGBA_TYPE) | (SCREEN, _) => {}
            (RENDER_TYPE, COLOR_INDEX_TYPE) => return Err(BAD_MATCH),
            _ => return Err(BAD_VALUE),
        }
    }
    Ok(request)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glXCreateContextAttribsARB(
    display: Dpy,
    config: usize,
    share: usize,
    _direct: i32,
    list: *const i32,
) -> usize {
    call(display, |server| {
        // SAFETY: GLX's contract.
        let attributes = unsafe { attributes::read(list, 0) };
        let (screen, config) = match attributes::find(&attributes, SCREEN).filter(|_| config == 0) {
            Some(number) => (server.screen(number).ok_or(BAD_VALUE)?, None),
            None => Config::get(server, config).map(|(screen, config)| (screen, Some(config)))?,
        };
        create(server, screen, config, share, request_from(&attributes)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glXDestroyContext(display: Dpy, context: usize) {
    call(display, |_| ensure(context == 0 || CONTEXTS.remove(context).is_some(), BAD_CONTEXT));
}

#[unsafe(no_mangle)]
pub extern "C" fn glXMakeContextCurrent(display: Dpy, draw: usize, read: usize, handle: usize) -> i32 {
    call(display, |server| {
        ensure((draw == 0) == (read == 0) && (handle != 0 || draw == 0), BAD_MATCH)?;
        if handle == 0 {
            winsys::release(Api::Glx);
            return Ok(1);
        }
        let context = CONTEXTS.get(handle).ok_or(BAD_CONTEXT)?;
        let buffers = |id| Drawable::for_context(server, id, &context);
        let drawables = if draw == 0 { None } else { Some([buffers(draw)?, buffers(read)?]) };
        let names = Names { api: Api::Glx, display: display.0.expose_provenance(), context: handle, draw, read };
        winsys::bind(Binding { context: context.shared.clone(), drawables, names })?;
        Ok(1)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glXMakeCurrent(display: Dpy, drawable: usize, context: usize) -> i32 {
    glXMakeContextCurrent(display, drawable, drawable, context)
}

#[unsafe(no_mangle)]
pub extern "C" fn glXCopyContext(display: Dpy, _from: usize, _to: usize, _mask: usize) {
    log::error!("glXCopyContext: mgl cannot copy state between contexts");
    call::<()>(display, |_| Err(Error::X(xlib::BadImplementation)));
}

#[unsafe(no_mangle)]
pub extern "C" fn glXIsDirect(display: Dpy, context: usize) -> i32 {
    call(display, |_| CONTEXTS.get(context).map(|_| 1).ok_or(BAD_CONTEXT))
}

#[unsafe(no_mangle)]
pub extern "C" fn glXQueryContext(_: Dpy, context: usize, name: i32, value: Option<&mut i32>) -> i32 {
    let Some(context) = CONTEXTS.get(context) else { return STATUS_BAD_CONTEXT };
    match name {
        FBCONFIG_ID => store(value, context.config.map_or(0, |config| config.id)),
        RENDER_TYPE => store(value, RGBA_TYPE),
        SCREEN => store(value, context.screen.number),
        _ => return BAD_ATTRIBUTE,
    }
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn glXGetCurrentContext() -> usize {
    Names::current(Api::Glx).context
}

#[unsafe(no_mangle)]
pub extern "C" fn glXGetCurrentDisplay() -> Dpy {
    Dpy(std::ptr::with_exposed_provenance_mut(Names::current(Api::Glx).display))
}

#[unsafe(no_mangle)]
pub extern "C" fn glXGetCurrentDrawable() -> usize {
    Names::current(Api::Glx).draw
}

#[unsafe(no_mangle)]
pub extern "C" fn glXGetCurrentReadDrawable() -> usize {
    Names::current(Api::Glx).read
}
