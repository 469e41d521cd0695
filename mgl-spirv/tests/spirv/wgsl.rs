//! WGSL joins the same pipeline.

use mgl_ir::Stage;
use mgl_spirv::from_wgsl;

use crate::corpus::{assert_equivalent, compile};
use crate::validated;

#[test]
fn wgsl_computes_what_its_glsl_twin_does() {
    let wgsl = "override base: i32 = 5;
        @fragment fn shade(@location(0) @interpolate(flat) i: vec4i) -> @location(0) vec4i {
            var sum = base;
            for (var n = 0; n < i.x; n++) { if n == 2 { continue; } sum += n / 2; }
            return select(i, vec4i(sum), i > vec4i(1));
        }";
    let glsl = "#version 450
        layout(location = 0) flat in ivec4 i; layout(location = 0) out ivec4 r;
        void main() {
            int sum = 5;
            for (int n = 0; n < i.x; n++) if (n != 2) sum += n / 2;
            r = mix(i, ivec4(sum), greaterThan(i, ivec4(1)));
        }";
    assert_equivalent("wgsl", &compile(Stage::Fragment, glsl), &from_wgsl(wgsl, Stage::Fragment, "shade").unwrap());
}

#[test]
fn resources_keep_their_bindings_and_samplers_merge_into_textures() {
    let source = "struct Data { count: atomic<u32>, items: array<vec4f> }
        @group(0) @binding(1) var<storage, read_write> data: Data;
        @group(0) @binding(2) var<uniform> scale: mat4x4f;
        @group(0) @binding(3) var picture: texture_2d<f32>;
        @group(0) @binding(4) var filtering: sampler;
        var<workgroup> seen: u32;
        fn look(t: texture_2d<f32>, s: sampler) -> vec4f { return textureSampleLevel(t, s, vec2f(0.5), 0.0); }
        @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
            seen = atomicAdd(&data.count, arrayLength(&data.items));
            workgroupBarrier();
            data.items[id.x + seen] = scale * look(picture, filtering);
        }";
    let module = from_wgsl(source, Stage::Compute, "main").unwrap();
    let bindings: Vec<_> = module.globals.iter().filter_map(|&global| module[global].qualifiers.binding).collect();
    assert_eq!(bindings, [1, 2, 3]);
    validated(&module);
}

#[test]
fn an_error_has_its_line() {
    let error = from_wgsl("@vertex fn main() {\n  let x: i32 = 1.5;\n}", Stage::Vertex, "main").unwrap_err();
    assert!(error.to_string().contains(":2:"), "{error}");
}

#[test]
fn long_chains_and_long_sources_are_refused_in_words() {
    let cases = [
        (format!("{}missing", "!".repeat(10_000)), "missing"),
        (format!("missing{}", "+1".repeat(5_000)), "missing"),
        (" ".repeat(70_000), "limit of 65536 bytes"),
    ];
    for (value, words) in cases {
        let error = from_wgsl(&format!("@vertex fn main() {{ _ = {value}; }}"), Stage::Vertex, "main").unwrap_err();
        assert!(error.to_string().contains(words), "{error:.200}");
    }
}
