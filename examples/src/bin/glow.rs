//! An engine that was written for glow, and gets its functions from mgl.

use anyhow::{Error, Result, ensure};
use clap::Parser;
use glow::HasContext;
use mgl_examples::{Options, SIZE, save_framebuffer};

const SHADERS: [(u32, &str); 2] = [
    (
        glow::VERTEX_SHADER,
        "#version 330
        out vec2 place;
        void main() {
            place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
            gl_Position = vec4(1.6 * place - 0.8, 0.0, 1.0);
        }",
    ),
    (
        glow::FRAGMENT_SHADER,
        "#version 330
        in vec2 place;
        out vec4 color;
        void main() { color = vec4(place, 0.5, 1.0); }",
    ),
];

/// The engine, which knows nothing of mgl.
fn draw(gl: &glow::Context) -> Result<()> {
    // SAFETY: a context is current, and every object is this function's own.
    unsafe {
        let program = gl.create_program().map_err(Error::msg)?;
        for (stage, source) in SHADERS {
            let shader = gl.create_shader(stage).map_err(Error::msg)?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        ensure!(gl.get_program_link_status(program), gl.get_program_info_log(program));
        gl.use_program(Some(program));
        gl.bind_vertex_array(Some(gl.create_vertex_array().map_err(Error::msg)?));
        gl.clear_color(0.1, 0.1, 0.1, 1.0);
        gl.clear(glow::COLOR_BUFFER_BIT);
        gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
    }
    Ok(())
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut current = mgl_capi::CurrentContext::new(mgl_core::Context::builder().headless(SIZE[0], SIZE[1])?)?;
    // SAFETY: the loader gives GL's functions, and its context stays current until `current` is dropped.
    draw(&unsafe { glow::Context::from_loader_function(mgl_capi::get_proc_address) })?;
    options.png.map_or(Ok(()), |path| current.with(|gl| save_framebuffer(gl, SIZE, &path)))
}
