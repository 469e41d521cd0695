//! A host that runs out of memory, at each point where it could say so; that is reset; whose window is gone.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

use mgl_hal::*;
use mgl_hal_rig::*;

type Status = unsafe extern "system" fn() -> u32;

static HOST_ERROR: OnceLock<Status> = OnceLock::new();
static HOST_EGL_ERROR: OnceLock<Status> = OnceLock::new();
static HOST_SWAP: OnceLock<unsafe extern "system" fn(usize, usize) -> u32> = OnceLock::new();

thread_local! {
    /// How many more times `glGetError` tells the truth, and what it then says once.
    static FAULT: Cell<Option<(u32, u32)>> = const { Cell::new(None) };
    static RESET_STATUS: Cell<u32> = const { Cell::new(glow::NO_ERROR) };
    /// What the next swap fails with.
    static SWAP_ERROR: Cell<Option<u32>> = const { Cell::new(None) };
}

/// What stands in for a function of the host.
pub(crate) fn intercept(name: &str, address: *const c_void) -> Option<*const c_void> {
    fn replace<F>(host: &OnceLock<F>, address: *const c_void, ours: *const c_void) -> Option<*const c_void> {
        // SAFETY: each static has the type of the function that it is filled with.
        host.get_or_init(|| unsafe { std::mem::transmute_copy(&address) });
        Some(ours)
    }
    match name {
        "glGetError" => replace(&HOST_ERROR, address, get_error as _),
        "eglGetError" => replace(&HOST_EGL_ERROR, address, get_egl_error as _),
        "eglSwapBuffers" => replace(&HOST_SWAP, address, swap as _),
        _ => name.starts_with("glGetGraphicsResetStatus").then_some(reset_status as _),
    }
}

extern "system" fn swap(display: usize, surface: usize) -> u32 {
    // SAFETY: the arguments are the caller's.
    HOST_SWAP.get().filter(|_| SWAP_ERROR.get().is_none()).map_or(0, |host| unsafe { host(display, surface) })
}

extern "system" fn get_egl_error() -> u32 {
    // SAFETY: it takes no argument.
    SWAP_ERROR.take().or_else(|| HOST_EGL_ERROR.get().map(|host| unsafe { host() })).unwrap_or(0)
}

extern "system" fn get_error() -> u32 {
    match FAULT.take() {
        Some((0, error)) => return error,
        later => FAULT.set(later.map(|(truths, error)| (truths - 1, error))),
    }
    // SAFETY: it takes no argument.
    HOST_ERROR.get().map_or(0, |host| unsafe { host() })
}

extern "system" fn reset_status() -> u32 {
    RESET_STATUS.get()
}

/// A device that must clear its new storage, as a phone's.
fn open(desktop: Option<&Desktop>) -> Rig<()> {
    let (backend, display) = (crate::backend(), desktop.map(Desktop::native_display).unwrap_or_default());
    // SAFETY: each test drops its rig before its desktop.
    let mut adapter = unsafe { backend.probe(&display) }.unwrap()[0];
    adapter.capabilities.quirks |= Quirks::DIRTY_STORAGE;
    // SAFETY: each test drops its rig before its desktop.
    Rig::new(Arc::from(unsafe { backend.open(&display, &adapter) }.unwrap()), adapter.capabilities, ()).unwrap()
}

/// Gives the rig new objects of each kind, whose draw is green, and tells the texture and the buffer to fill.
fn furnish(rig: &mut Rig<()>, program: Program) -> (Texture, Buffer) {
    let texture = rig.device.create_texture(&texture_desc(Format::Rgba8Unorm)).unwrap();
    let indices = rig.device.create_buffer(&BufferDesc { size: 4, uses: BufferUses::empty() }).unwrap();
    (rig.state.program, rig.state.index_buffer) = (Some(program), Some(indices));
    (rig.state.textures[0], rig.assembly.index_type) = (rig.sampled(texture), IndexType::U8);
    (texture, indices)
}

