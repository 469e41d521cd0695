//! What changes from one draw to the next takes short cuts. Each draw must still see exactly its own state.

use mgl_core::Result;
use mgl_core::prelude::*;

use crate::harness::*;

const TINTED: &str = "#version 330
layout(location = 0) in vec2 position; layout(location = 1) in vec4 color; out vec4 shade;
void main() { gl_Position = vec4(position, 0.0, 1.0); shade = color; }";
const SHADE: &str = "#version 330
in vec4 shade; out vec4 result;
void main() { result = shade; }";
const STRIDE: u32 = 12;

/// Makes each change, then draws into a pixel of its own, and gives those pixels. Nothing else comes between the draws.
fn after_each<T>(
    gl: &mut Context,
    changes: impl IntoIterator<Item = T>,
    change: impl Fn(&mut Context, T) -> Result<()>,
) -> Result<Vec<[u8; 4]>> {
    let mut count = 0;
    for value in changes {
        change(gl, value)?;
        gl.draw_arrays(Primitive::Points, count..count + 1)?;
        count += 1;
    }
    (0..count as i32).map(|x| pixel(gl, x, 0)).collect()
}

/// A point for each pixel of the bottom row: a position, then a colour.
fn points(color: [u8; 4]) -> Vec<u8> {
    let centre = |at: u32| (2 * at + 1) as f32 / SIZE as f32 - 1.0;
    (0..SIZE).flat_map(|x| [centre(x).to_ne_bytes(), centre(0).to_ne_bytes(), color]).flatten().collect()
}

fn point_at(gl: &mut Context, index: u32, buffer: Buffer, offset: usize) -> Result<()> {
    let format = if index == 0 { floats(2) } else { AttribFormat::new(4, AttribType::U8, AttribKind::Normalized)? };
    gl.bind_buffer(BufferTarget::Array, Some(buffer))?;
    gl.vertex_attrib_pointer(index, format, STRIDE, offset)?;
    gl.enable_vertex_attrib_array(index)
}

fn array_of(gl: &mut Context, color: [u8; 4]) -> Result<(VertexArray, Buffer)> {
    let (array, buffer) = (gl.create_vertex_array(), buffer_of(gl, &points(color))?);
    gl.bind_vertex_array(Some(array))?;
    point_at(gl, 0, buffer, 0)?;
    point_at(gl, 1, buffer, 8).map(|()| (array, buffer))
}

fn texture_of(gl: &mut Context, levels: u32, color: [u8; 4]) -> Result<Texture> {
    let (texture, extent) = (gl.create_texture(TextureTarget::D2), Extent::d2(2, 2));
    gl.texture_storage(texture.into(), levels, InternalFormat::Rgba8, extent)?;
    gl.texture_sub_image(texture.into(), 0, extent.into(), Pixels::rgba8([color; 4].as_flattened())).map(|()| texture)
}

#[test]
fn vertex_arrays_of_one_shape_each_give_their_own_vertices() {
    on_both(|gl| {
        use_shaders(gl, TINTED, SHADE)?;
        let [red, green] = [array_of(gl, RED)?.0, array_of(gl, GREEN)?.0];
        let drawn = after_each(gl, [red, green, red, green], |gl, array| gl.bind_vertex_array(Some(array)))?;
        assert_eq!(drawn, [RED, GREEN, RED, GREEN]);
        gl.bind_vertex_array(None)?;
        assert_eq!(error_of(gl.draw_arrays(Primitive::Points, 0..1)), ErrorCode::InvalidOperation);
        Ok(())
    });
}

#[test]
fn an_interleaved_attribute_can_move_to_another_buffer_or_offset() {
    on_both(|gl| {
        use_shaders(gl, TINTED, SHADE)?;
        let (both, blue) = (array_of(gl, RED)?.1, buffer_of(gl, &points(BLUE))?);
        gl.buffer_data(both, &[points(RED), points(GREEN)].concat(), BufferUsage::StaticDraw)?;
        let places = [(both, 8), (blue, 8), (both, 8), (both, 8 + (SIZE * STRIDE) as usize), (both, 8)];
        let drawn = after_each(gl, places, |gl, (buffer, offset)| point_at(gl, 1, buffer, offset))?;
        assert_eq!(drawn, [RED, BLUE, RED, GREEN, RED]);
        Ok(())
    });
}

