//! The target that calls the C entry points.
//!
//! An input is a script, so a finding can be read, shrunk and edited. Its first line names a device and the context's
//! options. Each other line is a command without `gl` and its arguments, or one of the [`STEPS`]:
//!
//! ```text
//! vk-mali compatibility
//! Program pack
//! BindBuffer ARRAY_BUFFER 1
//! BufferData ARRAY_BUFFER 64 [0.5,1.0] STATIC_DRAW
//! ```
//!
//! A line that makes no sense, or that would break GL's contract about memory, is skipped.

mod arguments;
mod commands;
mod memory;
mod mutate;
mod seeds;

use std::cell::RefCell;
use std::path::Path;

use mgl_capi::CurrentContext;
use mgl_core::prelude::*;
use mgl_core::surface::{Display, FramebufferConfig, Support};
use mgl_core::{ContextBuilder, Result};

use crate::Target;
use crate::device::Model;
use arguments::Caller;

pub const CALLS: Target =
    Target { name: "calls", run, seeds: seeds::scripts, mutate: mutate::script, takes_any_bytes: false };

/// What the first line may say after the device. With `addresses`, vertices may come from the program's memory.
const OPTIONS: [&str; 6] = ["compatibility", "addresses", "multisample", "robust", "debug", "bare"];
/// Lines that are no commands. They link and use one of the [`seeds::PROGRAMS`], link one for a pipeline, change to the
/// other of two contexts that share objects, swap, and change the framebuffer's size.
const STEPS: [&str; 5] = ["Program", "Separable", "Switch", "Swap", "Resize"];
const SIDE: u32 = 16;

/// Opens each device once. Translating is the other targets' business, so here a cache makes it rare.
fn display(model: Model) -> Display {
    thread_local! {
        static OPEN: RefCell<Vec<(Model, Display)>> = const { RefCell::new(Vec::new()) };
    }
    OPEN.with_borrow_mut(|open| {
        open.iter().find(|entry| entry.0 == model).map(|entry| entry.1.clone()).unwrap_or_else(|| {
            let display = model.open(Some(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/target/cache"))));
            open.push((model, display.clone()));
            display
        })
    })
}

fn start(builder: ContextBuilder, has: impl Fn(&str) -> bool) -> CurrentContext {
    let mut framebuffer = FramebufferConfig::default();
    framebuffer.samples = if has("multisample") { 4 } else { 0 };
    let profile = if has("compatibility") { Profile::Compatibility } else { Profile::Core };
    let builder = builder.profile(profile).framebuffer(framebuffer).debug(has("debug")).robust_access(has("robust"));
    let mut gl = if has("bare") { builder.build() } else { builder.headless(SIDE, SIDE) }.expect("a context is made");
    // On one thread, an input does the same each time, and its panics are seen.
    gl.max_shader_compiler_threads(0);
    if has("addresses") {
        // SAFETY: the caller passes only addresses that can be followed.
        unsafe { gl.trust_addresses() };
    }
    CurrentContext::new(gl).expect("a context is made current")
}

/// Valid if every line ran, and the first context has no error at the end.
fn run(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let mut lines = text.lines().map(|line| line.split(' ').collect::<Vec<_>>());
    let header = lines.next().unwrap_or_default();
    let Some(model) = header.first().and_then(|name| Model::named(name)) else { return false };
    let display = display(model);
    let adapter = &display.report().adapters[display.report().chosen];
    let can_be_robust = !adapter.features.contains(&("robust buffer access", Support::Absent));
    let has = |option: &str| header.contains(&option) && (option != "robust" || can_be_robust);
    let (mut current, mut other) = (start(Context::builder().display(&display), has), None);
    let (mut caller, mut is_valid) = (Caller::new(has("addresses")), true);
    for words in lines {
        is_valid &= match words[..] {
            [step @ ("Program" | "Separable"), name] => current.with(|gl| link(gl, name, step == "Separable")).is_ok(),
            ["Switch"] => {
                let share = |gl: &mut Context| Context::builder().share(&gl.share_group());
                let next = other.take().unwrap_or_else(|| start(current.with(share), has));
                other = Some(std::mem::replace(&mut current, next));
                current.make_current();
                true
            }
            ["Swap"] => current.with(Context::swap_buffers).is_ok(),
            ["Resize", side] => {
                side.parse().is_ok_and(|side: u8| current.with(|gl| gl.resize(side.into(), SIDE)).is_ok())
            }
            _ => caller.call(&words).is_some(),
        };
    }
    is_valid && caller.call(&["GetError"]).is_some_and(|error| error as u32 == gl::NO_ERROR)
}

fn link(gl: &mut Context, name: &str, is_separable: bool) -> Result<()> {
    let program = crate::stored::attached(gl, seeds::program(name))?;
    gl.program_parameter(program, ProgramParameter::Separable, is_separable)?;
    gl.link_program(program)?;
    if is_separable { Ok(()) } else { gl.use_program(Some(program)) }
}
