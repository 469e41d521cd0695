//! What devices lack gives the same result when it is lowered as when it is native.

use super::*;

/// [`COVER`] with more declarations and statements, which come after it has set the position.
fn cover_with(declarations: &str, statements: &str) -> String {
    let main = COVER.replace("330", "460").replace("void main", "void cover");
    format!("{main}\n{declarations}\nvoid main() {{ cover(); {statements} }}")
}

fn bottom_row(gl: &mut Context) -> Result<Vec<[u8; 4]>> {
    (0..SIZE as i32).map(|x| pixel(gl, x, 0)).collect()
}

#[test]
fn one_dimensional_and_rectangle_textures_are_sampled() {
    on_both(|gl| {
        let texels = Pixels::new(PixelFormat::RedInteger, PixelType::Int, bytemuck::cast_slice::<_, u8>(&[1, 2, 3, 4]));
        let shapes = [
            (TextureTarget::D1, Extent::d1(4)),
            (TextureTarget::D1Array, Extent::d2(2, 2)),
            (TextureTarget::Rectangle, Extent::d2(2, 2)),
        ];
        for (unit, (target, extent)) in (0..).zip(shapes) {
            let texture = texture_of(gl, target, InternalFormat::R32I, extent, texels)?;
            gl.bind_texture_unit(unit, Some(texture))?;
        }
        let declarations =
            "layout(binding = 0) uniform isampler1D line; layout(binding = 1) uniform isampler1DArray lines;
            layout(binding = 2) uniform isampler2DRect rectangle;";
        let body =
            "r[0] = texture(line, 0.6).x; r[1] = textureSize(line, 0); r[2] = texelFetch(lines, ivec2(0, 1), 0).x;
            r[3] = texture(rectangle, vec2(1.5, 0.5)).x; r[4] = textureOffset(rectangle, vec2(0.5), ivec2(1)).x;";
        use_compute(gl, declarations, body)?;
        assert_dispatch(gl, &[3, 4, 3, 2, 4])
    });
}

#[test]
fn noperspective_interpolates_across_the_screen() {
    with_and_without(&["NO_PERSPECTIVE"], |gl| {
        let vertex =
            cover_with("noperspective out float x;", "x = gl_Position.x; gl_Position *= 1.0 + 3.0 * gl_VertexID;");
        use_shaders(gl, &vertex, &coloring("noperspective in float x;", "vec4(floor(4.0 * x + 4.0) / 255.0)"))?;
        drawn(gl)?;
        assert_eq!(bottom_row(gl)?, (0..8).map(|x| [x; 4]).collect::<Vec<_>>());
        Ok(())
    });
}

#[test]
fn enabled_clip_distances_cut_and_cull_distances_drop() {
    with_and_without(&["CLIP_DISTANCE", "CULL_DISTANCE"], |gl| {
        let statements = "gl_ClipDistance[0] = -1.0; gl_ClipDistance[1] = -gl_Position.x;
            gl_CullDistance[0] = gl_Position.x - reach;";
        let program =
            use_shaders(gl, &cover_with("uniform float reach;", statements), &coloring("", "vec4(0, 1, 0, 1)"))?;
        gl.enable(Capability::ClipDistance1)?;
        drawn(gl)?;
        assert_eq!(bottom_row(gl)?, [[GREEN; 4], [NOTHING; 4]].concat());
        set(gl, program, "reach", &4.0f32)?;
        assert_eq!(drawn(gl)?, NOTHING);
        Ok(())
    });
}

#[test]
fn depth_clamp_keeps_what_lies_beyond_the_far_plane() {
    with_and_without(&["DEPTH_CLAMP"], |gl| {
        use_shaders(gl, &cover_with("", "gl_Position.z = 2.0;"), &coloring("", "vec4(0, 1, 0, 1)"))?;
        assert_eq!(drawn(gl)?, NOTHING);
        gl.enable(Capability::DepthClamp)?;
        assert_eq!(drawn(gl)?, GREEN);
        Ok(())
    });
}