#[test]
fn a_buffer_that_is_refilled_with_other_sizes_gives_each_draw_its_contents() {
    on_both(|gl| {
        use_shaders(gl, TINTED, SHADE)?;
        let buffer = array_of(gl, RED)?.1;
        let fills = [(RED, 1), (GREEN, 2), (BLUE, 40), (RED, 3), (GREEN, 41), (BLUE, 1)];
        let drawn = after_each(gl, fills, |gl, (color, copies)| {
            gl.buffer_data(buffer, &points(color).repeat(copies), BufferUsage::DynamicDraw)
        })?;
        assert_eq!(drawn, fills.map(|fill| fill.0));
        assert_eq!(contents::<u8>(gl, buffer)?, points(BLUE));
        assert_eq!(error_of(gl.buffer_sub_data(buffer, points(BLUE).len(), &[0])), ErrorCode::InvalidValue);
        Ok(())
    });
}

#[test]
fn a_mapped_vertex_buffer_is_refused_after_a_change_of_array() {
    on_both(|gl| {
        use_shaders(gl, TINTED, SHADE)?;
        let [(red, mapped), (green, _)] = [array_of(gl, RED)?, array_of(gl, GREEN)?];
        after_each(gl, [red, green], |gl, array| gl.bind_vertex_array(Some(array)))?;
        gl.map_buffer(mapped, Access::ReadOnly)?;
        gl.draw_arrays(Primitive::Points, 0..1)?;
        gl.bind_vertex_array(Some(red))?;
        assert_eq!(error_of(gl.draw_arrays(Primitive::Points, 0..1)), ErrorCode::InvalidOperation);
        Ok(())
    });
}

#[test]
fn a_unit_that_changes_leaves_the_others_as_they_are() {
    on_both(|gl| {
        let fragment = "#version 420\nlayout(binding = 0) uniform sampler2D a; layout(binding = 1) uniform sampler2D b;
            out vec4 result; void main() { result = texture(a, vec2(0.5)) + texture(b, vec2(0.5)); }";
        use_shaders(gl, TINTED, fragment)?;
        array_of(gl, RED)?;
        let [red, green, none] = [texture_of(gl, 1, RED)?, texture_of(gl, 1, GREEN)?, texture_of(gl, 1, NOTHING)?];
        gl.bind_texture_unit(1, Some(none))?;
        let binds = [(0, red), (0, green), (0, red), (1, green), (1, none), (0, green)];
        let drawn = after_each(gl, binds, |gl, (unit, texture)| {
            gl.active_texture(unit).and(gl.bind_texture(TextureTarget::D2, Some(texture)))
        })?;
        assert_eq!(drawn, [RED, GREEN, RED, [255, 255, 0, 255], RED, GREEN]);
        Ok(())
    });
}

#[test]
fn a_uniform_block_follows_its_range_even_past_the_end_of_the_buffer() {
    on_both(|gl| {
        let fragment = "#version 330\nlayout(std140) uniform Block { vec4 color; };
            out vec4 result; void main() { result = color; }";
        use_shaders(gl, TINTED, fragment)?;
        array_of(gl, RED)?;
        let step = gl.get(gl::UNIFORM_BUFFER_OFFSET_ALIGNMENT)?.integer().max(16) as usize;
        let block = |color: [u8; 4]| color.map(|channel| f32::from(channel / 255)).repeat(step / 16);
        let buffer = buffer_of(gl, &[block(RED), block(GREEN)].concat())?;
        let drawn = after_each(gl, [0, 1, 0, 2, 1], |gl, index| {
            gl.bind_buffer_range(IndexedTarget::Uniform, 0, Some(buffer), index * step, 16)
        })?;
        assert_eq!(drawn, [RED, GREEN, RED, NOTHING, GREEN]);
        Ok(())
    });
}

#[test]
fn a_hidden_value_follows_the_texture_that_is_bound() {
    on_both(|gl| {
        let fragment = "#version 430\nuniform sampler2D image; out vec4 result;
            void main() { result = textureQueryLevels(image) == 1 ? vec4(1, 0, 0, 1) : vec4(0, 1, 0, 1); }";
        use_shaders(gl, TINTED, fragment)?;
        array_of(gl, RED)?;
        let [one, two] = [texture_of(gl, 1, RED)?, texture_of(gl, 2, RED)?];
        let drawn = after_each(gl, [one, two, one, two], |gl, texture| gl.bind_texture_unit(0, Some(texture)))?;
        assert_eq!(drawn, [RED, GREEN, RED, GREEN]);
        Ok(())
    });
}

