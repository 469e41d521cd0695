//! Waiting, fences and images (EGL 1.5 §3.8 and §3.9).
//!
//! An EGL fence may be waited for with no context, so making one finishes the work before it, and it is born
//! signalled. Programs that care for speed use `glFenceSync`. No kind of image can be made.

use super::*;
use crate::winsys::{self, Api, Names, attributes};

#[unsafe(no_mangle)]
pub extern "C" fn eglWaitClient() -> u32 {
    succeeds(|| winsys::finish().map_err(error_of))
}

#[unsafe(no_mangle)]
pub extern "C" fn eglWaitGL() -> u32 {
    eglWaitClient()
}

#[unsafe(no_mangle)]
pub extern "C" fn eglWaitNative(engine: i32) -> u32 {
    // Native drawing never reaches the buffers that mgl draws into.
    succeeds(|| ensure(engine == CORE_NATIVE_ENGINE, BAD_PARAMETER))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglCreateSync(handle: usize, kind: i32, list: *const isize) -> usize {
    call(|| {
        let display = Display::get(handle)?;
        ensure(kind == SYNC_FENCE, BAD_PARAMETER)?;
        // SAFETY: EGL's contract.
        ensure(unsafe { attributes::read(list, NONE) }.is_empty(), BAD_ATTRIBUTE)?;
        ensure(Names::current(Api::Egl).display == handle, BAD_MATCH)?;
        winsys::finish().map_err(error_of)?;
        Ok(display.syncs.add(()))
    })
}

fn require_sync(display: usize, sync: usize) -> Result<()> {
    Display::get(display)?.syncs.get(sync).map(drop).ok_or(BAD_PARAMETER)
}

#[unsafe(no_mangle)]
pub extern "C" fn eglDestroySync(display: usize, sync: usize) -> u32 {
    succeeds(|| Display::get(display)?.syncs.remove(sync).map(drop).ok_or(BAD_PARAMETER))
}

#[unsafe(no_mangle)]
pub extern "C" fn eglClientWaitSync(display: usize, sync: usize, _flags: i32, _timeout: u64) -> i32 {
    call(|| require_sync(display, sync).map(|()| CONDITION_SATISFIED))
}

#[unsafe(no_mangle)]
pub extern "C" fn eglWaitSync(display: usize, sync: usize, flags: i32) -> u32 {
    succeeds(|| {
        require_sync(display, sync)?;
        ensure(Names::current(Api::Egl).display == display, BAD_MATCH)?;
        ensure(flags == 0, BAD_PARAMETER)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn eglGetSyncAttrib(display: usize, sync: usize, name: i32, value: *mut isize) -> u32 {
    succeeds(|| {
        require_sync(display, sync)?;
        let answer = match name {
            SYNC_TYPE => SYNC_FENCE,
            SYNC_STATUS => SIGNALED,
            SYNC_CONDITION => SYNC_PRIOR_COMMANDS_COMPLETE,
            _ => return Err(BAD_ATTRIBUTE),
        };
        // SAFETY: EGL's contract.
        unsafe { store(value, answer as isize) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglCreateImage(
    display: usize,
    _context: usize,
    _target: i32,
    _buffer: usize,
    _list: *const isize,
) -> usize {
    call(|| {
        Display::get(display)?;
        log::error!("eglCreateImage: mgl has no EGL images");
        Err(BAD_PARAMETER)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn eglDestroyImage(display: usize, _image: usize) -> u32 {
    succeeds(|| Display::get(display).and(Err(BAD_PARAMETER)))
}
