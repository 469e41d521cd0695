//! What must survive the trip into the device's language.

use super::*;

#[test]
fn blocks_and_samplers_are_bound_on_every_version_of_es() {
    let fragment = "#version 330
        uniform Second { int second; }; uniform First { int first; }; uniform isampler2D map; out vec4 result;
        void main() { result = vec4(first, second, texelFetch(map, ivec2(0), 0).x - 300, 0) / 255.0; }";
    for (backend, profile) in [("vk", None), ("gles", None), ("gles", Some("floor")), ("gles", Some("gles30"))] {
        run(builder_as(backend, profile), |gl| {
            let program = use_shaders(gl, COVER, fragment)?;
            for (name, binding) in [("First", 5), ("Second", 2)] {
                let block = gl.get_program_resource_index(program, ProgramInterface::UniformBlock, name)?.unwrap();
                let buffer = buffer_of(gl, &[binding; 4])?;
                gl.uniform_block_binding(program, block, binding)?;
                gl.bind_buffer_base(IndexedTarget::Uniform, binding, Some(buffer))?;
            }
            let texture = integer_texture(gl, &[307])?;
            gl.bind_texture_unit(4, Some(texture))?;
            set(gl, program, "map", &4)?;
            assert_eq!(drawn(gl)?, [5, 2, 7, 0]);
            Ok(())
        });
    }
}

#[test]
fn a_range_shorter_than_its_block_shows_nothing_beyond_its_buffer() {
    on_both(|gl| {
        use_compute(gl, "layout(std140) uniform Long { ivec4 v[1024]; };", "r[0] = v[0].x; r[1] = v[1023].w;")?;
        let short = buffer_of(gl, &[0; 4])?;
        // The allocations that follow it would be seen by a read beyond it.
        for _ in 0..8 {
            buffer_of(gl, &[77; 1024])?;
        }
        gl.bind_buffer_range(IndexedTarget::Uniform, 0, Some(short), 0, 16)?;
        assert_dispatch(gl, &[0, 0])
    });
}

#[test]
fn desktop_precision_qualifiers_cost_no_precision() {
    on_both(|gl| {
        let declarations = "precision lowp float; precision lowp int; uniform lowp float big = 70000.0;
            uniform mediump int wide = 1 << 20;";
        use_shaders(gl, COVER, &coloring(declarations, "vec4(0, big + 1.0 - 70000.0, 0, (wide + 1) >> 20)"))?;
        assert_eq!(drawn(gl)?, GREEN);
        Ok(())
    });
}

#[test]
fn precise_arithmetic_is_done_as_written_and_nan_is_unequal() {
    let declarations =
        "uniform float big = 1e8, small = 1.0, near = 1.0 + 1.0 / 4096.0; uniform uint nan = 0x7FC00000u;";
    let body = "float sum = big + small; precise float lost = sum - big; r[0] = int(lost);
        float square = near * near; precise float rest = square - (1.0 + 1.0 / 2048.0); r[1] = int(rest != 0.0);
        float x = uintBitsToFloat(nan);
        r[2] = int(x != small); r[3] = int(x == small); r[4] = int(notEqual(vec2(x), vec2(small)).y);";
    computes(&[], declarations, body, &[0, 0, 1, 0, 1]);
}

#[test]
fn invariant_positions_have_equal_depths_in_two_programs() {
    let vertex = |extra| {
        format!(
            "#version 330
            invariant gl_Position; uniform float scale = 0.3; out float shade;
            void main() {{
                vec2 corner = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
                float depth = corner.x * scale * 0.7 + scale / 3.0;
                shade = {extra};
                gl_Position = vec4(corner, depth, 1.0);
            }}"
        )
    };
    on_both(|gl| {
        gl.enable(Capability::DepthTest)?;
        use_shaders(gl, &vertex("0.0"), &coloring("in float shade;", "vec4(shade)"))?;
        drawn(gl)?;
        gl.depth_func(CompareFunc::Equal);
        use_shaders(gl, &vertex("corner.x * scale + 9.0"), &coloring("in float shade;", "vec4(0, shade, 0, 1)"))?;
        gl.draw_arrays(Primitive::Triangles, 0..3)?;
        assert_eq!(pixel(gl, 5, 3)?, GREEN);
        Ok(())
    });
}

#[test]
fn names_that_the_device_reserves_are_free_to_use() {
    let shared = "uniform struct { float a__b; } unnamed; struct S { float resource; };";
    let vertex = COVER.replace(
        "void main() {",
        &format!(
            "{shared} out S patch; out float mgl_varying0; void main() {{ patch.resource = unnamed.a__b;
            mgl_varying0 = 1.0;"
        ),
    );
    let fragment = format!(
        "#version 330\n{shared} in S patch; in float mgl_varying0; out vec4 buffer;
        float fma(float sample, float precise, float shared) {{ return sample; }}
        float round(float coherent) {{ struct S {{ int resource; }} s = S(2); return coherent * float(s.resource); }}
        void main() {{ float main = round(patch.resource);
            buffer = vec4(fma(0.0, 1.0, 1.0), main, 0.5 - unnamed.a__b, mgl_varying0); }}"
    );
    on_both(|gl| {
        let program = use_shaders(gl, &vertex, &fragment)?;
        set(gl, program, "unnamed.a__b", &0.5f32)?;
        assert_eq!(drawn(gl)?, GREEN);
        Ok(())
    });
}

#[test]
fn a_value_is_never_read_after_a_store_changed_it() {
    let declarations = "int g; int step() { return ++g; }";
    let body = "int a = one, b = two;
        int old = a + b; a = 10; r[0] = old;
        g = one; r[1] = g + 10 * step() + 100 * g;
        int turns = 0; while (a - b > 0) { b += 3; turns++; } r[2] = turns;
        int taken = atomicAdd(stored[0].v[0], 1); r[3] = taken + taken + stored[0].v[0];
        while (atomicAdd(stored[1].v[0], 1) < 12) continue; r[4] = stored[1].v[0];
        int loaded = stored[2].v[0]; stored[2].v[0] = 0; r[5] = loaded;";
    computes(&[], declarations, body, &[3, 221, 3, 1, 13, 20]);
}

#[test]
fn wrong_glsl_is_an_error_with_its_position() {
    on_both(|gl| {
        let shader = shader_of(gl, ShaderStage::Vertex, "#version 460\nvoid main() {\n  dot(vec2(1), vec3(1));\n}")?;
        assert_eq!(gl.get_shader(shader, gl::COMPILE_STATUS)?.integer(), 0);
        assert!(gl.get_shader_info_log(shader)?.starts_with("0:3(3): error: there is no function `dot(vec2, vec3)`"));
        Ok(())
    });
}
