//! The debug callback, the message log and labels, as C sees them.

use super::*;
use crate::current::Current;

pub type DebugProc = unsafe extern "C" fn(u32, u32, u32, u32, i32, *const u8, *const c_void);

/// What `glDebugMessageCallback` was given.
#[derive(Clone, Copy, Default)]
pub struct Callback {
    function: Option<DebugProc>,
    user: *const c_void,
}

impl Callback {
    /// # Safety
    /// Nothing of the context is borrowed, since the callback may call GL.
    pub unsafe fn deliver(self, messages: Vec<DebugMessage>) {
        let Some(function) = self.function else { return };
        for DebugMessage { source, ty, id, severity, text, .. } in messages {
            let length = text.len() as i32;
            let text = text + "\0";
            // SAFETY: the program vouched for the function, and the text ends in a zero.
            unsafe { function(source.to_gl(), ty.to_gl(), id, severity.to_gl(), length, text.as_ptr(), self.user) };
        }
    }
}

pub unsafe fn set_debug_callback(gl: &mut Context, function: Option<DebugProc>, user: *const c_void) {
    gl.defer_debug_messages(function.is_some());
    // SAFETY: it is used at once.
    if let Some(current) = unsafe { Current::get() } {
        current.callback.set(Callback { function, user });
    }
}

/// `glGetPointerv` in the core profile.
pub fn debug_callback_pointer(name: u32) -> Result<*mut c_void> {
    // SAFETY: it is used at once.
    let callback = unsafe { Current::get() }.map(|current| current.callback.get()).unwrap_or_default();
    match name {
        gl::DEBUG_CALLBACK_FUNCTION => {
            Ok(callback.function.map_or(std::ptr::null_mut(), |function| function as *mut c_void))
        }
        gl::DEBUG_CALLBACK_USER_PARAM => Ok(callback.user.cast_mut()),
        _ => Err(error!(InvalidEnum, "{name:#06x} names no pointer")),
    }
}

/// `columns` are the arrays of sources, types, ids and severities.
pub unsafe fn get_debug_message_log(
    gl: &mut Context,
    count: u32,
    room: i32,
    columns: [*mut u32; 4],
    lengths: *mut i32,
    texts: *mut u8,
) -> Result<u32> {
    let room = (!texts.is_null()).then(|| number(room, "bufSize")).transpose()?;
    let messages = gl.get_debug_message_log(count, room);
    let rows = messages.iter().map(|it| [it.source.to_gl(), it.ty.to_gl(), it.id, it.severity.to_gl()]);
    // SAFETY: the module's contract; no more messages were taken than there is room for.
    unsafe {
        for (index, column) in columns.into_iter().enumerate() {
            put_all(column, &rows.clone().map(|row| row[index]).collect::<Vec<_>>());
        }
        put_all(lengths, &messages.iter().map(|it| it.text.len() as i32 + 1).collect::<Vec<_>>());
        put_all(texts, &messages.iter().flat_map(|it| it.text.bytes().chain([0])).collect::<Vec<_>>());
    }
    Ok(messages.len() as u32)
}

/// As [`put_text`], but with nowhere to put the label, the length is the whole label's.
pub unsafe fn put_label(room: i32, written: *mut i32, pointer: *mut u8, label: &str) -> Result<()> {
    // SAFETY: the module's contract.
    unsafe {
        put_text(room, written, pointer, label)?;
        if pointer.is_null() || room == 0 {
            store(written, label.len() as i32);
        }
    }
    Ok(())
}
