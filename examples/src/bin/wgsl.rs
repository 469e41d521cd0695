//! Rings drawn by shaders in WGSL, which needs mgl-core's `wgsl` feature.
#![forbid(unsafe_code)]

use anyhow::{Result, ensure};
use mgl_core::prelude::*;

const SHADERS: &str = "
struct Frame { aspect: f32, seconds: f32 }
@group(0) @binding(0) var<uniform> frame: Frame;

struct Corner { @builtin(position) position: vec4f, @location(0) place: vec2f }

@vertex fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let place = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Corner(vec4f(place, 0.0, 1.0), place * vec2f(frame.aspect, 1.0));
}

@fragment fn rings(@location(0) place: vec2f) -> @location(0) vec4f {
    return vec4f(0.5 + 0.5 * cos(12.0 * length(place) - frame.seconds + vec3f(0.0, 2.0, 4.0)), 1.0);
}";

struct Rings {
    frame: Buffer,
}

impl mgl_examples::Scene for Rings {
    fn new(gl: &mut dyn Gl) -> Result<Self> {
        let program = gl.create_program();
        for (stage, entry_point) in [(ShaderStage::Vertex, "cover"), (ShaderStage::Fragment, "rings")] {
            let shader = gl.create_shader(stage)?;
            gl.compile_shader_wgsl(shader, SHADERS, entry_point)?;
            gl.attach_shader(program, shader)?;
        }
        gl.link_program(program)?;
        ensure!(gl.get_program(program, gl::LINK_STATUS)?.integer() == 1, gl.get_program_info_log(program)?);
        gl.use_program(Some(program))?;

        let (array, frame) = (gl.create_vertex_array(), gl.create_buffer());
        gl.bind_vertex_array(Some(array))?;
        gl.bind_buffer_base(IndexedTarget::Uniform, 0, Some(frame))?;
        Ok(Self { frame })
    }

    fn draw(&mut self, gl: &mut dyn Gl, [width, height]: [u32; 2], seconds: f32) -> Result<()> {
        gl.viewport(0, 0, width, height)?;
        gl.buffer_data(
            self.frame,
            bytemuck::cast_slice(&[width as f32 / height as f32, seconds]),
            BufferUsage::StreamDraw,
        )?;
        Ok(gl.draw_arrays(Primitive::Triangles, 0..3)?)
    }
}

fn main() -> Result<()> {
    mgl_examples::run::<Rings>()
}