#[test]
fn a_program_that_is_bound_again_has_what_was_set_meanwhile() {
    on_both(|gl| {
        array_of(gl, RED)?;
        let [other, drawn] = [use_shaders(gl, TINTED, UNIFORM_COLOR)?, use_shaders(gl, TINTED, UNIFORM_COLOR)?];
        let location = gl.get_uniform_location(drawn, "color")?.unwrap();
        let colors = after_each(gl, [RED, GREEN, BLUE], |gl, color| {
            gl.use_program(Some(other))?;
            gl.program_uniform(drawn, location, (&color.map(|channel| f32::from(channel / 255))).into())?;
            gl.uniform(location, (&[1.0f32; 4]).into())?;
            gl.use_program(None).and(gl.use_program(Some(drawn)))
        })?;
        assert_eq!(colors, [RED, GREEN, BLUE]);
        Ok(())
    });
}

#[test]
fn uniforms_stay_with_their_programs() {
    on_both(|gl| {
        array_of(gl, RED)?;
        let [first, second] = [use_shaders(gl, TINTED, UNIFORM_COLOR)?, use_shaders(gl, TINTED, UNIFORM_COLOR)?];
        let location = gl.get_uniform_location(first, "color")?.unwrap();
        let steps =
            [(first, Some(RED)), (first, Some(GREEN)), (second, Some(BLUE)), (first, None), (first, Some(BLUE))];
        let drawn = after_each(gl, steps, |gl, (program, color)| {
            gl.use_program(Some(program))?;
            color.map_or(Ok(()), |color| gl.uniform(location, (&color.map(|channel| f32::from(channel / 255))).into()))
        })?;
        assert_eq!(drawn, [RED, GREEN, BLUE, GREEN, BLUE]);
        Ok(())
    });
}

#[test]
fn interleaved_client_arrays_are_read_from_wherever_each_points() {
    on_both_legacy(|gl| {
        use_shaders(gl, TINTED, SHADE)?;
        gl.bind_vertex_array(None)?;
        let (red, green) = (points(RED), points(GREEN));
        // SAFETY: the only addresses are in those two, which outlive the draws.
        unsafe { gl.trust_addresses() };
        gl.vertex_attrib_pointer(0, floats(2), STRIDE, red.as_ptr().expose_provenance())?;
        (0..2).try_for_each(|index| gl.set_vertex_array_attrib_enabled(None, index, true))?;
        let drawn = after_each(gl, [&red, &green, &red], |gl, colors| {
            let format = AttribFormat::new(4, AttribType::U8, AttribKind::Normalized)?;
            gl.vertex_attrib_pointer(1, format, STRIDE, colors[8..].as_ptr().expose_provenance())
        })?;
        assert_eq!(drawn, [RED, GREEN, RED]);
        Ok(())
    });
}

#[test]
fn an_index_restarts_only_the_draws_for_which_it_is_chosen() {
    on_both(|gl| {
        use_shaders(gl, TINTED, SHADE)?;
        array_of(gl, RED)?;
        let indices = buffer_of(gl, &[0u16, 1, 2, 3])?;
        gl.bind_buffer(BufferTarget::ElementArray, Some(indices))?;
        for (x, (is_on, index)) in [(false, 0), (true, 1), (true, 1), (false, 3)].into_iter().enumerate() {
            gl.primitive_restart_index(index);
            if is_on { gl.enable(Capability::PrimitiveRestart) } else { gl.disable(Capability::PrimitiveRestart) }?;
            gl.draw_elements(Primitive::Points, 1, IndexType::U16, 2 * x)?;
        }
        assert_eq!((0..4).map(|x| pixel(gl, x, 0)).collect::<Result<Vec<_>>>()?, [RED, NOTHING, RED, RED]);
        Ok(())
    });
}

#[test]
fn a_clip_distance_that_is_switched_under_one_program_holds_for_the_next() {
    on_both(|gl| {
        array_of(gl, RED)?;
        let clipping =
            use_shaders(gl, &TINTED.replace("shade = color;", "shade = color; gl_ClipDistance[0] = -1.0;"), SHADE)?;
        let plain = use_shaders(gl, TINTED, SHADE)?;
        let steps = [(plain, false), (plain, true), (clipping, true), (clipping, false)];
        let drawn = after_each(gl, steps, |gl, (program, is_on)| {
            gl.use_program(Some(program))?;
            if is_on { gl.enable(Capability::ClipDistance0) } else { gl.disable(Capability::ClipDistance0) }
        })?;
        assert_eq!(drawn, [RED, RED, NOTHING, RED]);
        Ok(())
    });
}
