//! Stages and counts that a device has only through the layer between it and core.

use mgl_core::prelude::*;
use mgl_core::{Profile, Result};

use crate::harness::*;

/// Runs a test on each backend as it is, and then as each of these phones.
fn on_phones(phones: &[(&str, &str)], test: impl Fn(&mut Context) -> Result<()>) {
    let native = BACKENDS.map(|backend| (backend, None));
    for (backend, profile) in native.into_iter().chain(phones.iter().map(|&(backend, name)| (backend, Some(name)))) {
        run(builder_as(backend, profile).profile(Profile::Compatibility), &test);
    }
}

const WITH_KERNELS: &[(&str, &str)] = &[("vk", "floor"), ("vk", "mali"), ("gles", "floor")];
const WITHOUT_GEOMETRY: &[(&str, &str)] = &[("vk", "floor"), ("gles", "gles30")];

fn measure<const N: usize>(
    gl: &mut Context,
    targets: [QueryTarget; N],
    work: impl FnOnce(&mut Context) -> Result<()>,
) -> Result<[u64; N]> {
    let queries = targets.map(|target| gl.create_query(target));
    targets.iter().zip(queries).try_for_each(|(&target, query)| gl.begin_query(target, 0, query))?;
    work(gl)?;
    targets.iter().try_for_each(|&target| gl.end_query(target, 0))?;
    Ok(queries.map(|query| gl.get_query_object(query, QueryParameter::Result).unwrap().unwrap()))
}

const NUMBERED: &str = "#version 330
flat out int number; void main() { number = gl_VertexID + 10 * gl_InstanceID; gl_Position = vec4(0); }";

/// Makes two triangles of each line, over the column of pixels that its first vertex names, unless that is column 2.
const COLUMNS: &str = "#version 330
layout(lines) in; layout(triangle_strip, max_vertices = 5) out; flat in int number[]; flat out int value;
void main() {
    for (int i = 0; i < 4 && number[0] != 2; i++) {
        gl_Position = vec4(float(number[0] % 10 + i % 2) / 4.0 - 1.0, i < 2 ? -1.0 : 1.0, 0, 1);
        value = 20 * gl_PrimitiveIDIn + number[1] + 50 * i;
        EmitVertex();
    }
    EndPrimitive();
    EmitVertex();
}";

const SHOWN: &str = "#version 330
flat in int value; out vec4 result; void main() { result = vec4(value) / 255.0; }";

#[test]
fn a_geometry_stage_draws_and_is_captured_and_counted() {
    on_phones(WITHOUT_GEOMETRY, |gl| {
        let program = gl.create_program();
        for (stage, source) in
            [(ShaderStage::Vertex, NUMBERED), (ShaderStage::Geometry, COLUMNS), (ShaderStage::Fragment, SHOWN)]
        {
            let shader = gl.create_shader(stage)?;
            gl.shader_source(shader, source.as_bytes())?;
            gl.compile_shader(shader)?;
            gl.attach_shader(program, shader)?;
        }
        gl.transform_feedback_varyings(program, &["value"], FeedbackMode::Interleaved)?;
        gl.link_program(program)?;
        gl.use_program(Some(program))?;
        let buffer = buffer_of(gl, &[-1; 10])?;
        gl.bind_buffer_base(IndexedTarget::TransformFeedback, 0, Some(buffer))?;
        gl.enable(Capability::CullFace)?;
        gl.begin_transform_feedback(BasicPrimitive::Triangles)?;
        let targets = [QueryTarget::PrimitivesGenerated, QueryTarget::PrimitivesWritten];
        assert_eq!(measure(gl, targets, |gl| gl.draw_arrays(Primitive::LineStrip, 1..5))?, [4, 3]);
        gl.end_transform_feedback()?;
        assert_eq!(contents::<i32>(gl, buffer)?, [2, 52, 102, 102, 52, 152, 44, 94, 144, -1]);
        let red = [(1, 0), (1, 7), (2, 0), (3, 0), (3, 7)].map(|(x, y)| pixel(gl, x, y).unwrap()[0]);
        assert_eq!(red, [102, 152, 0, 144, 194]);
        Ok(())
    });
}

#[test]
fn fragments_know_the_number_of_their_quad() {
    let vertex = "#version 330
        void main() {
            int corner = gl_VertexID % 4;
            gl_Position = vec4(gl_VertexID / 4 - int(corner % 3 == 0), corner < 2 ? -1 : 1, 0, 1);
        }";
    let fragment = "#version 330\nout vec4 result; void main() { result = vec4(gl_PrimitiveID + 1) / 255.0; }";
    on_phones(WITHOUT_GEOMETRY, |gl| {
        use_shaders(gl, vertex, fragment)?;
        gl.draw_arrays(Primitive::Quads, 0..8)?;
        assert_eq!([(0, 7), (3, 0), (4, 7), (7, 0)].map(|(x, y)| pixel(gl, x, y).unwrap()[0]), [1, 1, 2, 2]);
        Ok(())
    });
}

