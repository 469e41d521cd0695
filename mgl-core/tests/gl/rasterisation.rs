//! What shaders do for a rasteriser that cannot.

use mgl_core::Result;
use mgl_core::prelude::*;

use crate::harness::*;

const POSITION: &str = "#version 330
layout(location = 0) in vec2 position;
void main() { gl_Position = vec4(position, 0.0, 1.0); }";

/// Sets up green vertices at the centres of these pixels.
fn green_at(gl: &mut Context, pixels: &[[u8; 2]]) -> Result<()> {
    let program = use_shaders(gl, POSITION, UNIFORM_COLOR)?;
    set(gl, program, "color", &[0.0f32, 1.0, 0.0, 1.0])?;
    let centre = |pixel: &[u8; 2]| pixel.map(|index| (2.0 * f32::from(index) + 1.0) / SIZE as f32 - 1.0);
    attribute(gl, 0, floats(2), &pixels.iter().map(centre).collect::<Vec<_>>()).map(drop)
}

#[test]
fn the_edges_of_a_polygon_are_culled_with_it() {
    with_and_without(&["POLYGON_MODES"], |gl| {
        green_at(gl, &[[1, 1], [6, 1], [1, 6]])?;
        gl.polygon_mode(Face::FrontAndBack, PolygonMode::Line)?;
        gl.enable(Capability::CullFace)?;
        for (culled, edge) in [(Face::Front, NOTHING), (Face::Back, GREEN)] {
            gl.cull_face(culled);
            gl.draw_arrays(Primitive::Triangles, 0..3)?;
            assert_eq!([pixel(gl, 3, 1)?, pixel(gl, 2, 2)?], [edge, NOTHING], "{culled}");
        }
        Ok(())
    });
}

#[test]
fn a_wide_line_covers_its_width() {
    with_and_without(&["WIDE_LINES"], |gl| {
        green_at(gl, &[[0, 3], [7, 3]])?;
        gl.line_width(3.0)?;
        gl.draw_arrays(Primitive::Lines, 0..2)?;
        assert_eq!([1, 2, 3, 4, 5].map(|y| pixel(gl, 3, y).unwrap()), [NOTHING, GREEN, GREEN, GREEN, NOTHING]);
        Ok(())
    });
}

#[test]
fn a_logic_operation_combines_bits() {
    on_both(|gl| {
        let program = use_shaders(gl, COVER, UNIFORM_COLOR)?;
        gl.clear_color([1.0, 1.0, 0.0, 0.2]);
        gl.clear(BufferMask::COLOR)?;
        set(gl, program, "color", &[1.0f32, 0.0, 1.0, 1.0])?;
        gl.enable(Capability::ColorLogicOp)?;
        gl.logic_op(LogicOp::Xor);
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        assert_eq!(pixel(gl, 0, 0)?, [0, 255, 255, 204]);
        Ok(())
    });
}

#[test]
fn samples_are_counted_exactly() {
    with_and_without(&["EXACT_SAMPLE_COUNTS"], |gl| {
        use_shaders(gl, COVER, UNIFORM_COLOR)?;
        gl.enable(Capability::ScissorTest)?;
        gl.scissor(1, 1, 3, 5)?;
        let query = gl.gen_query();
        for draws in [2, 1] {
            gl.begin_query(QueryTarget::SamplesPassed, 0, query)?;
            (0..draws).try_for_each(|_| gl.draw_arrays(Primitive::Triangles, 0..3))?;
            gl.end_query(QueryTarget::SamplesPassed, 0)?;
            assert_eq!(gl.get_query_object(query, QueryParameter::Result)?, Some(15 * draws));
        }
        Ok(())
    });
}

#[test]
fn each_sample_is_shaded_where_it_lies() {
    let vertex = "#version 400
        out vec2 place;
        void main() { place = vec2(gl_VertexID == 1, gl_VertexID == 2) * 16.0; gl_Position = vec4(place / 4.0 - 1.0, 0.0, 1.0); }";
    let fragment = "#version 400
        sample in vec2 place; out vec4 color;
        void main() {
            color = vec4(gl_SampleID == 1, distance(fract(place), gl_SamplePosition) < 0.01, 0.0, 1.0);
            gl_SampleMask[0] = 7;
        }";
    with_and_without(&["SAMPLE_SHADING"], |gl| {
        let mut config = mgl_core::surface::FramebufferConfig::default();
        config.samples = 4;
        let surface = mgl_core::surface::Surface::offscreen(&gl.display(), config, SIZE, SIZE).unwrap();
        gl.set_surfaces(Some(&surface), Some(&surface))?;
        gl.clear(BufferMask::COLOR)?;
        use_shaders(gl, vertex, fragment)?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        // In quarters: one sample is red, and the three that the mask keeps are green.
        assert_eq!(pixel(gl, 3, 3)?.map(|channel| (u32::from(channel) + 32) / 64), [1, 3, 0, 3]);
        Ok(())
    });
}
