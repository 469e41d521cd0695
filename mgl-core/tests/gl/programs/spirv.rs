//! Shaders that come as SPIR-V, made here by glslang and spirv-tools, or as WGSL.

use std::process::Command;

use super::*;

/// What a tool makes of one input file.
fn convert(tool: &str, flag: &str, suffix: &str, input: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (from, to) = (folder.path().join(format!("input.{suffix}")), folder.path().join("output"));
    std::fs::write(&from, input).unwrap();
    let done = Command::new(tool).arg(flag).arg(&from).arg("-o").arg(&to).output().unwrap();
    assert!(done.status.success(), "{tool}: {done:?}");
    std::fs::read(to).unwrap()
}

/// A GLSL shader as SPIR-V: plain, and optimised.
fn modules(suffix: &str, source: &str) -> [Vec<u8>; 2] {
    let plain = convert("glslangValidator", "-G", suffix, source.as_bytes());
    let optimised = convert("spirv-opt", "-O", "spv", &plain);
    [plain, optimised]
}

fn specialized(gl: &mut Context, stage: ShaderStage, module: &[u8], ids: &[u32], values: &[u32]) -> Result<Shader> {
    let shader = gl.create_shader(stage)?;
    gl.shader_binary(&[shader], module)?;
    gl.specialize_shader(shader, "main", ids, values).map(|()| shader)
}

fn use_linked(gl: &mut Context, shaders: &[Shader]) -> Result<()> {
    let program = gl.create_program();
    shaders.iter().try_for_each(|&shader| gl.attach_shader(program, shader))?;
    link_and_use(gl, program)
}

#[test]
fn optimised_control_flow_and_specialization_constants_compute_the_same() {
    let declarations = "layout(constant_id = 4) const int COUNT = 1;
        layout(std430, binding = 0) buffer Stored { int v[4]; } stored[COUNT];";
    let body = "int a = stored[0].v[1], b = stored[0].v[2], n = stored[0].v[3], last = 0;
        for (int i = 0; i < n; i++) { int t = a; a = b; b = t; last = i * a; }
        r[0] = 10 * a + b; r[1] = last;
        int sum = 0;
        switch (a) { case 1: sum += 100; case 2: sum += 10; case 3: sum += 1; break; default: sum = -1; }
        r[2] = sum;
        ivec3 v = ivec3(n); v.y = sum; v[b] += 1;
        r[3] = v.x + v.y; r[4] = stored[a].v[0] + COUNT;";
    let modules = modules("comp", &compute_source(declarations, body));
    with_and_without(INDEXING, |gl| {
        bind_resources(gl)?;
        for module in &modules {
            let shader = specialized(gl, ShaderStage::Compute, module, &[4], &[3])?;
            use_linked(gl, &[shader])?;
            assert_dispatch(gl, &[21, 4, 11, 15, 23])?;
        }
        Ok(())
    });
}

#[test]
fn clip_distances_in_a_block_cut_and_uniforms_go_by_location() {
    let vertex = COVER.replace("330", "460").replace("; }", "; gl_ClipDistance[0] = -gl_Position.x; }");
    let fragment = "#version 460
        layout(location = 0) uniform float small; layout(location = 0) out vec4 result;
        void main() { result = vec4(0, small - 99.0, 0, 1); }";
    let stages = modules("vert", &vertex).into_iter().zip(modules("frag", fragment)).collect::<Vec<_>>();
    with_and_without(&["CLIP_DISTANCE"], |gl| {
        gl.enable(Capability::ClipDistance0)?;
        for (vertex, fragment) in &stages {
            let vertex = specialized(gl, ShaderStage::Vertex, vertex, &[], &[])?;
            let fragment = specialized(gl, ShaderStage::Fragment, fragment, &[], &[])?;
            use_linked(gl, &[vertex, fragment])?;
            gl.uniform(0.into(), (&100.0f32).into())?;
            assert_eq!((drawn(gl)?, pixel(gl, 7, 0)?), (GREEN, NOTHING));
        }
        Ok(())
    });
}

#[test]
fn uniforms_of_one_size_and_two_types_cannot_share_a_location() {
    let [vertex, _] = modules(
        "vert",
        "#version 460
        layout(location = 4, binding = 0) uniform sampler2D flat_one;
        void main() { gl_Position = texelFetch(flat_one, ivec2(0), 0); }",
    );
    let [fragment, _] = modules(
        "frag",
        "#version 460
        layout(location = 4, binding = 1) uniform sampler3D solid; layout(location = 0) out vec4 result;
        void main() { result = texelFetch(solid, ivec3(0), 0); }",
    );
    on_both(|gl| {
        let program = gl.create_program();
        for (stage, module) in [(ShaderStage::Vertex, &vertex), (ShaderStage::Fragment, &fragment)] {
            let shader = specialized(gl, stage, module, &[], &[])?;
            gl.attach_shader(program, shader)?;
        }
        gl.link_program(program)?;
        assert!(gl.get_program_info_log(program)?.contains("the uniforms at location 4 have different types"));
        Ok(())
    });
}

#[test]
fn a_wrong_module_is_refused_with_the_reason() {
    let [module, _] = modules("comp", &compute_source("", "r[0] = 1;"));
    on_both(|gl| {
        assert_eq!(error_of(specialized(gl, ShaderStage::Vertex, &module, &[], &[])), ErrorCode::InvalidValue);
        assert_eq!(error_of(specialized(gl, ShaderStage::Compute, &module, &[9], &[0])), ErrorCode::InvalidValue);
        let truncated = specialized(gl, ShaderStage::Compute, &module[..module.len() - 12], &[], &[])?;
        assert_eq!(gl.get_shader(truncated, gl::COMPILE_STATUS)?.integer(), 0);
        assert!(gl.get_shader_info_log(truncated)?.contains("word"), "{}", gl.get_shader_info_log(truncated)?);
        Ok(())
    });
}

#[test]
#[cfg(feature = "wgsl")]
fn wgsl_joins_the_same_pipeline() {
    let source = "@group(0) @binding(7) var<storage, read_write> r: array<i32>;
        @compute @workgroup_size(1) fn count() { for (var i = 0u; i < arrayLength(&r); i++) { r[i] = i32(i * i); } }";
    on_both(|gl| {
        let shader = gl.create_shader(ShaderStage::Compute)?;
        gl.compile_shader_wgsl(shader, source, "count")?;
        use_linked(gl, &[shader])?;
        assert_dispatch(gl, &[0, 1, 4, 9])
    });
}
