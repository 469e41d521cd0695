//! A turning triangle in a window.
#![forbid(unsafe_code)]

use anyhow::{Context as _, Result};
use mgl_core::prelude::*;

const VERTEX: &str = "#version 330
layout(location = 0) in vec2 position;
layout(location = 1) in vec3 color;
uniform float angle;
out vec3 shade;
void main() {
    gl_Position = vec4(mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * position, 0.0, 1.0);
    shade = color;
}";

const FRAGMENT: &str = "#version 330
in vec3 shade;
out vec4 result;
void main() { result = vec4(shade, 1.0); }";

/// A position and a colour for each corner.
const CORNERS: [[f32; 5]; 3] = [[-0.8, -0.6, 1.0, 0.0, 0.0], [0.8, -0.6, 0.0, 1.0, 0.0], [0.0, 0.8, 0.0, 0.0, 1.0]];

struct Triangle {
    angle: UniformLocation,
}

impl mgl_examples::Scene for Triangle {
    fn new(gl: &mut dyn Gl) -> Result<Self> {
        let program = gl.build_program(&[(ShaderStage::Vertex, VERTEX), (ShaderStage::Fragment, FRAGMENT)])?;
        gl.use_program(Some(program))?;

        let vertices = gl.create_buffer();
        gl.buffer_storage(vertices, bytemuck::cast_slice(&CORNERS), StorageFlags::empty())?;
        let array = Some(gl.create_vertex_array());
        gl.vertex_array_vertex_buffer(array, 0, Some(vertices), 0, 20)?;
        for (index, components, offset) in [(0, 2, 0), (1, 3, 8)] {
            gl.vertex_array_attrib_format(
                array,
                index,
                AttribFormat::new(components, AttribType::F32, AttribKind::Float)?,
                offset,
            )?;
            gl.vertex_array_attrib_binding(array, index, 0)?;
            gl.set_vertex_array_attrib_enabled(array, index, true)?;
        }
        gl.bind_vertex_array(array)?;
        Ok(Self { angle: gl.get_uniform_location(program, "angle")?.context("the shader has no angle")? })
    }

    fn draw(&mut self, gl: &mut dyn Gl, [width, height]: [u32; 2], seconds: f32) -> Result<()> {
        gl.viewport(0, 0, width, height)?;
        gl.clear_color([0.1, 0.1, 0.1, 1.0]);
        gl.clear(BufferMask::COLOR)?;
        gl.uniform(self.angle, (&seconds).into())?;
        Ok(gl.draw_arrays(Primitive::Triangles, 0..3)?)
    }
}

fn main() -> Result<()> {
    mgl_examples::run::<Triangle>()
}
