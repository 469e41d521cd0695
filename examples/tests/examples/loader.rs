//! The C entry points on a context made in Rust.

use glow::HasContext;
use mgl_capi::CurrentContext;
use mgl_core::prelude::*;

use crate::{BACKENDS, builder};

fn load() -> glow::Context {
    // SAFETY: the loader gives GL's functions, and the caller has a context current.
    unsafe { glow::Context::from_loader_function(mgl_capi::get_proc_address) }
}

#[test]
fn a_panic_inside_a_command_becomes_an_error() {
    let mut context = builder(BACKENDS[0]).debug(true).build().unwrap();
    context.debug_message_callback(Some(Box::new(|_| panic!("this panic is expected"))));
    let _current = CurrentContext::new(context).unwrap();
    let gl = load();
    // SAFETY: a context is current.
    unsafe {
        gl.debug_message_insert(
            glow::DEBUG_SOURCE_APPLICATION,
            glow::DEBUG_TYPE_MARKER,
            1,
            glow::DEBUG_SEVERITY_HIGH,
            "hi",
        );
        assert_eq!(gl.get_error(), glow::OUT_OF_MEMORY);
        assert!(gl.create_buffer().is_ok());
    }
}

#[test]
fn commands_reach_the_context_that_was_made_current_last() {
    let [first, second] = BACKENDS.map(|backend| CurrentContext::new(builder(backend).build().unwrap()).unwrap());
    let gl = load();
    // SAFETY: a context is current.
    let renderer = || unsafe { gl.get_parameter_string(glow::RENDERER) };
    assert!(renderer().starts_with("mgl gles"));
    first.make_current();
    drop(second);
    assert!(renderer().starts_with("mgl vk"));
}