#[test]
fn statistics_count_each_stage() {
    use QueryTarget::*;
    on_phones(WITH_KERNELS, |gl| {
        use_stages(
            gl,
            &[(ShaderStage::Vertex, NUMBERED), (ShaderStage::Geometry, COLUMNS), (ShaderStage::Fragment, SHOWN)],
        )?;
        let targets =
            [VerticesSubmitted, PrimitivesSubmitted, GeometryShaderInvocations, GeometryShaderPrimitivesEmitted];
        assert_eq!(measure(gl, targets, |gl| gl.draw_arrays(Primitive::LineStrip, 1..5))?, [4, 3, 3, 4]);

        use_shaders(gl, COVER, UNIFORM_COLOR)?;
        let targets = [ClippingInputPrimitives, FragmentShaderInvocations, SamplesPassed];
        let [clipped, invocations, samples] = measure(gl, targets, |gl| gl.draw_arrays(Primitive::Triangles, 0..3))?;
        // A device may shade more fragments than it keeps.
        assert_eq!([clipped, invocations.min(64), samples], [1, 64, 64]);

        use_stages(
            gl,
            &[(ShaderStage::Compute, "#version 430\nlayout(local_size_x = 3, local_size_y = 2) in; void main() {}")],
        )?;
        assert_eq!(measure(gl, [ComputeShaderInvocations], |gl| gl.dispatch_compute(5, 1, 2))?, [60]);
        Ok(())
    });
}

#[test]
fn samples_that_a_shader_keeps_are_counted_only_if_they_pass_the_depth_test() {
    let fragment =
        "#version 330\nout vec4 result; void main() { if (gl_FragCoord.x < 2.0) discard; result = vec4(1); }";
    on_phones(WITH_KERNELS, |gl| {
        use_shaders(gl, COVER, fragment)?;
        gl.enable(Capability::DepthTest)?;
        gl.enable(Capability::ScissorTest)?;
        let mut count = |rows| {
            gl.scissor(0, 0, 8, rows)?;
            measure(gl, [QueryTarget::SamplesPassed], |gl| gl.draw_arrays(Primitive::Triangles, 0..3))
        };
        assert_eq!([count(3)?, count(8)?, count(8)?], [[18], [30], [0]]);
        assert_eq!([pixel(gl, 1, 7)?, pixel(gl, 2, 7)?], [NOTHING, [255; 4]]);
        Ok(())
    });
}

#[test]
fn each_draw_of_a_multi_draw_stores_from_its_vertices() {
    let vertex = "#version 430
        layout(binding = 0, std430) buffer Seen { int seen[]; };
        layout(location = 0) in float weight;
        void main() { seen[gl_VertexID] = int(weight); gl_Position = vec4(0); }";
    on_phones(WITH_KERNELS, |gl| {
        use_shaders(gl, vertex, UNIFORM_COLOR)?;
        attribute(gl, 0, floats(1), &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])?;
        let seen = buffer_of(gl, &[0; 8])?;
        gl.bind_buffer_base(IndexedTarget::ShaderStorage, 0, Some(seen))?;
        let count = measure(gl, [QueryTarget::PrimitivesGenerated], |gl| {
            gl.multi_draw_arrays(Primitive::LineLoop, &[5, 1], &[3, 2])
        })?;
        gl.memory_barrier(Barriers::all())?;
        assert_eq!((count, contents::<i32>(gl, seen)?), ([5], vec![0, 2, 3, 0, 0, 6, 7, 8]));
        Ok(())
    });
}

#[test]
fn atomics_on_images_lose_no_update() {
    let compute = "#version 450
        layout(local_size_x = 32) in;
        layout(r32i, binding = 0) uniform iimage2D sum; layout(r32f, binding = 1) uniform image2D last;
        layout(binding = 0, std430) buffer Results { int greatest; int exchanged; };
        void main() {
            atomicMax(greatest, imageAtomicAdd(sum, ivec2(0), 2));
            atomicAdd(exchanged, int(imageAtomicExchange(last, ivec2(0), 1.0)));
        }";
    on_phones(WITH_KERNELS, |gl| {
        use_stages(gl, &[(ShaderStage::Compute, compute)])?;
        for (unit, format) in [(0, InternalFormat::R32I), (1, InternalFormat::R32F)] {
            let texture = gl.create_texture(TextureTarget::D2);
            gl.texture_storage(texture.into(), 1, format, Extent::d2(1, 1))?;
            gl.bind_image_texture(unit, Some(texture), ImageBinding::whole(format))?;
        }
        let results = buffer_of(gl, &[0; 2])?;
        gl.bind_buffer_base(IndexedTarget::ShaderStorage, 0, Some(results))?;
        gl.dispatch_compute(2, 1, 1)?;
        gl.memory_barrier(Barriers::all())?;
        assert_eq!(contents::<i32>(gl, results)?, [126, 63]);
        Ok(())
    });
}

#[test]
fn a_staged_draw_that_would_keep_the_host_for_hours_is_refused() {
    for &(backend, profile) in WITHOUT_GEOMETRY {
        let mut config = config(backend);
        config.device_profile = Some(profile.into());
        run(builder(&config), |gl| {
            let stages =
                [(ShaderStage::Vertex, NUMBERED), (ShaderStage::Geometry, COLUMNS), (ShaderStage::Fragment, SHOWN)];
            use_stages(gl, &stages)?;
            let error = gl.draw_arrays_instanced(Primitive::Lines, 0..1000, 1 << 20, 0).unwrap_err();
            assert!(error.message().contains("the limit of 268435456 vertices"), "{error}");
            Ok(())
        });
    }
}
