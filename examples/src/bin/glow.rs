//! An engine that was written for glow, and gets its functions from mgl.

use anyhow::{Error, Result, ensure};
use glow::HasContext;
use mgl_capi::CurrentContext;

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

/// This and [`draw`] are the engine, which knows nothing of mgl.
fn make_objects(gl: &glow::Context) -> Result<()> {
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
    }
    Ok(())
}

fn draw(gl: &glow::Context, width: i32, height: i32) {
    // SAFETY: a context is current, and the draw reads no memory.
    unsafe {
        gl.viewport(0, 0, width, height);
        gl.clear_color(0.1, 0.1, 0.1, 1.0);
        gl.clear(glow::COLOR_BUFFER_BIT);
        gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
    }
}

struct OnMgl {
    gl: glow::Context,
    current: CurrentContext,
}

impl mgl_examples::Engine for OnMgl {
    fn new(context: mgl_core::Context) -> Result<Self> {
        let current = CurrentContext::new(context)?;
        // SAFETY: the loader gives GL's functions, and their context stays current until `current` is dropped.
        let gl = unsafe { glow::Context::from_loader_function(mgl_capi::get_proc_address) };
        make_objects(&gl)?;
        Ok(Self { gl, current })
    }

    fn draw(&mut self, [width, height]: [u32; 2], _seconds: f32) -> Result<()> {
        draw(&self.gl, width.try_into()?, height.try_into()?);
        Ok(())
    }

    fn with<T>(&mut self, action: impl FnOnce(&mut mgl_core::Context) -> T) -> T {
        self.current.with(action)
    }
}

fn main() -> Result<()> {
    mgl_examples::run_engine::<OnMgl>()
}