#[test]
fn clip_control_and_frag_coord_conventions_move_the_origin() {
    on_both(|gl| {
        let vertex = cover_with("out float y;", "y = gl_Position.y; gl_Position.z = 0.2;");
        let declarations = "layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord; in float y;";
        use_shaders(
            gl,
            &vertex,
            &coloring(declarations, "vec4(gl_FragCoord.xy * 10.0 / 255.0, gl_FragCoord.z, y > 0.0)"),
        )?;
        assert_eq!(drawn(gl)?, [0, 70, 153, 0]);
        gl.clip_control(Origin::UpperLeft, ClipDepth::ZeroToOne);
        assert_eq!(drawn(gl)?, [0, 70, 51, 255]);
        Ok(())
    });
}

#[test]
fn draw_parameters_reach_the_vertex_shader() {
    with_and_without(&["DRAW_PARAMETERS", "BASE_VERTEX"], |gl| {
        let statements = "seen = ivec4(gl_BaseVertex, gl_BaseInstance, gl_DrawID, gl_InstanceID);";
        let vertex = cover_with("flat out ivec4 seen;", statements).replace("gl_VertexID ==", "gl_VertexID % 3 ==");
        use_shaders(gl, &vertex, &coloring("flat in ivec4 seen;", "vec4(seen) / 255.0"))?;
        let indices = buffer_of(gl, &[0u16, 1, 2])?;
        gl.bind_buffer(BufferTarget::ElementArray, Some(indices))?;
        gl.draw_elements_instanced(Primitive::Triangles, 3, IndexType::U16, 0, 2, 6, 5)?;
        assert_eq!(pixel(gl, 0, 0)?, [6, 5, 0, 1]);
        gl.multi_draw_elements(Primitive::Triangles, &[3; 3], IndexType::U16, &[0; 3], Some(&[0, 6, 3]))?;
        assert_eq!(pixel(gl, 0, 0)?, [3, 0, 2, 0]);
        Ok(())
    });
}

#[test]
fn a_geometry_shader_chooses_viewports() {
    let geometry = "#version 460
        layout(triangles, invocations = 2) in; layout(triangle_strip, max_vertices = 3) out;
        void main() { for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position;
            gl_ViewportIndex = gl_InvocationID; EmitVertex(); } }";
    let fragment = coloring("", "vec4(gl_ViewportIndex == 0, gl_ViewportIndex == 1, 0, 1)");
    with_and_without(&["VIEWPORTS"], |gl| {
        let program = unlinked(
            gl,
            &[(ShaderStage::Vertex, COVER), (ShaderStage::Geometry, geometry), (ShaderStage::Fragment, &fragment)],
        )?;
        link_and_use(gl, program)?;
        gl.viewport_array(0, &[[0.0, 0.0, 2.0, 8.0], [4.0, 0.0, 2.0, 8.0]])?;
        drawn(gl)?;
        assert_eq!(bottom_row(gl)?, [[RED; 2], [NOTHING; 2], [GREEN; 2], [NOTHING; 2]].concat());
        Ok(())
    });
}

#[test]
fn a_subroutine_uniform_chooses_its_function() {
    on_both(|gl| {
        let declarations = "subroutine int Step(inout int x); subroutine uniform Step steps[2];
            layout(index = 3) subroutine(Step) int grow(inout int x) { return x *= 2; }
            layout(index = 1) subroutine(Step) int shrink(inout int x) { return x--; }";
        use_compute(gl, declarations, "int x = 5; r[0] = steps[one](x); r[1] = steps[0](x); r[2] = x;")?;
        gl.uniform_subroutines(ShaderStage::Compute, &[3, 1])?;
        assert_dispatch(gl, &[5, 8, 8])?;
        gl.uniform_subroutines(ShaderStage::Compute, &[1, 3])?;
        assert_dispatch(gl, &[10, 10, 9])
    });
}

