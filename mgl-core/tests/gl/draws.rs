//! Vertex fetch and primitive assembly, natively and through each emulation.

use mgl_core::Result;
use mgl_core::prelude::*;

use crate::harness::*;

const CORNERS: [[f32; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
const COLORED: &str = "#version 330
layout(location = 0) in vec2 position; layout(location = 1) in vec4 color; flat out vec4 shade;
void main() { gl_Position = vec4(position, 0.0, 1.0); shade = color; }";
const SHADE: &str = "#version 330
flat in vec4 shade; out vec4 result;
void main() { result = shade; }";

fn bytes(size: u32) -> AttribFormat {
    AttribFormat::new(size, AttribType::U8, AttribKind::Normalized).unwrap()
}

/// Sets up a square of four vertices, in the order of a strip.
fn square(gl: &mut Context) -> Result<()> {
    use_shaders(gl, COLORED, SHADE)?;
    attribute(gl, 0, floats(2), &CORNERS)?;
    gl.vertex_attrib(1, AttribValue::Float([0.0, 1.0, 0.0, 1.0]))
}

fn elements<T: bytemuck::Pod>(gl: &mut Context, indices: &[T]) -> Result<()> {
    let buffer = buffer_of(gl, indices)?;
    gl.bind_buffer(BufferTarget::ElementArray, Some(buffer))
}

/// The colours at the bottom left and at the top right, which the two triangles of the square cover.
fn halves(gl: &mut Context) -> Result<[[u8; 4]; 2]> {
    let colors = [pixel(gl, 1, 1)?, pixel(gl, 6, 6)?];
    gl.clear(BufferMask::COLOR).map(|()| colors)
}

#[test]
fn an_attribute_without_an_array_has_its_current_value() {
    on_both(|gl| {
        square(gl)?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        gl.vertex_attrib(1, AttribValue::Float([0.0, 0.0, 1.0, 1.0]))?;
        gl.draw_arrays(Primitive::Triangles, 1..4)?;
        assert_eq!(halves(gl)?, [GREEN, BLUE]);
        Ok(())
    });
}

#[test]
fn every_storage_type_gives_the_same_colour() {
    let of = |ty, kind, size| AttribFormat::new(size, ty, kind).unwrap();
    let cases: [(AttribFormat, Vec<u8>); 6] = [
        (bytes(AttribFormat::BGRA), BLUE.into()),
        (bytes(3), vec![255, 0, 0]),
        (of(AttribType::F64, AttribKind::Float, 1), 1f64.to_ne_bytes().into()),
        (of(AttribType::Fixed, AttribKind::Float, 1), 65536i32.to_ne_bytes().into()),
        (of(AttribType::U32, AttribKind::Normalized, 1), u32::MAX.to_ne_bytes().into()),
        (of(AttribType::I2_10_10_10, AttribKind::Normalized, 4), (511u32 | 1 << 30).to_ne_bytes().into()),
    ];
    on_both(|gl| {
        square(gl)?;
        for (format, vertex) in &cases {
            attribute(gl, 1, *format, &vertex.repeat(4))?;
            gl.draw_arrays(Primitive::TriangleStrip, 0..4)?;
            assert_eq!(halves(gl)?, [RED; 2], "{format:?}");
        }
        Ok(())
    });
}

#[test]
fn an_attribute_may_lie_at_any_byte() {
    on_both(|gl| {
        square(gl)?;
        attribute(gl, 0, floats(2), &[&[0u8], bytemuck::cast_slice(&CORNERS)].concat())?;
        gl.vertex_attrib_pointer(0, floats(2), 0, 1)?;
        gl.draw_arrays(Primitive::TriangleStrip, 0..4)?;
        assert_eq!(halves(gl)?, [GREEN; 2]);
        Ok(())
    });
}

#[test]
fn flat_values_come_from_the_provoking_vertex() {
    let test = |gl: &mut Context| {
        square(gl)?;
        attribute(gl, 1, bytes(4), &[RED, GREEN, BLUE, [255; 4]])?;
        gl.draw_arrays(Primitive::TriangleStrip, 0..4)?;
        assert_eq!(halves(gl)?, [BLUE, [255; 4]]);
        gl.provoking_vertex(ProvokingVertex::First);
        gl.draw_arrays(Primitive::TriangleStrip, 0..4)?;
        assert_eq!(halves(gl)?, [RED, GREEN]);
        Ok(())
    };
    on_both(test);
    let mut first_only = config("vk");
    first_only.disabled_features.push("LAST_PROVOKING_VERTEX".into());
    run(builder(&first_only), test);
}

#[test]
fn any_index_restarts_a_list_of_byte_indices() {
    with_and_without(&["BYTE_INDICES", "LIST_RESTART"], |gl| {
        square(gl)?;
        elements(gl, &[0u8, 1, 7, 1, 2, 3])?;
        gl.enable(Capability::PrimitiveRestart)?;
        gl.primitive_restart_index(7);
        gl.draw_elements(Primitive::Triangles, 6, IndexType::U8, 0)?;
        assert_eq!(halves(gl)?, [NOTHING, GREEN]);
        Ok(())
    });
}

#[test]
fn divisors_and_a_base_instance_choose_the_element() {
    with_and_without(&["ATTRIBUTE_DIVISOR", "BASE_INSTANCE"], |gl| {
        square(gl)?;
        attribute(gl, 1, bytes(4), &[RED, RED, GREEN, BLUE])?;
        gl.vertex_attrib_divisor(1, 2)?;
        gl.draw_arrays_instanced(Primitive::Triangles, 0..3, 4, 1)?;
        gl.draw_arrays_instanced(Primitive::Triangles, 1..4, 5, 1)?;
        assert_eq!(halves(gl)?, [GREEN, BLUE]);
        Ok(())
    });
}

#[test]
fn each_draw_of_a_multi_draw_knows_its_parameters() {
    let vertex = "#version 460
        layout(location = 0) in vec2 position; flat out vec4 shade;
        void main() { gl_Position = vec4(position, 0.0, 1.0); shade = vec4(gl_DrawID, gl_BaseVertex, gl_BaseInstance, 255) / 255.0; }";
    with_and_without(&["DRAW_PARAMETERS", "MULTI_DRAW_INDIRECT", "INDIRECT_COUNT"], |gl| {
        square(gl)?;
        use_shaders(gl, vertex, SHADE)?;
        elements(gl, &[0u16, 1, 2])?;
        gl.multi_draw_elements(Primitive::Triangles, &[3, 3], IndexType::U16, &[0, 0], Some(&[0, 1]))?;
        assert_eq!(halves(gl)?, [[0, 0, 0, 255], [1, 1, 0, 255]]);

        let commands = buffer_of(gl, &[[3u32, 1, 0, 0, 5], [3, 1, 0, 1, 9]])?;
        gl.bind_buffer(BufferTarget::DrawIndirect, Some(commands))?;
        gl.draw_elements_indirect(Primitive::Triangles, IndexType::U16, Indirect::many(0, 2, 0))?;
        assert_eq!(halves(gl)?, [[0, 0, 5, 255], [1, 1, 9, 255]]);

        let count = buffer_of(gl, &[1u32])?;
        gl.bind_buffer(BufferTarget::Parameter, Some(count))?;
        gl.draw_elements_indirect(Primitive::Triangles, IndexType::U16, Indirect::many(0, 2, 0).counted_at(0))?;
        assert_eq!(halves(gl)?, [[0, 0, 5, 255], NOTHING]);
        Ok(())
    });
}

#[test]
fn a_line_loop_closes_and_a_polygon_in_line_mode_is_hollow() {
    with_and_without(&["LINE_LOOPS", "POLYGON_MODES"], |gl| {
        square(gl)?;
        // Through the centres of the pixels in rows and columns 1 and 6.
        attribute(gl, 0, floats(2), &[[-0.625f32, -0.625], [0.625, -0.625], [-0.625, 0.625]])?;
        for (mode, polygon_mode) in
            [(Primitive::LineLoop, PolygonMode::Fill), (Primitive::Triangles, PolygonMode::Line)]
        {
            gl.polygon_mode(Face::FrontAndBack, polygon_mode)?;
            gl.clear(BufferMask::COLOR)?;
            gl.draw_arrays(mode, 0..3)?;
            assert_eq!([pixel(gl, 3, 1)?, pixel(gl, 1, 3)?, pixel(gl, 2, 2)?], [GREEN, GREEN, NOTHING], "{mode}");
        }
        Ok(())
    });
}

#[test]
fn quads_are_drawn_from_client_arrays_in_vertex_array_zero() {
    on_both_legacy(|gl| {
        let vertex = "attribute vec2 position; void main() { gl_Position = vec4(position, 0.0, 1.0); }";
        let program = use_shaders(gl, vertex, "void main() { gl_FragColor = vec4(0.0, 0.0, 1.0, 1.0); }")?;
        let location = gl.get_attrib_location(program, "position")?.unwrap();
        let vertices = [[9.0, 9.0], CORNERS[0], CORNERS[1], CORNERS[3], CORNERS[2]];
        gl.bind_vertex_array(None)?;
        gl.vertex_attrib_pointer(location, floats(2), 0, vertices.as_ptr().expose_provenance())?;
        gl.set_vertex_array_attrib_enabled(None, location, true)?;
        assert_eq!(error_of(gl.draw_arrays(Primitive::Quads, 1..5)), ErrorCode::InvalidOperation);
        // SAFETY: the only address is that of `vertices`, which outlives the draw.
        unsafe { gl.trust_addresses() };
        gl.draw_arrays(Primitive::Quads, 1..5)?;
        assert_eq!(halves(gl)?, [BLUE; 2]);
        Ok(())
    });
}

#[test]
fn indices_beyond_the_element_buffer_are_not_read() {
    on_both(|gl| {
        square(gl)?;
        elements(gl, &[0u16, 1, 2])?;
        gl.draw_elements(Primitive::Triangles, 3_000_000, IndexType::U16, 0)?;
        gl.draw_elements(Primitive::Triangles, 3, IndexType::U16, usize::MAX - 1)?;
        assert_eq!(halves(gl)?, [GREEN, NOTHING]);
        Ok(())
    });
}

#[test]
fn an_invalid_draw_is_an_error_even_after_a_valid_one() {
    on_both(|gl| {
        square(gl)?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        assert_eq!(error_of(gl.draw_arrays(Primitive::Quads, 0..4)), ErrorCode::InvalidEnum);
        assert_eq!(error_of(gl.draw_arrays(Primitive::Patches, 0..3)), ErrorCode::InvalidOperation);
        assert_eq!(error_of(gl.draw_elements(Primitive::Triangles, 3, IndexType::U16, 0)), ErrorCode::InvalidOperation);
        let positions = gl.bound_buffer(BufferTarget::Array)?;
        gl.map_buffer(positions, Access::ReadOnly)?;
        assert_eq!(error_of(gl.draw_arrays(Primitive::Triangles, 0..3)), ErrorCode::InvalidOperation);
        gl.unmap_buffer(positions)?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        gl.bind_vertex_array(None)?;
        assert_eq!(error_of(gl.draw_arrays(Primitive::Triangles, 0..3)), ErrorCode::InvalidOperation);
        Ok(())
    });
}

#[test]
fn a_geometry_shader_chooses_among_viewports() {
    let geometry = "#version 410
        layout(triangles, invocations = 2) in; layout(triangle_strip, max_vertices = 3) out; flat out vec4 shade;
        void main() {
            for (int corner = 0; corner < 3; corner++) {
                gl_Position = gl_in[corner].gl_Position;
                gl_ViewportIndex = gl_InvocationID * 5;
                shade = vec4(1 - gl_InvocationID, 0, gl_InvocationID, 1);
                EmitVertex();
            }
        }";
    with_and_without(&["VIEWPORTS"], |gl| {
        use_stages(
            gl,
            &[(ShaderStage::Vertex, COVER), (ShaderStage::Geometry, geometry), (ShaderStage::Fragment, SHADE)],
        )?;
        gl.viewport_array(0, &[[0.0, 0.0, 4.0, 4.0]])?;
        gl.viewport_array(5, &[[4.0, 4.0, 4.0, 4.0]])?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        assert_eq!(halves(gl)?, [RED, BLUE]);
        Ok(())
    });
}

#[test]
fn a_shaders_depth_range_is_the_first_viewports_in_every_viewport() {
    let geometry = "#version 410
        layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        void main() {
            for (int corner = 0; corner < 3; corner++) {
                gl_Position = gl_in[corner].gl_Position;
                gl_ViewportIndex = 5;
                EmitVertex();
            }
        }";
    let fragment = "#version 410
        out vec4 result;
        void main() { result = vec4(gl_DepthRange.near, gl_FragCoord.z > 0.25, gl_DepthRange.far, 1); }";
    with_and_without(&["VIEWPORTS"], |gl| {
        use_stages(
            gl,
            &[(ShaderStage::Vertex, COVER), (ShaderStage::Geometry, geometry), (ShaderStage::Fragment, fragment)],
        )?;
        gl.depth_range_array(5, &[[0.0, 0.0]])?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        assert_eq!(halves(gl)?, [BLUE, BLUE]);
        Ok(())
    });
}

#[test]
fn draws_and_dispatches_take_turns() {
    let compute = "#version 430
        layout(local_size_x = 1) in; layout(std430) buffer Colors { vec4 color; };
        void main() { color = color.gbra; }";
    on_both(|gl| {
        square(gl)?;
        let draws = Program::from_name(gl.get(gl::CURRENT_PROGRAM)?.integer() as u32);
        let rotates = gl.build_program(&[(ShaderStage::Compute, compute)])?;
        let color = attribute(gl, 1, floats(4), &[1.0f32, 0.0, 0.0, 1.0])?;
        gl.vertex_attrib_divisor(1, 1)?;
        gl.bind_buffer_base(IndexedTarget::ShaderStorage, 0, Some(color))?;
        for vertices in [0..3, 1..4] {
            gl.use_program(Some(rotates))?;
            gl.dispatch_compute(1, 1, 1)?;
            gl.memory_barrier(Barriers::all())?;
            gl.use_program(draws)?;
            gl.draw_arrays(Primitive::Triangles, vertices)?;
        }
        assert_eq!(halves(gl)?, [BLUE, GREEN]);
        Ok(())
    });
}

/// The `gl_VertexID`s that a draw hands to the device, as a capture sees them.
fn captured_ids(
    gl: &mut Context,
    primitive: BasicPrimitive,
    draw: impl Fn(&mut Context) -> Result<()>,
) -> Result<Vec<i32>> {
    let buffer = buffer_of(gl, &[-1; 4096])?;
    gl.bind_buffer_base(IndexedTarget::TransformFeedback, 0, Some(buffer))?;
    gl.begin_transform_feedback(primitive)?;
    draw(gl)?;
    gl.end_transform_feedback()?;
    Ok(contents::<i32>(gl, buffer)?.into_iter().take_while(|&id| id >= 0).collect())
}

#[test]
fn restarts_split_a_long_draw_of_line_loops() {
    // Loops of 1 to 20 vertices, which straddle the segments that the kernel takes.
    let loops: Vec<Vec<u16>> = (1..=20).map(|len| (0..len).map(|at| 100 * len + at).collect()).collect();
    let edges =
        loops[1..].iter().flat_map(|ring| (0..ring.len()).flat_map(|at| [ring[at], ring[(at + 1) % ring.len()]]));
    let (indices, expected) = (loops.join(&7), edges.map(i32::from).collect::<Vec<_>>());
    with_and_without(&["LINE_LOOPS"], |gl| {
        crate::feedback::capture(gl, &["id"], 0)?;
        elements(gl, &indices)?;
        gl.enable(Capability::PrimitiveRestart)?;
        gl.primitive_restart_index(7);
        for _ in 0..3 {
            let draw =
                |gl: &mut Context| gl.draw_elements(Primitive::LineLoop, indices.len() as u32, IndexType::U16, 0);
            assert_eq!(captured_ids(gl, BasicPrimitive::Lines, draw)?, expected);
        }
        Ok(())
    });
}

#[test]
fn converted_indices_and_vertices_follow_their_buffers() {
    with_and_without(&["BYTE_INDICES"], |gl| {
        square(gl)?;
        let doubles = AttribFormat::new(2, AttribType::F64, AttribKind::Float)?;
        let colors = attribute(gl, 1, doubles, &[[1f64, 0.0]; 4])?;
        elements(gl, &[9u8, 0, 1, 2])?;
        let indices = gl.bound_buffer(BufferTarget::ElementArray)?;
        let expect = |gl: &mut Context, expected| {
            (0..3).try_for_each(|_| {
                gl.draw_elements(Primitive::Triangles, 3, IndexType::U8, 1)?;
                halves(gl).map(|halves| assert_eq!(halves, expected))
            })
        };
        expect(gl, [RED, NOTHING])?;
        gl.buffer_sub_data(indices, 1, &[3])?;
        expect(gl, [NOTHING, RED])?;
        let green = buffer_of(gl, &[[0f64, 1.0]; 4])?;
        gl.copy_buffer_sub_data(green, colors, 0, 0, 64)?;
        expect(gl, [NOTHING, GREEN])
    });
}

#[test]
fn flat_values_are_right_in_multi_draws_and_indirect_draws() {
    let mut first_only = config("vk");
    first_only.disabled_features.push("LAST_PROVOKING_VERTEX".into());
    run(builder(&first_only), |gl| {
        square(gl)?;
        attribute(gl, 1, bytes(4), &[RED, GREEN, BLUE, [255; 4]])?;
        elements(gl, &[3u16, 1, 2, 0, 2, 3, 1, 0])?;
        let commands = buffer_of(gl, &[[3u32, 1, 1, 0, 0], [3, 1, 0, 0, 0]])?;
        gl.bind_buffer(BufferTarget::DrawIndirect, Some(commands))?;
        for _ in 0..3 {
            gl.multi_draw_elements(Primitive::Triangles, &[3, 3], IndexType::U16, &[2, 8], None)?;
            assert_eq!(halves(gl)?, [RED, GREEN]);
            gl.draw_elements_indirect(Primitive::Triangles, IndexType::U16, Indirect::many(0, 2, 0))?;
            assert_eq!(halves(gl)?, [RED, BLUE]);
        }
        Ok(())
    });
}

#[test]
fn three_narrow_components_have_a_fourth_of_one_on_a_phone() {
    let mut phone = config("vk");
    phone.device_profile = Some("adreno6".into());
    run(builder(&phone), |gl| {
        square(gl)?;
        // The last vertex ends where its buffer does, at a multiple of 16.
        attribute(gl, 1, bytes(3), &[[0u8, 0, 255]; 16])?;
        attribute(gl, 0, floats(2), &[CORNERS; 4])?;
        gl.draw_arrays(Primitive::TriangleStrip, 12..16)?;
        assert_eq!(halves(gl)?, [BLUE; 2]);
        Ok(())
    });
}

#[test]
fn an_offset_whose_buffer_is_deleted_is_not_an_address() {
    on_both_legacy(|gl| {
        square(gl)?;
        let colors = attribute(gl, 1, bytes(4), &[RED; 2048])?;
        gl.vertex_attrib_pointer(1, bytes(4), 0, 4096)?;
        gl.delete_buffer(colors);
        // SAFETY: no array was given an address.
        unsafe { gl.trust_addresses() };
        gl.clear_color([1.0; 4]);
        gl.clear(BufferMask::COLOR)?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        assert_eq!(halves(gl)?, [NOTHING, [255; 4]]);
        Ok(())
    });
}

#[test]
fn a_surface_with_no_pixels_takes_draws() {
    on_both(|gl| {
        let program = use_shaders(gl, COVER, UNIFORM_COLOR)?;
        set(gl, program, "color", &[0.0f32, 1.0, 0.0, 1.0])?;
        for width in [SIZE, 0, SIZE] {
            gl.resize(width, SIZE)?;
            gl.clear(BufferMask::COLOR)?;
            gl.draw_arrays(Primitive::Triangles, 0..3)?;
        }
        assert_eq!(pixel(gl, 0, 0)?, GREEN);
        Ok(())
    });
}
