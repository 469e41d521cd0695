//! All of an engine that depends on `mgl-core` alone: it draws, and prints its renderer and a pixel.
#![forbid(unsafe_code)]

use mgl_core::prelude::*;

const VERTEX: &str =
    "#version 330\nvoid main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";
const FRAGMENT: &str = "#version 330\nout vec4 color; void main() { color = vec4(1.0, 0.2, 0.0, 1.0); }";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut gl = Context::builder().headless(640, 480)?;
    let program = gl.build_program(&[(ShaderStage::Vertex, VERTEX), (ShaderStage::Fragment, FRAGMENT)])?;
    let array = gl.create_vertex_array();
    gl.use_program(Some(program))?;
    gl.bind_vertex_array(Some(array))?;
    gl.draw_arrays(Primitive::Triangles, 0..3)?;

    let mut pixel = [0; 4];
    gl.read_pixels(320, 240, 1, 1, PixelsMut::rgba8(&mut pixel))?;
    println!("{pixel:?} on {}", gl.get_string(gl::RENDERER)?.to_str()?);
    Ok(())
}