#[test]
fn atomic_counters_count_in_their_buffer() {
    on_both(|gl| {
        let counters = buffer_of(gl, &[1u32, 10, 20, 30])?;
        gl.bind_buffer_range(IndexedTarget::AtomicCounter, 2, Some(counters), 4, 12)?;
        let body = "r[0] = int(atomicCounterIncrement(c[0])); r[1] = int(atomicCounterDecrement(c[one]));";
        use_compute(gl, "layout(binding = 2, offset = 4) uniform atomic_uint c[2];", body)?;
        assert_dispatch(gl, &[20, 29])?;
        assert_eq!(contents::<u32>(gl, counters)?, [1, 10, 21, 29]);
        Ok(())
    });
}

#[test]
fn images_of_any_format_are_read_and_written() {
    with_and_without(&["EXTENDED_IMAGE_FORMATS", "FORMATLESS_IMAGE_STORES"], |gl| {
        let formats = [
            (InternalFormat::Rg16I, PixelFormat::RgInteger, PixelType::Short),
            (InternalFormat::Rgba8I, PixelFormat::RgbaInteger, PixelType::Byte),
        ];
        let mut textures = Vec::new();
        for (unit, (format, layout, ty)) in (0..).zip(formats) {
            let texture = texture_of(
                gl,
                TextureTarget::D2,
                format,
                Extent::d2(1, 1),
                Pixels::new(layout, ty, [3u8, 0, 4, 0].as_slice()),
            )?;
            gl.bind_image_texture(unit, Some(texture), ImageBinding::whole(format))?;
            textures.push((texture, layout, ty));
        }
        let declarations =
            "layout(rg16i, binding = 0) uniform iimage2D pair; layout(binding = 1) writeonly uniform iimage2D unknown;";
        let body = "ivec4 old = imageLoad(pair, ivec2(0)); r[0] = old.x; r[1] = old.y; r[2] = old.w;
            imageStore(pair, ivec2(0), old.yxzw); imageStore(unknown, ivec2(0), ivec4(5, 6, 7, -1));";
        use_compute(gl, declarations, body)?;
        assert_dispatch(gl, &[3, 4, 1])?;
        for ((texture, layout, ty), expected) in textures.into_iter().zip([[4, 0, 3, 0], [5, 6, 7, 255]]) {
            let mut bytes = [0u8; 4];
            gl.get_texture_image(texture.into(), 0, None, PixelsMut::new(layout, ty, bytes.as_mut_slice()))?;
            assert_eq!(bytes, expected);
        }
        Ok(())
    });
}

#[test]
fn arrays_of_structures_pass_between_stages() {
    on_both(|gl| {
        let part = "struct Part { int id[2]; mat2 turn; };";
        let statements = "for (int i = 0; i < 2; i++) parts[i] = Part(int[](i, 2 + i), mat2(4 + i));";
        let vertex = cover_with(&format!("{part} flat out Part parts[2];"), statements);
        let color = "vec4(parts[one].id[0], parts[0].id[one], parts[one].turn[one]) / 255.0";
        use_shaders(gl, &vertex, &coloring(&format!("{part} flat in Part parts[2]; uniform int one = 1;"), color))?;
        assert_eq!(drawn(gl)?, [1, 2, 0, 5]);
        Ok(())
    });
}

#[test]
fn doubles_are_exact_to_the_last_bit() {
    let (a, b) = (0.1f64, 3.000_000_1e-5f64);
    let expected = [a + b, a * b, a / b, a.sqrt(), (a / b).floor()]
        .map(|value| [value.to_bits() as i32, (value.to_bits() >> 32) as i32]);
    let declarations = "uniform double a = 0.1lf, b = 3.0000001e-5lf;
        void put(int at, double value) { uvec2 bits = unpackDouble2x32(value); r[2 * at] = int(bits.x);
            r[2 * at + 1] = int(bits.y); }";
    let body = "put(0, a + b); put(1, a * b); put(2, a / b); put(3, sqrt(a)); put(4, floor(a / b));";
    computes(&["FLOAT64"], declarations, body, expected.as_flattened());
}