fn frame(rig: &mut Rig<()>, (texture, indices): (Texture, Buffer)) -> Result<[u8; 4]> {
    rig.queue.write_texture(&region(texture, [0; 3], [1; 3]), &packed(4, 1), &GREEN)?;
    rig.queue.write_buffer(indices, 1, &[1, 2], WriteMode::Ordered)?;
    rig.try_draw(0, 3)?;
    rig.queue.flush()?;
    Ok(rig.try_texels(&whole(rig.target))?[0])
}

fn program(rig: &Rig<()>) -> Program {
    let mut desc = ProgramDesc::default();
    desc.code[Stage::Vertex as usize] = "#version 300 es
        void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0, 0) * 4. + vec4(-1, -1, 0, 1); }"
        .into();
    desc.code[Stage::Fragment as usize] = "#version 300 es
        uniform sampler2D bound; out lowp vec4 color; void main() { color = texelFetch(bound, ivec2(0), 0); }"
        .into();
    let bindings = [binding(BindingKind::Texture, Stage::Fragment, Dimension::D2)];
    desc.layout = ProgramLayout { bindings: bindings[..].into(), constants_size: 16, ..desc.layout };
    rig.device.create_program(&desc).unwrap()
}

#[test]
fn each_error_of_the_host_is_reported_by_its_kind_and_the_frame_works_when_it_is_tried_again() {
    let first = open(None);
    let program = program(&first);
    for (error, kind) in [(glow::OUT_OF_MEMORY, ErrorKind::OutOfMemory), (glow::CONTEXT_LOST, ErrorKind::DeviceLost)] {
        for truths in 0.. {
            let mut rig = Rig::new(first.device.clone(), first.capabilities, ()).unwrap();
            let objects = furnish(&mut rig, program);
            FAULT.set(Some((truths, error)));
            let result = frame(&mut rig, objects);
            if FAULT.take().is_some() {
                assert!(result.unwrap() == GREEN && truths >= 10, "{truths}");
                break;
            }
            assert_eq!(result.unwrap_err().kind(), kind, "after {truths}");
            if kind == ErrorKind::OutOfMemory {
                assert_eq!(frame(&mut rig, objects).unwrap(), GREEN, "after {truths}");
            }
        }
    }
}

#[test]
fn a_reset_loses_the_device_and_all_its_queues_but_a_new_device_works() {
    let mut first = open(None);
    let mut second = Rig::new(first.device.clone(), first.capabilities, ()).unwrap();
    let fence = second.queue.fence().unwrap();
    RESET_STATUS.set(glow::UNKNOWN_CONTEXT_RESET);
    assert_eq!(first.queue.flush().unwrap_err().kind(), ErrorKind::DeviceLost);
    RESET_STATUS.set(glow::NO_ERROR);
    let errors = [first.try_draw(0, 3), second.queue.flush(), first.device.wait_fence(fence, 0).map(drop)];
    assert_eq!(errors.map(|result| result.unwrap_err().kind()), [ErrorKind::DeviceLost; 3]);
    let mut next = open(None);
    let program = program(&next);
    let objects = furnish(&mut next, program);
    assert_eq!(frame(&mut next, objects).unwrap(), GREEN);
}

#[test]
fn a_window_that_is_gone_loses_its_surface_and_nothing_else() {
    const BAD_NATIVE_WINDOW: u32 = 0x300B;
    let desktop = Desktop::start();
    let mut rig = open(Some(&desktop));
    // SAFETY: an X server checks the ids that it is given.
    let surface = unsafe { rig.device.create_surface(&SurfaceDesc { window: desktop.window }) }.unwrap();
    let present = Present { texture: rig.target, interval: 0 };
    rig.clear(RED);
    rig.queue.present(surface, &present).unwrap();
    // The window stays: Mesa's software path on X11 never reports a destroyed one, and overruns its own buffer.
    SWAP_ERROR.set(Some(BAD_NATIVE_WINDOW));
    assert_eq!(rig.queue.present(surface, &present).unwrap_err().kind(), ErrorKind::SurfaceLost);
    rig.device.destroy_surface(surface);
    assert_eq!(rig.color(), RED);
    rig.clear(GREEN);
    assert_eq!(rig.color(), GREEN);
}
